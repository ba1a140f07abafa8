"""TimeML. Links join event instances and times, and `MAKEINSTANCE` ties an instance to its words."""

from unknot.formats.document import ReadOptions
from unknot.formats.networks.annotations import in_sentence, tlink_document
from unknot.formats.networks.editing import NetworkDocument
from unknot.formats.networks.markup import Markup
from unknot.formats.source import Source
from unknot.qualitative.network import Mention


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    markup = Markup(source)
    mentions: dict[str, Mention] = {}
    for marked in markup.tagged("EVENT", "TIMEX3"):
        for id in filter(None, map(marked.get, ("eid", "eiid", "tid"))):
            mentions[id] = in_sentence(markup.text, marked.text_start, marked.text_end)
    for instance in markup.tagged("MAKEINSTANCE"):
        mentions[instance.get("eiid")] = mentions.get(instance.get("eventid"), Mention(""))
    links = [
        (
            link,
            link.get("eventinstanceid", "timeid", "eventid"),
            link.get("relatedtoeventinstance", "relatedtotime", "relatedtoevent"),
        )
        for link in markup.tagged("TLINK")
    ]
    if not links and not markup.tagged("TIMEML"):
        raise source.error("this XML has no TimeML element and no TLINK")
    times = {time.get("tid"): time for time in markup.tagged("TIMEX3")}
    return tlink_document(source, options, links, mentions, times)

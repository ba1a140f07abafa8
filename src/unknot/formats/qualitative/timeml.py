"""TimeML. Links join event instances and times, and `MAKEINSTANCE` ties an instance to its words."""

from collections.abc import Iterator

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.format import Format
from unknot.formats.qualitative.common.annotations import declared_twice, in_sentence, tlink_document
from unknot.formats.qualitative.common.markup import Element, Markup, has_tag
from unknot.formats.qualitative.common.names import listed
from unknot.formats.qualitative.common.resemblance import data_that_mentions
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.formats.source import Source
from unknot.qualitative.model.network import Mention

_FROM = ("eventinstanceid", "timeid", "eventid")
_TO = ("relatedtoeventinstance", "relatedtotime", "relatedtoevent")


def _instances(markup: Markup) -> dict[str, list[str]]:
    instances: dict[str, list[str]] = {}
    for element in markup.tagged("MAKEINSTANCE", "EVENT"):
        if element.get("eiid"):
            instances.setdefault(element.get("eventid", "eid"), []).append(element.get("eiid"))
    return {event: list(dict.fromkeys(ids)) for event, ids in instances.items()}


def _links(markup: Markup) -> Iterator[tuple[Element, str, str]]:
    """An event stands for its one instance, if other links name that."""
    links, instances = markup.tagged("TLINK"), _instances(markup)
    linked = {link.get(name) for link in links for name in (*_FROM, *_TO)}
    named = {instance for ids in instances.values() for instance in ids}
    aliases = {
        event: ids for event, ids in instances.items() if event not in named and linked.intersection(ids)
    }

    def end(link: Element, names: tuple[str, ...]) -> str:
        ids = list(dict.fromkeys(filter(None, map(link.get, names))))
        # Some tools give the event beside its instance.
        ids = [id for id in ids if not set(instances.get(id, ())).intersection(ids) or id in named]
        if len(ids) > 1:
            raise markup.source.error(f"one end of this TLINK is given as {listed(ids)}", link.line)
        if ids and len(meant := aliases.get(ids[0], ids)) > 1:
            cause = f"the event {quoted(ids[0])} has the instances {listed(meant)}: name one of them"
            raise markup.source.error(cause, link.line)
        return meant[0] if ids else ""

    return ((link, end(link, _FROM), end(link, _TO)) for link in links)


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    markup = Markup(source)
    if len(roots := markup.tagged("TIMEML")) > 1:
        raise source.error("a second document starts here: give each a file of its own", roots[1].line)
    if not roots and not markup.tagged("TLINK"):
        raise source.error("this XML has no TimeML element and no TLINK")
    mentions: dict[str, Mention] = {}
    for marked in markup.tagged("EVENT", "TIMEX3"):
        for id in filter(None, map(marked.get, ("eid", "eiid", "tid"))):
            mentions[id] = in_sentence(markup.text, marked.text_start, marked.text_end)
    for instance in markup.tagged("MAKEINSTANCE"):
        mentions[instance.get("eiid")] = mentions.get(instance.get("eventid"), Mention(""))
    times = {time.get("tid"): time for time in markup.tagged("TIMEX3")}
    ids = ((one.get("eiid", "tid"), one) for one in markup.tagged("MAKEINSTANCE", "TIMEX3"))
    return tlink_document(markup, options, _links(markup), mentions, times, list(declared_twice(markup, ids)))


FORMAT = Format(
    name="timeml",
    read=read,
    other_names=("tml",),
    has_dates=True,
    suffixes=(".tml",),
    sniff=has_tag(r"<(?:\w+:)?(?:TimeML|TLINK\b[^<>]*relType)\b"),
    resembles=data_that_mentions(rb"TLINK"),
)

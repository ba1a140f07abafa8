"""What TimeML and CAT share: TLINKs between marked words, and TIMEX3 values."""

import re
from collections.abc import Iterable, Mapping

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.networks.calendar import timex_span
from unknot.formats.networks.editing import NetworkDocument
from unknot.formats.networks.labels import choose, interpret
from unknot.formats.networks.markup import Element, editor
from unknot.formats.source import Source
from unknot.qualitative.dates import add_date_facts
from unknot.qualitative.network import Mention, Network

_CONTEXT = 160  # characters on each side of a mention
_SENTENCE_END = re.compile(r"(?<=[a-z\d\s)\"'][.!?])\s+(?=[A-Z\"`])|\n\s*\n|(?<=[.!?])\s*\n")


def in_sentence(text: str, start: int, end: int) -> Mention:
    before = _SENTENCE_END.split(text[max(0, start - _CONTEXT) : start] + "A")[-1][:-1]
    after = _SENTENCE_END.split(text[end : end + _CONTEXT])[0]
    before, words, after = (re.sub(r"\s+", " ", part) for part in (before, text[start:end][:_CONTEXT], after))
    return Mention(words.strip(), before.lstrip(), after.rstrip())


def tlink_document(
    source: Source,
    options: ReadOptions,
    links: Iterable[tuple[Element, str, str]],
    mentions: Mapping[str, Mention],
    times: Mapping[str, Element],
) -> NetworkDocument:
    """Each link comes with its two ends. `mentions` has every declared node, and `times` the TIMEX3s."""
    network, elements, warnings = Network(name=source.stem), [], []
    for link, x, y in links:
        if not (x and y):
            raise source.error("this TLINK lacks one of its two ends", link.line)
        for node in dict.fromkeys((x, y)):
            if node not in mentions and node not in network.numbers:
                warnings.append(f"{source.name}:{link.line}: {quoted(node)} is linked but never declared")
        if not (label := link.get("reltype")):
            warnings.append(f"{source.name}:{link.line}: this TLINK has no relType, so it constrains nothing")
        network.add(x, 0, y, id=link.get("lid", "r_id") or None, line=link.line, label=label or None)
        elements.append(link)
    interpret([network], choose([network], ["timeml"], options))
    dated = {node: times[node] for node in network.nodes if node in times}
    network.mentions = {node: mentions[node] for node in network.nodes if node in mentions}
    for node, time in dated.items():
        mention, value = mentions[node], time.get("value")
        network.mentions[node] = mention._replace(words=mention.words or value, value=value)
    if options.dates:
        # A value with a modifier, such as "before 2005" or "early 2005", is not that whole unit.
        exact = (item for item in dated.items() if item[1].get("type").upper() in ("DATE", "TIME", ""))
        spans = {node: timex_span(time.get("value")) for node, time in exact if not time.get("mod")}
        add_date_facts(network, {node: span for node, span in spans.items() if span}, calendar_units=True)
    edited = editor(source, elements, "reltype")
    return NetworkDocument(source, problems=[network], warnings=warnings, edited=edited)

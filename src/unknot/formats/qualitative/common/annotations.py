"""What TimeML and CAT share: TLINKs between marked words, and TIMEX3 values."""

import re
from collections.abc import Iterable, Iterator, Mapping

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.common.markup import Element, Markup, editor
from unknot.formats.qualitative.common.timex import Times
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.qualitative.model.network import Mention, Network

_CONTEXT = 160  # characters on each side of a mention
_SENTENCE_END = re.compile(r"(?<=[a-z\d\s)\"'][.!?])\s+(?=[A-Z\"`])|\n\s*\n|(?<=[.!?])\s*\n")


def in_sentence(text: str, start: int, end: int) -> Mention:
    before = _SENTENCE_END.split(text[max(0, start - _CONTEXT) : start] + "A")[-1][:-1]
    after = _SENTENCE_END.split(text[end : end + _CONTEXT])[0]
    before, words, after = (re.sub(r"\s+", " ", part) for part in (before, text[start:end][:_CONTEXT], after))
    return Mention(words.strip(), before.lstrip(), after.rstrip())


def declared_twice(markup: Markup, ids: Iterable[tuple[str, Element]]) -> Iterator[str]:
    seen: dict[str, Element] = {}
    for id, element in ids:
        if id and seen.setdefault(id, element) is not element:
            yield f"{markup.source.name}:{element.line}: {quoted(id)} is declared again, but is one node"


def _add_dates(file: str, network: Network, times: Times, options: ReadOptions) -> list[str]:
    if not options.dates:
        return [f"{file}: the values of {len(times)} linked times count only with --dates"] * (len(times) > 1)
    times.add_to(network)
    return [f"{file}:{time.line}: {cause}" for time, cause in times.unread()]


def tlink_document(
    markup: Markup,
    options: ReadOptions,
    links: Iterable[tuple[Element, str, str]],
    mentions: Mapping[str, Mention],
    times: Mapping[str, Element],
    warnings: list[str],
) -> NetworkDocument:
    """Each link comes with its two ends. `mentions` has every declared node, and `times` the TIMEX3s."""
    source, network, elements = markup.source, Network(name=markup.source.stem), []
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
    interpret([network], choose([network], ["timeml", "thyme"], options))
    dated = {node: time for node, time in times.items() if node in network.numbers}
    network.mentions = {node: mentions[node] for node in network.nodes if node in mentions}
    for node, time in dated.items():
        mention, value = mentions[node], time.get("value")
        network.mentions[node] = mention._replace(words=mention.words or value, value=value)
    warnings += _add_dates(source.name, network, Times(dated), options)
    edited = editor(markup, elements, "reltype")
    return NetworkDocument(source, problems=[network], warnings=warnings, edited=edited)

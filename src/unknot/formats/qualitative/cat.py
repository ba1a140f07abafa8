"""CAT XML, as in MEANTIME: tokens, markables anchored to them, and relations between markables."""

from collections import Counter

from unknot.formats.document import ReadOptions
from unknot.formats.format import Format
from unknot.formats.qualitative.common.annotations import declared_twice, in_sentence, tlink_document
from unknot.formats.qualitative.common.markup import Element, Markup, has_tag
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.formats.source import Source
from unknot.qualitative.model.network import Mention


def _tokens(markup: Markup) -> tuple[str, dict[str, tuple[int, int]]]:
    """The text, with an empty line between sentences, and each token's span in it."""
    pieces, spans, length, sentence = [], {}, 0, ""
    for token in markup.tagged("TOKEN"):
        gap = " " if token.get("sentence") == sentence else "\n\n"
        word, sentence = markup.text[token.text_start : token.text_end], token.get("sentence")
        pieces += [gap, word]
        length += len(gap) + len(word)
        spans[token.get("t_id", "id")] = (length - len(word), length)
    return "".join(pieces), spans


def _ends(markup: Markup) -> dict[tuple[Element, str], str]:
    ends: dict[tuple[Element, str], str] = {}
    for end in markup.tagged("SOURCE", "TARGET"):
        if end.parent and end.parent.tag == "TLINK":
            id = end.get("m_id", "id")
            if ends.setdefault((end.parent, end.tag), id) != id:
                cause = f"this TLINK has a second {end.tag.lower()}: give each a TLINK of its own"
                raise markup.source.error(cause, end.line)
    return ends


def _coreferences(markup: Markup, linked: set[str]) -> list[str]:
    """Mentions of one event would be one node, if coreference were read."""
    referring = Counter(
        end.parent
        for end in markup.tagged("SOURCE")
        if end.parent and end.parent.tag == "REFERS_TO" and end.get("m_id", "id") in linked
    )
    count = sum(mentions > 1 for mentions in referring.values())
    note = f"{markup.source.name}: REFERS_TO was not read, and {count} of them join mentions that have TLINKs"
    return [note] if count else []


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    markup = Markup(source)
    if not markup.tagged("MARKABLES", "RELATIONS"):
        raise source.error("this XML has no Markables and no Relations")
    text, tokens = _tokens(markup)
    anchors: dict[Element | None, list[int]] = {}
    for anchor in markup.tagged("TOKEN_ANCHOR"):
        anchors.setdefault(anchor.parent, []).extend(tokens.get(anchor.get("t_id", "id"), ()))
    mentions: dict[str, Mention] = {}
    markables = [
        (one.get("m_id", "id"), one)
        for one in markup.elements
        if one.parent and one.parent.tag == "MARKABLES"
    ]
    for id, markable in markables:
        places = anchors.get(markable)
        mentions[id] = in_sentence(text, min(places), max(places)) if places else Mention("")
    ends = _ends(markup)
    links = [
        (link, ends.get((link, "SOURCE"), ""), ends.get((link, "TARGET"), ""))
        for link in markup.tagged("TLINK")
    ]
    times = {time.get("m_id", "id"): time for time in markup.tagged("TIMEX3")}
    warnings = [*_coreferences(markup, set(ends.values())), *declared_twice(markup, markables)]
    return tlink_document(markup, options, links, mentions, times, warnings)


FORMAT = Format(
    name="cat",
    read=read,
    has_dates=True,
    sniff=has_tag(r"<(?:Document\b[^<>]*>\s*<token|Markables)\b"),
)

"""CAT XML, as in MEANTIME: tokens, markables anchored to them, and relations between markables."""

from unknot.formats.document import ReadOptions
from unknot.formats.networks.annotations import in_sentence, tlink_document
from unknot.formats.networks.editing import NetworkDocument
from unknot.formats.networks.markup import Element, Markup
from unknot.formats.source import Source
from unknot.qualitative.network import Mention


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


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    markup = Markup(source)
    if not markup.tagged("MARKABLES", "RELATIONS"):
        raise source.error("this XML has no Markables and no Relations")
    text, tokens = _tokens(markup)
    anchors: dict[Element | None, list[int]] = {}
    for anchor in markup.tagged("TOKEN_ANCHOR"):
        anchors.setdefault(anchor.parent, []).extend(tokens.get(anchor.get("t_id", "id"), ()))
    mentions: dict[str, Mention] = {}
    for markable in markup.elements:
        if markable.parent and markable.parent.tag == "MARKABLES":
            places = anchors.get(markable)
            mention = in_sentence(text, min(places), max(places)) if places else Mention("")
            mentions[markable.get("m_id", "id")] = mention
    ends = {(end.parent, end.tag): end.get("m_id", "id") for end in markup.tagged("SOURCE", "TARGET")}
    links = [
        (link, ends.get((link, "SOURCE"), ""), ends.get((link, "TARGET"), ""))
        for link in markup.tagged("TLINK")
    ]
    times = {time.get("m_id", "id"): time for time in markup.tagged("TIMEX3")}
    return tlink_document(source, options, links, mentions, times)

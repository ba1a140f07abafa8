"""Whether a file that no format recognises was probably meant to hold a network."""

import re
from collections import Counter
from collections.abc import Callable

from unknot.formats.qualitative.common.headers import ENDS, first_rows, key
from unknot.formats.source import Source

_DATA = (".xml", ".rdf", ".owl", ".json", ".jsonld", ".jsonl", ".n3", ".nq", ".trig", ".graphml")
_TABLES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", "")
_RELATION = re.compile(
    r"[<>]|(?:interval|rcc8)\w+|i?before|i?after|meets|met.?by|overlap\w*|start(?:s|ed.?by)|during|contains"
    r"|finish(?:es|ed.?by)|equals|includes|is.?included|simultaneous|above|below|same.as|dc|ec|po|n?tppi?",
    re.IGNORECASE,
)


def _is_like_links(rows: list[list[str]]) -> bool:
    """Rows with several relations are a table about links, such as a list of corrections."""
    relations = Counter(
        sum(bool(_RELATION.fullmatch(cell.split("|")[0].strip())) for cell in row) for row in rows
    )
    if 2 * (relations[0] + relations[1]) <= len(rows):
        return False
    if any(set(pair) <= set(map(key, row)) for row in rows for pair in ENDS):
        return True
    if all(len(row) == 2 for row in rows):  # a Harris matrix with no header, in which rows share contexts
        return not {row[0] for row in rows}.isdisjoint({row[1] for row in rows} - {""})
    return 3 * relations[1] >= len(rows)


def is_like_a_link_table(source: Source) -> bool:
    if source.suffix not in _TABLES:
        return False
    tables: dict[str, list[list[str]]] = {}
    for _, separator, cells in first_rows(source.head):
        tables.setdefault(separator, []).append(cells)
    spaced = [line.split() for line in source.head.splitlines()[:30] if line.strip()]
    if spaced and all(len(row) in (3, 4) for row in spaced):
        tables[" "] = spaced
    return bool(tables) and _is_like_links(max(tables.values(), key=len))


def data_that_mentions(term: bytes) -> Callable[[Source], bool]:
    """For a format's terms in XML, JSON or RDF of a kind that is not read."""
    return lambda source: source.suffix in _DATA and bool(re.search(term, source.data, re.IGNORECASE))

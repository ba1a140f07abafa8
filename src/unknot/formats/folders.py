"""Which files of a folder to read. One that probably holds a problem is read, if only to say why it fails."""

import os
import re
from collections import Counter

from unknot.core.errors import InputError
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.headers import ENDS, first_rows, key
from unknot.formats.qualitative.common.workbooks import NoTableError
from unknot.formats.registry import FORMATS, by_suffix, format_named, opened, recognised
from unknot.formats.sniffing import LOOKED_AT, sniff
from unknot.formats.source import Source

_NOTE = re.compile(
    r"(?:licen[cs]e[\w-]*|copying|notice|readme|source|notes?)(?:\.txt)?|.*\.(?:md|rst|pdf|html)",
    re.IGNORECASE,
)
# Formats that are not read, by whether they hold cost networks.
_FOREIGN = {False: (".xls", ".xlsb", ".ods", ".lst"), True: (".qpbo", ".opb", ".wbo", ".bif")}
_DATA = (".xml", ".rdf", ".owl", ".json", ".jsonld", ".jsonl", ".n3", ".nq", ".trig", ".graphml")
_TERMS = re.compile(rb'TLINK|w3\.org/2006/time|opengis\.net/ont/geosparql|"edges"\s*:', re.IGNORECASE)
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


def _is_likely_a_network(source: Source) -> bool:
    head = source.data[:LOOKED_AT].replace(b"\0", b"").lstrip(b"\xfe\xff")  # as UTF-16 would read
    if source.suffix in _DATA and _TERMS.search(source.data):
        return True
    if b"\0" in source.data[:LOOKED_AT] and (name := sniff(Source(source.name, head))):
        return not FORMATS[name].weighted
    if source.suffix not in _TABLES:
        return False
    text, tables = head.decode("utf-8-sig", "replace"), dict[str, list[list[str]]]()
    for _, separator, cells in first_rows(text):
        tables.setdefault(separator, []).append(cells)
    spaced = [line.split() for line in text.splitlines()[:30] if line.strip()]
    if spaced and all(len(row) in (3, 4) for row in spaced):
        tables[" "] = spaced
    return bool(tables) and _is_like_links(max(tables.values(), key=len))


def wanted_in_folder(path: str, options: ReadOptions, weighted: bool) -> bool:
    """Whether a file that the user did not name holds problems of this kind, not a licence or notes."""
    if _NOTE.fullmatch(os.path.basename(path)):
        return False
    source = Source(path, b"")
    if (name := by_suffix(source)) in (None, "table"):
        try:
            source = opened(Source.load(path))
        except NoTableError:
            return False
        except InputError:
            return not (weighted and name)
        name = recognised(source)
    if options.format:
        return name in (None, format_named(options.format))
    if name is not None:
        return FORMATS[name].weighted == weighted
    return source.suffix in _FOREIGN[weighted] or (not weighted and _is_likely_a_network(source))

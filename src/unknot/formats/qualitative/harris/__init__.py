"""Harris matrices, in their several layouts."""

import re

from unknot.formats.document import Document, ReadOptions
from unknot.formats.format import Format
from unknot.formats.qualitative.common.headers import CONTEXTS, HARRIS, INFERENCES, LINKS, find_header
from unknot.formats.qualitative.common.link_rows import read_sheet
from unknot.formats.qualitative.common.sheets import TEXT_SHEETS, Sheet
from unknot.formats.qualitative.harris import context_lists, context_table, pairs
from unknot.formats.source import Source

_LAYOUTS = (CONTEXTS, HARRIS, INFERENCES)
_DIRECTIONS = (("above", "below"), ("younger", "older"), ("earlier", "later"))
_CONTEXT_LIST = re.compile(r"[\r\n][ \t]*+(?:above|below):[^\r\n]*+\s++[a-z][a-z ]{3,20}:", re.IGNORECASE)
_SHORT_LIST = re.compile(r"(?<![^\r\n])Name\s++\S[^\r\n]*+\s++(?:above|below|equal to):")
_WORDED = re.compile(
    r'\s*+(?:[^,;\t\r\n]++[,;\t]){1,2}? *+"?(?:above|below|same as)"? *+[,;\t\r\n]', re.IGNORECASE
)


def _is_context_list(head: str) -> bool:
    return bool(_CONTEXT_LIST.search(head) or _SHORT_LIST.search(head))


def _sniff(head: str) -> object:
    has_header = any(find_header(head, columns) for columns in _LAYOUTS)
    return has_header or _is_context_list(head) or _WORDED.match(head)


def _resembles(source: Source) -> bool:
    """A table whose first row speaks of both directions, in words that no layout has."""
    first_row = source.head.lstrip().partition("\n")[0].lower()
    has_both = any(all(word in first_row for word in pair) for pair in _DIRECTIONS)
    return source.suffix == ".lst" or (source.suffix in TEXT_SHEETS and has_both)


def _read(source: Source, options: ReadOptions) -> Document:
    if _is_context_list(source.head):
        return context_lists.read(source, options)
    if header := find_header(source.text, CONTEXTS):
        return context_table.read(Sheet(source, CONTEXTS, header), options)
    found = (find_header(source.text, columns) for columns in (HARRIS, INFERENCES, LINKS))
    sheet = Sheet(source, HARRIS, next(filter(None, found), None) or pairs.assumed_header(source))
    return read_sheet(sheet, options, ["harris"]) if "source" in sheet.at else pairs.read(sheet, options)


FORMAT = Format(
    name="harris",
    read=_read,
    other_names=("lst",),
    sniff=_sniff,
    layouts=_LAYOUTS,
    resembles=_resembles,
    edited_as=tuple(TEXT_SHEETS),
)

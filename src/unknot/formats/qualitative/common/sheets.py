"""Tables as people save them: any usual separator, a title above the header, and their own column names."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice

from unknot.core.errors import quoted
from unknot.formats.format import Columns
from unknot.formats.qualitative.common.headers import LINKS, SEPARATORS, Header, find_header, key
from unknot.formats.qualitative.common.names import is_tidy, listed, tidy
from unknot.formats.qualitative.common.workbooks import Worksheet, as_table, edited_workbook, rows_of
from unknot.formats.qualitative.edit.spans import Edit, line_starts
from unknot.formats.source import Source

# The separator that each suffix stands for, in a table that we write.
TEXT_SHEETS = {".csv": ",", ".tsv": "\t"}

NOT_AVAILABLE = "NA"  # R writes this for an empty cell

_PADDING = ' \t"\x0b\x0c\x1c\x1d\x1e\x1f'  # in a text with none of these, no cell needs trimming
_NUMBER = re.compile(r"[+-]?(?:\d{1,30}(?:[.,]\d{0,400})?|[.,]\d{1,400})(?:[eE][+-]?\d{1,3})?", re.ASCII)
# A mark surely separates thousands if it is a space, if it repeats, or if another mark follows.
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?=\s|.{4}\D)([,.\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


# Columns that only describe a row. Any other that is not read gets a warning.
_DESCRIPTIVE = re.compile(r"(?:note|comment|remark|description|reason|url|text|sentence)s?|index|unnamed0")


class Sheet:
    def __init__(self, source: Source, columns: Columns, header: Header | None = None) -> None:
        source = as_table(source, columns)
        found = header or find_header(source.text, columns)
        if found is None:
            needed = [*columns.required[:1], *columns.one_of[:1], *columns.required[1:]]
            hint = "; a Harris matrix needs none with --format harris" * (columns is LINKS)
            raise source.error(f"found no header row with the columns {', '.join(needed)}{hint}", 1)
        self.source, self.header, self.at = source, found, found.at
        if found.doubt:
            raise source.error(found.doubt, found.line)
        self._remarks: dict[int, str] = {}  # a warning for each line that is no row
        self._empty = list(range(len(found.cells)))  # the columns in which no row has had anything
        self._last_lines: dict[int, int] = {}  # of rows that span several

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line and trimmed cells. An empty cell follows, for absent columns."""
        header, width = self.header, len(self.header.cells)
        lines = islice(io.StringIO(self.source.text, newline=""), header.line, None)
        reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True)
        last, trimmed = header.line, str.strip if is_tidy(self.source.text) else tidy
        is_bare = trimmed is str.strip and not any(
            one in self.source.text for one in _PADDING if one != header.separator
        )
        try:
            for raw in reader:
                line, last = last + 1, header.line + reader.line_num
                cells = raw if is_bare else list(map(trimmed, raw))
                if last > line:
                    self._note_long_row(line, last, cells)
                if not any(cells) or cells == header.cells or (cells[0][:1] == "#" and not any(cells[1:])):
                    continue
                if len(cells) == 1:
                    self._skip_remark(cells[0], line)
                    continue
                if len(cells) < width and cells[0].startswith("# "):
                    self._remarks[line] = f"skipped as a remark: {quoted(header.separator.join(raw))}"
                    continue
                if len(cells) != width:
                    if any(cells[width:]):
                        raise self.source.error(f"this row has more cells than the header's {width}", line)
                    cells = (cells + [""] * width)[:width]
                cells.append("")
                if self._empty and any(map(cells.__getitem__, self._empty)):
                    self._empty = [at for at in self._empty if not cells[at]]
                yield line, cells
        except csv.Error as error:
            raise self.source.error(f"cannot read this row: {error}", last + 1) from None

    def _skip_remark(self, text: str, line: int) -> None:
        if any(text.count(other) >= len(self.header.cells) - 1 for other in SEPARATORS):
            raise self.source.error(
                f"this row is not separated by {self.header.separator!r} as the header is", line
            )
        self._remarks[line] = f"skipped as a remark: {quoted(text)}"

    def _note_long_row(self, line: int, last: int, cells: list[str]) -> None:
        self._last_lines[line] = last
        if self.source.text.count('"', *self.row_span(line)) % 2:
            raise self.source.error("a quotation mark opens here and never closes", line)
        if any(map(self._is_like_a_row, (part for cell in cells for part in cell.splitlines()[1:]))):
            self._remarks[line] = f"quotation marks make one row of the lines from here to {last}"

    def _is_like_a_row(self, line: str) -> bool:
        filled = sum(bool(cell.strip('" \t\r\n')) for cell in line.split(self.header.separator))
        return filled >= min(3, len(self.header.cells))

    def unread(self, read: Collection[int]) -> list[int]:
        """Once the rows have been gone through: the other columns that hold more than a description."""
        skipped = {*read, *self._empty}
        is_numbering = self.header.line > 0 and not self.header.cells[0]  # as pandas and R write it
        return [
            at
            for at, cell in enumerate(self.header.cells)
            if at not in skipped and not _DESCRIPTIVE.fullmatch(key(cell)) and (at or not is_numbering)
        ]

    def titles(self, places: Iterable[int]) -> str:
        return listed((self.header.cells[at] or f"column {at + 1}" for at in places), max_shown=30)

    def left_out(self, read: Collection[int]) -> list[str]:
        """Once the rows have been gone through: a warning for whatever else is in the table."""
        name, remarks = self.source.name, dict(self._remarks)
        above = islice(io.StringIO(self.source.text[:1_000_000], newline=""), max(0, self.header.line - 1))
        for line, text in enumerate(above, 1):
            if self._is_like_a_row(text):
                remarks[line] = f"skipped, as it is above the header: {quoted(text.strip())}"
        warnings = list(self.source.notes) if isinstance(self.source, Worksheet) else []
        if unread := self.unread(read):
            warnings.append(f"{name}: these columns were not read: {self.titles(unread)}")
        return warnings + [f"{name}:{line}: {remarks[line]}" for line in sorted(remarks)]

    def pick(self, cells: list[str], *columns: str) -> list[str]:
        return [cells[self.at.get(column, -1)] for column in columns]

    def number(self, cell: str, what: str, line: int) -> Decimal:
        """Takes a decimal comma and a percent sign. A mark that may or may not group thousands is refused."""
        digits = cell.removesuffix("%").rstrip()
        if grouped := _THOUSANDS.fullmatch(digits):
            digits = digits.replace(grouped[1], "")
        if not _NUMBER.fullmatch(digits):
            raise self.source.error(f"the {what} must be a number, not {quoted(cell)}", line)
        grouped = _MAYBE_THOUSANDS.fullmatch(digits)
        if grouped and (grouped[1] == ",") != (self.header.separator == ";"):
            whole = digits.replace(grouped[1], "")
            raise self.source.error(
                f"the {what} {quoted(cell)} is ambiguous: write {whole} or {digits}0", line
            )
        return Decimal(digits.replace(",", ".")).scaleb(-2 * cell.endswith("%"))

    @cached_property
    def _starts(self) -> list[int]:
        return line_starts(self.source.text)

    def row_span(self, line: int) -> tuple[int, int]:
        return self._starts[line - 1], self._starts[self._last_lines.get(line, line)]

    def without(self, line: int) -> Edit:
        """A worksheet keeps the row, empty, so that whatever refers to later rows stays right."""
        return Edit(*self.row_span(line), "\n" * isinstance(self.source, Worksheet))

    def spelt(self, text: str, old: str = "") -> str:
        """A cell, in quotation marks if it needs them or the old one had them."""
        if old.startswith('"') or any(mark in text for mark in (self.header.separator, '"', "\n", "\r")):
            return '"' + text.replace('"', '""') + '"'
        return text

    def cells(self, line: int) -> tuple[Edit, list[str]]:
        """Where a row lies, without its line end, and its cells as they are written. It is filled up."""
        other = rf"[^{re.escape(self.header.separator)}\r\n]"
        pattern = re.compile(rf' *+(?:"(?:[^"]|"")*+")?{other}*+')
        text, (start, end), cells = self.source.text, self.row_span(line), []
        at = start
        while match := pattern.match(text, at, end):
            cells.append(match[0])
            if not text.startswith(self.header.separator, at := match.end()):
                break
            at += 1
        return Edit(start, at), cells + [""] * (len(self.header.cells) - len(cells))

    def cell(self, line: int, column: str) -> Edit:
        """Where a cell's text lies, with its quotation marks and without its padding."""
        row, cells = self.cells(line)
        content = cells[self.at[column]].strip(" ")
        start = row.start + sum(len(cell) + 1 for cell in cells[: self.at[column]])
        start += cells[self.at[column]].index(content)
        return Edit(start, start + len(content.rstrip()), content.rstrip())


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def write_rows(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode(errors="backslashreplace")


def _as_value(cell: str) -> str:
    return cell if re.fullmatch(r"-[\d.]+", cell) else as_text(cell)


def saved_worksheet(sheet: Worksheet, edited: bytes, suffix: str) -> bytes:
    """An edited worksheet as text, or else back in its workbook."""
    if suffix in TEXT_SHEETS:
        return write_rows((list(map(_as_value, row)) for row in rows_of(edited)), TEXT_SHEETS[suffix])
    return edited_workbook(sheet, edited)

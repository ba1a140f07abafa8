"""Tables as people save them: any usual separator, a title above the header, and their own column names."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from unknot.core.errors import quoted
from unknot.formats.networks.editing import Edit, line_starts
from unknot.formats.source import Source

if TYPE_CHECKING:
    from unknot.qualitative.network import Network

_SEPARATORS = ",\t;|"
_MOST_TITLE_LINES = 30
_NUMBER = re.compile(r"[+-]?(?:\d{1,30}(?:[.,]\d{0,400})?|[.,]\d{1,400})(?:[eE][+-]?\d{1,3})?", re.ASCII)
# A mark surely separates thousands if it is a space, if it repeats, or if another mark follows.
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?=\s|.{4}\D)([,.\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Columns(NamedTuple):
    names: Mapping[str, str]  # each column's names, the most telling first
    required: tuple[str, ...]
    one_of: tuple[str, ...] = ()


_START, _END = "start startdate starttime begin beginning", "end enddate endtime finish"
LINKS = Columns(
    {
        "source": "source src sourceid sourcenode from subject head event1 node1 arg1 left predecessor",
        "relation": "relation relations rel reltype relationtype predicate relationship label type",
        "target": "target tgt targetid targetnode to object tail event2 node2 arg2 right successor dst",
        "weight": "weight weights cost penalty confidence priority",
        "hard": "hard ishard fixed locked required mandatory",
        "id": "id linkid lid",
        "network": "network document doc docid",
        "origin": "origin annotator author",
        "probability": "probability prob p",
        "start": _START + " sourcestart",
        "end": _END + " sourceend",
        "target start": "targetstart",
        "target end": "targetend",
        # One probability for each label, in a column named after it.
        "wide": "before pbefore probbefore pb dc pdc probdc",
    },
    ("source", "target"),
    ("relation", "wide"),
)
HARRIS = Columns(
    {"younger": "younger later above upper", "older": "older earlier below lower"}, ("younger", "older")
)
INFERENCES = Columns({"first": "first", "second": "second"}, ("first", "second"))
MEANINGS = Columns(
    {"label": "label name", "relations": "relations relation meaning means allen"}, ("label", "relations")
)
NODES = Columns(
    {"node": "node name id task event label", "start": _START, "end": _END}, ("node",), ("start", "end")
)


class Header(NamedTuple):
    line: int  # 0 where there is none
    separator: str
    cells: list[str]
    at: dict[str, int]


def _key(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell).casefold()


def find_header(text: str, columns: Columns) -> Header | None:
    lines = (item for item in enumerate(io.StringIO(text[:1_000_000], newline=""), 1) if item[1].strip())
    for number, line in islice(lines, _MOST_TITLE_LINES):
        for separator in _SEPARATORS if len(line) < 100_000 else "":
            cells = [
                cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            ]
            keys = [_key(cell) for cell in cells]
            at = {
                column: keys.index(name)
                for column, names in columns.names.items()
                for name in reversed(names.split())
                if name in keys
            }
            if at.keys() >= set(columns.required) and (not columns.one_of or at.keys() & set(columns.one_of)):
                return Header(number, separator, cells, at)
    return None


class Sheet:
    def __init__(self, source: Source, columns: Columns, header: Header | None = None) -> None:
        found = header or find_header(source.text, columns)
        if found is None:
            needed = [*columns.required[:1], *columns.one_of[:1], *columns.required[1:]]
            raise source.error(f"found no header row with the columns {', '.join(needed)}", 1)
        self.source, self.header, self.at = source, found, found.at
        keys = [_key(cell) for cell in found.cells]
        for place in self.at.values():
            if keys.count(keys[place]) > 1:
                raise source.error(f"two columns are named {quoted(found.cells[place])}", found.line)
        self.remarks: dict[int, str] = {}  # a warning for each line that is no row
        self._last_lines: dict[int, int] = {}  # of rows that span several

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line and trimmed cells. An empty cell follows, for absent columns."""
        header, width = self.header, len(self.header.cells)
        lines = islice(io.StringIO(self.source.text, newline=""), header.line, None)
        reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True)
        last = header.line
        try:
            for raw in reader:
                line, last = last + 1, header.line + reader.line_num
                cells = [cell.strip() for cell in raw]
                if last > line:
                    self._note_long_row(line, last)
                if not any(cells) or cells == header.cells or (cells[0][:1] == "#" and not any(cells[1:])):
                    continue
                if len(cells) == 1:
                    self._skip_remark(cells[0], line)
                    continue
                if len(cells) != width:
                    if any(cells[width:]):
                        raise self.source.error(f"this row has more cells than the header's {width}", line)
                    cells = (cells + [""] * width)[:width]
                cells.append("")
                yield line, cells
        except csv.Error as error:
            raise self.source.error(f"cannot read this row: {error}", last + 1) from None

    def _skip_remark(self, text: str, line: int) -> None:
        if any(text.count(other) >= len(self.header.cells) - 1 for other in _SEPARATORS):
            raise self.source.error(
                f"this row is not separated by {self.header.separator!r} as the header is", line
            )
        self.remarks[line] = f"{self.source.name}:{line}: skipped as a remark: {quoted(text)}"

    def _note_long_row(self, line: int, last: int) -> None:
        self._last_lines[line] = last
        if self.source.text.count('"', *self.row_span(line)) % 2:
            raise self.source.error("a quotation mark opens here and never closes", line)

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

    def cell(self, line: int, column: str) -> Edit:
        """Where a cell's text lies, with its quotation marks and without its padding."""
        other = rf"[^{re.escape(self.header.separator)}\r\n]"
        pattern = re.compile(rf' *+((?:"(?:[^"]|"")*+")?{other}*+)')
        text, (at, end) = self.source.text, self.row_span(line)
        for _ in range(self.at[column] + 1):
            match = pattern.match(text, at, end)
            assert match is not None
            at = match.end() + 1
        content = match[1].rstrip() if match else ""
        start = match.start(1) if match else at
        return Edit(start, start + len(content), content)


def doubts(source: Source, networks: Sequence["Network"]) -> Iterator[str]:
    """Warnings about what a typed table says, but its writer may not have meant."""
    if not any(map(len, networks)):
        yield f"{source.name}: the table holds no links"
    for network in networks:
        seen: dict[str, str] = {}
        for node in network.nodes:
            key = " ".join(unicodedata.normalize("NFKC", node).casefold().rstrip(".").split())
            if (other := seen.setdefault(key, node)) != node:
                yield f"{source.name}: {quoted(other)} and {quoted(node)} count as two nodes"


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def write_rows(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode(errors="backslashreplace")

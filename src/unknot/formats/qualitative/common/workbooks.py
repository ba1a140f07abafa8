"""Excel workbooks. A worksheet is read as the table that it would be saved as, with a line for each row."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Any

from unknot.core.errors import InputError, quoted
from unknot.formats.format import Columns
from unknot.formats.qualitative.common.headers import find_header
from unknot.formats.qualitative.common.names import listed
from unknot.formats.source import NoTableError, Source

WORKBOOK_SUFFIX = ".xlsx"
MAX_UNPACKED_BYTES, MAX_CELLS, MAX_ROWS = 150_000_000, 20_000_000, 1_048_576


@dataclass(frozen=True)
class Worksheet(Source):
    """Its `data` is comma-separated text."""

    workbook: bytes
    title: str
    notes: tuple[str, ...]  # what else the workbook holds


def _openpyxl() -> Any:
    try:
        import openpyxl
    except ImportError:
        raise InputError('.xlsx needs openpyxl: install unknot with its extra, ".[excel]"') from None
    return openpyxl


@contextmanager
def _opened(source: Source, **how: bool) -> Iterator[Any]:
    openpyxl = _openpyxl()
    try:
        parts = zipfile.ZipFile(io.BytesIO(source.data)).infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise source.error(f"the limit for a workbook is {MAX_UNPACKED_BYTES:,} bytes, after unpacking")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # they are about styles and extensions
            yield openpyxl.load_workbook(io.BytesIO(source.data), **how)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no exception of its own for a damaged file
        raise source.error(f"cannot read this workbook: {quoted(error)}") from None


def _rows(source: Source, sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # programs often declare a wrong size
    cells = 0
    for count, row in enumerate(sheet.iter_rows(), 1):
        if (cells := cells + len(row)) > MAX_CELLS or count > MAX_ROWS:
            raise source.error(f"the limit for a worksheet is {MAX_ROWS:,} rows and {MAX_CELLS:,} cells")
        yield row


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else " ".join(str(value).splitlines())


def _as_text(source: Source, sheet: Any, valueless: set[tuple[int, int]]) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    for row in _rows(source, sheet):
        # A formula whose result is the empty text has the type "str", and is no such cell.
        empty = (cell for cell in row if cell.value is None and cell.data_type == "n")
        valueless.update((cell.row, cell.column) for cell in empty if hasattr(cell, "row"))
        texts = [_text(cell.value) for cell in row]
        writer.writerow(texts + [""] * (len(texts) == 1))  # it may declare a node, like `a,,`
    return buffer.getvalue()


def _refuse_formulas(source: Source, title: str, valueless: set[tuple[int, int]]) -> None:
    with _opened(source, read_only=True) as workbook:
        for row in _rows(source, workbook[title]):
            for cell in row:
                if cell.data_type == "f" and (cell.row, cell.column) in valueless:
                    cause = (
                        f"the formula in {cell.coordinate} has no value: save the workbook from a spreadsheet"
                    )
                    raise source.error(cause, cell.row)


def as_table(source: Source, *layouts: Columns) -> Source:
    """The one worksheet with a header of these layouts. Any other file is returned as it is."""
    if not source.is_workbook:
        return source
    with _opened(source, read_only=True, data_only=True) as workbook:
        valueless = {sheet.title: set[tuple[int, int]]() for sheet in workbook.worksheets}
        texts = {
            sheet.title: _as_text(source, sheet, valueless[sheet.title]) for sheet in workbook.worksheets
        }
    filled = [title for title, text in texts.items() if text.strip(',"\n ')]
    fitting = [title for title in filled if any(find_header(texts[title], layout) for layout in layouts)]
    if len(fitting) > 1:
        raise source.error(f"the worksheets {listed(fitting)} could each be meant: save each to its own file")
    if not fitting and len(filled) != 1:
        raise NoTableError(f"no worksheet has the columns {', '.join(layouts[0].required)}", source.name)
    (title,) = fitting or filled
    if valueless[title]:
        _refuse_formulas(source, title, valueless[title])
    notes = tuple(
        f"{source.name}: the worksheet {quoted(other)} was not read" for other in filled if other != title
    )
    return Worksheet(source.name, texts[title].encode(), source.data, title, notes)


def rows_of(table: bytes) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(table.decode(), newline=""))


def _put(sheet: Any, row: int, column: int, value: object) -> None:
    cell = sheet.cell(row, column)
    try:
        cell.value = None if value == "" else value
    except _openpyxl().utils.exceptions.IllegalCharacterError:
        raise InputError(f"a workbook cannot hold the control characters in {quoted(value)}") from None
    if isinstance(cell.value, str):
        cell.data_type = "s"  # text, even if it starts like a formula


def _typed(text: str, old: object) -> object:
    """A number or a date stays one."""
    with suppress(ValueError):
        if isinstance(old, datetime):
            return datetime.fromisoformat(text)
        if not isinstance(old, str) and text[-1:].isdigit() and _text(float(text)) == text:
            return float(text)
    return text


def _saved(workbook: Any) -> bytes:
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def edited_workbook(sheet: Worksheet, table: bytes) -> bytes:
    """The workbook with the cells changed in which `table` differs from the worksheet.

    openpyxl cannot keep a formula with its value, and a formula alone could not be read again.
    """
    if table == sheet.data:
        return sheet.workbook
    with _opened(Source(sheet.name, sheet.workbook), data_only=True) as workbook:
        pairs = zip_longest(rows_of(sheet.data), rows_of(table), fillvalue=list[str]())
        for row, (old, new) in enumerate(pairs, 1):
            for column, (was, now) in enumerate(zip_longest(old, new, fillvalue=""), 1):
                if was != now:
                    cells = workbook[sheet.title]
                    _put(cells, row, column, _typed(now, cells.cell(row, column).value))
        return _saved(workbook)


def new_workbook(rows: Iterable[Iterable[object]]) -> bytes:
    workbook = _openpyxl().Workbook()
    for row, values in enumerate(rows, 1):
        if row > MAX_ROWS:
            raise InputError(f"the limit for a worksheet is {MAX_ROWS:,} rows: write a .csv table")
        for column, value in enumerate(values, 1):
            _put(workbook.active, row, column, value)
    return _saved(workbook)

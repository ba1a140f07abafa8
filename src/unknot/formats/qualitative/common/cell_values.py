"""A table's numbers, dates and lengths of time, from its cells and back into them."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from fractions import Fraction

from unknot.core.errors import quoted
from unknot.formats.qualitative.common.calendar import dates_in
from unknot.formats.qualitative.common.headers import unit_in
from unknot.formats.qualitative.common.sheets import NOT_AVAILABLE, Sheet, as_text, from_text
from unknot.qualitative.model.values import (
    DAY,
    Date,
    Exact,
    Length,
    Value,
    decimal_text,
    exact,
    parse_date,
    parse_length,
    parse_year,
    value_text,
)

EMPTY = frozenset(("", NOT_AVAILABLE, "N/A", "n/a", "NaN", "nan", "NaT", "None", "NULL", "-"))
_NUMBER = re.compile(r"[+-]?(?:\d{1,3}(?: \d{3})+|[.,]?\d)[\d.,]*+(?:[eE][+-]?\d+)?")
_FRACTION = re.compile(r"[+-]?\d{1,30}/[1-9]\d{0,29}")
_WITH_UNIT = re.compile(r"[+-]?[\d.,]+( ?[A-Za-z]+)")
_SAVED_DAY = " 00:00:00"  # as spreadsheets and pandas write a date that has no time


def _plain(cell: str) -> str:
    return from_text(cell).replace("\u2212", "-")  # a typeset minus


class CellValues:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._patterns = sheet, dict[str, str]()
        self._units = {column: unit_in(sheet.header.cells[at]) for column, at in sheet.at.items()}
        self.has_plain_places = False

    def _number(self, cell: str, what: str, line: int) -> Exact:
        if cell.isascii() and cell.removeprefix("-").isdigit() and len(cell) < 30:
            return int(cell)
        return exact(cell if _FRACTION.fullmatch(cell) else self._sheet.number(cell, what, line))

    def length(self, cell: str, column: str, line: int) -> Value:
        """A bare number has the unit that its column's name gives, unless places are plain numbers."""
        cell, what = _plain(cell), column.replace("predecessors", "lag")
        if not (_NUMBER.fullmatch(cell) or _FRACTION.fullmatch(cell)):
            if (length := parse_length(cell)) is None:
                cause = f"the {what} must be a number or a length such as 3d or PT16H, not {quoted(cell)}"
                raise self._sheet.source.error(cause, line)
            return length
        number, unit = self._number(cell, what, line), parse_length(f"1 {self._units[column]}")
        units = {one for name in self._units.values() if (one := parse_length(f"1 {name}"))}
        if unit is None or (self.has_plain_places and len(units) == 1):
            return number
        return Length(*(exact(number * part) for part in (unit.seconds, unit.weeks, unit.months)))

    def places(self, lines: Mapping[str, Mapping[str, int]]) -> dict[str, dict[str, Value]]:
        """By column and cell, given the first line of each."""
        values: dict[str, dict[str, Value]] = {column: {} for column in lines}
        written: dict[str, int] = {}
        for column, cells in lines.items():
            are_days = all(cell.endswith(_SAVED_DAY) or ":" not in cell for cell in cells)
            for cell, line in cells.items():
                text = _plain(cell).removesuffix(_SAVED_DAY if are_days else "")
                if (value := self._place(text, column, line)) is None:
                    written.setdefault(cell, line)
                else:
                    values[column][cell] = value
        dates, self._patterns = dates_in(self._sheet, written)
        for column, cells in lines.items():
            values[column] |= {cell: dates[cell] for cell in cells if cell in dates} if dates else {}
        self._refuse_mixed_zones(values, lines)
        return values

    def _place(self, text: str, column: str, line: int) -> Value | None:
        if _NUMBER.fullmatch(text) and text.count(".") < 2:
            if year := self._units[column] and parse_year(f"{text} {self._units[column]}"):
                return year
            self.has_plain_places = True
            return self._number(text, column, line)
        return parse_date(text) or parse_year(text) or (None if ":" in text else parse_length(text))

    def _refuse_mixed_zones(
        self, values: Mapping[str, Mapping[str, Value]], lines: Mapping[str, Mapping[str, int]]
    ) -> None:
        first: dict[bool, tuple[str, int]] = {}
        for column, cells in values.items():
            for cell, value in cells.items():
                if isinstance(value, Date):
                    first.setdefault(value.zone is not None, (cell, lines[column][cell]))
        if len(first) > 1:
            cell, line = first[True]
            raise self._sheet.source.error(
                f"{quoted(cell)} has a time zone: give all dates one, or none", line
            )

    def text(self, value: Value, old: str) -> str:
        """A value as a cell, spelt like the one that it replaces where that can be."""
        text, like = value_text(value), _WITH_UNIT.fullmatch(old)
        if isinstance(value, Date) and value.last > value.first and self._patterns.get(old):
            return (datetime(1970, 1, 1) + timedelta(value.first // DAY)).strftime(self._patterns[old])
        if isinstance(value, Date):
            return text + _SAVED_DAY * (old.endswith(_SAVED_DAY) and value.last - value.first == DAY)
        if isinstance(value, Length) and like and " " not in like[1]:
            unit = parse_length(f"1{like[1]}")
            if (
                unit
                and unit.seconds
                and (count := decimal_text(exact(Fraction(value.seconds, unit.seconds))))
            ):
                text = count + like[1]
        text = text.replace(".", ",") if self._sheet.header.separator == ";" else text
        return text if _NUMBER.fullmatch(text) else as_text(text)

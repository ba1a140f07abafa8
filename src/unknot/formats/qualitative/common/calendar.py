"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import pairwise

from unknot.core.errors import quoted
from unknot.formats.qualitative.common.headers import MEASURED
from unknot.formats.qualitative.common.sheets import Sheet
from unknot.qualitative.model.values import Date, date_of

_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=\bSep)t\b|(?<=[a-z])\.")
_CLOCK = re.compile(r"(?:,? |T)(\d\d?(?::\d\d){0,2} ?[AP]M|\d\d?(?::\d\d){1,2})$", re.IGNORECASE)
_TIME = re.compile(r":|\dT\d|\d ?[ap]\.? ?m\b", re.IGNORECASE)
_UTC = re.compile(r"(.*[\dMm]) (?:UTC|GMT)")
_DOTTED_HALF = re.compile(r"(?<=[\d ])([ap])\. ?m\.$", re.IGNORECASE)
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p", "%I:%M:%S%p")
_DAY_AND_MONTH = ("%d.%m.", "%d/%m/", "%m/%d/", "%d-%m-", "%m-%d-")
_WORDED = ("%d %B ", "%d %b ", "%d-%b-", "%d-%B-", "%d/%b/", "%d%b", "%B %d, ", "%b %d, ", "%B %d ", "%b %d ")
_DAYS = [
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y-%m-%d",
    *(day + year for day in _DAY_AND_MONTH + _WORDED for year in ("%Y", "%y")),
]
# Within this many years, the order of dates does not depend on the century that `25` stands for.
_SURE_YEARS = 50


def _parsed(text: str, patterns: Sequence[str]) -> dict[str, datetime]:
    found = {}
    for pattern in patterns:
        with suppress(ValueError):
            found[pattern] = datetime.strptime(text, pattern)
    return found


@lru_cache(maxsize=1 << 14)
def _days(text: str) -> dict[str, datetime]:
    return _parsed(_ORDINAL.sub("", _WEEKDAY.sub("", text)), _DAYS)


def _readings(cell: str) -> dict[str, datetime]:
    """By the pattern of the day that gives each."""
    if in_utc := _UTC.fullmatch(cell):
        return {way: moment.replace(tzinfo=UTC) for way, moment in _readings(in_utc[1]).items()}
    with suppress(ValueError):
        return {"": datetime.fromisoformat(cell)}
    cell = _DOTTED_HALF.sub(r"\1m", cell)
    if not (clock := _CLOCK.search(cell)):
        return _days(cell)
    return {
        pattern: datetime.combine(day, moment.time())
        for moment in _parsed(clock[1].replace(" ", ""), _CLOCKS).values()
        for pattern, day in _days(cell[: clock.start()]).items()
    }


def _month_first(readings: Mapping[str, Mapping[str, datetime]], open_cells: Collection[str]) -> bool:
    """AM and PM suggest that the month comes first. That is taken only where just their order counts,
    and would be the same.
    """
    if not any(cell.upper().endswith(("AM", "PM")) for cell in open_cells):
        return False
    both = set()
    for found in filter(None, readings.values()):
        ways = [moment.replace(tzinfo=None) for moment in found.values()]
        both.add((ways[0], ways[-1]))
    return all(a < c and b < d for (a, b), (c, d) in pairwise(sorted(both)))


def dates_in(sheet: Sheet, lines: Mapping[str, int]) -> tuple[dict[str, Date], dict[str, str]]:
    """Each written date, given with its first line, as the table's other dates show that it is meant.

    Also the pattern of each one's day.
    """
    readings = {cell: _readings(cell) for cell in lines}
    sure = {pattern.lower() for found in readings.values() if len(found) == 1 for pattern in found}
    for cell, found in readings.items():
        readings[cell] = {way: found[way] for way in found if way.lower() in sure} or found
    open_cells = {cell for cell, found in readings.items() if len(set(found.values())) > 1}
    if set(sheet.at).isdisjoint(MEASURED) and _month_first(readings, open_cells):
        open_cells = set()
    for cell, found in readings.items():
        if not found or cell in open_cells:
            fault = "has two readings" if found else "is not a date or a number"
            raise sheet.source.error(f"{quoted(cell)} {fault}: write dates as YYYY-MM-DD", lines[cell])
    dates = {cell: list(found.values())[-1] for cell, found in readings.items()}
    years = [date.year for date in dates.values()]
    short = next((cell for cell, found in readings.items() if "%y" in "".join(found)), None)
    if short and max(years) - min(years) > _SURE_YEARS:
        raise sheet.source.error(
            f"the century of {quoted(short)} is not clear: write the year in full", lines[short]
        )
    patterns = {cell: list(found)[-1] for cell, found in readings.items()}
    return {
        cell: date_of(moment if _TIME.search(cell) else moment.date()) for cell, moment in dates.items()
    }, patterns

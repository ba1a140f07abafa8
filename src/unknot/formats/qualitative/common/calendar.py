"""Dates: the values of TIMEX3, and the start and end that a table gives for a node."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from unknot.core.errors import quoted
from unknot.formats.qualitative.common.sheets import NOT_AVAILABLE, Sheet, from_text

Moment = datetime | Decimal
Span = tuple[Moment | None, Moment | None]

_NUMBER = re.compile(r"[+-]?\d*+[.,]?\d*+")
_MONTHS_IN = {"Q": 3, "H": 6, "": 1}
_TIMEX_DAY = re.compile(r"\d{4}-?\d\d-?\d\d(?:T(\d\d(?::?\d\d){0,2})(?:[.,]\d+)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|(?<=\bSep)t\b|(?<=[a-z])\.")
_CLOCK = re.compile(r"(?:,? |T)(\d\d?(?::\d\d){0,2} ?[AP]M|\d\d?(?::\d\d){1,2})$", re.IGNORECASE)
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


def _months(year: int, first: int, count: int) -> tuple[datetime, datetime]:
    return datetime(year, first + 1, 1), datetime(year + (first + count) // 12, (first + count) % 12 + 1, 1)


def timex_span(value: str) -> tuple[datetime, datetime] | None:
    """The calendar unit that a value names, or None for one such as PRESENT_REF, a season or XXXX-05."""
    with suppress(ValueError, OverflowError):
        if match := re.fullmatch(r"(\d{4})|(\d{3})X?|(\d{2})(?:XX)?", value):
            years = 10 ** ((match.lastindex or 1) - 1)
            return _months(int(value.rstrip("X")) * years, 0, 12 * years)
        if match := re.fullmatch(r"(\d{4})-([QH]?)(\d\d?)", value):
            return _months(int(match[1]), (int(match[3]) - 1) * _MONTHS_IN[match[2]], _MONTHS_IN[match[2]])
        if re.fullmatch(r"\d{4}-W\d\d", value):
            return (start := datetime.fromisoformat(value)), start + timedelta(weeks=1)
        if match := _TIMEX_DAY.fullmatch(value):
            seconds = {0: 86400, 2: 3600, 4: 60, 6: 1}[len((match[1] or "").replace(":", ""))]
            start = datetime.fromisoformat(value).replace(microsecond=0)
            return start, start + timedelta(seconds=seconds)
    return None


def in_one_zone(spans: Mapping[str, tuple[datetime, datetime]]) -> dict[str, tuple[datetime, datetime]]:
    """Values with no zone are taken to be in that of the first that has one."""
    zone: tzinfo | None = next((start.tzinfo for start, _ in spans.values() if start.tzinfo), None)
    return {
        node: (start.replace(tzinfo=start.tzinfo or zone), end.replace(tzinfo=end.tzinfo or zone))
        for node, (start, end) in spans.items()
    }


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
    """AM and PM suggest that the month comes first. That is taken only where the order would be the same."""
    if not any(cell.upper().endswith(("AM", "PM")) for cell in open_cells):
        return False
    both = set()
    for found in filter(None, readings.values()):
        ways = [moment.replace(tzinfo=None) for moment in found.values()]
        both.add((ways[0], ways[-1]))
    return all(a < c and b < d for (a, b), (c, d) in pairwise(sorted(both)))


def _dates(sheet: Sheet, lines: Mapping[str, int]) -> dict[str, datetime]:
    """Each written date, given with its first line, as the table's other dates show that it is meant."""
    readings = {cell: _readings(cell) for cell in lines}
    sure = {pattern.lower() for found in readings.values() if len(found) == 1 for pattern in found}
    for cell, found in readings.items():
        readings[cell] = {way: found[way] for way in found if way.lower() in sure} or found
    open_cells = {cell for cell, found in readings.items() if len(set(found.values())) > 1}
    if _month_first(readings, open_cells):
        open_cells = set()
    for cell, found in readings.items():
        if not found or cell in open_cells:
            fault = "has two readings" if found else "is not a date or a number"
            raise sheet.source.error(f"{quoted(cell)} {fault}: write dates as YYYY-MM-DD", lines[cell])
    dates = {cell: list(found.values())[-1] for cell, found in readings.items()}
    zoned = [cell for cell, date in dates.items() if date.tzinfo]
    if 0 < len(zoned) < len(dates):
        raise sheet.source.error(
            f"{quoted(zoned[0])} has a time zone: give all dates one, or none", lines[zoned[0]]
        )
    years = [date.year for date in dates.values()]
    short = next((cell for cell, found in readings.items() if "%y" in "".join(found)), None)
    if short and max(years) - min(years) > _SURE_YEARS:
        raise sheet.source.error(
            f"the century of {quoted(short)} is not clear: write the year in full", lines[short]
        )
    return dates


def _moments(sheet: Sheet, columns: Sequence[str]) -> dict[str, Moment | None]:
    lines: dict[str, int] = {}
    for line, cells in sheet.rows():
        for cell in filter(None, sheet.pick(cells, *columns)):
            lines.setdefault(cell, line)
    lines.pop(NOT_AVAILABLE, None)
    numbers = {
        cell: sheet.number(cell, "date", line) for cell, line in lines.items() if _NUMBER.fullmatch(cell)
    }
    dates = _dates(sheet, {cell: line for cell, line in lines.items() if cell not in numbers})
    if numbers and dates:
        line = max(lines[next(iter(numbers))], lines[next(iter(dates))])
        raise sheet.source.error("give all starts and ends as dates, or all as numbers", line)
    return {"": None, **numbers, **dates}


def node_spans(sheet: Sheet, columns: Sequence[tuple[str, str, str]]) -> dict[str, dict[str, Span]]:
    """Network -> node -> its dates. Each item of `columns` names those of a node, its start and its end."""
    spans: dict[str, dict[str, Span]] = {}
    moments = _moments(sheet, [column for _, *dated in columns for column in dated])
    for line, cells in sheet.rows():
        for names in columns:
            network, node, *given = sheet.pick(cells, "network", *names)
            if set(given) <= {"", NOT_AVAILABLE}:
                continue
            if not node:
                raise sheet.source.error(f"this row has dates, but no {names[0]}", line)
            start, end = map(moments.get, given)
            if isinstance(end, datetime) and start == end and end.time() == time():
                end = datetime.combine(end, time.max, end.tzinfo)  # a task of one day
            if start is not None and end is not None and not start < end:  # type: ignore[operator]
                raise sheet.source.error(f"{quoted(node)} must end after it starts", line)
            known = spans.setdefault(from_text(network), {}).setdefault(from_text(node), (start, end))
            if known != (start, end):
                raise sheet.source.error(f"{quoted(node)} has other dates on an earlier row", line)
    return spans

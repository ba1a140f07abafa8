"""Dates: the values of TIMEX3, and the start and end that a table gives for a node."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import product

from unknot.core.errors import quoted
from unknot.formats.networks.sheets import Sheet, from_text

Moment = datetime | Decimal
Span = tuple[Moment | None, Moment | None]

_NUMBER = re.compile(r"[+-]?\d*+[.,]?\d*+")
_MONTHS_IN = {"Q": 3, "H": 6, "": 1}
_DAYS = ("%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y-%m-%d")
_WORDED = ("%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y")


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
        if re.fullmatch(r"\d{4}-(?:W\d\d|\d\d-\d\d(?:T\d\d(?::\d\d){0,2})?)", value):
            seconds = {8: 7 * 86400, 10: 86400, 13: 3600, 16: 60, 19: 1}[len(value)]
            return (start := datetime.fromisoformat(value)), start + timedelta(seconds=seconds)
    return None


@lru_cache(maxsize=1 << 14)
def _readings(cell: str) -> dict[str, datetime]:
    """By the pattern that gives each."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(cell)
        return {"": moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment}
    found = {}
    for day, clock in product(_DAYS + _WORDED, ("", " %H:%M", " %H:%M:%S")):
        with suppress(ValueError):
            found[day] = datetime.strptime(cell, day + clock)
    return found


def _moment(sheet: Sheet, cell: str, line: int, sure: set[str]) -> Moment:
    """`sure` holds the patterns of the table's dates that have only one reading."""
    if _NUMBER.fullmatch(cell):
        return sheet.number(cell, "date", line)
    found = _readings(cell)
    readings = {found[pattern] for pattern in found.keys() & sure} or set(found.values())
    if len(readings) != 1:
        fault = "has two readings" if readings else "is not a date or a number"
        raise sheet.source.error(f"{quoted(cell)} {fault}: write dates as YYYY-MM-DD", line)
    return readings.pop()


def node_spans(sheet: Sheet, columns: Sequence[tuple[str, str, str]]) -> dict[str, dict[str, Span]]:
    """Network -> node -> its dates. Each item of `columns` names those of a node, its start and its end."""
    spans: dict[str, dict[str, Span]] = {}
    written = {cell for _, row in sheet.rows() for names in columns for cell in sheet.pick(row, *names[1:])}
    readings = [_readings(cell) for cell in written if not _NUMBER.fullmatch(cell)]
    kinds, sure = set(), {pattern for found in readings if len(found) == 1 for pattern in found}
    for line, cells in sheet.rows():
        for names in columns:
            network, node, *given = sheet.pick(cells, "network", *names)
            if not any(given):
                continue
            start, end = (_moment(sheet, cell, line, sure) if cell else None for cell in given)
            kinds |= {type(moment) for moment in (start, end) if moment is not None}
            if len(kinds) > 1:
                raise sheet.source.error("give all starts and ends as dates, or all as numbers", line)
            if isinstance(end, datetime) and start == end and end.time() == time():
                end = datetime.combine(end, time.max)  # a task of one day
            if start is not None and end is not None and not start < end:  # type: ignore[operator]
                raise sheet.source.error(f"{quoted(node)} must end after it starts", line)
            if spans.setdefault(from_text(network), {}).setdefault(from_text(node), (start, end)) != (
                start,
                end,
            ):
                raise sheet.source.error(f"{quoted(node)} has other dates on an earlier row", line)
    return spans

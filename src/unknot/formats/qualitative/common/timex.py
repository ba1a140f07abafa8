"""The values of TIMEX3 as hard facts: calendar units, and durations."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from unknot.core.errors import quoted
from unknot.formats.qualitative.common.markup import Element
from unknot.qualitative.model.bounds import DATE_LINK, Bound
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.values import MINUTE, Date, Exact, Length, date_of, exact, parse_length

_MONTHS_IN = {"Q": 3, "H": 6, "": 1}
_DAY = re.compile(
    r"\d{4}-?(?:\d\d-?\d\d|W\d\d-?\d)(?:T(\d\d(?::?\d\d){0,2})(?:[.,]\d+)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?"
)
_YEARS_IN = {"DE": 10, "CE": 100, "ML": 1000}
# Whether a duration with this modifier is a least one, and a greatest.
_LIMITS = {
    "": (True, True), "MORE_THAN": (True, False), "EQUAL_OR_MORE": (True, False), "LESS_THAN": (False, True),
    "EQUAL_OR_LESS": (False, True),
}  # fmt: skip


def _months(year: int, first: int, count: int) -> tuple[datetime, datetime]:
    return datetime(year, first + 1, 1), datetime(year + (first + count) // 12, (first + count) % 12 + 1, 1)


def timex_span(value: str) -> tuple[datetime, datetime] | None:
    """The calendar unit that a value names, or None for one such as PRESENT_REF, a season or XXXX-05."""
    with suppress(ValueError, OverflowError):
        if match := re.fullmatch(r"(\d{4})|(\d{3})X?|(\d{2})(?:XX)?", value):
            years = 10 ** ((match.lastindex or 1) - 1)
            return _months(int(value.rstrip("X")) * years, 0, 12 * years)
        if match := re.fullmatch(r"(\d{4})(?:-|(?=[QH]|\d\d))([QH]?)(\d\d?)", value):
            return _months(int(match[1]), (int(match[3]) - 1) * _MONTHS_IN[match[2]], _MONTHS_IN[match[2]])
        if re.fullmatch(r"\d{4}-?W\d\d", value):
            return (start := datetime.fromisoformat(value)), start + timedelta(weeks=1)
        if match := _DAY.fullmatch(value):
            seconds = {0: 86400, 2: 3600, 4: 60, 6: 1}[len((match[1] or "").replace(":", ""))]
            start = datetime.fromisoformat(value).replace(microsecond=0)
            return start, start + timedelta(seconds=seconds)
    return None


def _duration(time: Element) -> Bound | None:
    value, limits = time.get("value").upper(), _LIMITS.get(time.get("mod").upper())
    if long := re.fullmatch(r"P(\d{1,9})(DE|CE|ML)", value):
        value = f"P{int(long[1]) * _YEARS_IN[long[2]]}Y"
    length = parse_length(value) if value.startswith("P") and limits else None
    if not limits or length is None or length == Length() or time.get("type").upper() not in ("DURATION", ""):
        return None
    return Bound("duration", length if limits[0] else None, length if limits[1] else None, "value")


class _Unit(NamedTuple):
    first: Exact
    last: Exact
    zone: int | None


class Times:
    """What the linked TIMEX3s of a document say."""

    def __init__(self, times: Mapping[str, Element]) -> None:
        self._times = times
        self._durations = {node: bound for node, time in times.items() if (bound := _duration(time))}
        # A value with a modifier, such as "before 2005" or "early 2005", is not that whole unit.
        spans = {
            node: span
            for node, time in times.items()
            if time.get("type").upper() in ("DATE", "TIME", "") and not time.get("mod")
            if (span := timex_span(time.get("value")))
        }
        zone = next((start.tzinfo for start, _ in spans.values() if start.tzinfo), None)
        ends = {
            node: [date_of(end.replace(tzinfo=end.tzinfo or zone)) for end in span]
            for node, span in spans.items()
        }
        self._units = {node: _Unit(start.first, end.first, start.zone) for node, (start, end) in ends.items()}

    def __len__(self) -> int:
        return len(self._units) + len(self._durations)

    def unread(self) -> Iterator[tuple[Element, str]]:
        for node, time in self._times.items():
            if node not in self._units and node not in self._durations and time.get("value"):
                value = f"{time.get('mod')} {time.get('value')}".strip()
                yield time, f"the value {quoted(value)} names no calendar unit or length, and was not read"
            if time.get("beginpoint", "endpoint"):
                yield time, "beginPoint and endPoint were not read"

    def add_to(self, network: Network) -> None:
        """A time may fall short of its unit by a little at either end, and a smaller unit by no less than a
        larger. So Monday may be before Tuesday or meet it, and may start its week or be during it.
        """
        little = min((MINUTE, *(exact(Fraction(last - first, 4)) for first, last, _ in self._units.values())))
        facts = list(self._durations.items())
        for node, (first, last, zone) in self._units.items():
            value = self._times[node].get("value")
            start, end = (
                Date(first, first + little, zone, f"the start of {value}"),
                Date(last - little, last, zone, f"the end of {value}"),
            )
            facts += [(node, Bound("start", start, start, "value")), (node, Bound("end", end, end, "value"))]
        for node, bound in facts:
            if network.calculus.name != "point" or bound.kind == "start":
                network.add(node, "*", node, hard=True, line=self._times[node].line, bound=bound)
        self._tie(network, 0)
        if network.calculus.name != "point":
            self._tie(network, 1)

    def _tie(self, network: Network, end: int) -> None:
        """Order the units that share a start, or an end."""
        by_size = sorted(self._units.items(), key=lambda item: (item[1][end], item[1].last - item[1].first))
        within = ("starts|equals|during|finishes", "after|equals")[network.calculus.name == "point"]
        for (smaller, own), (larger, other) in pairwise(by_size):
            if own[end] == other[end] and not (end and own[:2] == other[:2]):
                network.add(
                    smaller, "equals" if own[:2] == other[:2] else within, larger, hard=True, id=DATE_LINK
                )

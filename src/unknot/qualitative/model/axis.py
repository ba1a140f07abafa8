"""The one line on which all of a network's numbers, dates and lengths of time lie."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from unknot.core.errors import InputError
from unknot.qualitative.model.bounds import PLACES, Bound
from unknot.qualitative.model.values import (
    DAY,
    HOUR,
    MINUTE,
    Date,
    Exact,
    Length,
    Value,
    Year,
    exact,
    iso_text,
    midnight,
    number_text,
    parse_date,
    value_of,
    value_text,
    zone_text,
)

if TYPE_CHECKING:
    from unknot.qualitative.model.network import Network

NUMBERS, DAYS, DATES, YEARS = "number", "day", "date", "year"
_MONDAY = 4  # days from 1970-01-01, a Thursday
_EPOCH = datetime(1970, 1, 1)


def _working(seconds: Exact) -> Exact:
    """The time from the first Monday of 1970, without weekends."""
    weeks, rest = divmod(seconds - _MONDAY * DAY, 7 * DAY)
    return 5 * DAY * weeks + min(rest, 5 * DAY)


@lru_cache(maxsize=256)
def _month_lengths(months: int, working_days: bool) -> tuple[Exact, Exact]:
    """The shortest and the longest run of this many months. The calendar repeats after 400 years."""
    clock = _working if working_days else exact
    lengths = [
        clock(midnight((first + months) // 12, (first + months) % 12 + 1))
        - clock(midnight(first // 12, first % 12 + 1))
        for first in range(4800)
    ]
    # From the middle of a month, a run may hold one weekend more or less.
    return min(lengths) - 2 * DAY * working_days, max(lengths) + 2 * DAY * working_days


def plain_number(number: Exact) -> int | float | str:
    """As JSON can hold it exactly, which may be as text."""
    if number.denominator == 1:
        return int(number)
    return float(number) if Fraction(repr(float(number))) == number else number_text(number)


@dataclass(frozen=True)
class Axis:
    """Places on it are exact numbers: seconds for `DAYS` and `DATES`, and otherwise the user's own unit."""

    kind: str = NUMBERS
    zones: tuple[int, ...] = ()  # those that its dates have, in order of appearance
    working_days: bool = False
    era: str = "BC"

    @property
    def unit(self) -> int:
        """What a bare length counts, and a cost for moving a bound."""
        return DAY if self.kind in (DAYS, DATES) else 1

    @property
    def zone(self) -> int | None:
        return self.zones[0] if self.zones else None

    def steps(self) -> Iterator[Exact]:
        """Round lengths, ever smaller."""
        yield from (DAY, HOUR, MINUTE) if self.unit == DAY else ()
        yield from (exact(Fraction(1, 10**digits)) for digits in range(200))

    def _place(self, value: Value) -> tuple[Exact, Exact]:
        if isinstance(value, Date):
            first, last = value.first, value.last
            if value.zone is None and self.zones:  # it may be in any zone that the others have
                first, last = first - max(self.zones), last - min(self.zones)
        elif self.kind == DATES:
            assert isinstance(value, Year)
            first, last = (midnight(value.number + k) - (self.zone or 0) for k in (0, 1))
        else:
            number = value.number if isinstance(value, Year) else value
            assert isinstance(number, int | Fraction)
            return (number, number + 1) if self.kind == YEARS else (number * self.unit,) * 2
        if self.working_days:
            return _working(first + (self.zone or 0)), _working(last + (self.zone or 0))
        return first, last

    def _length(self, value: Value) -> tuple[Exact, Exact]:
        if not isinstance(value, Length):
            assert isinstance(value, int | Fraction)
            return (exact(value * self.unit),) * 2
        if self.unit == 1:
            return (exact(Fraction(value.months, 12)),) * 2
        fixed = value.seconds + value.weeks * DAY * (5 if self.working_days else 7)
        whole, part = divmod(max(value.months, -value.months), 1)
        runs = zip(*(_month_lengths(k, self.working_days) if k else (0, 0) for k in (whole, bool(part))))
        low, high = sorted(
            exact(fixed + (run + part * one) * (-1) ** (value.months < 0)) for run, one in runs
        )
        return low, high

    def limits(self, bound: Bound) -> tuple[Exact | None, Exact | None]:
        span = self._place if bound.kind in PLACES else self._length
        least, greatest = bound.least, bound.greatest
        if type(least) is int and (greatest is None or type(greatest) is int) and self.kind == NUMBERS:
            return least, greatest
        return None if least is None else span(least)[0], None if greatest is None else span(greatest)[1]

    def _moment(self, place: Exact, is_early: bool) -> Exact:
        """Between two working weeks, `is_early` picks the end of Friday and not the start of Monday."""
        if not self.working_days:
            return place
        weeks, rest = divmod(place, 5 * DAY)
        return (7 * weeks + _MONDAY - 2 * (is_early and not rest)) * DAY + rest - (self.zone or 0)

    def show_place(self, place: Exact, is_early: bool = False) -> Any:
        """A number or a `datetime`, or text where neither is exact."""
        if self.kind != DATES:
            return plain_number(place if self.unit == 1 else Fraction(place, self.unit))
        moment, zone = self._moment(place, is_early), self.zone
        with suppress(OverflowError):
            if (micro := moment * 10**6).denominator == 1:
                shown = _EPOCH + timedelta(microseconds=int(micro))
                return shown if zone is None else shown.replace(tzinfo=UTC).astimezone(_zone(zone))
        return iso_text(moment, zone)

    def show_length(self, length: Exact) -> int | float:
        count = length if self.unit == 1 else Fraction(length, self.unit)
        return int(count) if count.denominator == 1 else float(count)

    def read_place(self, shown: Any) -> Exact:
        """The reverse of `show_place`, also after JSON."""
        if type(shown) is int and self.kind != DATES:
            return shown * self.unit
        value = parse_date(shown) if self.kind == DATES and isinstance(shown, str) else value_of(shown)
        if self.kind == DATES and isinstance(value, Date) and (value.zone is None) == (self.zone is None):
            return _working(value.first + (self.zone or 0)) if self.working_days else value.first
        if self.kind != DATES and isinstance(value, int | Fraction):
            return value * self.unit
        raise ValueError(shown)

    def value_like(self, old: Value | None, kind: str, number: Exact, is_early: bool) -> Value:
        """A value as coarse as `old` that allows this place or gap. Of two days, `is_early` picks one."""
        if kind not in PLACES:
            if self.unit == 1:
                return Length(months=12 * number) if isinstance(old, Length) and old.months else number
            is_round = 100 * number % DAY == 0
            return (
                exact(Fraction(number, DAY)) if is_round and not isinstance(old, Length) else Length(number)
            )
        if self.kind == YEARS:
            year = math.ceil(number) - 1 if is_early else math.floor(number)
            return Year(year, getattr(old, "era", self.era)) if isinstance(old, Year) or year < 1 else year
        if self.kind != DATES:
            return exact(Fraction(number, self.unit))
        moment = self._moment(number, is_early)
        if isinstance(old, Date) and old.first == old.last:
            return Date(moment, moment, self.zone if old.zone is None else old.zone)
        zone = old.zone if isinstance(old, Date) else None
        days = Fraction(moment + ((self.zone or 0) if zone is None else zone), DAY)
        day = iso_text(DAY * (math.ceil(days) - 1 if is_early else math.floor(days)))
        size = (old.last - old.first) // DAY if isinstance(old, Date) else 1
        found = parse_date(day[: -6 if size >= 365 else -3 if 28 <= size <= 31 else None] + zone_text(zone))
        assert found is not None
        return found

    def place_text(self, place: Exact, is_early: bool = False) -> str:
        """For people. With `is_early`, a midnight is the end of the day before, and goes by its date."""
        if self.kind == YEARS or (
            self.kind == DATES and (place + (self.zone or 0) * (not self.working_days)) % DAY == 0
        ):
            return value_text(self.value_like(Year(0, self.era), "start", place, is_early))
        if self.kind == DATES:
            return iso_text(self._moment(place, is_early), self.zone)
        return f"{'day ' * (self.kind == DAYS)}{self.show_length(place)}"

    def unit_name(self, count: float) -> str:
        name = {NUMBERS: "", YEARS: " year"}.get(self.kind, " working day" if self.working_days else " day")
        return name + "s" * (bool(name) and abs(count) != 1)


@lru_cache(maxsize=4)
def _zone(seconds: int) -> timezone:
    return timezone(timedelta(seconds=seconds))


def _role(kind: str, value: Value) -> str | None:
    if isinstance(value, Date | Year):
        return "date" if isinstance(value, Date) else "year"
    if kind in PLACES:
        return "number" if isinstance(value, int) and value > 0 else "number, no year"
    if not isinstance(value, Length):
        return "bare length" if value else None
    if value.seconds or value.weeks:
        return "days" if value.seconds % DAY == 0 and not value.weeks else "time"
    return None if not value.months else "years" if value.months % 12 == 0 else "months"


# Roles that cannot share an axis, unless a third is there too.
_CLASHES = [
    *((number, other, "") for number in ("number", "number, no year") for other in ("date", "days", "time")),
    ("number", "months", "year"),
    ("number, no year", "months", ""),
    ("number, no year", "year", ""),
    ("year", "days", "date"),
    ("year", "time", "date"),
    ("bare length", "time", "date"),
]


def distinct_bounds(network: "Network") -> dict[int, int]:
    """Readers give equal facts one object. This has the first link of each, by the object's identity."""
    return dict(zip(map(id, reversed(network.bounds.values())), reversed(network.bounds)))


def axis_of(network: "Network") -> Axis:
    """Refuses units that do not go together, with the later of two facts that show it."""
    seen: dict[str | None, tuple[int, Value]] = {}
    zones: dict[int, None] = {}
    for index in sorted(distinct_bounds(network).values()):
        kind, *values = network.bounds[index][:3]
        for value in values:
            if value is not None:
                seen.setdefault(_role(kind, value), (index, value))
                if isinstance(value, Date) and value.zone is not None:
                    zones[value.zone] = None
    for one, other, unless in _CLASHES:
        if one in seen and other in seen and unless not in seen:
            (_, earlier), (index, later) = sorted((seen[one], seen[other]), key=lambda found: found[0])
            raise InputError(
                f"mixed units: {value_text(later)} does not go with {value_text(earlier)}; give plain "
                "numbers throughout, or else dates and lengths of time with their units",
                network.bounds[index].file or network.file,
                network.lines[index],
            )
    if "date" in seen:
        return Axis(DATES, tuple(zones), network.working_days)
    if "year" in seen:
        return Axis(YEARS, era=getattr(seen["year"][1], "era", ""))
    has_numbers = not seen.keys().isdisjoint(("number", "number, no year", "bare length"))
    is_in_days = (
        "days" in seen
        or "time" in seen
        or (not has_numbers and not seen.keys().isdisjoint(("months", "years")))
    )
    return Axis(DAYS, working_days=network.working_days) if is_in_days else Axis()

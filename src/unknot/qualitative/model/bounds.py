"""Facts with numbers: least <= point - point <= greatest, with one origin for all dates."""

from enum import IntFlag
from fractions import Fraction
from typing import Any, NamedTuple

from unknot.core.errors import InputError
from unknot.qualitative.calculi.calculus import Calculus, plain
from unknot.qualitative.model.values import (
    DAY,
    MINUTE,
    Date,
    Length,
    Value,
    Year,
    iso_text,
    parse_date,
    value_text,
)

# The points that a link can speak of.
SOURCE_START, SOURCE_END, TARGET_START, TARGET_END, ORIGIN = range(5)
# What each kind of bound measures: from the first point to the second.
GAPS = {
    "start": (ORIGIN, SOURCE_START),
    "end": (ORIGIN, SOURCE_END),
    "duration": (SOURCE_START, SOURCE_END),
    "FS": (SOURCE_END, TARGET_START),
    "SS": (SOURCE_START, TARGET_START),
    "FF": (SOURCE_END, TARGET_END),
    "SF": (SOURCE_START, TARGET_END),
    "after": (TARGET_END, SOURCE_START),
}
DATE_LINK = "date"  # the id of a link that follows from two nodes' dates
PLACES, OF_NODES = ("start", "end"), ("start", "end", "duration")
_PRECEDENCES = {
    spelling: first[0].upper() + second[0].upper()
    for first in ("start", "finish")
    for second in ("start", "finish")
    for spelling in (first[0] + second[0], first + second, f"{first}to{second}")
}
# What can be said of a node: the kind of bound, and whether the value is its least and its greatest.
NODE_FACTS = {
    "start": ("start", True, True),
    "earliest_start": ("start", True, False),
    "earliest": ("start", True, False),
    "latest_start": ("start", False, True),
    "end": ("end", True, True),
    "earliest_end": ("end", True, False),
    "latest_end": ("end", False, True),
    "latest": ("end", False, True),
    "deadline": ("end", False, True),
    "duration": ("duration", True, True),
    "min_duration": ("duration", True, False),
    "max_duration": ("duration", False, True),
}
# Of one row, the first of these may not be above the second.
RANGES = (
    ("start", "end"), ("earliest", "latest"), ("earliest_start", "latest_start"),
    ("earliest_end", "latest_end"), ("earliest_end", "latest"), ("min_duration", "max_duration"),
)  # fmt: skip


class Needs(IntFlag):
    """What a link says of its nodes themselves, as RDF's properties do through their domain and range."""

    EXTENT = 1  # both last some time
    INSTANT_SOURCE = 2
    INSTANT_TARGET = 4


class Bound(NamedTuple):
    """Limits, ends included, on a node's `start`, `end` or `duration`, or on a link's gap.

    Attributes:
        kind: One of those three; or `FS`, `SS`, `FF` or `SF`, from the source's start or finish to the
            target's; or `after`, from the target's finish to the source's start.
        least: A number, date or length of time, or None.
        greatest: The same.
        column: What a node's fact was called, such as `deadline`.
        file: The table of nodes that it came from, if that is not the network's own file.
    """

    kind: str
    least: Value | None
    greatest: Value | None
    column: str = ""
    file: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, "least": _as_json(self.least, 0), "greatest": _as_json(self.greatest, 1)}

    def limits(self) -> str:
        """Such as `at least 3`."""
        least, greatest = (None if one is None else value_text(one) for one in (self.least, self.greatest))
        is_place = self.kind in PLACES
        if greatest is None:
            return f"{'no earlier than' if is_place else 'at least'} {least}"
        if least is None:
            return f"{'no later than' if is_place else 'at most'} {greatest}"
        if least != greatest:
            return f"between {least} and {greatest}" if is_place else f"{least} to {greatest}"
        return f"{_preposition(self.least)} {least}" if is_place else least


def _preposition(value: Value | None) -> str:
    if isinstance(value, Date) and value.last - value.first > MINUTE:
        return "on" if value.last - value.first == DAY else "in"
    return "in" if isinstance(value, Year) else "at"


def _as_json(value: Value | None, side: int) -> float | str | None:
    if value is None or type(value) is int:
        return value
    text = value_text(value)
    if isinstance(value, Date) and value.text and not parse_date(text):
        return iso_text((value.first, value.last)[side], value.zone)
    return float(value) if isinstance(value, Fraction) and repr(float(value)) == text else text


def is_zero(value: Value | None) -> bool:
    return value == 0 or value == Length()


def precedence(label: object) -> str | None:
    """`FS`, `SS`, `FF` or `SF`, if that is what a label spells."""
    return _PRECEDENCES.get(plain(label)) if isinstance(label, str) else None


def _span(value: Value) -> tuple[Any, Any]:
    """Wide enough for any axis."""
    if isinstance(value, Date):
        return value.first, value.last - (value.first < value.last) * Fraction(1, 10**30)
    if isinstance(value, Length):
        low, high = sorted(value.weeks * week + value.months * month for week, month in ((5, 20), (7, 31)))
        return value.seconds + DAY * low, value.seconds + DAY * high
    return (value.number,) * 2 if isinstance(value, Year) else (value, value)


def refuse_reversed(least: Value | None, greatest: Value | None, names: tuple[str, str]) -> None:
    if least is None or greatest is None:
        return
    if type(least) is int and type(greatest) is int and least <= greatest:
        return
    low, high = least, greatest
    if isinstance(low, Length) != isinstance(high, Length):  # a bare number counts days
        low, high = (Length(DAY * one) if isinstance(one, int | Fraction) else one for one in (low, high))
    if isinstance(low, Length) and isinstance(high, Length):
        difference = Length(low.seconds - high.seconds, low.weeks - high.weeks, low.months - high.months)
        is_reversed = _span(difference)[0] > 0
    else:
        is_reversed = isinstance(low, Date) == isinstance(high, Date) and _span(low)[0] > _span(high)[1]
    if is_reversed:
        raise InputError(
            f"the {names[0]}, {value_text(least)}, is above the {names[1]}, {value_text(greatest)}"
        )


def _require_length(value: Value | None, name: str) -> None:
    if isinstance(value, Date | Year):
        raise InputError(f"the {name} must be a number or a length of time, not the date {value}")


def lag_bound(
    calculus: Calculus, relation: int, kind: str | None, lag: Value | None, max_lag: Value | None
) -> Bound | None:
    """The bound of a link that has a precedence as its `kind`, or else a relation."""
    if kind is None and max_lag is None and (lag is None or is_zero(lag)):
        return None
    for value in (lag, max_lag):
        _require_length(value, "lag")
    if kind is None:
        names = set(calculus.names(relation)) if calculus.signs is not None else {""}
        if not (names <= {"before", "meets"} or names <= {"after", "met_by"}):
            shown = "|".join(calculus.names(relation)) if relation != calculus.universal else "*"
            raise InputError(f"a lag goes with FS, SS, FF, SF, before or after, not with {shown}")
        kind = "FS" if names <= {"before", "meets"} else "after"
    elif lag is None:
        lag = 0
    refuse_reversed(lag, max_lag, ("lag", "max_lag"))
    return Bound(kind, lag, max_lag)


def node_bound(column: str, value: Value, file: str | None = None) -> Bound:
    kind, is_least, is_greatest = NODE_FACTS[column]
    if kind in PLACES and isinstance(value, Length):
        raise InputError(f"the {column} must be a number or a date, not the length of time {value}")
    if kind == "duration":
        _require_length(value, column)
        if _span(value)[1] < 0:
            raise InputError(f"the {column} must be 0 or more, not {value_text(value)}")
    return Bound(kind, value if is_least else None, value if is_greatest else None, column, file)


def allows_no_extent(facts: dict[str, Value]) -> bool:
    """Whether a row says that its node is an instant, or that its least duration is 0."""
    start, end = facts.get("start"), facts.get("end")
    if (
        start is not None
        and start == end
        and _span(start)[0] == _span(start)[1]
        and not isinstance(start, Year)
    ):
        return True
    return any(is_zero(facts.get(column)) for column in ("duration", "min_duration", "max_duration"))

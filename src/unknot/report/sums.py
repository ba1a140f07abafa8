"""Numbers in words: the sum of a conflict, what a bound becomes, and a node's windows."""

from collections.abc import Sequence
from typing import Any

from unknot.qualitative.explain.sums import Sum
from unknot.qualitative.model.axis import DATES, YEARS, Axis, axis_of, distinct_bounds
from unknot.qualitative.model.bounds import PLACES
from unknot.qualitative.model.link import VERBS
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import Repair
from unknot.qualitative.model.values import Date, Exact, Year, value_text

_MAX_TERMS = 12


def _length(axis: Axis, length: Exact) -> str:
    count = axis.show_length(length)
    return f"{count:.12g}" if isinstance(count, float) else str(count)


def _added(axis: Axis, terms: Sequence[Exact]) -> str:
    """Such as `10 + 3 - 2 = 11`."""
    shown = [_length(axis, term) for term in terms if term]
    if len(shown) > _MAX_TERMS:
        shown = [*shown[: _MAX_TERMS - 2], "...", shown[-1]]
    return (" + ".join(shown).replace("+ -", "- ") + " = ") * (len(shown) > 1) + _length(axis, sum(terms))


def sum_text(axis: Axis, found: Sum) -> str:
    needed, allowed, within = found.needed, found.allowed, ""
    subject, has_lengths = "that", any((*needed, *allowed))
    if found.dates:
        (first, last), (early, late) = found.dates, found.named
        if not has_lengths or (first > last and sum(allowed) <= 0 <= sum(needed)):
            return f"so {early} would have to come before {late}"
        if first > last:
            needed, subject = [first - last, *needed], f"from {late} to {early}" + " and on" * any(needed)
        else:
            allowed, within = [last - first, *allowed], f" from {early} to {late}" + " and on" * any(allowed)
    elif not has_lengths:
        return "so a moment would have to come before itself"
    more = "more than " * (sum(needed) == sum(allowed))
    takes = f"{subject} takes {more}{_added(axis, needed)}{axis.unit_name(axis.show_length(sum(needed)))}"
    if not found.dates and not any(allowed):
        return f"{takes}, but it leads back to where it began"
    return (
        f"{takes}, but there {'is' if sum(allowed) == axis.unit else 'are'} {_added(axis, allowed)}{within}"
    )


def moved_text(repair: Repair) -> str:
    """Such as `lasts 12, not 15`."""
    old, new = repair.bound, repair.new_bound
    assert old and new
    was = old.least if old.least != new.least else old.greatest
    assert was is not None
    if repair.is_of_a_node:
        return f"{VERBS[new.kind]} {new.limits()}, not {value_text(was)}"
    return f"has a lag of {repair.now}, not {value_text(was)}"


def _place(axis: Axis, shown: Any, is_early: bool) -> str:
    return axis.place_text(axis.read_place(shown), is_early)


def span_text(axis: Axis, first: Any, last: Any) -> str:
    """Two places as a result has them, or None for no limit. A date is its whole day, as in a table."""
    if first is None or last is None:
        if first is None:
            return "any" if last is None else f"by {_place(axis, last, True)}"
        return f"from {_place(axis, first, False)}"
    low, high = _place(axis, first, False), _place(axis, last, True)
    if axis.read_place(first) == axis.read_place(last):
        return low if low == high or axis.kind not in (DATES, YEARS) else f"as {low} begins"
    return low if low == high else f"{low} to {high}"


class Calendar:
    """A solution's places in words. A midnight goes by the day that the network's own dates put it in."""

    def __init__(self, network: Network) -> None:
        self.axis = axis = axis_of(network)
        self._late_starts, self._early_ends = set[Exact | None](), set[Exact | None]()
        for bound in (network.bounds[link] for link in distinct_bounds(network).values()):
            if bound.kind in PLACES and isinstance(bound.least or bound.greatest, Date | Year):
                first, last = axis.limits(bound)
                self._late_starts.add(last if bound.kind == "start" and bound.column != "value" else None)
                self._early_ends.add(
                    first if bound.kind == "end" or bound.column.startswith("inXSD") else None
                )

    def text(self, place: Any) -> str:
        start, end = map(self.axis.read_place, place if isinstance(place, list) else [place] * 2)
        first = self.axis.place_text(start, start in self._late_starts and start not in self._early_ends)
        last = first if start == end else self.axis.place_text(end, end not in self._early_ends)
        return first if first == last else f"{first} to {last}"


def range_text(axis: Axis, least: float, greatest: float | None) -> str:
    unit = axis.unit_name(least if greatest is None else greatest)
    if greatest is None:
        return f"at least {least:.12g}{unit}" if least else "any"
    return f"{least:.12g}{unit}" if least == greatest else f"{least:.12g} to {greatest:.12g}{unit}"


def slack_text(axis: Axis, first: Any, last: Any) -> str:
    """How far a start can move."""
    if first is None or last is None:
        return "no limit"
    slack = axis.read_place(last) - axis.read_place(first)
    return _length(axis, slack) + axis.unit_name(axis.show_length(slack))

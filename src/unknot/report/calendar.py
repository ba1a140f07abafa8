"""Places on a network's axis, in words."""

from functools import cache
from typing import Any

from unknot.qualitative.model.axis import axis_of, distinct_bounds
from unknot.qualitative.model.bounds import PLACES
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.values import Date, Exact, Year


class Calendar:
    """A start at midnight goes by the day that follows, and an end by the day before, unless the network's
    own dates put it in the other. The same holds for years.
    """

    def __init__(self, network: Network) -> None:
        self.axis = axis = axis_of(network)
        self._place, self._text = cache(axis.read_place), cache(axis.place_text)  # nodes share few dates
        self._firsts: dict[str, set[Exact | None]] = {kind: set() for kind in PLACES}
        self._lasts: dict[str, set[Exact | None]] = {kind: set() for kind in PLACES}
        for bound in (network.bounds[link] for link in distinct_bounds(network).values()):
            is_in_a_unit = isinstance(bound.least or bound.greatest, Date | Year) and bound.column != "value"
            for kind in PLACES if bound.column.startswith("inXSD") else [bound.kind]:
                if kind in PLACES and is_in_a_unit:
                    first, last = axis.limits(bound)
                    self._firsts[kind].add(first)
                    self._lasts[kind].add(last)

    def _start(self, place: Exact, is_instant: bool) -> str:
        is_last = place in self._lasts["start"] or (is_instant and place in self._lasts["end"])
        return self._text(place, is_last and place not in self._firsts["start"])

    def _end(self, place: Exact, start: Exact | None) -> str:
        if place == start:
            return self._start(place, is_instant=True)
        return self._text(place, place not in self._firsts["end"])

    def text(self, place: Any) -> str:
        """Of one node in a solution."""
        start, end = map(self._place, place if isinstance(place, list) else [place] * 2)
        return _between(self._start(start, start == end), self._end(end, start))

    def window(self, window: dict[str, list[Any]]) -> list[str]:
        """A node's starts, its ends, its durations and its slack."""
        axis, (least, greatest) = self.axis, window["duration"]
        starts, ends = (
            [None if one is None else self._place(one) for one in window[kind]] for kind in PLACES
        )
        first, last = starts
        slack = None if first is None or last is None else axis.show_length(last - first)
        lengths = [f"{length:.12g}" if length is not None else None for length in (least, greatest)]
        unit = axis.unit_name(least if greatest is None else greatest)
        return [
            _between(
                *(
                    None if start is None else self._start(start, start == end)
                    for start, end in zip(starts, ends)
                )
            ),
            _between(*(None if end is None else self._end(end, start) for end, start in zip(ends, starts))),
            _between(*lengths) + unit
            if greatest is not None
            else f"at least {lengths[0]}{unit}"
            if least
            else "any",
            "no limit" if slack is None else f"{slack:.12g}{axis.unit_name(slack)}",
        ]


def _between(first: str | None, last: str | None) -> str:
    if first is None or last is None:
        return f"from {first}" if first else f"by {last}" if last else "any"
    return first if first == last else f"{first} to {last}"

"""Rechecking real times against the relations and bounds of a network with numbers or instants."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from unknot.core.arrays import Array
from unknot.core.errors import InputError, WrongAnswerError, quoted
from unknot.qualitative.model.axis import DATES, axis_of, distinct_bounds
from unknot.qualitative.model.bounds import GAPS, PLACES, Bound, Needs
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.values import Exact, parse_date, value_of

# From the source's start and end, and the target's. A point is both.
_HOLDS: dict[str, Callable[[Any, Any, Any, Any], Any]] = {
    "before": lambda a, b, c, d: b < c,
    "meets": lambda a, b, c, d: b == c,
    "overlaps": lambda a, b, c, d: (a < c) & (c < b) & (b < d),
    "starts": lambda a, b, c, d: (a == c) & (b < d),
    "during": lambda a, b, c, d: (c < a) & (b < d),
    "finishes": lambda a, b, c, d: (c < a) & (b == d),
    "equals": lambda a, b, c, d: (a == c) & (b == d),
}


class Times:
    """A solution on the network's axis, multiplied by `scale` so that it is whole."""

    def __init__(self, network: Network, solution: Any) -> None:
        self.network, self.axis = network, axis_of(network)
        if not isinstance(solution, Mapping):
            raise WrongAnswerError("the solution does not map nodes to places")
        is_point, shown = network.calculus.name == "point", list[Any]()
        for node, place in zip(network.nodes, map(solution.get, network.nodes)):
            if not is_point and not (type(place) is list and len(place) == 2):
                raise WrongAnswerError(f"{quoted(node)} needs [start, end]")
            shown += [place, place] if is_point else list(place or ())
        try:
            places = {one: self.axis.read_place(one) for one in set(shown)}
        except (TypeError, ValueError):
            raise WrongAnswerError(f"each start and end must be a {self.axis.kind}") from None
        self._first = first = distinct_bounds(network)
        limits = [self.axis.limits(network.bounds[link]) for link in first.values()]
        numbers = [*places.values(), *(one for pair in limits for one in pair if one is not None)]
        self.scale = math.lcm(*{number.denominator for number in numbers})
        self._type: Any = (
            object if any(abs(int(number * self.scale)) >= 2**61 for number in numbers) else np.int64
        )
        whole = {one: int(place * self.scale) for one, place in places.items()}
        self.table = np.array(list(map(whole.__getitem__, shown)), self._type).reshape(-1, 2)
        self._limits = dict(zip(first, limits))
        self._ends = np.array((network.sources, network.targets), np.int64)
        self._check_extents(is_point)

    def _check_extents(self, is_point: bool) -> None:
        network = self.network
        for number in np.flatnonzero(self.table[:, 0] >= self.table[:, 1]).tolist() if not is_point else ():
            start, end = self.table[number]
            if start > end or network.has_extent.get(network.nodes[number], True):
                raise WrongAnswerError(f"{quoted(network.nodes[number])} must end after it starts")

    def _points(self, links: Any) -> tuple[Any, ...]:
        x, y = self.table[self._ends[:, links]]
        return x[:, 0], x[:, 1], y[:, 0], y[:, 1]

    def relations(self) -> Array:
        """[link] the base relations that hold. An instant can have several."""
        calculus, (a, b, c, d) = self.network.calculus, self._points(slice(None))
        held = np.zeros(len(self.network), np.int64)
        for name, holds in _HOLDS.items():
            if name in calculus.bases:
                base = calculus.bases.index(name)
                held |= holds(a, b, c, d).astype(np.int64) << base
                held |= holds(c, d, a, b).astype(np.int64) << calculus.converses[base]
        return held

    def failing_labels(self) -> Array:
        network = self.network
        fails = self.relations() & np.array(network.relations, np.int64) == 0
        links, needs = list(network.needs), np.array(list(network.needs.values()), np.int64)
        a, b, c, d = self._points(links)
        for need, fault in zip(Needs, ((a == b) | (c == d), a < b, c < d)):
            fails[links] |= (needs & need != 0) & fault
        return np.asarray(fails)

    def misses(self) -> dict[int, tuple[Exact, Exact]]:
        """For each bound that fails: what it measures, and how far that is from its limits."""
        bounds = self.network.bounds
        links, row_of = np.fromiter(bounds, np.int64), {key: row for row, key in enumerate(self._first)}
        rows = np.fromiter(map(row_of.__getitem__, map(id, bounds.values())), np.int64)
        points = np.array([*self._points(links), np.zeros(len(links), self._type)])
        kinds = np.array([GAPS[bounds[link].kind] for link in self._first.values()], np.int64).reshape(-1, 2)
        gaps = points[kinds[rows, 1], np.arange(len(links))] - points[kinds[rows, 0], np.arange(len(links))]
        misses = np.zeros(len(links), self._type)
        for side, sign in enumerate((1, -1)):
            limits = [pair[side] for pair in self._limits.values()]
            whole = np.array([int((one or 0) * self.scale) for one in limits], self._type)[rows]
            is_given = np.array([one is not None for one in limits], bool)[rows]
            misses = np.maximum(misses, sign * (whole - gaps) * is_given)
        failing = np.flatnonzero(misses)
        return {
            link: (Fraction(gap, self.scale), Fraction(miss, self.scale))
            for link, gap, miss in zip(*(column[failing].tolist() for column in (links, gaps, misses)))
        }

    def allows(self, kind: str, text: object, gap: Exact) -> bool:
        """Whether the value that a repair names is this gap, or a day or year that it lies in."""
        try:
            value = (kind in PLACES and self.axis.kind == DATES and parse_date(str(text))) or value_of(text)
            low, high = self.axis.limits(Bound(kind, value, value))
        except (InputError, AssertionError):
            return False
        return low is not None and high is not None and low <= gap <= high


def from_ranks(network: Network, solution: Any) -> Any:
    """The first release gave a dated network's solution as ranks. These are times in the same order, each as
    early as the dates allow, and so they break a date just if the ranks contradict it.
    """
    axis, floors = axis_of(network), dict[int, Exact]()
    try:
        ranks = {node: np.atleast_1d(np.array(solution[node], np.int64)).tolist() for node in network.nodes}
    except (KeyError, TypeError, ValueError, OverflowError):
        return solution
    limits = {link: axis.limits(bound) for link, bound in network.bounds.items() if bound.kind in PLACES}
    for link, (least, _) in limits.items():
        rank = ranks[network.nodes[network.sources[link]]][-(network.bounds[link].kind == "end")]
        if least is not None:
            floors[rank] = max(floors.get(rank, least), least)
    finest = math.lcm(*(one.denominator for pair in limits.values() for one in pair if one is not None))
    step, times = Fraction(1, finest * 10 ** len(str(20 * len(ranks)))), {}
    time = min(floors.values(), default=0) - 1
    for rank in sorted({rank for pair in ranks.values() for rank in pair}):
        times[rank] = time = max(time + step, floors.get(rank, time))
    shown = {node: [axis.show_place(times[rank]) for rank in pair] for node, pair in ranks.items()}
    return {node: pair if len(pair) == 2 else pair[0] for node, pair in shown.items()}

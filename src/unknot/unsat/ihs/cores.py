"""The cores found so far, and vectors that hit them all."""

import math
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array, group_by, offsets, owners, spans, zeros
from unknot.core.clock import SLICE, Task, within
from unknot.core.costs import TOP
from unknot.graphs.components import component_roots
from unknot.highs.process import Mip, solve_apart
from unknot.jit.state import take_work
from unknot.unsat.ihs.lagrangian import ENDED, PAUSED, HittingSetSearch, explore, greedy, new_search
from unknot.unsat.ihs.oracle import Core, Levels

# The Python around one search, in units of work.
_SET_UP = 150_000
# The work after which a search asks HiGHS, which takes about as long to start.
_PATIENCE = 150_000_000
# HiGHS works in floats, so it only gets costs whose sums are far from where that matters.
_MAX_COST = 1_000_000
_MAX_NODES = 300


def _suits_mip(search: HittingSetSearch) -> bool:
    cores, is_binary = len(search.cores), len(search.cost) == 2 * len(search.low)
    return (
        is_binary
        and cores <= 4000
        and len(search.core_levels) <= 8 * cores
        and search.cost.sum(dtype=float) <= _MAX_COST
    )


def _ask_mip(search: HittingSetSearch) -> Task[bool]:
    """Improve the search's best vector and bound. Return whether that settles it."""
    columns = search.core_levels // 2
    ones, rows = np.ones(len(search.low)), np.ones(len(search.core_start) - 1)
    mip = Mip(
        search.cost[1::2] * 1.0,
        ones,
        ones,
        rows,
        rows * np.inf,
        search.core_start,
        columns,
        1.0 + 0 * columns,
    )
    bound, chosen, cutoff = 0, None, min(search.upper, _MAX_COST + 1)
    options = {"mip_max_nodes": _MAX_NODES, "objective_bound": cutoff - 0.5}
    with closing(solve_apart(mip, options, math.inf)) as reports:
        for report in reports:
            yield 0  # waiting is no work, so that runs repeat
            if report:
                bound = max(bound, math.ceil(min(max(0, report.bound), cutoff) - 0.01))
                chosen = chosen if report.point is None else np.flatnonzero(report.point > 0.5)
    if chosen is not None:
        if not np.logical_or.reduceat(np.isin(columns, chosen), search.core_start[:-1]).all():
            return False
        vector = search.start[:-1] + np.isin(np.arange(len(search.low)), chosen)
        if (cost := int(search.cost[vector].sum())) < search.upper:
            search.best, search.upper = vector, cost
    search.lower = max(search.lower, min(bound, search.upper))
    return search.upper <= max(search.lower, search.enough)


class _Part(NamedTuple):
    """The cheapest way to hit a group of cores that shares no component with the others."""

    cores: int
    cost: int
    levels: Array


class Cores:
    def __init__(self, levels: Levels) -> None:
        self.levels = levels
        self._start = zeros(1)
        self._named = zeros(0)
        self._multiplier = np.zeros(0)  # kept from one search to the next
        self._mip_pays = True  # until it first fails to finish
        self._solved: dict[int, _Part] = {}  # by the group's first core

    def __len__(self) -> int:
        return len(self._multiplier)

    def add(self, cores: Iterable[Core]) -> None:
        cores = list(cores)
        self._start = np.concatenate(
            (self._start[:-1], len(self._named) + offsets(np.array([len(c) for c in cores])))
        )
        self._named = np.concatenate((self._named, *cores))
        self._multiplier = np.pad(self._multiplier, (0, len(cores)))

    def _search(self, cores: Array) -> tuple[HittingSetSearch, Array]:
        """A search over just the levels that these cores name, and the usual number of each of its levels."""
        lengths = self._start[cores + 1] - self._start[cores]
        named = self._named[spans(self._start[cores], lengths)]
        bottom = self.levels.bottom[self.levels.component[named]]
        if 50 * len(named) < len(self.levels.cost):  # a large problem may have thousands of small groups
            levels = np.union1d(named, bottom)
            renumbered = np.searchsorted(levels, named)
        else:
            used = np.zeros(len(self.levels.cost), bool)
            used[named] = used[bottom] = True
            levels, renumbered = np.flatnonzero(used), np.cumsum(used)[named] - 1
        start = np.append(
            np.flatnonzero(self.levels.bottom[self.levels.component[levels]] == levels), len(levels)
        )
        search = new_search(
            start, self.levels.cost[levels], offsets(lengths), renumbered, self._multiplier[cores]
        )
        return search, levels

    def _vector(self, levels: Array) -> Array:
        vector: Array = self.levels.bottom.copy()
        vector[self.levels.component[levels]] = levels
        return vector

    def _run(
        self,
        search: HittingSetSearch,
        cores: Array,
        on_bound: Callable[[int], None],
        turn: int = SLICE,
        may_ask: bool = True,
    ) -> Task[None]:
        status, spent = PAUSED, 0
        yield _SET_UP + 15 * len(search.core_levels)
        while status == PAUSED:
            status = explore(search, turn)
            on_bound(search.lower)
            work = take_work(search)
            if len(self._multiplier) and search.depth == 0:
                self._multiplier[cores] = search.multiplier
            yield work
            if (
                status == PAUSED
                and spent < _PATIENCE <= spent + work
                and self._mip_pays
                and may_ask
                and _suits_mip(search)
            ):
                self._mip_pays = yield from _ask_mip(search)
                on_bound(search.lower)
                status = ENDED if self._mip_pays else PAUSED
            spent += work

    def greedy(self) -> Task[Array]:
        """A cheap vector, with no promise."""
        search, levels = self._search(np.arange(len(self)))
        search.upper = TOP + 1  # above any sum, as sums saturate
        greedy(search)
        yield _SET_UP + 15 * len(self._named) + search.work
        return self._vector(levels[search.best])

    def cheap(self, on_bound: Callable[[int], None], steps: int) -> Task[Array]:
        """The best vector that about this many subgradient steps lead to. It is often the cheapest."""
        cores = np.arange(len(self))
        search, levels = self._search(cores)
        search.upper = TOP + 1
        budget = _SET_UP + (15 + 3 * steps) * len(self._named)
        yield from within(self._run(search, cores, on_bound, min(budget, SLICE), may_ask=False), budget)
        return self._vector(levels[search.best])

    def below(self, limit: int, on_bound: Callable[[int], None] = lambda _: None) -> Task[Array | None]:
        """Any vector that costs less than `limit`. Lower bounds on such vectors go to `on_bound`."""
        cores = np.arange(len(self))
        search, levels = self._search(cores)
        search.upper, search.enough = limit, limit - 1
        yield from self._run(search, cores, on_bound)
        return self._vector(levels[search.best]) if search.upper < limit else None

    def bound(self, limit: int, on_bound: Callable[[int], None], budget: int) -> Task[None]:
        """Spend about `budget` work on a lower bound alone."""
        cores = np.arange(len(self))
        search, _ = self._search(cores)
        search.upper = limit
        yield from within(self._run(search, cores, on_bound), budget + 100 * len(self._named))

    def cheapest(self, limit: int, on_bound: Callable[[int], None]) -> Task[Array | None]:
        """The cheapest vector, if it costs less than `limit`."""
        component, first = self.levels.component[self._named], self._start[:-1]
        roots = component_roots(len(self.levels.top), component, component[first][owners(self._start)])
        _, group = np.unique(roots[component[first]], return_inverse=True)
        start, order = group_by(group, 0)
        groups = sorted(np.split(order, start[1:-1]) if len(self) else [], key=len)
        # A group that has grown costs at least as much as the groups that it swallowed.
        known = zeros(len(self))
        known[list(self._solved)] = [part.cost for part in self._solved.values()]
        bound = int(known.sum())
        for cores in groups:
            part = self._solved.get(cores[0])
            if part is not None and part.cores == len(cores):
                continue
            search, levels = self._search(cores)
            search.enough = int(known[cores].sum())
            others = bound - search.enough
            search.upper = limit - others
            yield from self._run(search, cores, lambda lower, others=others: on_bound(others + lower))  # type: ignore[misc]
            bound = others + search.upper
            on_bound(bound)
            if bound >= limit:
                return None
            for core in cores[known[cores] > 0].tolist():
                del self._solved[core]
            self._solved[int(cores[0])] = _Part(len(cores), search.upper, levels[search.best])
        on_bound(bound)
        chosen = np.concatenate((zeros(0), *(part.levels for part in self._solved.values())))
        return self._vector(chosen) if bound < limit else None

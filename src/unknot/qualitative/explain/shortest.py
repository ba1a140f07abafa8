"""The shortest conflict between one dropped link and the links that were kept.

Nearly always it is a cycle, which a breadth-first search over composed relations finds. A shorter
conflict of another shape has only links on still shorter cycles through the dropped one, and among
those few links the smallest conflict is found by hitting sets.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.qualitative.calculi.planes import from_planes
from unknot.qualitative.consistency.blocks import standalone
from unknot.qualitative.consistency.conflicts import all_soft, minimise_conflict
from unknot.qualitative.consistency.subsets import tester_of
from unknot.qualitative.explain.chains import composer
from unknot.qualitative.problem import Problem, Refinement, Tester
from unknot.unsat.ihs.cores import Cores
from unknot.unsat.ihs.oracle import Levels

_STEP = 1_000  # the work of looking at one link from Python
_BATCH = 50 * _STEP  # along a thin path, a look at the clock for each link would take most of the time

# The links of a path, last first: (link, the rest).
_Path = tuple[int, "_Path"] | None


@dataclass
class Reason:
    """Filled in as it is found. The dropped link comes first in its conflict."""

    link: int
    conflict: list[int] = field(default_factory=list)
    cycles_searched: bool = False
    shortest: bool = False


def _unwound(path: _Path) -> Iterator[int]:
    while path:
        link, path = path
        yield link


def _correction_set(tester: Tester, refinement: Refinement) -> Task[Array]:
    """Keep as many more links as can hold, and return the others. Every conflict has one of them."""
    active = ~tester.problem.broken(refinement)
    for link in np.flatnonzero(~active).tolist():
        if not active[link]:
            active[link] = True
            larger = (yield from tester.test(active)).refinement
            if larger is None:
                active[link] = False
            else:
                active = ~tester.problem.broken(larger)
    return np.flatnonzero(~active)


def _conflict_among(problem: Problem, links: list[int]) -> Task[tuple[Tester, Array | None]]:
    tester = tester_of(standalone(all_soft(problem.subset(np.array(links))), np.arange(len(links))))
    yield 300_000 + 1000 * len(links)
    verdict = yield from tester.test(np.ones(len(tester.problem), bool))
    return tester, verdict.conflict if verdict.refinement is None else None


def shorten(problem: Problem, reason: Reason, links: list[int]) -> Task[None]:
    """The smallest conflict is the smallest hitting set of the correction sets.

    The dropped link comes first in `links`, and is always taken.
    """
    tester, conflict = yield from _conflict_among(problem, links)
    if conflict is None:
        return
    corrections = Cores(Levels.binary(np.ones(len(links), np.int64)))
    while (vector := (yield from corrections.below(len(reason.conflict) - 1))) is not None:
        active = np.zeros(len(tester.problem), bool)
        active[: len(links)] = vector > corrections.levels.bottom
        active[0] = True
        refinement = (yield from tester.test(active)).refinement
        if refinement is None:
            reason.conflict = [links[k] for k in np.flatnonzero(active)]
        else:
            correction = yield from _correction_set(tester, refinement)
            corrections.add([corrections.levels.top[correction]])


class Neighbours:
    """Some of a problem's links, by node. Of links that say the same, one stands for all."""

    def __init__(self, problem: Problem, links: Array) -> None:
        self._problem, self._labels = problem, from_planes(problem.label)
        self._ends = list(zip(problem.source.tolist(), problem.target.tolist()))
        self._compose = composer(problem.calculus)
        converse = {label: problem.calculus.converse(label) for label in set(self._labels)}
        # node -> neighbour -> relation -> link
        self._around: list[dict[int, dict[int, int]]] = [{} for _ in range(problem.size)]
        for link in links.tolist():
            (x, y), label = self._ends[link], self._labels[link]
            self._around[x].setdefault(y, {}).setdefault(label, link)
            self._around[y].setdefault(x, {}).setdefault(converse[label], link)

    def find_cycle(self, reason: Reason, max_links: int | None = None) -> Task[None]:
        (source, target), label = self._ends[reason.link], self._labels[reason.link]
        calculus, compose, around = self._problem.calculus, self._compose, self._around
        universal, length, work = calculus.universal, 2, 0
        layer: list[tuple[int, int, _Path]] = [(source, 1 << calculus.identity, None)]
        seen = {source: [1 << calculus.identity]}
        while layer:
            work += _STEP * len(layer)
            for node, relation, path in layer:
                for last, link in around[node].get(target, {}).items():
                    if not compose(relation, last) & label:
                        reason.conflict = list(dict.fromkeys([reason.link, *_unwound((link, path))]))
                        reason.cycles_searched = True
                        yield work
                        return
            if length == max_links:
                yield work
                return
            previous, layer, length = layer, [], length + 1
            for node, relation, path in previous:
                for other, links in around[node].items():
                    for step, link in links.items():
                        reached, known = compose(relation, step), seen.setdefault(other, [])
                        # A path is of no use if one no longer than it says as much.
                        if reached != universal and other != target and all(old & ~reached for old in known):
                            known.append(reached)
                            layer.append((other, reached, (link, path)))
                work += 2 * _STEP * (1 + len(around[node]))
                if work > _BATCH:
                    yield work
                    work = 0
        reason.cycles_searched = True
        yield work

    def _distances(self, start: int, barred: int, max_steps: int) -> Task[dict[int, int]]:
        distance, layer, work = {start: 0}, [start], 0
        for steps in range(1, max_steps + 1):
            previous, layer = layer, []
            for x in previous:
                work += 100 * len(self._around[x])
                for y in self._around[x]:
                    if y not in distance and y != barred:
                        distance[y] = steps
                        layer.append(y)
            work += _STEP
            if work > _BATCH:
                yield work
                work = 0
        yield work
        return distance

    def _on_paths(self, link: int, max_links: int) -> Task[list[int]]:
        """The links that may lie on a path, no longer than this, between a link's ends."""
        source, target = self._ends[link]
        near = yield from self._distances(source, target, max_links - 1)
        far = yield from self._distances(target, source, max_links - 1)
        found, work = set[int](), 0
        for x, steps in near.items():
            for y in self._around[x].keys() & far.keys():
                if steps + 1 + far[y] <= max_links:
                    found.update(self._around[x][y].values())
            work += _STEP + 100 * len(self._around[x])
            if work > _BATCH:
                yield work
                work = 0
        yield work
        return sorted(found)

    def _all(self) -> list[int]:
        return sorted({link for row in self._around for links in row.values() for link in links.values()})

    def find_any(self, reason: Reason) -> Task[None]:
        """For a link whose conflict is no cycle. It has none if it could simply be kept."""
        links = [reason.link, *self._all()]
        _, found = yield from _conflict_among(self._problem, links)
        if found is not None:
            reason.conflict = [links[k] for k in sorted(found.tolist())]
            yield from minimise_conflict(self._problem, reason.conflict)

    def prove(self, reason: Reason) -> Task[None]:
        if self._problem.calculus.decided_by_closure and reason.cycles_searched:
            links = yield from self._on_paths(reason.link, len(reason.conflict) - 3)
        else:
            links = self._all()
        if len(links) > 1 and len(reason.conflict) > 2:
            yield from shorten(self._problem, reason, [reason.link, *links])
        # With one other link there could only be a shorter conflict of two, which is a cycle.
        reason.shortest = reason.cycles_searched or len(links) > 1

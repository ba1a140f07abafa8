"""From a refinement to real times: as early as can be, and with each broken link as near as can be."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task, finish
from unknot.jit.wide import from_wide, to_wide
from unknot.qualitative.metric.atoms import GREATEST, LEAST, ORDER, bases_holding
from unknot.qualitative.metric.graph import HEAD, TAIL, Graph, new_graph
from unknot.qualitative.metric.paths import relax, relax_from
from unknot.qualitative.metric.problem import TICK, MetricProblem
from unknot.qualitative.metric.trials import fitting, loosening
from unknot.qualitative.model.bounds import ORIGIN
from unknot.qualitative.model.values import Exact
from unknot.qualitative.problem import Refinement

EVERY_ORDER = (1 << len(ORDER)) - 1


def distances_from_origin(graph: Graph, side: int) -> Task[Array]:
    """Along HEAD, each point's latest time. Along TAIL, its earliest, negated. FAR where there is none."""
    distance = np.empty_like(graph.time)
    holds = yield from relax_from(graph, side, distance, np.array([len(distance) - 1]), None)
    assert holds, "the active arcs have a solution"
    return from_wide(distance)


def needed_atoms(problem: MetricProblem, refinement: Refinement) -> Array:
    """[link] for those that it keeps, their units and one true atom of each clause."""
    atoms, (links, clauses) = problem.units.copy(), problem.clauses
    true = clauses & refinement[links, 0]
    np.bitwise_or.at(atoms, links, true & -true)
    return np.asarray(atoms * ~problem.broken(refinement))


class Schedule:
    """The arcs of the kept links. Those of broken links can join them one by one, in a form that holds."""

    def __init__(self, problem: MetricProblem, refinement: Refinement) -> None:
        self.problem, self.broken = problem, problem.broken(refinement)
        kept = needed_atoms(problem, refinement)
        has_label = problem.atoms & EVERY_ORDER != 0
        atoms = kept | self.broken * (problem.bounded | has_label * EVERY_ORDER)
        self.arcs = problem.arcs if np.array_equal(atoms, problem.atoms) else problem.arcs_of(atoms)
        self.graph = new_graph(self.arcs, problem.points, len(problem))
        self.graph.active[:] = np.append(kept, -1)[self.arcs.link] >> self.arcs.atom & 1
        self._times: Array | None = None
        self._is_warm = False

    def _warm(self) -> Task[None]:
        if not self._is_warm:
            self.graph.time[:] = to_wide((yield from self._earliest()).tolist())
            self._is_warm = True

    def relabel(self, links: Array, choices: Array, fits: Array) -> Task[None]:
        """Each link takes the first of its sets of atoms that holds, and marks it in `fits`."""
        yield from self._warm()
        yield from fitting(self.graph, links, choices, fits)

    def loosen(self, links: Array) -> Task[None]:
        """Move the bounds of these links, in turn, by no more than they must."""
        yield from self._warm()
        place = np.full(len(self.problem) + 1, -1)
        place[links] = np.arange(len(links))
        arcs = np.flatnonzero((place[self.arcs.link] >= 0) & (self.arcs.atom >= LEAST))
        yield from loosening(self.graph, arcs[np.argsort(place[self.arcs.link[arcs]], kind="stable")], True)

    def _earliest(self) -> Task[Array]:
        """A point that nothing holds back starts with the first date that any fact names, or with 0."""
        problem = self.problem
        anchors = np.flatnonzero((problem.gap[:, 0] == ORIGIN) & (problem.bounded != 0))
        is_least = problem.bounded[anchors] >> LEAST & 1
        floor = min(from_wide(problem.lengths[anchors, 1 - is_least]) * (1 - 2 * is_least), default=0)
        distance = np.empty_like(self.graph.time)
        yield from relax_from(self.graph, TAIL, distance, np.array([problem.points - 1]), -floor)
        if distance[-1].any():  # that would have moved the origin, so some points must lie earlier
            latest = yield from distances_from_origin(self.graph, HEAD)
            distance = to_wide([*(-np.minimum(latest[:-1], floor)).tolist(), 0])
            yield from relax(self.graph, TAIL, distance, np.arange(problem.points))
        return -from_wide(distance)

    def _step(self, times: Array, largest: Exact | None) -> Exact:
        """The largest round length, in ticks, that every strict arc can have to spare."""
        arcs, ends = np.flatnonzero(self.graph.active), self.graph.end
        slack = times[ends[arcs, TAIL]] + from_wide(self.graph.length[arcs]) - times[ends[arcs, HEAD]]
        steps = (slack + TICK // 2) % TICK - TICK // 2
        tight = set(zip(slack[steps < 0].tolist(), steps[steps < 0].tolist()))
        most = min((Fraction((room - count) // TICK, -count) for room, count in tight), default=None)
        ticks = (step * self.problem.ticks for step in self.problem.axis.steps() if step <= (largest or step))
        return next(step for step in ticks if most is None or step <= most)

    def settle(self, largest_step: Exact | None = None) -> Array:
        """Each point's time, in ticks."""
        if self._times is None:
            times = finish(self._earliest())
            ticks = (times + TICK // 2) // TICK
            steps = times - ticks * TICK
            self._times = ticks + steps * self._step(times, largest_step) if steps.any() else ticks
        return self._times

    def gaps(self, links: Array) -> Array:
        """What the links' bounds measure, in ticks."""
        problem, times = self.problem, self.settle()
        first, second = (times[problem.point_of(links, problem.gap[links, k])] for k in (0, 1))
        return np.asarray(second - first)

    def true_atoms(self, links: Array, lengths: Array) -> Array:
        """With these lengths for the bounds."""
        problem, times, gaps = self.problem, self.settle(), self.gaps(links) * TICK
        points = [times[problem.point_of(links, np.full(len(links), point))] for point in range(4)]
        truths = [points[p] < points[q] if strict else points[p] <= points[q] for p, q, strict in ORDER]
        truths += [-gaps <= from_wide(lengths[links, 0]), gaps <= from_wide(lengths[links, 1])]
        return np.asarray(np.array(truths, bool).T @ (1 << np.arange(GREATEST + 1)))

    def relations(self, links: Array) -> Array:
        return bases_holding(self.problem.calculus, self.true_atoms(links, self.problem.lengths))

    def solution(self, nodes: Sequence[str]) -> dict[str, Any]:
        """In the input's units."""
        problem, times, axis = self.problem, self.settle()[:-1].tolist(), self.problem.axis
        starts = {time: axis.show_place(problem.on_axis(time)) for time in set(times)}
        if self.problem.each == 1:
            return {node: starts[time] for node, time in zip(nodes, times)}
        if not axis.working_days:
            return {
                node: [starts[start], starts[end]] for node, start, end in zip(nodes, times[::2], times[1::2])
            }
        # At a weekend, ends lie on Friday and starts on Monday. So do instants, unless due on Friday.
        ends = {time: axis.show_place(problem.on_axis(time), is_early=True) for time in set(times[1::2])}
        is_due = (problem.gap[:, 0] == ORIGIN) & (problem.bounded >> GREATEST == 1)
        due = set((from_wide(problem.lengths[is_due, 1]) // TICK).tolist())
        return {
            node: [starts[start], ends[end]] if start < end else [(ends if end in due else starts)[end]] * 2
            for node, start, end in zip(nodes, times[::2], times[1::2])
        }

"""Decides subsets of a metric problem's links: by negative cycles where that will do, or else by search."""

from collections.abc import Callable

import numpy as np

from unknot.core.arrays import Array, offsets, owners, zeros
from unknot.core.clock import Task
from unknot.core.costs import TOP
from unknot.jit.compiler import kernel
from unknot.jit.wide import as_float
from unknot.qualitative.metric.cycles import admit_all
from unknot.qualitative.metric.graph import HEAD, Graph, new_graph, slack
from unknot.qualitative.metric.paths import relax_from
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.solver import DifferenceSolver
from unknot.qualitative.problem import Cycle, Refinement, Tester, Verdict


@kernel
def _measure(graph: Graph, arcs: Array, excess: Array) -> None:
    """Roughly how far the times break each arc. It is 0 just if they do not."""
    for k in range(len(arcs)):
        excess[k] = max(0.0, -as_float(slack(graph, arcs[k])))


def excess_of(graph: Graph, arcs: Array) -> Array:
    excess = np.empty(len(arcs))
    _measure(graph, arcs, excess)
    return excess


class MetricTester(Tester):
    """Its graph keeps the times from one call to the next. Arcs that are on no cycle are left out of it."""

    problem: MetricProblem

    def __init__(self, problem: MetricProblem) -> None:
        self.problem, arcs = problem, problem.arcs
        self.graph = new_graph(arcs, problem.points, len(problem))
        self.is_unit = (problem.ring >= 0) & (np.append(problem.units, -1)[arcs.link] >> arcs.atom & 1 == 1)
        self._inner = np.flatnonzero((problem.ring >= 0) & (arcs.link < len(problem)))
        roots = np.full(problem.points + 1, -1)
        np.maximum.at(roots, problem.ring, arcs.tail)
        self._roots = roots[:-1][roots[:-1] >= 0]  # a point of each strongly connected component
        self._is_warm = False
        self._searcher: tuple[MetricTester, DifferenceSolver] | None = None

    def refinement(self) -> Refinement:
        """The atoms that the present times satisfy, and those that are on no cycle."""
        arcs, atoms = self.problem.arcs, self.problem.atoms.copy()
        failing = self._inner[excess_of(self.graph, self._inner) > 0]
        np.subtract.at(atoms, arcs.link[failing], 1 << arcs.atom[failing])
        return atoms[:, None]

    def admit(
        self, weight: Array, pays: bool, max_cycles: int = TOP, patience: int = TOP, max_work: int = TOP
    ) -> Task[list[Cycle]]:
        """Make the units of the hard links and those of positive weight active, but for what cycles take."""
        graph, links = self.graph, self.problem.arcs.link
        left = np.append(np.where(self.problem.hard, TOP, weight), TOP)
        wanted = self.is_unit & (left > 0)[links]
        graph.active[~wanted] = False
        arcs = np.flatnonzero(wanted & ~graph.active)
        yield 30_000 + 8 * len(links) + 50 * len(arcs)
        if self._is_warm:
            # The least broken come first, as they are the likeliest to be right.
            key = np.bincount(links[arcs], excess_of(graph, arcs), len(left)) / np.maximum(left, 1)
        elif (yield from self.load(wanted)):
            return []
        else:
            arcs, key = np.flatnonzero(wanted), self.problem.link_ranks
        arcs = arcs[np.argsort(key[links[arcs]], kind="stable")]
        cycles = yield from admit_all(graph, arcs, left, pays, max_cycles, patience, max_work)
        # After an early end, the times mean nothing for the links that were not reached.
        self._is_warm = self._is_warm or len(cycles) < max_cycles
        return cycles

    def load(self, wanted: Array) -> Task[bool]:
        """Make just these arcs active, all at once, or none if they have a negative cycle."""
        graph = self.graph
        graph.active[:] = wanted
        self._is_warm = yield from relax_from(graph, HEAD, graph.time, self._roots, 0)
        if not self._is_warm:
            graph.active[:], graph.time[:] = False, 0
        return self._is_warm

    def holds(self) -> Task[bool]:
        """Whether all the links' units hold together, which the times then satisfy."""
        return self.load(self.is_unit)

    def adopt(self, refinement: Refinement) -> Task[None]:
        """Take the times of a solution, with the arcs of the links that it keeps."""
        problem = self.problem
        atoms = np.append(refinement[:, 0] * ~problem.broken(refinement), -1)
        holds = yield from self.load(
            (problem.ring >= 0) & (atoms[problem.arcs.link] >> problem.arcs.atom & 1 == 1)
        )
        assert holds, "a refinement has a solution"

    def paid_cycles(self, weight: Array, max_cycles: int | None = None) -> Task[list[Cycle]]:
        return self.admit(weight, True, max_cycles or TOP)

    def are_minimal(self, cycles: list[Array]) -> Array:
        """A cycle needs all its links if each joins just two points, and no node cuts across it."""
        problem, arcs = self.problem, self.problem.arcs
        links, owner = (
            np.concatenate((zeros(0), *cycles)),
            owners(offsets(np.array(list(map(len, cycles)), np.int64))),
        )
        first = self.graph.first[links]
        head, tail = arcs.head[first], arcs.tail[first]
        is_pair = (problem.atoms == problem.units)[links]
        for arc in (np.minimum(first + k, self.graph.first[links + 1] - 1) for k in (1, 2, len(arcs.link))):
            is_pair &= (arcs.head[arc] + arcs.tail[arc] == head + tail) & (
                (arcs.head[arc] == head) | (arcs.head[arc] == tail)
            )
        is_pair &= np.diff(self.graph.first)[links] <= 4
        span = problem.points + 1
        points, uses = np.unique(np.tile(owner, 2) * span + np.append(head, tail), return_counts=True)
        passed = points[uses > 1]
        crossed = np.setdiff1d(
            np.intersect1d(passed, passed ^ 1), (owner * span + head)[head ^ 1 == tail] | 1
        )
        crossed = crossed[crossed % 2 == 1] if problem.each == 2 else crossed[:0]
        return ~np.isin(np.arange(len(cycles)), np.append(owner[~is_pair], crossed // span))

    def new_solver(self, on_model: Callable[[], None]) -> Task[DifferenceSolver | None]:
        """It takes this tester's graph over. None if the units of the hard links conflict."""
        if (yield from self.admit(zeros(len(self.problem)), False)):
            return None
        yield 400_000 + 300 * len(self.is_unit)
        return DifferenceSolver(self.problem, self.graph, on_model)

    def test(self, active: Array) -> Task[Verdict]:
        problem = self.problem
        if self._searcher is None:
            if cycles := (yield from self.cycles(active, max_cycles=1)):
                return Verdict(None, np.sort(cycles[0]))
            refinement = self.refinement()
            yield 30_000 + 10 * len(self.is_unit)
            if not problem.broken(refinement)[active | problem.hard].any():
                return Verdict(refinement)
            own = MetricTester(problem)
            solver = yield from own.new_solver(lambda: None)
            assert solver is not None
            self._searcher = own, solver
        own, solver = self._searcher
        core = yield from solver.solve(solver.dropped[active & ~problem.hard])
        if core is None:
            return Verdict(own.refinement())
        return Verdict(None, np.sort(np.searchsorted(solver.dropped, core)))

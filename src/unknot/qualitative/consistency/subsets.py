"""Decides subsets of a problem's links by the cheapest means that will do."""

from functools import cached_property

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.qualitative.consistency.chordal import Completion, complete
from unknot.qualitative.consistency.closure_solver.solver import ClosureSolver
from unknot.qualitative.consistency.point_graph import PointOrder, relations_in, timeline_of
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Cycle, Problem, Refinement, Tester, Verdict


class SubsetTester(Tester):
    """For links without numbers."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.on_a_line = problem.calculus.signs is not None
        self._graph: Completion | None = None
        self._solver: ClosureSolver | None = None

    @cached_property
    def order(self) -> PointOrder:
        return PointOrder(self.problem)

    def new_solver(self, may_drop: bool = False) -> Task[ClosureSolver]:
        self._graph = self._graph or (yield from complete(self.problem))
        solver = ClosureSolver(self.problem, self._graph, may_drop)
        yield 200_000 + 30 * len(self._graph.tail)
        yield from solver.require(np.flatnonzero(self.problem.hard))
        return solver

    def solver(self) -> Task[ClosureSolver]:
        self._solver = self._solver or (yield from self.new_solver())
        return self._solver

    def read(self, solver: ClosureSolver) -> Refinement:
        """The solver's refinement. On a time line, base relations are cheap and may keep more links."""
        refinement = solver.refinement()
        return (
            relations_in(self.problem, timeline_of(self.problem, refinement))
            if self.on_a_line
            else refinement
        )

    def paid_cycles(self, weight: Array, max_cycles: int | None = None) -> Task[list[Cycle]]:
        """Conflicts that the order of end points shows, among the links of positive weight."""
        if not self.on_a_line:
            return []
        return (yield from self.order.cycles(np.where(self.problem.hard, 2**62, weight), max_cycles))

    def without_cycles(self) -> Refinement:
        """After `cycles`: a timeline's relations, which follow the links that have weight left."""
        timeline = self.order.timeline(self.order.unspent())
        assert timeline is not None
        return relations_in(self.problem, timeline)

    def test(self, active: Array) -> Task[Verdict]:
        problem = self.problem
        # Once the solver was needed, the links are not convex and the order alone seldom settles it.
        if self.on_a_line and self._solver is None:
            if cycles := (yield from self.cycles(active, max_cycles=1)):
                return Verdict(None, min(cycles, key=len))
            refinement = self.without_cycles()
            yield 60_000 + 150 * len(problem)
            if not problem.broken(refinement)[active | problem.hard].any():
                return Verdict(refinement)
        solver = yield from self.solver()
        if not (yield from solver.decide(np.flatnonzero(active & ~problem.hard))):
            return Verdict(None, solver.conflict())
        solver.prefer()
        yield 20_000 + (150_000 + 300 * len(problem)) * self.on_a_line
        return Verdict(self.read(solver))


def tester_of(problem: Problem) -> Tester:
    return MetricTester(problem) if isinstance(problem, MetricProblem) else SubsetTester(problem)

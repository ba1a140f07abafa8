"""What hitting sets, core-guided search and putting back need from a problem with numbers."""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Cycle, Refinement
from unknot.qualitative.repair.ihs_oracle import LinkOracle
from unknot.unsat.ihs.oracle import Core
from unknot.unsat.oll import oll


class CycleOracle(LinkOracle):
    """One pass over a vector's links finds a negative cycle for each that does not fit, and a repair too."""

    _tester: MetricTester

    def __init__(self, tester: MetricTester, best: Incumbent[Refinement]) -> None:
        super().__init__(tester, best)
        self._known = set[bytes]()

    def _pass(self, weight: Array) -> Task[list[Core]]:
        cycles = yield from self._tester.admit(weight, pays=False)
        self._problem.offer(self._tester.refinement(), self._best)
        yield 30_000 + 20 * len(self._problem) + 5000 * len(cycles)
        return [self._core(np.sort(links[~self._problem.hard[links]])) for links, _ in cycles]

    def cheap_cores(self, vector: Array) -> Task[list[Core]]:
        if not self._known and (start := self._best.solution) is not None:
            yield from self._tester.adopt(start)
        missed = yield from self._pass(self._active(vector) * self._problem.weight)
        # What the vector gave up may fit after all. If not, its cycles are cores for later vectors.
        more = (yield from self._pass(self._problem.weight)) if (vector > self.levels.bottom).any() else []
        if not missed:
            return []
        self._known.update(core.tobytes() for core in missed)
        more = [core for core in more if core.tobytes() not in self._known]
        self._known.update(core.tobytes() for core in more)
        return missed + more


def first_cycles(tester: MetricTester) -> Task[tuple[list[Cycle], Refinement]]:
    """Cycles that share no weight, and a repair. Taking each cycle out whole keeps wrong links from
    bending the times, so that right ones are the least broken when they come back.
    """
    cycles = yield from tester.paid_cycles(tester.problem.weight)
    if cycles and not tester.problem.hard[cycles[-1].links].all():
        yield from tester.admit(tester.problem.weight, pays=False)
    return cycles, tester.refinement()


def search_differences(problem: MetricProblem, best: Incumbent[Refinement]) -> Task[None]:
    tester, soft = MetricTester(problem), np.flatnonzero(problem.weight)
    solver = yield from tester.new_solver(lambda: problem.offer(tester.refinement(), best))
    if solver is None:
        best.prove(best.ceiling)
    else:
        yield from oll(solver, solver.dropped[soft], problem.weight[soft], best)


def put_back_bounds(problem: MetricProblem, best: Incumbent[Refinement]) -> Task[None]:
    """Extend the best solution until no dropped link fits."""
    if (solution := best.solution) is None or not (broken := problem.broken(solution)).any():
        return
    tester = MetricTester(problem)
    if not len(problem.open_clauses[0]):
        yield from tester.adopt(solution)
        yield from tester.admit(problem.weight + 1, pays=False)
        best.offer(problem.cost(refinement := tester.refinement()), refinement, or_equal=True)
        return
    for link in np.flatnonzero(broken)[np.argsort(-problem.weight[broken], kind="stable")].tolist():
        if (
            broken[link]
            and (found := (yield from tester.test(~broken | (np.arange(len(problem)) == link)))[0])
            is not None
        ):
            broken = problem.broken(found)
            best.offer(problem.cost(found), found, or_equal=True)

"""What hitting sets, core-guided search and putting back need from a problem with numbers."""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import SLICE, Task, counted, within
from unknot.core.costs import TOP
from unknot.core.incumbent import Incumbent
from unknot.qualitative import tuning
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Cycle, Refinement
from unknot.qualitative.repair.ihs_oracle import LinkOracle
from unknot.qualitative.repair.placing import Placer
from unknot.unsat.ihs.oracle import Core
from unknot.unsat.oll import oll


class CycleOracle(LinkOracle):
    """One pass over a vector's links finds a negative cycle for each that does not fit, and a repair too."""

    _tester: MetricTester

    def __init__(self, tester: MetricTester, best: Incumbent[Refinement]) -> None:
        super().__init__(tester, best)
        self._known, self._is_new = set[bytes](), True
        self._credit = 0  # work that may go into putting links back

    def _pass(self, weight: Array, is_hasty: bool, pays: bool = False) -> Task[list[Core]]:
        """If it `is_hasty`, a link that needs a wide search is left for later."""
        cycles = yield from self._tester.admit(
            weight, pays, patience=tuning.CYCLE_PATIENCE if is_hasty else TOP
        )
        self._problem.offer(self._tester.refinement(), self._best)
        yield 30_000 + 20 * len(self._problem) + 5000 * len(cycles)
        return [self._core(np.sort(links[~self._problem.hard[links]])) for links, _ in cycles]

    def _unknown(self, cores: list[Core]) -> list[Core]:
        new = {key: core for core in cores if (key := core.tobytes()) not in self._known}
        self._known.update(new)
        return list(new.values())

    def cheap_cores(self, vector: Array) -> Task[list[Core]]:
        weight, is_hasty = self._active(vector) * self._problem.weight, self._is_new or self._credit < 0
        found, self._is_new, is_first = list[Core](), False, self._is_new
        if is_first and (start := self._best.solution) is not None:
            # Short cycles crowd on the same few links, and would bound little. So disjoint ones come first.
            yield from self._tester.adopt(start)
            found = yield from self._pass(weight, is_hasty, pays=True)
        missed, work = yield from counted(self._pass(weight, is_hasty))
        if not (found := self._unknown(found + missed)) and is_hasty:
            found = self._unknown((yield from self._pass(weight, is_hasty=False)))
        self._credit += work // 4 + 200 * len(self._problem) + SLICE
        # What the vector gave up may fit after all. If not, its cycles are cores for later vectors.
        if self._credit > 0 and not is_first:
            more, work = yield from counted(self._pass(self._problem.weight, is_hasty=False))
            self._credit -= work
            found += self._unknown(more) if found else []
        return found


def first_cycles(tester: MetricTester) -> Task[tuple[list[Cycle], Refinement]]:
    """Cycles that share no weight, and a repair. Taking each cycle out whole keeps wrong links from
    bending the times, so that right ones are the least broken when they come back.
    """
    problem, cycles = tester.problem, list[Cycle]()
    budget = 20 * SLICE + tuning.FIRST_PASS_WORK * len(problem)

    def pay() -> Task[None]:
        cycles.extend((yield from tester.paid_cycles(problem.weight)))

    if not (yield from within(pay(), budget)):  # where everything is near everything, each search is wide
        tester = MetricTester(problem)
        if cycles := (yield from tester.admit(0 * problem.weight, pays=False)):
            return cycles, problem.identity()
        placer = Placer(tester, np.zeros(len(problem), bool), 0)
        for _ in range(3):
            yield from placer.sweep(0.0)
    elif cycles and not problem.hard[cycles[-1].links].all():
        yield from within(tester.admit(problem.weight, pays=False), 5 * budget)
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

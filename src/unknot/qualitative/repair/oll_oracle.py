"""Core-guided repair: a complete solver with a relaxation literal for each link."""

from collections.abc import Sequence

import numpy as np

from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.qualitative.consistency.chordal import chordal
from unknot.qualitative.consistency.closure_solver.solver import ClosureSolver
from unknot.qualitative.consistency.order_solver.solver import MAX_POINTS, OrderSolver
from unknot.qualitative.consistency.subsets import SubsetTester
from unknot.qualitative.problem import Refinement
from unknot.unsat.oll import Relaxable, oll


class _RelaxableLinks(Relaxable):
    def __init__(self, tester: SubsetTester, solver: ClosureSolver, best: Incumbent[Refinement]) -> None:
        self._tester, self._solver, self._best = tester, solver, best

    def new_relaxation_literals(self, count: int) -> int:
        return self._solver.new_selectors(count)

    def imply(self, implications: Sequence[Sequence[int]]) -> None:
        self._solver.imply(implications)

    def solve(self, assumed_false: list[int]) -> Task[list[int] | None]:
        if not (yield from self._solver.decide(np.array(assumed_false, np.int64))):
            return list(self._solver.conflict().tolist())
        self._tester.problem.offer(self._tester.read(self._solver), self._best)
        return None


def core_guided(tester: SubsetTester, best: Incumbent[Refinement]) -> Task[None]:
    problem, weight, signs = tester.problem, tester.problem.weight, tester.problem.calculus.signs
    solver: Relaxable
    if signs is not None and problem.size * signs.shape[1] <= MAX_POINTS:
        solver = OrderSolver(problem, (yield from chordal(problem)), best)
        yield 500_000 + 2000 * len(problem)
    else:
        solver = _RelaxableLinks(tester, (yield from tester.new_solver(may_drop=True)), best)
    soft = np.flatnonzero(weight)
    yield from oll(solver, dict(zip(soft.tolist(), weight[soft].tolist())), best)

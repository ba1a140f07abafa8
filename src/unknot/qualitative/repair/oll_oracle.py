"""Core-guided repair: the complete solver with a flag for each dropped link."""

from collections.abc import Sequence

import numpy as np

from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.qualitative.consistency.chordal import chordal
from unknot.qualitative.consistency.closure_solver.solver import Solver
from unknot.qualitative.consistency.order_solver.solver import MAX_POINTS, PointSolver
from unknot.qualitative.consistency.subsets import Checker
from unknot.qualitative.problem import Refinement
from unknot.unsat.oll import Relaxable, oll


class _Links(Relaxable):
    def __init__(self, checker: Checker, solver: Solver, best: Incumbent[Refinement]) -> None:
        self._checker, self._solver, self._best = checker, solver, best

    def new_flags(self, count: int) -> int:
        return self._solver.new_selectors(count)

    def imply(self, implications: Sequence[Sequence[int]]) -> None:
        self._solver.imply(implications)

    def solve(self, clear: list[int]) -> Task[list[int] | None]:
        if not (yield from self._solver.decide(np.array(clear, np.int64))):
            return list(self._solver.conflict().tolist())
        self._checker.problem.offer(self._checker.read(self._solver), self._best)
        return None


def relax_cores(checker: Checker, best: Incumbent[Refinement]) -> Task[None]:
    problem, weight, signs = checker.problem, checker.problem.weight, checker.problem.calculus.signs
    solver: Relaxable
    if signs is not None and problem.size * signs.shape[1] <= MAX_POINTS:
        solver = PointSolver(problem, (yield from chordal(problem)), best)
        yield 500_000 + 2000 * len(problem)
    else:
        solver = _Links(checker, (yield from checker.new_solver(may_drop=True)), best)
    soft = np.flatnonzero(weight)
    yield from oll(solver, dict(zip(soft.tolist(), weight[soft].tolist())), best)

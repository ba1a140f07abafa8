"""Putting back every dropped link that can simply be kept."""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.qualitative import tuning
from unknot.qualitative.consistency.closure_solver.solver import ClosureSolver
from unknot.qualitative.consistency.subsets import SubsetTester
from unknot.qualitative.problem import Refinement


def add_if_possible(solver: ClosureSolver, links: Array) -> Task[bool]:
    """Add links if they can hold with those already added. Either way, those stay."""
    depth = solver.depth
    if (yield from solver.add(links)) and (yield from solver.solve()):
        solver.prefer()
        return True
    solver.undo(depth)
    return False


def put_back(tester: SubsetTester, best: Incumbent[Refinement]) -> Task[None]:
    """Extend the best solution until no dropped link fits, trying the heaviest first."""
    problem, solution = tester.problem, best.solution
    if solution is None or not (broken := problem.broken(solution)).any():
        return
    solver = yield from tester.new_solver()
    solver.prefer(solution)
    yield from solver.add(np.flatnonzero(~broken))
    dropped = np.flatnonzero(broken)
    batches = [dropped[np.argsort(-problem.weight[dropped], kind="stable")]]
    idle = 0
    while batches:
        links = batches.pop()
        if (yield from add_if_possible(solver, links)):
            idle = 0
            best.offer(problem.cost(refinement := tester.read(solver)), refinement, or_equal=True)
            yield 100_000 + 300 * len(problem)
        elif len(links) > 1:
            # Halving finds long runs that fit. Where failures keep coming, single links are quicker.
            idle += 1
            batches += np.array_split(links, 2 if idle < tuning.PUT_BACK_FAILURES else len(links))[::-1]

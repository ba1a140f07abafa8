"""Finding conflicts, and cutting them down until every link in them is needed."""

from dataclasses import replace

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import series, standalone
from unknot.qualitative.consistency.subsets import SubsetTester
from unknot.qualitative.problem import Problem


def all_soft(problem: Problem) -> Problem:
    return replace(problem, weight=np.ones(len(problem), np.int64), hard=np.zeros(len(problem), bool))


def shrink(problem: Problem, conflict: list[int]) -> Task[None]:
    """Make a conflict minimal, in place, so that it is a conflict wherever the clock stops."""
    if len(conflict) <= 2:  # a link that fails alone never gets here
        return
    links = np.array(conflict)
    part = all_soft(problem.subset(links).compact())
    path = series(part)
    if not path.any():  # one path or ring
        return
    tester = SubsetTester(standalone(part, np.arange(len(links))))
    active, needed = np.arange(len(tester.problem)) < len(links), np.zeros(len(links), bool)
    for link in range(len(links)):
        if active[link] and not needed[path[link]]:
            active[link] = False
            verdict = yield from tester.test(active)
            if verdict.refinement is None:
                active[:] = False
                active[verdict.conflict] = True
                conflict[:] = links[verdict.conflict].tolist()
                if len(conflict) > tuning.LONG_CONFLICT:
                    path[verdict.conflict] = verdict.conflict[series(part.subset(verdict.conflict))]
            else:
                active[link] = needed[path[link]] = True


def disjoint_conflicts(
    tester: SubsetTester, first: Array, found: list[list[int]], max_conflicts: int | None
) -> Task[None]:
    """Append minimal conflicts that share no link."""
    problem = tester.problem
    active = ~problem.hard
    pending = sorted((yield from tester.cycles(active)), key=len, reverse=True) or [first]
    while max_conflicts is None or len(found) < max_conflicts:
        if not pending:
            verdict = yield from tester.test(active)
            if verdict.refinement is not None:
                return
            pending.append(verdict.conflict)
        conflict = pending.pop().tolist()
        yield from shrink(problem, conflict)
        found.append(conflict)
        active[conflict] = False

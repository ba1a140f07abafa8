"""Finding conflicts, and cutting them down until every link in them is needed."""

from dataclasses import replace

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import SLICE, Task, counted
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import series, standalone
from unknot.qualitative.consistency.subsets import tester_of
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Problem, Tester
from unknot.unsat.mus import minimise


def all_soft(problem: Problem) -> Problem:
    return replace(problem, weight=np.ones(len(problem), np.int64), hard=np.zeros(len(problem), bool))


def minimise_conflict(problem: Problem, conflict: list[int]) -> Task[None]:
    """Make a conflict minimal, in place, so that it is a conflict wherever the clock stops."""
    if len(conflict) <= 2:  # a link that fails alone never gets here
        return
    links = np.array(conflict)
    part = all_soft(problem.subset(links).compact())
    path = series(part)
    if not path.any():  # one path or ring
        return
    tester = tester_of(standalone(part, np.arange(len(links))))

    def refute(chosen: Array) -> Task[Array | None]:
        active = np.zeros(len(tester.problem), bool)
        active[chosen] = True
        verdict = yield from tester.test(active)
        if verdict.refinement is not None:
            return None
        smaller = verdict.conflict
        conflict[:] = links[smaller].tolist()
        if len(smaller) > tuning.LONG_CONFLICT:
            path[smaller] = smaller[series(part.subset(smaller))]
        return smaller

    yield from minimise(np.arange(len(links)), refute, group=path)


def _first_cycles(tester: Tester) -> Task[tuple[list[Array], bool]]:
    """Also whether more would be dear, as where links with numbers join any two nodes."""
    active = ~tester.problem.hard
    if not isinstance(tester, MetricTester):
        return (yield from tester.cycles(active)), False
    budget = max(500 * SLICE, tuning.FIRST_PASS_WORK * len(active))
    cycles, work = yield from counted(tester.admit(active, True, max_work=budget))
    return [links[active[links]] for links, _ in cycles], work >= budget


def disjoint_conflicts(
    tester: Tester, first: Array, found: list[list[int]], max_conflicts: int | None
) -> Task[None]:
    """Append minimal conflicts that share no link."""
    problem = tester.problem
    active = ~problem.hard
    cycles, is_dear = yield from _first_cycles(tester)
    cycles.sort(key=len, reverse=True)
    pending = list(zip(cycles, tester.are_minimal(cycles))) or [(first, False)]
    max_conflicts = len(pending) if is_dear and max_conflicts is None else max_conflicts
    while max_conflicts is None or len(found) < max_conflicts:
        if not pending:
            verdict = yield from tester.test(active)
            if verdict.refinement is not None:
                return
            pending.append((verdict.conflict, False))
        links, is_minimal = pending.pop()
        conflict = links.tolist()
        if not is_minimal:
            yield from minimise_conflict(problem, conflict)
        found.append(conflict)
        active[conflict] = False

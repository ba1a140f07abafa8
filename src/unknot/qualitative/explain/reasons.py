"""Sharing one budget between the things there are to say about a repair."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from unknot.core.clock import OutOfTimeError, Task
from unknot.qualitative import tuning
from unknot.qualitative.consistency.chordal import TooDenseError
from unknot.qualitative.consistency.conflicts import all_soft
from unknot.qualitative.consistency.subsets import SubsetTester
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.metric_reasons import find_conflicts
from unknot.qualitative.explain.optima import mark
from unknot.qualitative.explain.parts import Part
from unknot.qualitative.explain.shortest import Neighbours, Reason
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.model.results import Mark

_Job = tuple[Neighbours, Reason]
_Reasons = dict[int, tuple[list[int], bool]]


def _in_turn(step: Callable[[Neighbours, Reason], Task[None]], jobs: list[_Job], budget: Budget) -> None:
    """One hard case may use a few times its share, but not all."""
    for done, job in enumerate(jobs):
        if budget.is_spent:
            return
        with suppress(TooDenseError):
            budget.portion(min(1, 4 / (len(jobs) - done + 1) + 0.01)).attempt(step(*job))


def _is_long_ring(part: Part) -> bool:
    """A block with as many links as nodes is a ring, and has no conflict but the whole."""
    return (
        part.problem.calculus.decided_by_closure
        and tuning.LONG_CONFLICT < len(part.links) == part.problem.size
    )


def _ring_conflict(part: Part, found: _Reasons) -> Task[None]:
    if part.dropped.sum() == 1:
        verdict = yield from SubsetTester(all_soft(part.problem)).test(np.ones(len(part.links), bool))
        if verdict.refinement is None:
            link = int(part.links[part.dropped][0])
            found[link] = ([link, *part.links[~part.dropped].tolist()], True)


def reasons(parts: list[Part], budget: Budget) -> _Reasons:
    """For each dropped link that the budget allows: a conflict, and whether none is shorter."""
    jobs: list[_Job] = []
    owners: list[Part] = []
    in_rings: _Reasons = {}
    settled: list[tuple[Part, Reason]] = []
    for part in parts:
        if isinstance(part.problem, MetricProblem):
            found = {link: Reason(link) for link in np.flatnonzero(part.dropped).tolist()}
            budget.attempt(find_conflicts(part, found))
            settled += [(part, reason) for reason in found.values()]
        elif _is_long_ring(part):
            budget.attempt(_ring_conflict(part, in_rings))
        elif not budget.is_spent:
            kept = Neighbours(part.problem, np.flatnonzero(~part.dropped))
            jobs += [(kept, Reason(link)) for link in np.flatnonzero(part.dropped).tolist()]
            owners += [part] * (len(jobs) - len(owners))
    _in_turn(Neighbours.find_cycle, jobs, budget.portion(tuning.CYCLES_SHARE))
    _in_turn(Neighbours.find_any, [job for job in jobs if not job[1].conflict], budget)
    _in_turn(Neighbours.prove, [job for job in jobs if job[1].conflict], budget)
    return in_rings | {
        int(part.links[reason.link]): (part.links[reason.conflict].tolist(), reason.shortest)
        for part, reason in (*settled, *zip(owners, (reason for _, reason in jobs)))
        if reason.conflict
    }


def marks(parts: list[Part], budget: Budget) -> dict[int, Mark]:
    """For an optimal repair. Links that the budget does not reach are left out."""
    found: dict[int, Mark] = {}
    for done, part in enumerate(parts):
        with suppress(OutOfTimeError, TooDenseError):
            mark(part, found, budget.portion(1 if done + 1 == len(parts) else 0.5))
    return found

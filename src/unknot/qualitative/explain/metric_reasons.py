"""The conflict between each dropped link and the kept ones, in a part with numbers."""

from itertools import count

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.qualitative import tuning
from unknot.qualitative.consistency.conflicts import all_soft, minimise_conflict
from unknot.qualitative.explain.parts import Part
from unknot.qualitative.explain.shortest import Reason, shorten
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester


def find_conflicts(part: Part, reasons: dict[int, Reason]) -> Task[None]:
    """Fill in a reason for each dropped link that cannot simply be kept."""
    problem, kept = all_soft(part.problem), ~part.dropped
    assert isinstance(problem, MetricProblem)
    tester, doubtful = MetricTester(problem), []
    yield 300_000 + 300 * len(problem)
    yield from tester.paid_cycles(kept)
    for batch in np.array_split(np.flatnonzero(part.dropped), 1 + len(reasons) // 1000):
        active = kept.copy()
        active[batch] = True
        cycles = [
            links for links, _ in (yield from tester.admit(active, pays=False)) if kept[links[1:]].all()
        ]
        for links, is_minimal in zip(cycles, tester.are_minimal(cycles)):
            reasons[int(links[0])].conflict = links.tolist()
            doubtful += [] if is_minimal else [reasons[int(links[0])]]
    for reason in reasons.values():
        if not reason.conflict:
            verdict = yield from tester.test(kept | (np.arange(len(problem)) == reason.link))
            if verdict.refinement is None:
                reason.conflict = [reason.link, *verdict.conflict[verdict.conflict != reason.link].tolist()]
                doubtful.append(reason)
    for reason in doubtful:
        needed = sorted(reason.conflict)
        yield from minimise_conflict(problem, needed)
        yield 500_000
        reason.conflict = [reason.link, *(link for link in needed if link != reason.link)]
    for reason in reasons.values():
        yield from _shorten_nearby(problem, kept, reason)


def _shorten_nearby(problem: MetricProblem, kept: Array, reason: Reason) -> Task[None]:
    """A minimal conflict hangs together, so a shorter one has only links that are few steps from this one."""
    near, has_numbers = np.array([reason.link]), problem.bounded[reason.conflict].any()
    if has_numbers and len(problem) > tuning.MAX_SHORTENED and len(reason.conflict) > 3:
        return
    for steps in count(1):
        if len(reason.conflict) <= steps + 1:
            reason.shortest = True
            return
        is_reached = np.zeros(problem.size, bool)
        is_reached[problem.source[near]] = is_reached[problem.target[near]] = True
        near = np.flatnonzero(kept & (is_reached[problem.source] | is_reached[problem.target]))
        yield 20_000 + 3 * len(problem)
        if len(near) > tuning.MAX_SHORTENED * (1 if has_numbers else 8):
            return
        if not has_numbers or len(reason.conflict) == steps + 2:
            yield from shorten(problem, reason, [reason.link, *near.tolist()])
        near = np.append(near, reason.link)

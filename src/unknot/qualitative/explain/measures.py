"""The minimal conflicts of a network, from which its inconsistency is measured."""

from collections.abc import Iterator

import numpy as np

from unknot.core.clock import Task
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import constraining, hopeless, series, standalone, unsolved_blocks
from unknot.qualitative.consistency.chordal import TooDenseError
from unknot.qualitative.consistency.conflicts import all_soft, minimise_conflict
from unknot.qualitative.consistency.subsets import tester_of
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.shortest import Neighbours, Reason
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Problem

_Conflicts = dict[frozenset[int], None]  # a set that keeps its order
_Links = frozenset[int]


def _short_conflicts(problem: Problem, found: _Conflicts) -> Task[None]:
    """One for each link that has one, so that a small budget still finds a fair sample."""
    path = series(problem)
    path_length = np.bincount(path)[path]
    # A cycle has all the links of a path or none, so a long path is in no short cycle.
    neighbours, covered = Neighbours(problem, np.flatnonzero(path_length <= 5)), set[int]()
    for max_links in (3, 5):
        for reason in map(Reason, np.flatnonzero(path_length <= max_links).tolist()):
            if reason.link not in covered:
                yield from neighbours.find_cycle(reason, max_links)
            if reason.conflict:
                # A triangle has no smaller conflict in it.
                pairs = {frozenset((problem.source[k], problem.target[k])) for k in reason.conflict}
                if not len(pairs) == len(reason.conflict) == 3:
                    yield from minimise_conflict(problem, reason.conflict)
                    yield 300_000
                found[frozenset(reason.conflict)] = None
                covered.update(reason.conflict)


def _negative_cycles(problem: MetricProblem, found: _Conflicts) -> Task[None]:
    """The same for a problem with numbers: disjoint ones, and then one for each link that does not fit."""
    tester = MetricTester(problem)
    for pays in (True, False):
        cycles = [links for links, _ in (yield from tester.admit(problem.weight, pays))]
        for links, is_minimal in sorted(
            zip((one.tolist() for one in cycles), tester.are_minimal(cycles)), key=lambda one: not one[1]
        ):
            if not is_minimal:
                yield from minimise_conflict(problem, links)
                yield 500_000
            found[frozenset(links)] = None


def _branches(without: _Links, within: _Links, choices: list[int]) -> Iterator[tuple[_Links, _Links]]:
    for count in reversed(range(len(choices))):
        yield without | {choices[count]}, within.union(choices[:count])


def _all_conflicts(problem: Problem, found: _Conflicts) -> Task[None]:
    """Reiter's tree: any other minimal conflict lacks one of this one's links, and has those before it."""
    tester = tester_of(standalone(all_soft(problem), np.arange(len(problem))))
    path = series(problem).tolist()  # the first link of a path stands for all of it
    pending: list[Iterator[tuple[_Links, _Links]]] = [iter([(_Links(), _Links())])]
    while pending:
        if (branch := next(pending[-1], None)) is None:
            pending.pop()
            continue
        without, within = branch
        known = (conflict for conflict in found if without.isdisjoint(conflict))
        conflict = min(known, key=lambda conflict: len(conflict - within), default=None)
        yield 10_000 + 300 * len(found) + 50 * len(within)
        if conflict is None:
            active = np.ones(len(tester.problem), bool)
            active[list(without)] = False
            if (verdict := (yield from tester.test(active))).refinement is not None:
                continue
            yield from minimise_conflict(problem, links := verdict.conflict.tolist())
            yield 300_000
            found[conflict := frozenset(links)] = None
        pending.append(_branches(without, within, sorted({path[link] for link in conflict} - within)))


def minimal_conflicts(problem: Problem, suspects: list[int], budget: Budget) -> tuple[list[list[int]], bool]:
    """Only blocks with a suspect are searched. Also returns whether no conflict is missing."""
    useful, relations = constraining(problem), problem.label.copy()
    relations[suspects] = problem.algebra.universal
    if isinstance(problem, MetricProblem):
        relations = problem.atoms[:, None] * ~np.isin(np.arange(len(problem)), suspects)[:, None]
    blocks = [useful[block] for block in unsolved_blocks(problem.subset(useful), relations[useful])]
    conflicts = [[link] for link in np.flatnonzero(hopeless(problem)).tolist()]
    complete = True
    for done, links in enumerate(blocks):
        part, found = problem.subset(links), _Conflicts()
        own = budget.portion(1 / (len(blocks) - done))
        if isinstance(part, MetricProblem):
            part = part.compact()
            own.portion(tuning.CYCLES_SHARE).attempt(_negative_cycles(part, found))
        elif problem.calculus.decided_by_closure:
            part = part.compact()
            own.portion(tuning.CYCLES_SHARE).attempt(_short_conflicts(part, found))
        try:
            complete &= own.attempt(_all_conflicts(part, found))
        except TooDenseError:
            complete = False
        conflicts += [links[sorted(conflict)].tolist() for conflict in found]
    return conflicts, complete


def blame(conflicts: list[list[int]]) -> list[tuple[int, float]]:
    """Each conflict shares one unit equally between its links. The link with most comes first."""
    shares: dict[int, float] = {}
    for conflict in conflicts:
        for link in conflict:
            shares[link] = shares.get(link, 0) + 1 / len(conflict)
    return sorted(shares.items(), key=lambda item: (-round(item[1], 9), item[0]))

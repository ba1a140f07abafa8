"""The minimal conflicts of a network, from which its inconsistency is measured."""

import numpy as np

from unknot.core.clock import Task
from unknot.qualitative.blocks import standalone
from unknot.qualitative.checker import Checker
from unknot.qualitative.conflicts import all_soft, shrink
from unknot.qualitative.explaining.shortest import Neighbours, Reason
from unknot.qualitative.problem import Problem

Conflicts = dict[frozenset[int], None]  # a set that keeps its order


def short_conflicts(problem: Problem, found: Conflicts) -> Task[None]:
    """One for each link that has one, so that a small budget still finds a fair sample."""
    links = np.arange(len(problem))
    neighbours, covered = Neighbours(problem, links), set[int]()
    for most_links in (3, 5):
        for reason in map(Reason, links.tolist()):
            if reason.link not in covered:
                yield from neighbours.find_cycle(reason, most_links)
            if reason.conflict:
                # A triangle has no smaller conflict in it.
                pairs = {frozenset((problem.source[k], problem.target[k])) for k in reason.conflict}
                if not len(pairs) == len(reason.conflict) == 3:
                    yield from shrink(problem, reason.conflict)
                    yield 300_000
                found[frozenset(reason.conflict)] = None
                covered.update(reason.conflict)


def all_conflicts(problem: Problem, found: Conflicts) -> Task[None]:
    """Reiter's tree: any other minimal conflict lacks one of this one's links, and has those before it."""
    checker = Checker(standalone(all_soft(problem), np.arange(len(problem))))
    pending = [(frozenset[int](), frozenset[int]())]
    while pending:
        without, within = pending.pop()
        known = (conflict for conflict in found if without.isdisjoint(conflict))
        conflict = min(known, key=lambda conflict: len(conflict - within), default=None)
        yield 10_000 + 300 * len(found)
        if conflict is None:
            active = np.ones(len(checker.problem), bool)
            active[list(without)] = False
            if (verdict := (yield from checker.test(active))).refinement is not None:
                continue
            yield from shrink(problem, links := verdict.conflict.tolist())
            yield 300_000
            found[conflict := frozenset(links)] = None
        for link in sorted(conflict - within):
            pending.append((without | {link}, within))
            within |= {link}

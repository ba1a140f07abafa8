"""Choosing the relations that repaired links take: together, and each as near to the old one as it can be."""

from collections.abc import Mapping

import numpy as np

from unknot.core.clock import Task
from unknot.qualitative.calculi.distance import nearest_first
from unknot.qualitative.calculi.planes import from_planes, to_planes
from unknot.qualitative.consistency.blocks import constraining, standalone
from unknot.qualitative.consistency.chordal import TooDenseError
from unknot.qualitative.consistency.subsets import SubsetTester
from unknot.qualitative.consistency.witness import Witness, witness
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.parts import Part
from unknot.qualitative.problem import Problem, Refinement


class _Relabelling:
    """Each dropped link gets a stand-in for every base relation. The first that fits stays switched on."""

    def __init__(self, part: Part, wanted: Mapping[int, int], relations: Refinement) -> None:
        self._part, self._wanted = part, wanted
        self.solved, self.refinement = part.problem, relations
        self.changed = False

    def run(self) -> Task[None]:
        problem, count = self._part.problem, len(self._part.problem.calculus.bases)
        bases = [1 << base for base in range(count)]
        dropped = np.flatnonzero(self._part.dropped)
        olds = from_planes(problem.label[dropped])
        ranked = {old: nearest_first(problem.calculus, old, bases) for old in set(olds)}
        whole = problem.subset(np.concatenate((np.arange(len(problem)), dropped.repeat(count))))
        whole.label[len(problem) :] = to_planes(
            [new for old in olds for new in ranked[old]], problem.calculus
        )
        tester = SubsetTester(standalone(whole, np.arange(len(whole))))
        active = np.pad(~self._part.dropped, (0, len(tester.problem) - len(problem)))
        yield 300_000 + 300 * len(whole)
        for first, link, old in zip(range(len(problem), len(whole), count), dropped.tolist(), olds):
            possible = self._wanted[int(self._part.links[link])]
            for stand_in in (first + k for k, new in enumerate(ranked[old]) if new & possible):
                active[stand_in] = True
                if not (self.refinement[link] & ~whole.label[stand_in]).any():
                    break
                if (found := (yield from tester.test(active)).refinement) is not None:
                    self.solved, self.refinement, self.changed = tester.problem, found, True
                    break
                active[stand_in] = False


def relabel(
    problem: Problem, old: Witness, parts: list[Part], wanted: Mapping[int, int], budget: Budget
) -> Witness:
    """A solution that keeps the same links. Where the budget ends, links keep the relation that they had.

    `wanted` has, for each dropped link, the base relations that are worth trying.
    """
    relations, changed = old.relations.copy(), False
    for part in parts:
        if budget.is_spent:
            break
        run = _Relabelling(part, wanted, relations[part.links])
        try:
            budget.attempt(run.run())
        except TooDenseError:
            continue
        if run.changed and not problem.calculus.decided_by_closure:
            return witness(problem, run.solved, run.refinement)
        relations[part.links], changed = run.refinement[: len(part.links)], changed or run.changed
    useful = constraining(problem)
    return witness(problem, problem.subset(useful), relations[useful]) if changed else old

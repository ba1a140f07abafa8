"""Deciding a whole network, block by block."""

from dataclasses import dataclass, field

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task, counted
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import constraining, hopeless, series, standalone, unsolved_blocks
from unknot.qualitative.consistency.conflicts import disjoint_conflicts
from unknot.qualitative.consistency.point_graph import PointOrder, relations_in
from unknot.qualitative.consistency.subsets import tester_of
from unknot.qualitative.consistency.witness import Witness, witness
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Problem, Refinement


def _without_search(problem: Problem) -> Task[Refinement | None]:
    """A refinement that keeps every convex link, if there is one. None for a negative cycle."""
    if isinstance(problem, MetricProblem):
        tester = MetricTester(problem)
        return tester.refinement() if (yield from tester.holds()) else None
    timeline = PointOrder(problem).timeline() if problem.calculus.signs is not None else None
    return problem.identity() if timeline is None else relations_in(problem, timeline)


@dataclass
class ConsistencyCheck:
    """Filled in by `run`, and true to what is known wherever the clock stops."""

    problem: Problem  # every link soft
    max_conflicts: int | None
    consistent: bool | None = None
    witness: Witness | None = None
    _found: list[tuple[Array, list[list[int]]]] = field(default_factory=list)
    _raw: list[int] = field(default_factory=list)  # a conflict that may not be minimal

    def conflicts(self) -> tuple[list[list[int]], bool]:
        """The conflicts, shortest first, and whether they are minimal."""
        minimal = [links[conflict].tolist() for links, found in self._found for conflict in found]
        if not minimal and self._raw and self.max_conflicts != 0:
            return [self._raw], False
        return sorted(minimal, key=len)[: self.max_conflicts], True

    def _has_enough(self) -> bool:
        count = sum(len(found) for _, found in self._found) if self.max_conflicts else 0
        return self.consistent is False and self.max_conflicts is not None and count >= self.max_conflicts

    def _is_cheap(self, work_of_a_verdict: int) -> bool:
        """Minimising a conflict takes about one verdict for each path in it."""
        if len(self._raw) < (tuning.CHEAP_CYCLE if isinstance(self.problem, MetricProblem) else 30):
            return True
        paths = len(np.unique(series(self.problem.subset(np.array(self._raw)))))
        return paths == 1 or work_of_a_verdict * paths < tuning.CHEAP_MINIMISING

    def run(self) -> Task[None]:
        problem = self.problem
        if len(lost := np.flatnonzero(hopeless(problem))):
            self.consistent = False
            self._found.append((lost, [[k] for k in range(len(lost))]))
        useful = constraining(problem)
        solved = rest = problem.subset(useful)
        found = yield from _without_search(rest)
        refinement = rest.identity() if found is None else found
        for links in [np.arange(len(rest))] if found is None else unsolved_blocks(rest, refinement):
            if self._has_enough():
                return
            tester = tester_of(standalone(rest, links))
            deciding = tester.test(np.ones(len(tester.problem), bool))
            verdict, spent = yield from counted(deciding)
            if verdict.refinement is None:
                self.consistent, self._raw = False, useful[links[verdict.conflict]].tolist()
                if self.max_conflicts or (self.max_conflicts is None and self._is_cheap(spent)):
                    self._found.append((useful[links], []))
                    yield from disjoint_conflicts(
                        tester, verdict.conflict, self._found[-1][1], self.max_conflicts
                    )
            elif problem.calculus.decided_by_closure:
                refinement[links] = verdict.refinement
            else:
                solved, refinement = tester.problem, verdict.refinement
        if self.consistent is None:
            self.witness = witness(problem, solved, refinement)
            self.consistent = True

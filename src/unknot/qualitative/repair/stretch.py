"""Moving bounds by the least weighted sum, while all other links hold. Disjunctions are branched on."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.jit.wide import from_wide, to_wide
from unknot.qualitative.calculi.calculus import members
from unknot.qualitative.metric.atoms import LEAST
from unknot.qualitative.metric.circulation import UNLIMITED, least_moves
from unknot.qualitative.metric.parts import unsolved_parts
from unknot.qualitative.metric.problem import TICK, Arcs, MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Refinement
from unknot.qualitative.repair.metric_engines import first_cycles


class Stretched(NamedTuple):
    cost: tuple[int, int]  # weight times ticks, and then the same for the least bit that strictness adds
    lengths: Array  # of the bounds, once moved
    refinement: Refinement


def without_soft_bounds(problem: MetricProblem) -> MetricProblem:
    return replace(problem, bounded=problem.bounded * problem.hard)


def _relaxation(tester: MetricTester, atoms: Array) -> Task[Stretched | None]:
    """With just these atoms of each link. None if those that cannot move conflict."""
    problem, arcs = tester.problem, tester.problem.arcs
    wanted = (problem.ring >= 0) & (np.append(atoms, -1)[arcs.link] >> arcs.atom & 1 == 1)
    may_move = wanted & (arcs.atom >= LEAST) & ~np.append(problem.hard, True)[arcs.link]
    if not (yield from tester.load(wanted & ~may_move)):
        return None
    weight = np.append(problem.weight, 0)[arcs.link]
    order = np.flatnonzero(wanted)
    order = order[np.argsort(problem.link_ranks[arcs.link[order]], kind="stable")]
    chosen = Arcs(*(column[order] for column in arcs))
    tester.graph.time[:] = yield from least_moves(
        chosen, np.where(may_move, weight, UNLIMITED)[order], problem.points
    )
    times, own = from_wide(tester.graph.time), np.flatnonzero(may_move)
    length = from_wide(arcs.length[own])
    moves = np.maximum(times[arcs.head[own]] - times[arcs.tail[own]] - length, 0)
    ticks, lengths = (moves + TICK // 2) // TICK, problem.lengths.copy()
    lengths[arcs.link[own], arcs.atom[own] - LEAST] = to_wide((length + moves).tolist())
    cost = int((ticks * weight[own]).sum()), int(((moves - ticks * TICK) * weight[own]).sum())
    yield 300_000 + 500 * len(wanted)
    return Stretched(cost, lengths, tester.refinement() | problem.bounded[:, None])


@dataclass
class Stretching:
    """Every link is kept. `best` is set once each part has a solution, and `bound` holds at any time."""

    problem: MetricProblem
    start: Refinement  # of its links without their soft bounds
    bound: int = 0
    rough: Refinement | None = None  # breaks few bounds and nothing else, for want of a better answer
    _found: list[tuple[Array, Stretched]] = field(default_factory=list)
    _rest: Refinement | None = None

    @property
    def best(self) -> Stretched | None:
        if self._rest is None:
            return None
        lengths, refinement = self.problem.lengths.copy(), self._rest.copy()
        for links, part in self._found:
            lengths[links], refinement[links] = part.lengths, part.refinement
        ticks, bits = (sum(part.cost[k] for _, part in self._found) for k in (0, 1))
        return Stretched((ticks, bits), lengths, refinement)

    def _branch(self, tester: MetricTester, number: int) -> Task[None]:
        problem, (links, clauses) = tester.problem, tester.problem.open_clauses
        pending, before = [problem.units], self.bound
        while pending:
            atoms = pending.pop()
            found, (own, best) = (yield from _relaxation(tester, atoms)), self._found[number]
            if found is not None and atoms is problem.units:
                self.bound = before + found.cost[0]
            if found is None or found.cost >= best.cost:
                continue
            failing = np.flatnonzero(clauses & found.refinement[links, 0] == 0)
            if not len(failing):
                self._found[number] = own, found
                continue
            clause = failing[np.bitwise_count(clauses[failing]).argmin()]
            for atom in members(int(clauses[clause])):
                pending.append(atoms.copy())
                pending[-1][links[clause]] |= 1 << atom

    def run(self) -> Task[None]:
        problem = self.problem
        _, rest = yield from first_cycles(
            MetricTester(replace(problem, weight=np.where(problem.hard, 0, np.maximum(problem.weight, 1))))
        )
        self.rough, testers = None if problem.hard[problem.broken(rest)].any() else rest.copy(), []
        for links in unsolved_parts(problem, rest):
            testers.append(tester := MetricTester(problem.subset(links).compact()))
            found = yield from _relaxation(tester, self._atoms(links))
            assert found is not None, "the start is a solution"
            self._found.append(
                (links, found._replace(refinement=found.refinement & tester.problem.atoms[:, None]))
            )
            self.bound += 0 if len(tester.problem.open_clauses[0]) else found.cost[0]
        self._rest = rest
        for number, tester in enumerate(testers):
            if len(tester.problem.open_clauses[0]):
                before = self.bound
                yield from self._branch(tester, number)
                self.bound = before + self._found[number][1].cost[0]

    def _atoms(self, links: Array) -> Array:
        return np.asarray(self.start[links, 0] | self.problem.bounded[links])

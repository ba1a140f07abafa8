"""The relations that are really possible between pairs of nodes."""

from dataclasses import dataclass

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import constraining, hopeless
from unknot.qualitative.consistency.chordal import all_pairs, complete
from unknot.qualitative.consistency.closure_solver.solver import ClosureSolver
from unknot.qualitative.consistency.minimality import closure_is_minimal
from unknot.qualitative.problem import Problem


@dataclass
class Inference:
    """`possible[pair, plane]` only ever shrinks, and never loses a relation that some solution has."""

    problem: Problem
    source: Array
    target: Array

    def __post_init__(self) -> None:
        self.possible = np.tile(self.problem.algebra.universal, (len(self.source), 1))
        self.consistent: bool | None = None

    def run(self, closure_only: bool) -> Task[None]:
        problem = self.problem
        given = problem.subset(constraining(problem))
        asked = slice(len(given), len(given) + len(self.source))
        whole = given.with_pairs(self.source, self.target)
        if not problem.calculus.decided_by_closure:
            whole = whole.with_pairs(*all_pairs(problem.size))
        solver = ClosureSolver(whole, (yield from complete(whole)))
        if hopeless(problem).any() or not (yield from solver.require(np.arange(len(whole)))):
            self.consistent = False
            return
        self.possible = solver.link_domains()[asked]
        if closure_only:
            return
        if len(self.source) > tuning.FEW_PAIRS and closure_is_minimal(problem.calculus, solver.domains()):
            self.consistent = True
            return
        self.consistent = yield from solver.solve_atomic()
        unseen = solver.link_domains() * 0
        unseen[asked] = self.possible & ~solver.link_domains()[asked]
        rng = np.random.default_rng(0)
        while self.consistent and len(doubtful := np.flatnonzero(unseen.any(axis=1))):
            # Each scenario is a witness for every pair at once, so steer it towards unseen relations.
            link = int(rng.choice(doubtful))
            solver.undo()
            solver.prefer(unseen)
            if (yield from solver.suppose(link, unseen[link])) and (yield from solver.solve_atomic()):
                unseen &= ~solver.link_domains()
            else:
                self.possible[link - len(given)] &= ~unseen[link]
                unseen[link] = 0
            yield 50_000 + 50 * len(whole)

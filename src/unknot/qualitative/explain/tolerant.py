"""Inference that tolerates inconsistency: a relation is possible if some optimal repair allows it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Clock, OutOfTimeError
from unknot.core.costs import Number
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import hopeless
from unknot.qualitative.consistency.inference import Inference
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.optima import other_repairs, repair_within
from unknot.qualitative.explain.parts import repaired_parts
from unknot.qualitative.model.network import Network
from unknot.qualitative.problem import Problem
from unknot.qualitative.repair.driver import RepairSearch
from unknot.qualitative.repair.methods import Options
from unknot.qualitative.repair.rescaling import Rescaler
from unknot.qualitative.repair.weights import Weights


@dataclass
class TolerantInference:
    """`possible[pair, plane]` never loses a relation that some optimal repair allows."""

    problem: Problem
    source: Array
    target: Array

    def __post_init__(self) -> None:
        # An optimal repair is free to change a link of weight 0, so nothing follows from one.
        self.problem = self.problem.subset(np.flatnonzero(self.problem.hard | (self.problem.weight > 0)))
        self.possible = np.tile(self.problem.algebra.universal, (len(self.source), 1))
        self._seen = np.zeros_like(self.possible)
        self.cost: int | None = None  # the least, once it is proven

    def _see(self, dropped: Array, budget: Budget) -> None:
        inference = Inference(self.problem.subset(np.flatnonzero(~dropped)), self.source, self.target)
        budget.run(inference.run(closure_only=False))
        self._seen |= inference.possible

    def _ask_about_each_pair(self, cost: int, budget: Budget) -> None:
        for pair in range(len(self.source)):
            while (unseen := self.possible[pair] & ~self._seen[pair]).any():
                asked = self.problem.with_pairs(self.source[[pair]], self.target[[pair]])
                dropped = repair_within(
                    replace(asked, label=np.vstack((self.problem.label, unseen))), cost, budget
                )
                if dropped is None:
                    self.possible[pair] &= ~unseen
                else:
                    self._see(dropped[:-1], budget)

    def run(self, clock: Clock) -> None:
        """Raises OutOfTimeError. If the hard links conflict, `cost` stays None."""
        problem, budget = self.problem, Budget(np.inf, clock)
        search = RepairSearch(problem, "auto", Options())
        search.run(clock)
        if search.lower >= problem.ceiling:
            return
        if (found := search.witness()) is None or problem.cost(found.relations) > search.lower:
            raise OutOfTimeError
        self.cost = search.lower
        self._see(problem.broken(found.relations), budget)
        max_repairs = min(tuning.MAX_LISTED_REPAIRS, len(self.source))
        others, ended = other_repairs(repaired_parts(problem, found.relations), {}, max_repairs, budget)
        for links in others:
            dropped = hopeless(problem)
            dropped[links] = True
            self._see(dropped, budget)
        if ended:
            self.possible = self._seen
        else:
            self._ask_about_each_pair(self.cost, budget)


class Possible(NamedTuple):
    planes: Array | None  # [pair, plane], or None if there is neither a solution nor a proven repair
    consistent: bool | None
    exact: bool
    is_only_closed: bool = False  # closure found no fault, and no more was asked
    repair_cost: Number | None = None


def _under_optimal_repairs(network: Network, source: Array, target: Array, clock: Clock) -> Possible:
    weights = Weights(network)
    scale = weights.first_scale
    if scale.error:
        rescaler = Rescaler(weights, "auto", Options())
        rescaler.run(clock)
        scale = rescaler.scale
    inference, ended = TolerantInference(scale.problem, source, target), True
    try:
        inference.run(clock)
    except OutOfTimeError:
        ended = False
    if inference.cost is None:
        return Possible(None, consistent=False, exact=ended)
    exact = ended and network.calculus.decided_by_closure
    return Possible(inference.possible, False, exact, repair_cost=scale.units.show(inference.cost))


def possible_relations(
    network: Network, source: Array, target: Array, closure_only: bool, clock: Clock
) -> Possible:
    """What some solution allows between these pairs of nodes, or if there is none, some optimal repair."""
    inference = Inference(Problem.of(network), source, target)
    ended = clock.attempt(inference.run(closure_only))
    if inference.consistent is False:
        if closure_only:
            return Possible(None, consistent=False, exact=True)
        return _under_optimal_repairs(network, source, target, clock)
    if not ended or inference.consistent is None:
        return Possible(inference.possible, consistent=None, exact=False, is_only_closed=ended)
    return Possible(inference.possible, consistent=True, exact=network.calculus.decided_by_closure)

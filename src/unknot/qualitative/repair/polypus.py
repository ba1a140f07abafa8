"""POLYPUS (Algorithm 1 of its paper) and GREEDUS: add links one by one, and skip those that do not fit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.core.errors import InputError, quoted
from unknot.core.incumbent import Incumbent
from unknot.portfolio.policies import POLICIES, Policy
from unknot.qualitative.calculi.planes import converse_of
from unknot.qualitative.consistency.chordal import complete
from unknot.qualitative.consistency.closure_solver.solver import ClosureSolver
from unknot.qualitative.consistency.subsets import SubsetTester
from unknot.qualitative.problem import Problem, Refinement
from unknot.qualitative.repair.polypus_arms import ARMS, orderings
from unknot.qualitative.repair.put_back import add_if_possible

REWARDS = ("binary", "size", "weight")


class Epoch(NamedTuple):
    cost: int
    arms: list[int]  # the arm pulled at each trial


@dataclass(frozen=True)
class Settings:
    policy: str = "ucb1"
    reward: str = "weight"
    epochs: int = 7
    arms: Sequence[str] = ARMS
    log: list[Epoch] = field(default_factory=list)  # filled by the run; GREEDUS has one epoch for each arm

    def __post_init__(self) -> None:
        choices = [("policy", self.policy, ("ucb1", "moss", "random")), ("reward", self.reward, REWARDS)]
        for what, given, known in choices + [("arm", arm, ARMS) for arm in self.arms]:
            if given not in known:
                raise InputError(f"unknown {what} {quoted(given)} for polypus: use {', '.join(known)}")
        if self.epochs < 1:
            raise InputError(f"epochs must be 1 or more, not {self.epochs}")


class NetworkSize:
    """|N| or w(N): a sum over all ordered pairs of nodes, each node with itself included."""

    def __init__(self, problem: Problem, reward: str) -> None:
        algebra, calculus = problem.algebra, problem.calculus
        self._planes = np.arange(algebra.planes)
        one_way = algebra.weight if reward == "weight" else np.bitwise_count(algebra.converse)
        self._both_ways = one_way.astype(np.int64) + one_way[self._planes[:, None], algebra.converse]
        self._diagonal = problem.size * (
            int(calculus.weights[calculus.identity]) if reward == "weight" else 1
        )

    def __call__(self, edges: Array) -> int:
        return self._diagonal + int(self._both_ways[self._planes, edges].sum())

    def reward(self, given: Array, refined: Array) -> float:
        """Equations 2 and 3: 1 - (|N| - |N'|) / |N|."""
        return self(refined) / self(given)


class _Trials:
    def __init__(self, problem: Problem, best: Incumbent[Refinement], reward: str) -> None:
        self.problem, self.best, self.reward = problem, best, reward
        self.size = NetworkSize(problem, reward)

    def prepare(self) -> Task[bool]:
        """Return whether the hard links can hold."""
        problem = self.problem
        graph = yield from complete(problem, every_pair=True)
        arcs = graph.arcs_between(problem.source, problem.target)
        self.edge = arcs >> 1
        self.label = np.where(arcs[:, None] & 1, converse_of(problem.algebra, problem.label), problem.label)
        hard = np.flatnonzero(problem.hard)
        self.start = np.tile(problem.algebra.universal, (len(graph.tail) // 2, 1))
        np.bitwise_and.at(self.start, self.edge[hard], self.label[hard])
        real = np.flatnonzero((problem.label != problem.algebra.universal).any(axis=1))
        orders = yield from orderings(problem.subset(real))
        self.orders = {arm: real[order][~problem.hard[real[order]]].tolist() for arm, order in orders.items()}
        self.solver = ClosureSolver(problem, graph)
        if (yield from self.solver.require(hard)) and (yield from self.solver.solve()):
            return True
        self.best.prove(self.best.ceiling)
        return False

    def _refined(self) -> Array:
        domains, hull = self.solver.domains(), self.problem.algebra.hull
        return hull[domains] if len(hull) else domains

    def epoch(self, arms: Sequence[str], policy: Policy) -> Task[Epoch]:
        solver, given = self.solver, self.start.copy()
        solver.undo()
        queues, done, pulled = [iter(self.orders[arm]) for arm in arms], set[int](), []
        for _ in self.orders[arms[0]]:
            arm = policy.choose()
            link = next(link for link in queues[arm] if link not in done)
            reward = 0.0
            if (yield from add_if_possible(solver, np.array([link]))):
                given[self.edge[link]] &= self.label[link]
                reward = 1.0 if self.reward == "binary" else self.size.reward(given, self._refined())
            policy.learn(arm, reward)
            done.add(link)
            pulled.append(arm)
        yield from solver.solve()
        refinement = SubsetTester(self.problem).read(solver)
        self.problem.offer(refinement, self.best)
        return Epoch(self.problem.cost(refinement), pulled)


def polypus(problem: Problem, best: Incumbent[Refinement], settings: Settings, seed: int) -> Task[None]:
    trials = _Trials(problem, best, settings.reward)
    policy = POLICIES[settings.policy](len(settings.arms), seed)
    if (yield from trials.prepare()):
        for _ in range(settings.epochs):
            settings.log.append((yield from trials.epoch(settings.arms, policy)))


def greedus(problem: Problem, best: Incumbent[Refinement], settings: Settings) -> Task[None]:
    trials = _Trials(problem, best, "binary")
    if (yield from trials.prepare()):
        for arm in settings.arms:
            settings.log.append((yield from trials.epoch([arm], Policy(1))))

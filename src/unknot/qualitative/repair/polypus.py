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
from unknot.qualitative.consistency.subsets import SubsetTester, tester_of
from unknot.qualitative.metric.problem import MetricProblem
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

    def _order(self, real: Array) -> Task[None]:
        hard, orders = self.problem.hard, (yield from orderings(self.problem.subset(real)))
        self.orders = {arm: real[order][~hard[real[order]]].tolist() for arm, order in orders.items()}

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
        yield from self._order(np.flatnonzero((problem.label != problem.algebra.universal).any(axis=1)))
        self.solver = ClosureSolver(problem, graph)
        if (yield from self.solver.require(hard)) and (yield from self.solver.solve()):
            return True
        self.best.prove(self.best.ceiling)
        return False

    def _refined(self) -> Array:
        domains, hull = self.solver.domains(), self.problem.algebra.hull
        return hull[domains] if len(hull) else domains

    def _begin(self) -> None:
        self.solver.undo()
        self._given = self.start.copy()

    def _trial(self, link: int) -> Task[float]:
        """Keep a link if it fits, and return the reward."""
        if not (yield from add_if_possible(self.solver, np.array([link]))):
            return 0.0
        self._given[self.edge[link]] &= self.label[link]
        return 1.0 if self.reward == "binary" else self.size.reward(self._given, self._refined())

    def _end(self) -> Task[Refinement]:
        yield from self.solver.solve()
        return SubsetTester(self.problem).read(self.solver)

    def epoch(self, arms: Sequence[str], policy: Policy) -> Task[Epoch]:
        self._begin()
        queues, done, pulled = [iter(self.orders[arm]) for arm in arms], set[int](), []
        for _ in self.orders[arms[0]]:
            arm = policy.choose()
            link = next(link for link in queues[arm] if link not in done)
            policy.learn(arm, (yield from self._trial(link)))
            done.add(link)
            pulled.append(arm)
        refinement = yield from self._end()
        self.problem.offer(refinement, self.best)
        return Epoch(self.problem.cost(refinement), pulled)


class _MetricTrials(_Trials):
    """The paper has no numbers. Its arms order the labels, bounds come first, and the reward is binary."""

    def prepare(self) -> Task[bool]:
        problem = self.problem
        has_label = (problem.label != problem.algebra.universal).any(axis=1) & (
            problem.source != problem.target
        )
        yield from self._order(np.flatnonzero(has_label))
        others, self._tester = np.flatnonzero(~has_label & ~problem.hard).tolist(), tester_of(problem)
        self.orders = {arm: others + order for arm, order in self.orders.items()}
        self._begin()
        if (yield from self._tester.test(self._kept)).refinement is not None:
            return True
        self.best.prove(self.best.ceiling)
        return False

    def _begin(self) -> None:
        self._kept = np.zeros(len(self.problem), bool)

    def _trial(self, link: int) -> Task[float]:
        self._kept[link] = True
        self._kept[link] = (yield from self._tester.test(self._kept)).refinement is not None
        return float(self._kept[link])

    def _end(self) -> Task[Refinement]:
        refinement = (yield from self._tester.test(self._kept)).refinement
        assert refinement is not None
        return refinement


def _trials(problem: Problem, best: Incumbent[Refinement], reward: str) -> _Trials:
    return (_MetricTrials if isinstance(problem, MetricProblem) else _Trials)(problem, best, reward)


def polypus(problem: Problem, best: Incumbent[Refinement], settings: Settings, seed: int) -> Task[None]:
    trials = _trials(problem, best, settings.reward)
    policy = POLICIES[settings.policy](len(settings.arms), seed)
    if (yield from trials.prepare()):
        for _ in range(settings.epochs):
            settings.log.append((yield from trials.epoch(settings.arms, policy)))


def greedus(problem: Problem, best: Incumbent[Refinement], settings: Settings) -> Task[None]:
    trials = _trials(problem, best, "binary")
    if (yield from trials.prepare()):
        for arm in settings.arms:
            settings.log.append((yield from trials.epoch([arm], Policy(1))))

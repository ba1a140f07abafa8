"""The implicit hitting-set loop, and its arms (Petrova, Larrosa and Rollon).

Each round finds a vector that hits all known cores. If a solution lies within it, the upper bound
may fall; otherwise the oracle's core is grown and added. Hitting all cores bounds the cost from below.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import SLICE, Task, pauses
from unknot.core.errors import InputError, quoted
from unknot.core.incumbent import Incumbent
from unknot.portfolio.policies import POLICIES, Policy
from unknot.unsat.ihs.cores import Cores
from unknot.unsat.ihs.growth import grow
from unknot.unsat.ihs.oracle import Core, Levels, Oracle

PAPER_ARMS = ("A1", "A2", "B1", "B2", "C1", "C2", "D1", "D2")
# The first letter finds the vector: A cheapest, B greedy, C below the upper bound, D below the midpoint,
# E by subgradient steps, and the cheapest where those stall.
# The digit grows its core: 1 maximal, 2 until a component cannot rise, 3 maximal, then more, disjoint cores.
ARMS = tuple(letter + digit for letter in "ABCDE" for digit in "123")
_STALL = 3  # rounds in which a twentieth of the gap must close
_STEPS = 100


@dataclass(frozen=True)
class Strategy:
    arms: Sequence[str] = ("C3",)
    policy: str = "roulette"
    # Divide rewards by seconds, as the paper does, and not by counted work. The run then does not repeat.
    timed: bool = False
    disjoint: bool = False  # every arm goes on to more cores, as in the paper
    on_round: Callable[[Policy], None] | None = None

    def __post_init__(self) -> None:
        for arm in self.arms:
            if arm not in ARMS:
                raise InputError(f"unknown arm {quoted(arm)} for ihs: use {', '.join(ARMS)}")


def reward_of(levels: Levels, vector: Array, cores: Sequence[Core]) -> int:
    """|K| + the sum of cost(k) - cost(h), which the paper then divides by the time taken."""
    named = np.concatenate(cores)
    short_of_top = levels.cost[levels.top[levels.component[named]]] - levels.cost[named - 1]
    return len(cores) * (1 + levels.total(levels.top) - levels.total(vector)) - sum(short_of_top.tolist())


class _Loop:
    def __init__(self, oracle: Oracle, best: Incumbent[Any], disjoint: bool) -> None:
        self.disjoint = disjoint
        self.oracle, self.best, self.levels = oracle, best, oracle.levels
        self.cores = Cores(oracle.levels)
        self.vector: Array = oracle.levels.bottom
        self.greedy_failed = False
        self.reward = 0.0
        self.spent = self.bounded_at = 0
        self.gaps = deque([best.ceiling + 1] * _STALL, _STALL)  # of the last rounds
        self.next_exact = 0  # in work

    def _hit(self, arm: str) -> Task[Array | None]:
        best, floor, letter = self.best, self.oracle.floor, arm[0]

        def prove(bound: int) -> None:
            best.prove(floor + bound)

        if letter == "B" and not self.greedy_failed:
            return (yield from self.cores.greedy())
        if letter == "E":
            return (yield from self._hit_in_turn(prove))
        # A vector below the upper bound is easy to find for a long time, and proves nothing.
        if arm == "C3" and len(self.cores) and self.spent > 2 * self.bounded_at + 10 * SLICE:
            self.bounded_at = self.spent
            yield from self.cores.bound(best.upper - floor, prove, self.spent // 4)
        if letter in "CD":
            limit = best.upper if letter == "C" else (best.lower + best.upper + 1) // 2
            return (yield from self.cores.below(limit - floor, prove))
        return (yield from self.cores.cheapest(best.upper - floor, prove))

    def _hit_in_turn(self, prove: Callable[[int], None]) -> Task[Array | None]:
        """Near vectors find most cores quickly. After they stall, they get a part of the work."""
        gap, since = self.best.upper - self.best.lower, self.spent
        is_stalled = self.greedy_failed or 20 * gap > 19 * self.gaps[0]
        self.gaps.append(gap)
        if len(self.cores) and not (self.greedy_failed or (is_stalled and self.spent >= self.next_exact)):
            return (yield from self.cores.cheap(prove, _STEPS))
        vector = yield from self.cores.cheapest(self.best.upper - self.oracle.floor, prove)
        self.next_exact = self.spent + (self.spent - since) // 4
        return vector

    def _find_cores(self, vector: Array, digit: str) -> Task[list[Core]]:
        found = yield from self.oracle.cheap_cores(vector)
        while not found or digit == "3" or self.disjoint:
            if found:
                vector = vector.copy()
                for core in found:
                    vector[self.levels.component[core]] = self.levels.top[self.levels.component[core]]
            if not all(map(len, found)) or (new := (yield from self.oracle.test(vector))) is None:
                break
            found.append((yield from grow(self.oracle, new, maximal=digit != "2")))
        return found

    def play(self, arm: str) -> Task[None]:
        self.reward = 0.0
        vector = yield from self._hit(arm)
        if vector is None or self.best.closed:
            return
        self.vector = vector
        found = yield from self._find_cores(vector, arm[1])
        # A greedy vector with a solution in it would come back for ever, so the next one must be exact.
        self.greedy_failed = not found and not self.greedy_failed
        if not all(map(len, found)):
            self.best.prove(self.best.ceiling)
        elif found:
            self.cores.add(found)
            self.reward = reward_of(self.levels, vector, found)


def implicit_hitting_sets(oracle: Oracle, best: Incumbent[Any], strategy: Strategy, seed: int) -> Task[None]:
    loop = _Loop(oracle, best, strategy.disjoint)
    policy = POLICIES[strategy.policy](len(strategy.arms), seed)
    highest = recent = 0.0
    while not best.closed:
        gap = (best.upper - best.lower) / best.upper
        arm = policy.choose((gap, math.log1p(len(loop.cores)) / 10, recent))
        started, spent = time.perf_counter() - pauses.total, 1
        for work in loop.play(strategy.arms[arm]):
            spent += work
            loop.spent += work
            yield work
        seconds = time.perf_counter() - pauses.total - started if strategy.timed else spent / 1e9
        reward = loop.reward / max(seconds, 1e-9)
        highest = max(highest, reward)
        recent = min(1.0, oracle.levels.total(loop.vector) / max(1, best.upper))
        # The wheel takes rewards as they are. The other policies expect them between 0 and 1.
        policy.learn(arm, reward if strategy.policy == "roulette" else reward / (highest or 1))
        if strategy.on_round:
            strategy.on_round(policy)

"""Core-guided search (OLL, Andres et al. 2012): each core is replaced by a counter of its failures.

It needs far fewer cores than hitting sets do where cores are large and overlap, since one counter
stands for all the ways to hit them.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent


class Relaxable(ABC):
    """A solver with flags: Booleans that say that something has failed."""

    @abstractmethod
    def new_flags(self, count: int) -> int:
        """Return the first of `count` consecutive new flags."""

    @abstractmethod
    def imply(self, implications: Sequence[Sequence[int]]) -> None:
        """In each, the first flag is raised if all the others are."""

    @abstractmethod
    def solve(self, clear: list[int]) -> Task[list[int] | None]:
        """Offer a solution in which these flags are clear, or return some of which one must be raised."""


@dataclass
class _Counter:
    """A totalizer. `at_least[k]` is raised once k + 1 inputs are; it is built only as far as is asked."""

    size: int
    halves: tuple["_Counter", "_Counter"] | None
    at_least: list[int] = field(default_factory=list)

    @classmethod
    def over(cls, flags: Sequence[int]) -> "_Counter":
        if len(flags) == 1:
            return cls(1, None, [flags[0]])
        return cls(len(flags), (cls.over(flags[: len(flags) // 2]), cls.over(flags[len(flags) // 2 :])))

    def missing(self, count: int) -> int:
        own = min(count, self.size) - len(self.at_least)
        return own + sum(half.missing(count) for half in self.halves) if self.halves and own > 0 else 0

    def extend(self, count: int, fresh: list[int], implications: list[list[int]]) -> None:
        if self.halves is None or len(self.at_least) >= min(count, self.size):
            return
        for half in self.halves:
            half.extend(count, fresh, implications)
        left, right = (half.at_least for half in self.halves)
        for total in range(len(self.at_least) + 1, min(count, self.size) + 1):
            self.at_least.append(fresh.pop())
            for some in range(max(0, total - len(right)), min(total, len(left)) + 1):
                rest = total - some
                implications.append(
                    [self.at_least[-1], *left[max(0, some - 1) : some], *right[max(0, rest - 1) : rest]]
                )


def _trimmed(solver: Relaxable, core: list[int]) -> Task[list[int]]:
    while len(core) > 2:
        smaller = yield from solver.solve(core[::-1])
        assert smaller is not None
        core, before = smaller, len(core)
        if len(core) > 0.9 * before:
            break
    return core


def oll(solver: Relaxable, weights: dict[int, int], best: Incumbent[Any], bound: int = 0) -> Task[None]:
    """Minimise `bound` plus the weight of the raised flags. Heavy flags are assumed first."""
    weights = dict(weights)
    counters: dict[int, tuple[_Counter, int]] = {}  # flag -> the counter and the count that it stands for
    waiting: list[tuple[_Counter, int, int]] = []
    floor = max(weights.values(), default=0) // 2
    while not best.closed:
        core = yield from solver.solve([flag for flag, weight in weights.items() if weight > floor])
        if core is None and not waiting:
            floor = max((weight for weight in weights.values() if weight <= floor), default=0) // 2
        elif core is None:
            # Counters are added only now, so that the cores of one round are disjoint and easy.
            needed = sum(counter.missing(count) for counter, count, _ in waiting)
            first, implications = solver.new_flags(needed), list[list[int]]()
            fresh = list(range(first, first + needed))
            for counter, count, weight in waiting:
                counter.extend(count, fresh, implications)
                flag = counter.at_least[count - 1]
                counters[flag], weights[flag] = (counter, count), weights.get(flag, 0) + weight
            if implications:
                solver.imply(implications)
            waiting.clear()
            yield 300_000 + 2000 * len(implications)
        elif not (core := (yield from _trimmed(solver, core))):
            best.prove(best.ceiling)
        else:
            paid = min(weights[flag] for flag in core)
            best.prove(bound := bound + paid)
            for flag in core:
                weights[flag] -= paid
                if not weights[flag]:
                    del weights[flag]
                if flag in counters and counters[flag][1] < counters[flag][0].size:
                    waiting.append((counters[flag][0], counters[flag][1] + 1, paid))
            if len(core) > 1:
                waiting.append((_Counter.over(core), 2, paid))

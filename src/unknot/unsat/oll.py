"""Core-guided search (OLL, Andres et al. 2012): each core is replaced by a totalizer over its literals.

It needs far fewer cores than hitting sets do where cores are large and overlap, since one totalizer
stands for all the ways to hit them.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.unsat.mus import trim


class Relaxable(ABC):
    """A solver with relaxation literals: Booleans that are true where a soft constraint is given up."""

    @abstractmethod
    def new_relaxation_literals(self, count: int) -> int:
        """Return the first of `count` consecutive new ones."""

    @abstractmethod
    def imply(self, implications: Sequence[Sequence[int]]) -> None:
        """In each, the first literal is true if all the others are."""

    @abstractmethod
    def solve(self, assumed_false: list[int]) -> Task[list[int] | None]:
        """Offer a solution in which these literals are false, or return a core: some of which one is true."""


@dataclass
class _Totalizer:
    """`at_least[k]` is true once k + 1 inputs are. It is built only as far as is asked."""

    size: int
    halves: tuple["_Totalizer", "_Totalizer"] | None
    at_least: list[int] = field(default_factory=list)

    @classmethod
    def over(cls, literals: Sequence[int]) -> "_Totalizer":
        if len(literals) == 1:
            return cls(1, None, [literals[0]])
        return cls(
            len(literals),
            (cls.over(literals[: len(literals) // 2]), cls.over(literals[len(literals) // 2 :])),
        )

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


def oll(solver: Relaxable, weights: dict[int, int], best: Incumbent[Any], bound: int = 0) -> Task[None]:
    """Minimise `bound` plus the weight of the true relaxation literals. Heavy ones are assumed first."""
    weights = dict(weights)
    totalizers: dict[int, tuple[_Totalizer, int]] = {}  # literal -> its totalizer and count
    waiting: list[tuple[_Totalizer, int, int]] = []
    floor = max(weights.values(), default=0) // 2
    while not best.closed:
        core = yield from solver.solve([literal for literal, weight in weights.items() if weight > floor])
        if core is None and not waiting:
            floor = max((weight for weight in weights.values() if weight <= floor), default=0) // 2
        elif core is None:
            # Totalizers are added only now, so that the cores of one round are disjoint and easy.
            needed = sum(totalizer.missing(count) for totalizer, count, _ in waiting)
            first, implications = solver.new_relaxation_literals(needed), list[list[int]]()
            fresh = list(range(first, first + needed))
            for totalizer, count, weight in waiting:
                totalizer.extend(count, fresh, implications)
                literal = totalizer.at_least[count - 1]
                totalizers[literal], weights[literal] = (totalizer, count), weights.get(literal, 0) + weight
            if implications:
                solver.imply(implications)
            waiting.clear()
            yield 300_000 + 2000 * len(implications)
        elif not (core := (yield from trim(core, solver.solve))):
            best.prove(best.ceiling)
        else:
            paid = min(weights[literal] for literal in core)
            best.prove(bound := bound + paid)
            for literal in core:
                weights[literal] -= paid
                if not weights[literal]:
                    del weights[literal]
                if literal in totalizers and totalizers[literal][1] < totalizers[literal][0].size:
                    waiting.append((totalizers[literal][0], totalizers[literal][1] + 1, paid))
            if len(core) > 1:
                waiting.append((_Totalizer.over(core), 2, paid))

"""Global constraints, which are stated on many variables at once and never tabulated."""

from collections.abc import Sequence
from typing import NamedTuple

from unknot.core.arrays import Array


class AllDifferent(NamedTuple):
    """`costs[0]` is paid for each equal pair if `per_pair`, or else for each variable that must change."""

    scope: list[int]
    symbols: Sequence[Array]  # [position][value]: equal numbers mean equal values; -1 may repeat
    per_pair: bool
    costs: Array

    def most_paid(self) -> int:
        count = len(self.scope)
        return count * (count - 1) // 2 if self.per_pair else count


class Linear(NamedTuple):
    """The weights of the values must add up to `least` or more."""

    scope: list[int]
    weights: Sequence[Array]  # [position][value]
    least: int
    costs: Array  # none

    def most_paid(self) -> int:
        return 0


class Regular(NamedTuple):
    """The values must spell a path through an automaton; the cheapest such path is paid for."""

    scope: list[int]
    symbols: Sequence[Array]  # [position][value]
    starts: Array
    ends: Array
    transitions: Array  # [transition, (state, symbol, next state)]
    costs: Array  # of the starts, the ends, then the transitions

    def most_paid(self) -> int:
        return len(self.scope) + 2

    def split_costs(self) -> tuple[Array, Array, Array]:
        first, second = len(self.starts), len(self.starts) + len(self.ends)
        return self.costs[:first], self.costs[first:second], self.costs[second:]


Global = AllDifferent | Linear | Regular

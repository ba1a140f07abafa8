"""What the hitting-set loop needs from a problem.

A component has ascending cost levels, the first of which costs 0. All levels of all components are
numbered in one series, and a vector holds one such number for each component.
"""

from abc import ABC, abstractmethod

import numpy as np

from unknot.core.arrays import Array, owners
from unknot.core.clock import Task

# Levels, each of a different component: any solution reaches at least one of them.
# An empty core says that there is no solution.
Core = Array


class Levels:
    def __init__(self, start: Array, cost: Array) -> None:
        """Component c has the levels `start[c]:start[c + 1]`."""
        self.start, self.cost = start, cost
        self.component = owners(start)
        self.bottom, self.top = start[:-1], start[1:] - 1

    @classmethod
    def binary(cls, weights: Array) -> "Levels":
        """Each component costs 0 or its weight."""
        return cls(
            2 * np.arange(len(weights) + 1), np.column_stack((np.zeros_like(weights), weights)).ravel()
        )

    def total(self, vector: Array) -> int:
        return int(sum(self.cost[vector].tolist()))  # it may pass 64 bits

    def highest_missing(self, core: Core) -> Array:
        """The core as the paper writes it: the highest vector that does not hit it."""
        vector: Array = self.top.copy()
        vector[self.component[core]] = core - 1
        return vector

    def missed_by(self, vector: Array) -> Core:
        return np.asarray(vector[vector < self.top] + 1)


class Oracle(ABC):
    levels: Levels
    floor = 0  # what a solution costs on top of its levels

    @abstractmethod
    def test(self, vector: Array) -> Task[Core | None]:
        """Return a core that the vector misses, or offer a solution within it to the incumbent."""

    def stuck_with(self, core: Core, level: int) -> Array:
        """Once this level of a core has failed to rise: the levels not to try, itself among them."""
        return np.array([level])

    def cheap_cores(self, vector: Array) -> Task[list[Core]]:
        """Cores that the vector misses, that take no search to find and need no growing."""
        yield from ()
        return []

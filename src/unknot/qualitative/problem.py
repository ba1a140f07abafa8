"""A network as the engines see it: numbered nodes and arrays of links."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.calculi.planes import Algebra, algebra_of, to_planes
from unknot.qualitative.model.network import Network

# int64[link, plane]: relations that can all hold at once, and that closure alone shows to do so.
# A link is kept if its entry lies within its label.
Refinement = Array


@dataclass(frozen=True)
class Problem:
    calculus: Calculus
    size: int
    source: Array
    target: Array
    label: Array  # [link, plane]
    weight: Array  # 0 for a hard link
    hard: Array

    @classmethod
    def of(cls, network: Network, weights: list[int] | None = None) -> "Problem":
        """Without `weights`, every link is soft and counts 1."""
        return cls(
            network.calculus,
            len(network.nodes),
            np.array(network.sources, np.int64),
            np.array(network.targets, np.int64),
            to_planes(network.relations, network.calculus),
            np.ones(len(network), np.int64) if weights is None else np.array(weights, np.int64),
            np.zeros(len(network), bool) if weights is None else np.array(network.hard, bool),
        )

    def __len__(self) -> int:
        return len(self.source)

    @property
    def algebra(self) -> Algebra:
        return algebra_of(self.calculus)

    @cached_property
    def ceiling(self) -> int:
        """More than any repair costs."""
        return int(self.weight.sum()) + 1

    def identity(self) -> Refinement:
        """All nodes alike, which every calculus allows."""
        return to_planes([1 << self.calculus.identity], self.calculus).repeat(len(self), axis=0)

    def broken(self, refinement: Refinement) -> Array:
        return np.asarray((refinement & ~self.label).any(axis=1))

    def cost(self, refinement: Refinement) -> int:
        broken = self.broken(refinement)
        return self.ceiling if self.hard[broken].any() else int(self.weight[broken].sum())

    def offer(self, refinement: Refinement, best: Incumbent[Refinement]) -> None:
        best.offer(self.cost(refinement), refinement)

    def subset(self, links: Array) -> "Problem":
        """These links, between the same nodes."""
        columns = (self.source, self.target, self.label, self.weight, self.hard)
        return Problem(self.calculus, self.size, *(column[links] for column in columns))

    def compact(self) -> "Problem":
        """Without the nodes that no link uses."""
        nodes, ends = np.unique(np.concatenate((self.source, self.target)), return_inverse=True)
        return replace(self, size=len(nodes), source=ends[: len(self)], target=ends[len(self) :])

    def with_pairs(self, source: Array, target: Array) -> "Problem":
        """With a hard link that allows anything on each of these pairs, so that refinements cover them."""
        return replace(
            self,
            source=np.concatenate((self.source, source)),
            target=np.concatenate((self.target, target)),
            label=np.concatenate((self.label, np.tile(self.algebra.universal, (len(source), 1)))),
            weight=np.pad(self.weight, (0, len(source))),
            hard=np.pad(self.hard, (0, len(source)), constant_values=True),
        )


class Cycle(NamedTuple):
    links: Array
    paid: int  # the weight that it took from each of them


class Verdict(NamedTuple):
    """A refinement that keeps the links in question, or the soft links of a conflict among them."""

    refinement: Refinement | None
    conflict: Array = np.zeros(0, np.int64)


class Tester(ABC):
    """Decides subsets of a problem's links. Hard links are part of every subset."""

    problem: Problem

    @abstractmethod
    def test(self, active: Array) -> Task[Verdict]: ...

    @abstractmethod
    def paid_cycles(self, weight: Array, max_cycles: int | None = None) -> Task[list[Cycle]]:
        """Conflicts that take no search to find, among the links of positive weight.

        Each takes its lightest weight from all its links, so with equal weights they are disjoint.
        """

    def are_minimal(self, cycles: list[Array]) -> Array:
        """bool[cycle]: those of its own that are known, at a glance, to need all their links."""
        return np.zeros(len(cycles), bool)

    def cycles(self, weight: Array, max_cycles: int | None = None) -> Task[list[Array]]:
        """The soft links of each of `paid_cycles`."""
        hard, cycles = self.problem.hard, (yield from self.paid_cycles(weight, max_cycles))
        return [links[~hard[links]] for links, _ in cycles] if hard.any() else [links for links, _ in cycles]

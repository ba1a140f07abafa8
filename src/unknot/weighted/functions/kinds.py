"""What every kind of cost function has, and the flags by which an engine says which kinds it takes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Flag, auto
from fractions import Fraction
from typing import Any, ClassVar

from unknot.core.arrays import Array
from unknot.core.costs import TOP
from unknot.core.fixed_point import as_fraction
from unknot.weighted.functions.table_builder import TableBuilder

ExactCost = int | Fraction | float  # a float only if it is infinite


class Kind(Flag):
    DENSE_TABLE = auto()
    SPARSE_TABLE = auto()
    ALL_DIFFERENT = auto()
    LINEAR = auto()
    REGULAR = auto()
    TABLE = DENSE_TABLE | SPARSE_TABLE


def exactly(cost: Any, sign: int) -> ExactCost:
    """One of the user's costs, to be minimised."""
    if abs(cost) >= TOP:
        return math.inf
    return sign * (cost if isinstance(cost, int) else as_fraction(cost))


@dataclass(frozen=True)
class CostFunction(ABC):
    """All that it can charge is in `costs`: the user's numbers in a model, and integers once packed."""

    scope: list[int]
    costs: Array

    @abstractmethod
    def cost(self, values: Sequence[int], sign: int) -> ExactCost:
        """Of the scope's value positions, times `sign`. Only the recheck calls it, never an engine."""


@dataclass(frozen=True)
class GlobalFunction(CostFunction):
    """A function that is stated by a rule, as its table would be too large."""

    kind: ClassVar[Kind]

    @abstractmethod
    def max_payments(self) -> int:
        """How many of its `costs` one solution can pay, which bounds the error of rounding them."""

    @abstractmethod
    def add_as_tables(self, builder: TableBuilder) -> None:
        """Say the same in small tables, for the engines that do not take this kind."""

    def can_forbid(self) -> bool:
        return True

    def validate(self, sign: int) -> None:
        """Raise InputError if it cannot be part of a model that minimises `sign` times its total."""

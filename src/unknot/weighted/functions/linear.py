"""A linear inequality, with a weight for each value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.costs import TOP
from unknot.core.errors import InputError
from unknot.weighted.functions.kinds import ExactCost, GlobalFunction, Kind
from unknot.weighted.functions.table_builder import TableBuilder


@dataclass(frozen=True)
class Linear(GlobalFunction):
    """The weights of the values must add up to `least` or more. It is hard, so it has no `costs`."""

    kind = Kind.LINEAR
    weights: Sequence[Array]  # [position][value]
    least: int

    def cost(self, values: Sequence[int], sign: int) -> ExactCost:
        total = sum(int(weights[value]) for weights, value in zip(self.weights, values))
        return 0 if total >= self.least else math.inf

    def max_payments(self) -> int:
        return 0

    def validate(self, sign: int) -> None:
        if sum(abs(row).max().item() for row in self.weights) >= TOP // 2:
            raise InputError("the weights of a linear constraint must add up to less than 2^61")

    def add_as_tables(self, builder: TableBuilder) -> None:
        """A state is the weight still needed, and all states that are sure to succeed are one."""
        lightest = sum(int(weights.min()) for weights in self.weights)
        heaviest = sum(int(weights.max()) for weights in self.weights)
        if self.least > heaviest:
            builder.forbid_all()
            return
        needed = np.array([max(self.least, lightest)])
        builder.begin_chain(zeros(1))
        for variable, weights in zip(self.scope, self.weights):
            lightest, heaviest = lightest - int(weights.min()), heaviest - int(weights.max())
            builder.reserve(len(needed) * len(weights) // 2)
            left = np.maximum(needed[:, None] - weights, lightest)
            rows = np.column_stack((*np.nonzero(left <= heaviest), left[left <= heaviest]))
            needed = builder.extend_chain(variable, rows, zeros(len(rows)))
        builder.end_chain(zeros(len(needed)))

"""A network's weights as the integers that engines need."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from unknot.core.costs import TOP, Number, Units
from unknot.core.errors import InputError
from unknot.core.fixed_point import Amounts, FixedPoint, as_fraction
from unknot.qualitative.metric.problem import problem_of
from unknot.qualitative.model.network import Network
from unknot.qualitative.problem import Problem, Refinement

# A weight is spoilt if rounding moves it by more than this share, unless it moves too little to matter.
_SPOILT, _NEGLIGIBLE = 0.01, 1e-9


class Scale(NamedTuple):
    """`problem` costs any repair to within `error`. A link too heavy for an optimal repair may be hard."""

    problem: Problem
    fixed: FixedPoint

    @property
    def error(self) -> float:
        return self.fixed.error

    @property
    def units(self) -> Units:
        return Units(self.fixed.decimals)


class Weights:
    """The weights as they were given. `first_scale` has the digits that fit before any repair is known."""

    def __init__(self, network: Network) -> None:
        self._file = network.file
        self._given = [0 if hard else weight for weight, hard in zip(network.weights, network.hard)]
        whole = list(map(int, self._given))
        has_fractions = whole != self._given
        self.total = sum(map(math.ceil, self._given)) if has_fractions else sum(whole)
        if self.total >= TOP - 1:
            raise InputError(
                f"the weights add up to 2^62 or more, and the largest is {max(self._given)}: "
                "scale them down, or make links hard",
                network.file,
            )
        self._problem = problem_of(network, whole)
        if has_fractions:
            self._amounts = Amounts(
                whole=self._problem.weight,
                fraction=np.array([weight % 1 for weight in self._given]),
                group=np.arange(len(whole)),
                times=np.ones(len(whole), np.int64),
                always_pays=np.zeros(len(whole), bool),
            )
            self.first_scale = self.scale(None)
        else:
            exact = FixedPoint(self._problem.weight, decimals=0, offset=0, error=0.0)
            self.first_scale = Scale(self._problem, exact)

    def scale(self, limit: Fraction | None) -> Scale:
        """For weights with fractions: the digits that fit, given a repair that costs `limit` or less."""
        fixed = self._amounts.fixed_point(limit)
        hard = self._problem.hard | (fixed.costs >= TOP)
        return Scale(replace(self._problem, weight=np.where(hard, 0, fixed.costs), hard=hard), fixed)

    def cost(self, relations: Refinement) -> Fraction:
        broken = np.flatnonzero(self._problem.broken(relations)).tolist()
        return sum((as_fraction(self._given[link]) for link in broken), Fraction())

    def spoilt(self, scale: Scale) -> list[Number]:
        """The weights that a rounded scale has changed beyond recognition."""
        given = self._amounts.whole + self._amounts.fraction
        moved = np.abs(scale.problem.weight / 10.0**scale.fixed.decimals - given)
        is_spoilt = ~scale.problem.hard & (moved > np.maximum(_SPOILT * given, _NEGLIGIBLE))
        return [self._given[link] for link in np.flatnonzero(is_spoilt)]

    def refusal(self, scale: Scale) -> InputError:
        heaviest = max(self._given[link] for link in np.flatnonzero(~scale.problem.hard))
        return InputError(
            f"weights such as {max(self.spoilt(scale))} and {heaviest} are too far apart to add up in "
            "18 digits: bring them closer, or make links hard",
            self._file,
        )

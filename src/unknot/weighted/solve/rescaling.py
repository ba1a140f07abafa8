"""Minimising a model whose costs may need rounding: solve again whenever a good solution frees digits."""

import math
from collections.abc import Sequence
from contextlib import closing
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from unknot.core.clock import Task
from unknot.core.costs import FORBIDDEN
from unknot.core.errors import WrongAnswerError
from unknot.core.fixed_point import is_finer, may_refine
from unknot.weighted.functions.columns import Table, Tables, canonical
from unknot.weighted.model.cost_network import CostNetwork
from unknot.weighted.model.packing import Packed
from unknot.weighted.solve.driver import Solving
from unknot.weighted.solve.methods import Options


class Answer(NamedTuple):
    """A solution. Its `total`, in the user's units, is within `error` of the true one."""

    values: list[int]
    total: Fraction
    error: float
    is_whole: bool  # all costs were whole numbers
    is_optimal: bool


class Refining:
    """`solving` is the present round. The `excluded` solutions do not count."""

    def __init__(self, model: CostNetwork, excluded: Sequence[Sequence[int]] = ()) -> None:
        self._model, self._excluded = model, excluded
        packed = model.packed()
        self.solving, self._rounding = self._solving(packed), packed.rounding
        self._tried_at = self.solving.ceiling

    @property
    def error(self) -> float:
        """How far a solution's true cost can be from its cost in this round, in the user's units."""
        return self._rounding.error if self._rounding else 0

    @property
    def true_lower(self) -> int:
        """The round's bound, less what rounding may have added to it."""
        solving = self.solving
        if not self._rounding or self.is_infeasible:
            return solving.lower
        return solving.lower - math.ceil(Fraction(self.error) * Fraction(10) ** solving.units.decimals)

    @property
    def is_infeasible(self) -> bool:
        return self.solving.lower >= self.solving.ceiling

    def answer(self) -> Answer | None:
        solving, units = self.solving, self.solving.units
        if (values := solving.values()) is None:
            return None
        if not solving.lower <= (cost := solving.cost_of(values)) <= solving.upper:
            bounds = f"{units.show(solving.lower)} and {units.show(solving.upper)}"
            raise WrongAnswerError(f"the solution costs {units.show(cost)}, which is not between {bounds}")
        total = Fraction(units.sign * (cost + units.offset), 10**units.decimals)
        return Answer(
            values.tolist(), total, self.error, not (units.decimals or self.error), cost == solving.lower
        )

    def _solving(self, packed: Packed) -> Solving:
        sizes = self._model.sizes
        if self._excluded:
            tuples = np.unique(np.array(self._excluded), axis=0)
            taken = Tables.of([range(len(sizes))], [0], [Table(np.full(len(tuples), FORBIDDEN), tuples, 0)])
            packed = packed._replace(tables=Tables.joined([packed.tables, canonical(taken, np.array(sizes))]))
        return Solving(sizes, packed)

    def _refine(self) -> bool:
        solving, rounding, upper = self.solving, self._rounding, self.solving.upper
        if not rounding or upper >= solving.ceiling:
            return False
        if not may_refine(rounding.decimals, rounding.error, upper, self._tried_at):
            return False
        self._tried_at, values = upper, solving.values()
        known = Fraction(upper + solving.units.offset, 10**rounding.decimals) + Fraction(rounding.error)
        packed = self._model.packed(known)
        if values is None or (packed.rounding and not is_finer(packed.rounding, rounding)):
            return False
        if not (finer := self._solving(packed)).start_from(values):
            return False
        self.solving, self._rounding, self._tried_at = finer, packed.rounding, finer.ceiling
        return True

    def _round(self, method: str, options: Options) -> Task[bool]:
        """Return whether a finer round is to follow."""
        with closing(self.solving.run(method, options)) as task:
            for work in task:
                if self._refine():
                    return True
                yield work
        return self._refine()

    def run(self, method: str, options: Options) -> Task[None]:
        while (yield from self._round(method, options)):
            yield 0

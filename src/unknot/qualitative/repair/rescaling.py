"""Repairing a network whose weights may need rounding: search again whenever a good repair frees digits."""

import math
from fractions import Fraction
from typing import NamedTuple

from unknot.core.clock import Clock
from unknot.core.costs import Number
from unknot.core.fixed_point import error_in_units, is_finer, may_rescale, tolerance_of
from unknot.core.result import Status, status_of
from unknot.qualitative.consistency.witness import Witness
from unknot.qualitative.repair.driver import RepairSearch
from unknot.qualitative.repair.methods import Options
from unknot.qualitative.repair.weights import Scale, Weights


class Outcome(NamedTuple):
    """What is known at the end, in the user's units."""

    status: Status
    cost: Number | None
    bound: Number | None
    tolerance: float
    maximal: bool


class Rescaler:
    """`scale` and `search` are those of the present round. `witness` is the best solution of all rounds."""

    def __init__(self, weights: Weights, method: str, options: Options) -> None:
        self._weights, self._method, self._options = weights, method, options
        self._tried_at = Fraction(weights.total)
        self.witness: Witness | None = None
        self._begin_round(weights.first_scale)

    def _begin_round(self, scale: Scale) -> None:
        self._options.polypus.log.clear()
        self.scale, self.search = scale, RepairSearch(scale.problem, self._method, self._options)
        self._next_scale: Scale | None = None

    @property
    def true_lower(self) -> int:
        """The round's bound, less what rounding may have added to it."""
        lower = self.search.lower
        if not self.scale.error or lower >= self.scale.problem.ceiling:
            return lower
        return max(0, lower - error_in_units(self.scale.error, self.scale.fixed.decimals))

    def _finer(self, limit: Fraction) -> Scale | None:
        """A scale that is worth a new round, now that some repair costs `limit` or less."""
        fixed = self.scale.fixed
        cost, tried_at = (math.ceil(value * 10**fixed.decimals) for value in (limit, self._tried_at))
        if not may_rescale(fixed.decimals, fixed.error, cost, tried_at):
            return None
        self._tried_at = limit
        scale = self._weights.scale(limit)
        return scale if is_finer(scale.fixed, fixed) else None

    def _frees_digits(self) -> bool:
        scale, upper = self.scale, self.search.upper
        if upper < scale.problem.ceiling:
            self._next_scale = self._finer(Fraction(upper, 10**scale.fixed.decimals) + Fraction(scale.error))
        return self._next_scale is not None

    def _keep_best(self) -> None:
        problem, found = self.scale.problem, self.search.witness()
        if found is not None and (
            self.witness is None or problem.cost(found.relations) <= problem.cost(self.witness.relations)
        ):
            self.witness = found
        else:
            self.search.maximal = False
        self.search.upper = problem.ceiling if self.witness is None else problem.cost(self.witness.relations)

    def _finer_or_refuse(self, cost: Fraction) -> Scale:
        """A proof is worth nothing if weights are spoilt, so any further digit is taken."""
        self._tried_at = cost
        scale = self._weights.scale(cost)
        if scale.fixed.decimals <= self.scale.fixed.decimals:
            raise self._weights.refusal(self.scale)
        return scale

    def _round(self, clock: Clock) -> Scale | None:
        """Return the scale of the next round, if one is to follow."""
        self.search.run(clock, until=self._frees_digits if self.scale.error else None)
        self._keep_best()
        if self.witness is None or not self.scale.error:
            return None
        if self._next_scale is not None:
            return self._next_scale
        cost, is_proven = self._weights.cost(self.witness.relations), self.search.upper <= self.search.lower
        is_late = clock.interrupted or clock.seconds > clock.limit / 2
        if not cost or (is_late and not is_proven):  # a new round would only lose the bound
            return None
        if is_proven and self._weights.spoilt(self.scale):
            return self._finer_or_refuse(cost)
        return self._finer(cost)

    def run(self, clock: Clock) -> None:
        while (scale := self._round(clock)) is not None:
            self._begin_round(scale)

    def outcome(self) -> Outcome:
        scale, search, ceiling = self.scale, self.search, self.scale.problem.ceiling
        bound = scale.units.show(self.true_lower) if search.lower < ceiling else None
        if self.witness is None:
            return Outcome(status_of(None, search.lower, ceiling), None, bound, 0.0, False)
        relations = self.witness.relations
        status = status_of(search.upper, search.lower, ceiling)
        cost = float(self._weights.cost(relations)) if scale.error else scale.units.show(search.upper)
        if status == Status.OPTIMAL:
            bound = cost
        elif bound is not None and bound >= cost:
            bound = math.nextafter(cost, 0)  # floats cannot show so small a gap
        tolerance = tolerance_of(scale.error, cost) if cost and scale.error else 0.0
        return Outcome(
            status, cost, bound, tolerance, search.maximal or not scale.problem.broken(relations).any()
        )

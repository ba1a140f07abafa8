"""A network's weights as integers, and the search for a repair while they gain digits."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from unknot.core.clock import Clock
from unknot.core.costs import TOP, Number, Units
from unknot.core.errors import InputError
from unknot.core.fixed_point import Amounts, FixedPoint, as_fraction, is_finer, may_rescale
from unknot.qualitative.consistency.witness import Witness
from unknot.qualitative.model.network import Network
from unknot.qualitative.problem import Problem, Refinement
from unknot.qualitative.repair.driver import RepairSearch
from unknot.qualitative.repair.methods import Options

# A weight is spoilt if rounding moves it by more than this share, unless it moves too little to matter.
_SPOILT, _NEGLIGIBLE = 0.01, 1e-9


class Weighing:
    """`problem` costs any repair to within `error`. A link too heavy for an optimal repair may be hard."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._weights = [0 if hard else weight for weight, hard in zip(network.weights, network.hard)]
        whole = list(map(int, self._weights))
        has_fractions = whole != self._weights
        total = sum(map(math.ceil, self._weights)) if has_fractions else sum(whole)
        if total >= TOP - 1:
            raise InputError(
                f"the weights add up to 2^62 or more, and the largest is {max(self._weights)}: "
                "scale them down, or make links hard",
                network.file,
            )
        self.problem = self._given = Problem.of(network, whole)
        self.units, self.error, self._tried_at = Units(), 0.0, Fraction(total)
        if has_fractions:
            self._amounts = Amounts(
                whole=self._given.weight,
                fraction=np.array([weight % 1 for weight in self._weights]),
                group=np.arange(len(whole)),
                times=np.ones(len(whole), np.int64),
                always_pays=np.zeros(len(whole), bool),
            )
            self._adopt(self._amounts.fixed_point())

    def _adopt(self, fixed: FixedPoint) -> None:
        hard = self._given.hard | (fixed.costs >= TOP)
        self.problem = replace(self._given, weight=np.where(hard, 0, fixed.costs), hard=hard)
        self._fixed, self.units, self.error = fixed, Units(fixed.decimals), fixed.error

    def cost(self, relations: Refinement) -> Fraction:
        """From the weights as they were given."""
        broken = np.flatnonzero(self._given.broken(relations)).tolist()
        return sum((as_fraction(self._weights[link]) for link in broken), Fraction())

    def spoilt(self) -> list[Number]:
        """The weights that rounding has changed beyond recognition."""
        if not self.error:
            return []
        given = self._amounts.whole + self._amounts.fraction
        moved = np.abs(self.problem.weight / 10.0**self.units.decimals - given)
        is_spoilt = ~self.problem.hard & (moved > np.maximum(_SPOILT * given, _NEGLIGIBLE))
        return [self._weights[link] for link in np.flatnonzero(is_spoilt)]

    def refine(self, limit: Fraction, at_any_gain: bool = False) -> bool:
        """Keep more digits, if that is worth it now that some repair costs `limit` or less."""
        decimals = self.units.decimals
        cost, tried_at = (math.ceil(value * 10**decimals) for value in (limit, self._tried_at))
        if not (at_any_gain or may_rescale(decimals, self.error, cost, tried_at)):
            return False
        fixed, self._tried_at = self._amounts.fixed_point(limit), limit
        is_better = fixed.decimals > decimals if at_any_gain else is_finer(fixed, self._fixed)
        if is_better:
            self._adopt(fixed)
        return is_better

    def refusal(self) -> InputError:
        heaviest = max(self._weights[link] for link in np.flatnonzero(~self.problem.hard))
        return InputError(
            f"weights such as {max(self.spoilt())} and {heaviest} are too far apart to add up in 18 digits: "
            "bring them closer, or make links hard",
            self._network.file,
        )


def lightest_repair(
    weighing: Weighing, method: str, options: Options, clock: Clock, on_pause: Callable[[RepairSearch], None]
) -> tuple[RepairSearch, Witness | None]:
    """Start again whenever a repair frees digits. Return the last run, and the best solution of all."""
    best: Witness | None = None

    def frees_digits() -> bool:
        if not weighing.error or run.upper >= run.problem.ceiling:
            return False
        return weighing.refine(Fraction(run.upper, 10**weighing.units.decimals) + Fraction(weighing.error))

    while True:
        options.polypus.log.clear()
        run = RepairSearch(weighing.problem, method, options)
        clock.on_pause = lambda: on_pause(run)  # noqa: B023
        run.run(clock, until=frees_digits)
        clock.on_pause = None
        known = [found for found in (run.witness(), best) if found is not None]
        earlier, best = best, min(known, key=lambda found: run.problem.cost(found.relations), default=None)
        run.maximal &= best is not earlier
        if best is None or (run.problem is weighing.problem and not weighing.error):
            return run, best
        if run.problem is weighing.problem:
            cost, is_proven = weighing.cost(best.relations), run.problem.cost(best.relations) <= run.lower
            is_late = clock.interrupted or clock.seconds > clock.limit / 2
            if not cost or (is_late and not is_proven):  # a new start would only lose the bound
                return run, best
            must_refine = is_proven and bool(weighing.spoilt())
            if not weighing.refine(cost, at_any_gain=must_refine):
                if must_refine:
                    raise weighing.refusal()
                return run, best

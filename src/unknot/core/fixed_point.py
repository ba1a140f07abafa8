"""The user's numbers, which may have fractions, as the integers that engines need.

A float means the decimal that it prints as. Costs are exact wherever their digits fit 62 bits together.
Otherwise they are rounded, with a bound on the error. A cost that alone exceeds a known solution's total is
as good as hard, so each much better solution frees digits, and the caller can convert and solve again.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.costs import TOP, Number
from unknot.core.errors import InputError

_NOISE = 2.0**-51  # the relative error of a few operations on floats
_ROOM = 2.0**61
# Rounding keeps this many digits of the largest total, where bounds are still exact in fixed point, or
# more if the small costs would otherwise have fewer than that many.
_TOTAL_DIGITS, _SMALL_DIGITS = 15, 10
# Converting again is worth it where the error is over this share of the cost, and falls by that factor.
_COARSE, _GAIN = 1e-10, 100
_BLOCK = 30_000  # costs at a time, so that temporary arrays stay in the processor's cache


def as_fraction(number: Any) -> Fraction:
    """Any finite number, exactly as it is meant."""
    number = number.item() if isinstance(number, np.generic) else number
    is_decimal = isinstance(number, float) and not number.is_integer()
    return Fraction(repr(number)) if is_decimal else Fraction(number)


def as_number(exact: Fraction) -> Number:
    """An integer if it is whole, as a float would lose the last digits of a large one."""
    return int(exact) if exact.denominator == 1 else float(exact)


def split(costs: Array, decimals: int = 0) -> tuple[Array, Array]:
    """The whole and the fractional part of `costs * 10^-decimals`. A hard cost keeps its sign."""
    is_hard = np.abs(costs) >= TOP
    soft = np.where(is_hard, 0, costs)
    if soft.dtype == np.float64:
        fraction, whole = np.modf(soft / 10**decimals)
    else:
        sign, unit = np.where(soft < 0, -1, 1), 10**decimals
        whole, fraction = sign * (np.abs(soft) // unit), sign * (np.abs(soft) % unit / unit)
    whole = whole.astype(np.int64)
    whole[is_hard] = np.where(costs[is_hard] < 0, -TOP, TOP)
    return whole, fraction.astype(np.float64, copy=False)


class FixedPoint(NamedTuple):
    """A solution truly costs (the sum of its `costs` + offset) / 10^decimals, give or take `error`."""

    costs: Array
    decimals: int
    offset: int
    error: float
    is_cramped: bool = False  # large costs left the small ones too few digits


def may_rescale(decimals: int, error: float, cost: int, tried_at: int) -> bool:
    """Whether to convert again now that a solution costs `cost` above the least conceivable total.

    `tried_at` is that cost at the last conversion, or else the largest total.
    """
    return error > _COARSE * cost / 10.0**decimals and cost * _GAIN <= tried_at and cost < tried_at


def is_finer(new: FixedPoint, old: FixedPoint) -> bool:
    return new.error * _GAIN <= old.error or 10 ** (new.decimals - old.decimals) >= _GAIN


def error_in_units(error: float, decimals: int) -> int:
    """A bound on rounded costs is a true bound once it is lowered by this much."""
    return math.ceil(Fraction(error) * Fraction(10) ** decimals)


def tolerance_of(error: float, cost: Number | None) -> float:
    """Rounding may flatter the answer and wrong a rival, and the cost is then shown as a float."""
    return 2 * error + math.ulp(cost or 0) if error else 0


def _fewest_decimals(fraction: Array, size: Array, least: int) -> int | None:
    """The decimals, `least` or more, that lose nothing but the noise of arithmetic, if there are any."""
    # Past 13 digits, noise alone would pass for a decimal.
    for decimals in range(max(least, 1), min(300, 13 - math.floor(math.log10(size.max())))):
        scaled = fraction * 10.0**decimals
        if (np.abs(scaled - np.rint(scaled)) <= _NOISE * 10.0**decimals * size).all():
            return decimals
    return None


def _wanted_decimals(total: float, fractional: Array) -> int:
    small = np.quantile(fractional, 0.1, method="lower")
    wanted = max(
        _TOTAL_DIGITS - 1 - math.floor(math.log10(total)),
        _SMALL_DIGITS - 1 - math.floor(math.log10(max(small, 1e-300))),
    )
    return max(0, min(wanted, 300))


class _Digits(NamedTuple):
    lift: Array  # [group] the whole number that is taken off all its costs
    wanted: int  # decimals
    fitting: int  # decimals for which the largest total leaves room
    is_enough: bool  # the wanted ones lose nothing


@dataclass(frozen=True)
class Amounts:
    """Costs to minimise, in groups. A solution pays a group's costs at most `times` times in all."""

    whole: Array  # [cost] TOP if it is hard
    fraction: Array  # [cost]
    group: Array  # [cost]
    times: Array  # [group]
    always_pays: Array  # bool[group] exactly `times` times, so that its costs can be shifted alike
    has_finer_digits: bool = False  # some fractions were not floats, so even a short one may be rounded

    def _total(self, largest: Array) -> float:
        """The most that a solution can pay, from the largest of each group."""
        return math.fsum((largest * self.times).tolist()) * (1 + _NOISE)

    def _least(self, values: Array, is_soft: Array) -> Array:
        """[group]"""
        least = np.where(self.always_pays, TOP, 0).astype(values.dtype)
        np.minimum.at(least, self.group, np.where(is_soft, values, TOP))
        return np.where(least < TOP, least, 0)

    def _affordable(self, is_soft: Array, limit: Fraction) -> Array:
        values = self.whole + self.fraction
        least = self._least(values, is_soft)
        floor = least * self.times
        noise = 4 * _NOISE * (np.abs(floor).sum() + abs(float(limit)))
        slack = float(limit) - math.fsum(floor.tolist()) + noise
        return np.asarray(is_soft & (values - least[self.group] <= slack))

    def _blocks(self, is_soft: Array, lift: Array) -> Iterator[tuple[slice, Array, Array]]:
        """Runs of costs, with their shifted whole parts and their fractions. Both are 0 for a hard one."""
        for first in range(0, len(self.whole), _BLOCK):
            run = slice(first, first + _BLOCK)
            yield (
                run,
                (self.whole[run] - lift[self.group[run]]) * is_soft[run],
                self.fraction[run] * is_soft[run],
            )

    def _digits(self, is_soft: Array) -> _Digits:
        lift, largest = self._least(self.whole, is_soft) * self.always_pays, np.zeros(len(self.times))
        exact: int | None = 0
        sample = []
        for run, whole, fraction in self._blocks(is_soft, lift):
            sizes, has_fraction = np.abs(whole + fraction), fraction != 0
            np.maximum.at(largest, self.group[run], sizes)
            sample.append(sizes[has_fraction][:: len(self.whole) // _BLOCK + 1])
            if exact is not None and has_fraction.any():
                given = np.abs(self.whole[run] + fraction)[has_fraction]
                exact = _fewest_decimals(fraction[has_fraction], given, exact)
        total = self._total(largest)
        wanted = _wanted_decimals(total, np.concatenate(sample)) if exact is None else exact
        fitting = max(0, math.floor(math.log10(_ROOM) - math.log10(total))) if total else 0
        return _Digits(lift, wanted, fitting, exact is not None)

    def _errors(self, run: slice, fraction: Array, digits: Array, decimals: int) -> Array:
        scale, given = 10.0**decimals, self.whole[run] + fraction
        is_exact = fraction == 0
        if decimals <= 22 and not self.has_finer_digits:
            # Division is correctly rounded here, so it tells whether the float prints as this decimal.
            printed = self.whole[run] * scale + digits
            is_exact |= (np.abs(printed) < 1e15) & (printed / scale == given)
        return np.where(is_exact, 0, np.abs(digits / scale - fraction) + 2 * _NOISE * np.abs(given))

    def fixed_point(self, limit: Fraction | None = None) -> FixedPoint:
        """If digits are short, costs that no solution of total `limit` or less can pay become hard."""
        is_soft = self.whole < TOP
        lift, wanted, fitting, is_enough = self._digits(is_soft)
        if limit is not None and (wanted > fitting or not fitting or not is_enough):
            is_soft = self._affordable(is_soft, limit)
            lift, wanted, fitting, _ = self._digits(is_soft)
        decimals, costs, errors = min(wanted, fitting), np.empty_like(self.whole), np.zeros(len(self.times))
        for run, whole, fraction in self._blocks(is_soft, lift):
            if whole.max() >= TOP:
                raise InputError("two costs of one function differ by 2^62 or more: scale them down")
            digits = np.rint(fraction * 10.0**decimals)
            costs[run] = np.where(
                is_soft[run], whole * 10 ** min(decimals, 18) + digits.astype(np.int64), TOP
            )
            np.maximum.at(errors, self.group[run], self._errors(run, fraction, digits, decimals))
        offset = sum(least * times for least, times in zip(lift.tolist(), self.times.tolist()))
        return FixedPoint(costs, decimals, offset * 10**decimals, self._total(errors), decimals < wanted)

"""The user's costs, which may be fractional or infinite, as exact integers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from unknot.core.arrays import Array
from unknot.core.costs import FORBIDDEN
from unknot.core.errors import InputError

_TOO_LARGE = "a cost must lie between -2^62 and 2^62; for a hard constraint use unknot.FORBIDDEN"


def exact(costs: ArrayLike) -> Array:
    """A copy as int64 with FORBIDDEN, or, where a cost has a fraction, as float64 with infinity."""
    try:
        given = np.array(costs)
        if given.dtype.kind not in "biufO":
            raise TypeError
        rough = given.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError("costs must be numbers, in rows of equal length") from None
    if given.dtype.kind in "bi" and -FORBIDDEN < given.min(initial=0) <= given.max(initial=0) <= FORBIDDEN:
        return given.astype(np.int64)
    if np.isnan(rough).any():
        raise InputError("a cost is NaN")
    hard = np.isinf(rough) | (rough == float(FORBIDDEN))
    soft = np.where(hard, 0, rough)
    if np.abs(soft).max(initial=0) >= float(FORBIDDEN):
        raise InputError(_TOO_LARGE)
    if (soft != np.rint(soft)).any():
        return np.where(hard, np.where(rough == -np.inf, -np.inf, np.inf), rough)
    if np.abs(soft).max(initial=0) >= 2**53:  # an infinity beside them may have turned integers into floats
        soft = np.where(hard, 0, np.array(costs, object))
    return np.where(hard, np.where(rough == -np.inf, -FORBIDDEN, FORBIDDEN), soft.astype(np.int64))


def decimals_needed(tables: Sequence[Array]) -> int:
    """The fewest decimal places that lose nothing, or else as many as leave the largest total 15 digits."""
    fractional = [table[np.isfinite(table)] for table in tables if table.dtype == np.float64]
    if not fractional:
        return 0
    total = sum(float(np.abs(table[np.abs(table) < FORBIDDEN]).max(initial=0)) for table in tables)
    most, costs = max(0, min(300, 14 - int(np.floor(np.log10(total))))), np.concatenate(fractional)
    for decimals in range(most):
        scaled = costs * 10.0**decimals
        if (np.abs(scaled - np.rint(scaled)) <= 4e-16 * np.abs(scaled)).all():
            return decimals
    return most


def to_integers(costs: Array, decimals: int, sign: int) -> Array:
    """sign * costs * 10^decimals. Where the best is the largest, either infinity forbids."""
    is_float = costs.dtype == np.float64
    if not is_float and not decimals and sign > 0 and costs.min(initial=0) > -FORBIDDEN:
        return costs
    hard = np.abs(costs) >= FORBIDDEN
    if sign > 0 and (costs[hard] < 0).any():
        raise InputError("a cost is minus infinity, so there is no least total")
    soft = np.where(hard, 0, costs)
    if float(np.abs(soft).max(initial=0)) * 10.0**decimals >= FORBIDDEN:
        raise InputError(_TOO_LARGE)
    scaled = np.rint(soft * 10.0**decimals).astype(np.int64) if is_float else soft * 10 ** min(decimals, 18)
    return np.where(hard, FORBIDDEN, sign * scaled)

"""How far one relation is from another, so that a repair changes as little meaning as it can."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from unknot.core.arrays import Array
from unknot.qualitative.calculi.calculus import Calculus, members


@lru_cache(maxsize=256)
def _distances(calculus: Calculus, base: int) -> Array:
    """On a line, the steps that end points must take. Elsewhere, how differently two relations compose."""
    if calculus.signs is not None:
        return np.asarray(np.abs(calculus.signs - calculus.signs[base]).sum(axis=(1, 2)))
    table = calculus.composition
    return np.asarray((table != table[base]).sum(axis=(1, 2)) + (table != table[:, [base]]).sum(axis=(0, 2)))


def nearest_first(calculus: Calculus, old: int, candidates: Iterable[int]) -> list[int]:
    """Among equally near relations, the one that says most comes first."""
    away = np.min(
        [_distances(calculus, base) for base in members(old or calculus.universal)], axis=0
    ).tolist()
    return sorted(candidates, key=lambda new: (min(away[base] for base in members(new)), new.bit_count()))

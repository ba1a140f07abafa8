"""Fixed point against exact fractions."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from unknot.core import fixed_point
from unknot.core.costs import TOP
from unknot.core.errors import WrongAnswerError
from unknot.core.fixed_point import Amounts, as_fraction, split
from unknot.core.incumbent import Incumbent


def amounts(rows):
    group = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    ones = np.ones(len(rows), int)
    return Amounts(*split(np.concatenate(rows)), group, ones, ones > 0)


def test_decimals_beside_a_large_cost_are_exact():
    fixed = amounts([[0.4, 0.1, 1e15]]).fixed_point()
    assert (fixed.costs.tolist(), fixed.decimals, fixed.error) == ([4, 1, 10**16], 1, 0)


def test_a_known_total_frees_the_digits():
    costs = amounts([[0.04, 0.01, 1e18]])
    assert costs.fixed_point().error >= 0.04
    fixed = costs.fixed_point(Fraction(1))
    assert (fixed.costs.tolist(), fixed.decimals, fixed.error) == ([4, 1, TOP], 2, 0)


@pytest.mark.parametrize("seed", range(300))
def test_the_error_bounds_every_total_under_the_limit(seed, monkeypatch):
    monkeypatch.setattr(fixed_point, "_BLOCK", 2 + seed % 10)
    rng = random.Random(seed)

    def cost():
        size = rng.choice([1, -1]) * rng.random() * 10 ** rng.choice([-25, -3, 0, 0, 0, 6, 12, 17])
        return round(size, 2) if seed % 3 == 0 else size

    rows = [[cost() for _ in range(3)] for _ in range(3)]
    totals = {
        picks: sum(as_fraction(row[k]) for row, k in zip(rows, picks))
        for picks in product(range(3), repeat=3)
    }
    limit = rng.choice([None, *sorted(totals.values())[:3]])
    fixed = amounts(rows).fixed_point(limit)
    for picks, total in totals.items():
        paid = fixed.costs.reshape(3, 3)[range(3), picks].tolist()
        if TOP in paid:
            assert total > limit
        else:
            assert abs(Fraction(sum(paid) + fixed.offset, 10**fixed.decimals) - total) <= fixed.error


def test_a_cost_below_a_proven_bound_is_a_fault():
    best = Incumbent(10)
    best.prove(5)
    with pytest.raises(WrongAnswerError, match="below the proven bound 5"):
        best.offer(4, "solution")

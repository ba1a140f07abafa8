"""The derived tables and classes, against real intervals, points and sets."""

from itertools import product

import numpy as np
import pytest

from unknot.qualitative.calculus import members
from unknot.qualitative.definitions import BUILT_IN, built_in


def allen(x, y):
    (a, b), (c, d) = x, y
    tests = {"before": b < c, "meets": b == c, "overlaps": a < c < b < d, "starts": a == c and b < d}
    tests |= {"during": c < a and b < d, "finishes": c < a and b == d, "equals": x == y}
    converses = {"before": "after", "meets": "met_by", "overlaps": "overlapped_by", "starts": "started_by"}
    converses |= {"during": "contains", "finishes": "finished_by"}
    return next((name for name, holds in tests.items() if holds), None) or converses[allen(y, x)]


def rcc8(x, y):
    """Regions are sets of closed unit segments."""

    def around(region):
        return {cell + step for cell in region for step in (-1, 0, 1)}

    if x < y or y < x:
        return ("NTPP" if around(min(x, y)) <= max(x, y) else "TPP") + "I" * (y < x)
    return "EQ" if x == y else "PO" if x & y else "EC" if around(x) & y else "DC"


def subsets(size):
    return [frozenset(members(mask)) for mask in range(1, 1 << size)]


def cardinal(x, y):
    return ("N" * (x[1] > y[1]) + "S" * (x[1] < y[1]) + "E" * (x[0] > y[0]) + "W" * (x[0] < y[0])) or "EQ"


MODELS = {
    "allen": (allen, [(a, b) for a in range(7) for b in range(a + 1, 7)]),
    "point": (lambda x, y: "before" if x < y else "after" if x > y else "equals", range(4)),
    "rcc8": (rcc8, subsets(7)),
    "rcc5": (
        lambda x, y: "PP" if x < y else "PPI" if x > y else "EQ" if x == y else "PO" if x & y else "DR",
        subsets(5),
    ),
    "cardinal": (cardinal, list(product(range(4), repeat=2))),
}


@pytest.mark.parametrize("name", BUILT_IN)
def test_tables_hold_exactly_the_triples_that_real_things_show(name):
    calculus, (relate, things) = built_in(name), MODELS[name]
    base = np.array([[calculus.bases.index(relate(x, y)) for y in things] for x in things])
    seen = np.zeros_like(calculus.composition)
    seen[base[:, :, None], base[None], base[:, None]] = True
    assert (seen == calculus.composition).all()
    assert (np.array(calculus.converses)[base] == base.T).all()
    assert (base.diagonal() == calculus.identity).all()


@pytest.mark.parametrize(("name", "size"), list(zip(BUILT_IN, (868, 8, 148, 28, 142))))
def test_tractable_classes_have_the_published_size_and_are_closed(name, size):
    calculus = built_in(name)
    relations, bases = np.flatnonzero(calculus.tractable), np.arange(len(calculus.bases))
    has = relations[:, None] >> bases & 1
    composed = np.einsum("ia,jb,abc->ijc", has, has, calculus.composition.astype(float), optimize=True) > 0
    assert len(relations) == size
    assert calculus.tractable[composed @ (1 << bases)].all()
    assert calculus.tractable[relations[:, None] & relations].all()
    assert all(calculus.tractable[calculus.converse(int(relation))] for relation in relations)

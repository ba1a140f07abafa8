"""The derived tables and classes, against real intervals, points and sets."""

import numpy as np
import pytest
from oracles.calculi import MODELS

from unknot.qualitative.calculi.builtin import BUILT_IN, built_in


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

"""What a link says, as clauses over atoms. An atom is one bit, and bounds the difference of two points.

Where a node may have no extent, a relation means only what its name says of the end points: `meets` that one
end is the other's start, `during` that both points lie strictly within. So an instant may have two relations.
"""

from functools import cache, lru_cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.qualitative.calculi.calculus import Calculus, members
from unknot.qualitative.implicates import largest_outside
from unknot.qualitative.model.bounds import Needs

# (p, q, strict): point p of the link's four is at or before q, or before it. Two more atoms are its bound's.
ORDER = [(p, q, strict) for p, q in permutations(range(4), 2) for strict in (False, True)]
LEAST, GREATEST, ATOMS = len(ORDER), len(ORDER) + 1, len(ORDER) + 2
EVERY_ATOM = (1 << ATOMS) - 1
# What is known of a link's nodes before the link is.
SOURCE_LASTS, TARGET_LASTS, IS_LOOP = 1, 2, 4

# Every order of the points of two nodes. Sets of them are bit masks.
_SHAPES = sorted(
    {
        tuple(sorted(set(points)).index(point) for point in points)
        for points in product(range(4), repeat=4)
        if points[0] <= points[1] and points[2] <= points[3]
    }
)
_HOLDS = [
    sum(1 << k for k, shape in enumerate(_SHAPES) if shape[p] + strict <= shape[q]) for p, q, strict in ORDER
]


class Form(NamedTuple):
    units: int  # the atoms that must all hold
    clauses: tuple[int, ...]  # of each, one atom must hold. An empty one says that the link cannot.


def _where(*atoms: tuple[int, int, bool]) -> int:
    shapes = (1 << len(_SHAPES)) - 1
    for atom in atoms:
        shapes &= _HOLDS[ORDER.index(atom)]
    return shapes


_SOURCE_LASTS, _TARGET_LASTS = _where((0, 1, True)), _where((2, 3, True))
_INSTANT_SOURCE, _INSTANT_TARGET = _where((1, 0, False)), _where((3, 2, False))


def _in_order(p: int, q: int, sign: int) -> int:
    return (
        _where((p, q, False), (q, p, False))
        if sign == 0
        else _where((p, q, True) if sign < 0 else (q, p, True))
    )


@lru_cache(maxsize=2)
def _meanings(calculus: Calculus) -> list[int]:
    """The shapes of each base relation."""
    assert calculus.signs is not None
    meanings = []
    for signs in calculus.signs:
        pairs = list(np.ndindex(signs.shape))
        # The two relations in which nodes touch say nothing but that. The others compare like with like.
        touching = [(p, q) for p, q in pairs if p != q and signs[p, q] == 0]
        is_inside = len(signs) == 2 and signs[0, 0] * signs[1, 1] <= 0
        shapes = _where()
        for p, q in touching or [(p, q) for p, q in pairs if p == q or not is_inside]:
            shapes &= _in_order(p, 2 + q, signs[p, q])
        meanings.append(shapes)
    return meanings


def _possible(calculus: Calculus, known: int) -> int:
    shapes = _INSTANT_SOURCE & _INSTANT_TARGET if calculus.name == "point" else _where()
    for flag, having in ((SOURCE_LASTS, _SOURCE_LASTS), (TARGET_LASTS, _TARGET_LASTS)):
        shapes &= having if known & flag else shapes
    return shapes & _in_order(0, 2, 0) & _in_order(1, 3, 0) if known & IS_LOOP else shapes


@cache
def _describing(shapes: int, possible: int) -> tuple[int, int]:
    """Few atoms that say all that atoms can say of these shapes, and the shapes that they allow."""

    def allowed(atoms: list[int]) -> int:
        return possible & _where(*(ORDER[atom] for atom in atoms))

    atoms = [atom for atom, holding in enumerate(_HOLDS) if not shapes & ~holding]
    hull = allowed(atoms)
    # Loose atoms go first, and of the others those that join a start to an end, as most follow from the rest.
    for atom in sorted(atoms, key=lambda atom: (ORDER[atom][2], ORDER[atom][0] % 2 == ORDER[atom][1] % 2)):
        fewer = [other for other in atoms if other != atom]
        atoms = fewer if allowed(fewer) == hull else atoms
    return sum(1 << atom for atom in atoms), hull


@cache
def _convex(possible: int) -> Array:
    """The sets of shapes that a conjunction of atoms defines, the empty one aside."""
    found = {possible}
    for holding in _HOLDS:
        found |= {shapes & holding for shapes in found}
    return np.array(sorted(found - {0}))


@cache
def _denying(shapes: int, possible: int) -> int:
    denials = (ORDER[atom] for atom in members(_describing(shapes, possible)[0]))
    return sum(1 << ORDER.index((q, p, not strict)) for p, q, strict in denials)


@lru_cache(maxsize=1 << 15)
def form_of(calculus: Calculus, relation: int, needs: int, known: int) -> Form:
    possible, shapes = _possible(calculus, known), 0
    for base in members(relation):
        shapes |= _meanings(calculus)[base] & possible
    for need, having in zip(Needs, (_SOURCE_LASTS & _TARGET_LASTS, _INSTANT_SOURCE, _INSTANT_TARGET)):
        shapes &= having if needs & need else shapes
    if not shapes:
        return Form(0, (0,))
    units, hull = _describing(shapes, possible)
    if hull == shapes:
        return Form(units, ())
    convex = _convex(possible)
    outside = convex[largest_outside(convex, np.array([shapes]))[1]].tolist()
    return Form(units, tuple(_denying(part, possible) for part in outside if part & hull))


def bases_holding(calculus: Calculus, atoms: Array) -> Array:
    """The base relations that hold in a solution, from all the atoms that are true in it."""
    relations = np.zeros(len(atoms), np.int64)
    for base in range(len(calculus.bases)):
        units = form_of(calculus, 1 << base, 0, 0).units
        relations |= (atoms & units == units).astype(np.int64) << base
    return relations

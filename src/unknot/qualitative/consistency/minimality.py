"""Where closure leaves only relations that some solution has.

That is far less often than closure decides consistency. It holds in a distributive subalgebra (Long and
Li 2015), also on a chordal graph: convex relations of points, intervals and directions are in one, and so are
the base relations of each built-in calculus. A subalgebra is distributive just if it has Helly's property.
"""

from functools import lru_cache

import numpy as np

from unknot.core.arrays import Array
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.calculi.planes import algebra_of, base_compositions

# No distributive subalgebra of a built-in calculus is larger. Allen's convex relations are 82.
_MAX_RELATIONS = 100


def _subalgebra(calculus: Calculus, relations: Array) -> Array | None:
    """These and the base relations, closed under converse, composition and intersection, unless too many."""
    bits, converse = 1 << np.arange(len(calculus.bases)), algebra_of(calculus).converse[0]
    relations = np.union1d(relations, [*bits, calculus.universal])
    while len(relations) <= _MAX_RELATIONS:
        has = relations[:, None] & bits != 0
        composed = np.bitwise_or.reduce(has[:, :, None] * base_compositions(calculus)[:, relations], axis=1)
        new = np.concatenate((composed, relations[:, None] & relations, converse[relations]), axis=None)
        if len(larger := np.unique(new[new != 0])) == len(relations):
            return relations
        relations = larger
    return None


@lru_cache(maxsize=256)
def distributive_around(calculus: Calculus, generators: frozenset[int]) -> frozenset[int] | None:
    """The least subalgebra with these relations, none of them empty, if it is distributive."""
    if not calculus.decided_by_closure or len(generators) > _MAX_RELATIONS:
        return None
    if (relations := _subalgebra(calculus, np.array(list(generators), np.int64))) is None:
        return None
    # Helly's property: three relations that meet in pairs have a base relation in common.
    common = (relations[:, None] & relations).astype(np.uint16)
    meet = common != 0
    meet_in_pairs = meet[:, :, None] & meet[:, None, :] & meet
    is_helly = (common[:, :, None] & common[:, None, :])[meet_in_pairs].all()
    return frozenset(relations.tolist()) if is_helly else None


def closure_is_minimal(calculus: Calculus, closed: Array) -> bool:
    """From the relations of a closed network, none of them empty."""
    if not calculus.decided_by_closure:
        return False
    used = np.flatnonzero(np.bincount(closed[:, 0]))
    return distributive_around(calculus, frozenset(used.tolist())) is not None

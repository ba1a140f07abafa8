"""A label as clauses: each largest convex relation outside it is denied by one, a prime implicate."""

import numpy as np

from unknot.core.arrays import Array


def largest_outside(convex: Array, labels: Array) -> tuple[Array, ...]:
    """Pairs of a position in `labels` and one in `convex`. Both hold sets as bit masks."""
    outside = labels[:, None] & convex == 0
    used = np.flatnonzero(outside.any(axis=0))
    outside, convex = outside[:, used], convex[used]
    within_other = (convex[:, None] & ~convex == 0) & (convex[:, None] != convex)
    label, which = np.nonzero(outside & (outside.astype(np.float32) @ within_other.T == 0))
    return label, used[which]

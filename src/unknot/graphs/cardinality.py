"""Maximum cardinality search: the next vertex is one with the most neighbours already visited."""

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.jit.compiler import kernel

_LEVELS = 8  # more visited neighbours than this make no difference


@kernel
def _search(start: Array, neighbours: Array, queues: Array, count: Array, rank: Array) -> None:
    """A vertex joins the queue of each count that it reaches."""
    first, last, level = np.zeros(_LEVELS, np.int64), np.zeros(_LEVELS, np.int64), 0
    last[0] = len(rank)
    for visited in range(len(rank)):
        while first[level] == last[level] or rank[queues[level, first[level]]] >= 0:
            if first[level] == last[level]:
                level -= 1
            else:
                first[level] += 1
        vertex = queues[level, first[level]]
        rank[vertex] = visited
        for other in neighbours[start[vertex] : start[vertex + 1]]:
            if rank[other] < 0 and count[other] + 1 < _LEVELS:
                count[other] += 1
                queues[count[other], last[count[other]]] = other
                last[count[other]] += 1
                level = max(level, count[other])


def cardinality_ranks(size: int, tails: Array, heads: Array) -> Array:
    """Each vertex's place in the search, which starts at one of the highest degree."""
    start, ends = group_by(np.concatenate((tails, heads)), size)
    queues, rank = zeros((_LEVELS, size)), np.full(size, -1)
    queues[0] = np.argsort(-np.diff(start), kind="stable")
    _search(start, np.concatenate((heads, tails))[ends], queues, zeros(size), rank)
    return rank

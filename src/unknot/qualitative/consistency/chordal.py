"""The graph on which closure runs, stored so that 32 triangles are revised at once.

For a calculus with the patchwork property, a chordal completion of the links is enough; otherwise
the graph is complete. Nodes are renumbered so that neighbours tend to share a tile of 32 numbers. A
node has a row of cells for each tile in which it has a neighbour, so a sparse network stays sparse.
"""

import numpy as np

from unknot.core.arrays import Array, group_by, owners, zeros
from unknot.core.clock import Task
from unknot.core.errors import InputError
from unknot.graphs.elimination import Elimination, eliminate
from unknot.jit.compiler import kernel
from unknot.jit.state import State
from unknot.qualitative.problem import Problem

TILE = 32
# Closure needs about 200 bytes for each edge of the completion.
MAX_EDGES = 6_000_000


class TooDenseError(InputError):
    def __init__(self) -> None:
        super().__init__(f"closing this network would need more than {MAX_EDGES:,} pairs of nodes")


class Completion(State):
    """Edge e has the arcs 2e, from its lower node to its higher one, and 2e + 1 back."""

    place: Array  # [node] its number here
    tail: Array  # [arc]
    cell: Array  # [arc] row * TILE + lane
    arc: Array  # [cell] or -1
    row_start: Array  # [place + 1] a node's rows, in order of tile
    row_tile: Array

    def arcs_between(self, source: Array, target: Array) -> Array:
        """The arcs that join these nodes, all of which must be neighbours."""
        tail, head = self.place[source], self.place[target]
        tiles = len(self.place) // TILE + 1
        rows = np.searchsorted(owners(self.row_start) * tiles + self.row_tile, tail * tiles + head // TILE)
        return np.asarray(self.arc[rows * TILE + head % TILE], np.int64)

    def pairs(self) -> tuple[Array, Array]:
        """The two nodes of each edge."""
        nodes = np.argsort(self.place)[self.tail]
        return nodes[0::2], nodes[1::2]


@kernel
def _postorder(
    order: Array, start: Array, later: Array, step_of: Array, scratch: Array, place: Array
) -> None:
    """Number each subtree of the elimination tree consecutively."""
    parent, size, end = scratch[0], scratch[1], scratch[2]
    root = len(order)
    for step in range(root):
        parent[step] = root
        for at in range(start[step], start[step + 1]):
            parent[step] = min(parent[step], step_of[later[at]])
        size[step] += 1
        size[parent[step]] += size[step]
    end[root] = root
    for step in range(root - 1, -1, -1):
        end[step] = place[order[step]] = end[parent[step]] - 1
        end[parent[step]] -= size[step]


def _lay_out(place: Array, first: Array, second: Array) -> Completion:
    tail = np.sort(np.column_stack((place[first], place[second])), axis=1)
    head, tail = tail[:, ::-1].ravel(), tail.ravel()
    tiles = len(place) // TILE + 1
    rows, row_of = np.unique(tail * tiles + head // TILE, return_inverse=True)
    cell = row_of * TILE + head % TILE
    arc = np.full(len(rows) * TILE, -1, np.int32)
    arc[cell] = np.arange(len(cell))
    return Completion(
        place=place,
        tail=tail.astype(np.int32),
        cell=cell.astype(np.int32),
        arc=arc,
        row_start=group_by(rows // tiles, len(place))[0],
        row_tile=(rows % tiles).astype(np.int32),
    )


def all_pairs(size: int) -> tuple[Array, Array]:
    if size * (size - 1) // 2 > MAX_EDGES:
        raise TooDenseError
    first, second = np.triu_indices(size, 1)
    return first, second


def chordal(problem: Problem) -> Task[Elimination]:
    elimination = yield from eliminate(problem.size, problem.source, problem.target, MAX_EDGES)
    if elimination is None:
        raise TooDenseError
    return elimination


def complete(problem: Problem, every_pair: bool = False) -> Task[Completion]:
    size = problem.size
    if every_pair or not problem.calculus.decided_by_closure:
        return _lay_out(np.arange(size), *all_pairs(size))
    order, start, later = yield from chordal(problem)
    place = zeros(size)
    _postorder(order, start, later, np.argsort(order), zeros((3, size + 1)), place)
    return _lay_out(place, order[owners(start)], later)

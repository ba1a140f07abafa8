"""The relations of all pairs of nodes, narrowed one link at a time, and widened again in reverse order.

A link from x to y narrows the pair (i, j) only if it narrows both (i, y) and (x, j), as with shortest paths.
In a distributive subalgebra that one pass leaves just the relations that some solution has. Otherwise it may
leave too many.
"""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.errors import InputError
from unknot.jit.compiler import inline, kernel, signed
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.calculi.planes import PLANE, algebra_of, base_compositions

MAX_NODES = 10_000


@inline
def _compose(table: Array, left: int, right: int) -> int:
    result, base = signed(0), signed(0)
    while left:
        if left & 1:
            result |= signed(table[base, right])
        left, base = left >> 1, base + 1
    return result


@kernel
def _narrow(
    cells: Array, table: Array, converse: Array, x: int, y: int, relation: int, sides: Array, trail: Array
) -> int:
    """Return the entries added to the trail. If it may lack room, do nothing and return minus the need."""
    leading = following = 0
    for node in range(sides.shape[1]):
        from_x, from_y = signed(cells[x, node]), signed(cells[y, node])
        narrowed = from_y & _compose(table, signed(converse[relation]), from_x)
        if narrowed != from_y:
            sides[0, leading], sides[1, leading], leading = node, converse[narrowed], leading + 1
        if from_x & ~_compose(table, relation, from_y):
            sides[2, following], sides[3, following], following = node, from_y, following + 1
    if leading * following > len(trail):
        return -leading * following
    used = 0
    for a in range(leading):
        for b in range(following):
            i, j = sides[0, a], sides[2, b]
            old = signed(cells[i, j])
            new = old & _compose(table, sides[1, a], sides[3, b])
            if new != old:
                cells[i, j], cells[j, i] = new, converse[new]
                trail[used], used = (i << 14 | j) << 32 | old << 16 | new, used + 1
    return used


@kernel
def _widen(cells: Array, converse: Array, trail: Array) -> None:
    for entry in trail[::-1]:
        i, j, old = entry >> 46, entry >> 32 & 0x3FFF, entry >> 16 & 0xFFFF
        cells[i, j], cells[j, i] = old, converse[old]


@kernel
def _compose_through(cells: Array, table: Array, converse: Array, x: int, y: int, allowed: Array) -> None:
    for node in range(len(allowed)):
        allowed[node] = _compose(table, signed(cells[x, node]), signed(converse[cells[y, node]]))


def narrowed_pairs(changes: Array) -> tuple[Array, Array, Array]:
    """The two nodes and the new relation of each change. A pair may come twice, the narrower last."""
    return changes >> 46, changes >> 32 & 0x3FFF, changes & 0xFFFF


class RelationMatrix:
    def __init__(self, calculus: Calculus, size: int) -> None:
        if len(calculus.bases) > PLANE:
            raise InputError(f"the limit here is {PLANE} base relations, and {calculus.name} has more")
        self._calculus, self.size = calculus, 0
        self._table, self._converse = base_compositions(calculus), algebra_of(calculus).converse[0]
        self.cells, self._trail = np.empty((0, 0), np.uint16), np.empty(1000, np.int64)
        self.grow(size)

    def grow(self, size: int) -> None:
        if size > MAX_NODES:
            raise InputError(f"the limit here is {MAX_NODES:,} nodes that are linked to one another")
        if size > (room := len(self.cells)):
            cells = np.full(
                (min(MAX_NODES, max(size, room * 3 // 2)),) * 2, self._calculus.universal, np.uint16
            )
            np.fill_diagonal(cells, 1 << self._calculus.identity)
            cells[:room, :room], self.cells = self.cells, cells
        self.size, self._sides = size, np.empty((4, size), np.int64)

    def narrow(self, x: int, y: int, relation: int) -> Array:
        """Return the changes. The relation must be able to hold."""
        while (
            used := _narrow(self.cells, self._table, self._converse, x, y, relation, self._sides, self._trail)
        ) < 0:
            self._trail = np.empty(-used, np.int64)
        return self._trail[:used].copy()

    def widen(self, changes: Array) -> None:
        """Undo the last changes."""
        _widen(self.cells, self._converse, changes)

    def through_each(self, x: int, y: int) -> Array:
        """[node] what the way through it leaves for two other nodes."""
        allowed = np.empty(self.size, np.uint16)
        _compose_through(self.cells, self._table, self._converse, x, y, allowed)
        allowed[x] = allowed[y] = self._calculus.universal
        return allowed

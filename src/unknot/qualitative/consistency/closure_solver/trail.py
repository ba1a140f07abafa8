"""The complete solver's state: what is still possible, and why each possibility was removed.

A variable is one plane of one edge, or a link's selector, whose two values are KEPT and DROPPED.
Selectors past the last link are plain Booleans, for clauses that the caller adds.
The only change is to remove values, and the only conflict is an edge or selector with none left.
"""

from unknot.core.arrays import Array
from unknot.jit.compiler import helper, inline
from unknot.jit.simd import count_bits
from unknot.jit.state import State
from unknot.qualitative.calculi.planes import Algebra
from unknot.qualitative.consistency.chordal import TILE, Completion

KEPT, DROPPED = 1, 2
# The columns of a trail entry.
VARIABLE, REMOVED, PREVIOUS, LEVEL, REASON, FIRST, SECOND, NEEDED = range(8)
# Reasons, with what FIRST and SECOND hold.
CHOSEN = 0  # a decision or an assumption
TRIANGLE = 1  # the two arcs that were composed
LABEL = 2  # the kept link
RULED_OUT = 3  # the link, none of whose relations is left
CLAUSE = 4  # the learnt clause, and the variable of the literal that it forced
# Edges wait for revision in this many queues, the most restrictive relations first.
QUEUES = 4


class Clauses(State):
    """Learnt clauses. A literal says that a variable takes one of the values in a mask."""

    count: int = 0
    start: Array
    variable: Array
    mask: Array
    lbd: Array  # [clause] the number of levels among its literals when it was learnt
    watchers: Array  # [variable] the first watch, or -1; watch 2c + k is on literal k of clause c
    next_watch: Array


class Store(State):
    algebra: Algebra
    graph: Completion
    clauses: Clauses
    selectors: int  # the variable of link 0's selector
    domain: Array  # [variable]
    root: Array  # [variable] its domain at level 0
    cells: (
        Array  # int16[row, plane, lane]: the edges' domains again, both ways round; 0 where there is no edge
    )

    link_edge: Array
    link_label: Array  # [link, plane] along the edge's first arc
    edge_links_start: Array
    edge_links: Array

    trail: Array  # int32[entry, column]
    last_entry: Array  # [variable] or -1
    size: int = 0
    propagated: int = 0
    level: int = 0
    base: int = 0  # levels up to this one hold assumptions
    level_start: Array  # [level] the trail's size when the next level began

    queue: Array  # [queue, position] rings of edges
    queue_ends: Array  # [queue, (head, tail)]
    waiting: Array  # [edge] a bit for each queue that holds it, and bit QUEUES while it is unrevised

    may_drop: int  # a link that is not assumed holds or is dropped, rather than being ignored

    rows: Array  # scratch: int16[side, result plane, base]
    masks: Array  # scratch: [2, plane]
    work: int = 0


@inline
def is_empty(store: Store, variable: int) -> bool:
    """Whether nothing is left of the selector, or of any plane of the edge."""
    planes = store.algebra.planes
    if planes == 1 or variable >= store.selectors:
        return bool(store.domain[variable] == 0)
    left = 0
    for plane in range(planes):
        left |= store.domain[variable - variable % planes + plane]
    return left == 0


@inline
def write(store: Store, variable: int, mask: int) -> None:
    store.domain[variable] = mask
    if variable < store.selectors:
        planes = store.algebra.planes
        edge, plane = variable // planes, variable % planes
        forward, backward = store.graph.cell[2 * edge], store.graph.cell[2 * edge + 1]
        store.cells[(forward // TILE * planes + plane) * TILE + forward % TILE] = mask
        conversed = store.algebra.converse[plane, mask]
        store.cells[(backward // TILE * planes + plane) * TILE + backward % TILE] = conversed


@inline
def _enqueue(store: Store, edge: int, mask: int) -> None:
    which = min(QUEUES - 1, count_bits(mask) // 2)
    if not store.waiting[edge] >> which & 1:
        store.queue[which, store.queue_ends[which, 1] & (store.queue.shape[1] - 1)] = edge
        store.queue_ends[which, 1] += 1
    store.waiting[edge] |= 1 << which | 1 << QUEUES


@inline
def next_edge(store: Store) -> int:
    """The edge to revise next, or -1."""
    for which in range(QUEUES):
        while store.queue_ends[which, 0] < store.queue_ends[which, 1]:
            edge = store.queue[which, store.queue_ends[which, 0] & (store.queue.shape[1] - 1)]
            store.queue_ends[which, 0] += 1
            unrevised = store.waiting[edge] >> QUEUES
            store.waiting[edge] &= ~(1 << which | 1 << QUEUES)
            if unrevised:
                return int(edge)
    return -1


@inline
def narrow(store: Store, variable: int, mask: int, reason: int, first: int, second: int) -> bool:
    """Keep only the values in `mask`. Return False on a conflict, which is then the last trail entry."""
    removed = store.domain[variable] & ~mask
    if removed == 0:
        return True
    left = store.domain[variable] & mask
    write(store, variable, left)
    trail, entry = store.trail, store.size
    trail[entry, VARIABLE], trail[entry, REMOVED], trail[entry, LEVEL] = variable, removed, store.level
    trail[entry, REASON], trail[entry, FIRST], trail[entry, SECOND] = reason, first, second
    trail[entry, PREVIOUS], trail[entry, NEEDED] = store.last_entry[variable], 0
    store.size = entry + 1
    if store.level:
        store.last_entry[variable] = entry
    else:
        store.root[variable] = left
    if variable < store.selectors:
        _enqueue(store, variable // store.algebra.planes, left)
    return not is_empty(store, variable)


@inline
def open_level(store: Store) -> None:
    store.level_start[store.level] = store.size
    store.level += 1


@helper
def undo_to(store: Store, level: int) -> None:
    while next_edge(store) >= 0:
        pass
    if level >= store.level:
        return
    size = store.level_start[level]
    for entry in range(store.size - 1, size - 1, -1):
        variable = store.trail[entry, VARIABLE]
        write(store, variable, store.domain[variable] | store.trail[entry, REMOVED])
        store.last_entry[variable] = store.trail[entry, PREVIOUS]
    store.work += 5 * (store.size - size)
    store.size = store.propagated = size
    store.level = level

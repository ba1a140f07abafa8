"""Propagation: algebraic closure, links and clauses."""

from unknot.core.arrays import Array
from unknot.jit.compiler import helper, inline
from unknot.jit.simd import bits, filled, first_bit, load, select
from unknot.jit.simd import store as store_vector
from unknot.qualitative.calculi.planes import PLANE, composed
from unknot.qualitative.consistency.chordal import TILE
from unknot.qualitative.consistency.closure_solver.trail import (
    CLAUSE,
    DROPPED,
    KEPT,
    LABEL,
    RULED_OUT,
    TRIANGLE,
    VARIABLE,
    Store,
    narrow,
    next_edge,
)

CLOSED, CONFLICT, UNFINISHED = range(3)


@inline
def _prepare(store: Store, edge: int) -> None:
    """Compose the edge's relation, each way round, with every base relation."""
    algebra, planes = store.algebra, store.algebra.planes
    for side in range(2):
        for result in range(planes):
            for right in range(planes):
                row = filled(store.rows, 0, PLANE)
                for plane in range(planes):
                    mask = store.domain[edge * planes + plane]
                    if planes == 1 or mask:
                        mask = algebra.converse[plane, mask] if side else mask
                        row = row | composed(algebra, plane, mask, result, right)
                store_vector(store.rows, ((side * planes + result) * planes + right) * PLANE, row)


@inline
def _revise_tile(store: Store, arc: int, near: int, far: int) -> bool:
    """Narrow the row `near` of the arc's tail by the row `far` of its head."""
    algebra, graph, planes = store.algebra, store.graph, store.algebra.planes
    for result in range(planes):
        allowed = present = filled(store.cells, 0, TILE)
        for right in range(planes):
            onward = load(store.cells, (far * planes + right) * TILE, TILE)
            present = present | onward
            at = (((arc & 1) * planes + result) * planes + right) * PLANE
            for base in range(algebra.width):
                allowed = allowed | select(
                    onward & (1 << base) != 0, filled(store.cells, store.rows[at + base], TILE), 0
                )
        old = load(store.cells, (near * planes + result) * TILE, TILE)
        changed = bits((old & allowed != old) & (present != 0))
        if changed:
            store_vector(store.rows, len(store.rows) - TILE, allowed)
        while changed:
            lane = first_bit(changed)
            changed &= changed - 1
            mask = store.rows[len(store.rows) - TILE + lane] & algebra.universal[result]
            target, first, second = graph.arc[near * TILE + lane], arc, graph.arc[far * TILE + lane]
            if target & 1:
                mask, first, second = algebra.converse[result, mask], second ^ 1, first ^ 1
            if not narrow(store, (target >> 1) * planes + result, mask, TRIANGLE, first, second):
                return False
    return True


@inline
def _seek(tiles: Array, row: int, end: int, tile: int) -> int:
    """The first row from `row` on whose tile is not below `tile`. It gallops, as a hub has very many."""
    stride = 1
    while stride:
        if row + stride <= end and tiles[row + stride - 1] < tile:
            row, stride = row + stride, 2 * stride
        else:
            stride >>= 1
    return row


@inline
def _revise(store: Store, edge: int) -> bool:
    graph = store.graph
    _prepare(store, edge)
    i, j = graph.tail[2 * edge], graph.tail[2 * edge + 1]
    near, near_end = graph.row_start[i], graph.row_start[i + 1]
    far, far_end = graph.row_start[j], graph.row_start[j + 1]
    while near < near_end and far < far_end:
        if graph.row_tile[near] < graph.row_tile[far]:
            near = _seek(graph.row_tile, near + 1, near_end, graph.row_tile[far])
        elif graph.row_tile[near] > graph.row_tile[far]:
            far = _seek(graph.row_tile, far + 1, far_end, graph.row_tile[near])
        else:
            store.work += 15 * store.algebra.planes**2
            if not (
                _revise_tile(store, 2 * edge, near, far) and _revise_tile(store, 2 * edge + 1, far, near)
            ):
                return False
            near, far = near + 1, far + 1
    return True


@helper
def force(store: Store, clause: int, literal: int) -> bool:
    """Make a clause's literal true, which also empties the other planes of its edge."""
    variable, planes = store.clauses.variable[literal], store.algebra.planes
    if planes > 1 and variable < store.selectors:
        for sibling in range(variable - variable % planes, variable - variable % planes + planes):
            if sibling != variable and not narrow(store, sibling, 0, CLAUSE, clause, variable):
                return False
    return narrow(store, variable, store.clauses.mask[literal], CLAUSE, clause, variable)


@inline
def _visit_watchers(store: Store, variable: int) -> bool:
    clauses, domain = store.clauses, store.domain
    previous, watch = -1, clauses.watchers[variable]
    while watch >= 0:
        clause, following = watch >> 1, clauses.next_watch[watch]
        first = clauses.start[clause]
        mine, other = first + (watch & 1), first + 1 - (watch & 1)
        store.work += 6
        if domain[variable] & clauses.mask[mine] or (
            store.algebra.planes == 1 and not domain[clauses.variable[other]] & ~clauses.mask[other]
        ):
            previous, watch = watch, following
            continue
        spare, end = first + 2, clauses.start[clause + 1]
        while spare < end and not domain[clauses.variable[spare]] & clauses.mask[spare]:
            spare += 1
        store.work += spare - first + 10
        if spare == end:
            if not force(store, clause, other):
                return False
            previous = watch
        else:
            watched = clauses.variable[spare]
            clauses.variable[mine], clauses.variable[spare] = watched, variable
            clauses.mask[mine], clauses.mask[spare] = clauses.mask[spare], clauses.mask[mine]
            if previous < 0:
                clauses.watchers[variable] = following
            else:
                clauses.next_watch[previous] = following
            clauses.next_watch[watch], clauses.watchers[watched] = clauses.watchers[watched], watch
        watch = following
    return True


@inline
def _follow_selector(store: Store, link: int) -> bool:
    if link < len(store.link_edge) and store.domain[store.selectors + link] == KEPT:
        for plane in range(store.algebra.planes):
            variable = store.link_edge[link] * store.algebra.planes + plane
            if not narrow(store, variable, store.link_label[link, plane], LABEL, link, 0):
                return False
    return True


@inline
def _drop_ruled_out(store: Store, edge: int) -> bool:
    for at in range(store.edge_links_start[edge], store.edge_links_start[edge + 1]):
        link, left = store.edge_links[at], 0
        for plane in range(store.algebra.planes):
            left |= store.domain[edge * store.algebra.planes + plane] & store.link_label[link, plane]
        if left == 0 and not narrow(store, store.selectors + link, DROPPED, RULED_OUT, link, 0):
            return False
    return True


@helper
def propagate(store: Store, budget: int) -> int:
    """Draw every consequence of the trail, or as many as the budget allows."""
    while True:
        while store.propagated < store.size:
            entry = store.propagated
            store.propagated = entry + 1
            store.work += 25
            variable = store.trail[entry, VARIABLE]
            if variable >= store.selectors:
                if not _follow_selector(store, variable - store.selectors):
                    return CONFLICT
            elif store.may_drop and not _drop_ruled_out(store, variable // store.algebra.planes):
                return CONFLICT
            if not _visit_watchers(store, variable):
                return CONFLICT
        if store.level == 0:
            store.size = store.propagated = 0  # never undone, so not worth the memory
        if store.work > budget:
            return UNFINISHED
        edge = next_edge(store)
        if edge < 0:
            return CLOSED
        if not _revise(store, edge):
            return CONFLICT

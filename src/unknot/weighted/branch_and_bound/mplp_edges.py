"""What edges, the dense tables on two variables, offer the search: MPLP++ (Tourani et al., ECCV 2018).

Everything is in integers, and whatever is rounded or clamped leaves cost in a table, so the bound is exact.
"""

from unknot.core.arrays import Array
from unknot.jit.compiler import helper, inline, signed, unsigned
from unknot.jit.simd import Vector, bits, filled, first_bit, load, lowest, maximum, minimum, select, store
from unknot.weighted.branch_and_bound.beliefs import (
    Beliefs,
    best_value,
    messages_of,
    owner_of_edge,
    save,
    settle,
    width_of,
)


@inline
def list_live(state: Beliefs, variable: int, at: int) -> int:
    lanes, first = state.layout.lanes, state.owned[variable]
    for k in range(0, state.owned[variable + 1] - first, lanes):
        alive = bits(load(state.numbers, first + k, lanes) < state.dead)
        while alive:
            state.live[at], at = k + first_bit(alive), at + 1
            alive &= alive - 1
    return at


@inline
def least_in_rows(
    state: Beliefs, rows_at: int, width: int, extra_at: int, first: int, last: int, narrow: bool
) -> Vector:
    """One vector of the least, over the tail's values, of the row plus that value's number in `rest`.

    Small domains read dead rows too, whose numbers are large: that is quicker than listing the live ones.
    """
    lanes = state.layout.lanes
    least = filled(state.numbers, 2 * state.dead, lanes)
    for k in range(first, last):
        value = k if narrow else signed(state.live[unsigned(k)])
        row = load(state.layout.rows, rows_at + value * width, lanes)
        least = minimum(least, row + state.rest[unsigned(extra_at + value)])
    return least


@inline
def _receive(state: Beliefs, variable: int, k: int, message_at: int, message: Vector) -> None:
    lanes, at = state.layout.lanes, state.owned[variable] + k
    beliefs, change = load(state.numbers, at, lanes), message - load(state.numbers, message_at + k, lanes)
    alive = beliefs < state.dead
    store(state.numbers, message_at + k, message)
    store(state.numbers, at, select(alive, beliefs + change, beliefs))
    if bits(alive & (change >= state.notable)):
        state.moved[variable] = state.sweep


@inline
def _update_edge(state: Beliefs, edge: int, narrow: bool) -> bool:
    """Pool the beliefs of both ends in the table, and hand them back about evenly."""
    layout, numbers, rest, lanes, max_message = (
        state.layout,
        state.numbers,
        state.rest,
        state.layout.lanes,
        state.max_message,
    )
    arc = 2 * edge
    x, y, owner = layout.tail[arc], layout.tail[arc ^ 1], owner_of_edge(state, edge)
    save(state, owner)
    save(state, x)
    save(state, y)
    wide_x, wide_y = width_of(state, x, narrow), width_of(state, y, narrow)
    (to_x, to_y), x_rows, y_rows = (
        messages_of(state, arc, narrow),
        layout.rows_at[arc],
        layout.rows_at[arc ^ 1],
    )
    x_end = layout.size[x] if narrow else list_live(state, x, 0)
    y_first = 0 if narrow else x_end
    y_end = layout.size[y] if narrow else list_live(state, y, x_end)
    for k in range(0, wide_y, lanes):
        store(rest, wide_x + k, load(numbers, state.owned[y] + k, lanes) - load(numbers, to_y + k, lanes))
    for k in range(0, wide_x, lanes):
        beliefs = load(numbers, state.owned[x] + k, lanes)
        own = beliefs - load(numbers, to_x + k, lanes)
        given = own - (least_in_rows(state, y_rows + k, wide_x, wide_x, y_first, y_end, narrow) + own >> 1)
        store(rest, k, select(beliefs < state.dead, given, state.dead))
    for k in range(0, wide_y, lanes):
        message = least_in_rows(state, x_rows + k, wide_y, 0, 0, x_end, narrow)
        message = maximum(minimum(message, max_message), -max_message)
        store(
            rest,
            wide_x + k,
            select(load(numbers, state.owned[y] + k, lanes) < state.dead, 0 - message, state.dead),
        )
        _receive(state, y, k, to_y, message)
    for k in range(0, wide_x, lanes):
        _receive(
            state,
            x,
            k,
            to_x,
            minimum(least_in_rows(state, y_rows + k, wide_x, wide_x, y_first, y_end, narrow), max_message),
        )
    state.work += 18 if narrow else 50 + (x_end * wide_y + 2 * (y_end - y_first) * wide_x) // lanes // 2
    return _settle_pair(state, x, y, narrow)


@inline
def _settle_pair(state: Beliefs, x: int, y: int, narrow: bool) -> bool:
    """Either variable's least belief may be negative, so neither can be pruned before both are known."""
    lanes, lows = state.layout.lanes, filled(state.numbers, state.dead, state.layout.lanes)
    for k in range(0, width_of(state, y, narrow), lanes):
        lows = minimum(lows, load(state.numbers, state.owned[y] + k, lanes))
    owed = min(0, lowest(lows))
    state.bound += owed
    alive = settle(state, x, narrow)
    state.bound -= owed
    return alive and settle(state, y, narrow)


@inline
def _fold(state: Beliefs, variable: int, narrow: bool) -> bool:
    """A variable has one value left: move the rows of its edges to its neighbours."""
    layout, numbers, lanes = state.layout, state.numbers, state.layout.lanes
    save(state, variable)
    state.count[variable] = 0
    state.value[variable] = value = best_value(state, variable)
    for at in range(layout.arcs_start[variable], layout.arcs_start[variable + 1]):
        arc = signed(layout.arcs[at])
        other = layout.tail[arc ^ 1]
        if state.count[other] == 0:
            continue
        save(state, other)
        width, (mine, theirs) = width_of(state, other, narrow), messages_of(state, arc, narrow)
        for k in range(0, width, lanes):
            beliefs = load(numbers, state.owned[other] + k, lanes)
            row = load(layout.rows, layout.rows_at[arc] + value * width + k, lanes)
            row = row - load(numbers, theirs + k, lanes) - numbers[mine + value]
            store(
                numbers,
                state.owned[other] + k,
                select(beliefs < state.dead, beliefs + row, beliefs),
            )
        state.moved[other] = state.sweep
        state.work += 8 + 2 * width // lanes
        if not settle(state, other, narrow):
            state.culprit = owner_of_edge(state, arc >> 1)
            return False
    return True


@helper
def fold_singles(state: Beliefs) -> bool:
    while state.single_count:
        state.single_count -= 1
        if not _fold(state, state.singles[state.single_count], state.narrow != 0):
            return False
    return True


@inline
def sweep_edges(state: Beliefs, recent: int) -> bool:
    """Update each edge on a variable that has moved since the sweep `recent`. False if the node fails."""
    layout, edges, at = state.layout, state.edges, 0
    state.work += 2 * state.edge_count
    while at < state.edge_count:
        edge = edges[at]
        x, y = layout.tail[2 * edge], layout.tail[2 * edge + 1]
        if state.count[x] == 0 or state.count[y] == 0:
            state.edge_count -= 1
            edges[at], edges[state.edge_count] = edges[state.edge_count], edge
            continue
        at += 1
        if max(state.moved[x], state.moved[y]) >= recent:
            if not _update_edge(state, signed(edge), state.narrow != 0):
                state.culprit = owner_of_edge(state, signed(edge))
                return False
            if state.single_count and not fold_singles(state):
                return False
    return True


@inline
def weigh_edges(state: Beliefs, weight: Array, degree: Array) -> None:
    """Add the weight of each edge between two free variables to their degrees."""
    for at in range(state.edge_count):
        edge = signed(state.edges[at])
        x, y = state.layout.tail[2 * edge], state.layout.tail[2 * edge + 1]
        own = weight[owner_of_edge(state, edge)] if state.count[x] > 1 and state.count[y] > 1 else 0.0
        degree[x] += own
        degree[y] += own
    state.work += 2 * state.edge_count

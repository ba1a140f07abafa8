"""Dual ascent at the root, for variables with many values and many neighbours, as in facility location.

Raising such a variable's least belief takes cost from several edges at once, so updates of single edges
are slow to do it. Here it draws from all of them, and only as much as its best values need.
"""

from unknot.core.arrays import Array
from unknot.jit.compiler import inline, kernel, signed
from unknot.jit.simd import bits, filled, load, lowest, maximum, minimum, select, store
from unknot.weighted.branch_and_bound.beliefs import Beliefs, messages_of, settle, width_of
from unknot.weighted.branch_and_bound.mplp_edges import least_in_rows, list_live


@inline
def find_spare(state: Beliefs, arc: int, spare: Array, at: int) -> None:
    """What each value of the arc's tail could draw from the edge and the other variable."""
    layout, numbers, lanes = state.layout, state.numbers, state.layout.lanes
    other, (mine, theirs) = layout.tail[arc ^ 1], messages_of(state, arc, False)
    width, live = width_of(state, layout.tail[arc], False), list_live(state, other, 0)
    for k in range(0, width_of(state, other, False), lanes):
        store(state.rest, k, load(numbers, state.owned[other] + k, lanes) - load(numbers, theirs + k, lanes))
    for k in range(0, width, lanes):
        offered = minimum(
            least_in_rows(state, layout.rows_at[arc ^ 1] + k, width, 0, 0, live, False), state.max_message
        )
        store(spare, at + k, maximum(offered - load(numbers, mine + k, lanes), 0))
    state.work += 10 + live * width // lanes


@inline
def _charge_other(state: Beliefs, arc: int) -> None:
    """After the tail has drawn, take from the other variable what keeps the table from going negative."""
    layout, numbers, lanes = state.layout, state.numbers, state.layout.lanes
    other, (mine, theirs) = layout.tail[arc ^ 1], messages_of(state, arc, False)
    width, live = width_of(state, other, False), list_live(state, layout.tail[arc], 0)
    for k in range(0, width_of(state, layout.tail[arc], False), lanes):
        store(state.rest, k, 0 - load(numbers, mine + k, lanes))
    for k in range(0, width, lanes):
        old, beliefs = load(numbers, theirs + k, lanes), load(numbers, state.owned[other] + k, lanes)
        new = minimum(old, least_in_rows(state, layout.rows_at[arc] + k, width, 0, 0, live, False))
        store(numbers, theirs + k, new)
        store(
            numbers,
            state.owned[other] + k,
            select(beliefs < state.dead, beliefs + new - old, beliefs),
        )
    state.work += 50 + live * width // lanes


@kernel
def ascend(state: Beliefs, variables: Array, spare: Array, reach: Array) -> bool:
    """Raise each of these variables by a small step. Return False if the root fails."""
    layout, numbers, lanes, dead = state.layout, state.numbers, state.layout.lanes, state.dead
    for variable in variables:
        first, width = state.owned[variable], width_of(state, variable, False)
        arcs = layout.arcs[layout.arcs_start[variable] : layout.arcs_start[variable + 1]]
        for k in range(0, width, lanes):
            store(reach, k, load(numbers, first + k, lanes))
        for at in range(len(arcs)):
            find_spare(state, signed(arcs[at]), spare, at * width)
            for k in range(0, width, lanes):
                store(reach, k, minimum(load(reach, k, lanes) + load(spare, at * width + k, lanes), dead))
        least = runner_up = filled(numbers, dead, lanes)
        for k in range(0, width, lanes):
            beliefs = load(numbers, first + k, lanes)
            least = minimum(least, load(reach, k, lanes))
            runner_up = minimum(runner_up, select(beliefs != 0, beliefs, dead))
        # Small steps share the neighbours' costs fairly between all who want them.
        step = min(lowest(least), lowest(runner_up) + lowest(least) // 200, state.cutoff - state.bound)
        for at in range(len(arcs)):
            mine, drew = messages_of(state, signed(arcs[at]), False)[0], 0
            for k in range(0, width, lanes):
                beliefs = load(numbers, first + k, lanes)
                drawn = minimum(maximum(step - beliefs, 0), load(spare, at * width + k, lanes))
                store(numbers, first + k, beliefs + drawn)
                store(numbers, mine + k, load(numbers, mine + k, lanes) + drawn)
                drew |= bits(drawn != 0)
            if drew:
                _charge_other(state, signed(arcs[at]))
        if not settle(state, variable, False):
            return False
    return True

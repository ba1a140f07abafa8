"""Raising the bound by message passing: MPLP++ (Tourani et al., ECCV 2018) on edges, MPLP on wider tables.

Everything is in integers, and whatever is rounded or clamped leaves cost in a table, so the bound is exact.
"""

from unknot.core.jit import helper, inline, signed, unsigned
from unknot.core.vectors import Vector, bits, filled, first_bit, load, lowest, maximum, minimum, select, store
from unknot.weighted.beliefs import Beliefs, best_value, messages_of, save, settle, width_of


@inline
def list_live(state: Beliefs, variable: int, at: int) -> int:
    lanes, first = state.layout.lanes, state.owned[variable]
    for k in range(0, state.owned[variable + 1] - first, lanes):
        alive = bits(load(state.numbers, first + k, lanes) < 4 * state.most)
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
    least = filled(state.numbers, 8 * state.most, lanes)
    for k in range(first, last):
        value = k if narrow else signed(state.live[unsigned(k)])
        row = load(state.layout.rows, rows_at + value * width, lanes)
        least = minimum(least, row + state.rest[unsigned(extra_at + value)])
    return least


@inline
def _receive(state: Beliefs, variable: int, k: int, message_at: int, message: Vector) -> None:
    lanes, at = state.layout.lanes, state.owned[variable] + k
    beliefs, change = load(state.numbers, at, lanes), message - load(state.numbers, message_at + k, lanes)
    alive = beliefs < 4 * state.most
    store(state.numbers, message_at + k, message)
    store(state.numbers, at, select(alive, beliefs + change, beliefs))
    if bits(alive & (change >= state.notable)):
        state.moved[variable] = state.sweep


@inline
def update_edge(state: Beliefs, edge: int, narrow: bool) -> bool:
    """Pool the beliefs of both ends in the table, and hand them back about evenly."""
    layout, numbers, rest, lanes, most = (
        state.layout,
        state.numbers,
        state.rest,
        state.layout.lanes,
        state.most,
    )
    arc = 2 * edge
    x, y, owner = layout.tail[arc], layout.tail[arc ^ 1], len(layout.size) + edge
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
        store(rest, k, select(beliefs < 4 * most, given, 4 * most))
    for k in range(0, wide_y, lanes):
        message = least_in_rows(state, x_rows + k, wide_y, 0, 0, x_end, narrow)
        message = maximum(minimum(message, most), -most)
        store(
            rest,
            wide_x + k,
            select(load(numbers, state.owned[y] + k, lanes) < 4 * most, 0 - message, 4 * most),
        )
        _receive(state, y, k, to_y, message)
    for k in range(0, wide_x, lanes):
        _receive(
            state,
            x,
            k,
            to_x,
            minimum(least_in_rows(state, y_rows + k, wide_x, wide_x, y_first, y_end, narrow), most),
        )
    state.work += 18 if narrow else 50 + (x_end * wide_y + 2 * (y_end - y_first) * wide_x) // lanes // 2
    return _settle_pair(state, x, y, narrow)


@inline
def _settle_pair(state: Beliefs, x: int, y: int, narrow: bool) -> bool:
    """Either variable's least belief may be negative, so neither can be pruned before both are known."""
    lanes, lows = state.layout.lanes, filled(state.numbers, 4 * state.most, state.layout.lanes)
    for k in range(0, width_of(state, y, narrow), lanes):
        lows = minimum(lows, load(state.numbers, state.owned[y] + k, lanes))
    owed = min(0, lowest(lows))
    state.bound += owed
    alive = settle(state, x, narrow)
    state.bound -= owed
    return alive and settle(state, y, narrow)


@inline
def fold(state: Beliefs, variable: int, narrow: bool) -> bool:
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
            store(numbers, state.owned[other] + k, select(beliefs < 4 * state.most, beliefs + row, beliefs))
        state.moved[other] = state.sweep
        state.work += 8 + 2 * width // lanes
        if not settle(state, other, narrow):
            state.culprit = arc >> 1
            return False
    return True


@inline
def _count_unlisted(state: Beliefs, table: int, cells: int, base: int) -> None:
    """Lower each value's least cost to the default's, unless all its tuples are listed."""
    tuples, sums, first, last = (
        state.tuples,
        state.sums,
        state.tuples.scope_start[table],
        state.tuples.scope_start[table + 1],
    )
    floor, product = signed(tuples.default[table]), 1.0
    for at in range(first, last):
        offset, least = tuples.message_at[at] - base, 8 * state.most
        for value in range(state.layout.size[tuples.scope[at]]):
            least = min(least, sums[offset + value])
        floor, sums[3 * cells + at - first] = floor + least, least
        product *= max(1, state.count[tuples.scope[at]])
    for at in range(first, last):
        offset, variable = tuples.message_at[at] - base, tuples.scope[at]
        for value in range(offset, offset + state.layout.size[variable]):
            if sums[2 * cells + value] < product / max(1, state.count[variable]) - 0.5:
                sums[cells + value] = min(
                    sums[cells + value], floor - sums[3 * cells + at - first] + sums[value]
                )


@helper
def update_table(state: Beliefs, table: int) -> bool:
    """Pool the beliefs of a table's variables, and share out each value's least total."""
    tuples, numbers, sums, dead = state.tuples, state.numbers, state.sums, 4 * state.most
    owner = len(state.count) - len(tuples.default) + table
    first, last, base = tuples.scope_start[table], tuples.scope_start[table + 1], state.owned[owner]
    arity, cells, free, has_default = (
        last - first,
        state.owned[owner + 1] - base,
        0,
        tuples.default[table] < 2 * state.most,
    )
    save(state, owner)
    product, cheapest, dearest = 1.0, dead, 0
    # `sums` holds, for each value: its belief less its message, its least total, and its live rows.
    for at in range(first, last):
        variable, offset = tuples.scope[at], tuples.message_at[at] - base
        free, product = free + (state.count[variable] > 1), product * max(1, state.count[variable])
        for value in range(state.layout.size[variable]):
            belief = numbers[state.owned[variable] + value]
            sums[offset + value] = belief - numbers[base + offset + value] if belief < dead else 2 * dead
            sums[cells + offset + value], sums[2 * cells + offset + value] = dead, 0
    slack, start, live, position = state.cutoff - state.bound, tuples.first[table], state.count[owner], 0
    state.work += 30 + 3 * live * arity + 2 * cells
    while position < live:
        row = tuples.order[start + position]
        values = tuples.values[tuples.values_at[table] + row * arity :]
        total, worst = signed(tuples.cost[start + row]), 0
        for k in range(arity):
            total, worst = total + sums[values[k]], max(worst, sums[values[k]])
        if worst == 2 * dead or (total >= slack and not has_default):
            live -= 1
            tuples.order[start + position], tuples.order[start + live] = tuples.order[start + live], row
            continue
        for k in range(arity):
            sums[unsigned(cells + values[k])] = min(sums[unsigned(cells + values[k])], total)
            sums[unsigned(2 * cells + values[k])] += has_default
        cheapest, dearest = min(cheapest, tuples.cost[start + row]), max(dearest, tuples.cost[start + row])
        position += 1
    state.count[owner] = live
    # A table whose cost no longer depends on anything hands everything back, and is spent.
    if (cheapest == dearest and live == product) or (has_default and live == 0):
        free = 1
    if has_default:
        _count_unlisted(state, table, cells, base)
    gain, drift = dead, 0
    for value in range(state.layout.size[tuples.scope[first]]):
        gain = min(gain, sums[cells + value] if sums[value] < 2 * dead else dead)
    if gain >= slack:
        return False
    for at in range(base, base + cells):
        drift = max(drift, abs(numbers[at]))
    # An estimate from the default can fall short of what earlier messages took. Then only prune.
    shares = gain >= 0 and drift < state.most_drift
    for at in range(first, last):
        variable, offset = tuples.scope[at], tuples.message_at[at] - base
        if state.count[variable] > 1:
            save(state, variable)
        for value in range(state.layout.size[variable]):
            old, least = numbers[state.owned[variable] + value], sums[cells + offset + value]
            if old >= dead:
                continue
            if least >= slack:
                numbers[state.owned[variable] + value] = dead
            elif shares:
                new = (
                    signed((least - gain) / free)
                    if state.most < 2**40 and free
                    else (least - gain) // max(1, free)
                )
                numbers[base + offset + value] += new - old + (gain if at == first else 0)
                numbers[state.owned[variable] + value] = new
                if new - old >= state.notable:
                    state.moved[variable] = state.sweep
    if shares:
        state.bound += gain
        state.count[owner] = live if free > 1 else -1
    for at in range(first, last):
        if state.count[tuples.scope[at]] > 1 and not settle(state, tuples.scope[at], False):
            return False
    return True

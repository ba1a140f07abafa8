"""A solution read off the beliefs."""

from unknot.core.arrays import Array
from unknot.jit.compiler import kernel, signed
from unknot.weighted.branch_and_bound.beliefs import Beliefs, messages_of, width_of
from unknot.weighted.branch_and_bound.dual_ascent import find_spare


@kernel
def read_off(state: Beliefs, order: Array, values: Array, costs: Array, spare: Array) -> None:
    """Give each variable in turn the value that is best beside those already chosen. The rest are -1."""
    layout, numbers = state.layout, state.numbers
    for variable in order:
        size, width, best = layout.size[variable], width_of(state, variable, False), 0
        for value in range(size):
            costs[value] = numbers[state.owned[variable] + value]
        for arc in layout.arcs[layout.arcs_start[variable] : layout.arcs_start[variable + 1]]:
            other, mine = layout.tail[arc ^ 1], messages_of(state, signed(arc), False)[0]
            if not (state.count[variable] and state.count[other]):
                continue
            if values[other] < 0:
                find_spare(state, signed(arc), spare, 0)
                for value in range(size):
                    costs[value] += spare[value]
            else:
                row = layout.rows[layout.rows_at[arc ^ 1] + values[other] * width :]
                for value in range(size):
                    costs[value] += row[value] - numbers[mine + value]
        for value in range(size):
            best = value if costs[value] < costs[best] else best
        values[variable] = best

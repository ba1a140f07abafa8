"""Binary tables as padded rows of narrow integers, both ways round, so that inner loops are vectors."""

import numpy as np

from unknot.core.arrays import Array, group_by, offsets, owners, zeros
from unknot.core.costs import TOP
from unknot.jit.compiler import inline, kernel, unsigned
from unknot.jit.state import Constant, State
from unknot.weighted.problem import Problem


class Scale(State):
    """A cost becomes min((cost >> shift) * factor, cap), which never overstates it."""

    factor: int
    shift: int
    cap: int
    limit: int  # the most that `factor` may multiply


def scale_of(factor: int, shift: int, cap: int) -> Scale:
    return Scale(factor=factor, shift=shift, cap=cap, limit=cap // factor)


@inline
def scaled(scale: Scale, cost: int) -> int:
    shifted = cost >> scale.shift
    return scale.cap if shifted > scale.limit or cost == TOP else shifted * scale.factor


class EdgeLayout(State):
    """Edge e has the arcs 2e and 2e + 1. An arc's table has a row for each value of its tail."""

    lanes: Constant
    scale: Scale
    size: Array  # [variable]
    start: Array  # [variable + 1] its values, padded to whole vectors
    function: Array  # [edge]
    tail: Array  # [arc]
    rows_at: Array  # [arc]
    rows: Array
    unary: Array
    arcs_start: Array  # [variable + 1] the arcs that leave it
    arcs: Array
    strength: Array  # float[edge] its mean cost


@kernel
def _fill(
    layout: EdgeLayout, problem: Problem, first_user: Array, table_of: Array, padding: int, ample: int
) -> None:
    scale, start = layout.scale, layout.start
    for variable in range(len(layout.size)):
        for value in range(start[variable + 1] - start[variable]):
            is_real = value < layout.size[variable]
            cost = problem.unary[problem.value_start[variable] + value] if is_real else TOP
            layout.unary[start[variable] + value] = scaled(scale, cost) if is_real else padding
    for edge in first_user:
        x, y = layout.tail[2 * edge], layout.tail[2 * edge + 1]
        source, total = problem.cost_start[problem.table[layout.function[edge]]], 0.0
        height, width, across, down = (
            layout.size[x],
            layout.size[y],
            start[y + 1] - start[y],
            start[x + 1] - start[x],
        )
        for a in range(height):
            given = problem.costs[source + a * width : source + (a + 1) * width]
            row, column, subtotal = (
                layout.rows[layout.rows_at[2 * edge] + a * across :],
                layout.rows_at[2 * edge + 1] + a,
                0,
            )
            for b in range(width):
                row[b] = scaled(scale, given[b])
                subtotal += min(row[b], ample) >> (8 if ample > 2**40 else 0)
            for b in range(width):
                layout.rows[unsigned(column + b * down)] = row[b]
            total += subtotal
        layout.strength[edge] = total / (height * width)
    for edge in range(len(layout.function)):
        layout.strength[edge] = layout.strength[first_user[table_of[edge]]]


def lay_out(problem: Problem, scale: Scale, kind: type, padding: int, ample: int) -> EdgeLayout:
    """`padding` is the unary cost of a value that does not exist. Means count no cost above `ample`."""
    lanes = 16 if kind is np.int32 and len(problem.size) and problem.size.mean() > 10 else 8
    width = -(-problem.size // lanes) * lanes
    function = np.flatnonzero((problem.arity() == 2) & ~problem.is_sparse())
    tail = problem.scope[problem.scope_start[function, None] + np.arange(2)]
    _, first_user, table_of = np.unique(problem.table[function], return_index=True, return_inverse=True)
    rows_at = offsets((problem.size[tail[first_user]] * width[tail[first_user, ::-1]]).ravel())
    arcs_start, arcs = group_by(tail.ravel(), len(width))
    start = offsets(width)
    layout = EdgeLayout(
        lanes=lanes,
        scale=scale,
        size=problem.size,
        start=start,
        function=function,
        tail=tail.ravel().astype(np.uint32),
        rows_at=rows_at[:-1].reshape(-1, 2)[table_of].ravel(),
        rows=aligned(rows_at[-1], kind),
        unary=aligned(start[-1], kind),
        arcs_start=arcs_start,
        arcs=arcs.astype(np.uint32),
        strength=np.zeros(len(function)),
    )
    _fill(layout, problem, first_user, table_of, padding, ample)
    return layout


def aligned(length: int, kind: type) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    spare: Array = np.zeros(length + 16, kind)
    skip = -spare.ctypes.data % 64 // spare.itemsize
    return spare[skip : skip + length]


def other_functions(problem: Problem, layout: EdgeLayout) -> tuple[Array, Array, Array]:
    """The functions that are not edges, and (starts, their positions in that list) by variable."""
    is_other = np.ones(len(problem.table), bool)
    is_other[layout.function] = False
    if len(layout.function) == len(is_other):
        return zeros(0), zeros(len(problem.size) + 1), zeros(0)
    owner = owners(problem.scope_start)
    start, order = group_by(problem.scope[is_other[owner]], len(problem.size))
    return np.flatnonzero(is_other), start, (np.cumsum(is_other) - 1)[owner[is_other[owner]][order]]

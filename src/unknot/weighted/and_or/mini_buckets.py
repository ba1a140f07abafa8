"""Bucket elimination, exact or in mini-buckets with moment matching (Ihler et al., 2012).

Each function waits in the bucket of the first of its variables to go. Eliminating a variable sums its
bucket and keeps the least over that variable, as a new function. A bucket too large for that is cut
into mini-buckets, which gives a lower bound; they first agree on the variables that they share.
"""

from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.core.clock import SLICE, Task
from unknot.core.costs import TOP
from unknot.jit.compiler import helper, inline, kernel
from unknot.jit.saturating import plus, signed_plus
from unknot.jit.state import State, take_work
from unknot.weighted.functions.columns import Tables
from unknot.weighted.problem import Assignment, Problem, cost_at

_BLOCK = 512  # cells whose offsets are worked out once and reused


class _Plan(State):
    """The problem's functions, then one for each variable's own costs, then those that elimination makes."""

    size: Array
    order: Array
    step_of: Array  # [variable] the length of `order` if it stays
    limit: int  # the most cells in a mini-bucket
    scope_start: Array
    scope: Array
    cells: Array  # [function]
    bucket: Array  # [function] its step
    maker: Array  # [function] the step that made it, or -1
    count: int
    first: Array  # [step] a linked list of its functions
    next: Array
    # A join writes `output`, and where it is matched also `shift`, from the inputs `input[start:next start]`.
    joins: Array  # [join, (output, shift or -1, step, start)]
    join_count: int = 0
    inputs: Array
    member: Array  # [variable] scratch
    shared: Array  # [variable] scratch
    total: int = 0  # cells in all joins


@helper
def _file(plan: _Plan, function: int) -> None:
    step, cells = len(plan.order), 1
    for at in range(plan.scope_start[function], plan.scope_start[function + 1]):
        step, cells = min(step, plan.step_of[plan.scope[at]]), min(cells * plan.size[plan.scope[at]], 2**32)
    plan.bucket[function], plan.cells[function] = step, cells
    plan.next[function], plan.first[step] = plan.first[step], function


@inline
def _cells_with(plan: _Plan, function: int, cells: int) -> int:
    """The cells of the join under way, were the function added."""
    for at in range(plan.scope_start[function], plan.scope_start[function + 1]):
        if plan.member[plan.scope[at]] != plan.join_count + 1:
            cells = min(cells * plan.size[plan.scope[at]], 2**32)
    return cells


@helper
def _take_mini_bucket(plan: _Plan, step: int) -> None:
    """Move functions from the bucket to a new join, largest first, for as long as they fit.

    One that does not fit never will, so a pass for each size does, however many functions there are.
    """
    output, join, variable = plan.count, plan.join_count, plan.order[step]
    end, taken, cells = plan.scope_start[output], plan.joins[join, 3], plan.size[variable]
    plan.member[variable] = join + 1
    turn = 2**33
    while turn:
        following, previous, function = 0, -1, plan.first[step]
        while function >= 0:
            own, grown = plan.cells[function], _cells_with(plan, function, cells)
            fits = grown <= max(plan.limit, cells) or taken == plan.joins[join, 3]
            if fits and own == turn:
                if previous < 0:
                    plan.first[step] = plan.next[function]
                else:
                    plan.next[previous] = plan.next[function]
                plan.inputs[taken], taken, cells = function, taken + 1, grown
                for at in range(plan.scope_start[function], plan.scope_start[function + 1]):
                    other = plan.scope[at]
                    if plan.member[other] != join + 1:
                        plan.member[other], plan.scope[end], end = join + 1, other, end + 1
                        plan.shared[other] += 1
            else:
                following, previous = max(following, own if fits and own < turn else 0), function
            function = plan.next[function]
        turn = following
    plan.joins[join, 0], plan.joins[join, 1], plan.joins[join, 2], plan.joins[join + 1, 3] = (
        output,
        -1,
        step,
        taken,
    )
    plan.scope_start[output + 1], plan.maker[output] = end, step
    plan.count, plan.join_count, plan.total = (
        output + 1,
        join + 1,
        plan.total + cells * (taken - plan.joins[join, 3]),
    )
    _file(plan, output)


@kernel
def _make_plan(plan: _Plan) -> bool:
    """Return False if it needs more room."""
    for function in range(plan.count):
        _file(plan, function)
    for step in range(len(plan.order)):
        first_join, first_output = plan.join_count, plan.count
        while plan.first[step] >= 0:
            spare = 2 * (plan.count - first_output + 2)
            if plan.count + spare > len(plan.cells) or plan.scope_start[plan.count] + 64 * spare > len(
                plan.scope
            ):
                return False
            _take_mini_bucket(plan, step)
        parts = plan.join_count - first_join
        for join in range(first_join, plan.join_count if parts > 1 else 0):
            shift, end = plan.count, plan.scope_start[plan.count]
            plan.scope[end], plan.cells[shift], end = plan.order[step], plan.size[plan.order[step]], end + 1
            for at in range(plan.scope_start[first_output], plan.scope_start[first_output + 1]):
                if plan.shared[plan.scope[at]] == parts:
                    plan.scope[end], end = plan.scope[at], end + 1
                    plan.cells[shift] *= plan.size[plan.scope[at]]
            plan.joins[join, 1], plan.bucket[shift], plan.scope_start[shift + 1] = shift, -1, end
            plan.count += 1
        for at in range(plan.scope_start[first_output], plan.scope_start[plan.count]):
            plan.shared[plan.scope[at]] = 0
    return True


class _Joiner(State):
    plan: _Plan
    problem: Problem  # with all the plan's functions
    join: int = 0
    matching: int = 1  # the joins of a cut bucket run twice, first for their shifts
    axes: Array
    strides: Array  # [function of the join, axis]
    offsets: Array  # int32[function of the join, cell of a block]
    bases: Array
    digits: Array
    sums: Array
    rows: int = 0  # of the join under way, or 0
    inner: int = 0
    block: int = 0
    work: int = 0


@helper
def _lay_out(joiner: _Joiner, row: int, function: int, axes: int, inner: int) -> None:
    problem, stride = joiner.problem, 1
    for axis in range(axes):
        joiner.strides[row, axis] = 0
    for at in range(problem.scope_start[function + 1] - 1, problem.scope_start[function] - 1, -1):
        for axis in range(axes):
            joiner.strides[row, axis] += stride * (joiner.axes[axis] == problem.scope[at])
        stride *= problem.size[problem.scope[at]]
    joiner.bases[row], joiner.offsets[row, 0], filled = problem.cost_start[problem.table[function]], 0, 1
    for axis in range(axes - 1, inner - 1, -1):
        for cell in range(filled, filled * problem.size[joiner.axes[axis]]):
            joiner.offsets[row, cell] = joiner.offsets[row, cell - filled] + joiner.strides[row, axis]
        filled *= problem.size[joiner.axes[axis]]


@helper
def _begin_join(joiner: _Joiner, join: int, target: int, shift: int) -> None:
    """Prepare to set `target` to the least, over the variables that it lacks, of the inputs and `shift`."""
    plan, problem, costs = joiner.plan, joiner.problem, joiner.problem.costs
    output, axes = plan.joins[join, 0], 1
    joiner.axes[0] = plan.order[plan.joins[join, 2]]
    for at in range(plan.scope_start[output], plan.scope_start[output + 1]):
        joiner.axes[axes], axes = plan.scope[at], axes + 1
    inner, block = axes, 1
    while inner and (block == 1 or block * problem.size[joiner.axes[inner - 1]] <= _BLOCK):
        inner, block = inner - 1, block * problem.size[joiner.axes[inner - 1]]
    rows = 0
    for at in range(plan.joins[join, 3], plan.joins[join + 1, 3] + (shift >= 0)):
        _lay_out(joiner, rows, plan.inputs[at] if at < plan.joins[join + 1, 3] else shift, axes, inner)
        rows += 1
    _lay_out(joiner, rows, target, axes, inner)
    for cell in range(plan.cells[target]):
        costs[joiner.bases[rows] + cell] = TOP
    for axis in range(inner):
        joiner.digits[axis] = 0
    joiner.rows, joiner.inner, joiner.block = rows, inner, block


@helper
def _continue_join(joiner: _Joiner, budget: int) -> bool:
    problem, costs = joiner.problem, joiner.problem.costs
    rows, inner, block, axis = joiner.rows, joiner.inner, joiner.block, 0
    while axis >= 0:
        if joiner.work > budget:
            return False
        for row in range(rows):
            source, offsets = costs[joiner.bases[row] :], joiner.offsets[row]
            for cell in range(block):
                joiner.sums[cell] = signed_plus(joiner.sums[cell] if row else 0, source[offsets[cell]])
        least, offsets = costs[joiner.bases[rows] :], joiner.offsets[rows]
        for cell in range(block):
            least[offsets[cell]] = min(least[offsets[cell]], joiner.sums[cell])
        joiner.work += (rows + 1) * (block * 2 // 3 + 10)
        axis = inner - 1
        while axis >= 0:
            joiner.digits[axis] += 1
            wraps = joiner.digits[axis] == problem.size[joiner.axes[axis]]
            for row in range(rows + 1):
                joiner.bases[row] += joiner.strides[row, axis] * (1 - joiner.digits[axis] if wraps else 1)
            if not wraps:
                break
            joiner.digits[axis], axis = 0, axis - 1
    joiner.rows = 0
    return True


@helper
def _match(joiner: _Joiner, first: int, last: int) -> None:
    """Turn each mini-bucket's least costs into the shift that brings them to the mean. Shifts sum to 0."""
    plan, problem, parts = joiner.plan, joiner.problem, last - first
    for cell in range(plan.cells[plan.joins[first, 1]]):
        total = 0
        for join in range(first, last):
            total = signed_plus(
                total, problem.costs[problem.cost_start[problem.table[plan.joins[join, 1]]] + cell]
            )
        for join in range(first, last):
            at = problem.cost_start[problem.table[plan.joins[join, 1]]] + cell
            share = (total + join - first) // parts
            problem.costs[at] = TOP if total == TOP else share - problem.costs[at]


@kernel
def _run_joins(joiner: _Joiner, budget: int) -> bool:
    joins = joiner.plan.joins
    while joiner.join < joiner.plan.join_count:
        join, shift = joiner.join, joins[joiner.join, 1]
        ends_bucket = join + 1 == joiner.plan.join_count or joins[join + 1, 2] != joins[join, 2]
        is_matching = shift >= 0 and joiner.matching
        if not joiner.rows:
            _begin_join(joiner, join, shift if is_matching else joins[join, 0], -1 if is_matching else shift)
        if not _continue_join(joiner, budget):
            return False
        joiner.join += 1
        if ends_bucket and is_matching:
            while joiner.join and joins[joiner.join - 1, 2] == joins[join, 2]:
                joiner.join -= 1
            _match(joiner, joiner.join, join + 1)
        if ends_bucket:
            joiner.matching = not is_matching
    return True


@kernel
def _choose_values(
    problem: Problem, order: Array, start: Array, functions: Array, values: Assignment
) -> None:
    for step in range(len(order) - 1, -1, -1):
        best, least = 0, TOP
        for value in range(problem.size[order[step]]):
            values[order[step]], cost = value, 0
            for at in range(start[step], start[step + 1]):
                cost = plus(cost, cost_at(problem, functions[at], values))
            if cost < least:
                best, least = value, cost
        values[order[step]] = best


class Buckets(NamedTuple):
    problem: Problem  # all functions, old and made; its own unary costs are zero
    order: Array
    bucket: Array  # [function] its step; the length of `order` if it is left over; -1 for a shift
    maker: Array  # [function] the step that made it, or -1
    exact: bool

    def left_over(self) -> Array:
        return np.flatnonzero(self.bucket == len(self.order))

    def complete(self, values: Assignment) -> Assignment:
        """Give the eliminated variables their best values, last first."""
        start, functions = group_by(self.bucket + 1, len(self.order) + 2)
        _choose_values(self.problem, self.order, start[1:], functions, values)
        return values


class BucketPlan:
    """The eliminated variables must be in no sparse table."""

    def __init__(self, problem: Problem, order: Array, limit: int) -> None:
        count, each = len(problem.size), np.arange(len(problem.size) + 1)
        own = Tables.dense(each, each[:-1], each[:-1], problem.value_start, problem.unary)
        self._problem, self._given = problem, [problem.tables(), own]
        given = len(problem.table) + count
        step_of = np.full(count, len(order))
        step_of[order] = np.arange(len(order))
        room = given + 2 * len(order) + 8
        while True:
            self._plan = plan = _Plan(
                size=problem.size,
                order=order,
                step_of=step_of,
                limit=limit,
                scope_start=np.concatenate(
                    (problem.scope_start, len(problem.scope) + each[1:], zeros(room - given))
                ),
                scope=np.concatenate((problem.scope, each[:-1], zeros(8 * (room - given) + 1024))),
                cells=zeros(room),
                bucket=zeros(room),
                maker=np.full(room, -1),
                count=given,
                first=np.full(len(order) + 1, -1),
                next=zeros(room),
                joins=zeros((room, 4)),
                inputs=zeros(room),
                member=zeros(count),
                shared=zeros(count),
            )
            if _make_plan(plan):
                break
            room *= 3
        self._made = slice(given, plan.count)
        self.exact = plan.join_count == len(order)
        self.cells = int(plan.cells[self._made].sum())
        self.work = plan.total * (1 if self.exact else 2)

    def run(self) -> Task[Buckets]:
        plan, made, old = self._plan, self._made, self._problem
        starts = plan.scope_start[made.start : made.stop + 1]
        cost_start = np.concatenate(([0], np.cumsum(plan.cells[made])))
        scope, table = plan.scope[starts[0] : starts[-1]], np.arange(len(starts) - 1)
        tables = Tables.joined(
            [*self._given, Tables.dense(starts - starts[0], scope, table, cost_start, zeros(0))]
        )
        costs = np.empty(tables.cost_start[-1], np.int64)
        costs[: len(tables.costs)] = tables.costs
        problem = Problem.of(old.size, tables._replace(costs=costs), constant=old.constant)
        rows = int(np.diff(plan.joins[: plan.join_count + 1, 3]).max(initial=0)) + 2
        axes, domain = int(np.diff(starts).max(initial=0)) + 1, int(old.size[plan.order].max(initial=0))
        largest_join = domain * int(plan.cells[made].max(initial=0))
        block = max(min(_BLOCK, largest_join), domain, int(old.size[scope].max(initial=0)))
        joiner = _Joiner(
            plan=plan,
            problem=problem,
            axes=zeros(axes),
            strides=zeros((rows, axes)),
            offsets=np.zeros((rows, block), np.uint32),
            bases=zeros(rows),
            digits=zeros(axes),
            sums=zeros(block),
        )
        while not _run_joins(joiner, SLICE):
            yield take_work(joiner)
        yield joiner.work + 200_000
        return Buckets(problem, plan.order, plan.bucket[: plan.count], plan.maker[: plan.count], self.exact)

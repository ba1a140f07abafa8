"""Clause learning, with activities, saved phases and restarts as in MiniSat and Glucose."""

from unknot.core.arrays import Array
from unknot.jit.compiler import helper, inline, kernel, signed
from unknot.jit.state import State
from unknot.qualitative.consistency.order_solver.propagation import (
    DECIDED,
    LBD,
    LITERALS,
    SIZE,
    Order,
    assign,
    propagate,
    toggle,
    watch,
)
from unknot.unsat.cdcl import (
    FULL,
    PAUSED,
    REFUTED,
    SOLVED,
    Restarts,
    Vsids,
    bump,
    decay,
    note_lbd,
    take_restart,
)

_IN_CLAUSE, _REDUNDANT, _NEEDED = 1, 2, 3


class Search(State):
    """Level 1 holds all the assumptions."""

    order: Order
    assumptions: Array
    level_start: Array
    choices: Array  # the variables to decide
    vsids: Vsids  # by variable
    phase: Array  # [variable] the sign of its last literal
    heap: Array  # from index 1
    place: Array  # [variable] in the heap, or 0
    height: int = 0
    mark: Array
    marked: Array
    marks: int = 0
    causes: Array  # scratch
    stack: Array  # scratch
    level_seen: Array
    core: Array
    core_size: int = 0
    conflicts: int = 0
    forget_at: int
    restarts: Restarts


@inline
def _rise(search: Search, variable: int) -> None:
    heap, activity = search.heap, search.vsids.activity
    at = search.place[variable]
    while at > 1 and activity[heap[at >> 1]] < activity[variable]:
        heap[at] = heap[at >> 1]
        search.place[heap[at]], at = at, at >> 1
    heap[at], search.place[variable] = variable, at


@inline
def _insert(search: Search, variable: int) -> None:
    if search.place[variable] == 0:
        search.height += 1
        search.place[variable] = search.height
        _rise(search, variable)


@inline
def _pop(search: Search) -> int:
    heap, activity = search.heap, search.vsids.activity
    top, last, at = heap[1], heap[search.height], 1
    search.height -= 1
    while 2 * at <= search.height:
        child = 2 * at + (activity[heap[2 * at + 1]] > activity[heap[2 * at]])
        if activity[heap[child]] <= activity[last]:
            break
        heap[at] = heap[child]
        search.place[heap[at]], at = at, child
    heap[at], search.place[last] = last, at
    search.place[top] = 0
    search.order.work += 40
    return int(top + 0)


@helper
def _undo_to(search: Search, level: int) -> None:
    order = search.order
    if level < order.level:
        for at in range(search.level_start[level], order.size):
            literal = signed(order.trail[at])
            order.value[literal] = order.value[literal ^ 1] = 0
            search.phase[literal >> 1] = literal & 1
            toggle(order, literal)
            _insert(search, literal >> 1)
        order.size = order.propagated = search.level_start[level]
        order.level = level


@inline
def _list_causes(search: Search, first: int, second: int, count: int) -> int:
    """Append the variables of a reason. A clause also lists the one that it forced."""
    if second >= 0:
        search.causes[count], search.causes[count + 1] = first >> 1, second >> 1
        return count + 2
    size = search.order.arena[first + SIZE] if first != DECIDED else 0
    for k in range(size):
        search.causes[count + k] = search.order.arena[first + LITERALS + k] >> 1
    search.order.work += 2 * size
    return int(count + size)


@inline
def _mark(search: Search, variable: int, mark: int) -> None:
    search.mark[variable], search.marked[search.marks] = mark, variable
    search.marks += 1


@helper
def _is_redundant(search: Search, variable: int) -> bool:
    """Whether the other literals of the clause imply this one."""
    order, first_mark, height = search.order, search.marks, 1
    search.stack[0] = variable
    while height:
        height -= 1
        current = search.stack[height]
        order.work += 15
        for k in range(_list_causes(search, order.reason[current, 0], order.reason[current, 1], 0)):
            cause = search.causes[k]
            if search.mark[cause] in (_IN_CLAUSE, _REDUNDANT) or order.level_of[cause] == 0:
                continue
            is_foreign = search.level_seen[order.level_of[cause]] != search.conflicts
            if is_foreign or search.mark[cause] == _NEEDED or order.reason[cause, 0] == DECIDED:
                for at in range(first_mark, search.marks):
                    search.mark[search.marked[at]] = 0
                search.marks = first_mark
                if current != variable:
                    _mark(search, current, _NEEDED)
                return False
            _mark(search, cause, _REDUNDANT)
            search.stack[height], height = cause, height + 1
    return True


@helper
def _learn(search: Search, uip: int) -> None:
    order, arena, clause = search.order, search.order.arena, search.order.used
    size, level, lbd, listed = 1, 1, 0, search.marks
    arena[clause + LITERALS] = uip ^ 1
    for at in range(listed):
        depth = order.level_of[search.marked[at]]
        lbd += search.level_seen[depth] != search.conflicts
        search.level_seen[depth] = search.conflicts
    for at in range(listed):
        variable = search.marked[at]
        depth = order.level_of[variable]
        if depth < order.level and (
            order.reason[variable, 0] == DECIDED or not _is_redundant(search, variable)
        ):
            literal, slot = 2 * variable + (order.value[2 * variable] > 0), 1 if depth > level else size
            arena[clause + LITERALS + size] = arena[clause + LITERALS + slot]
            arena[clause + LITERALS + slot], level, size = literal, max(level, depth), size + 1
    arena[clause + SIZE], arena[clause + LBD] = size, lbd
    order.used += LITERALS + size
    note_lbd(search.restarts, lbd, search.conflicts)
    _undo_to(search, level)
    if size > 1:
        watch(order, clause)
    assign(order, uip ^ 1, clause, signed(-1))


@helper
def _analyse(search: Search) -> bool:
    """Learn from the conflict and go back. If assumptions alone cause it, list them and return False."""
    order, at, pending = search.order, search.order.size, 0
    search.conflicts, search.marks, search.core_size = search.conflicts + 1, 0, 0
    search.causes[0] = order.conflict[0] >> 1
    count, is_final = _list_causes(search, order.conflict[1], order.conflict[2], 1), order.level <= 1
    if order.conflict[1] == DECIDED:
        search.core[0], search.core_size = order.conflict[0], 1
    while True:
        for k in range(count):
            variable = search.causes[k]
            if not search.mark[variable] and order.level_of[variable]:
                _mark(search, variable, _IN_CLAUSE)
                pending += order.level_of[variable] == order.level
                bump(search.vsids, variable)
                if search.place[variable]:
                    _rise(search, variable)
                order.work += 25
        if pending == 0:
            break
        at -= 1
        while not search.mark[order.trail[at] >> 1]:
            at -= 1
        literal, pending = signed(order.trail[at]), pending - 1
        if pending == 0 and not is_final:
            _learn(search, literal)
            break
        if order.reason[literal >> 1, 0] == DECIDED:
            search.core[search.core_size] = literal
            search.core_size += 1
        count = _list_causes(search, order.reason[literal >> 1, 0], order.reason[literal >> 1, 1], 0)
    for k in range(search.marks):
        search.mark[search.marked[k]] = 0
    decay(search.vsids)
    return not is_final


@inline
def _open_level(search: Search) -> None:
    search.level_start[search.order.level] = search.order.size
    search.order.level += 1


@kernel
def advance(search: Search, budget: int) -> int:
    order = search.order
    while order.work < budget:
        if not propagate(order):
            if not _analyse(search):
                return REFUTED
            if search.conflicts >= search.forget_at or order.used + 2 * len(search.mark) > len(order.arena):
                return FULL
        elif order.level == 0:
            _open_level(search)
            for literal in search.assumptions:
                if not assign(order, literal, signed(DECIDED), signed(DECIDED)):
                    _analyse(search)
                    return REFUTED
        else:
            if take_restart(search.restarts, search.conflicts):
                _undo_to(search, signed(1))
            variable = -1
            while search.height and (variable < 0 or order.value[2 * variable]):
                variable = _pop(search)
            if variable < 0 or order.value[2 * variable]:
                return SOLVED
            _open_level(search)
            assign(order, 2 * variable + search.phase[variable], signed(DECIDED), signed(DECIDED))
    return PAUSED


@kernel
def reset(search: Search) -> None:
    _undo_to(search, signed(0))


@kernel
def attach(search: Search, clauses: Array) -> bool:
    """At level 0, watch just these clauses, and propagate afresh. Return False if a unit clause is false."""
    order, holds = search.order, True
    for literal in range(len(order.watchers)):
        order.watchers[literal] = -1
    for variable in search.choices:
        _insert(search, variable)
    for clause in clauses:
        if order.arena[clause + SIZE] > 1:
            watch(order, clause)
        else:
            holds &= assign(order, signed(order.arena[clause + LITERALS]), clause, signed(-1))
    order.propagated = 0
    return holds


@kernel
def list_clauses(order: Order, into: Array) -> int:
    clause = count = 0
    while clause < order.used:
        into[count], count, clause = clause, count + 1, clause + LITERALS + order.arena[clause + SIZE]
    return count

"""Unit propagation over clauses and over the order.

Variable p * points + q says p <= q, so its negation says q < p. Later variables are relaxation literals.
Literal 2v says that variable v is true, and 2v + 1 that it is false.
"""

import numpy as np

from unknot.core.arrays import Array
from unknot.jit.compiler import helper, inline, signed, unsigned
from unknot.jit.simd import first_bit
from unknot.jit.state import Constant, State

# Rows of `known`: the points at or after, at or before, after and before a point, and those with an atom.
NOT_BEFORE, NOT_AFTER, AFTER, BEFORE, NEAR = range(5)
# A clause in the arena: its size, its LBD, a next watch and a blocker for each watch, then its literals.
SIZE, LBD, NEXT, BLOCKER, LITERALS = 0, 1, 2, 4, 6
DECIDED = -1


class Order(State):
    words: Constant
    points: int
    known: Array  # [row, point, word]
    ends: Array  # uint8[atom, (p, q)]
    value: Array  # int8[literal]: 1 if true, -1 if false
    level_of: Array
    reason: Array  # [variable, 2]: two true literals; or a clause and -1; or DECIDED twice
    trail: Array
    size: int = 0
    propagated: int = 0
    level: int = 0
    arena: Array
    used: int = 0
    watchers: Array  # [literal] the first watch, or -1; watch 2c + k is on literal k of the clause at c
    conflict: Array  # the literal that could not be made true, and its reason
    work: int = 0


@inline
def toggle(order: Order, literal: int) -> None:
    """Enter an atom in the bitsets, or take it out again."""
    if literal >> 1 < len(order.ends):
        p, q = signed(order.ends[literal >> 1, 0]), signed(order.ends[literal >> 1, 1])
        order.known[BEFORE if literal & 1 else NOT_BEFORE, p, q >> 6] ^= 1 << (q & 63)
        order.known[AFTER if literal & 1 else NOT_AFTER, q, p >> 6] ^= 1 << (p & 63)


@inline
def assign(order: Order, literal: int, first: int, second: int) -> bool:
    if order.value[unsigned(literal)]:
        order.conflict[0], order.conflict[1], order.conflict[2] = literal, first, second
        return bool(order.value[unsigned(literal)] > 0)
    variable = unsigned(literal >> 1)
    order.value[unsigned(literal)], order.value[unsigned(literal ^ 1)] = 1, -1
    order.level_of[variable], order.reason[variable, 0], order.reason[variable, 1] = (
        order.level,
        first,
        second,
    )
    order.trail[unsigned(order.size)] = literal
    order.size += 1
    toggle(order, literal)
    return True


@inline
def _says(order: Order, p: int, q: int, strict: bool) -> int:
    """The literal for p < q, or for p <= q."""
    return 2 * (q * order.points + p) + 1 if strict else 2 * (p * order.points + q)


@inline
def _extend(order: Order, literal: int, p: int, q: int, step_strict: bool, strict: bool) -> bool:
    """`literal` puts p before q. Add one more step at either end."""
    known = order.known
    for word in range(order.words):
        onward = known[AFTER if step_strict else NOT_BEFORE, q, word] & known[NEAR, p, word]
        new = onward & ~known[AFTER if strict else NOT_BEFORE, p, word]
        while new:
            r, new = 64 * word + first_bit(new), new & (new - 1)
            if not assign(order, _says(order, p, r, strict), literal, _says(order, q, r, step_strict)):
                return False
        backward = known[BEFORE if step_strict else NOT_AFTER, p, word] & known[NEAR, q, word]
        new = backward & ~known[BEFORE if strict else NOT_AFTER, q, word]
        while new:
            r, new = 64 * word + first_bit(new), new & (new - 1)
            if not assign(order, _says(order, r, q, strict), literal, _says(order, r, p, step_strict)):
                return False
    return True


@inline
def _follow_order(order: Order, literal: int) -> bool:
    p, q = signed(order.ends[literal >> 1, 0]), signed(order.ends[literal >> 1, 1])
    if literal & 1:
        return assign(order, _says(order, q, p, False), literal, literal) and _extend(
            order, literal, q, p, False, True
        )
    if order.value[_says(order, p, q, True)] > 0:  # the strict one draws stronger conclusions
        return _extend(order, literal, p, q, False, False)
    return _extend(order, literal, p, q, True, True) and _extend(order, literal, p, q, False, False)


@inline
def watch(order: Order, clause: int) -> None:
    for k in range(2):
        literal = order.arena[clause + LITERALS + k]
        order.arena[clause + BLOCKER + k] = order.arena[clause + LITERALS + 1 - k]
        order.arena[clause + NEXT + k], order.watchers[literal] = order.watchers[literal], 2 * clause + k


@inline
def _follow_clauses(order: Order, false: int) -> bool:
    arena, value = order.arena, order.value
    previous, current = -1, order.watchers[false]
    while current >= 0:
        clause, k = current >> 1, current & 1
        following = arena[unsigned(clause + NEXT + k)]
        order.work += 5
        if value[np.uint32(arena[unsigned(clause + BLOCKER + k)])] <= 0:
            other = arena[unsigned(clause + LITERALS + 1 - k)]
            spare, end = clause + LITERALS + 2, clause + LITERALS + arena[unsigned(clause + SIZE)]
            if value[np.uint32(other)] <= 0:
                while spare < end and value[np.uint32(arena[unsigned(spare)])] < 0:
                    spare += 1
                order.work += 10 + spare - clause
                if spare == end:
                    if not assign(order, signed(other), clause, signed(-1)):
                        return False
                elif value[arena[spare]] > 0:
                    other = arena[spare]
                else:
                    chosen = arena[spare]
                    arena[clause + LITERALS + k], arena[spare] = chosen, false
                    if previous < 0:
                        order.watchers[false] = following
                    else:
                        arena[(previous >> 1) + NEXT + (previous & 1)] = following
                    arena[clause + NEXT + k], order.watchers[chosen] = order.watchers[chosen], current
                    current = previous
            arena[unsigned(clause + BLOCKER + k)] = other
        previous, current = current, following
    return True


@helper
def propagate(order: Order) -> bool:
    while order.propagated < order.size:
        literal = signed(order.trail[order.propagated])
        order.propagated += 1
        order.work += 25
        if literal >> 1 < len(order.ends) and not _follow_order(order, literal):
            return False
        if not _follow_clauses(order, literal ^ 1):
            return False
    return True

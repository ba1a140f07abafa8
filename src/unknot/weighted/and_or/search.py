"""AND/OR branch and bound over a tree decomposition, with cached bounds (Marinescu and Dechter, 2009).

Once its ancestors in the elimination tree have values, each subtree is a problem of its own, and depends
only on the few ancestors that it touches: its context. Results are cached by context, and mini-buckets
bound what is not yet searched. Where the buckets are exact, no search is left.
"""

import numpy as np

from unknot.core.arrays import Array, group_by, owners, zeros
from unknot.core.costs import TOP
from unknot.graphs.elimination import Elimination
from unknot.jit.compiler import helper, inline, kernel, unsigned
from unknot.jit.saturating import plus, signed_plus
from unknot.jit.state import State
from unknot.weighted.and_or.mini_buckets import Buckets
from unknot.weighted.problem import Assignment, Problem

# Past this many bits of context, caching and buckets both do too little to be worth a share of the time.
WIDEST = 62
# The columns of a node's frame. A node is a step of the elimination; the last one is a root with one value.
LIMIT, BEST, CHOICE, FLOOR, VALUE, CHILD, TOTAL, KEY = range(8)


class Search(State):
    problem: Problem
    variable: Array  # [node]
    size: Array  # [node]
    parent: Array
    child_start: Array
    children: Array
    context_start: Array
    context: Array
    cacheable: Array
    own_start: Array  # [node + 1] the given functions in its bucket
    own: Array
    passing_start: Array  # [node + 1] the made functions that leave its subtree
    passing: Array
    value_start: Array  # [node] where its `estimate`s are
    estimate: Array  # own cost plus the children's `guess`; -1 once tried
    guess_start: Array  # [node] where the bounds on its subtree are, one for each value of its parent
    guess: Array
    values: Assignment
    frames: Array
    cache: Array  # [slot, (key, node + 1, twice the bound, plus 1 if it is exact)]
    node: int = 0
    top: int = 0
    work: int = 0


@helper
def _add_costs(search: Search, function: int, node: int, into: Array, first: int) -> None:
    """Add the function's cost for each value of the node's variable."""
    problem, variable = search.problem, search.variable[node]
    cell, stride = 0, 0
    for at in range(problem.scope_start[function], problem.scope_start[function + 1]):
        other = unsigned(problem.scope[at])
        is_own = problem.scope[at] == variable
        cell = cell * problem.size[other] + (0 if is_own else search.values[other])
        stride = stride * problem.size[other] + is_own
    cell += problem.cost_start[problem.table[function]]
    for value in range(search.size[node]):
        into[first + value] = signed_plus(into[first + value], problem.costs[cell + value * stride])
    search.work += 10 + 2 * (problem.scope_start[function + 1] - problem.scope_start[function])


@helper
def _open(search: Search, node: int, limit: int) -> None:
    first = search.value_start[node]
    for value in range(search.size[node]):
        search.estimate[first + value] = 0
    for at in range(search.own_start[node], search.own_start[node + 1]):
        _add_costs(search, search.own[at], node, search.estimate, first)
    for child in search.children[search.child_start[node] : search.child_start[node + 1]]:
        guesses = search.guess_start[child]
        for value in range(search.size[node]):
            search.guess[guesses + value] = 0
        for at in range(search.passing_start[child], search.passing_start[child + 1]):
            _add_costs(search, search.passing[at], node, search.guess, guesses)
        for value in range(search.size[node]):
            search.guess[guesses + value] = max(0, search.guess[guesses + value])
            search.estimate[first + value] = plus(
                search.estimate[first + value], search.guess[guesses + value]
            )
    frame = search.frames[node]
    frame[LIMIT], frame[BEST], frame[CHOICE], frame[FLOOR], frame[VALUE] = limit, limit, -1, TOP, -1
    search.node = node
    search.work += 40


@inline
def _slot(search: Search, node: int) -> int:
    mixed = (search.frames[node, KEY] + node * 0x5851F42D4C957F2D) * 0x2545F4914F6CDD1D
    return int((mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D >> 36 & (len(search.cache) - 1))


@inline
def _recall(search: Search, node: int) -> int:
    """What the cache holds for the node's present context, or 0."""
    if not search.cacheable[node]:
        return 0
    key = 0
    for variable in search.context[search.context_start[node] : search.context_start[node + 1]]:
        key = key * search.problem.size[variable] + search.values[variable]
    search.frames[node, KEY] = key
    slot = search.cache[_slot(search, node)]
    search.work += 60
    return int(slot[2]) if slot[0] == key and slot[1] == node + 1 else 0


@inline
def _next_value(search: Search, node: int) -> bool:
    frame, first, best = search.frames[node], search.value_start[node], -1
    for value in range(search.size[node]):
        estimate = search.estimate[first + value]
        if estimate >= 0 and (best < 0 or estimate < search.estimate[first + best]):
            best = value
    if best < 0 or search.estimate[first + best] >= frame[BEST]:
        frame[FLOOR] = min(frame[FLOOR], search.estimate[first + best] if best >= 0 else TOP)
        return False
    frame[VALUE], frame[CHILD], frame[TOTAL] = best, search.child_start[node], search.estimate[first + best]
    search.estimate[first + best], search.values[search.variable[node]] = -1, best
    return True


@inline
def _account(search: Search, node: int, cost: int) -> None:
    """Replace the guess for the node's present child by its cost, or by a bound that rules the value out."""
    frame = search.frames[node]
    guess = search.guess[search.guess_start[search.children[frame[CHILD]]] + frame[VALUE]]
    frame[TOTAL], frame[CHILD] = plus(frame[TOTAL] - guess, cost), frame[CHILD] + 1


@helper
def _solve(search: Search, budget: int) -> bool:
    """Go on until the frame of `top` holds its optimum, or a bound of at least its limit, in BEST."""
    while search.work < budget:
        node = search.node
        frame = search.frames[node]
        if frame[VALUE] < 0:
            if _next_value(search, node):
                continue
            frame[BEST] = frame[BEST] if frame[CHOICE] >= 0 else frame[FLOOR]
            if node == search.top:
                return True
            if search.cacheable[node]:
                slot = search.cache[_slot(search, node)]
                slot[0], slot[1], slot[2] = frame[KEY], node + 1, 2 * frame[BEST] + (frame[CHOICE] >= 0)
            search.node = search.parent[node]
            _account(search, search.node, frame[BEST])
        elif frame[TOTAL] >= frame[BEST]:
            frame[FLOOR], frame[VALUE] = min(frame[FLOOR], frame[TOTAL]), -1
        elif frame[CHILD] == search.child_start[node + 1]:
            frame[BEST], frame[CHOICE], frame[VALUE] = frame[TOTAL], frame[VALUE], -1
        else:
            child = search.children[frame[CHILD]]
            limit = frame[BEST] - frame[TOTAL] + search.guess[search.guess_start[child] + frame[VALUE]]
            known = _recall(search, child)
            if known & 1 or known >> 1 >= limit:
                _account(search, node, known >> 1)
            else:
                _open(search, child, limit)
    return False


@kernel
def advance(search: Search, limit: int, budget: int) -> bool:
    """Solve the root below `limit`. If it has a solution, solve each node in turn to read off its value."""
    while True:
        if search.node < 0:
            _open(search, search.top, limit)
        if not _solve(search, budget):
            return False
        choice = search.frames[search.top, CHOICE]
        if choice < 0:
            return True
        search.values[search.variable[search.top]] = choice
        search.top, search.node = search.top - 1, -1
        if search.top < 0:
            return True
        known = _recall(search, search.top)
        above = search.frames[search.parent[search.top], BEST]
        _open(search, search.top, (known >> 1 if known & 1 else above) + 1)


@kernel
def _list_passing(parent: Array, maker: Array, bucket: Array, into: Array) -> int:
    """Pair each made function with every node from its maker up to, but not including, its bucket."""
    count = 0
    for function in range(len(maker)):
        node = maker[function]
        while 0 <= node < bucket[function]:
            if count < len(into):
                into[count, 0], into[count, 1] = node, function
            count, node = count + 1, parent[node]
    return count


def new_search(buckets: Buckets, elimination: Elimination, cache: Array) -> Search:
    problem, (order, start, later) = buckets.problem, elimination
    count, parent = len(order), elimination.parents()
    size = np.append(problem.size[order], 1)
    pairs = zeros((_list_passing(parent, buckets.maker, buckets.bucket, zeros((0, 2))), 2))
    _list_passing(parent, buckets.maker, buckets.bucket, pairs)
    passing_start, passing = group_by(pairs[:, 0], count + 1)
    given = np.flatnonzero((buckets.maker < 0) & (buckets.bucket >= 0))
    own_start, own = group_by(buckets.bucket[given], count + 1)
    child_start, children = group_by(parent, count + 1)
    width = np.append(np.diff(start), 0)
    # A context that is its parent's plus the parent never comes up twice.
    cacheable = (context_bits(problem, elimination) < WIDEST) & (width[:-1] <= width[parent])
    return Search(
        problem=problem,
        variable=np.append(order, count),
        size=size,
        parent=parent,
        child_start=child_start,
        children=children,
        context_start=start,
        context=later,
        cacheable=np.append(cacheable, False),
        own_start=own_start,
        own=given[own],
        passing_start=passing_start,
        passing=pairs[passing, 1],
        value_start=np.cumsum(size) - size,
        estimate=zeros(size.sum()),
        guess_start=np.cumsum(size[parent]) - size[parent],
        guess=zeros(size[parent].sum()),
        values=zeros(count + 1),
        frames=zeros((count + 1, 8)),
        cache=cache,
        node=-1,
        top=count,
    )


def context_bits(problem: Problem, elimination: Elimination) -> Array:
    sizes = np.log2(problem.size[elimination.later])
    return np.bincount(owners(elimination.start), sizes, len(elimination.order))

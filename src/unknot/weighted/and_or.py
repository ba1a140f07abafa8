"""AND/OR branch and bound over a tree decomposition, with cached bounds (Marinescu and Dechter, 2009).

Once its ancestors in the elimination tree have values, each subtree is a problem of its own, and depends
only on the few ancestors that it touches: its context. Results are cached by context, and mini-buckets
bound what is not yet searched. Where the buckets are exact, no search is left.
"""

import numpy as np

from unknot.core.arrays import Array, group_by, owners, zeros
from unknot.core.clock import SLICE, Task, within
from unknot.core.costs import FORBIDDEN
from unknot.core.elimination import Elimination, eliminate
from unknot.core.incumbent import Incumbent
from unknot.core.jit import helper, inline, kernel, unsigned
from unknot.core.state import State
from unknot.weighted.buckets import BucketPlan, Buckets
from unknot.weighted.problem import Assignment, Problem, cost_at, evaluate, plus

MOST_CELLS = 60_000_000
MOST_VARIABLES = 20_000
_CACHE_BITS = 23
# Past this many bits of context, caching and buckets both do too little to be worth a share of the time.
_WIDEST = 62
# The columns of a node's frame. A node is a step of the elimination; the last one is a root with one value.
LIMIT, BEST, CHOICE, FLOOR, VALUE, CHILD, TOTAL, KEY = range(8)


class _Search(State):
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
def _add_costs(search: _Search, function: int, node: int, into: Array, first: int) -> None:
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
        cost, known = problem.costs[cell + value * stride], into[first + value]
        into[first + value] = FORBIDDEN if max(cost, known) == FORBIDDEN else min(cost + known, FORBIDDEN)
    search.work += 10 + 2 * (problem.scope_start[function + 1] - problem.scope_start[function])


@helper
def _open(search: _Search, node: int, limit: int) -> None:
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
    frame[LIMIT], frame[BEST], frame[CHOICE], frame[FLOOR], frame[VALUE] = limit, limit, -1, FORBIDDEN, -1
    search.node = node
    search.work += 40


@inline
def _slot(search: _Search, node: int) -> int:
    mixed = (search.frames[node, KEY] + node * 0x5851F42D4C957F2D) * 0x2545F4914F6CDD1D
    return int((mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D >> 36 & (len(search.cache) - 1))


@inline
def _recall(search: _Search, node: int) -> int:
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
def _next_value(search: _Search, node: int) -> bool:
    frame, first, best = search.frames[node], search.value_start[node], -1
    for value in range(search.size[node]):
        estimate = search.estimate[first + value]
        if estimate >= 0 and (best < 0 or estimate < search.estimate[first + best]):
            best = value
    if best < 0 or search.estimate[first + best] >= frame[BEST]:
        frame[FLOOR] = min(frame[FLOOR], search.estimate[first + best] if best >= 0 else FORBIDDEN)
        return False
    frame[VALUE], frame[CHILD], frame[TOTAL] = best, search.child_start[node], search.estimate[first + best]
    search.estimate[first + best], search.values[search.variable[node]] = -1, best
    return True


@inline
def _account(search: _Search, node: int, cost: int) -> None:
    """Replace the guess for the node's present child by its cost, or by a bound that rules the value out."""
    frame = search.frames[node]
    guess = search.guess[search.guess_start[search.children[frame[CHILD]]] + frame[VALUE]]
    frame[TOTAL], frame[CHILD] = plus(frame[TOTAL] - guess, cost), frame[CHILD] + 1


@helper
def _solve(search: _Search, budget: int) -> bool:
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
def _advance(search: _Search, limit: int, budget: int) -> bool:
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


def _parents(elimination: Elimination) -> Array:
    order, start, later = elimination
    parent = np.full(len(order), len(order))
    np.minimum.at(parent, owners(start), np.argsort(order)[later])
    return parent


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


def _new_search(buckets: Buckets, elimination: Elimination, cache: Array) -> _Search:
    problem, (order, start, later) = buckets.problem, elimination
    count, parent = len(order), _parents(elimination)
    size = np.append(problem.size[order], 1)
    pairs = zeros((_list_passing(parent, buckets.maker, buckets.bucket, zeros((0, 2))), 2))
    _list_passing(parent, buckets.maker, buckets.bucket, pairs)
    passing_start, passing = group_by(pairs[:, 0], count + 1)
    given = np.flatnonzero((buckets.maker < 0) & (buckets.bucket >= 0))
    own_start, own = group_by(buckets.bucket[given], count + 1)
    child_start, children = group_by(parent, count + 1)
    width = np.append(np.diff(start), 0)
    # A context that is its parent's plus the parent never comes up twice.
    cacheable = (context_bits(problem, elimination) < _WIDEST) & (width[:-1] <= width[parent])
    return _Search(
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


def _search(search: _Search, problem: Problem, best: Incumbent[Assignment]) -> Task[None]:
    limit = best.upper - problem.constant
    while not _advance(search, limit, SLICE):
        work, search.work = search.work, 0
        yield work
    if search.top < 0:
        best.offer(evaluate(problem, search.values[:-1]), search.values[:-1])
    best.prove(best.upper)


class Decomposer:
    """Rounds of a better order, larger buckets and a longer search, each with the cache of the last."""

    def __init__(self, problem: Problem, best: Incumbent[Assignment], seed: int) -> None:
        self._problem, self._best, self._seed = problem, best, seed
        self.bits = 0.0  # log2 of the cells that exact elimination would fill, once known
        self._whole_bits = float(np.log2(problem.size).sum())
        self._order: Elimination | None = None

    @property
    def is_promising(self) -> bool:
        """Whether the tree is narrow, both in itself and against the whole search space."""
        return self._order is not None and self.bits < min(48, self._whole_bits / 4)

    def _reorder(self) -> Task[None]:
        problem = self._problem
        self._seed += 1
        found = yield from eliminate(
            len(problem.size), *problem.edges(), 2_000_000, by_fill=True, seed=self._seed
        )
        if found is None:
            return
        bits = float(np.logaddexp2.reduce(context_bits(problem, found) + np.log2(problem.size[found.order])))
        if self._order is None or bits < self.bits - 0.5:
            self._order, self.bits = found, bits

    def _reorder_often(self) -> Task[None]:
        while True:
            yield from self._reorder()

    def run(self) -> Task[None]:
        problem, best = self._problem, self._best
        if len(problem.size) > MOST_VARIABLES or problem.is_sparse().any():
            return
        yield from self._reorder()
        effort, limit, cache, cached_for = 3_000_000, 16, zeros((0, 3)), None
        while self._order is not None and self.bits < _WIDEST:
            if 2**self.bits > effort:
                yield from within(self._reorder_often(), effort // 4 - 500_000)
            plan = BucketPlan(problem, self._order.order, limit)
            while not plan.exact:
                larger = BucketPlan(problem, self._order.order, 4 * limit)
                yield 300_000 + 300 * len(problem.table)
                if larger.work > effort or larger.cells > MOST_CELLS:
                    break
                plan, limit = larger, 4 * limit
            buckets = yield from plan.run()
            values = buckets.complete(zeros(len(problem.size)))
            best.offer(evaluate(problem, values), values)
            best.prove(
                min(problem.constant + _sum_of(buckets.problem, buckets.left_over(), values), FORBIDDEN)
            )
            if best.closed:
                return
            slots = 1 << min(_CACHE_BITS, (effort // 100).bit_length())
            if cached_for is not self._order or len(cache) < slots:
                cache, cached_for = zeros((slots, 3)), self._order
            is_last = plan.cells * 4 > MOST_CELLS
            search = _new_search(buckets, self._order, zeros((1 << _CACHE_BITS, 3)) if is_last else cache)
            yield from within(_search(search, problem, best), 2**62 if is_last else effort)
            effort *= 4


@kernel
def _sum_of(problem: Problem, functions: Array, values: Assignment) -> int:
    total = 0
    for function in functions:
        cost = cost_at(problem, function, values)
        total = FORBIDDEN if max(cost, total) == FORBIDDEN else min(total + cost, FORBIDDEN)
    return total

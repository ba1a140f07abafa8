"""Intervals and points as an order of end points.

A link implies some of p <= q and p < q between its nodes' points. A cycle through a strict one is a
conflict. Without such a cycle there is a timeline in which points coincide only where they must, and
it satisfies every convex link. Both take time linear in the links, and need no closure.
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.core.clock import SLICE, Task
from unknot.jit.compiler import helper, inline, kernel, signed
from unknot.jit.state import State, take_work
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.problem import Cycle, Problem, Refinement

# int64[node, point]: start and end, or the one coordinate of a point.
Timeline = Array

_ENDED, _PAUSED, _FRUITLESS = range(3)
# The rows of the scratch that the depth-first search uses.
_VISIT, _LOW, _NEXT_ARC, _STACK, _CALLER, _ENTRY, _STRICT_ABOVE = range(7)


@lru_cache(maxsize=4)
def implied_order(calculus: Calculus) -> Array:
    """int8[relation, side, p, q]: 1 if that side's point p is at or after the other's q, 2 if after."""
    assert calculus.signs is not None
    signs = np.stack((calculus.signs, -calculus.signs.swapaxes(1, 2)), axis=1).astype(np.int8)
    least = np.ones((1, *signs.shape[1:]), np.int8)
    for base in signs:
        least = np.concatenate((least, np.minimum(least, base)))
    implied = least + 1
    # What follows from start < end would only make the graph larger.
    known = implied > 0
    implied[:, :, 1:, :][known[:, :, :-1, :]] = 0
    implied[:, :, :, :-1][known[:, :, :, 1:]] = 0
    return implied


class _PointGraph(State):
    """Arcs lead from a point to the points at or before it."""

    start: Array
    earlier: Array  # [arc]
    link: Array  # [arc]; the number of links stands for start < end
    strict: Array  # [arc]
    into_start: Array  # the strict arcs that end at each point
    into: Array
    later: Array  # [arc]
    left: Array  # [link + 1] a link counts while this is positive
    may_go: Array  # [link + 1] whether the greedy search may drop it
    rank: Array  # [point] its strongly connected component; earlier ones have lower numbers
    ranks: int = 0
    depth_first: Array  # [7, point] scratch
    visits: int = 0
    breadth_first: Array  # [5, point] scratch
    stamp: int = 0
    cursor: int = 0
    cycle_start: Array
    cycle_links: Array
    paid: Array  # [cycle]
    cycles: int = 0
    fruitless: int = 0  # the work since the last cycle was found
    work: int = 0


@inline
def _drop_way_to(order: _PointGraph, point: int) -> int:
    """Drop the last link that may go on the search's path to a point. Return the point it led to, or -1."""
    caller = order.depth_first[_CALLER]
    while caller[point] >= 0:
        order.work += 5
        link = order.depth_first[_ENTRY, point]
        if order.may_go[link]:
            order.left[link] = 0
            return point
        point = caller[point]
    return -1


@helper
def _rank_from(order: _PointGraph, root: int, greedy_until: int) -> bool:
    """Tarjan's strongly connected components, among the points of the root's rank. They get new ranks.

    If `greedy_until` is positive, drop a link wherever a strict cycle closes. Return False if none is
    found that may go, or once the work passes that limit.
    """
    rank, rows, group, since = order.rank, order.depth_first, order.rank[root], order.visits
    visit, low, next_arc, stack = rows[_VISIT], rows[_LOW], rows[_NEXT_ARC], rows[_STACK]
    caller, strict_above = rows[_CALLER], rows[_STRICT_ABOVE]
    point, height, caller[root], strict_above[root] = root, 0, -1, 0
    while point >= 0:
        if visit[point] <= since:
            order.visits += 1
            order.work += 15 + 8 * (order.start[point + 1] - order.start[point])
            visit[point] = low[point] = order.visits
            next_arc[point], stack[height] = order.start[point], point
            height += 1
        arc = next_arc[point]
        if arc == order.start[point + 1]:
            if low[point] == visit[point]:
                while rank[point] == group:
                    height -= 1
                    rank[stack[height]] = order.ranks
                order.ranks += 1
            point = caller[point]
            continue
        other, link = order.earlier[arc], order.link[arc]
        if order.left[link] > 0 and rank[other] == group:
            strict = strict_above[point] + order.strict[arc]
            if visit[other] <= since:
                caller[other], strict_above[other], rows[_ENTRY, other] = point, strict, link
                point = other
                continue
            if greedy_until <= 0 or strict == strict_above[other]:
                low[point] = min(low[point], low[other])
            elif order.may_go[link]:
                order.left[link] = 0
            else:
                # This arc must stay, so an earlier one goes, and what was reached through it is forgotten.
                lost = _drop_way_to(order, point)
                if order.work > greedy_until or (lost < 0 and _drop_way_to(order, other) < 0):
                    return False
                point, lost = (root, root) if lost < 0 else (caller[lost], lost)
                while visit[lost] > since:
                    height -= 1
                    visit[stack[height]] = 0
                continue
        next_arc[point] += 1
    return True


@kernel
def _rank_points(order: _PointGraph, greedy_until: int) -> bool:
    """Return whether no strict arc lies within a strongly connected component."""
    rank = order.rank
    order.ranks = 0
    for point in range(len(rank)):
        rank[point] = -1
    for root in range(len(rank)):
        if rank[root] < 0 and not _rank_from(order, root, greedy_until):
            return False
    for arc in order.into:
        if order.left[order.link[arc]] > 0 and rank[order.earlier[arc]] == rank[order.later[arc]]:
            return False
    return True


@helper
def _shortest_cycle(order: _PointGraph, origin: int, max_links: int) -> int:
    """Search breadth first for the other end of a strict arc into `origin`. Return that arc or -1."""
    rows = order.breadth_first
    reached, closes, closing, entry, queue = rows[0], rows[1], rows[2], rows[3], rows[4]
    order.stamp += 1
    stamp, group, wanted = order.stamp, order.rank[origin], False
    for at in range(order.into_start[origin], order.into_start[origin + 1]):
        arc = order.into[at]
        if order.left[order.link[arc]] > 0 and order.rank[order.later[arc]] == group:
            closes[order.later[arc]], closing[order.later[arc]], wanted = stamp, arc, True
    if not wanted:
        return -1
    reached[origin], queue[0], head, tail = stamp, origin, 0, 1
    for _ in range(max_links - 1):
        layer = tail
        while head < layer:
            point = queue[head]
            head += 1
            order.work += 10 + 3 * (order.start[point + 1] - order.start[point])
            for arc in range(order.start[point], order.start[point + 1]):
                other = order.earlier[arc]
                if reached[other] != stamp and order.rank[other] == group and order.left[order.link[arc]] > 0:
                    reached[other], entry[other], queue[tail] = stamp, arc, other
                    tail += 1
                    if closes[other] == stamp:
                        return int(closing[other])
        if head == tail:
            # Spent links have split this component. Rank it again, or each of its points would search it.
            _rank_from(order, origin, signed(0))
            break
    return -1


@kernel
def _collect_cycles(order: _PointGraph, max_links: int, patience: int, budget: int) -> int:
    """Record cycles, and take each one's lightest weight from its links."""
    intrinsic = len(order.left) - 1
    while order.cursor < len(order.rank):
        if order.work > budget or order.cycle_start[order.cycles] + len(order.rank) > len(order.cycle_links):
            return _PAUSED
        if order.fruitless > patience:
            return _FRUITLESS
        origin, before = order.cursor, order.work
        arc = _shortest_cycle(order, origin, max_links)
        if arc < 0:
            order.cursor += 1
            order.fruitless += order.work - before
            continue
        first = size = order.cycle_start[order.cycles]
        lightest = order.left[intrinsic]
        while True:
            link, is_new = order.link[arc], order.link[arc] != intrinsic
            for at in range(max(first, size - 8), size):
                is_new &= order.cycle_links[at] != link
            if is_new:
                order.cycle_links[size], lightest = link, min(lightest, order.left[link])
                size += 1
            if order.later[arc] == origin:
                break
            arc = order.breadth_first[3, order.later[arc]]
        for at in range(first, size):
            order.left[order.cycle_links[at]] -= lightest
        order.paid[order.cycles], order.fruitless = lightest, 0
        order.cycles += 1
        order.cycle_start[order.cycles] = size
    return _ENDED


class PointOrder:
    """The order that a problem's labels imply, or a refinement of them."""

    def __init__(self, problem: Problem, relations: Refinement | None = None) -> None:
        implied = implied_order(problem.calculus)[(problem.label if relations is None else relations)[:, 0]]
        self._points = points = implied.shape[-1]
        link, side, p, q = np.nonzero(implied)
        ends = np.stack((problem.source, problem.target))
        # Every point but a node's first comes strictly after the one before it.
        own = np.flatnonzero(np.arange(problem.size * points) % points)
        later = np.concatenate((ends[side, link] * points + p, own))
        start, arcs = group_by(later, problem.size * points)
        earlier = np.concatenate((ends[1 - side, link] * points + q, own - 1))[arcs]
        strict = np.concatenate((implied[link, side, p, q] == 2, np.ones(len(own), bool)))[arcs]
        into_start, into = group_by(earlier[strict], problem.size * points)
        self._order = _PointGraph(
            start=start,
            earlier=earlier,
            later=later[arcs],
            link=np.concatenate((link, np.full(len(own), len(problem))))[arcs],
            strict=strict,
            into_start=into_start,
            into=np.flatnonzero(strict)[into],
            left=np.full(len(problem) + 1, 2**62),
            may_go=np.zeros(len(problem) + 1, np.bool_),
            rank=zeros(problem.size * points),
            depth_first=zeros((7, problem.size * points)),
            breadth_first=zeros((5, problem.size * points)),
            cycle_start=zeros(len(problem) + 2),
            cycle_links=np.empty(4 * len(problem) + 2 * problem.size * points, np.int64),
            paid=zeros(len(problem) + 1),
        )
        self._ranking_work = 8 * len(earlier) + 15 * problem.size * points

    def _spent(self) -> int:
        return take_work(self._order) + 5000

    def _timeline(self, active: Array | bool, greedy_until: int) -> Timeline | None:
        order = self._order
        order.left[:-1] = active
        return order.rank.reshape(-1, self._points).copy() if _rank_points(order, greedy_until) else None

    def timeline(self, active: Array | bool = True) -> Timeline | None:
        """A timeline that follows the order of the active links, if they have no cycle."""
        return self._timeline(active, 0)

    def greedy_timeline(self, may_go: Array) -> Timeline | None:
        """Follow all links in linear time, but drop one that may go wherever a cycle closes. It can fail."""
        self._order.may_go[:-1] = may_go
        return self._timeline(True, self._order.work + 8 * self._ranking_work + SLICE)

    def cycles(self, weight: Array, max_cycles: int | None = None) -> Task[list[Cycle]]:
        """Conflicts among the links of positive weight, short ones first, until the weight left has none.

        Each takes its lightest weight from all its links, so with equal weights they are disjoint.
        """
        order, found, max_links = self._order, list[Cycle](), 3
        order.left[:-1] = weight
        patience, ranked_at = 2 * self._ranking_work + 2 * SLICE, -1
        while max_cycles is None or len(found) < max_cycles:
            if len(found) > ranked_at and _rank_points(order, 0):
                break
            order.cursor, order.fruitless, status, ranked_at = 0, 0, _PAUSED, len(found)
            while status == _PAUSED and (max_cycles is None or len(found) < max_cycles):
                order.cycles = 0
                status = _collect_cycles(order, max_links, patience, SLICE)
                start = order.cycle_start[: order.cycles + 1].tolist()
                for (first, last), paid in zip(pairwise(start), order.paid[: order.cycles].tolist()):
                    found.append(Cycle(np.unique(order.cycle_links[first:last]), paid))
                yield self._spent() + 3000 * order.cycles
            # Searching from every point for every length would be quadratic where all cycles are long.
            max_links = 8 * max_links if status == _FRUITLESS else max_links + 1 + max_links // 3
            max_links = min(max_links, len(order.rank) + 1)
        yield self._spent()
        return found

    def unspent(self) -> Array:
        """After `cycles`: the links with weight left, which have no cycle."""
        return self._order.left[:-1] > 0


@lru_cache(maxsize=4)
def _base_by_signs(calculus: Calculus) -> tuple[Array, Array]:
    assert calculus.signs is not None
    digits = 3 ** np.arange(calculus.signs[0].size)
    table = zeros(3 * digits[-1])
    table[(calculus.signs.reshape(len(calculus.bases), -1) + 1) @ digits] = 1 << np.arange(
        len(calculus.bases)
    )
    return table, digits


def base_relations(calculus: Calculus, signs: Array) -> Refinement:
    """From int[link, p, q], the sign of (point p of the source) - (point q of the target)."""
    table, digits = _base_by_signs(calculus)
    relations: Array = table[(signs.reshape(len(signs), len(digits)) + 1) @ digits]
    return relations[:, None]


def relations_in(problem: Problem, timeline: Timeline) -> Refinement:
    """The base relation that each link's nodes have in a timeline."""
    gaps = timeline[problem.source][:, :, None] - timeline[problem.target][:, None, :]
    return base_relations(problem.calculus, np.sign(gaps).astype(np.int64))


def timeline_of(problem: Problem, refinement: Refinement) -> Timeline:
    timeline = PointOrder(problem, refinement).timeline()
    assert timeline is not None, "a refinement has a solution"
    return timeline

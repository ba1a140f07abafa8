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
from unknot.core.jit import helper, kernel
from unknot.core.state import State
from unknot.qualitative.calculus import Calculus
from unknot.qualitative.problem import Problem, Refinement

# int64[node, point]: start and end, or the one coordinate of a point.
Timeline = Array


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


class _Order(State):
    """Arcs lead from a point to the points at or before it."""

    start: Array
    earlier: Array  # [arc]
    link: Array  # [arc]; the number of links stands for start < end
    into_start: Array  # the strict arcs that end at each point
    into: Array
    later: Array  # [arc]
    left: Array  # [link + 1] a link counts while this is positive
    rank: Array  # [point] its strongly connected component; earlier ones have lower numbers
    scratch: Array  # [4, point]
    stamp: int = 0
    cursor: int = 0
    cycle_start: Array
    cycle_links: Array
    cycles: int = 0
    work: int = 0


@kernel
def _rank_points(order: _Order) -> bool:
    """Tarjan's strongly connected components. Return whether no strict arc lies within one."""
    rank, visit, low, cursor, stack = (
        order.rank,
        order.scratch[0],
        order.scratch[1],
        order.scratch[2],
        order.scratch[3],
    )
    caller = order.scratch[4]
    for point in range(len(rank)):
        rank[point], visit[point], cursor[point] = -1, 0, order.start[point]
    count = visits = height = 0
    for root in range(len(rank)):
        point, caller[root] = (-1 if visit[root] else root), -1
        while point >= 0:
            if visit[point] == 0:
                visits += 1
                visit[point] = low[point] = visits
                stack[height] = point
                height += 1
            arc = cursor[point]
            if arc < order.start[point + 1]:
                other = order.earlier[arc]
                if order.left[order.link[arc]] > 0 and rank[other] < 0:
                    if visit[other] == 0:
                        caller[other], point = point, other
                        continue
                    low[point] = min(low[point], low[other])
                cursor[point] += 1
                continue
            if low[point] == visit[point]:
                while rank[point] < 0:
                    height -= 1
                    rank[stack[height]] = count
                count += 1
            point = caller[point]
    order.work += 8 * len(order.link) + 15 * len(rank)
    for arc in order.into:
        if order.left[order.link[arc]] > 0 and rank[order.earlier[arc]] == rank[order.later[arc]]:
            return False
    return True


@helper
def _shortest_cycle(order: _Order, origin: int, most_links: int) -> int:
    """Search breadth first for the other end of a strict arc into `origin`. Return that arc or -1."""
    reached, closes, closing, entry, queue = (
        order.scratch[0], order.scratch[1], order.scratch[2], order.scratch[3], order.scratch[4]
    )  # fmt: skip
    order.stamp -= 1  # ranking leaves only positive numbers in the scratch
    stamp, group, wanted = order.stamp, order.rank[origin], False
    for at in range(order.into_start[origin], order.into_start[origin + 1]):
        arc = order.into[at]
        if order.left[order.link[arc]] > 0 and order.rank[order.later[arc]] == group:
            closes[order.later[arc]], closing[order.later[arc]], wanted = stamp, arc, True
    if not wanted:
        return -1
    reached[origin], queue[0], head, tail = stamp, origin, 0, 1
    for _ in range(most_links - 1):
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
            break
    return -1


@kernel
def _collect_cycles(order: _Order, most_links: int, budget: int) -> bool:
    """Record cycles, and take each one's lightest weight from its links. Return whether the pass ended."""
    intrinsic = len(order.left) - 1
    while order.cursor < len(order.rank):
        if order.work > budget or order.cycle_start[order.cycles] + len(order.rank) > len(order.cycle_links):
            return False
        origin = order.cursor
        arc = _shortest_cycle(order, origin, most_links)
        if arc < 0:
            order.cursor += 1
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
            arc = order.scratch[3, order.later[arc]]
        for at in range(first, size):
            order.left[order.cycle_links[at]] -= lightest
        order.cycles += 1
        order.cycle_start[order.cycles] = size
    return True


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
        self._order = _Order(
            start=start,
            earlier=earlier,
            later=later[arcs],
            link=np.concatenate((link, np.full(len(own), len(problem))))[arcs],
            into_start=into_start,
            into=np.flatnonzero(strict)[into],
            left=np.full(len(problem) + 1, 2**62),
            rank=zeros(problem.size * points),
            scratch=zeros((5, problem.size * points)),
            cycle_start=zeros(len(problem) + 2),
            cycle_links=np.empty(4 * len(problem) + 2 * problem.size * points, np.int64),
        )

    def _spent(self) -> int:
        work, self._order.work = self._order.work, 0
        return work + 5000

    def timeline(self, active: Array | bool = True) -> Timeline | None:
        """A timeline that follows the order of the active links, if they have no cycle."""
        self._order.left[:-1] = active
        return self._order.rank.reshape(-1, self._points).copy() if _rank_points(self._order) else None

    def cycles(self, weight: Array, most: int | None = None) -> Task[list[Array]]:
        """Conflicts among the links of positive weight, short ones first, until the weight left has none.

        Each takes its lightest weight from all its links, so with equal weights they are disjoint.
        """
        order, found, most_links = self._order, list[Array](), 3
        order.left[:-1] = weight
        while (most is None or len(found) < most) and not _rank_points(order):
            order.cursor, ended = 0, False
            while not ended and (most is None or len(found) < most):
                order.cycles = 0
                ended = _collect_cycles(order, most_links, SLICE)
                start = order.cycle_start[: order.cycles + 1].tolist()
                found += [np.unique(order.cycle_links[a:b]) for a, b in pairwise(start)]
                yield self._spent() + 3000 * order.cycles
            most_links += 1 + most_links // 3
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

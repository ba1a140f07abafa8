"""Shortest paths over all active arcs at once: Bellman and Ford's method, with Tarjan's subtree disassembly.

When a point's distance falls, those that were reached through it leave the queue, as theirs will fall too.
That keeps long chains near linear, and shows a negative cycle as soon as it closes.
"""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import SLICE, Task
from unknot.jit.compiler import helper, kernel, signed
from unknot.jit.state import State, take_work
from unknot.jit.wide import get, put, to_wide
from unknot.qualitative.metric.graph import Graph
from unknot.qualitative.metric.problem import FAR

# The columns of `tree`. Its points are a ring in preorder, whose last row stands for the root.
_NEXT, _PREVIOUS, _DEPTH, _QUEUED = range(4)
_OUTSIDE = -1
_ENDED, _CYCLE, _PAUSED = range(3)


class _Paths(State):
    side: int
    distance: Array  # wide[point]
    tree: Array
    queue: Array
    first: int = 0
    last: int


@helper
def _detach(tree: Array, top: int, point: int) -> bool:
    """Take a subtree out of the tree, unless the point is in it."""
    depth, before, after = tree[top, _DEPTH], tree[top, _PREVIOUS], top
    while after == top or tree[after, _DEPTH] > depth:
        if after == point:
            return False
        tree[after, _DEPTH], after = _OUTSIDE, tree[after, _NEXT]
    tree[after, _PREVIOUS], tree[before, _NEXT] = before, after
    return True


@kernel
def _relax(graph: Graph, paths: _Paths, budget: int) -> int:
    tree, side, ring = paths.tree, paths.side, len(paths.queue) - 1
    while paths.first < paths.last and graph.work < budget:
        point = paths.queue[paths.first & ring]
        paths.first += 1
        tree[point, _QUEUED] = 0
        if tree[point, _DEPTH] == _OUTSIDE:
            continue
        graph.work += 30 + 10 * (graph.start[side, point + 1] - graph.start[side, point])
        for slot in range(graph.start[side, point], graph.start[side, point + 1]):
            arc, other = graph.around[side, slot, 0], signed(graph.around[side, slot, 1])
            distance = get(paths.distance, point) + get(graph.length, arc)
            if not graph.active[arc] or distance >= get(paths.distance, other):
                continue
            if tree[other, _DEPTH] != _OUTSIDE and not _detach(tree, other, point):
                return _CYCLE
            put(paths.distance, other, distance)
            after = tree[point, _NEXT]
            tree[other, _DEPTH], tree[other, _PREVIOUS], tree[other, _NEXT] = (
                tree[point, _DEPTH] + 1,
                point,
                after,
            )
            tree[point, _NEXT] = tree[after, _PREVIOUS] = other
            if not tree[other, _QUEUED]:
                tree[other, _QUEUED], paths.queue[paths.last & ring] = 1, other
                paths.last += 1
    return _ENDED if paths.first == paths.last else _PAUSED


def relax(graph: Graph, side: int, distance: Array, roots: Array) -> Task[bool]:
    """Lower `distance` along the side's arcs, from these points. Return False at a negative cycle."""
    points = len(distance)
    tree, ring = np.zeros((points + 1, 4), np.int64), np.append(roots, points)
    tree[:points, _DEPTH] = _OUTSIDE
    tree[ring, _NEXT], tree[ring, _PREVIOUS] = np.append(ring[1:], ring[0]), np.append(points, roots)
    tree[roots, _DEPTH] = tree[roots, _QUEUED] = 1
    queue = np.zeros(1 << points.bit_length(), np.int64)
    queue[: len(roots)] = roots
    paths = _Paths(side=side, distance=distance, tree=tree, queue=queue, last=len(roots))
    while (status := _relax(graph, paths, SLICE)) == _PAUSED:
        yield take_work(graph)
    yield take_work(graph) + 30_000 + 20 * points
    return status == _ENDED


def relax_from(graph: Graph, side: int, distance: Array, roots: Array, otherwise: int | None) -> Task[bool]:
    """Fill in the distances from these points. Those out of reach start from `otherwise`, or stay FAR.

    A few roots take about two passes over the arcs, where all points at once take ten.
    """
    far = to_wide([FAR])
    distance[:], distance[roots] = far, 0
    if not (yield from relax(graph, side, distance, roots)):
        return False
    if otherwise is None or not len(rest := np.flatnonzero(distance[:, 1] == far[0, 1])):
        return True
    distance[rest] = to_wide([otherwise])
    return (yield from relax(graph, side, distance, rest))

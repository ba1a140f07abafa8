"""Components, spanning forests and biconnected blocks of a graph given as two arrays of edge ends."""

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.jit.compiler import kernel


@kernel
def _merge(root: Array, tails: Array, heads: Array, joins: Array) -> None:
    """Rem's union-find. `joins` marks the edges that join two components."""
    for edge in range(len(tails)):
        u, v = tails[edge], heads[edge]
        while root[u] != root[v]:
            if root[u] < root[v]:
                u, v = v, u
            above = root[u]
            joins[edge] = above == u
            root[u] = root[v]
            u = above
    for vertex in range(len(root)):
        root[vertex] = root[root[vertex]]


def component_roots(size: int, tails: Array, heads: Array) -> Array:
    """The lowest vertex of each vertex's component."""
    root = np.arange(size)
    _merge(root, tails, heads, np.zeros(len(tails), bool))
    return root


def spanning_forest(size: int, tails: Array, heads: Array) -> Array:
    """bool[edge]: it closes no cycle with the edges before it (Kruskal's algorithm)."""
    joins = np.zeros(len(tails), bool)
    _merge(np.arange(size), tails, heads, joins)
    return joins


@kernel
def _label_blocks(
    start: Array, arcs: Array, ends: Array, scratch: Array, pending: Array, block: Array
) -> int:
    """Hopcroft and Tarjan's search. Arc 2e leaves `ends[2e]` for `ends[2e + 1]`, and arc 2e + 1 returns."""
    depth, low, entry, cursor = scratch[0], scratch[1], scratch[2], scratch[3]
    count = waiting = 0
    for root in range(len(depth)):
        if depth[root]:
            continue
        vertex, depth[root], low[root], entry[root] = root, 1, 1, -1
        while True:
            if start[vertex] + cursor[vertex] < start[vertex + 1]:
                arc = arcs[start[vertex] + cursor[vertex]]
                cursor[vertex] += 1
                other = ends[arc ^ 1]
                if arc ^ 1 == entry[vertex] or depth[other] > depth[vertex]:
                    continue
                pending[waiting] = arc >> 1
                waiting += 1
                if depth[other]:
                    low[vertex] = min(low[vertex], depth[other])
                else:
                    depth[other] = low[other] = depth[vertex] + 1
                    vertex, entry[other] = other, arc
            elif vertex == root:
                break
            else:
                parent = ends[entry[vertex]]
                if low[vertex] >= depth[parent]:
                    while block[entry[vertex] >> 1] < 0:
                        waiting -= 1
                        block[pending[waiting]] = count
                    count += 1
                low[parent] = min(low[parent], low[vertex])
                vertex = parent
    return count


def edge_blocks(size: int, tails: Array, heads: Array) -> tuple[Array, int]:
    """The block of each edge, and the number of blocks. Edges may repeat, but may not be loops."""
    ends = np.column_stack((tails, heads)).ravel()
    start, arcs = group_by(ends, size)
    block = np.full(len(tails), -1)
    return block, _label_blocks(start, arcs, ends, zeros((4, size)), zeros(len(tails)), block)


@kernel
def _label_strong(start: Array, heads: Array, scratch: Array, component: Array) -> None:
    """Tarjan's search. A vertex is on the stack from its visit until it has a component."""
    visit, low, cursor, caller, stack = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    visits = height = count = 0
    for root in range(len(component)):
        vertex, caller[root] = -1 if visit[root] else root, -1
        while vertex >= 0:
            if not visit[vertex]:
                visits, stack[height], height = visits + 1, vertex, height + 1
                visit[vertex], low[vertex], cursor[vertex] = visits, visits, start[vertex]
            if cursor[vertex] < start[vertex + 1]:
                other = heads[cursor[vertex]]
                if not visit[other]:
                    caller[other], vertex = vertex, other
                    continue
                cursor[vertex] += 1
                if component[other] < 0:
                    low[vertex] = min(low[vertex], low[other])
                continue
            if low[vertex] == visit[vertex]:
                while component[vertex] < 0:
                    height -= 1
                    component[stack[height]] = count
                count += 1
            vertex = caller[vertex]


def strong_components(size: int, tails: Array, heads: Array) -> Array:
    """The strongly connected component of each vertex. No arc leads to a higher one."""
    (start, arcs), component = group_by(tails, size), np.full(size, -1)
    _label_strong(start, heads[arcs].astype(np.int64), zeros((5, size)), component)
    return component

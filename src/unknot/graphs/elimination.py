"""Greedy vertex elimination, which gives a chordal completion and so a tree decomposition."""

from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array, owners, zeros
from unknot.core.clock import SLICE, Task
from unknot.jit.compiler import helper, inline, kernel, signed
from unknot.jit.rng import Rng, below, seeded_rng
from unknot.jit.state import State, take_work

_DONE, _PAUSED, _FULL = range(3)
# Counting the fill of a vertex is quadratic in its degree, and past this it would not be chosen.
_MAX_COUNTED = 64


class Elimination(NamedTuple):
    """Step k removes `order[k]`, whose remaining neighbours are `later[start[k]:start[k + 1]]`."""

    order: Array
    start: Array
    later: Array

    def parents(self) -> Array:
        """[step] the first later step that removes a neighbour, or the number of steps."""
        parent = np.full(len(self.order), len(self.order))
        np.minimum.at(parent, owners(self.start), np.argsort(self.order)[self.later])
        return parent


class _Graph(State):
    by_fill: int
    max_degree: int
    pinned: Array
    rng: Rng
    table: Array  # open-addressing set of edges; 0 is an empty slot
    head: Array  # [vertex] first arc of a linked list, in which removed neighbours linger
    next: Array
    neighbour: Array
    arcs: int = 0
    degree: Array
    gone: Array
    key: Array  # a tournament tree: [size + vertex] is the vertex's key, [1] the least
    order: Array
    start: Array
    later: Array
    around: Array  # scratch
    step: int = 0
    work: int = 0


@inline
def _slot(graph: _Graph, u: int, v: int) -> tuple[int, int]:
    code = (min(u, v) << 32) + max(u, v)
    mask = len(graph.table) - 1
    at = (code * 0x2545F4914F6CDD1D >> 30) & mask
    while graph.table[at] != 0 and graph.table[at] != code:
        at = (at + 1) & mask
    return at, code


@helper
def _join(graph: _Graph, u: int, v: int) -> None:
    at, code = _slot(graph, u, v)
    if graph.table[at] == 0:
        graph.table[at] = code
        for tail, head in ((u, v), (v, u)):
            graph.neighbour[graph.arcs], graph.next[graph.arcs] = head, graph.head[tail]
            graph.head[tail] = graph.arcs
            graph.arcs += 1
            graph.degree[tail] += 1


@helper
def _list_neighbours(graph: _Graph, vertex: int, into: Array, count: int) -> int:
    arc, previous = graph.head[vertex], -1
    while arc >= 0:
        if not graph.gone[graph.neighbour[arc]]:
            into[count] = graph.neighbour[arc]
            count, previous = count + 1, arc
        elif previous >= 0:
            graph.next[previous] = graph.next[arc]
        arc = graph.next[arc]
    return count


@helper
def _rank(graph: _Graph, vertex: int) -> None:
    """Give a vertex its place in the queue: by fill or degree, then by chance."""
    score = graph.degree[vertex]
    if graph.by_fill and score > _MAX_COUNTED:
        score = min(score * score, 2**24)
    elif graph.by_fill and not graph.gone[vertex]:
        count, score = _list_neighbours(graph, vertex, graph.around, signed(0)), 0
        for i in range(count):
            for j in range(i):
                score += graph.table[_slot(graph, graph.around[i], graph.around[j])[0]] == 0
        graph.work += 2 * count * count
    noise = below(graph.rng, 256) if graph.by_fill else 0
    at = len(graph.key) // 2 + vertex
    graph.key[at] = (
        2**62 if graph.gone[vertex] or graph.pinned[vertex] else ((score << 8) + noise << 28) + vertex
    )
    while at > 1:
        at >>= 1
        graph.key[at] = min(graph.key[2 * at], graph.key[2 * at + 1])


@kernel
def _fill_in(graph: _Graph, tails: Array, heads: Array) -> None:
    for edge in range(len(tails)):
        if tails[edge] != heads[edge]:
            _join(graph, tails[edge], heads[edge])
    for vertex in range(len(graph.order)):
        _rank(graph, vertex)


@kernel
def _eliminate(graph: _Graph, budget: int) -> int:
    size, later = len(graph.order), graph.later
    while graph.step < size:
        if graph.work > budget:
            return _PAUSED
        vertex = graph.key[1] & (2**28 - 1)
        degree = graph.degree[vertex]
        if graph.key[1] == 2**62 or degree > graph.max_degree:
            break
        is_clique = degree == size - graph.step - 1
        if graph.arcs + (0 if is_clique else degree * degree) > len(graph.next):
            return _FULL
        first = graph.start[graph.step]
        last = _list_neighbours(graph, vertex, later, first)
        graph.gone[vertex] = True
        _rank(graph, vertex)
        if graph.by_fill or not is_clique:
            for i in range(first, last):
                for j in range(first, i):
                    _join(graph, later[i], later[j])
            graph.work += 3 * degree * degree
        for i in range(first, last):
            graph.degree[later[i]] -= 1
            _rank(graph, later[i])
        graph.order[graph.step] = vertex
        graph.step += 1
        graph.start[graph.step] = last
        graph.work += 40 * degree + 40
    return _DONE


def eliminate(
    size: int,
    tails: Array,
    heads: Array,
    max_edges: int,
    by_fill: bool = False,
    seed: int = 0,
    max_degree: int = 2**31,
    pinned: Array | None = None,
) -> Task[Elimination | None]:
    """Remove the vertex of least degree (or fill) in turn. Return None past about `max_edges`.

    Stop early at a vertex of more than `max_degree`, or when only `pinned` ones are left.
    """
    room = min((8 if max_degree > 2 else 1) * len(tails) + 2 * size + 100, size * size)
    while True:
        graph = _Graph(
            by_fill=by_fill,
            max_degree=max_degree,
            pinned=np.zeros(size, np.bool_) if pinned is None else pinned,
            rng=seeded_rng(seed),
            table=zeros(1 << (3 * room // 2).bit_length()),
            head=np.full(size, -1),
            next=np.empty(2 * room, np.int32),
            neighbour=np.empty(2 * room, np.int32),
            degree=zeros(size),
            gone=np.zeros(size, np.bool_),
            key=np.full(2 << size.bit_length(), 2**62),
            order=zeros(size),
            start=zeros(size + 1),
            later=np.empty(room, np.int64),
            around=zeros(size),
        )
        _fill_in(graph, tails, heads)
        while (status := _eliminate(graph, SLICE)) == _PAUSED:
            yield take_work(graph)
        yield graph.work + 10 * len(tails) + 60_000
        if status == _DONE:
            return Elimination(
                graph.order[: graph.step],
                graph.start[: graph.step + 1],
                graph.later[: graph.start[graph.step]],
            )
        if room >= max_edges:
            return None
        room = min(4 * room, max_edges)

"""Arcs that come and go, with times that satisfy all that are active: incremental negative-cycle detection.

A new arc that the times break can be mended by moving its head earlier, with all that this pushes, or its
tail later. Both searches run in step, breadth first. The first to end is applied, so a step costs what the
smaller side does. If they meet with too little slack between them, they have found a short negative cycle.
Along a long chain, breadth first moves the same points many times, and then gives way to Dijkstra's order.
"""

import numpy as np

from unknot.core.arrays import Array, offsets, zeros
from unknot.core.costs import TOP
from unknot.jit.compiler import helper, inline, kernel, signed, unsigned
from unknot.jit.state import State
from unknot.jit.wide import Wide, get, put
from unknot.qualitative.metric.problem import Arcs

HEAD, TAIL = range(2)  # a side follows arcs towards this end
# The columns of `mark` and of `search`.
_SEEN, _VIA, _QUEUED = range(3)
_FIRST, _LAST, _REACHED, _SPENT = range(4)
_FITS, _CYCLE, _GIVEN_UP, _WASTEFUL = range(4)


class Graph(State):
    end: Array  # int32[arc, side]
    length: Array  # wide[arc]
    link: Array  # [arc]
    atom: Array  # [arc]
    first: Array  # [link + 2] its arcs. After the last link's come those of the nodes themselves.
    start: Array  # [side, point + 1]
    around: Array  # int32[side, slot, (arc, its far end)] the arcs that a side follows from each point
    active: Array  # bool[arc]
    time: Array  # wide[point]
    shift: Array  # wide[2 * point + side] how far the search would move it
    mark: Array  # [2 * point + side, 3]
    queue: Array  # [side, slot] a ring, whose size is a power of 2; or a heap, with each place + 1 in `mark`
    reached: Array  # [side, point]
    search: Array  # [side, 4]
    arc_work: int
    stamp: int = 0
    is_heap: int = 0
    loosens: int = 0  # a cycle then makes the new arc longer, and the search goes on
    given: Array  # wide[1] by how much, so that every shift is this much less
    patience: int = TOP  # the arcs after which a search gives up, as if it had found a cycle
    cycle: Array  # the arcs of the last negative cycle, the new one first
    cycle_size: int = 0
    work: int = 0


@kernel
def _list_around(ends: Array, start: Array, around: Array) -> None:
    for side in range(2):
        for arc in range(len(ends)):
            start[side, ends[arc, 1 - side]] += 1
        for point in range(1, start.shape[1]):
            start[side, point] += start[side, point - 1]
        for arc in range(len(ends) - 1, -1, -1):
            slot = start[side, ends[arc, 1 - side]] = start[side, ends[arc, 1 - side]] - 1
            around[side, slot, 0], around[side, slot, 1] = arc, ends[arc, side]


def new_graph(arcs: Arcs, points: int, links: int) -> Graph:
    """No arc is active yet."""
    ends = np.column_stack((arcs.head, arcs.tail)).astype(np.int32)
    start, around = zeros((2, points + 1)), np.empty((2, len(ends), 2), np.int32)
    _list_around(ends, start, around)
    return Graph(
        end=ends,
        length=arcs.length.copy(),
        link=arcs.link,
        atom=arcs.atom,
        first=offsets(np.bincount(arcs.link, minlength=links + 1)),
        start=start,
        around=around,
        active=np.zeros(len(ends), bool),
        time=zeros((points, 2)),
        shift=zeros((2 * points, 2)),
        mark=zeros((2 * points, 3)),
        queue=zeros((2, 1 << points.bit_length())),
        reached=zeros((2, points)),
        search=zeros((2, 4)),
        arc_work=15 if len(ends) < 100_000 else 40,  # past that, most looks miss the processor's cache
        given=zeros((1, 2)),
        cycle=zeros(points + 2),
    )


@inline
def slack(graph: Graph, arc: int) -> Wide:
    """It is negative if the times break the arc."""
    head, tail = graph.end[unsigned(arc), HEAD], graph.end[unsigned(arc), TAIL]
    return get(graph.time, tail) + get(graph.length, arc) - get(graph.time, head)


@helper
def _sift(graph: Graph, side: int, point: int, at: int) -> None:
    """Put a point into the heap at or from this place. The greatest shift is on top."""
    heap, size, shift = graph.queue[side], graph.search[side, _LAST], get(graph.shift, 2 * point + side)
    while True:
        other = (at - 1) // 2
        if at == 0 or get(graph.shift, 2 * heap[other] + side) >= shift:
            other = 2 * at + 1
            if other + 1 < size and get(graph.shift, 2 * heap[other + 1] + side) > get(
                graph.shift, 2 * heap[other] + side
            ):
                other += 1
            if other >= size or get(graph.shift, 2 * heap[other] + side) <= shift:
                break
        heap[at], graph.mark[2 * heap[other] + side, _QUEUED], at = heap[other], at + 1, other
    heap[at], graph.mark[2 * point + side, _QUEUED] = point, at + 1


@inline
def _reach(graph: Graph, side: int, point: int, shift: Wide, via: int) -> None:
    mark, search, at = graph.mark, graph.search, unsigned(2 * point + side)
    if mark[at, _SEEN] != graph.stamp:
        mark[at, _SEEN], mark[at, _QUEUED] = graph.stamp, 0
        graph.reached[side, search[side, _REACHED]] = point
        search[side, _REACHED] += 1
    put(graph.shift, at, shift)
    mark[at, _VIA] = via
    if graph.is_heap:
        search[side, _LAST] += not mark[at, _QUEUED]
        _sift(graph, side, point, (mark[at, _QUEUED] or search[side, _LAST]) - 1)
    elif not mark[at, _QUEUED]:
        mark[at, _QUEUED] = 1
        graph.queue[side, search[side, _LAST] & graph.queue.shape[1] - 1] = point
        search[side, _LAST] += 1


@inline
def _next(graph: Graph, side: int) -> int:
    return signed(graph.queue[side, graph.search[side, _FIRST] & graph.queue.shape[1] - 1])


@inline
def _work_after_next(graph: Graph, side: int) -> int:
    """The origin has very many arcs, and so waits for the other side."""
    point = _next(graph, side)
    return signed(graph.search[side, _SPENT] + 2 + graph.start[side, point + 1] - graph.start[side, point])


@helper
def _scan(graph: Graph, side: int, excess: Wide) -> int:
    """Push the next point's neighbours. Return one at which the sides meet in a negative cycle, or -1."""
    point, mark = _next(graph, side), graph.mark
    graph.search[side, _SPENT] = _work_after_next(graph, side)
    graph.search[side, _FIRST] += 1 - graph.is_heap
    graph.search[side, _LAST] -= graph.is_heap
    if graph.is_heap and graph.search[side, _LAST]:
        _sift(graph, side, graph.queue[side, graph.search[side, _LAST]], signed(0))
    mark[2 * point + side, _QUEUED] = 0
    shift, time = get(graph.shift, 2 * point + side), get(graph.time, point)
    for slot in range(graph.start[side, point], graph.start[side, point + 1]):
        arc, other = signed(graph.around[side, slot, 0]), signed(graph.around[side, slot, 1])
        if not graph.active[unsigned(arc)]:
            continue
        apart = get(graph.time, other) - time if side == HEAD else time - get(graph.time, other)
        pushed, at = shift + apart - get(graph.length, arc), 2 * other + side
        if pushed > get(graph.given, 0) and (mark[at, _SEEN] != graph.stamp or pushed > get(graph.shift, at)):
            _reach(graph, side, other, pushed, arc)
            overlap = pushed + get(graph.shift, at ^ 1) - excess
            if mark[at ^ 1, _SEEN] == graph.stamp and overlap > get(graph.given, 0):
                if not graph.loosens:
                    return other
                put(graph.given, 0, overlap)
    return -1


@helper
def _trace(graph: Graph, arc: int, meeting: int) -> None:
    graph.cycle[0], graph.cycle_size = arc, 1
    for side in range(2):
        via = graph.mark[2 * meeting + side, _VIA]
        while via != arc:
            graph.cycle[graph.cycle_size] = via
            graph.cycle_size += 1
            via = graph.mark[2 * graph.end[via, 1 - side] + side, _VIA]


@helper
def _search(graph: Graph, arc: int, excess: Wide, moves: bool) -> int:
    search, outcome = graph.search, _FITS
    graph.stamp += 1
    for side in range(2):
        search[side, _FIRST] = search[side, _LAST] = search[side, _REACHED] = search[side, _SPENT] = 0
        _reach(graph, side, signed(graph.end[arc, side]), excess, arc)
    side = signed(HEAD)
    meeting = signed(graph.end[arc, HEAD]) if graph.end[arc, HEAD] == graph.end[arc, TAIL] else signed(-1)
    while meeting < 0 and outcome == _FITS and search[side, _FIRST] < search[side, _LAST]:
        side = signed(_work_after_next(graph, signed(TAIL)) < _work_after_next(graph, signed(HEAD)))
        if search[HEAD, _SPENT] + search[TAIL, _SPENT] > graph.patience:
            outcome = _GIVEN_UP
        elif search[side, _FIRST] > 2 * search[side, _REACHED] + 50:
            outcome = _WASTEFUL
        else:
            meeting = _scan(graph, side, excess)
    graph.work += 60 + graph.arc_work * (search[HEAD, _SPENT] + search[TAIL, _SPENT])
    if meeting >= 0:
        _trace(graph, arc, meeting)
        return _CYCLE
    for at in range(search[side, _REACHED] if moves and outcome == _FITS else 0):
        point = graph.reached[side, at]
        shift, time = get(graph.shift, 2 * point + side) - get(graph.given, 0), get(graph.time, point)
        if shift > 0:
            put(graph.time, point, time - shift if side == HEAD else time + shift)
    return outcome


@helper
def admit(graph: Graph, arc: int, moves: bool) -> bool:
    """Whether an arc can join the active ones. If so, and it `moves`, the times then satisfy it too."""
    excess = 0 - slack(graph, arc)
    graph.work += 10
    outcome = _FITS if excess <= 0 else _search(graph, arc, excess, moves)
    if outcome == _WASTEFUL:
        graph.is_heap = 1
        outcome = _search(graph, arc, excess, moves)
        graph.is_heap = 0
    return outcome == _FITS


@helper
def cycle_length(graph: Graph) -> Wide:
    total = get(graph.length, graph.cycle[0])
    for at in range(1, graph.cycle_size):
        total = total + get(graph.length, graph.cycle[at])
    return total


@helper
def loosen(graph: Graph, arc: int, moves: bool) -> None:
    """Make an arc just so long that it can join the active ones."""
    excess = 0 - slack(graph, arc)
    if excess > 0:
        graph.is_heap = graph.loosens = 1
        is_loop = _search(graph, arc, excess, moves) == _CYCLE
        put(graph.length, arc, get(graph.length, arc) + (excess if is_loop else get(graph.given, 0)))
        put(graph.given, 0, 0)
        graph.is_heap = graph.loosens = 0
    graph.work += 10


@inline
def withdraw(graph: Graph, link: int) -> None:
    for arc in range(graph.first[link], graph.first[link + 1]):
        graph.active[arc] = False


@helper
def admit_atoms(graph: Graph, link: int, atoms: int) -> bool:
    """Activate the arcs of all these atoms of a link, or none of its arcs."""
    for arc in range(graph.first[link], graph.first[link + 1]):
        if atoms >> graph.atom[arc] & 1 and not graph.active[arc]:
            if not admit(graph, arc, True):
                withdraw(graph, link)
                return False
            graph.active[arc] = True
    return True

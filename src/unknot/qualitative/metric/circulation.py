"""The least weighted sum of moves that lets a set of arcs hold, as the dual of a minimum-cost circulation.

An arc costs its length for each unit of flow, and takes as much as its weight. A flow is optimal just if its
residual graph has no negative cycle, and the times that show this are the answer. So cancelling such cycles
is the exact check of any flow, and mends what rounding or strictness left. From no flow at all it often ends
before HiGHS would have started. Where it does not, HiGHS finds the flow in floats.
"""

import math
from contextlib import closing

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.core.clock import SLICE, Task, within
from unknot.highs.process import Mip, solve_apart
from unknot.jit.compiler import kernel
from unknot.jit.state import take_work
from unknot.jit.wide import from_wide, to_wide
from unknot.qualitative import tuning
from unknot.qualitative.metric.graph import HEAD, Graph, admit, new_graph
from unknot.qualitative.metric.paths import relax_from
from unknot.qualitative.metric.problem import TICK, Arcs
from unknot.qualitative.metric.tester import excess_of

UNLIMITED = 2**62


def _flow_by_highs(arcs: Arcs, ticks: Array, capacity: Array, points: int) -> Task[Array]:
    """A circulation within the capacities, which is none at all if HiGHS's does not round to one."""
    proper, flow = np.flatnonzero(arcs.head != arcs.tail), zeros(len(ticks))
    start, entries = group_by(np.concatenate((arcs.head[proper], arcs.tail[proper])), points)
    cost, upper = ticks.astype(float), np.where(capacity < UNLIMITED, capacity, np.inf)
    sign, none = np.where(entries < len(proper), 1.0, -1.0), np.zeros(points)
    column = np.tile(proper, 2)[entries]
    mip = Mip(
        cost / max(1, np.abs(cost).max() / 1e6), upper, np.zeros(len(cost)), none, none, start, column, sign
    )
    with closing(solve_apart(mip, {"solver": "ipm"}, math.inf)) as reports:
        for report in reports:
            yield 0  # waiting is no work, so that runs repeat
            if report and report.point is not None:
                flow = np.clip(np.rint(report.point), 0, UNLIMITED / 4).astype(np.int64).clip(max=capacity)
    balance = zeros(points)
    np.add.at(balance, arcs.head, flow)
    np.subtract.at(balance, arcs.tail, flow)
    return 0 * flow if balance.any() else flow


@kernel
def _admit_pending(graph: Graph, pending: Array, room: Array, count: int, budget: int) -> int:
    """Take arcs off the stack until one closes a cycle. Return how many are left."""
    graph.cycle_size = 0
    while count and graph.work < budget:
        arc = pending[count - 1]
        if room[arc] and not admit(graph, arc, True):
            break
        graph.active[arc], count = room[arc] > 0, count - 1
    return count


def _cancel_cycles(graph: Graph, room: Array, pending: Array) -> Task[None]:
    """Arc a + half is the reverse of arc a, and `room` says how much more each can take."""
    half, count, pending = len(room) // 2, len(pending), pending[::-1].copy()
    while count := _admit_pending(graph, pending, room, count, SLICE):
        if graph.cycle_size:
            cycle = graph.cycle[: graph.cycle_size]
            back, amount = (cycle + half) % len(room), room[cycle].min()
            opened = back[room[back] == 0]
            room[cycle] -= amount
            room[back] += amount
            graph.active[cycle[room[cycle] == 0]] = False
            if count + len(opened) > len(pending):
                pending = np.append(pending, zeros(count + len(opened)))
            # They wait below the arc that closed the cycle, which stays on top until it fits or is full.
            pending[count - 1 : count + len(opened)] = np.append(opened, cycle[0])
            count += len(opened)
        yield take_work(graph) + 30_000


def _optimise(graph: Graph, length: Array, capacity: Array, flow: Array) -> Task[None]:
    """The residual graph is loaded at once without strictness, which HiGHS knows nothing of."""
    room, whole = np.append(capacity - flow, flow), (length + TICK // 2) // TICK * TICK
    graph.length[:], graph.active[:] = to_wide([*whole, *-whole]), room > 0
    if not (yield from relax_from(graph, HEAD, graph.time, zeros(1), 0)):
        graph.active[:], graph.time[:] = False, 0
    graph.length[:] = to_wide([*length, *-length])
    graph.active[excess_of(graph, np.arange(len(room))) > 0] = False
    yield from _cancel_cycles(graph, room, np.flatnonzero((room > 0) & ~graph.active))


def least_moves(arcs: Arcs, capacity: Array, points: int) -> Task[Array]:
    """Wide times that break the arcs by the least weighted sum. Those of UNLIMITED capacity can all hold."""
    length, none = from_wide(arcs.length), zeros(2 * len(capacity))
    tails, heads = np.append(arcs.tail, arcs.head), np.append(arcs.head, arcs.tail)
    graph = new_graph(Arcs(none, none, tails, heads, zeros((len(none), 2))), points, 1)
    patience = tuning.STRETCH_PATIENCE * (len(capacity) + 10_000)
    if not (yield from within(_optimise(graph, length, capacity, 0 * capacity), patience)):
        flow = yield from _flow_by_highs(arcs, (length + TICK // 2) // TICK, capacity, points)
        yield from _optimise(graph, length, capacity, flow)
    return graph.time

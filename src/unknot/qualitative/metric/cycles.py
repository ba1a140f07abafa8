"""Admitting many links in turn, and recording the negative cycles that they close."""

from itertools import pairwise

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.clock import SLICE, Task
from unknot.core.costs import TOP
from unknot.jit.compiler import helper, kernel
from unknot.jit.state import State, take_work
from unknot.jit.wide import get
from unknot.qualitative.metric.atoms import LEAST
from unknot.qualitative.metric.graph import HEAD, TAIL, Graph, admit, cycle_length, withdraw
from unknot.qualitative.problem import Cycle


class _Pass(State):
    arcs: Array  # to admit, in this order
    cursor: int = 0
    left: Array  # [link + 1] a link counts while this is positive. It is TOP for a hard one.
    pays: int  # a cycle takes its lightest weight from all its links; otherwise just one of them goes
    wanted: int  # cycles
    patience: int  # a soft link that needs a wider search goes, with no cycle
    seen: Array  # [link + 1]
    start: Array
    links: Array
    paid: Array
    count: int = 0


@helper
def _use_strongest(graph: Graph) -> None:
    """Of a link's bound and its order between the same two points, the cycle takes the shorter arc."""
    for at in range(graph.cycle_size):
        arc = graph.cycle[at]
        first, last = graph.first[graph.link[arc]], graph.first[graph.link[arc] + 1]
        for other in range(first, last if last - first <= 4 else first):
            is_parallel = (
                graph.end[other, HEAD] == graph.end[arc, HEAD]
                and graph.end[other, TAIL] == graph.end[arc, TAIL]
            )
            has_bound = max(graph.atom[arc], graph.atom[other]) >= LEAST
            if is_parallel and has_bound and get(graph.length, other) < get(graph.length, graph.cycle[at]):
                graph.cycle[at] = other


@helper
def _list_links(graph: Graph, seen: Array, into: Array, size: int) -> int:
    """Append the links of the last cycle, and return the new size. A node's least duration is left out
    where the cycle is negative without it.
    """
    _use_strongest(graph)
    total, of_nodes = cycle_length(graph), graph.first[len(seen) - 1]
    graph.stamp += 1
    graph.work += 25 * graph.cycle_size
    for at in range(graph.cycle_size):
        arc = graph.cycle[at]
        head, link = graph.end[arc, HEAD], graph.link[arc]
        if (
            at
            and of_nodes + head // 2 < len(graph.link)
            and head % 2 == 0
            and graph.end[arc, TAIL] == head + 1
        ):
            without = total - get(graph.length, arc) + get(graph.length, of_nodes + head // 2)
            if without < 0:
                total = without
                continue
        if link < len(seen) - 1 and seen[link] != graph.stamp:
            seen[link], into[size], size = graph.stamp, link, size + 1
    return size


@kernel
def _admit_all(graph: Graph, run: _Pass, budget: int) -> None:
    left = run.left
    while run.cursor < len(run.arcs) and graph.work < budget and run.count < min(run.wanted, len(run.paid)):
        arc, first = run.arcs[run.cursor], run.start[run.count]
        if first + len(graph.cycle) > len(run.links):
            return
        graph.cycle_size, graph.patience = 0, TOP if left[graph.link[arc]] == TOP else run.patience
        if left[graph.link[arc]] == 0 or admit(graph, arc, True):
            graph.active[arc] = left[graph.link[arc]] > 0
            run.cursor += 1
            continue
        if graph.cycle_size == 0:
            left[graph.link[arc]] = 0
            withdraw(graph, graph.link[arc])
            continue
        last, lightest = _list_links(graph, run.seen, run.links, first), graph.link[arc]
        for link in run.links[first:last]:
            lightest = (
                link
                if left[link] < left[lightest] and (run.pays or left[graph.link[arc]] == TOP)
                else lightest
            )
        run.paid[run.count], run.start[run.count + 1] = left[lightest], last
        run.count += 1
        if left[lightest] == TOP:
            run.wanted = 0
            return
        for link in run.links[first:last]:
            if left[link] < TOP and (run.pays or link == lightest):
                left[link] -= run.paid[run.count - 1]
                if left[link] == 0:
                    withdraw(graph, link)


def admit_all(
    graph: Graph, arcs: Array, left: Array, pays: bool, wanted: int, patience: int, max_work: int
) -> Task[list[Cycle]]:
    """Links whose weight in `left` is spent are withdrawn. It ends early at a cycle of hard links,
    and after `max_work`.
    """
    room, found = min(len(arcs), 500) + 1, list[Cycle]()
    run = _Pass(
        arcs=arcs,
        left=left,
        pays=int(pays),
        wanted=wanted,
        patience=patience,
        seen=zeros(len(left)),
        start=zeros(room + 1),
        links=np.empty(2 * len(graph.cycle) + 20 * room, np.int64),
        paid=zeros(room),
    )
    while run.cursor < len(arcs) and run.wanted > 0 and max_work > 0:
        run.count = 0
        _admit_all(graph, run, SLICE)
        run.wanted, graph.patience = run.wanted - run.count, TOP
        start = run.start[: run.count + 1].tolist()
        links = run.links[: start[-1]].copy()
        found += [
            Cycle(links[a:b], paid) for (a, b), paid in zip(pairwise(start), run.paid[: run.count].tolist())
        ]
        max_work -= (work := take_work(graph) + 20_000 + 1000 * run.count)
        yield work
    return found

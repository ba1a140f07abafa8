"""Trying atoms against a graph's active arcs."""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import SLICE, Task
from unknot.jit.compiler import kernel
from unknot.jit.state import take_work
from unknot.qualitative.metric.graph import Graph, admit_atoms, loosen, withdraw


@kernel
def _try(graph: Graph, links: Array, choices: Array, fits: Array, stays: bool, at: int, budget: int) -> int:
    while at < len(links) and graph.work < budget:
        for k in range(choices.shape[1]):
            fits[at, k] = choices[at, k] >= 0 and admit_atoms(graph, links[at], choices[at, k])
            if fits[at, k] and stays:
                break
            withdraw(graph, links[at])
        at += 1
    return at


def fitting(graph: Graph, links: Array, choices: Array, fits: Array | None = None) -> Task[Array]:
    """bool[link, choice]: whether those atoms can hold. A choice of -1 is none.

    If `fits` is given to be filled in, each link keeps its first choice that holds, and tries no more.
    """
    found, at = np.zeros(choices.shape, bool) if fits is None else fits, 0
    while at < len(links):
        at = _try(graph, links, np.ascontiguousarray(choices), found, fits is not None, at, SLICE)
        yield take_work(graph) + 10_000
    return found


@kernel
def _loosen(graph: Graph, arcs: Array, stays: bool, at: int, budget: int) -> int:
    while at < len(arcs) and graph.work < budget:
        loosen(graph, arcs[at], stays)
        graph.active[arcs[at]] = stays
        at += 1
    return at


def loosening(graph: Graph, arcs: Array, stays: bool) -> Task[None]:
    """Lengthen each arc until it can hold. If it `stays`, it is active for those that follow."""
    at = 0
    while at < len(arcs):
        at = _loosen(graph, arcs, stays, at, SLICE)
        yield take_work(graph) + 10_000

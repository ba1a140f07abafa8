"""All that a set of atoms allows: each node's windows, and the relations of pairs."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.clock import Task
from unknot.graphs.components import strong_components
from unknot.jit.wide import from_wide, to_wide
from unknot.qualitative.metric.atoms import form_of
from unknot.qualitative.metric.graph import HEAD, TAIL, Graph, new_graph
from unknot.qualitative.metric.paths import relax_from
from unknot.qualitative.metric.problem import FAR, TICK, Arcs, MetricProblem
from unknot.qualitative.metric.schedule import distances_from_origin
from unknot.qualitative.metric.trials import fitting, loosening

START, END, DURATION = range(3)
NO_LIMIT = FAR // TICK // 4  # in ticks
_PAIRS_AT_ONCE = 20_000


def _loaded(arcs: Arcs, active: Array, problem: MetricProblem) -> Task[Graph]:
    graph = new_graph(arcs, problem.points, len(problem))
    graph.active[:] = active
    holds = yield from relax_from(graph, HEAD, graph.time, np.array([problem.points - 1]), 0)
    assert holds, "the atoms have a solution"
    return graph


def _ticks(lengths: Array) -> Array:
    return np.asarray(np.minimum((lengths + TICK // 2) // TICK, NO_LIMIT))


def no_windows(problem: MetricProblem) -> Array:
    """object[node, (start, end, duration), side]: the least, negated, and the greatest, in ticks."""
    windows = np.full((problem.size, 3, 2), NO_LIMIT, object)
    windows[:, DURATION] = (0, NO_LIMIT * (problem.each - 1))
    return windows


def narrow_windows(problem: MetricProblem, atoms: Array, windows: Array) -> Task[None]:
    """From `no_windows` to those that the atoms allow. Wherever the clock stops, none is too narrow."""
    arcs = problem.arcs if atoms is problem.atoms else problem.arcs_of(atoms)
    graph = new_graph(arcs, problem.points, len(problem))
    graph.active[:] = True
    for side, direction in enumerate((TAIL, HEAD)):
        windows[:, :DURATION, side] = _ticks(
            (yield from distances_from_origin(graph, direction))[:-1]
        ).reshape(-1, problem.each)
    if problem.each == 1:
        return
    # A node's own arcs and the way through the origin come first.
    durations, own = windows[:, DURATION], np.flatnonzero(arcs.head ^ 1 == arcs.tail)
    np.minimum.at(durations, (arcs.head[own] // 2, arcs.head[own] % 2), _ticks(from_wide(arcs.length[own])))
    for side in (0, 1):
        first, second = windows[:, START, 1 - side], windows[:, END, side]
        through = np.where((first < NO_LIMIT) & (second < NO_LIMIT), first + second, NO_LIMIT)
        durations[:, side] = np.minimum(durations[:, side], through)
    if len(nodes := np.flatnonzero(durations.sum(axis=1) > 0)):
        yield from _narrow_durations(problem, arcs, nodes, durations)


def _narrow_durations(problem: MetricProblem, arcs: Arcs, nodes: Array, durations: Array) -> Task[None]:
    """Claim that a node lasts as little, or as long, as is not ruled out, and loosen that to fit."""
    is_inner = np.maximum(arcs.head, arcs.tail) < problem.points - 1
    component = strong_components(problem.points, arcs.tail[is_inner], arcs.head[is_inner])
    none = zeros(2 * len(nodes))
    claims = Arcs(
        none + len(problem), none, np.append(2 * nodes, 2 * nodes + 1), np.append(2 * nodes + 1, 2 * nodes),
        to_wide([-length * TICK + TICK // 4 for length in durations[nodes].T.ravel().tolist()]),
    )  # fmt: skip
    both = Arcs(*map(np.concatenate, zip(arcs, claims)))
    graph = yield from _loaded(both, np.append(is_inner, none > 0), problem)
    for side in (0, 1):
        asked = len(is_inner) + side * len(nodes) + np.arange(len(nodes))
        if side:  # only a cycle through both its points limits how long a node lasts
            graph.active[: len(is_inner)] &= component[arcs.head] == component[arcs.tail]
        for batch in np.array_split(np.arange(len(nodes)), 1 + len(nodes) // 500):
            yield from loosening(graph, asked[batch], stays=False)
            durations[nodes[batch], side] = _ticks(-from_wide(graph.length[asked[batch]]))


def shown_windows(
    problem: MetricProblem, nodes: Sequence[str], windows: Array
) -> dict[str, dict[str, list[Any]]]:
    """In the input's units."""
    axis, columns = problem.axis, []
    for kind, side in np.ndindex(3, 2):
        show = axis.show_length if kind == DURATION else partial(axis.show_place, is_early=kind == END)
        column = windows[:, kind, side].tolist()
        shown = {
            one: show(problem.on_axis(one if side else -one)) if one < NO_LIMIT else None
            for one in set(column)
        }
        columns.append(map(shown.__getitem__, column))
    return {
        node: {"start": [a, b], "end": [c, d], "duration": [e, f]}
        for node, a, b, c, d, e, f in zip(nodes, *columns)
    }


def narrow_relations(
    problem: MetricProblem, atoms: Array, source: Array, target: Array, possible: Array
) -> Task[None]:
    """Take from `possible[pair]` the base relations that the atoms rule out."""
    count, calculus = len(problem.calculus.bases), problem.calculus
    choices = np.array([form_of(calculus, 1 << base, 0, 0).units for base in range(count)])
    for first in range(0, len(source), _PAIRS_AT_ONCE):
        pairs = slice(first, first + _PAIRS_AT_ONCE)
        whole = problem.with_pairs(source[pairs], target[pairs])
        asked = np.arange(len(problem), len(whole))
        arcs = whole.arcs_of(np.append(atoms, np.full(len(asked), np.bitwise_or.reduce(choices))))
        graph = yield from _loaded(arcs, (arcs.link < len(problem)) | (arcs.link == len(whole)), whole)
        fits = yield from fitting(graph, asked, np.tile(choices, (len(asked), 1)))
        possible[pairs] &= fits @ (1 << np.arange(count))

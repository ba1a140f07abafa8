"""Which links of a metric problem fail alone, and which can be in a conflict together."""

from collections.abc import Iterator

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.core.clock import finish
from unknot.graphs.components import component_roots
from unknot.jit.compiler import kernel
from unknot.jit.wide import get
from unknot.qualitative.metric.atoms import GREATEST, LEAST
from unknot.qualitative.metric.graph import new_graph
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.trials import fitting
from unknot.qualitative.model.bounds import ORIGIN, SOURCE_END, SOURCE_START
from unknot.qualitative.problem import Refinement


@kernel
def _compare_limits(lengths: Array, is_ordered: Array, is_positive: Array) -> None:
    for link in range(len(is_ordered)):
        is_ordered[link] = get(lengths, 2 * link) + get(lengths, 2 * link + 1) >= 0
        is_positive[link] = get(lengths, 2 * link + 1) > 0


def _is_doubtful(problem: MetricProblem) -> Array:
    """Most bounds plainly can hold: they have no label, their limits are in order, and they are no loop."""
    is_ordered, is_positive = np.empty((2, len(problem)), bool)
    _compare_limits(problem.lengths.reshape(-1, 2), is_ordered, is_positive)
    first, has_greatest = problem.gap[:, 0], problem.bounded >> GREATEST == 1
    lasts = (first == SOURCE_START) & (problem.gap[:, 1] == SOURCE_END) & (is_positive | ~has_greatest)
    is_loop = (problem.source == problem.target) & (first != ORIGIN) & ~(lasts & (problem.each == 2))
    is_reversed = (problem.bounded >> LEAST == 3) & ~is_ordered
    return np.asarray((problem.bounded != 0) & (is_reversed | is_loop | (problem.units != problem.bounded)))


def failing_alone(problem: MetricProblem) -> Array:
    """A label fails by its form. A bound can clash with itself, with its label or with its node's extent."""
    (links, atoms), lost = problem.clauses, np.zeros(len(problem), bool)
    lost[links[atoms == 0]] = True
    if len(suspects := np.flatnonzero(_is_doubtful(problem))):
        part = problem.subset(suspects).compact()
        graph = new_graph(part.arcs, part.points, len(part))
        graph.active[part.arcs.link == len(part)] = True
        graph.time[1:-1:2, 0] = part.each - 1
        lost[suspects] |= ~finish(fitting(graph, np.arange(len(part)), part.units[:, None]))[:, 0]
    return lost


def unsolved_parts(problem: MetricProblem, refinement: Refinement) -> Iterator[Array]:
    """A cycle lies within one strongly connected component. Those that share a link make one part.

    Atoms that are on no cycle are set in `refinement` on the spot.
    """
    refinement[:, 0] |= problem.free_atoms
    if not (broken := problem.broken(refinement)).any():
        return
    inner = np.flatnonzero((problem.ring >= 0) & (problem.arcs.link < len(problem)))
    link, ring, home = problem.arcs.link[inner], problem.ring[inner], zeros(len(problem)) + problem.points
    home[link] = ring
    part = component_roots(problem.points + 1, home[link], ring)[home]
    start, links = group_by(part, problem.points + 1)
    wanted = np.unique(part[broken])
    for number in wanted[np.argsort(np.diff(start)[wanted], kind="stable")].tolist():
        yield links[start[number] : start[number + 1]]

"""Splitting a problem into parts that can be solved alone."""

from collections.abc import Iterator

import numpy as np

from unknot.core.arrays import Array, group_by
from unknot.graphs.components import component_roots, edge_blocks
from unknot.qualitative.calculi.planes import converse_of
from unknot.qualitative.consistency.chordal import all_pairs
from unknot.qualitative.metric.parts import failing_alone, unsolved_parts
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.problem import Problem, Refinement


def hopeless(problem: Problem) -> Array:
    """The links that fail on their own: those that allow nothing, and self links that exclude identity."""
    if isinstance(problem, MetricProblem):
        return failing_alone(problem)
    loops = problem.source == problem.target
    return np.asarray(~problem.label.any(axis=1) | loops & problem.broken(problem.identity()))


def constraining(problem: Problem) -> Array:
    """The positions of the links that can hold and can fail."""
    if isinstance(problem, MetricProblem):
        return np.flatnonzero((problem.atoms != 0) & ~failing_alone(problem))
    useful = (problem.source != problem.target) & (problem.label != problem.algebra.universal).any(axis=1)
    return np.flatnonzero(useful & problem.label.any(axis=1))


def merge_repeats(problem: Problem) -> tuple[Problem, Array]:
    """Make links that say the same into one, of their joint weight. Also return where each link went."""
    flipped = problem.source > problem.target
    source, target = np.minimum(problem.source, problem.target), np.maximum(problem.source, problem.target)
    label = np.where(flipped[:, None], converse_of(problem.algebra, problem.label), problem.label)
    keys = np.column_stack((label, source * problem.size + target))
    order = np.lexsort(keys.T)
    is_new = np.ones(len(problem), bool)
    is_new[1:] = (keys[order[1:]] != keys[order[:-1]]).any(axis=1)
    first, merged_into = np.flatnonzero(is_new), np.empty(len(problem), np.int64)
    merged_into[order] = np.cumsum(is_new) - 1
    hard = np.logical_or.reduceat(problem.hard[order], first)
    weight = np.add.reduceat(problem.weight[order], first) * ~hard
    kept = order[first]
    return Problem(
        problem.calculus, problem.size, source[kept], target[kept], label[kept], weight, hard
    ), merged_into


def standalone(problem: Problem, links: Array) -> Problem:
    """These links as a problem of their own. Without the patchwork property it covers all pairs."""
    part = problem.subset(links)
    return part.compact() if problem.calculus.decided_by_closure else part.with_pairs(*all_pairs(part.size))


def series(problem: Problem) -> Array:
    """For each link, the first link of its path through nodes that have no third link.

    Without one link of such a path the others dangle, and can always hold. So a minimal conflict
    has all of them or none. Without the patchwork property, or with numbers, that is not so,
    and each link stands alone.
    """
    if not problem.calculus.decided_by_closure or isinstance(problem, MetricProblem):
        return np.arange(len(problem))
    start, ends = group_by(np.concatenate((problem.source, problem.target)), problem.size)
    passing = start[:-1][np.diff(start) == 2]
    return component_roots(len(problem), ends[passing] % len(problem), ends[passing + 1] % len(problem))


def unsolved_blocks(problem: Problem, refinement: Refinement) -> Iterator[Array]:
    """The links of each biconnected block in which the refinement breaks one, smallest block first.

    A block of one link is solved in `refinement` on the spot.
    """
    if isinstance(problem, MetricProblem):
        yield from unsolved_parts(problem, refinement)
        return
    if not problem.calculus.decided_by_closure:
        yield np.arange(len(problem))
        return
    block, count = edge_blocks(problem.size, problem.source, problem.target)
    start, links = group_by(block, count)
    sizes, broken = np.diff(start), problem.broken(refinement)
    bridges = broken & (sizes[block] == 1)
    refinement[bridges] = problem.label[bridges] & -problem.label[bridges]
    wanted = np.unique(block[broken & ~bridges])
    for number in wanted[np.argsort(sizes[wanted], kind="stable")].tolist():
        yield links[start[number] : start[number + 1]]

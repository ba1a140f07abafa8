"""Sparse tables as dense ones, which bucket elimination needs.

A small one is expanded. A wide one becomes a chain that walks the trie of its tuples, with a new variable for
each level, so that it adds little to the width. One too large for either is left out, which leaves a bound.
"""

import math

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.clock import Task
from unknot.core.costs import FORBIDDEN
from unknot.core.elimination import eliminate
from unknot.weighted.problem import Problem
from unknot.weighted.tables import Table, Tables

_MOST_CELLS = 10_000_000
# A chain has more variables to search, so it must have this many times fewer cells than the expanded table.
_CHAIN_SAVES = 64


def _expanded(table: Table, shape: list[int]) -> Array:
    costs = np.full(shape, table.default)
    costs[tuple(table.tuples.T)] = table.costs
    return costs


def _trie_nodes(tuples: Array) -> Array:
    """[tuple, level] the number of its prefix of that length, from 1. The tuples are in lexical order."""
    differs = np.logical_or.accumulate(tuples[1:] != tuples[:-1], axis=1)
    return np.vstack((np.ones_like(tuples[:1]), 1 + np.cumsum(differs, axis=0)))


def _chain(table: Table, shape: list[int], nodes: Array) -> list[Array]:
    """Tables on (node, value, next node), where node 0 means that no tuple matches. The ends lack a node."""
    tuples, links, source = table.tuples, [], zeros(len(table.costs))
    for level, size in enumerate(shape):
        height = int(source.max(initial=0)) + 1
        if level == len(shape) - 1:
            link = np.full((height, size), table.default)
            link[source, tuples[:, level]] = table.costs
        else:
            following = zeros((height, size))
            following[source, tuples[:, level]] = nodes[:, level]
            source = nodes[:, level]
            link = np.where(following[..., None] == np.arange(source.max(initial=0) + 1), 0, FORBIDDEN)
        links.append(link)
    return [links[0][0], *links[1:]]


def _depth_first_ranks(problem: Problem) -> Task[Array]:
    """[variable] in the elimination tree of the dense tables. A chain in this order adds two to a bag."""
    count = len(problem.size)
    if (found := (yield from eliminate(count, *problem.edges(), 2_000_000, by_fill=True))) is None:
        return np.arange(count)
    parents, below, rank = found.parents().tolist(), [1] * (count + 1), [0] * (count + 1)
    for step, parent in enumerate(parents):
        rank[step] = below[parent]  # as yet from its parent's
        below[parent] += below[step]
    for step in reversed(range(count)):
        rank[step] += rank[parents[step]]
    yield 300 * count
    return np.array(rank)[np.argsort(found.order)]


def on_dense_tables(problem: Problem, most_variables: int) -> Task[Problem]:
    """A problem on the same variables and perhaps more, where no solution costs more than before."""
    is_sparse = problem.is_sparse()
    if not is_sparse.any():
        return problem
    rank = yield from _depth_first_ranks(problem)
    tables, sizes, room = problem.tables(), problem.size.tolist(), _MOST_CELLS
    scopes, made = list[list[int]](), list[Array]()
    for function in np.flatnonzero(is_sparse).tolist():
        scope, table = tables.scope_of(function), tables.table_of(function)
        axes = np.argsort(rank[scope])
        rows = np.lexsort(table.tuples[:, axes[::-1]].T)
        table = Table(table.costs[rows], table.tuples[rows][:, axes], table.default)
        variables, shape = scope[axes].tolist(), problem.size[scope[axes]].tolist()
        nodes = _trie_nodes(table.tuples)
        heights = (nodes.max(axis=0, initial=0)[:-1] + 1).tolist()
        cells = math.prod(shape)
        chain_cells = sum(map(math.prod, zip([1, *heights], shape, [*heights, 1])))
        if cells <= min(room, _CHAIN_SAVES * chain_cells):
            scopes.append(variables)
            made.append(_expanded(table, shape))
        elif (cells := chain_cells) <= room and len(sizes) + len(heights) <= most_variables:
            hidden = [[node] for node in range(len(sizes), len(sizes) + len(heights))]
            scopes += [[*a, v, *b] for a, v, b in zip([[], *hidden], variables, [*hidden, []])]
            made += _chain(table, shape, nodes)
            sizes += heights
        else:
            cells = 0
        room -= cells
        yield 60_000 + 10_000 * len(shape) + 2 * cells + 50 * table.tuples.size
    parts = [
        tables.subset(np.flatnonzero(~is_sparse)),
        Tables.of(scopes, range(len(made)), [*map(Table, made)]),
    ]
    unary = np.concatenate((problem.unary, zeros(sum(sizes[len(problem.size) :]))))
    return Problem.of(np.array(sizes), Tables.joined(parts), unary, problem.constant)

"""Replacing a variable whose value follows from a neighbour's, as with the two directions of a radio link."""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.costs import FORBIDDEN
from unknot.weighted.problem import Assignment, Problem
from unknot.weighted.tables import Table, Tables

# Smaller domains gain less than this costs.
_SMALLEST, _MOST_FUNCTIONS = 8, 50_000

# variable -> the variable that decides it, and its value for each of that one's values
Followers = dict[int, tuple[int, Array]]


def find_followers(problem: Problem, slack: int) -> Followers:
    """A cost of `slack` or more counts as hard. No follower leads another."""
    size, followers, leaders = problem.size, Followers(), set[int]()
    if (
        size.max(initial=0) < _SMALLEST
        or not 0 < len(problem.table) <= _MOST_FUNCTIONS
        or problem.is_sparse().any()
    ):
        return followers
    # Most tables are ruled out by their first few cells.
    sample = np.minimum(
        problem.cost_start[problem.table, None] + np.arange(_SMALLEST), len(problem.costs) - 1
    )
    tables = problem.tables()
    for function in np.flatnonzero(
        ((problem.costs[sample] < slack).sum(axis=1) <= 1) & (problem.arity() == 2)
    ).tolist():
        x, y = tables.scope_of(function).tolist()
        allowed = tables.table_of(function).costs.reshape(size[x], size[y]) < slack
        for leader, follower, rows in ((x, y, allowed), (y, x, allowed.T)):
            is_free = not ({x, y} & followers.keys() or follower in leaders)
            if is_free and _SMALLEST <= size[leader] <= size[follower] and rows.sum(axis=1).max() <= 1:
                followers[follower] = (leader, rows.argmax(axis=1))
                leaders.add(leader)
    return followers


def substitute(problem: Problem, followers: Followers) -> Problem:
    """The same problem, with the followers in no function and free of cost."""
    tables, unary, start = problem.tables(), problem.unary.copy(), problem.value_start
    for follower, (leader, values) in followers.items():
        own = slice(start[leader], start[leader + 1])
        unary[own] = np.minimum(unary[own] + unary[start[follower] + values], FORBIDDEN)
        unary[start[follower] : start[follower + 1]] = 0
    is_touched = np.logical_or.reduceat(np.isin(problem.scope, list(followers)), problem.scope_start[:-1])
    scopes, made = [], []
    for function in np.flatnonzero(is_touched).tolist():
        scope = tables.scope_of(function).tolist()
        costs = tables.table_of(function).costs.reshape(problem.size[scope])
        for axis, variable in enumerate(scope):
            if variable in followers:
                scope[axis], values = followers[variable]
                costs = costs.take(values, axis)
        distinct = list(dict.fromkeys(scope))
        scopes.append(distinct)
        made.append(Table(np.einsum(costs, list(map(distinct.index, scope)), range(len(distinct)))))
    parts = [tables.subset(np.flatnonzero(~is_touched)), Tables.of(scopes, range(len(made)), made)]
    return Problem.of(problem.size, Tables.joined(parts), unary, problem.constant)


def follow(followers: Followers, values: Assignment) -> Assignment:
    for follower, (leader, by_value) in followers.items():
        values[follower] = by_value[values[leader]]
    return values

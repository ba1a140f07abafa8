"""Reshaping cost functions so that hitting sets need fewer cores."""

import math
from itertools import pairwise

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.core.costs import TOP
from unknot.graphs.elimination import eliminate
from unknot.weighted.functions.columns import DENSE, Table
from unknot.weighted.problem import Problem

Function = tuple[Array, Table]  # a scope and its table


def functions_of(problem: Problem) -> Task[list[Function]]:
    """Each variable's own costs, in order, then the other functions."""
    tables, functions = problem.tables(), list[Function]()
    for variable, (first, end) in enumerate(pairwise(problem.value_start.tolist())):
        functions.append((np.array([variable]), Table(problem.unary[first:end])))
        if variable % 1000 == 999:
            yield 1_500_000
    for function in range(len(tables.table)):
        functions.append((tables.scope_of(function), tables.table_of(function)))
        yield 3000
    return functions


def _spread(function: Function, scope: list[int], size: Array) -> Array:
    """A dense table with an axis, perhaps of length 1, for each variable of a sorted scope."""
    own, table = function
    ordered = table.costs.reshape(size[own]).transpose(np.argsort(own))
    return ordered.reshape([size[variable] if variable in own else 1 for variable in scope])


def _steps(problem: Problem) -> Task[Array]:
    found = yield from eliminate(len(problem.size), *problem.edges(), 2_000_000, by_fill=True)
    return np.arange(len(problem.size)) if found is None else np.argsort(found.order)


def project(problem: Problem, functions: list[Function]) -> Task[list[Function]]:
    """Directional soft arc consistency: move costs towards the variables that are eliminated last."""
    step, count, functions = (yield from _steps(problem)), len(problem.size), list(functions)
    for index in sorted(
        range(count, len(functions)),
        key=lambda index: min(map(step.item, functions[index][0].tolist()), default=0),
    ):
        scope, table = functions[index]
        if table.default != DENSE:
            continue
        ordered, last = sorted(scope.tolist()), int(scope[step[scope].argmax()])
        costs = _spread(functions[index], ordered, problem.size)
        for variable in ordered:
            costs = np.minimum(costs + _spread(functions[variable], ordered, problem.size), TOP)
        for variable in sorted(ordered, key=lambda variable: variable != last):
            least = costs.min(
                axis=tuple(k for k, other in enumerate(ordered) if other != variable), keepdims=True
            )
            costs = np.where(costs < TOP, costs - least, TOP)
            functions[variable] = (functions[variable][0], Table(least.ravel()))
        functions[index] = (np.array(ordered), Table(costs.ravel()))
        yield 60_000 + 10 * costs.size
    return functions


def merge(problem: Problem, functions: list[Function], max_cells: int) -> Task[list[Function]]:
    """Add up functions along an elimination order, for as long as the sums stay small."""
    step, size = (yield from _steps(problem)), problem.size
    groups: list[tuple[set[int], list[Function]]] = []
    touching: list[list[int]] = [[] for _ in size]
    dense = [function for function in functions if function[1].default == DENSE]
    for function in sorted(
        dense, key=lambda function: (len(function[0]) == 1, min(map(step.item, function[0].tolist())))
    ):
        scope = set(function[0].tolist())
        grown = {
            k: math.prod(size[list(scope | groups[k][0])].tolist())
            for variable in scope
            for k in touching[variable][-20:]
        }
        fitting = [k for k, cells in grown.items() if cells <= max_cells or scope <= groups[k][0]]
        chosen = min(fitting, key=lambda k: (len(scope - groups[k][0]), k), default=len(groups))
        groups += [(set(), [])] * (chosen == len(groups))
        for variable in scope - groups[chosen][0]:
            touching[variable].append(chosen)
        groups[chosen][0].update(scope)
        groups[chosen][1].append(function)
        yield 40_000
    merged = [function for function in functions if function[1].default != DENSE]
    for variables, members in groups:
        ordered, total = sorted(variables), np.zeros((), np.int64)
        for function in members:
            total = np.minimum(total + _spread(function, ordered, size), TOP)
        merged.append((np.array(ordered), Table(total.ravel())))
        yield 20_000 * len(members)
    return merged

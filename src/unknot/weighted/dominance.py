"""Removing values that no optimum needs: those with no support, and those that another always beats.

The second is Goldstein's dead-end elimination, against the value that looks best.
"""

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.clock import SLICE, Task
from unknot.core.costs import FORBIDDEN
from unknot.core.jit import helper, inline, kernel
from unknot.core.state import State
from unknot.weighted.problem import Assignment, Problem, plus
from unknot.weighted.tables import DENSE


class _Sieve(State):
    problem: Problem
    start: Array  # [variable + 1] its functions
    functions: Array
    keep: Array  # [value]
    solution: Array  # [variable] moves to the rival when its value goes, which costs it nothing
    stale: Array  # [variable] a neighbour has lost a value since it was last sifted
    cursor: int = 0
    clean: int = 0  # variables in a row that needed no work
    least: Array  # [value of one variable] the least that it costs in all
    here: Array  # the least that it loses against a rival
    bases: Array  # the cells of one table where the variable has its first value and the others kept ones
    work: int = 0


@helper
def _list_bases(sieve: _Sieve, function: int, variable: int) -> tuple[int, int]:
    """Return the number of bases, and the variable's stride."""
    problem, bases = sieve.problem, sieve.bases
    bases[0], count, stride, own = problem.cost_start[problem.table[function]], 1, 1, 0
    for at in range(problem.scope_start[function + 1] - 1, problem.scope_start[function] - 1, -1):
        other = problem.scope[at]
        if other == variable:
            own = stride
        else:
            filled, shift = 0, 0
            for value in range(problem.size[other]):
                if sieve.keep[problem.value_start[other] + value]:
                    for k in range(count):
                        bases[filled + k] = bases[k] + value * stride - shift
                    filled, shift = filled + count, shift if filled else value * stride
            count = filled
        stride *= problem.size[other]
    return count, own


@inline
def _least_costs(sieve: _Sieve, variable: int) -> bool:
    """Fill `least`. Return whether all the variable's tables are dense."""
    problem, first, all_dense = sieve.problem, sieve.problem.value_start[variable], True
    for value in range(problem.size[variable]):
        sieve.least[value] = problem.unary[first + value] if sieve.keep[first + value] else FORBIDDEN
    for at in range(sieve.start[variable], sieve.start[variable + 1]):
        if problem.default[problem.table[sieve.functions[at]]] != DENSE:
            all_dense = False
            continue
        count, stride = _list_bases(sieve, sieve.functions[at], variable)
        for value in range(problem.size[variable]):
            least, k = (FORBIDDEN if sieve.least[value] < FORBIDDEN else 0), 0
            while least and k < count:
                least, k = min(least, problem.costs[sieve.bases[k] + value * stride]), k + 1
            sieve.least[value] = plus(sieve.least[value], least)
            sieve.work += k + 3
    return all_dense


@inline
def _mark_dominated(sieve: _Sieve, variable: int, rival: int) -> None:
    """Forbid, in `least`, each value whose best case against `rival` is no gain."""
    problem, first, margin = sieve.problem, sieve.problem.value_start[variable], sieve.here
    for value in range(problem.size[variable]):
        is_open = value != rival and sieve.least[value] < FORBIDDEN
        margin[value] = problem.unary[first + value] - problem.unary[first + rival] if is_open else -FORBIDDEN
    for at in range(sieve.start[variable], sieve.start[variable + 1]):
        count, stride = _list_bases(sieve, sieve.functions[at], variable)
        hopeful = False
        for value in range(problem.size[variable]):
            if margin[value] == -FORBIDDEN:
                continue
            best_case = FORBIDDEN
            for k in range(count):
                mine, theirs = (
                    problem.costs[sieve.bases[k] + value * stride],
                    problem.costs[sieve.bases[k] + rival * stride],
                )
                if mine < FORBIDDEN:
                    best_case = min(best_case, mine - theirs if theirs < FORBIDDEN else -FORBIDDEN)
            sieve.work += count + 3
            margin[value] = max(min(margin[value] + best_case, FORBIDDEN), -FORBIDDEN)
            # Later tables seldom make up for a loss larger than all that the value is sure to cost.
            if best_case == -FORBIDDEN or margin[value] < -2 * min(sieve.least[value], FORBIDDEN // 2):
                margin[value] = -FORBIDDEN
            hopeful |= margin[value] > -FORBIDDEN
        if not hopeful:
            return
    for value in range(problem.size[variable]):
        if margin[value] >= 0:
            sieve.least[value] = FORBIDDEN


@kernel
def _sift(sieve: _Sieve, slack: int, budget: int) -> bool:
    """Return whether nothing more can go. Values that cost `slack` or more are of no use."""
    problem = sieve.problem
    while sieve.clean < len(problem.size):
        if sieve.work > budget:
            return False
        variable = sieve.cursor
        sieve.cursor, sieve.clean = (variable + 1) % len(problem.size), sieve.clean + 1
        if not sieve.stale[variable]:
            continue
        sieve.stale[variable], first, rival, lost = False, problem.value_start[variable], 0, False
        all_dense = _least_costs(sieve, variable)
        for value in range(problem.size[variable]):
            rival = value if sieve.least[value] < sieve.least[rival] else rival
        if sieve.least[rival] >= slack:
            problem.constant = FORBIDDEN
            return True
        if all_dense:
            _mark_dominated(sieve, variable, rival)
        for value in range(problem.size[variable]):
            if sieve.keep[first + value] and sieve.least[value] >= slack:
                sieve.keep[first + value], lost = False, True
                if sieve.solution[variable] == value:
                    sieve.solution[variable] = rival
        for at in range(sieve.start[variable], sieve.start[variable + 1] if lost else 0):
            function, sieve.clean = sieve.functions[at], 0
            for k in range(problem.scope_start[function], problem.scope_start[function + 1]):
                sieve.stale[problem.scope[k]] |= problem.scope[k] != variable
    return True


def needed_values(problem: Problem, ceiling: int, solution: Assignment | None) -> Task[Array]:
    """bool[value]. If it turns out that there is no solution, the problem's constant becomes forbidden.

    A `solution` below the ceiling is changed in place, to one that is no worse and uses only these values.
    """
    start, functions = problem.incidence()
    largest = int(problem.size.max(initial=0))
    sieve = _Sieve(
        problem=problem,
        start=start,
        functions=functions,
        keep=np.ones(len(problem.unary), np.bool_),
        solution=zeros(len(problem.size)) if solution is None else solution,
        stale=np.ones(len(problem.size), np.bool_),
        least=zeros(largest),
        here=zeros(largest),
        bases=np.empty(np.diff(problem.cost_start).max(initial=0), np.int64),
    )
    while not _sift(sieve, ceiling - problem.constant, SLICE):
        yield sieve.work
        sieve.work = 0
    return sieve.keep

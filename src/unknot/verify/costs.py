"""Rechecking a solution of a weighted CSP."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from unknot.core.arrays import Array
from unknot.core.costs import FORBIDDEN
from unknot.core.errors import WrongAnswerError, quoted
from unknot.weighted.globals import AllDifferent, Global, Linear
from unknot.weighted.model import CostNetwork
from unknot.weighted.tables import DENSE, Tables


def table_costs(tables: Tables, sizes: Array, values: Array) -> Array:
    """What each function costs."""
    arity, is_dense = np.diff(tables.scope_start), tables.default[tables.table] == DENSE
    cell = np.zeros(len(arity), np.int64)
    for axis in range(arity[is_dense].max(initial=0)):
        longer = np.flatnonzero(is_dense & (arity > axis))
        variables = tables.scope[tables.scope_start[longer] + axis]
        cell[longer] = cell[longer] * sizes[variables] + values[variables]
    costs = np.zeros(len(arity), tables.costs.dtype)
    costs[is_dense] = tables.costs[(tables.cost_start[tables.table] + cell)[is_dense]]
    for function in np.flatnonzero(~is_dense).tolist():
        table = tables.table_of(function)
        matches = table.costs[(table.tuples == values[tables.scope_of(function)]).all(axis=1)]
        costs[function] = matches[0] if len(matches) else table.default
    return costs


def _global_cost(constraint: Global, values: Sequence[int]) -> int:
    chosen = [values[variable] for variable in constraint.scope]
    if isinstance(constraint, Linear):
        total = sum(int(weights[value]) for weights, value in zip(constraint.weights, chosen))
        return 0 if total >= constraint.least else FORBIDDEN
    word = [int(symbols[value]) for symbols, value in zip(constraint.symbols, chosen)]
    if isinstance(constraint, AllDifferent):
        repeats = [count for symbol, count in Counter(word).items() if symbol >= 0]
        faults = sum(count * (count - 1) // 2 if constraint.per_pair else count - 1 for count in repeats)
        return min(faults * int(constraint.costs[0]), FORBIDDEN)
    start_costs, end_costs, costs = (part.tolist() for part in constraint.split_costs())
    moves = [(*row, cost) for row, cost in zip(constraint.transitions.tolist(), costs) if cost < FORBIDDEN]
    paths = [
        (cost, state) for state, cost in zip(constraint.starts.tolist(), start_costs) if cost < FORBIDDEN
    ]
    for letter in [*word, None]:
        cheapest = {state: cost for cost, state in sorted(paths, reverse=True)}
        paths = [
            (cheapest[a] + cost, b) for a, symbol, b, cost in moves if symbol == letter and a in cheapest
        ]
    ends = zip(constraint.ends.tolist(), end_costs)
    return min(
        (cheapest[end] + cost for end, cost in ends if end in cheapest and cost < FORBIDDEN),
        default=FORBIDDEN,
    )


def exact_cost(model: CostNetwork, values: Any) -> int:
    """The cost of a solution, in the model's integers. Raise if it is not a solution."""
    if not isinstance(values, list) or len(values) != len(model.sizes):
        raise WrongAnswerError(f"the solution needs a value for each of the {len(model.sizes)} variables")
    for name, size, value in zip(model.names, model.sizes, values):
        if type(value) is not int or not 0 <= value < size:
            raise WrongAnswerError(f"{quoted(name)} has no value at position {quoted(value)}")
    tables, _, bound, constraints = model.packed()
    costs: list[int] = table_costs(
        tables, np.array(model.sizes, np.int64), np.array(values, np.int64)
    ).tolist()
    costs += [_global_cost(constraint, values) for constraint in constraints]
    if FORBIDDEN in costs:
        broken = costs.index(FORBIDDEN)
        scope = (
            tables.scope_of(broken)
            if broken < len(tables.table)
            else constraints[broken - len(tables.table)].scope
        )
        raise WrongAnswerError(
            f"the solution breaks a hard constraint on {quoted(', '.join(model.names[v] for v in scope))}"
        )
    if bound is not None and sum(costs) >= bound:
        raise WrongAnswerError(f"the solution is not better than the bound {model.bound}")
    return sum(costs)


def verify_solution(model: CostNetwork, record: Mapping[str, Any]) -> None:
    """Check `values`, `cost` and, if it is there, `solution`; and the same for any runners-up."""
    values, claimed = record.get("values"), record.get("cost")
    cost = model.packed().units.show(exact_cost(model, values))
    is_close = (
        isinstance(claimed, float) and isinstance(cost, float) and math.isclose(claimed, cost, rel_tol=1e-14)
    )
    if claimed != cost and not is_close:
        raise WrongAnswerError(f"the solution costs {cost}, not {claimed}")
    if (solution := record.get("solution")) is not None:
        for name, domain, position in zip(model.names, model.domains, values or []):
            if not isinstance(solution, Mapping) or str(solution.get(name)) != str(domain[position]):
                raise WrongAnswerError(f"`solution` and `values` disagree on {quoted(name)}")
    runners_up = record.get("runners_up", [])
    if not isinstance(runners_up, list) or not all(isinstance(other, Mapping) for other in runners_up):
        raise WrongAnswerError("`runners_up` must be a list of solutions")
    for other in runners_up:
        verify_solution(model, other)

"""Rechecking a solution of a weighted CSP, in exact numbers, from the costs as they were given."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from unknot.core.arrays import Array
from unknot.core.costs import TOP
from unknot.core.errors import WrongAnswerError, quoted
from unknot.weighted.functions.columns import DENSE, Tables
from unknot.weighted.model.cost_network import CostNetwork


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


def exact_cost(model: CostNetwork, values: Any) -> Fraction:
    """The total of the costs as the user gave them. Raise if this is not a solution."""
    if not isinstance(values, list) or len(values) != len(model.sizes):
        raise WrongAnswerError(f"the solution needs a value for each of the {len(model.sizes)} variables")
    for name, size, value in zip(model.names, model.sizes, values):
        if type(value) is not int or not 0 <= value < size:
            raise WrongAnswerError(f"{quoted(name)} has no value at position {quoted(value)}")

    def broken(scope: Iterable[int]) -> WrongAnswerError:
        names = ", ".join(model.names[variable] for variable in scope)
        return WrongAnswerError(f"the solution breaks a hard constraint on {quoted(names)}")

    functions, sign, total = model.functions, -1 if model.maximize else 1, Fraction()
    for tables, decimals in functions.loaded:
        costs = table_costs(tables, np.array(model.sizes, np.int64), np.array(values, np.int64)).tolist()
        if TOP in costs:
            raise broken(tables.scope_of(costs.index(TOP)))
        total += Fraction(sum(costs), 10**decimals)
    own = [*functions.given, *functions.globals]
    costs = [function.cost([values[variable] for variable in function.scope], sign) for function in own]
    if math.inf in costs:
        raise broken(own[costs.index(math.inf)].scope)
    total += sum(costs)
    if (bound := model.exact_bound()) is not None and total >= bound:
        raise WrongAnswerError(f"the solution is not better than the bound {model.bound}")
    return sign * total


def verify_solution(model: CostNetwork, record: Mapping[str, Any]) -> None:
    """Check `values`, `cost` and, if it is there, `solution`; and the same for any runners-up."""
    values, claimed = record.get("values"), record.get("cost")
    cost = exact_cost(model, values)
    is_close = isinstance(claimed, float) and math.isclose(claimed, cost, rel_tol=1e-15)
    if claimed != cost and not is_close:
        raise WrongAnswerError(
            f"the solution costs {cost if cost.denominator == 1 else float(cost)}, not {claimed}"
        )
    if (solution := record.get("solution")) is not None:
        for name, domain, position in zip(model.names, model.domains, values or []):
            if not isinstance(solution, Mapping) or str(solution.get(name)) != str(domain[position]):
                raise WrongAnswerError(f"`solution` and `values` disagree on {quoted(name)}")
    runners_up = record.get("runners_up", [])
    if not isinstance(runners_up, list) or not all(isinstance(other, Mapping) for other in runners_up):
        raise WrongAnswerError("`runners_up` must be a list of solutions")
    for other in runners_up:
        verify_solution(model, other)

"""What the writers of .wcsp and .cfn share."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from unknot.core.arrays import Array
from unknot.core.costs import TOP, Units
from unknot.core.errors import InputError
from unknot.weighted.functions.all_different import AllDifferent
from unknot.weighted.functions.columns import DENSE, Table, Tables
from unknot.weighted.functions.kinds import GlobalFunction
from unknot.weighted.functions.linear import Linear
from unknot.weighted.functions.regular import Regular
from unknot.weighted.model.cost_network import CostNetwork


class Cost(int):
    """A parameter that is a cost, so that each format can spell it."""


def packed_for_a_file(model: CostNetwork) -> tuple[Tables, Units, int | None, list[GlobalFunction]]:
    packed = model.packed(shifts=False)
    if packed.rounding and packed.rounding.is_cramped:
        raise InputError(
            f"beside its largest costs, a file would keep only {packed.units.decimals} decimals of the rest: "
            "make the largest hard, or give the model a bound"
        )
    return packed.tables, packed.units, packed.bound, packed.globals


def as_keywords(constraint: GlobalFunction) -> Iterator[tuple[list[int], str, dict[str, Any]]]:
    """The keyword functions that say the same, as (scope, keyword, parameters)."""
    scope = constraint.scope
    if isinstance(constraint, Linear):
        rows = [
            [v, value, w]
            for v, row in zip(scope, constraint.weights)
            for value, w in enumerate(row.tolist())
            if w
        ]
        yield scope, "knapsackv", {"capacity": constraint.least, "weightedvalues": rows}
        return
    assert isinstance(constraint, AllDifferent | Regular)
    # Keywords compare positions, so a value must stand at the same position in every domain.
    longest = max(constraint.symbols, key=len, default=np.zeros(0, int))
    if any((symbols != longest[: len(symbols)]).any() for symbols in constraint.symbols):
        raise InputError(
            "a global constraint can be written only if its variables list their values in one order"
        )
    if isinstance(constraint, Regular):
        position = {symbol: k for k, symbol in enumerate(longest.tolist())}
        first, last, costs = (list(map(Cost, part)) for part in constraint.split_costs())
        moves = [
            [a, position[s], b, c]
            for (a, s, b), c in zip(constraint.transitions.tolist(), costs)
            if s in position
        ]
        cheapest = {tuple(move[:3]): move for move in sorted(moves, key=lambda move: -move[3])}
        states = np.concatenate(
            (constraint.starts, constraint.ends, constraint.transitions[:, ::2]), axis=None
        )
        starts, ends = list(zip(constraint.starts.tolist(), first)), list(zip(constraint.ends.tolist(), last))
        count = int(states.max(initial=0)) + 1
        yield (
            scope,
            "wregular",
            {"nb_states": count, "starts": starts, "ends": ends, "transitions": list(cheapest.values())},
        )
    elif (longest < 0).any():
        yield scope, "alldiff", {"exceptedvalues": np.flatnonzero(longest < 0).tolist(), "deltacosts": []}
    elif len(scope) > 1:
        yield (
            scope,
            "salldiff",
            {"metric": "dec" if constraint.per_pair else "var", "cost": Cost(constraint.costs[0])},
        )


def finite_costs(table: Table) -> Array:
    costs = table.costs if table.default == DENSE else np.append(table.costs, table.default)
    return np.asarray(costs[costs < TOP])


def strict_bound(tables: Tables, constraints: Sequence[GlobalFunction]) -> int:
    """More than any solution costs."""
    total = sum(
        int(finite_costs(tables.table_of(function)).max(initial=0)) for function in range(len(tables.table))
    )
    for constraint in constraints:
        max_cost = int(constraint.costs[constraint.costs < TOP].max(initial=0))
        total += max_cost * constraint.max_payments()
    return total + 1

"""Writing a cost network as .wcsp or .cfn, and a solution as toulbar2 reads it."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from unknot.core.arrays import Array
from unknot.core.costs import TOP, Units
from unknot.core.errors import InputError
from unknot.formats.weighted.common.toulbar2_names import FIELD, accepted_names, originals
from unknot.weighted.functions.all_different import AllDifferent
from unknot.weighted.functions.columns import DENSE, Table, Tables
from unknot.weighted.functions.kinds import GlobalFunction
from unknot.weighted.functions.linear import Linear
from unknot.weighted.functions.regular import Regular
from unknot.weighted.model.cost_network import CostNetwork


class _Cost(int):
    """A parameter that is a cost, so that each format can spell it."""


def solution_file(values: Sequence[int]) -> bytes:
    return (" ".join(map(str, values)) + "\n").encode()


def _packed(model: CostNetwork) -> tuple[Tables, Units, int | None, list[GlobalFunction]]:
    packed = model.packed(shifts=False)
    if packed.rounding and packed.rounding.is_cramped:
        raise InputError(
            f"beside its largest costs, a file would keep only {packed.units.decimals} decimals of the rest: "
            "make the largest hard, or give the model a bound"
        )
    return packed.tables, packed.units, packed.bound, packed.globals


def _keywords(constraint: GlobalFunction) -> Iterator[tuple[list[int], str, dict[str, Any]]]:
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
        first, last, costs = (list(map(_Cost, part)) for part in constraint.split_costs())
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
            {"metric": "dec" if constraint.per_pair else "var", "cost": _Cost(constraint.costs[0])},
        )


def _finite(table: Table) -> Array:
    costs = table.costs if table.default == DENSE else np.append(table.costs, table.default)
    return np.asarray(costs[costs < TOP])


def _strict_bound(tables: Tables, constraints: Sequence[GlobalFunction]) -> int:
    """More than any solution costs."""
    total = sum(
        int(_finite(tables.table_of(function)).max(initial=0)) for function in range(len(tables.table))
    )
    for constraint in constraints:
        most = int(constraint.costs[constraint.costs < TOP].max(initial=0))
        total += most * constraint.max_payments()
    return total + 1


def _rows(table: Table, shape: Sequence[int]) -> tuple[int, Array]:
    """A default, and rows of values and a cost."""
    if table.default != DENSE:
        return table.default, np.column_stack((table.tuples, table.costs))
    costs, counts = np.unique(table.costs, return_counts=True)
    listed = table.costs != costs[counts.argmax()]
    return int(costs[counts.argmax()]), np.column_stack(
        (np.argwhere(listed.reshape(shape))[: listed.sum()], table.costs[listed])
    )


def write_wcsp(model: CostNetwork, rescale: bool = False) -> tuple[bytes, Units]:
    """The file, and how its costs read in the model's units. Names are not part of this format."""
    tables, units, bound, constraints = _packed(model)
    bound = _strict_bound(tables, constraints) if bound is None else bound
    functions = range(len(tables.table))
    lifts = [-int(_finite(tables.table_of(function)).min(initial=0)) for function in functions]
    units, bound = units._replace(offset=-sum(lifts)), max(0, bound + sum(lifts))
    if units != Units() and not rescale:
        raise InputError(
            ".wcsp holds only whole costs, 0 or more, to minimise: write .cfn, or allow it with --rescale"
        )
    if bound >= 2**63 or any(constraint.costs.min(initial=0) < 0 for constraint in constraints):
        raise InputError(".wcsp cannot hold these costs: write .cfn")

    def flat(value: Any, counted: bool = True) -> str:
        if isinstance(value, list | tuple):
            return " ".join([str(len(value))] * counted + [flat(item, False) for item in value])
        return str(bound if isinstance(value, _Cost) and value == TOP else value)

    lines, users, shared = [], np.bincount(tables.table), dict[int, tuple[int, int]]()
    for function, number in zip(functions, tables.table.tolist()):
        scope = tables.scope_of(function).tolist()
        if number in shared:
            lines.append(flat([len(scope), *scope, *shared[number]], False))
            continue
        default, rows = _rows(tables.table_of(function), [model.sizes[variable] for variable in scope])
        default = bound if default == TOP else default + lifts[function]
        rows[:, -1] = np.where(rows[:, -1] == TOP, bound, rows[:, -1] + lifts[function])
        if is_shared := users[number] > 1 and len(scope) > 1:
            shared[number] = (default, -1 - len(shared))
        lines.append(flat([-len(scope) if is_shared else len(scope), *scope, default, len(rows)], False))
        lines += [" ".join(map(str, row)) for row in rows.tolist()]
    keywords = [keyword for constraint in constraints for keyword in _keywords(constraint)]
    for scope, keyword, parameters in keywords:
        lines.append(" ".join([flat(scope), "-1", keyword, *map(flat, parameters.values())]))
    head = [
        accepted_names([model.name or "problem"])[0],
        len(model.sizes),
        max(model.sizes, default=0),
        len(functions) + len(keywords),
        bound,
    ]
    return "\n".join([flat(head, False), flat(model.sizes, False), *lines, ""]).encode(), units


def _is_positions(domain: Sequence[object]) -> bool:
    return domain == range(len(domain)) or all(type(v) is int and v == k for k, v in enumerate(domain))


def write_cfn(model: CostNetwork) -> bytes:
    """Strict JSON, in the order that toulbar2 needs."""
    tables, units, bound, constraints = _packed(model)
    if units.decimals > 17:
        raise InputError(
            f".cfn holds at most 17 decimals, and these costs need {units.decimals}: scale them up"
        )

    def amount(cost: int) -> str:
        return '"inf"' if cost == TOP else f"{Decimal(f'{units.sign * cost}e-{units.decimals}'):f}"

    def text(value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{json.dumps(key)}: {text(item)}" for key, item in value.items()) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(text, value)) + "]"
        return amount(value) if isinstance(value, _Cost) else json.dumps(value, ensure_ascii=False)

    count, last_user = len(tables.table), dict(zip(tables.table.tolist(), range(len(tables.table))))
    given = model.function_names()
    keywords = [
        (given[count + k], *keyword) for k, one in enumerate(constraints) for keyword in _keywords(one)
    ]
    names = accepted_names(
        [name or f"f{k}" for k, name in enumerate(given[:count] + [keyword[0] for keyword in keywords])]
    )
    bodies: list[dict[str, Any]] = []
    for function, number in enumerate(tables.table.tolist()):
        table, body = tables.table_of(function), {"scope": tables.scope_of(function).tolist()}
        if last_user[number] != function and len(body["scope"]) > 1:
            body["costs"] = names[last_user[number]]
        elif table.default == DENSE:
            body["costs"] = list(map(_Cost, table.costs.tolist()))
        else:
            body["defaultcost"] = _Cost(table.default)
            body["costs"] = [
                item for row, cost in zip(table.tuples.tolist(), table.costs) for item in (*row, _Cost(cost))
            ]
        bodies.append(body)
    for *_, keyword, parameters in keywords:
        if keyword == "knapsackv":  # toulbar2 1.4 insists on these in .cfn
            parameters |= {"deltacosts": [], "lb": _Cost(0), "assigneddeltas": _Cost(0)}
    bodies += [
        {"scope": scope, "type": keyword, "params": parameters} for _, scope, keyword, parameters in keywords
    ]
    bound = _strict_bound(tables, constraints) if bound is None else min(bound, TOP - 1)
    problem = {
        "name": accepted_names([model.name or "problem"])[0],
        "mustbe": "<>"[model.maximize] + amount(bound),
    }
    variables = accepted_names(model.names)
    domains = [len(domain) if _is_positions(domain) else accepted_names(domain) for domain in model.domains]
    labels = given[:count] + [keyword[0] for keyword in keywords]
    changed = {
        "problem": originals([problem["name"]], [model.name or "problem"]),
        "variables": originals(variables, model.names),
        "values": {
            variable: renamed
            for variable, written, domain in zip(variables, domains, model.domains)
            if isinstance(written, list) and (renamed := originals(written, domain))
        },
        "functions": originals(names, [label or name for label, name in zip(labels, names)]),
    }

    def section(keys: Sequence[str], values: Sequence[Any]) -> str:
        return "{\n" + ",\n".join(f"  {text(key)}: {text(value)}" for key, value in zip(keys, values)) + "\n}"

    fields = {
        "problem": text(problem),
        "variables": section(variables, domains),
        "functions": section(names, bodies),
    }
    if any(changed.values()):
        fields[FIELD] = json.dumps({part: renamed for part, renamed in changed.items() if renamed})
    return ("{" + ",\n".join(f'"{key}": {value}' for key, value in fields.items()) + "}\n").encode()

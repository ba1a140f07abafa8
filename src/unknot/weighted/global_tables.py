"""Global constraints as small tables on extra variables."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.costs import FORBIDDEN
from unknot.core.errors import InputError
from unknot.weighted.globals import AllDifferent, Global, Linear, Regular
from unknot.weighted.tables import Table, Tables, canonical

MOST_TRANSITIONS = 10_000_000


def _follow_cheapest_path(scopes: list[Sequence[int]], tables: list[Table], values: Array) -> None:
    """Viterbi's algorithm, in Python's integers. If no path fits the values, the states stay at 0."""
    reach = {state: cost for state, cost in enumerate(tables[0].costs.tolist()) if cost < FORBIDDEN}
    came_from: list[dict[int, int]] = []
    for (_, variable, _), (costs, rows, _) in zip(scopes[1:-1], tables[1:-1]):
        fits, before, reach = (rows[:, 1] == values[variable]) & (costs < FORBIDDEN), reach, {}
        came_from.append({})
        for (source, _, target), cost in zip(rows[fits].tolist(), costs[fits].tolist()):
            if source in before and before[source] + cost < reach.get(target, math.inf):
                reach[target], came_from[-1][target] = before[source] + cost, source
    ends = tables[-1].costs.tolist()
    if totals := {state: cost + ends[state] for state, cost in reach.items() if ends[state] < FORBIDDEN}:
        values[scopes[-1][0]] = min(totals, key=totals.__getitem__)
        for (earlier, _, later), sources in zip(scopes[-2:0:-1], came_from[::-1]):
            values[earlier] = sources[values[later]]


def _opt_out_of_repeats(constraint: AllDifferent, copies: list[int], values: Array) -> None:
    seen = set()
    for variable, copy, symbols in zip(constraint.scope, copies, constraint.symbols):
        symbol = int(symbols[values[variable]])
        values[copy] = len(symbols) if symbol in seen and symbol >= 0 else values[variable]
        seen.add(symbol)


class _Builder:
    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = list(sizes)
        self.scopes: list[Sequence[int]] = []
        self.numbers: list[int] = []
        self.tables: list[Table] = []
        self.completions: list[Callable[[Array], None]] = []  # each gives some new variables their values
        self._shared: dict[object, int] = {}
        self._transitions = 0

    def variable(self, size: int) -> int:
        self.sizes.append(max(1, size))
        return len(self.sizes) - 1

    def add(self, scope: Sequence[int], table: Table) -> None:
        self.scopes.append(scope)
        self.numbers.append(len(self.tables))
        self.tables.append(table)

    def count(self, transitions: int) -> None:
        self._transitions += transitions
        if self._transitions > MOST_TRANSITIONS:
            raise InputError(f"the global constraints would need more than {MOST_TRANSITIONS:,} tuples")

    def penalise_equal(self, x: int, y: int, first: Array, second: Array, cost: int) -> None:
        key = (first.tobytes(), second.tobytes(), cost)
        self.count(10)
        if key in self._shared:
            self.scopes.append((x, y))
            self.numbers.append(self._shared[key])
            return
        symbols, a, b = np.intersect1d(first, second, return_indices=True)
        self._shared[key] = len(self.tables)
        self.add((x, y), Table(np.full((symbols >= 0).sum(), cost), np.column_stack((a, b))[symbols >= 0], 0))

    def chain(self, first_table: int) -> None:
        """The tables from this one on are a chain: a state's costs, layers, and the last state's costs."""
        count = len(self.tables) - first_table
        self.completions.append(partial(_follow_cheapest_path, self.scopes[-count:], self.tables[-count:]))

    def layer(self, state: int, variable: int, rows: Array, costs: Array) -> tuple[int, Array]:
        """Add rows (state, value, next state). Return the variable for the next states, and what they are."""
        self.count(len(rows))
        states, rows[:, 2] = np.unique(rows[:, 2], return_inverse=True)
        following, order = self.variable(len(states)), np.argsort(-costs, kind="stable")
        self.add((state, variable, following), Table(costs[order], rows[order], FORBIDDEN))
        return following, states


def _all_different(builder: _Builder, constraint: AllDifferent, ceiling: int) -> None:
    scope, symbols, cost = list(constraint.scope), list(constraint.symbols), int(constraint.costs[0])
    if not constraint.per_pair and cost < ceiling:
        # Each variable gets a copy that may opt out at a price, and the copies must differ.
        for k, variable in enumerate(constraint.scope):
            values = np.arange(builder.sizes[variable])
            scope[k], symbols[k] = builder.variable(len(values) + 1), np.append(symbols[k], -1)
            rows = np.column_stack((np.tile(values, 2), np.append(values, np.full(len(values), len(values)))))
            builder.add((variable, scope[k]), Table(np.repeat([0, cost], len(values)), rows, FORBIDDEN))
        builder.completions.append(partial(_opt_out_of_repeats, constraint, scope))
        cost = FORBIDDEN
    cost = FORBIDDEN if cost >= ceiling else cost
    for i, j in combinations(range(len(scope)), 2):
        builder.penalise_equal(scope[i], scope[j], symbols[i], symbols[j], cost)
    used = np.unique(np.concatenate([np.zeros(0, np.int64), *symbols]))
    if cost == FORBIDDEN and len(used) < len(scope) and used.min() >= 0:
        builder.add((), Table(np.array([FORBIDDEN])))  # search alone is slow to count pigeons


def _linear(builder: _Builder, constraint: Linear) -> None:
    """A state is the weight still needed, and all states that are sure to succeed are one."""
    lightest, heaviest = (
        sum(int(bound(weights)) for weights in constraint.weights) for bound in (np.min, np.max)
    )
    if constraint.least > heaviest:
        builder.add((), Table(np.array([FORBIDDEN])))
        return
    state, needed = builder.variable(1), np.array([max(constraint.least, lightest)])
    first_table = len(builder.tables)
    builder.add((state,), Table(zeros(1)))
    for variable, weights in zip(constraint.scope, constraint.weights):
        lightest, heaviest = lightest - int(weights.min()), heaviest - int(weights.max())
        builder.count(len(needed) * len(weights) // 2)
        left = np.maximum(needed[:, None] - weights, lightest)
        rows = np.column_stack((*np.nonzero(left <= heaviest), left[left <= heaviest]))
        state, needed = builder.layer(state, variable, rows, np.zeros(len(rows), np.int64))
    builder.add((state,), Table(zeros(builder.sizes[state])))
    builder.chain(first_table)


def _cheapest(states: Array, listed: Array, costs: Array) -> Table:
    least = np.full(max(1, len(states)), FORBIDDEN)
    np.minimum.at(
        least, np.searchsorted(states, listed[np.isin(listed, states)]), costs[np.isin(listed, states)]
    )
    return Table(least)


def _regular(builder: _Builder, constraint: Regular) -> None:
    start_costs, end_costs, costs = constraint.split_costs()
    source, symbol, target = constraint.transitions.T
    states = np.unique(constraint.starts)
    state, first_table = builder.variable(len(states)), len(builder.tables)
    builder.add((state,), _cheapest(states, constraint.starts, start_costs))
    for variable, symbols in zip(constraint.scope, constraint.symbols):
        usable, order = np.isin(source, states) & np.isin(symbol, symbols), np.argsort(symbols)
        values = order[np.searchsorted(symbols[order], symbol[usable])]
        rows = np.column_stack((np.searchsorted(states, source[usable]), values, target[usable]))
        state, states = builder.layer(state, variable, rows, costs[usable])
    builder.add((state,), _cheapest(states, constraint.ends, end_costs))
    builder.chain(first_table)


class Expansion:
    """`sizes` are those of all variables, old then new. A cost of `ceiling` counts as hard."""

    def __init__(self, sizes: Sequence[int], constraints: Sequence[Global], ceiling: int) -> None:
        builder = _Builder(sizes)
        for constraint in constraints:
            if isinstance(constraint, AllDifferent):
                _all_different(builder, constraint, ceiling)
            elif isinstance(constraint, Linear):
                _linear(builder, constraint)
            else:
                _regular(builder, constraint)
        self.sizes, self._completions = np.array(builder.sizes, np.int64), builder.completions
        self.tables = canonical(Tables.of(builder.scopes, builder.numbers, builder.tables), self.sizes)

    def complete(self, values: Array) -> Array:
        """The old variables' values, followed by the best ones for the new."""
        values = np.concatenate((values, zeros(len(self.sizes) - len(values))))
        for completion in self._completions:
            completion(values)
        return values

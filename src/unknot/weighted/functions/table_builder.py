"""Collecting the small tables, on hidden variables, that stand for global functions."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.costs import TOP
from unknot.core.errors import InputError
from unknot.weighted.functions.columns import Table, Tables, canonical

MAX_TUPLES = 10_000_000


def _follow_cheapest_path(scopes: list[Sequence[int]], tables: list[Table], values: Array) -> None:
    """Viterbi's algorithm, in Python's integers. If no path fits the values, the states stay at 0."""
    reach = {state: cost for state, cost in enumerate(tables[0].costs.tolist()) if cost < TOP}
    came_from: list[dict[int, int]] = []
    for (_, variable, _), (costs, rows, _) in zip(scopes[1:-1], tables[1:-1]):
        fits, before, reach = (rows[:, 1] == values[variable]) & (costs < TOP), reach, {}
        came_from.append({})
        for (source, _, target), cost in zip(rows[fits].tolist(), costs[fits].tolist()):
            if source in before and before[source] + cost < reach.get(target, math.inf):
                reach[target], came_from[-1][target] = before[source] + cost, source
    ends = tables[-1].costs.tolist()
    if totals := {state: cost + ends[state] for state, cost in reach.items() if ends[state] < TOP}:
        values[scopes[-1][0]] = min(totals, key=totals.__getitem__)
        for (earlier, _, later), sources in zip(scopes[-2:0:-1], came_from[::-1]):
            values[earlier] = sources[values[later]]


class TableBuilder:
    """`sizes` are those of the model's variables, then the hidden ones. A cost of `hard_from` is hard."""

    def __init__(self, sizes: Sequence[int], hard_from: int) -> None:
        self.sizes, self.hard_from = list(sizes), hard_from
        self._scopes: list[Sequence[int]] = []
        self._numbers: list[int] = []
        self._tables: list[Table] = []
        self._shared: dict[object, int] = {}
        self._completions: list[Callable[[Array], None]] = []
        self._tuples = self._chain_start = 0

    def hidden_variable(self, size: int) -> int:
        self.sizes.append(max(1, size))
        return len(self.sizes) - 1

    def on_completion(self, choose: Callable[[Array], None]) -> None:
        """`choose` gives some hidden variables their best values, in place."""
        self._completions.append(choose)

    def reserve(self, tuples: int) -> None:
        self._tuples += tuples
        if self._tuples > MAX_TUPLES:
            raise InputError(f"the global constraints would need more than {MAX_TUPLES:,} tuples")

    def add(self, scope: Sequence[int], table: Table) -> None:
        self._scopes.append(scope)
        self._numbers.append(len(self._tables))
        self._tables.append(table)

    def add_shared(self, scope: Sequence[int], key: object, make: Callable[[], Table]) -> None:
        """Functions with the same key share one table."""
        if key in self._shared:
            self._scopes.append(scope)
            self._numbers.append(self._shared[key])
        else:
            self._shared[key] = len(self._tables)
            self.add(scope, make())

    def forbid_all(self) -> None:
        self.add((), Table(np.array([TOP])))

    def begin_chain(self, costs: Array) -> None:
        """Begin a chain of hidden states, with what each first state costs."""
        self._chain_start = len(self._tables)
        self.add((self.hidden_variable(len(costs)),), Table(costs))

    def extend_chain(self, variable: int, rows: Array, costs: Array) -> Array:
        """Allow these rows of (state's number, value, next state). Return the next states, as numbered."""
        self.reserve(len(rows))
        states, rows[:, 2] = np.unique(rows[:, 2], return_inverse=True)
        order = np.argsort(-costs, kind="stable")
        scope = (self._scopes[-1][-1], variable, self.hidden_variable(len(states)))
        self.add(scope, Table(costs[order], rows[order], TOP))
        return states

    def end_chain(self, costs: Array) -> None:
        self.add(self._scopes[-1][-1:], Table(costs))
        count = len(self._tables) - self._chain_start
        self.on_completion(partial(_follow_cheapest_path, self._scopes[-count:], self._tables[-count:]))

    def tables(self) -> Tables:
        return canonical(Tables.of(self._scopes, self._numbers, self._tables), np.array(self.sizes, np.int64))

    def complete(self, values: Array) -> Array:
        """The model's values, followed by the best ones for the hidden variables."""
        values = np.concatenate((values, zeros(len(self.sizes) - len(values))))
        for choose in self._completions:
            choose(values)
        return values

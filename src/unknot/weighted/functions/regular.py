"""The weighted regular constraint: an automaton that reads the variables' values in order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unknot.core.arrays import Array
from unknot.core.costs import TOP
from unknot.weighted.functions.kinds import ExactCost, GlobalFunction, Kind, exactly
from unknot.weighted.functions.table_builder import TableBuilder


def _least_costs(states: Array, listed: Array, costs: Array) -> Array:
    least, is_there = np.full(max(1, len(states)), TOP), np.isin(listed, states)
    np.minimum.at(least, np.searchsorted(states, listed[is_there]), costs[is_there])
    return least


@dataclass(frozen=True)
class Regular(GlobalFunction):
    """The cheapest path that spells the values is paid for. `costs`: starts, ends, then transitions."""

    kind = Kind.REGULAR
    symbols: Sequence[Array]  # [position][value]
    starts: Array
    ends: Array
    transitions: Array  # [transition, (state, symbol, next state)]

    def split_costs(self) -> tuple[Array, Array, Array]:
        first, second = len(self.starts), len(self.starts) + len(self.ends)
        return self.costs[:first], self.costs[first:second], self.costs[second:]

    def cost(self, values: Sequence[int], sign: int) -> ExactCost:
        start_costs, end_costs, costs = (
            [exactly(cost, sign) for cost in part.tolist()] for part in self.split_costs()
        )
        moves = [(*row, cost) for row, cost in zip(self.transitions.tolist(), costs)]
        paths = list(zip(start_costs, self.starts.tolist()))
        for letter in [*(int(symbols[value]) for symbols, value in zip(self.symbols, values)), None]:
            cheapest = {state: cost for cost, state in sorted(paths, reverse=True)}
            paths = [
                (cheapest[a] + cost, b) for a, symbol, b, cost in moves if symbol == letter and a in cheapest
            ]
        ends = zip(self.ends.tolist(), end_costs)
        return min((cheapest[end] + cost for end, cost in ends if end in cheapest), default=math.inf)

    def max_payments(self) -> int:
        return len(self.scope) + 2

    def add_as_tables(self, builder: TableBuilder) -> None:
        start_costs, end_costs, costs = self.split_costs()
        source, symbol, target = self.transitions.T
        states = np.unique(self.starts)
        builder.begin_chain(_least_costs(states, self.starts, start_costs))
        for variable, symbols in zip(self.scope, self.symbols):
            usable, order = np.isin(source, states) & np.isin(symbol, symbols), np.argsort(symbols)
            values = order[np.searchsorted(symbols[order], symbol[usable])]
            rows = np.column_stack((np.searchsorted(states, source[usable]), values, target[usable]))
            states = builder.extend_chain(variable, rows, costs[usable])
        builder.end_chain(_least_costs(states, self.ends, end_costs))

"""All-different, hard or soft."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.costs import TOP
from unknot.core.errors import InputError
from unknot.weighted.functions.columns import Table
from unknot.weighted.functions.kinds import ExactCost, GlobalFunction, Kind, exactly
from unknot.weighted.functions.table_builder import TableBuilder


def _penalty_if_equal(first: Array, second: Array, cost: int) -> Table:
    symbols, a, b = np.intersect1d(first, second, return_indices=True)
    return Table(np.full((symbols >= 0).sum(), cost), np.column_stack((a, b))[symbols >= 0], 0)


@dataclass(frozen=True)
class AllDifferent(GlobalFunction):
    """`costs[0]` is paid for each equal pair if `per_pair`, or else for each variable that must change."""

    kind = Kind.ALL_DIFFERENT
    symbols: Sequence[Array]  # [position][value]: equal numbers mean equal values; -1 may repeat
    per_pair: bool

    def cost(self, values: Sequence[int], sign: int) -> ExactCost:
        word = Counter(int(symbols[value]) for symbols, value in zip(self.symbols, values))
        repeats = [count for symbol, count in word.items() if symbol >= 0]
        faults = sum(count * (count - 1) // 2 if self.per_pair else count - 1 for count in repeats)
        return faults and faults * exactly(self.costs.item(0), sign)

    def max_payments(self) -> int:
        count = len(self.scope)
        return count * (count - 1) // 2 if self.per_pair else count

    def can_forbid(self) -> bool:
        return bool(self.costs[0] == TOP)

    def validate(self, sign: int) -> None:
        if exactly(self.costs.item(0), sign) < 0:
            raise InputError("breaking all-different must make a solution worse, not better")

    def add_as_tables(self, builder: TableBuilder) -> None:
        scope, symbols, cost = self.scope, self.symbols, int(self.costs[0])
        if cost >= builder.hard_from:
            cost = TOP
        elif not self.per_pair:
            scope, symbols = self._add_copies(builder, cost), [np.append(own, -1) for own in symbols]
            cost = TOP
        for (x, first), (y, second) in combinations(zip(scope, symbols), 2):
            builder.reserve(10)
            key = (first.tobytes(), second.tobytes(), cost)
            builder.add_shared((x, y), key, partial(_penalty_if_equal, first, second, cost))
        used = np.unique(np.concatenate([zeros(0), *symbols]))
        if cost == TOP and len(used) < len(scope) and used.min() >= 0:
            builder.forbid_all()  # search alone is slow to count pigeons

    def _add_copies(self, builder: TableBuilder, cost: int) -> list[int]:
        """Each variable gets a copy that may opt out at a price, and only the copies must differ."""
        copies = []
        for variable in self.scope:
            values = np.arange(size := builder.sizes[variable])
            copies.append(builder.hidden_variable(size + 1))
            rows = np.column_stack((np.tile(values, 2), np.append(values, np.full(size, size))))
            builder.add((variable, copies[-1]), Table(np.repeat([0, cost], size), rows, TOP))
        builder.on_completion(partial(self._opt_out_of_repeats, copies))
        return copies

    def _opt_out_of_repeats(self, copies: list[int], values: Array) -> None:
        seen = set()
        for variable, copy, symbols in zip(self.scope, copies, self.symbols):
            symbol = int(symbols[values[variable]])
            values[copy] = len(symbols) if symbol in seen and symbol >= 0 else values[variable]
            seen.add(symbol)

"""Cost functions in columns. Several functions may share one table."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array, offsets
from unknot.core.costs import FORBIDDEN

# The `default` of a dense table, which lists every cost with the last variable varying fastest.
DENSE = -(2**63)
MOST_CELLS = 200_000_000


class Table(NamedTuple):
    """Dense, or else distinct tuples in lexical order, their costs, and the cost of all others."""

    costs: Array
    tuples: Array = np.zeros((0, 0), np.int32)
    default: int = DENSE


class Tables(NamedTuple):
    scope_start: Array  # [function + 1]
    scope: Array
    table: Array  # [function]
    cost_start: Array  # [table + 1]
    costs: Array
    tuple_start: Array  # [table + 1]
    tuples: Array  # int32
    default: Array  # [table]

    @classmethod
    def of(cls, scopes: Sequence[Sequence[int]], table: Sequence[int], tables: Sequence[Table]) -> "Tables":
        return cls(
            offsets(np.array([len(scope) for scope in scopes], np.int64)),
            np.array([variable for scope in scopes for variable in scope], np.int64),
            np.array(table, np.int64),
            offsets(np.array([one.costs.size for one in tables], np.int64)),
            np.concatenate([np.zeros(0, np.int64), *(one.costs for one in tables)], axis=None),
            offsets(np.array([one.tuples.size for one in tables], np.int64)),
            np.concatenate(
                [np.zeros(0, np.int32), *(one.tuples for one in tables)], axis=None, dtype=np.int32
            ),
            np.array([one.default for one in tables], np.int64),
        )

    @classmethod
    def dense(
        cls, scope_start: Array, scope: Array, table: Array, cost_start: Array, costs: Array
    ) -> "Tables":
        nothing, count = np.zeros(0, np.int32), len(cost_start) - 1
        return cls(
            scope_start,
            scope,
            table,
            cost_start,
            costs,
            np.zeros(count + 1, np.int64),
            nothing,
            np.full(count, DENSE),
        )

    @classmethod
    def joined(cls, parts: Sequence["Tables"]) -> "Tables":
        parts = [part for part in parts if len(part.table)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        first_table = offsets(np.array([len(part.default) for part in parts]))
        return cls(
            *(
                offsets(np.concatenate([np.diff(starts) for starts in column]))
                if name.endswith("_start")
                else np.concatenate(
                    [a + b for a, b in zip(column, first_table)] if name == "table" else column
                )
                for name, column in zip(cls._fields, zip(*parts))
            )
        )

    def scope_of(self, function: int) -> Array:
        return self.scope[self.scope_start[function] : self.scope_start[function + 1]]

    def table_of(self, function: int) -> Table:
        table, arity = self.table[function], len(self.scope_of(function))
        costs = self.costs[self.cost_start[table] : self.cost_start[table + 1]]
        tuples = self.tuples[self.tuple_start[table] : self.tuple_start[table + 1]]
        return Table(costs, tuples.reshape(len(tuples) // max(arity, 1), arity), int(self.default[table]))


def worth_expanding(
    cells: Array | float, listed: Array | int, arity: Array | int, default: Array | int
) -> Array:
    """Whether to store a sparse table densely: engines are quicker so, if it takes little more memory."""
    small = np.where(np.less_equal(arity, 2), 2**16, np.where(np.equal(default, FORBIDDEN), 4096, 64))
    return np.asarray(np.less_equal(arity, 1) | (cells <= np.maximum(small, 32 * np.asarray(listed))))


def sparse_table(shape: Sequence[int], tuples: Array, costs: Array, default: int) -> Table:
    """Where a tuple repeats, its last cost counts."""
    if len(tuples) > 1:
        tuples, last = np.unique(tuples[::-1], axis=0, return_index=True)
        costs = costs[::-1][last]
    count = min(math.prod(shape), 2**62)
    if not worth_expanding(count, len(costs), len(shape), default):
        return Table(costs, tuples, default)
    cells = np.full(count, default, costs.dtype)
    cells[tuples @ np.cumprod([1, *shape[:0:-1]])[::-1][: len(shape)]] = costs
    return Table(cells)

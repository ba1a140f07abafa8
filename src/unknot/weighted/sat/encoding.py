"""A weighted CSP as implicit hitting sets: a function is a component, and its costs are its levels."""

from collections.abc import Sequence

import numpy as np

from unknot.core.arrays import Array, offsets
from unknot.core.clock import Task
from unknot.core.costs import TOP
from unknot.core.errors import InputError
from unknot.unsat.cadical import Sat
from unknot.unsat.ihs.oracle import Core, Levels, Oracle
from unknot.unsat.oll import Relaxable
from unknot.weighted.functions.columns import DENSE, Table
from unknot.weighted.problem import Best, Problem, evaluate
from unknot.weighted.sat.reformulate import Function

MAX_CLAUSES = 5_000_000


class Encoding:
    """A Boolean for each value. A level's relaxation literal says that its function costs that or more."""

    def __init__(self, problem: Problem, best: Best) -> None:
        self.problem, self.best, self.sat = problem, best, Sat()
        self.first_value = self.sat.new_variables(len(problem.unary))
        self.floor = problem.constant  # what every solution pays
        self._costs: list[Array] = []
        self._relaxation: list[Array] = []

    def _add(self, scope: Array, table: Table, slack: int) -> None:
        problem, sat, costs = self.problem, self.sat, table.costs.ravel()
        is_dense = table.default == DENSE
        levels = np.unique(np.append(costs, table.default if not is_dense else costs[0]))
        self.floor = min(self.floor + int(levels[0]), TOP)
        levels, costs, default = levels - levels[0], costs - levels[0], table.default - int(levels[0])
        levels = levels[levels < max(1, slack)]
        relaxation = np.concatenate(
            ([0], sat.new_variables(len(levels) - 1) + np.arange(len(levels) - 1), [0])
        )
        sat.add(np.column_stack((-relaxation[2:-1], relaxation[1:-2])))
        if len(levels) > 1:
            self._costs.append(levels)
            self._relaxation.append(relaxation[:-1])
        rows = np.flatnonzero(costs > 0) if is_dense else np.arange(len(costs))
        tuples = np.transpose(np.unravel_index(rows, problem.size[scope])) if is_dense else table.tuples
        literals = self.first_value + problem.value_start[scope] + tuples
        reached = relaxation[np.searchsorted(levels, costs[rows])]
        is_hard, is_soft = costs[rows] > levels[-1], reached > 0
        sat.add(-literals[is_hard])
        sat.add(np.column_stack((-literals[is_soft], reached[is_soft])))
        if not is_dense and default > 0:
            # Unless one of the listed tuples is taken, the default is paid.
            taken = sat.new_variables(len(rows)) + rows
            sat.add(np.column_stack((np.repeat(-taken, len(scope)), literals.ravel())))
            clause = taken.tolist()
            if default <= levels[-1]:
                clause.append(int(relaxation[np.searchsorted(levels, default)]))
            sat.add([clause])

    def build(self, functions: list[Function]) -> Task[None]:
        problem = self.problem
        if sum(table.costs.size for _, table in functions) + (problem.size**2).sum() // 2 > MAX_CLAUSES:
            raise InputError(
                f"a SAT encoding would need more than {MAX_CLAUSES:,} clauses: use the default method"
            )
        for first, size in zip((self.first_value + problem.value_start).tolist(), problem.size.tolist()):
            self.sat.add(first + np.arange(size)[None])
            self.sat.add(-first - np.transpose(np.triu_indices(size, 1)))
            yield 30_000 + 150 * size * size
        for scope, table in functions:
            self._add(scope, table, self.best.upper - problem.constant)
            yield 50_000 + 300 * table.costs.size
        self.best.prove(self.floor)
        nothing = np.zeros(0, np.int64)
        self.levels = Levels(
            offsets(np.array([len(costs) for costs in self._costs], np.int64)),
            np.concatenate([nothing, *self._costs]),
        )
        self.relaxation = np.concatenate([nothing, *self._relaxation])  # [level], or 0 for a lowest one

    def offer_model(self) -> None:
        problem = self.problem
        taken = np.flatnonzero(self.sat.model(self.first_value, len(problem.unary)))
        values = taken - problem.value_start[:-1]
        self.best.offer(evaluate(problem, values), values)


class SatOracle(Oracle):
    def __init__(self, encoding: Encoding) -> None:
        self._encoding, self.levels, self.floor = encoding, encoding.levels, encoding.floor
        self._level_of = np.zeros(encoding.relaxation.max(initial=0) + 1, np.int64)
        self._level_of[encoding.relaxation] = np.arange(len(encoding.relaxation))

    def test(self, vector: Array) -> Task[Core | None]:
        encoding = self._encoding
        core = yield from encoding.sat.solve((-encoding.relaxation[self.levels.missed_by(vector)]).tolist())
        if core is not None:
            return np.sort(self._level_of[-np.array(core, np.int64)])
        encoding.offer_model()
        return None


class RelaxableEncoding(Relaxable):
    """The same encoding for core-guided search: a level's literal costs what it adds to the level below."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding, has_literal = encoding, encoding.relaxation > 0
        steps = np.diff(encoding.levels.cost, prepend=0)
        self.weights = dict(zip(encoding.relaxation[has_literal].tolist(), steps[has_literal].tolist()))

    def new_relaxation_literals(self, count: int) -> int:
        return self._encoding.sat.new_variables(count)

    def imply(self, implications: Sequence[Sequence[int]]) -> None:
        self._encoding.sat.add([[first, *(-other for other in others)] for first, *others in implications])

    def solve(self, assumed_false: list[int]) -> Task[list[int] | None]:
        core = yield from self._encoding.sat.solve([-literal for literal in assumed_false])
        if core is None:
            self._encoding.offer_model()
        return None if core is None else [-literal for literal in core]

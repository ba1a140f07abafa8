"""Why a model has no solution: a minimal set of its hard constraints."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unknot.core.arrays import Array, owners
from unknot.core.clock import Task
from unknot.core.costs import TOP
from unknot.weighted.functions.columns import DENSE
from unknot.weighted.model.packing import Packed
from unknot.weighted.solve.driver import Minimiser
from unknot.weighted.solve.methods import Options


class Diagnosis:
    """`conflict` numbers functions, then globals. It is None until it is known to be a conflict."""

    def __init__(self, sizes: Sequence[int], packed: Packed) -> None:
        tables, constraints, limit = packed.tables, packed.globals, packed.hard_from()

        def hard_part(costs: Array) -> Array:
            return np.where(costs >= limit, TOP, np.where(costs == DENSE, DENSE, 0))

        tables = tables._replace(costs=hard_part(tables.costs), default=hard_part(tables.default))
        constraints = [replace(one, costs=hard_part(one.costs)) for one in constraints]
        forbids = tables.default == TOP
        forbids[owners(tables.cost_start)[tables.costs > 0]] = True
        binding = [one.can_forbid() for one in constraints]
        self._candidates: list[int] = np.flatnonzero(np.append(forbids[tables.table], binding)).tolist()
        self._sizes, self._hard = sizes, packed._replace(tables=tables, bound=None, globals=constraints)
        self.conflict: list[int] | None = None

    def _holds(self, chosen: list[int]) -> Task[bool]:
        hard, count = self._hard, len(self._hard.tables.table)
        tables = hard.tables.subset(np.array([k for k in chosen if k < count], np.int64))
        run = Minimiser(
            self._sizes,
            hard._replace(tables=tables, globals=[hard.globals[k - count] for k in chosen if k >= count]),
        )
        yield from run.run("auto", Options())
        return run.upper < run.ceiling

    def run(self) -> Task[None]:
        """Drop ever smaller runs of constraints while the rest still conflict."""
        self.conflict = [] if (yield from self._holds(self._candidates)) else self._candidates
        run = len(self.conflict)
        while run > 1:
            run, at = run // 2, 0
            while at < len(self.conflict):
                rest = self.conflict[:at] + self.conflict[at + run :]
                if (yield from self._holds(rest)):
                    at += run
                else:
                    self.conflict = rest

"""Repair as implicit hitting sets: a soft link is a component with the levels 0 and its weight."""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import series
from unknot.qualitative.problem import Refinement, Tester
from unknot.unsat.ihs.oracle import Core, Levels, Oracle


class LinkOracle(Oracle):
    def __init__(self, tester: Tester, best: Incumbent[Refinement]) -> None:
        self._tester, self._best, self._problem = tester, best, tester.problem
        self._links = np.flatnonzero(self._problem.weight)
        self.levels = Levels.binary(self._problem.weight[self._links])

    def _active(self, vector: Array) -> Array:
        active = np.zeros(len(self._problem), bool)
        active[self._links] = vector == self.levels.bottom
        return active

    def _core(self, links: Array) -> Core:
        return 2 * np.searchsorted(self._links, links) + 1

    def stuck_with(self, core: Core, level: int) -> Array:
        if len(core) <= tuning.LONG_CONFLICT:
            return super().stuck_with(core, level)
        links = np.concatenate((self._links[core // 2], np.flatnonzero(self._problem.hard)))
        path = series(self._problem.subset(links))[: len(core)]
        if len(np.unique(path)) > tuning.MAX_GROWN_PATHS:
            return core
        return np.asarray(core[path == path[core == level]])

    def cheap_cores(self, vector: Array) -> Task[list[Core]]:
        cycles = yield from self._tester.cycles(self._active(vector) * self._problem.weight)
        return [self._core(cycle) for cycle in cycles]

    def test(self, vector: Array) -> Task[Core | None]:
        verdict = yield from self._tester.test(self._active(vector))
        if verdict.refinement is None:
            return self._core(verdict.conflict)
        self._problem.offer(verdict.refinement, self._best)
        return None

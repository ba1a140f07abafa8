"""CaDiCaL as a task: it runs for a few conflicts at a time, out of reach of Ctrl-C."""

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task, off_the_clock

_CONFLICTS = 200


class Sat:
    def __init__(self) -> None:
        with off_the_clock():
            import pysolvers
            from pysat.solvers import Cadical153

        self._solver, self._solve_limited = Cadical153(), pysolvers.cadical153_solve_lim
        self._variables = self._propagations = 0

    def new_variables(self, count: int) -> int:
        """Return the first."""
        self._variables += count
        return self._variables - count + 1

    def add(self, clauses: Array | list[list[int]]) -> None:
        self._solver.append_formula(clauses if isinstance(clauses, list) else clauses.tolist())

    def _run_slice(self, assumptions: list[int]) -> bool | None:
        """PySAT's `solve_limited`, as it runs on any thread but the main one.

        On the main thread it takes Ctrl-C with a handler that crashes, whichever thread the signal hits.
        Passing each call to another thread would make hitting sets 1.5 times slower.
        """
        solver, is_main_thread = self._solver, 0
        solver.conf_budget(_CONFLICTS)
        verdict = {1: True, -1: False, 0: None}[
            self._solve_limited(solver.cadical, assumptions, is_main_thread)
        ]
        solver.status, solver.prev_assumps = verdict, assumptions
        return verdict

    def solve(self, assumptions: list[int]) -> Task[list[int] | None]:
        """Return assumptions that cannot all hold, or None and have a `model` ready."""
        solver = self._solver
        while True:
            verdict = self._run_slice(assumptions)
            before, self._propagations = self._propagations, solver.accum_stats()["propagations"]
            yield 30_000 + 100 * len(assumptions) + 150 * (self._propagations - before)
            if verdict is not None:
                return None if verdict else list(solver.get_core() or [])

    def model(self, first: int, count: int) -> Array:
        return np.array(self._solver.get_model()[first - 1 : first - 1 + count], np.int64) > 0

"""CaDiCaL as a task: it runs for a few conflicts at a time, out of reach of Ctrl-C."""

import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task, off_the_clock

_CONFLICTS = 200


def _shielded(call: Callable[[], bool | None]) -> bool | None:
    """On the main thread PySAT turns Ctrl-C into an error that leaves the solver corrupt."""
    if threading.current_thread() is not threading.main_thread():
        return call()
    if not hasattr(signal, "pthread_sigmask"):
        with ThreadPoolExecutor(1) as worker:
            return worker.submit(call).result()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        return call()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Sat:
    def __init__(self) -> None:
        with off_the_clock():
            from pysat.solvers import Solver

        self._solver = Solver(name="cadical153")
        self._variables = self._propagations = 0

    def new_variables(self, count: int) -> int:
        """Return the first."""
        self._variables += count
        return self._variables - count + 1

    def add(self, clauses: Array | list[list[int]]) -> None:
        self._solver.append_formula(clauses if isinstance(clauses, list) else clauses.tolist())

    def solve(self, assumptions: list[int]) -> Task[list[int] | None]:
        """Return assumptions that cannot all hold, or None and have a `model` ready."""
        solver = self._solver
        while True:
            solver.conf_budget(_CONFLICTS)
            verdict = _shielded(lambda: solver.solve_limited(assumptions))
            before, self._propagations = self._propagations, solver.accum_stats()["propagations"]
            yield 30_000 + 100 * len(assumptions) + 150 * (self._propagations - before)
            if verdict is not None:
                return None if verdict else list(solver.get_core() or [])

    def model(self, first: int, count: int) -> Array:
        return np.array(self._solver.get_model()[first - 1 : first - 1 + count], np.int64) > 0

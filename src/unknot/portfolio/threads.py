"""Engines on several cores. Kernels release the interpreter's lock, so plain threads do."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.portfolio.scheduler import until_closed


def side_by_side(tasks: Sequence[Task[None]], best: Incumbent[Any]) -> Task[None]:
    """Run the first task here and each other in a thread, until the first ends or is closed."""
    if len(tasks) == 1:
        yield from tasks[0]
        return
    stop = threading.Event()

    def run(task: Task[None]) -> None:
        for _ in until_closed(task, best):
            if stop.is_set():
                return

    with ThreadPoolExecutor(len(tasks) - 1) as pool:
        helpers = [pool.submit(run, task) for task in tasks[1:]]
        try:
            yield from tasks[0]
        finally:
            stop.set()
    for helper in helpers:
        helper.result()

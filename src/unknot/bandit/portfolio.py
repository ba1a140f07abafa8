"""Run several engines on one problem, a slice of work at a time.

An engine is a task that improves a shared `Incumbent`. It ends when it has nothing more to offer.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent


@dataclass
class Engine:
    task: Task[None]
    # Its claim on the work, given the work it has done since it last narrowed the gap and in all.
    share: Callable[[int, int], float] = lambda idle, spent: 1.0
    idle: int = 0
    spent: int = 0


def until_closed(task: Task[None], best: Incumbent[Any]) -> Task[None]:
    while not best.closed and (work := next(task, None)) is not None:
        yield work


def portfolio(engines: Sequence[Engine], best: Incumbent[Any]) -> Task[None]:
    """Give the next slice to the engine that is furthest behind its share."""
    running = list(engines)
    while running and not best.closed:
        engine = min(running, key=lambda engine: engine.spent / engine.share(engine.idle, engine.spent))
        gap = best.upper - best.lower
        work = next(engine.task, None)
        if work is None:
            running.remove(engine)
            continue
        engine.spent += work
        engine.idle = 0 if best.upper - best.lower < gap else engine.idle + work
        yield work


def round_robin(tasks: Iterable[Task[None]], turn: int = 0) -> Task[None]:
    """Let each task work in turn, for one slice or until it has done `turn` work, until all have ended."""
    running = list(tasks)
    while running:
        waiting, running = running, []
        for task in waiting:
            spent = 0
            for work in task:
                yield work
                spent += work
                if spent >= turn:
                    running.append(task)
                    break

"""Run several engines on one problem, a slice of work at a time.

An engine is a task that improves a shared `Incumbent`. It ends when it has nothing more to offer.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent

# An engine that has narrowed the gap in the latter half of its work gets this many times its share.
_WINNER = 4


@dataclass
class Engine:
    task: Task[None]
    share: Callable[[], float]  # its claim on the work, from what is known of the problem
    spent: int = 0  # a head start here delays its first slice
    won_at: int = -1

    def turn(self) -> float:
        return self.spent / self.share() / (_WINNER if 2 * self.won_at > self.spent else 1)


def until_closed(task: Task[None], best: Incumbent[Any]) -> Task[None]:
    while not best.closed and (work := next(task, None)) is not None:
        yield work


def portfolio(engines: Sequence[Engine], best: Incumbent[Any]) -> Task[None]:
    """A win-stay bandit: the next slice goes to the engine that is furthest behind its share."""
    running = list(engines)
    while running and not best.closed:
        engine, gap = min(running, key=Engine.turn), best.upper - best.lower
        if (work := next(engine.task, None)) is None:
            running.remove(engine)
            continue
        engine.spent += work
        if best.upper - best.lower < gap:
            engine.won_at = engine.spent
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

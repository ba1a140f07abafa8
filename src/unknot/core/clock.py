"""Solver time: the wall clock, less the time spent compiling and loading."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import TypeVar

from unknot.core.errors import InputError

T = TypeVar("T")

# A computation that can pause. It yields the work done since its last pause, in units of about a
# nanosecond. Work is counted, never timed, so that a run repeats.
Task = Generator[int, None, T]

# The longest stretch of work between two looks at the clock.
SLICE = 2_000_000


class _Pauses(threading.local):
    """The time that this thread has spent off the clock."""

    total = 0.0
    depth = 0
    since = 0.0

    def begin(self) -> None:
        if self.depth == 0:
            self.since = time.perf_counter()
        self.depth += 1

    def end(self) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.total += time.perf_counter() - self.since


pauses = _Pauses()


@contextmanager
def off_the_clock() -> Iterator[None]:
    """For start-up that happens late, such as importing a library."""
    pauses.begin()
    try:
        yield
    finally:
        pauses.end()


class OutOfTimeError(Exception):
    """The limit was reached, or Ctrl-C pressed, before a task ended."""


class Clock:
    """The time limit of one problem. It runs tasks, and turns Ctrl-C into an early limit."""

    def __init__(self, limit: float, on_pause: Callable[[], None] | None = None) -> None:
        if math.isnan(limit) or limit < 0:
            raise InputError(f"the time limit must be 0 or more seconds, not {limit}")
        self.limit = limit
        self.on_pause = on_pause
        self.interrupted = False
        self._start = time.perf_counter() - pauses.total

    @property
    def seconds(self) -> float:
        return time.perf_counter() - pauses.total - self._start

    def run(self, task: Task[T], share: float = 1.0) -> T:
        """Return the task's value, or raise OutOfTimeError once `share` of the limit is used."""
        try:
            while not self.interrupted:
                next(task)
                if self.on_pause:
                    self.on_pause()
                if self.seconds >= self.limit * share:
                    break
        except StopIteration as done:
            value: T = done.value
            return value
        except KeyboardInterrupt:
            self.interrupted = True
        raise OutOfTimeError

    def attempt(self, task: Task[object], share: float = 1.0) -> bool:
        """Run a task that reports through shared state; return whether it ended."""
        try:
            self.run(task, share)
        except OutOfTimeError:
            task.close()  # it may have threads to stop
            return False
        return True


def finish(task: Task[T]) -> T:
    """Run a task to its end, whatever the time."""
    try:
        while True:
            next(task)
    except StopIteration as done:
        value: T = done.value
        return value


def counted(task: Task[T]) -> Task[tuple[T, int]]:
    """A task's value, and the work that it took."""
    spent = 0
    try:
        while True:
            spent += (work := next(task))
            yield work
    except StopIteration as done:
        return done.value, spent


def within(task: Task[object], budget: int) -> Task[bool]:
    """Run a task for about `budget` work; return whether it ended."""
    for work in task:
        yield work
        if (budget := budget - work) < 0:
            return False
    return True

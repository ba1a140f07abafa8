"""A limit on counted work, so that an explanation is the same on every run."""

import math
from collections.abc import Callable

from unknot.core.clock import Clock, OutOfTimeError, T, Task
from unknot.qualitative import tuning


class Budget(Clock):
    """A clock whose seconds are work, at a nanosecond a unit. The wall clock can still end it early."""

    def __init__(self, limit: float, wall: Clock, parent: "Budget | None" = None) -> None:
        super().__init__(limit)
        self.wall, self._parent, self._work = wall, parent, 0
        self._deadline = wall.limit
        self.until: Callable[[], bool] | None = None  # ends it early

    @classmethod
    def for_links(cls, links: int, effort: float, wall: Clock) -> "Budget":
        seconds = tuning.EXPLAINING_SECONDS + tuning.EXPLAINING_SECONDS_PER_LINK * links
        return cls(effort * min(seconds, tuning.MAX_EXPLAINING_SECONDS), wall)

    @property
    def seconds(self) -> float:
        is_late = self.wall.interrupted or self.wall.seconds >= self._deadline
        return math.inf if is_late or (self.until is not None and self.until()) else self._work / 1e9

    @property
    def is_spent(self) -> bool:
        return self.seconds >= self.limit

    def portion(self, share: float) -> "Budget":
        """A share of what is left. Its work counts here too."""
        part, now = Budget(max(0, self.limit - self._work / 1e9) * share, self.wall, self), self.wall.seconds
        part._deadline = now + (self._deadline - now) * share
        return part

    def charge(self, work: int) -> None:
        self._work += work
        if self._parent:
            self._parent.charge(work)

    def _metered(self, task: Task[T]) -> Task[T]:
        try:
            while True:
                self.charge(work := next(task))
                yield work
        except StopIteration as done:
            value: T = done.value
            return value

    def run(self, task: Task[T], share: float = 1.0) -> T:
        if self.is_spent:
            raise OutOfTimeError
        try:
            return super().run(self._metered(task), share)
        finally:
            self.wall.interrupted |= self.interrupted

"""One minimisation from start to end: preprocess, run the engines, and map their answer back."""

from collections.abc import Sequence

import numpy as np

from unknot.bandit.portfolio import until_closed
from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.weighted.engines import METHODS, Options
from unknot.weighted.model import Packed
from unknot.weighted.preprocessing import Reduction, normalise
from unknot.weighted.problem import Assignment, evaluate


class Solving:
    """`best` bounds the cost at every moment, and `values` gives its solution."""

    def __init__(self, sizes: Sequence[int], packed: Packed) -> None:
        self._count = len(sizes)
        self._whole, self.ceiling, self.units = normalise(sizes, packed)
        self._reduction = Reduction(self._whole)
        self.best = Incumbent[Assignment](self.ceiling)
        self._start: Assignment | None = None

    def start_from(self, values: Assignment, cost: int) -> None:
        """Look only for solutions better than this one, whose cost is in the model's integers."""
        if cost - self.units.offset < self.ceiling:
            self._start, self.best = values, Incumbent(cost - self.units.offset)

    def run(self, method: str, options: Options) -> Task[None]:
        best = self.best
        yield from self._reduction.simplify(best.ceiling, lightly=options.as_published)
        problem = self._reduction.problem
        best.prove(problem.constant)
        if not len(problem.size):
            best.offer(evaluate(problem, problem.size), problem.size)
            best.prove(best.upper)
        yield 0
        if not best.closed:
            yield from until_closed(METHODS[method](problem, best, options), best)

    def values(self) -> Assignment | None:
        solution = self.best.solution
        return (
            self._start if solution is None else np.asarray(self._reduction.expand(solution)[: self._count])
        )

"""Steering AND/OR search: better orders, larger mini-buckets and longer searches, in turn."""

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.clock import SLICE, Task, within
from unknot.core.costs import FORBIDDEN
from unknot.core.elimination import Elimination, eliminate
from unknot.core.incumbent import Incumbent
from unknot.core.jit import kernel
from unknot.weighted.and_or import WIDEST, Search, advance, context_bits, new_search
from unknot.weighted.buckets import BucketPlan
from unknot.weighted.dense_form import on_dense_tables
from unknot.weighted.problem import Assignment, Problem, cost_at, evaluate, signed_plus

MOST_CELLS = 60_000_000
MOST_VARIABLES = 20_000
_CACHE_BITS = 23


class Decomposer:
    """Rounds of a better order, larger buckets and a longer search, each with the cache of the last."""

    def __init__(self, problem: Problem, best: Incumbent[Assignment], seed: int) -> None:
        self._whole, self._best, self._seed = problem, best, seed
        self._problem = problem  # on dense tables alone, once it runs
        self.bits = 0.0  # log2 of the cells that exact elimination would fill, once known
        self._whole_bits = float(np.log2(problem.size).sum())
        self._order: Elimination | None = None

    @property
    def is_promising(self) -> bool:
        """Whether the tree is narrow, both in itself and against the whole search space."""
        return self._order is not None and self.bits < min(48, self._whole_bits / 4)

    def _reorder(self) -> Task[None]:
        problem = self._problem
        self._seed += 1
        found = yield from eliminate(
            len(problem.size), *problem.edges(), 2_000_000, by_fill=True, seed=self._seed
        )
        if found is None:
            return
        bits = float(np.logaddexp2.reduce(context_bits(problem, found) + np.log2(problem.size[found.order])))
        if self._order is None or bits < self.bits - 0.5:
            self._order, self.bits = found, bits

    def _reorder_often(self) -> Task[None]:
        while True:
            yield from self._reorder()

    def _offer(self, values: Assignment) -> None:
        own = values[: len(self._whole.size)].copy()
        self._best.offer(evaluate(self._whole, own), own)

    def _search(self, search: Search) -> Task[None]:
        """Where tables were left out, its optimum is only a bound."""
        bound = self._best.upper
        while not advance(search, bound - self._problem.constant, SLICE):
            work, search.work = search.work, 0
            yield work
        if search.top < 0:
            self._offer(search.values)
            bound = evaluate(self._problem, search.values[:-1])
        self._best.prove(bound)

    def run(self) -> Task[None]:
        if len(self._whole.size) > MOST_VARIABLES:
            return
        self._problem = yield from on_dense_tables(self._whole, MOST_VARIABLES)
        problem, best = self._problem, self._best
        yield from self._reorder()
        effort, limit, cache, cached_for = 3_000_000, 16, zeros((0, 3)), None
        while self._order is not None and self.bits < WIDEST:
            if 2**self.bits > effort:
                yield from within(self._reorder_often(), effort // 4 - 500_000)
            plan = BucketPlan(problem, self._order.order, limit)
            while not plan.exact:
                larger = BucketPlan(problem, self._order.order, 4 * limit)
                yield 300_000 + 300 * len(problem.table)
                if larger.work > effort or larger.cells > MOST_CELLS:
                    break
                plan, limit = larger, 4 * limit
            buckets = yield from plan.run()
            values = buckets.complete(zeros(len(problem.size)))
            self._offer(values)
            best.prove(
                min(problem.constant + _sum_of(buckets.problem, buckets.left_over(), values), FORBIDDEN)
            )
            if best.closed:
                return
            slots = 1 << min(_CACHE_BITS, (effort // 100).bit_length())
            if cached_for is not self._order or len(cache) < slots:
                cache, cached_for = zeros((slots, 3)), self._order
            is_last = plan.cells * 4 > MOST_CELLS
            search = new_search(buckets, self._order, zeros((1 << _CACHE_BITS, 3)) if is_last else cache)
            if (yield from within(self._search(search), 2**62 if is_last else effort)):
                return
            effort *= 4


@kernel
def _sum_of(problem: Problem, functions: Array, values: Assignment) -> int:
    total = 0
    for function in functions:
        total = signed_plus(total, cost_at(problem, function, values))
    return total

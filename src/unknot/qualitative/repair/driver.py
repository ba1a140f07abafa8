"""One repair from start to end: simplify, split into blocks, run the engines, and join their answers."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from unknot.core.arrays import Array, offsets
from unknot.core.clock import SLICE, Clock, Task
from unknot.portfolio.scheduler import round_robin, until_closed
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import (
    constraining,
    hopeless,
    merge_repeats,
    standalone,
    unsolved_blocks,
)
from unknot.qualitative.consistency.chordal import TooDenseError
from unknot.qualitative.consistency.subsets import SubsetTester
from unknot.qualitative.consistency.witness import Witness, witness
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Cycle, Problem
from unknot.qualitative.repair.greedy import first_repairs, following_the_order
from unknot.qualitative.repair.methods import (
    AS_PUBLISHED,
    METHODS,
    Block,
    Options,
    putting_back,
    with_helpers,
)
from unknot.qualitative.repair.metric_engines import first_cycles


class RepairSearch:
    """`upper` and `lower` bound the cost at every moment. At the problem's ceiling they mean "no repair"."""

    def __init__(self, problem: Problem, method: str, options: Options) -> None:
        self.problem, self._method, self._options = problem, method, options
        lost = hopeless(problem)
        self._sunk = problem.ceiling if problem.hard[lost].any() else int(problem.weight[lost].sum())
        self._rest = problem.subset(constraining(problem))
        if isinstance(problem, MetricProblem):
            self._starts = [self._rest.identity()]
        else:
            self._rest = self._rest if method in AS_PUBLISHED else merge_repeats(self._rest)[0]
            self._tester = SubsetTester(self._rest)
            self._starts = first_repairs(self._tester)
        self._start = min(self._starts, key=self._rest.cost)
        self._blocks: list[tuple[Array, Block]] = []
        self.maximal = False  # no dropped link could simply be put back
        self.lower = self._sunk
        self.upper = min(self._sunk + self._cost(self._rest, self._start), problem.ceiling)

    def _cost(self, part: Problem, refinement: Array) -> int:
        cost = part.cost(refinement)
        return cost if cost < part.ceiling else self.problem.ceiling

    def _break_cycles(self) -> Task[list[Cycle]]:
        """Most blocks of real data need nothing more than this bound, and the timelines that follow."""
        if isinstance(self._rest, MetricProblem):
            cycles, self._start = yield from first_cycles(MetricTester(self._rest))
            self._starts = [self._start]
            return cycles
        rest, tester = self._rest, self._tester
        if not tester.on_a_line or not rest.broken(self._start).any():
            return []
        cycles = yield from tester.paid_cycles(rest.weight)
        spent = ~tester.order.unspent()
        self._starts.insert(0, tester.without_cycles())
        self._starts += following_the_order(tester, spent & ~rest.hard) if cycles else []
        self._start = min(self._starts, key=rest.cost)
        return cycles

    def _split(self) -> Task[None]:
        rest = self._rest
        if self._method in AS_PUBLISHED:
            links = np.arange(len(rest))
            self._blocks.append((links, Block(standalone(rest, links), self._options)))
            yield 100_000
            return
        cycles = yield from self._break_cycles()
        if cycles and rest.hard[cycles[-1].links].all():
            self._sunk = self.problem.ceiling
            return
        block_of = np.full(len(rest), -1)
        for links in unsolved_blocks(rest, self._start):
            block, block_of[links] = Block(standalone(rest, links), self._options), len(self._blocks)
            self._blocks.append((links, block))
            if rest.calculus.decided_by_closure:
                for start in self._starts:
                    block.problem.offer(start[links], block.best)
            else:
                block.problem.offer(block.problem.identity(), block.best)
            yield 100_000
        self._bound_by(cycles, block_of)

    def _bound_by(self, cycles: list[Cycle], block_of: Array) -> None:
        """A repair breaks a link of each cycle, and no link has paid the cycles more than it weighs."""
        if not cycles:
            return
        blocks = block_of[np.concatenate([cycle.links for cycle in cycles])]
        first = offsets(np.array([len(cycle.links) for cycle in cycles]))[:-1]
        lowest, highest = np.minimum.reduceat(blocks, first), np.maximum.reduceat(blocks, first)
        bounds = Counter[int]()
        for cycle, low, high in zip(cycles, lowest.tolist(), highest.tolist()):
            if low == high >= 0:
                bounds[low] += cycle.paid
        for number, bound in bounds.items():
            self._blocks[number][1].best.prove(bound)

    def _tally(self) -> None:
        ceiling = self.problem.ceiling
        bests = [block.best for _, block in self._blocks]
        upper = sum(ceiling if best.solution is None else best.upper for best in bests)
        lower = sum(ceiling if best.lower >= best.ceiling else best.lower for best in bests)
        self.upper, self.lower = min(self._sunk + upper, ceiling), min(self._sunk + lower, ceiling)

    def _tallied(self, task: Task[None], until: Callable[[], bool] | None = None) -> Task[None]:
        due = 0
        for work in task:
            due -= work
            if due <= 0:
                self._tally()
                due = 10_000 * len(self._blocks)
            if self.lower >= self.problem.ceiling or (until is not None and until()):
                return
            yield work

    def _put_back(self) -> Task[None]:
        for _, block in self._blocks:
            if not block.best.closed or (~block.problem.hard & (block.problem.weight == 0)).any():
                yield from putting_back(block)

    def run(self, clock: Clock, until: Callable[[], bool] | None = None) -> None:
        """The search ends early once `until` holds."""
        if self.lower >= self.problem.ceiling:
            return
        if not clock.attempt(self._split()):
            self._blocks = []
            return
        method = METHODS[self._method]
        if self._method in AS_PUBLISHED:
            clock.attempt(self._tallied(method(self._blocks[0][1])))
            self.maximal = self._blocks[0][1].best.solution is not None
        else:
            tasks = [until_closed(method(block), block.best) for _, block in self._blocks]
            if tasks and self._method in ("auto", "anneal"):
                tasks[-1] = with_helpers(tasks[-1], self._blocks[-1][1])  # the largest block
            clock.attempt(self._tallied(round_robin(tasks, 5 * SLICE), until), tuning.SEARCH_TIME)
            for task in tasks:
                task.close()
            try:
                self.maximal = clock.attempt(self._tallied(self._put_back()))
            except TooDenseError:
                self.maximal = False
        self._tally()

    def witness(self) -> Witness | None:
        solved, refinement = self._rest, self._start.copy()
        for links, block in self._blocks:
            if block.best.solution is None:
                if self._method in AS_PUBLISHED and self.lower < self.problem.ceiling:
                    break  # it stopped within its first pass, which leaves the greedy start
                return None
            if solved.calculus.decided_by_closure:
                refinement[links] = block.best.solution
            else:
                solved, refinement = block.problem, block.best.solution
        if self._sunk >= self.problem.ceiling or solved.cost(refinement) >= solved.ceiling:
            return None
        return witness(self.problem, solved, refinement)

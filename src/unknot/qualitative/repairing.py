"""One repair from start to end: simplify, split into blocks, run the engines, and join their answers."""

from collections.abc import Iterable

import numpy as np

from unknot.bandit.portfolio import round_robin, until_closed
from unknot.core.arrays import Array
from unknot.core.clock import SLICE, Clock, Task
from unknot.qualitative.blocks import constraining, hopeless, merge_repeats, standalone, unsolved_blocks
from unknot.qualitative.checker import Checker
from unknot.qualitative.completion import TooDenseError
from unknot.qualitative.engines import AS_PUBLISHED, METHODS, Block, Options, with_helpers
from unknot.qualitative.problem import Problem
from unknot.qualitative.restoring import put_back
from unknot.qualitative.witness import Witness, witness

# The part of the time limit after which an unproven repair turns to putting links back.
_SEARCH_SHARE = 0.92


class Repairing:
    """`upper` and `lower` bound the cost at every moment. At the problem's ceiling they mean "no repair"."""

    def __init__(self, problem: Problem, method: str, options: Options) -> None:
        self.problem, self._method, self._options = problem, method, options
        lost = hopeless(problem)
        self._sunk = problem.ceiling if problem.hard[lost].any() else int(problem.weight[lost].sum())
        self._rest = problem.subset(constraining(problem))
        if method not in AS_PUBLISHED:
            self._rest = merge_repeats(self._rest)[0]
        self._start = self._rest.identity()
        self._blocks: list[tuple[Array, Block]] = []
        self.maximal = False  # no dropped link could simply be put back
        self.lower = self._sunk
        self.upper = min(self._sunk + self._cost(self._rest, self._start), problem.ceiling)

    def _cost(self, part: Problem, refinement: Array) -> int:
        cost = part.cost(refinement)
        return cost if cost < part.ceiling else self.problem.ceiling

    def _split(self) -> Task[None]:
        rest = self._rest
        groups: Iterable[Array] = [np.arange(len(rest))]
        if self._method not in AS_PUBLISHED:
            checker = Checker(rest)
            if checker.on_a_line:  # most blocks of real data need nothing more
                yield from checker.cycles(rest.weight)
                self._start = checker.without_cycles()
            groups = unsolved_blocks(rest, self._start)
        for links in groups:
            block = Block(standalone(rest, links), self._options)
            self._blocks.append((links, block))
            if self._method not in AS_PUBLISHED:
                start = self._start[links] if rest.calculus.decided_by_closure else block.problem.identity()
                block.problem.offer(start, block.best)
            yield 100_000

    def _tally(self) -> None:
        ceiling = self.problem.ceiling
        bests = [block.best for _, block in self._blocks]
        upper = sum(ceiling if best.solution is None else best.upper for best in bests)
        lower = sum(ceiling if best.lower >= best.ceiling else best.lower for best in bests)
        self.upper, self.lower = min(self._sunk + upper, ceiling), min(self._sunk + lower, ceiling)

    def _tallied(self, task: Task[None]) -> Task[None]:
        due = 0
        for work in task:
            due -= work
            if due <= 0:
                self._tally()
                due = 10_000 * len(self._blocks)
            if self.lower >= self.problem.ceiling:
                return
            yield work

    def _put_back(self) -> Task[None]:
        for _, block in self._blocks:
            if not block.best.closed or (~block.problem.hard & (block.problem.weight == 0)).any():
                yield from put_back(block.checker, block.best)

    def run(self, clock: Clock) -> None:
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
            clock.attempt(self._tallied(round_robin(tasks, 5 * SLICE)), _SEARCH_SHARE)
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
                return None
            if solved.calculus.decided_by_closure:
                refinement[links] = block.best.solution
            else:
                solved, refinement = block.problem, block.best.solution
        if self._sunk >= self.problem.ceiling or solved.cost(refinement) >= solved.ceiling:
            return None
        return witness(self.problem, solved, refinement)

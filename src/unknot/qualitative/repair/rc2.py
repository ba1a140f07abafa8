"""Ground truth by RC2: on the order of end points if there is one, and on base relations otherwise."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import combinations, permutations, product
from typing import Any

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task, off_the_clock
from unknot.core.errors import InputError
from unknot.core.incumbent import Incumbent
from unknot.qualitative.calculi.calculus import members
from unknot.qualitative.calculi.planes import from_planes, to_planes
from unknot.qualitative.consistency.chordal import chordal
from unknot.qualitative.problem import Problem, Refinement, Tester

MAX_CLAUSES = 8_000_000

Clause = list[int]


class _Encoding:
    """A formula in which `holds(x, base, y)` is a conjunction that is true just when x base y."""

    def __init__(self, problem: Problem) -> None:
        self.calculus = problem.calculus
        self.variables: dict[object, int] = {}

    def variable(self, *key: object) -> int:
        return self.variables.setdefault(key, len(self.variables) + 1)

    def holds(self, x: int, base: int, y: int) -> Clause:
        return [self.variable(x, base, y) if x < y else self.variable(y, self.calculus.converses[base], x)]

    def node(self, x: int) -> Iterator[Clause]:
        yield from ()

    def pair(self, x: int, y: int) -> Iterator[Clause]:
        choices = [self.holds(x, base, y)[0] for base in range(len(self.calculus.bases))]
        yield choices
        yield from ([-one, -other] for one, other in combinations(choices, 2))

    def triangle(self, x: int, y: int, z: int) -> Iterator[Clause]:
        composition = self.calculus.composition
        for a, b, c in ((x, y, z), (y, z, x), (z, x, y)):
            for first, second in np.argwhere(~composition.all(axis=2)).tolist():
                results = np.flatnonzero(composition[first, second]).tolist()
                given = [-self.holds(a, first, b)[0], -self.holds(b, second, c)[0]]
                yield given + [self.holds(a, result, c)[0] for result in results]


class _OrderEncoding(_Encoding):
    """One variable says that a point is at or before another."""

    def __init__(self, problem: Problem, signs: Array) -> None:
        super().__init__(problem)
        self.signs, self.points = signs.tolist(), range(signs.shape[1])

    def holds(self, x: int, base: int, y: int) -> Clause:
        literals = []
        for p, q in product(self.points, self.points):
            sign, forward, back = (
                self.signs[base][p][q],
                self.variable((x, p), (y, q)),
                self.variable((y, q), (x, p)),
            )
            literals += [forward, back] if sign == 0 else [-back if sign < 0 else -forward]
        return literals

    def _transitive(self, *nodes: int) -> Iterator[Clause]:
        for p, q, r in permutations(product(nodes, self.points), 3):
            if len({p[0], q[0], r[0]}) == len(nodes):
                yield [-self.variable(p, q), -self.variable(q, r), self.variable(p, r)]

    def node(self, x: int) -> Iterator[Clause]:
        for p, q in combinations(product([x], self.points), 2):
            yield from ([self.variable(p, q)], [-self.variable(q, p)])

    def pair(self, x: int, y: int) -> Iterator[Clause]:
        for p, q in product(product([x], self.points), product([y], self.points)):
            yield [self.variable(p, q), self.variable(q, p)]
        yield from self._transitive(x, y)

    def triangle(self, x: int, y: int, z: int) -> Iterator[Clause]:
        return self._transitive(x, y, z)


def _structure(encoding: _Encoding, later: list[tuple[int, list[int]]]) -> Iterator[Iterator[Clause]]:
    each = sum(1 for _ in encoding.triangle(0, 1, 2))
    if each * sum(len(others) * (len(others) - 1) // 2 for _, others in later) > MAX_CLAUSES:
        raise InputError(f"maxsat would need more than {MAX_CLAUSES:,} clauses here: use the default method")
    for x, others in later:
        yield encoding.node(x)
        yield from (encoding.pair(x, y) for y in others)
        yield from (encoding.triangle(x, y, z) for y, z in combinations(others, 2))


@off_the_clock()
def _new_formula() -> Any:
    import pysat.examples.rc2  # noqa: F401
    from pysat.formula import WCNF

    return WCNF()


def _optimum(formula: Any, best: Incumbent[Refinement]) -> Task[set[int] | None]:
    """The true literals of a cheapest model, whose cost is then proven."""
    from pysat.examples.rc2 import RC2, RC2Stratified

    hard, formula.hard = formula.hard, []
    # Unless heavy links come first, cores split unequal weights into ever smaller parts.
    solver = RC2Stratified if len(set(formula.wght)) > 1 else RC2
    with solver(formula) as rc2, ThreadPoolExecutor(1) as worker:
        for at in range(0, len(hard), 5000):
            rc2.oracle.append_formula(hard[at : at + 5000])
            yield 2_000_000
        # RC2 cannot pause, and Ctrl-C would corrupt it, so it works in a thread that can be stopped.
        search = worker.submit(rc2.compute, expect_interrupt=True)
        try:
            while not wait([search], timeout=0.005).done:
                best.prove(rc2.cost)
                yield 5_000_000
        finally:
            while not search.done():
                rc2.interrupt()
                wait([search], timeout=0.005)
        model = search.result()
        best.prove(best.ceiling if model is None else rc2.cost)
        return None if model is None else set(model)


def maxsat(problem: Problem, best: Incumbent[Refinement]) -> Task[None]:
    formula = _new_formula()
    calculus = problem.calculus
    encoding = _Encoding(problem) if calculus.signs is None else _OrderEncoding(problem, calculus.signs)
    order, start, later = yield from chordal(problem)
    for clauses in _structure(
        encoding, [(x, later[a:b].tolist()) for x, a, b in zip(order.tolist(), start, start[1:])]
    ):
        formula.hard += clauses
        yield 50_000
    pairs = list(zip(problem.source.tolist(), problem.target.tolist()))
    for link, ((x, y), label) in enumerate(zip(pairs, from_planes(problem.label))):
        kept = encoding.variable(link)
        for base in members(calculus.universal & ~label):
            formula.hard.append([-kept, *(-literal for literal in encoding.holds(x, base, y))])
        if problem.hard[link] or problem.weight[link]:
            formula.append([kept], weight=int(problem.weight[link]) or None)
    formula.nv = len(encoding.variables)
    if (true := (yield from _optimum(formula, best))) is not None:
        bases = range(len(calculus.bases))
        relations = [
            next(1 << b for b in bases if true.issuperset(encoding.holds(x, b, y))) for x, y in pairs
        ]
        problem.offer(to_planes(relations, calculus), best)


def lazy_maxsat(tester: Tester, best: Incumbent[Refinement]) -> Task[None]:
    """Numbers have no such encoding. Each conflict among the links that RC2 keeps becomes a clause."""
    problem, cores = tester.problem, list[Clause]()
    soft = np.flatnonzero(problem.weight)
    while not best.closed:
        formula = _new_formula()
        formula.extend([[link + 1] for link in soft.tolist()], problem.weight[soft].tolist())
        formula.extend(cores)
        if (true := (yield from _optimum(formula, best)) if cores else set((soft + 1).tolist())) is None:
            return
        active = np.isin(np.arange(1, len(problem) + 1), list(true)) & (problem.weight > 0)
        if not (found := (yield from tester.cycles(active))):
            refinement, conflict = yield from tester.test(active)
            found = [conflict] if refinement is None else []
            if refinement is not None:
                problem.offer(refinement, best)
        if not all(map(len, found)):
            best.prove(best.ceiling)
        cores += [(-1 - links).tolist() for links in found]

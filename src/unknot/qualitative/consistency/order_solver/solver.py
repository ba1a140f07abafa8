"""A problem's links as clauses over end points. A link has a literal that is true if it is dropped."""

from functools import lru_cache

import numpy as np

from unknot.core.arrays import Array, owners, zeros
from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.graphs.elimination import Elimination
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.consistency.order_solver.propagation import NEAR, Order, advance
from unknot.qualitative.consistency.point_graph import base_relations, implied_order
from unknot.qualitative.implicates import largest_outside
from unknot.qualitative.problem import Problem, Refinement
from unknot.unsat.cdcl.solver import ClauseSolver

MAX_POINTS = 256


@lru_cache(maxsize=2)
def _convex(calculus: Calculus) -> Array:
    """The relations that a conjunction of p <= q and p < q defines, the empty one aside."""
    assert calculus.signs is not None
    relations, bits = {calculus.universal}, 1 << np.arange(len(calculus.bases))
    for signs in calculus.signs.reshape(len(bits), -1).T:
        for test in (signs < 0, signs <= 0, signs >= 0, signs > 0):
            relations |= {relation & int(test @ bits) for relation in relations}
    return np.array(sorted(relations - {0}))


class OrderSolver(ClauseSolver):
    def __init__(self, problem: Problem, elimination: Elimination, best: Incumbent[Refinement]) -> None:
        assert problem.calculus.signs is not None
        self._problem, self._best = problem, best
        self._each = each = problem.calculus.signs.shape[1]
        self._points = points = each * problem.size
        near = np.eye(problem.size, dtype=bool)
        near[elimination.order[owners(elimination.start)], elimination.later] = True
        near = np.kron(near | near.T, np.ones((each, each), bool))
        words = -(-points // 64)
        known = zeros((5, points, words))
        known[NEAR] = np.packbits(
            np.pad(near, ((0, 0), (0, 64 * words - points))), axis=1, bitorder="little"
        ).view("<i8")
        links = points * points + np.arange(len(problem))
        super().__init__(points * points + len(problem), np.append(np.flatnonzero(near), links))
        self.dropped = 2 * links
        self._order = Order(
            clauses=self.clauses,
            words=words,
            points=points,
            known=known,
            ends=np.column_stack(np.divmod(np.arange(points * points), points)).astype(np.uint8),
            entered=np.empty((points * points, 2), np.uint32),
        )
        self._add_links()

    def _add_links(self) -> None:
        problem, each, points, atoms = self._problem, self._each, self._points, self._points**2
        convex = _convex(problem.calculus)
        link, which = largest_outside(convex, problem.label[:, 0])
        implied = implied_order(problem.calculus)[convex[which]]
        clause, side, p, q = np.nonzero(implied)
        ends = np.stack((problem.source, problem.target))[:, link[clause]] * each
        late, early = ends[side, np.arange(len(side))] + p, ends[1 - side, np.arange(len(side))] + q
        denials = np.where(
            implied[clause, side, p, q] == 2, 2 * (late * points + early), 2 * (early * points + late) + 1
        )
        own = np.arange(points)
        units = np.concatenate(
            (
                2 * own * (points + 1),
                (2 * (own * points + own - 1) + 1)[own % each > 0],
                2 * (atoms + np.flatnonzero(problem.hard)) + 1,
            )
        )
        owner = np.concatenate((clause, np.arange(len(link) + len(units))))
        literals = np.concatenate((denials, 2 * (atoms + link), units))
        self.add_scattered(owner, literals)

    def advance(self, budget: int) -> int:
        return advance(self.search, self._order, budget)

    def exclusions(self, literals: Array, budget: int) -> Task[Array]:
        """They are found without the theory, which would then miss what level 0 implies."""
        yield from ()
        return zeros((0, 2))

    def _refinement(self) -> Refinement:
        problem, points, own = self._problem, self._points, np.arange(self._each)
        at_or_before = (
            (self.clauses.value[: 2 * points * points : 2] > 0).reshape(points, points).astype(np.int64)
        )
        x, y = ((nodes * self._each)[:, None] + own for nodes in (problem.source, problem.target))
        return base_relations(problem.calculus, (at_or_before.T - at_or_before)[x[:, :, None], y[:, None, :]])

    def offer_model(self) -> int:
        self._problem.offer(self._refinement(), self._best)
        return 60_000

"""A problem's links as clauses over end points. Relaxation literal k is true if link k is dropped."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from unknot.core.arrays import Array, offsets, owners, spans, zeros
from unknot.core.clock import SLICE, Task
from unknot.core.incumbent import Incumbent
from unknot.graphs.elimination import Elimination
from unknot.jit.state import take_work
from unknot.qualitative import tuning
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.consistency.order_solver.propagation import LBD, LITERALS, NEAR, SIZE, Order
from unknot.qualitative.consistency.order_solver.search import (
    Search,
    advance,
    attach,
    list_clauses,
    reset,
)
from unknot.qualitative.consistency.point_graph import base_relations, implied_order
from unknot.qualitative.problem import Problem, Refinement
from unknot.unsat.cdcl import FULL, PAUSED, SOLVED, Restarts, Vsids, clauses_to_keep
from unknot.unsat.oll import Relaxable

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


class OrderSolver(Relaxable):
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
        few = np.zeros(0, np.int32)
        self._order = Order(
            words=words,
            points=points,
            known=known,
            ends=np.column_stack(np.divmod(np.arange(points * points), points)).astype(np.uint8),
            value=np.zeros(0, np.int8),
            level_of=few,
            reason=np.zeros((0, 2), np.int32),
            trail=few,
            arena=few,
            watchers=few,
            conflict=zeros(3),
        )
        self._search = Search(
            order=self._order,
            assumptions=zeros(0),
            level_start=zeros(0),
            choices=np.flatnonzero(near),
            vsids=Vsids(activity=np.zeros(0), decay=tuning.ORDER_DECAY),
            phase=np.zeros(0, np.int8),
            heap=np.zeros(0, np.uint32),
            place=few,
            mark=np.zeros(0, np.int8),
            marked=few,
            causes=few,
            stack=few,
            level_seen=zeros(0),
            core=zeros(0),
            forget_at=tuning.ORDER_FIRST_CLAUSES,
            # Luby's restarts take 1.15 times the work on random networks of 30 intervals, and 0.94 at 25.
            restarts=Restarts(margin=tuning.ORDER_RESTART_MARGIN, gap=tuning.ORDER_RESTART_GAP),
        )
        self._holds = True
        self._grow(points * points)
        self.new_relaxation_literals(len(problem))
        self._add_links()

    def _grow(self, count: int) -> None:
        order, search = self._order, self._search
        for state, names in (
            (order, "level_of trail"),
            (search, "place mark level_start level_seen"),
            (search.vsids, "activity"),
        ):
            for name in names.split():
                setattr(state, name, np.append(old := getattr(state, name), np.zeros(count, old.dtype)))
        total = len(order.trail)
        search.phase = np.append(search.phase, np.ones(count, np.int8))
        order.value = np.append(order.value, np.zeros(2 * count, np.int8))
        order.reason = np.concatenate((order.reason, np.zeros((count, 2), np.int32)))
        order.watchers, search.core = np.empty(2 * total, np.int32), zeros(total + 1)
        search.heap = np.append(search.heap, np.zeros(count + 2, np.uint32))
        search.marked, search.causes, search.stack = np.empty((3, 2 * total + 4), np.int32)

    def _add_links(self) -> None:
        """Each largest convex relation outside a label gives a clause: its prime implicates."""
        problem, each, points, atoms = self._problem, self._each, self._points, self._points**2
        convex = _convex(problem.calculus)
        outside = problem.label & convex == 0
        within_other = (convex[:, None] & ~convex == 0) & (convex[:, None] != convex)
        link, which = np.nonzero(outside & (outside.astype(np.float32) @ within_other.T == 0))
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
        self._rebuild(np.bincount(owner), literals[np.argsort(owner, kind="stable")])

    def _rebuild(self, sizes: Array, literals: Array, forget: bool = False) -> None:
        """Add clauses for good. With `forget`, drop the worse half of the learnt ones."""
        order, search = self._order, self._search
        reset(search)
        old = np.empty(order.used // LITERALS, np.int64)
        old = old[: list_clauses(order, old)]
        if forget:
            old = old[clauses_to_keep(order.arena[old + LBD], tuning.ORDER_KEPT_LBD)]
            search.forget_at = search.conflicts + tuning.ORDER_FIRST_CLAUSES + int(10 * search.conflicts**0.5)
        kept = order.arena[spans(old, LITERALS + order.arena[old + SIZE])]
        start = offsets(LITERALS + np.concatenate((order.arena[old + SIZE], sizes)))
        arena, new = np.zeros(2 * start[-1] + 200_000 + 4 * len(order.trail), np.int32), start[len(old) : -1]
        arena[: len(kept)], arena[new + SIZE], arena[spans(new + LITERALS, sizes)] = kept, sizes, literals
        order.arena, order.used = arena, int(start[-1])
        self._holds &= attach(search, start[:-1])

    def new_relaxation_literals(self, count: int) -> int:
        first = len(self._order.trail)
        self._grow(count)
        self._search.choices = np.append(self._search.choices, first + np.arange(count))
        return int(first - self._points**2)

    def imply(self, implications: Sequence[Sequence[int]]) -> None:
        sizes = np.array([len(implication) for implication in implications])
        literals = 2 * (self._points**2 + np.concatenate(implications)) + 1
        literals[offsets(sizes)[:-1]] -= 1
        self._rebuild(sizes, literals)

    def _refinement(self) -> Refinement:
        problem, points, own = self._problem, self._points, np.arange(self._each)
        at_or_before = (
            (self._order.value[: 2 * points * points : 2] > 0).reshape(points, points).astype(np.int64)
        )
        x, y = ((nodes * self._each)[:, None] + own for nodes in (problem.source, problem.target))
        return base_relations(problem.calculus, (at_or_before.T - at_or_before)[x[:, :, None], y[:, None, :]])

    def solve(self, assumed_false: list[int]) -> Task[list[int] | None]:
        order, search, atoms = self._order, self._search, self._points**2
        reset(search)
        search.assumptions = 2 * (atoms + np.array(assumed_false, np.int64)) + 1
        while self._holds:
            status = advance(search, SLICE)
            yield take_work(order) + 20_000
            if status == FULL:
                self._rebuild(zeros(0), zeros(0), forget=True)
            elif status == SOLVED:
                self._problem.offer(self._refinement(), self._best)
                return None
            elif status != PAUSED:
                self._holds = search.core_size > 0
                return sorted((search.core[: search.core_size] // 2 - atoms).tolist())
        return []

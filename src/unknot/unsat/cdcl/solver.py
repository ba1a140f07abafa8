"""The SAT solver as Python sees it: it owns the arrays, and makes more room as they fill."""

from abc import abstractmethod
from typing import Any

import numpy as np

from unknot.core.arrays import Array, offsets, zeros
from unknot.core.clock import SLICE, Task
from unknot.jit.state import take_work
from unknot.unsat import tuning
from unknot.unsat.cdcl.clauses import LBD, LITERALS, USED_AT, Clauses
from unknot.unsat.cdcl.database import add_choices, add_clauses, forget, list_learnt, watch_afresh
from unknot.unsat.cdcl.heuristics import FULL, PAUSED, SOLVED, Restarts, Vsids, clauses_to_keep
from unknot.unsat.cdcl.search import advance, assume_false, list_exclusions
from unknot.unsat.cdcl.trail import Search
from unknot.unsat.relaxable import UNLIMITED, Relaxable

_CALL = 5000  # work that Python spends around one call


def _for_variables(room: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arrays of `Clauses` and of `Search` whose length follows the number of variables."""
    kept = np.zeros((6, room + 2), np.uint32)
    scratch = np.empty((5, 2 * room + 4), np.uint32)
    of_clauses = dict(zip(("level_of", "trail"), kept)) | {
        "value": np.zeros(2 * room, np.int8),
        "reason": np.zeros((room, 2), np.int32),
        "lists": np.zeros((2 * room, 3), np.uint32),
    }
    of_search = dict(zip(("level_start", "heap", "place", "level_seen"), kept[2:])) | {
        "phase": np.ones(room, np.int8),
        "mark": np.zeros(room, np.int8),
        "core": np.empty(2 * room + 1, np.int64),
    }
    return of_clauses, of_search | dict(zip(("marked", "causes", "stack", "assumptions"), scratch))


class ClauseSolver(Relaxable):
    """Any literal can be a relaxation literal. A subclass says what a model means, and may add a theory."""

    def __init__(self, variables: int, choices: Array | None = None) -> None:
        """Search decides the `choices`, by default all variables, and every variable that is added later."""
        self.variables, self._room = variables, variables + variables // 2 + 500
        of_clauses, of_search = _for_variables(self._room)
        self.clauses = Clauses(
            **of_clauses, arena=np.zeros(1, np.uint32), watches=np.zeros((0, 2), np.uint32), conflict=zeros(3)
        )
        self.search = Search(
            **of_search,
            clauses=self.clauses,
            vsids=Vsids(activity=np.zeros(self._room), decay=tuning.DECAY),
            forget_at=tuning.FIRST_CLAUSES,
            restarts=Restarts(margin=tuning.RESTART_MARGIN, gap=tuning.RESTART_GAP),
        )
        self._forgot_at = 0
        add_choices(self.search, np.arange(variables) if choices is None else choices)

    @abstractmethod
    def offer_model(self) -> int:
        """Offer the solution that `clauses.value` holds. Return the work that this took."""

    def advance(self, budget: int) -> int:
        return advance(self.search, budget)

    def _make_room(self, words: int) -> bool:
        """For this much more in the arena. Return whether the watches must be laid out afresh."""
        clauses = self.clauses
        needed = clauses.used + words + 4 * self._room + 20_000
        if needed <= len(clauses.arena):
            return False
        arena = np.empty(2 * needed, np.uint32)
        arena[: clauses.used] = clauses.arena[: clauses.used]
        # Lists only double, and none holds more than its literal's clauses. Little of this is ever touched.
        clauses.arena, clauses.watches = arena, np.empty((6 * len(arena), 2), np.uint32)
        return True

    def _grow(self) -> None:
        self._room = 2 * self.variables
        for state, arrays in zip((self.clauses, self.search), _for_variables(self._room)):
            for name, array in arrays.items():
                old = getattr(state, name)
                array[: len(old)] = old
                setattr(state, name, array)
        vsids = self.search.vsids
        vsids.activity = np.pad(vsids.activity, (0, self._room - len(vsids.activity)))
        if self._make_room(0):
            watch_afresh(self.search)

    def new_relaxation_literals(self, count: int) -> Array:
        new = np.arange(self.variables, self.variables + count)
        self.variables += count
        if self.variables > self._room:
            self._grow()
        add_choices(self.search, new)
        return 2 * new

    def add(self, start: Array, literals: Array) -> None:
        """Clause k is `literals[start[k]:start[k + 1]]`, in which no variable comes twice."""
        is_moved = self._make_room(LITERALS * len(start) + len(literals))
        add_clauses(self.search, start, literals.astype(np.uint32, copy=False), not is_moved)
        if is_moved:
            watch_afresh(self.search)

    def add_scattered(self, clause: Array, literals: Array) -> None:
        """From literals in any order, each with the number of its clause."""
        self.add(offsets(np.bincount(clause)), literals[np.argsort(clause, kind="stable")])

    def imply(self, start: Array, literals: Array) -> None:
        negated = literals ^ 1
        negated[start[:-1]] ^= 1
        self.add(start, negated)

    def forbid(self, literals: Array) -> None:
        self.add(np.arange(len(literals) + 1), literals ^ 1)

    def prefer(self, literals: Array) -> None:
        """Decisions make these literals true, until the search finds reason not to."""
        assume_false(self.search, literals[:0])
        self.search.phase[literals >> 1] = literals & 1

    def exclusions(self, literals: Array, budget: int) -> Task[Array]:
        position, pairs = np.full(2 * self.variables, -1), np.empty((budget // 50, 2), np.int64)
        position[literals] = np.arange(len(literals))
        count = list_exclusions(self.search, literals, position, pairs, self.clauses.work + budget)
        yield take_work(self.clauses) + _CALL
        return pairs[:count]

    def _forget(self) -> None:
        """Drop the worse half of the learnt clauses. One of middling LBD stays for as long as it is used."""
        clauses, search = self.clauses, self.search
        learnt = np.empty(clauses.used // LITERALS, np.int64)
        learnt = learnt[: list_learnt(clauses, learnt)]
        lbd, is_used = clauses.arena[learnt + LBD], clauses.arena[learnt + USED_AT] > self._forgot_at
        rank = np.where(is_used & (lbd <= tuning.USED_LBD), 0, lbd)
        forget(search, learnt[~clauses_to_keep(rank, tuning.KEPT_LBD)])
        self._forgot_at = search.conflicts
        search.forget_at = search.conflicts + tuning.FIRST_CLAUSES + int(10 * search.conflicts**0.5)
        self._make_room(clauses.used // 4)
        watch_afresh(search)

    def solve(self, assumed_false: Array, budget: int = UNLIMITED) -> Task[Array | None]:
        search, clauses = self.search, self.clauses
        assume_false(search, assumed_false)
        while search.holds:
            status = self.advance(clauses.work + min(budget, SLICE))
            work = take_work(clauses)
            if status == SOLVED:
                yield work + _CALL + self.offer_model()
                return None
            yield work + _CALL
            if status == FULL:
                self._forget()
            elif status != PAUSED:
                return search.core[: search.core_size].copy()
            if (budget := budget - work) <= 0:
                return None
        return zeros(0)

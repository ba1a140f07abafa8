"""Differences as a theory for the SAT solver: a literal that becomes true admits its arcs.

A negative cycle is a conflict among the literals of its arcs. Links with a disjunction share a variable for
each order of two points, which a decision sets as the present times have it.
"""

from collections.abc import Callable

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.core.clock import Task
from unknot.jit.compiler import helper, kernel, signed
from unknot.jit.state import State
from unknot.jit.wide import get
from unknot.qualitative.metric.atoms import LEAST
from unknot.qualitative.metric.graph import Graph, admit
from unknot.qualitative.metric.problem import MetricProblem
from unknot.unsat.cdcl.clauses import LITERALS, SIZE, Clauses, propagate
from unknot.unsat.cdcl.heuristics import PAUSED
from unknot.unsat.cdcl.search import step
from unknot.unsat.cdcl.solver import ClauseSolver
from unknot.unsat.cdcl.trail import Search, most_active

_ALWAYS = -1


class _Theory(State):
    graph: Graph
    guard: Array  # [arc] its literal
    start: Array  # [literal + 1]
    guarded: Array
    compared: Array  # [variable, (p, q)] the first variables say p <= q
    admitted: Array  # [entry, (arc, place on the trail)]
    count: int = 0
    seen: int = 0  # of the trail


@helper
def _refute(theory: _Theory, clauses: Clauses, literal: int) -> None:
    """The cycle is a clause for as long as it is analysed, so it lies just past the last one."""
    graph, size = theory.graph, 0
    for arc in graph.cycle[: graph.cycle_size]:
        if theory.guard[arc] != _ALWAYS:
            clauses.arena[clauses.used + LITERALS + size], size = theory.guard[arc] ^ 1, size + 1
    clauses.arena[clauses.used + SIZE] = size
    clauses.conflict[0], clauses.conflict[1], clauses.conflict[2] = literal ^ 1, clauses.used, -1


@helper
def _propagate(theory: _Theory, clauses: Clauses) -> bool:
    graph, theory.seen = theory.graph, min(theory.seen, clauses.lowest)
    while theory.count and theory.admitted[theory.count - 1, 1] >= theory.seen:
        theory.count -= 1
        graph.active[theory.admitted[theory.count, 0]] = False
    holds = propagate(clauses)
    clauses.lowest = clauses.size
    while holds and theory.seen < clauses.size:
        literal = signed(clauses.trail[theory.seen])
        last = len(theory.start) - 1  # later literals count links
        for arc in theory.guarded[theory.start[min(literal, last)] : theory.start[min(literal + 1, last)]]:
            if not admit(graph, arc, True):
                _refute(theory, clauses, literal)
                holds = False
                break
            graph.active[arc] = True
            theory.admitted[theory.count, 0], theory.admitted[theory.count, 1] = arc, theory.seen
            theory.count += 1
        theory.seen += holds
    clauses.work, graph.work = clauses.work + graph.work, 0
    return holds


@kernel
def _advance(search: Search, theory: _Theory, budget: int) -> int:
    status, clauses, time = PAUSED, search.clauses, theory.graph.time
    while status == PAUSED and clauses.work < budget:
        holds = _propagate(theory, clauses)
        while holds and search.height and clauses.value[2 * search.heap[1]]:
            most_active(search)
        if search.height and search.heap[1] < len(theory.compared):
            p, q = theory.compared[search.heap[1], 0], theory.compared[search.heap[1], 1]
            search.phase[search.heap[1]] = get(time, p) > get(time, q)
        status = step(search, holds)
    return status


class DifferenceSolver(ClauseSolver):
    """`dropped` has each link's relaxation literal. `on_model` is called while the graph holds a solution."""

    def __init__(self, problem: MetricProblem, graph: Graph, on_model: Callable[[], None]) -> None:
        """The graph's active arcs stay so for good: those of the nodes, and the units of hard links."""
        self._on_model, arcs, (link_of, atoms) = on_model, problem.arcs, problem.open_clauses
        is_open = (problem.ring >= 0) & ~graph.active
        is_shared = is_open & (arcs.atom < LEAST) & np.isin(arcs.link, link_of)
        is_strict = arcs.length[:, 0] < 0
        pairs = np.where(
            is_strict, arcs.tail * problem.points + arcs.head, arcs.head * problem.points + arcs.tail
        )
        pairs, variable = np.unique(pairs[is_shared], return_inverse=True)
        # A cycle has a literal for each point at most, and the solver's scratch must hold them.
        super().__init__(len(pairs) + len(problem) + problem.points, np.arange(len(pairs) + len(problem)))
        self.dropped = 2 * (len(pairs) + np.arange(len(problem)))
        guard = np.where(is_open, np.append(self.dropped, 0)[arcs.link] ^ 1, _ALWAYS)
        guard[is_shared] = 2 * variable + is_strict[is_shared]
        start, guarded = group_by(guard[is_open], 2 * (len(pairs) + len(problem)))
        self._theory = _Theory(
            graph=graph,
            guard=guard,
            start=start,
            guarded=np.flatnonzero(is_open)[guarded],
            compared=np.column_stack(np.divmod(pairs, problem.points)),
            admitted=zeros((len(guard), 2)),
        )
        units = np.flatnonzero(is_shared & (np.append(problem.units, 0)[arcs.link] >> arcs.atom & 1 == 1))
        link_of, atoms = np.append(link_of, arcs.link[units]), np.append(atoms, 1 << arcs.atom[units])
        self._add_clauses(problem, guard, link_of, atoms)
        self.forbid(self.dropped[problem.hard])

    def _add_clauses(self, problem: MetricProblem, guard: Array, links: Array, atoms: Array) -> None:
        arcs, (clause, atom) = problem.arcs, np.nonzero(atoms[:, None] >> np.arange(LEAST) & 1)
        literals = guard[np.searchsorted(arcs.link * 32 + arcs.atom, links[clause] * 32 + atom)]
        clause, literals = np.append(clause, np.arange(len(links))), np.append(literals, self.dropped[links])
        self.add_scattered(clause, literals)

    def advance(self, budget: int) -> int:
        return _advance(self.search, self._theory, budget)

    def exclusions(self, literals: Array, budget: int) -> Task[Array]:
        """They are found without the theory, and so would be few."""
        yield from ()
        return zeros((0, 2))

    def offer_model(self) -> int:
        self._on_model()
        return 40_000 + 15 * len(self._theory.guard)

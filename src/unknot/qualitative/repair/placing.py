"""Local search for networks with numbers: take a node's links out, and put them back, a dropped one first.

The kept links always hold together. A link that would move more than a few points is not kept, so a step
costs the same in a network of any size.
"""

from itertools import cycle

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.core.clock import SLICE, Task
from unknot.core.costs import TOP
from unknot.core.incumbent import Incumbent
from unknot.jit.compiler import helper, kernel, signed
from unknot.jit.rng import Rng, below, exponential, seeded_rng
from unknot.jit.state import State, take_work
from unknot.qualitative import tuning
from unknot.qualitative.metric.graph import Graph, admit, admit_atoms, slack, withdraw
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Refinement


class _Placing(State):
    graph: Graph
    units: Array  # [link]
    clause_start: Array  # [link + 1]
    clauses: Array
    weight: Array  # float[link]
    is_kept: Array
    has_arrived: Array  # [node] a link counts once both its nodes have
    start: Array  # [node + 1]
    around: Array  # [slot, (link, its other node)] a node's own facts come first
    pending: Array  # the nodes of this sweep
    cursor: int = 0
    temperature: float = 0.0
    patience: int
    links: Array  # those of the node in hand
    were_kept: Array
    were_active: Array  # [arc]
    rng: Rng


@helper
def _satisfy(graph: Graph, link: int, clause: int) -> bool:
    """Activate one of a clause's arcs: one that holds already, or else the first that fits."""
    for may_move in range(2):
        for arc in range(graph.first[link], graph.first[link + 1]):
            if (
                clause >> graph.atom[arc] & 1
                and (may_move or slack(graph, arc) >= 0)
                and admit(graph, arc, True)
            ):
                graph.active[arc] = True
                return True
    return False


@helper
def _keep(search: _Placing, link: int) -> float:
    """Return the weight that this gains."""
    if search.is_kept[link]:
        return 0.0
    fits = admit_atoms(search.graph, link, search.units[link])
    for clause in search.clauses[search.clause_start[link] : search.clause_start[link + 1]]:
        fits = fits and _satisfy(search.graph, link, clause)
    if not fits:
        withdraw(search.graph, link)
    search.is_kept[link] = fits
    return float(search.weight[link] * fits)


@helper
def _start_from(search: _Placing, links: Array, first: int, allowed: float) -> None:
    """Put the links back with this one first, unless that loses more than is allowed."""
    graph, gain = search.graph, 0.0
    for link in links:
        search.were_kept[link], search.is_kept[link] = search.is_kept[link], False
        gain -= search.weight[link] * search.were_kept[link]
        for arc in range(graph.first[link], graph.first[link + 1]):
            search.were_active[arc], graph.active[arc] = graph.active[arc], False
    gain += _keep(search, first)
    for link in links:
        gain += _keep(search, link)
    if gain >= -allowed:
        return
    graph.patience = TOP
    for link in links:
        search.is_kept[link] = search.were_kept[link]
        withdraw(graph, link)
    for link in links:
        for arc in range(graph.first[link], graph.first[link + 1]):
            graph.active[arc] = search.were_active[arc] and admit(graph, arc, True)
    graph.patience = search.patience


@helper
def _place(search: _Placing, node: int) -> None:
    count, kept, dropped = 0, 0.0, 0.0
    search.has_arrived[node] = True
    for slot in range(search.start[node], search.start[node + 1]):
        link, other = search.around[slot, 0], search.around[slot, 1]
        if search.has_arrived[other]:
            _keep(search, link)
            # Later sweeps also try other orders.
            at = below(search.rng, count + 1) if search.temperature > 0 else count
            search.links[count], search.links[at], count = search.links[at], link, count + 1
            kept += search.weight[link] * search.is_kept[link]
            dropped += search.weight[link] * (not search.is_kept[link])
    search.graph.work += 30 + 20 * count
    allowed, links, tries = search.temperature * exponential(search.rng), search.links[:count], 0
    for link in links:
        if not search.is_kept[link] and tries < 2 and 3 * dropped + allowed >= kept:
            _start_from(search, links, signed(link), allowed)
            tries += 1


@kernel
def _sweep(search: _Placing, budget: int) -> bool:
    search.graph.patience = search.patience
    while search.cursor < len(search.pending) and search.graph.work < budget:
        search.cursor += 1
        _place(search, search.pending[search.cursor - 1])
    search.graph.patience = TOP
    return bool(search.cursor == len(search.pending))


class Placer:
    """It works in the tester's graph, whose active arcs must be those of the hard and the `kept` links."""

    def __init__(self, tester: MetricTester, kept: Array, seed: int) -> None:
        self._tester, problem, self._rng = tester, tester.problem, np.random.default_rng(seed)
        (owners, clauses), source, target = problem.open_clauses, problem.source, problem.target
        clause_start = group_by(owners, len(problem))[0]
        self._may_go = ~problem.hard | (np.diff(clause_start) > 0)
        links = np.flatnonzero(self._may_go)
        links = links[np.lexsort((-problem.weight[links], source[links] != target[links]))]
        joining = links[source[links] != target[links]]
        own, others = np.append(source[links], target[joining]), np.append(target[links], source[joining])
        start, slots = group_by(own, problem.size)
        self._search = _Placing(
            graph=tester.graph,
            units=problem.units & ~problem.free_atoms,
            clause_start=clause_start,
            clauses=clauses,
            weight=np.where(problem.hard, 2.0 * problem.ceiling, problem.weight),
            is_kept=kept.copy(),
            has_arrived=np.full(problem.size, kept.any()),
            start=start,
            around=np.column_stack((np.append(links, joining), others))[slots],
            pending=zeros(0),
            patience=tuning.PLACING_PATIENCE,
            links=zeros(np.diff(start).max(initial=0)),
            were_kept=kept.copy(),
            were_active=tester.graph.active.copy(),
            rng=seeded_rng(seed),
        )

    def sweep(self, temperature: float) -> Task[Refinement]:
        """The first brings the nodes in one by one. Later ones visit those that have a dropped link."""
        search, problem = self._search, self._tester.problem
        dropped = self._may_go & ~search.is_kept
        if search.has_arrived.all():
            search.pending = self._rng.permutation(
                np.union1d(problem.source[dropped], problem.target[dropped])
            )
        else:
            search.pending = np.argsort(problem.node_ranks)
        search.cursor, search.temperature = 0, temperature
        while not _sweep(search, SLICE):
            yield take_work(search.graph)
        yield take_work(search.graph) + 80_000 + 10 * len(search.graph.link)
        return self._tester.refinement()


def place_nodes(problem: MetricProblem, best: Incumbent[Refinement], seed: int) -> Task[None]:
    """It starts again from the best solution whenever another engine has found a better one."""
    tester, own = MetricTester(problem), best.ceiling
    usual = float(np.median(problem.weight[~problem.hard])) if not problem.hard.all() else 0.0
    if (yield from tester.admit(zeros(len(problem)), pays=False)):
        return
    placer = Placer(tester, np.zeros(len(problem), bool), seed)
    for temperature in cycle(tuning.PLACING_COOLING):
        refinement = yield from placer.sweep(usual * temperature)
        own = min(own, cost := problem.cost(refinement))
        best.offer(cost, refinement)
        if not temperature and (start := best.solution) is not None and best.upper < own:
            yield from tester.adopt(start)
            placer, own = Placer(tester, ~problem.broken(start), seed), problem.cost(start)

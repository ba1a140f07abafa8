"""Local search for networks with numbers: give up one kept link, and keep those that it was in the way of.

The kept links always hold together. A link that does not fit leaves its name with each link of its negative
cycle, so a wrong link that was kept soon has a list that outweighs it.
"""

from itertools import cycle

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.core.clock import SLICE, Task
from unknot.core.incumbent import Incumbent
from unknot.jit.compiler import helper, kernel, signed
from unknot.jit.rng import Rng, exponential, seeded_rng, uniform
from unknot.jit.state import State, take_work
from unknot.qualitative import tuning
from unknot.qualitative.metric.cycles import list_links
from unknot.qualitative.metric.graph import Graph, admit, admit_atoms, slack, withdraw
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Refinement

_REMEMBERED = 8  # links that each one is in the way of


class _Exchange(State):
    graph: Graph
    units: Array  # [link]
    clause_start: Array  # [link + 1]
    clauses: Array
    weight: Array  # float[link]
    is_kept: Array
    may_go: Array
    blocked: Array  # int32[link, _REMEMBERED] the latest first, or -1
    pending: Array  # the links to try in this sweep
    cursor: int = 0
    temperature: float = -1.0  # below 0, only a gain is worth an exchange
    cycle: Array  # the links of the last failure
    cycle_size: int = 0
    seen: Array
    gained: Array
    rng: Rng


@helper
def _satisfy(search: _Exchange, link: int, clause: int) -> bool:
    """Activate one of a clause's arcs: one that holds already, or else the first that fits."""
    graph = search.graph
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
def _keep(search: _Exchange, link: int) -> bool:
    graph, blocked = search.graph, search.blocked
    fits = admit_atoms(graph, link, search.units[link])
    for clause in search.clauses[search.clause_start[link] : search.clause_start[link + 1]]:
        fits = fits and _satisfy(search, link, clause)
    search.is_kept[link] = fits
    if not fits:
        withdraw(graph, link)
        search.cycle_size = list_links(graph, search.seen, search.cycle, signed(0))
        for other in search.cycle[: search.cycle_size]:
            moved = link
            for at in range(_REMEMBERED if other != link else 0):
                blocked[other, at], moved = moved, signed(blocked[other, at])
                if moved == link:
                    break
    return fits


@helper
def _give_up(search: _Exchange, link: int) -> None:
    withdraw(search.graph, link)
    search.is_kept[link] = False


@helper
def _most_in_the_way(search: _Exchange, failed: int, allowed: float) -> int:
    """The link of the last cycle whose exchange promises most, if it loses no more than is allowed."""
    chosen, best = -1, -np.inf
    for link in search.cycle[: search.cycle_size]:
        if link != failed and search.may_go[link]:
            gain = -search.weight[link]
            for other in search.blocked[link]:
                gain += search.weight[other] if other >= 0 and not search.is_kept[other] else 0.0
            score = gain + search.weight[failed] * (1.5 if allowed >= 0 else 0.1) * uniform(search.rng)
            if gain >= -allowed and score > best:
                chosen, best = link, score
    return chosen


@helper
def _exchange(search: _Exchange, link: int, allowed: float) -> None:
    gained, gain = search.gained, -search.weight[link]
    _give_up(search, link)
    for at in range(_REMEMBERED):
        other = signed(search.blocked[link, at])
        gained[at] = other if other >= 0 and not search.is_kept[other] and _keep(search, other) else -1
        gain += search.weight[other] if gained[at] >= 0 else 0.0
    for other in gained:
        if other >= 0 and gain < -allowed:
            _give_up(search, other)
    _keep(search, link)


@kernel
def _sweep(search: _Exchange, budget: int) -> bool:
    while search.cursor < len(search.pending) and search.graph.work < budget:
        link = search.pending[search.cursor]
        search.cursor += 1
        search.graph.work += 40
        if not search.is_kept[link] and not _keep(search, link):
            allowed = -1e-9 if search.temperature < 0 else search.temperature * exponential(search.rng)
            other = _most_in_the_way(search, link, allowed)
            if other >= 0:
                _exchange(search, other, allowed)
    return bool(search.cursor == len(search.pending))


class _Exchanges:
    """It works in the tester's graph, whose active arcs must be those of the links that are `kept`."""

    def __init__(self, tester: MetricTester, kept: Array, seed: int) -> None:
        self._tester, problem, self._rng = tester, tester.problem, np.random.default_rng(seed)
        links, clauses = problem.open_clauses
        self._search = _Exchange(
            graph=tester.graph,
            units=problem.units & ~problem.free_atoms,
            clause_start=group_by(links, len(problem))[0],
            clauses=clauses,
            weight=np.where(problem.hard, 2.0 * problem.ceiling, problem.weight),
            is_kept=kept.copy(),
            may_go=~problem.hard | np.isin(np.arange(len(problem)), links),
            blocked=np.full((len(problem), _REMEMBERED), -1, np.int32),
            pending=zeros(0),
            cycle=zeros(len(tester.graph.cycle)),
            seen=zeros(len(problem) + 1),
            gained=zeros(_REMEMBERED),
            rng=seeded_rng(seed),
        )

    def sweep(self, links: Array, temperature: float) -> Task[Refinement]:
        """Try to keep each of these links."""
        search = self._search
        search.pending, search.cursor, search.temperature = links, 0, temperature
        while not _sweep(search, SLICE):
            yield take_work(search.graph)
        yield take_work(search.graph) + 40_000 + 10 * len(search.graph.link)
        return self._tester.refinement()

    def dropped(self) -> Array:
        return self._rng.permutation(np.flatnonzero(~self._search.is_kept))


def exchange_links(problem: MetricProblem, best: Incumbent[Refinement], seed: int) -> Task[None]:
    """It starts again from the best solution whenever another engine has found a better one."""
    tester, own = MetricTester(problem), best.ceiling
    usual = float(np.median(problem.weight[~problem.hard])) if not problem.hard.all() else 0.0
    if (yield from tester.admit(zeros(len(problem)), pays=False)):
        return
    search = _Exchanges(tester, np.zeros(len(problem), bool), seed)
    links = problem.growing_order
    for temperature in cycle(tuning.EXCHANGE_COOLING):
        if (start := best.solution) is not None and best.upper < own:
            yield from tester.adopt(start)
            search, own = _Exchanges(tester, ~problem.broken(start), seed), problem.cost(start)
            links = search.dropped()
        refinement = yield from search.sweep(links, -1.0 if temperature is None else usual * temperature)
        own, links = min(own, cost := problem.cost(refinement)), search.dropped()
        best.offer(cost, refinement)

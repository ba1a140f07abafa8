"""Hybrid best-first search (Allouche et al., 2015): short depth-first probes from the open node of least bound."""

import heapq
import itertools

from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.weighted.explorer import ROOT, Explorer, Path
from unknot.weighted.problem import Assignment, Problem, evaluate

_ROOT_PATIENCE = 200


def best_first(explorer: Explorer, best: Incumbent[Assignment], problem: Problem) -> Task[None]:
    yield from explorer.bound_root(_ROOT_PATIENCE)
    if best.closed:
        return
    values = explorer.likely_values()
    best.offer(evaluate(problem, values), values)
    ticket = itertools.count()
    open_nodes: list[tuple[int, int, int, Path]] = [(best.lower, 0, next(ticket), ROOT)]
    spent = 0
    while open_nodes and open_nodes[0][0] < best.upper:
        best.prove(open_nodes[0][0])
        bound, _, _, path = heapq.heappop(open_nodes)
        # Probes grow with the search, so that returning to a node stays a small part of the work.
        budget = 1_000_000 + 30 * len(problem.costs) + spent // 20
        left = yield from explorer.probe(path, budget)
        spent += budget if left else 0
        for own, node in left:
            if own < best.upper:
                heapq.heappush(open_nodes, (max(own, bound), -len(node), next(ticket), node))
    best.prove(best.upper)

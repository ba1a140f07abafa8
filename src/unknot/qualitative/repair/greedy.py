"""First repairs in linear time, so that the earliest stop still has a sensible answer."""

import numpy as np

from unknot.core.arrays import Array
from unknot.graphs.components import spanning_forest
from unknot.qualitative import tuning
from unknot.qualitative.consistency.point_graph import relations_in, timeline_of
from unknot.qualitative.consistency.subsets import SubsetTester
from unknot.qualitative.problem import Problem, Refinement


def _heaviest_forest(problem: Problem) -> Refinement:
    """Links that form no cycle can always hold. The others are left open."""
    order = np.lexsort((-problem.weight, ~problem.hard))
    in_forest = np.empty(len(problem), bool)
    in_forest[order] = spanning_forest(problem.size, problem.source[order], problem.target[order])
    return np.where(in_forest[:, None], problem.label & -problem.label, problem.algebra.universal)


def following_the_order(tester: SubsetTester, may_go: Array) -> list[Refinement]:
    """One timeline's relations, or none. Only links that `may_go` are dropped to break a cycle."""
    timeline = tester.order.greedy_timeline(may_go)
    return [] if timeline is None else [relations_in(tester.problem, timeline)]


def first_repairs(tester: SubsetTester) -> list[Refinement]:
    """A few refinements, any of which may break a hard link."""
    problem = tester.problem
    if not problem.calculus.decided_by_closure:
        return [problem.identity()]
    if not tester.on_a_line:
        return [problem.identity(), _heaviest_forest(problem)]
    found = following_the_order(tester, ~problem.hard)
    broken = problem.broken(found[0]) if found else np.ones(len(problem), bool)
    # The order is blind to labels such as meets|met_by. A forest keeps about a link for each node.
    if broken[problem.hard].any() or (~broken).sum() < tuning.FOREST_BELOW * min(len(problem), problem.size):
        found.append(relations_in(problem, timeline_of(problem, _heaviest_forest(problem))))
    return [*found, problem.identity()]

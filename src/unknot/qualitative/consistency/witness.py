"""From a refinement to a solution that anyone can check."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import finish
from unknot.qualitative.calculi.planes import from_planes
from unknot.qualitative.consistency.blocks import constraining
from unknot.qualitative.consistency.chordal import complete
from unknot.qualitative.consistency.closure_solver.solver import ClosureSolver
from unknot.qualitative.consistency.point_graph import relations_in, timeline_of
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.schedule import Schedule
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import Solution
from unknot.qualitative.problem import Problem, Refinement


class Witness(NamedTuple):
    relations: Refinement  # the base relation of every link of the network
    timeline: Array | None
    scenario: Problem | None  # its labels are base relations; or a metric problem, whose times come later

    def solution(self, network: Network) -> Solution:
        nodes = network.nodes
        if self.timeline is not None:
            places = self.timeline[:, 0] if self.timeline.shape[1] == 1 else self.timeline
            return dict(zip(nodes, places.tolist()))
        if isinstance(self.scenario, MetricProblem):
            return Schedule(self.scenario, self.relations).solution(nodes)
        assert self.scenario is not None
        scenario, names = self.scenario, network.calculus.bases
        return [
            [nodes[source], names[relation.bit_length() - 1], nodes[target]]
            for source, relation, target in zip(
                scenario.source.tolist(), from_planes(scenario.label), scenario.target.tolist()
            )
        ]


def witness(problem: Problem, solved: Problem, refinement: Refinement) -> Witness:
    """Extend a refinement of the links of `solved` to all links of `problem`, which has the same nodes."""
    if isinstance(problem, MetricProblem):
        relations = problem.identity()
        relations[constraining(problem)] = refinement
        return Witness(relations, None, problem)
    if problem.calculus.signs is not None:
        timeline = timeline_of(solved, refinement)
        return Witness(relations_in(problem, timeline), timeline, None)
    proper = np.flatnonzero(problem.source != problem.target)
    graph = finish(complete(problem.subset(proper)))
    given = replace(solved, label=refinement).with_pairs(*graph.pairs())
    whole = given.with_pairs(problem.source[proper], problem.target[proper])
    solver = ClosureSolver(whole, graph)
    # The last links are decided first, so those that the refinement leaves open hold where they can.
    solver.prefer(np.concatenate((given.label, problem.label[proper])))
    holds = finish(solver.require(np.arange(len(whole)))) and finish(solver.solve_atomic())
    assert holds, "a refinement has a solution"
    bases, relations = solver.link_domains(), problem.identity()
    relations[proper] = bases[len(given) :]
    return Witness(relations, None, replace(whole, label=bases).subset(np.arange(len(solved), len(given))))

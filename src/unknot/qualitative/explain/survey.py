"""Windows and relations over all solutions of a problem with numbers, or over all its optimal repairs.

What every solution implies limits the answer from outside, and each solution found from inside. Where the two
differ, a search asks for a solution beyond the inner limit. With no disjunction to choose, they never do.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Clock, OutOfTimeError, Task
from unknot.core.costs import Number
from unknot.qualitative.consistency.driver import ConsistencyCheck
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.optima import refinement_within
from unknot.qualitative.explain.parts import repaired_parts
from unknot.qualitative.metric.problem import TICK, MetricProblem, metric_problem
from unknot.qualitative.metric.ranges import narrow_relations, narrow_windows, no_windows
from unknot.qualitative.metric.schedule import needed_atoms
from unknot.qualitative.model.bounds import GAPS, OF_NODES
from unknot.qualitative.model.network import Network
from unknot.qualitative.problem import Problem
from unknot.qualitative.repair.methods import Options
from unknot.qualitative.repair.rescaling import Rescaler
from unknot.qualitative.repair.weights import Weights


class Question(ABC):
    """Its answers are arrays, with an entry for each thing that is asked."""

    @abstractmethod
    def anything(self, problem: MetricProblem) -> Array: ...

    @abstractmethod
    def narrow(self, problem: MetricProblem, atoms: Array, answer: Array) -> Task[None]: ...

    @abstractmethod
    def joined(self, one: Array, other: Array) -> Array: ...

    @abstractmethod
    def beyond(self, problem: MetricProblem, entry: tuple[int, ...], inner: Array) -> MetricProblem:
        """With one more hard link, which says that this entry lies outside the answer so far."""


class Windows(Question):
    def anything(self, problem: MetricProblem) -> Array:
        return no_windows(problem)

    def narrow(self, problem: MetricProblem, atoms: Array, answer: Array) -> Task[None]:
        return narrow_windows(problem, atoms, answer)

    def joined(self, one: Array, other: Array) -> Array:
        return np.asarray(np.maximum(one, other))

    def beyond(self, problem: MetricProblem, entry: tuple[int, ...], inner: Array) -> MetricProblem:
        node, kind, side = entry
        return problem.with_arc((node, node), GAPS[OF_NODES[kind]], 1 - side, -inner[entry] * TICK - 1)


class Relations(Question):
    def __init__(self, source: Array, target: Array) -> None:
        self._source, self._target = source, target

    def anything(self, problem: MetricProblem) -> Array:
        return np.full(len(self._source), problem.calculus.universal)

    def narrow(self, problem: MetricProblem, atoms: Array, answer: Array) -> Task[None]:
        return narrow_relations(problem, atoms, self._source, self._target, answer)

    def joined(self, one: Array, other: Array) -> Array:
        return np.asarray(one | other)

    def beyond(self, problem: MetricProblem, entry: tuple[int, ...], inner: Array) -> MetricProblem:
        asked = problem.with_pairs(self._source[list(entry)], self._target[list(entry)])
        asked.label[-1] &= ~inner[entry]
        return asked


class Survey(NamedTuple):
    answers: list[Array] | None  # for each question; None if there is neither a solution nor a proven repair
    problem: MetricProblem
    consistent: bool | None
    exact: bool
    repair_cost: Number | None = None


def _settle(
    question: Question, problem: MetricProblem, cost: int, atoms: Array, outer: Array, clock: Clock
) -> None:
    """`atoms` are those of one solution. `outer` is narrowed, and stays true wherever the clock stops."""

    def allowed(atoms: Array) -> Array:
        clock.run(question.narrow(problem, atoms, answer := question.anything(problem)))
        return answer

    inner, budget = allowed(atoms), Budget(math.inf, clock)
    for entry in map(tuple, np.argwhere(inner != outer).tolist()):
        while inner[entry] != outer[entry]:
            found = refinement_within(question.beyond(problem, entry, inner), cost, budget)
            if found is None:
                outer[entry] = inner[entry]
            else:
                inner = question.joined(inner, allowed(needed_atoms(problem, found[:-1])))


def _optimal_repair(network: Network, clock: Clock) -> tuple[MetricProblem, Array, Number] | bool:
    """Or else whether it is proven that there is none."""
    run = Rescaler(Weights(network), "auto", Options())
    run.run(clock)
    problem, outcome = run.scale.problem, run.outcome()
    if run.witness is None or outcome.cost is None or outcome.cost != outcome.bound:
        return outcome.bound is None
    if isinstance(problem, MetricProblem):
        return problem, run.witness.relations, outcome.cost
    kept, problem = ~problem.broken(run.witness.relations), metric_problem(network, problem)
    found = refinement_within(
        replace(problem, hard=kept, weight=0 * problem.weight), 0, Budget(math.inf, Clock(math.inf))
    )
    assert found is not None
    return problem, found, outcome.cost


def survey(network: Network, questions: list[Question], closure_only: bool, clock: Clock) -> Survey:
    """With `closure_only`, disjunctions count only for what all their choices have in common."""
    problem = metric_problem(network, Problem.of(network))
    check = ConsistencyCheck(problem, 0)
    clock.attempt(check.run())
    answers, repair_cost, cost = [question.anything(problem) for question in questions], None, 0
    if check.witness is not None:
        refinement, is_sure = check.witness.relations, np.ones(len(problem), bool)
    elif check.consistent is None:
        return Survey(answers, problem, None, False)
    elif closure_only or isinstance(best := _optimal_repair(network, clock), bool):
        return Survey(None, problem, False, closure_only or best is True)
    else:
        problem, refinement, repair_cost = best
        # An optimal repair keeps every link outside the parts, unless it weighs nothing.
        cost, is_sure = problem.cost(refinement), (problem.weight > 0) & ~problem.broken(refinement)
        for part in repaired_parts(problem, refinement):
            is_sure[part.links] = False
        is_sure |= problem.hard
    is_settled = repair_cost is None and not len(problem.clauses[0])
    try:
        for question, answer in zip(questions, answers):
            clock.run(
                question.narrow(problem, problem.atoms if is_settled else problem.units * is_sure, answer)
            )
        for question, answer in zip(questions, answers if not (is_settled or closure_only) else ()):
            firm = replace(problem, hard=is_sure, weight=problem.weight * ~is_sure)
            _settle(question, firm, cost, needed_atoms(problem, refinement), answer, clock)
    except OutOfTimeError:
        return Survey(answers, problem, repair_cost is None, False, repair_cost)
    return Survey(answers, problem, repair_cost is None, is_settled or not closure_only, repair_cost)

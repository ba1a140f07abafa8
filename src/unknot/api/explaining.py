"""From a solution to a list of repairs with their reasons."""

from collections.abc import Iterable

import numpy as np

from unknot.core.clock import Clock
from unknot.core.errors import InputError, quoted
from unknot.qualitative.algebra import from_planes
from unknot.qualitative.blocks import hopeless
from unknot.qualitative.chains import chain
from unknot.qualitative.checking import Checking
from unknot.qualitative.conflicts import all_soft
from unknot.qualitative.explaining.budget import Budget
from unknot.qualitative.explaining.explanation import marks, reasons
from unknot.qualitative.explaining.optima import other_repairs
from unknot.qualitative.explaining.parts import repaired_parts
from unknot.qualitative.explaining.relabelling import relabel
from unknot.qualitative.guesses import labelling
from unknot.qualitative.network import Network
from unknot.qualitative.problem import Problem
from unknot.qualitative.results import Mark, Repair, RepairResult
from unknot.qualitative.vocabulary import Vocabulary
from unknot.qualitative.witness import Witness


def keeping(network: Network, keep: str | Iterable[str]) -> Network:
    """A copy in which the links with these ids, or at `line:N`, are hard."""
    locked = network.copy()
    wanted = {str(name) for name in ([keep] if isinstance(keep, str) else keep)}
    unknown = set(wanted)
    for index in range(len(network) if wanted else 0):
        if names := wanted & {network.id_of(index), f"line:{network.lines[index]}"}:
            locked.hard[index] = True
            unknown -= names
    if unknown:
        raise InputError(
            f"there is no link {quoted(min(unknown))} to keep: give its id, or line:N", network.file
        )
    return locked


def name_hard_conflict(result: RepairResult, problem: Problem, clock: Clock) -> None:
    hard = np.flatnonzero(problem.hard)
    run = Checking(all_soft(problem.subset(hard)), 1)
    clock.attempt(run.run())
    found, result.minimal = run.conflicts()
    result.conflicts = [
        [result.original.link(k) for k in sorted(hard[conflict].tolist())] for conflict in found
    ]


def explain(
    result: RepairResult, problem: Problem, witness: Witness, budget: Budget, alternatives: int
) -> None:
    """Fill in the result's solution and repairs. The links that are changed stay the same."""
    network, is_optimal = result.original, result.cost == result.bound
    broken = problem.broken(witness.relations)
    parts = repaired_parts(problem, witness.relations) if alternatives or not budget.is_spent else []
    if result.maximal and not network.guesses:
        labels = (network.vocabulary or Vocabulary("", network.calculus)).writable
        witness = relabel(problem, witness, parts, labels, budget.portion(0.3))
    lost = np.flatnonzero(hopeless(problem)).tolist()
    why = reasons(parts, budget.portion(0.5)) | {link: ([link], True) for link in lost}
    marked = (marks(parts, budget) if is_optimal else {}) | dict.fromkeys(lost, Mark.FORCED)
    if alternatives:
        # These were asked for, so only the time limit ends the search.
        others, result.no_more_alternatives = (
            other_repairs(parts, marked, alternatives, Budget(np.inf, budget.wall))
            if is_optimal
            else ([], False)
        )
        result.alternatives = [[network.link(k) for k in sorted(links + lost)] for links in others]
        for links in others:
            marked |= dict.fromkeys(set(np.flatnonzero(broken).tolist()).difference(links, lost), Mark.CHOICE)
    for index, now in zip(np.flatnonzero(broken).tolist(), from_planes(witness.relations[broken])):
        conflict, shortest = why.get(index, ([], False))
        ordered = [index, *(step.link for step in chain(network, conflict).steps)] if conflict else []
        result.repairs.append(
            Repair(
                **vars(network.link(index)),
                now=network.calculus.names(now)[0],
                mark=marked.get(index, Mark.UNDETERMINED),
                conflict=tuple(map(network.link, ordered)),
                shortest=shortest,
            )
        )
    result.solution = witness.solution(network)
    if network.guesses:
        result.labelling = labelling(network, from_planes(witness.relations))

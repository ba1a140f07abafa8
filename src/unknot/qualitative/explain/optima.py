"""The other optimal repairs: which links all of them change, and what they are."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import OutOfTimeError
from unknot.core.costs import TOP
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.parts import Part
from unknot.qualitative.model.results import Mark
from unknot.qualitative.problem import Problem, Refinement
from unknot.qualitative.repair.driver import RepairSearch
from unknot.qualitative.repair.methods import Options


def refinement_within(
    problem: Problem, max_cost: int, budget: Budget, cheapest: bool = False
) -> Refinement | None:
    """A repair that costs at most `max_cost`, or None if it is proven that none does."""
    if budget.is_spent:
        raise OutOfTimeError
    max_cost, run = min(max_cost, problem.ceiling - 1), RepairSearch(problem, "auto", Options())
    budget.charge(1_000_000 + 1000 * len(problem))
    own = budget.portion(0.5 if cheapest else 1)
    own.until = lambda: run.lower > max_cost or (run.upper <= max_cost and not cheapest)
    run.run(own)
    if run.lower > max_cost:
        return None
    if (found := run.witness()) is None or problem.cost(found.relations) > max_cost:
        raise OutOfTimeError
    return found.relations


def repair_within(problem: Problem, max_cost: int, budget: Budget, cheapest: bool = False) -> Array | None:
    """The links that `refinement_within` drops."""
    found = refinement_within(problem, max_cost, budget, cheapest)
    return None if found is None else problem.broken(found)


def _keeping(problem: Problem, kept: Array) -> Problem:
    return replace(problem, hard=problem.hard | kept, weight=problem.weight * ~kept)


def mark(part: Part, marks: dict[int, Mark], budget: Budget) -> None:
    """Seek the optimal repair that changes the fewest doubted links. If it needs all, they are forced."""
    problem, doubted = part.problem, part.dropped.copy()
    weight = problem.weight // max(1, int(np.gcd.reduce(problem.weight)))
    cost, total = int(weight[part.dropped].sum()), int(weight.sum())
    while count := int(doubted.sum()):
        if count > 1 and (total + 1) * (count + 1) < TOP:
            asked, tilted = doubted, replace(problem, weight=weight * (count + 1) + doubted)
            other = repair_within(tilted, cost * (count + 1) + count - 1, budget, cheapest=True)
        else:
            asked = np.arange(len(problem)) == doubted.argmax()
            other = repair_within(_keeping(replace(problem, weight=weight), asked), cost, budget)
        settled = asked if other is None else doubted & ~other
        marks.update(
            dict.fromkeys(part.links[settled].tolist(), Mark.FORCED if other is None else Mark.CHOICE)
        )
        doubted = doubted & ~settled


def _has_idle_change(problem: Problem, dropped: Array, budget: Budget) -> bool:
    """Only a link of weight 0 can be changed for no reason by an optimal repair."""
    for link in np.flatnonzero(dropped & (problem.weight == 0)):
        kept = ~dropped | (np.arange(len(problem)) == link)
        if repair_within(_keeping(problem, kept).subset(np.flatnonzero(kept)), 0, budget) is not None:
            return True
    return False


def _others(part: Part, marks: dict[int, Mark], budget: Budget) -> Iterator[Array]:
    """Lawler's partition: another repair keeps one of this one's links, and changes those before it."""
    problem, nothing = part.problem, np.zeros(len(part.problem), bool)
    cost = int(problem.weight[part.dropped].sum())
    pending = [(part.dropped, nothing, nothing)]
    while pending:
        known, kept, given_up = pending.pop()
        for link in np.flatnonzero(known & ~given_up):
            one = np.arange(len(problem)) == link
            if marks.get(int(part.links[link])) != Mark.FORCED:
                rest = _keeping(problem, kept | one).subset(np.flatnonzero(~given_up))
                found = repair_within(rest, cost - int(problem.weight[given_up].sum()), budget)
                if found is not None:
                    dropped = given_up.copy()
                    dropped[~given_up] = found
                    pending.append((dropped, kept | one, given_up))
                    if not _has_idle_change(problem, dropped, budget):
                        yield dropped
            given_up = given_up | one


def other_repairs(
    parts: list[Part], marks: dict[int, Mark], max_repairs: int, budget: Budget
) -> tuple[list[list[int]], bool]:
    """The links that up to `max_repairs` other optimal repairs change here, and whether that is all."""
    ways = [[part.links[part.dropped].tolist()] for part in parts]
    count, ended = 1, False
    with suppress(OutOfTimeError):
        for part, known in zip(parts, ways):
            others = _others(part, marks, budget)
            while count * len(known) <= max_repairs + 1 and (dropped := next(others, None)) is not None:
                known.append(part.links[dropped].tolist())
            count *= len(known)
        ended = count <= max_repairs + 1
    combined = islice(product(*ways), 1, max_repairs + 1)
    return [sorted(link for links in choice for link in links) for choice in combined], ended

"""`--stretch`: drop the lightest links that no move can save, and then move bounds by the least."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Clock, OutOfTimeError
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import hopeless
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.optima import other_repairs, refinement_within
from unknot.qualitative.explain.parts import repaired_parts
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.problem import Refinement
from unknot.qualitative.repair.driver import RepairSearch
from unknot.qualitative.repair.methods import Options
from unknot.qualitative.repair.stretch import Stretching, without_soft_bounds


class Stretch(NamedTuple):
    """Costs are weights times places on the axis."""

    moved: MetricProblem  # with its bounds where they now are
    refinement: Refinement | None  # of that
    cost: Fraction | None  # the least that this way of moving can cost, if it was worked out
    bound: Fraction | None  # None if the hard links conflict
    is_optimal: bool = False
    is_attained: bool = True  # false where strictness adds to the cost


def _ways_to_drop(firm: MetricProblem, first: Refinement, clock: Clock) -> tuple[list[Array], bool]:
    """Besides the first repair's, and whether that is all."""
    parts, budget = repaired_parts(firm, first), Budget(math.inf, clock).portion(0.3)
    others, ended = other_repairs(parts, {}, tuning.MAX_STRETCHED_REPAIRS, budget)
    lost = hopeless(firm)
    return [lost | np.isin(np.arange(len(firm)), links) for links in others], ended


def _spread(problem: MetricProblem, kept: Array, refinement: Refinement) -> Refinement:
    """From the kept links to all."""
    whole = problem.identity()
    whole[kept] = refinement
    return whole


def stretch(problem: MetricProblem, clock: Clock) -> Stretch:
    firm = without_soft_bounds(problem)
    search = RepairSearch(firm, "auto", Options())
    search.run(clock)
    if (found := search.witness()) is None:
        return Stretch(problem, None, None, None if search.lower >= firm.ceiling else Fraction(0))
    first, is_proven = found.relations, firm.cost(found.relations) <= search.lower
    ways, is_proven = _ways_to_drop(firm, first, clock) if is_proven else ([], False)
    best = Stretch(problem, first | (problem.bounded * problem.hard)[:, None], None, Fraction(0))
    least, bounds = None, list[Fraction]()
    for dropped in (firm.broken(first), *ways):
        kept, start = np.flatnonzero(~dropped), first
        if bounds:
            hard = replace(firm, hard=~dropped, weight=0 * firm.weight).subset(kept)
            if (other := _solved(hard, clock)) is None:
                break
            start = _spread(problem, kept, other)
        part = problem.subset(kept)
        is_firm = part.hard | (part.bounded == 0)
        run = Stretching(replace(part, hard=is_firm, weight=part.weight * ~is_firm), start[kept])
        is_proven &= clock.attempt(run.run())
        bounds.append(Fraction(run.bound, problem.ticks))
        if least is None and run.rough is not None:
            best = best._replace(refinement=_spread(problem, kept, run.rough))
        if (moves := run.best) is not None and (least is None or moves.cost < least):
            lengths, least = problem.lengths.copy(), moves.cost
            lengths[kept], refinement = moves.lengths, _spread(problem, kept, moves.refinement)
            best = Stretch(
                replace(problem, lengths=lengths),
                refinement,
                Fraction(least[0], problem.ticks),
                None,
                is_attained=not least[1],
            )
    is_proven &= len(bounds) > len(ways)
    bound = min(bounds) if is_proven or not firm.cost(first) else Fraction(0)
    return best._replace(bound=bound, is_optimal=is_proven)


def _solved(problem: MetricProblem, clock: Clock) -> Refinement | None:
    try:
        return refinement_within(problem, 0, Budget(math.inf, clock))
    except OutOfTimeError:
        return None

"""`measure` and `split`: how inconsistent a network is, and where."""

from contextlib import suppress

import numpy as np

from unknot.api.qualitative import repair, require_network, verdict
from unknot.core.clock import Clock
from unknot.qualitative import tuning
from unknot.qualitative.consistency.blocks import constraining, hopeless, unsolved_blocks
from unknot.qualitative.consistency.chordal import TooDenseError
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.measures import Conflicts, all_conflicts, short_conflicts
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import MeasureResult, SplitResult
from unknot.qualitative.problem import Problem


def _minimal_conflicts(problem: Problem, suspects: list[int], budget: Budget) -> tuple[list[list[int]], bool]:
    """Only blocks with a suspect are searched. Also returns whether no conflict is missing."""
    useful, relations = constraining(problem), problem.label.copy()
    relations[suspects] = problem.algebra.universal
    blocks = [useful[block] for block in unsolved_blocks(problem.subset(useful), relations[useful])]
    conflicts, complete = [[link] for link in np.flatnonzero(hopeless(problem)).tolist()], True
    for done, links in enumerate(blocks):
        part, own, found, ended = (
            problem.subset(links),
            budget.portion(1 / (len(blocks) - done)),
            Conflicts(),
            False,
        )
        if problem.calculus.decided_by_closure:
            part = part.compact()
            own.portion(tuning.CYCLES_SHARE).attempt(short_conflicts(part, found))
        with suppress(TooDenseError):
            ended = own.attempt(all_conflicts(part, found))
        complete &= ended
        conflicts += [links[sorted(conflict)].tolist() for conflict in found]
    return conflicts, complete


def measure(network: Network, *, time_limit: float = 30, effort: float = 1) -> MeasureResult:
    """The least cost of a repair, the share of links in a minimal conflict, and each link's blame.

    Each minimal conflict shares one unit of blame equally between its links, which is their Shapley
    value. There may be too many conflicts to list; then `exact` is false and both are lower bounds.
    """
    require_network(network)
    clock = Clock(time_limit)
    budget = Budget.for_links(len(network), tuning.MEASURING_EFFORT * effort, clock)
    best = repair(network, time_limit=time_limit / 2, effort=0)
    clock.interrupted = best.interrupted
    suspects = list(range(len(network))) if best.solution is None else [one.index for one in best.repairs]
    conflicts, complete = (
        _minimal_conflicts(Problem.of(network), suspects, budget) if suspects else ([], True)
    )
    blame: dict[int, float] = {}
    for conflict in conflicts:
        for link in conflict:
            blame[link] = blame.get(link, 0) + 1 / len(conflict)
    return MeasureResult(
        status=verdict(False if conflicts or best.bound != 0 else True if complete else None, network),
        seconds=clock.seconds,
        file=network.file,
        left_out=network.provenance.left_out,
        name=network.name,
        interrupted=clock.interrupted,
        cost=best.cost,
        lower_bound=best.bound,
        links=len(network),
        conflicts=len(conflicts),
        blame=[(network.link(k), blame[k]) for k in sorted(blame, key=lambda k: (-round(blame[k], 9), k))],
        exact=complete,
        original=best.original,
    )


def split(network: Network, *, time_limit: float = 30) -> SplitResult:
    """Share the links out among few parts, each consistent: the largest, then the same with the rest."""
    require_network(network)
    clock, lost = Clock(time_limit), hopeless(Problem.of(network))
    left, parts, proven = np.flatnonzero(~lost).tolist(), list[Network](), lost.any()
    while left and not clock.interrupted:
        rest = network.without_links()
        for index in left:
            rest.add_copy(network, index, weight=1, hard=False)
        best = repair(
            rest,
            time_limit=max(0, time_limit - clock.seconds) / 2 if time_limit < np.inf else time_limit,
            effort=0,
        )
        dropped, clock.interrupted = {one.index for one in best.repairs}, best.interrupted
        proven |= bool(best.bound)
        if len(dropped) == len(left):
            break
        parts.append(network.without_links())
        parts[-1].name = f"{network.name} part {len(parts)}".strip()
        for index in (index for k, index in enumerate(left) if k not in dropped):
            parts[-1].add_copy(network, index)
        left = [left[k] for k in sorted(dropped)]
    return SplitResult(
        status=verdict(None if left else False if proven else True if len(parts) < 2 else None, network),
        seconds=clock.seconds,
        file=network.file,
        left_out=network.provenance.left_out,
        name=network.name,
        interrupted=clock.interrupted,
        parts=parts,
        unplaced=[network.link(k) for k in sorted([*np.flatnonzero(lost).tolist(), *left])],
    )

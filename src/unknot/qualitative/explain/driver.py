"""From a solution to a list of repairs with their reasons."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from operator import or_

import numpy as np

from unknot.core.clock import Clock
from unknot.core.errors import InputError, quoted
from unknot.core.fixed_point import as_fraction
from unknot.qualitative import tuning
from unknot.qualitative.calculi.planes import from_planes
from unknot.qualitative.calculi.vocabulary import Vocabulary, own_vocabulary
from unknot.qualitative.consistency.blocks import hopeless
from unknot.qualitative.consistency.conflicts import all_soft
from unknot.qualitative.consistency.driver import ConsistencyCheck
from unknot.qualitative.consistency.witness import Witness
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.chains import Chain, chain
from unknot.qualitative.explain.mending import Mended, mend
from unknot.qualitative.explain.optima import other_repairs
from unknot.qualitative.explain.parts import Part, repaired_parts
from unknot.qualitative.explain.reasons import marks, reasons
from unknot.qualitative.explain.relabelling import relabel
from unknot.qualitative.explain.stretching import Stretch
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.schedule import Schedule
from unknot.qualitative.model.labelling import labelling
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import Mark, Repair, RepairResult
from unknot.qualitative.model.spelling import Speller
from unknot.qualitative.model.values import Exact
from unknot.qualitative.problem import Problem


def keeping(network: Network, keep: str | Iterable[str]) -> Network:
    """A copy in which the links with these ids, or at `line:N`, are hard."""
    locked = network.copy()
    wanted = {str(name) for name in ([keep] if isinstance(keep, str) else keep)}
    unknown = set(wanted)
    for index in range(len(network) if wanted else 0):
        file = network.bounds[index].file if index in network.bounds else None
        if names := wanted & {network.id_of(index), f"{file or 'line'}:{network.lines[index]}"}:
            locked.hard[index] = True
            unknown -= names
    if unknown:
        raise InputError(
            f"there is no link {quoted(min(unknown))} to keep: give its id, or line:N", network.file
        )
    return locked


def name_hard_conflict(result: RepairResult, problem: Problem, clock: Clock) -> None:
    hard = np.flatnonzero(problem.hard)
    run = ConsistencyCheck(all_soft(problem.subset(hard)), 1)
    clock.attempt(run.run())
    found, result.minimal = run.conflicts()
    result.conflicts = [
        [result.original.link(k) for k in sorted(hard[conflict].tolist())] for conflict in found
    ]


def _vocabulary(network: Network) -> Vocabulary:
    return network.vocabulary or own_vocabulary(network.calculus)


def _dropped(parts: list[Part]) -> set[int]:
    return {link for part in parts for link in part.links[part.dropped].tolist()}


@dataclass
class _Findings:
    """True to what is known wherever Ctrl-C stops `gather`."""

    witness: Witness
    chains: dict[int, Chain] = field(default_factory=dict)
    shortest: set[int] = field(default_factory=set)
    marks: dict[int, Mark] = field(default_factory=dict)
    mended: tuple[dict[int, Mended], Schedule] | None = None

    def _wanted(self, network: Network, link: int) -> int:
        """The base relations that a label can state for the link, less those that its conflict rules out."""
        ends = network.nodes[network.sources[link]], network.nodes[network.targets[link]]
        stated = reduce(or_, _vocabulary(network).writable_between(*ends), 0)
        implied = self.chains[link].implied if link in self.chains else None
        return stated & (implied or stated)

    def mend(
        self,
        network: Network,
        given: MetricProblem,
        moved: MetricProblem,
        budget: Clock,
        step: Exact | None = None,
    ) -> None:
        schedule = Schedule(moved, self.witness.relations)
        self.mended = mend(network, _vocabulary(network), given, schedule, budget, step), schedule

    def repairs(self, network: Network, changes: Mapping[int, Mended]) -> list[Repair]:
        speller, repairs = Speller(_vocabulary(network), network.labels.values() if changes else ()), []
        for index, (now, base, bound, _) in changes.items():
            link = network.link(index)
            conflict = [index, *self.chains[index].links] if index in self.chains else []
            repairs.append(
                Repair(
                    **vars(link),
                    now=now,
                    new_label=speller.label(link, base) if base else None,
                    new_bound=bound,
                    mark=self.marks.get(index, Mark.UNDETERMINED),
                    conflict=tuple(map(network.link, conflict)),
                    shortest=index in self.shortest,
                )
            )
        return repairs

    def gather(self, result: RepairResult, problem: Problem, budget: Budget, alternatives: int) -> None:
        network, is_optimal = result.original, result.cost == result.bound
        lost = np.flatnonzero(hopeless(problem)).tolist()
        self.marks = dict.fromkeys(lost, Mark.FORCED)
        parts = repaired_parts(problem, self.witness.relations) if alternatives or not budget.is_spent else []
        why = reasons(parts, budget.portion(tuning.REASONS_SHARE)) | {link: ([link], True) for link in lost}
        is_metric = isinstance(problem, MetricProblem)
        self.chains = {
            link: Chain(conflict[1:], None) if is_metric else chain(network, conflict)
            for link, (conflict, _) in why.items()
        }
        self.shortest = {link for link, (_, is_shortest) in why.items() if is_shortest}
        if isinstance(problem, MetricProblem):
            self.mend(network, problem, problem, budget.portion(tuning.RELABELLING_SHARE))
        elif result.maximal and not network.guesses:
            wanted = {link: self._wanted(network, link) for link in _dropped(parts)}
            own = budget.portion(tuning.RELABELLING_SHARE)
            self.witness = relabel(problem, self.witness, parts, wanted, own)
        if not is_optimal:
            return
        self.marks |= marks(parts, budget)
        if alternatives:
            # These were asked for, so only the time limit ends the search.
            others, ended = other_repairs(parts, self.marks, alternatives, Budget(np.inf, budget.wall))
            result.alternatives = [[network.link(k) for k in sorted(links + lost)] for links in others]
            result.no_more_alternatives = ended
            changed = _dropped(parts)
            for links in others:
                self.marks |= dict.fromkeys(changed.difference(links), Mark.CHOICE)


def explain(
    result: RepairResult, problem: Problem, witness: Witness, budget: Budget, alternatives: int
) -> None:
    """Fill in the result's solution and repairs. The links that are changed stay the same."""
    network, found = result.original, _Findings(witness)
    result.alternatives = [] if alternatives else None
    try:
        found.gather(result, problem, budget, alternatives)
    except KeyboardInterrupt:
        budget.wall.interrupted = True
    if isinstance(problem, MetricProblem):
        if found.mended is None:
            found.mend(network, problem, problem, Budget(0, budget.wall))
        assert found.mended is not None
        changes, schedule = found.mended
        relations, result.solution = (
            schedule.relations(np.arange(len(network) if network.guesses else 0)).tolist(),
            schedule.solution(network.nodes),
        )
    else:
        broken = np.flatnonzero(problem.broken(found.witness.relations))
        relations, result.solution = (
            from_planes(found.witness.relations) if network.guesses else [],
            found.witness.solution(network),
        )
        held = zip(broken.tolist(), from_planes(found.witness.relations[broken]))
        changes = {index: Mended(network.calculus.names(now)[0], now & -now) for index, now in held}
    result.repairs = found.repairs(network, changes)
    if network.guesses:
        result.labelling = labelling(network, relations)


def explain_stretch(result: RepairResult, given: MetricProblem, stretch: Stretch, budget: Budget) -> Fraction:
    """Fill in the result's solution and repairs. Return what its moves cost, in places on the axis."""
    network, moved = result.original, stretch.moved
    assert stretch.refinement is not None
    found = _Findings(Witness(stretch.refinement, None, moved))
    # A moved bound conflicts with the others even where those have moved, so it is added again as it was.
    again = np.flatnonzero((moved.lengths != given.lengths).any(axis=(1, 2)))
    links = np.append(np.arange(len(given)), again)
    both = replace(moved.subset(links), lengths=np.concatenate((moved.lengths, given.lengths[again])))
    with suppress(KeyboardInterrupt):
        parts = (
            []
            if budget.is_spent
            else repaired_parts(both, np.pad(stretch.refinement, ((0, len(again)), (0, 0))))
        )
        for link, (conflict, is_shortest) in reasons(parts, budget.portion(tuning.REASONS_SHARE)).items():
            found.shortest.update([int(links[link])] * is_shortest)
            found.chains[int(links[link])] = Chain(
                [k for k in dict.fromkeys(links[conflict].tolist()) if k != links[link]], None
            )
    found.mend(
        network, given, moved, budget, None if stretch.is_attained else Fraction(given.axis.unit, 10**6)
    )
    assert found.mended is not None
    changes, schedule = found.mended
    result.repairs, result.solution = found.repairs(network, changes), schedule.solution(network.nodes)
    return sum((as_fraction(network.weights[link]) * one.move for link, one in changes.items()), Fraction())

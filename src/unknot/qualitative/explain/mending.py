"""What the broken links of a problem with numbers become: the nearest relation or value that holds."""

from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Clock
from unknot.qualitative.calculi.distance import nearest_first
from unknot.qualitative.calculi.vocabulary import Vocabulary
from unknot.qualitative.metric.atoms import IS_LOOP, LEAST, form_of
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.schedule import EVERY_ORDER, Schedule
from unknot.qualitative.model.axis import Axis
from unknot.qualitative.model.bounds import OF_NODES, Bound, Needs
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.values import Exact, value_text


class Mended(NamedTuple):
    now: str  # a base relation, or the value that its bound measures
    base: int = 0  # that relation, if a label may state it
    bound: Bound | None = None
    move: Exact = 0  # of its bound, on the axis


class _Choices:
    """For each link that has a label, base relations with their atoms: first its own, as it states them,
    and then all that a new label can state, the nearest first.
    """

    def __init__(self, network: Network, vocabulary: Vocabulary, links: Array) -> None:
        calculus, self.links = network.calculus, links
        bases = [1 << base for base in range(len(calculus.bases))]
        self.bases, self.atoms = np.zeros((2, len(links), 2 * len(bases)), np.int64)
        rows: dict[tuple[int, ...], tuple[list[int], list[int]]] = {}
        for row, link in enumerate(links.tolist()):
            ends = network.nodes[network.sources[link]], network.nodes[network.targets[link]]
            old, needs = network.relations[link], int(network.needs.get(link, 0))
            stated = sum(
                base for base in bases if any(base & one for one in vocabulary.writable_between(*ends))
            )
            is_proper = vocabulary.for_instants and vocabulary.instants.isdisjoint(ends)
            key = old, needs, stated, Needs.EXTENT * bool(is_proper), IS_LOOP * (ends[0] == ends[1])
            if key not in rows:
                ranked = nearest_first(calculus, old, bases)
                tried = [(base & old, needs) for base in ranked] + [
                    (base & stated, key[3]) for base in ranked
                ]
                forms = (form_of(calculus, base, own, key[4]) for base, own in tried)
                rows[key] = 2 * ranked, [-1 if form.clauses else form.units for form in forms]
            self.bases[row], self.atoms[row] = rows[key]
        self.fits = np.zeros(self.atoms.shape, bool)


def _moved(axis: Axis, bound: Bound, gap: Exact, is_too_small: bool) -> Mended:
    """A value that was both limits stays both."""
    old = bound.least if is_too_small else bound.greatest
    is_pinned = bound.least == bound.greatest
    new = axis.value_like(old, bound.kind, gap, is_early=not is_too_small)
    bound_now = bound._replace(
        least=new if is_pinned or is_too_small else bound.least,
        greatest=new if is_pinned or not is_too_small else bound.greatest,
    )
    limit = axis.limits(bound)[not is_too_small]
    assert limit is not None
    return Mended(value_text(new), bound=bound_now, move=max(gap - limit, limit - gap))


def mend(
    network: Network,
    vocabulary: Vocabulary,
    problem: MetricProblem,
    schedule: Schedule,
    budget: Clock,
    step: Exact | None,
) -> dict[int, Mended]:
    """Settle the schedule, and say what holds for each of the problem's links that it breaks."""
    broken = np.flatnonzero(schedule.broken)
    broken = broken[np.argsort(-problem.weight[broken], kind="stable")]
    choices = _Choices(network, vocabulary, broken[problem.atoms[broken] & EVERY_ORDER != 0])
    budget.attempt(schedule.relabel(choices.links, choices.atoms, choices.fits))
    relabelled = choices.links[~choices.fits[:, : len(network.calculus.bases)].any(axis=1)]
    budget.attempt(schedule.loosen(broken[~np.isin(broken, relabelled)]))
    schedule.settle(step)
    links = np.flatnonzero(schedule.broken | (schedule.problem.lengths != problem.lengths).any(axis=(1, 2)))
    part, atoms = problem.subset(links), schedule.true_atoms(links, problem.lengths)
    label_fails = part.broken((atoms | part.bounded)[:, None])
    row_of, found = dict(zip(choices.links.tolist(), range(len(broken)))), {}
    for link, true, fails, gap, held in zip(
        links.tolist(),
        atoms.tolist(),
        label_fails.tolist(),
        schedule.gaps(links),
        schedule.relations(links).tolist(),
    ):
        bound = network.bounds.get(link)
        if fails and bound and bound.kind in OF_NODES:
            found[link] = Mended("no instant")
        elif fails:
            row = row_of.get(link)
            tried = () if row is None else zip(choices.bases[row].tolist(), choices.atoms[row].tolist())
            base = next((base for base, atoms in tried if atoms >= 0 and not atoms & ~true), 0)
            if not base and not network.needs.get(link) and held & ~network.relations[link]:
                base = held & -held
            found[link] = Mended(network.calculus.names(base or held)[0], base)
        elif bound and (missing := int(problem.bounded[link]) & ~true):
            found[link] = _moved(problem.axis, bound, problem.on_axis(gap), bool(missing >> LEAST & 1))
    return found

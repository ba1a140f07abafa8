"""`reduce` and `score`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from unknot.api.qualitative import check, common_fields, require_network, verdict
from unknot.core.clock import Clock, OutOfTimeError, Task
from unknot.core.errors import InputError, UnknotError, quoted
from unknot.core.result import LeftOut, Provenance, Status
from unknot.qualitative.entailment.awareness import Annotation
from unknot.qualitative.entailment.premises import claims_of
from unknot.qualitative.entailment.reduction import Reduction
from unknot.qualitative.model.comparisons import COUNTS, ReduceResult, ScoreResult
from unknot.qualitative.model.network import Network

T = TypeVar("T")


def require_labels(network: Network) -> None:
    require_network(network)
    if network.guesses:
        raise InputError("these are probabilities: first let `repair` choose the labels", network.file)


def answer(task: Task[T], clock: Clock) -> T:
    """For a question that has no partial answer."""
    try:
        return clock.run(task)
    except OutOfTimeError:
        if clock.interrupted:
            raise KeyboardInterrupt from None
        raise UnknotError(f"there was no answer within the time limit of {clock.limit:g} s") from None


def reduce(network: Network, *, time_limit: float = 30) -> ReduceResult:
    """Drop links that the rest imply, until none is left. The network keeps all its solutions."""
    require_labels(network)
    clock, reduction = Clock(time_limit), Reduction(network)
    checked = check(network, time_limit=time_limit, conflicts=0)
    clock.interrupted = checked.interrupted
    has_ended = checked.solution is not None and clock.attempt(reduction.run())
    return ReduceResult(
        status=checked.status,
        **common_fields(network, clock),
        dropped=[network.link(link) for link in sorted(reduction.dropped)],
        minimal=has_ended and checked.status == Status.CONSISTENT and not network.is_metric,
        original=checked.original,
    )


def _unscored(network: Network) -> Iterator[str]:
    if network.is_metric:
        count, where = len(network) - len(claims_of(network)), network.file or network.name
        yield f"{where}: numbers and instants are not scored, which leaves out {count} links and facts"


def _score(gold: Network, system: Network, time_limit: float, notes: Sequence[str] = ()) -> ScoreResult:
    require_labels(gold)
    require_labels(system)
    if gold.calculus is not system.calculus and len(gold) and len(system):
        calculi = f"this is in {system.calculus.name}, and the gold standard in {gold.calculus.name}"
        raise InputError(f"{calculi}: give --labels", system.file)
    clock, truth, guess = Clock(time_limit), Annotation(gold), Annotation(system)
    answer(truth.read(), clock)
    answer(guess.read(), clock)
    guessed, true = guess.counted, truth.counted
    matched = answer(truth.matches(guessed), clock), answer(guess.matches(true), clock)
    own = Provenance(left_out=LeftOut.of([*notes, *_unscored(gold), *_unscored(system)]))
    common = common_fields(gold, clock)
    common["left_out"] = Provenance.merged((own, gold.provenance, system.provenance)).left_out
    return ScoreResult(
        status=verdict(truth.is_consistent and guess.is_consistent, gold),
        **common,
        system_matched=matched[0],
        system_total=len(guessed),
        gold_matched=matched[1],
        gold_total=len(true),
        gold_consistent=truth.is_consistent,
        system_consistent=guess.is_consistent,
    )


def _by_name(networks: Network | Sequence[Network]) -> dict[str, Network]:
    named: dict[str, Network] = {}
    for network in networks if isinstance(networks, Sequence) else [networks]:
        require_network(network)
        if named.setdefault(network.name, network) is not network:
            cause = (
                f"{named[network.name].file or 'another document'} has the name {quoted(network.name)} too"
            )
            raise InputError(cause, network.file)
    return named


def score(
    gold: Network | Sequence[Network], system: Network | Sequence[Network], *, time_limit: float = 30
) -> ScoreResult:
    """TempEval-3's temporal awareness. Its `f1` is also the agreement of two annotators.

    Lists of documents are paired by name. One that the system lacks counts as one with no links.
    """
    if isinstance(gold, Network) and isinstance(system, Network):
        return _score(gold, system, time_limit)
    golds, systems = _by_name(gold), _by_name(system)
    if golds.keys().isdisjoint(systems):
        raise InputError("no document has the same name in the gold standard and in the system's output")
    missed = {
        name: f"the system has no document {quoted(name)}, so all its links are missed"
        for name in golds
        if name not in systems
    }
    documents = [
        _score(one, one.without_links(), time_limit, [missed[name]])
        if name in missed
        else _score(one, systems[name], time_limit)
        for name, one in golds.items()
    ]
    extra = [
        f"the gold standard has no document {quoted(name)}, so it is not scored"
        for name in systems
        if name not in golds
    ]
    unscored = [note for one in (*golds.values(), *systems.values()) for note in _unscored(one)]
    counts: dict[str, Any] = {name: sum(getattr(one, name) for one in documents) for name in COUNTS}
    worst = next((one for one in documents if one.status == Status.INCONSISTENT), documents[0])
    return replace(
        worst,
        name="total",
        file=None,
        seconds=sum(one.seconds for one in documents),
        left_out=LeftOut.of([*missed.values(), *extra, *unscored]),
        **counts,
        gold_consistent=all(one.gold_consistent for one in documents),
        system_consistent=all(one.system_consistent for one in documents),
        documents=documents,
    )

"""`repair`, `check` and `infer`."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from unknot.api.arguments import arm_list, given, ihs_strategy, refuse_unused, require_one_of
from unknot.core.clock import Clock
from unknot.core.costs import Number
from unknot.core.errors import InputError, quoted
from unknot.core.fixed_point import as_fraction, as_number
from unknot.core.result import History, Progress, Status
from unknot.qualitative.calculi.planes import from_planes
from unknot.qualitative.consistency.chordal import all_pairs
from unknot.qualitative.consistency.driver import ConsistencyCheck
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.driver import explain, explain_stretch, keeping, name_hard_conflict
from unknot.qualitative.explain.stretching import stretch as stretch_bounds
from unknot.qualitative.explain.survey import Relations, Windows, survey
from unknot.qualitative.explain.tolerant import Possible, possible_relations
from unknot.qualitative.metric.problem import MetricProblem, metric_problem, problem_of
from unknot.qualitative.metric.ranges import shown_windows
from unknot.qualitative.model.axis import axis_of
from unknot.qualitative.model.bounds import PLACES
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import CheckResult, InferResult, RepairResult
from unknot.qualitative.problem import Problem
from unknot.qualitative.repair.methods import AS_PUBLISHED, METHODS, Options
from unknot.qualitative.repair.polypus import Settings
from unknot.qualitative.repair.rescaling import Rescaler
from unknot.qualitative.repair.weights import Weights
from unknot.unsat.ihs.loop import Strategy
from unknot.verify.qualitative import verify_consistent, verify_repair

# Explaining may overrun the time limit by this share of it.
_GRACE = 0.05


def require_network(network: object) -> None:
    if not isinstance(network, Network):
        raise InputError(f"expected a qualitative Network, not {type(network).__name__}")


def common_fields(network: Network, clock: Clock) -> dict[str, Any]:
    """What every result has, besides its status."""
    return {
        "seconds": clock.seconds,
        "file": network.file,
        "left_out": network.provenance.left_out,
        "name": network.name,
        "interrupted": clock.interrupted,
    }


def _hedged(status: Status, network: Network) -> Status:
    claims_a_solution = status in (Status.OPTIMAL, Status.FEASIBLE, Status.CONSISTENT)
    return Status.CLOSED if claims_a_solution and not network.calculus.decided_by_closure else status


def verdict(consistent: bool | None, network: Network) -> Status:
    return _hedged(
        {True: Status.CONSISTENT, False: Status.INCONSISTENT, None: Status.UNKNOWN}[consistent], network
    )


def repair(
    network: Network,
    *,
    time_limit: float = 30,
    seed: int = 0,
    threads: int = 1,
    method: str = "auto",
    policy: str | None = None,
    reward: str | None = None,
    epochs: int | None = None,
    arms: str | Sequence[str] | None = None,
    preset: str | None = None,
    keep: str | Iterable[str] = (),
    alternatives: int = 0,
    effort: float = 1,
    stretch: bool = False,
    on_progress: Callable[[Progress], object] | None = None,
) -> RepairResult:
    """Find the lightest set of links to relabel so that the network is consistent.

    The time limit and Ctrl-C both return the best repair so far, with a proven lower bound.
    `keep` names links that must not change, and `alternatives` asks for other optimal repairs.
    `effort` scales the work spent afterwards on explaining, which `seconds` does not count; 0 skips it.
    With `stretch`, bounds are moved by the least weighted sum, and only what must go is dropped.
    """
    require_network(network)
    require_one_of("method", method, METHODS)
    refuse_unused(
        method,
        policy=(policy, ["polypus", "ihs"]),
        reward=(reward, ["polypus"]),
        epochs=(epochs, ["polypus"]),
        arms=(arms, ["polypus", "greedus", "ihs"]),
        preset=(preset, ["ihs"]),
    )
    published = given(policy=policy, reward=reward, epochs=epochs, arms=arm_list(arms))
    settings = Settings(**published) if method in AS_PUBLISHED else Settings()
    strategy = ihs_strategy(policy, arms, preset) if method == "ihs" else Strategy()
    if alternatives < 0 or not effort >= 0:
        raise InputError(f"alternatives and effort must be 0 or more, not {alternatives} and {effort}")
    if threads < 1:
        raise InputError(f"threads must be 1 or more, not {threads}")
    if stretch and (alternatives or method != "auto"):
        raise InputError("stretch has a method of its own, and lists no alternatives")
    network = keeping(network, keep)
    if stretch:
        return _stretched(network, time_limit, seed, effort)

    clock = Clock(time_limit)
    run = Rescaler(Weights(network), method, Options(seed, threads, settings, strategy))
    history = History(run.scale.units, run.scale.problem.ceiling, on_progress)

    def note() -> None:
        history.units, history.ceiling = run.scale.units, run.scale.problem.ceiling
        history.note(clock.seconds, run.search.upper, run.true_lower)

    clock.on_pause = note
    run.run(clock)
    note()
    outcome, problem, witness = run.outcome(), run.scale.problem, run.witness
    if run.scale.error:
        history.end(clock.seconds, outcome.cost, outcome.bound)

    result = RepairResult(
        status=_hedged(outcome.status, network),
        **common_fields(network, clock),
        cost=outcome.cost,
        bound=outcome.bound,
        tolerance=outcome.tolerance,
        method=method,
        seed=seed,
        history=history.points,
        repairs=[],
        solution=None,
        maximal=outcome.maximal,
        original=network,
    )
    if method == "greedus":
        costs = [run.scale.units.show(epoch.cost) for epoch in settings.log]
        result.arm_costs = dict(zip(settings.arms, costs))
    afterwards = _afterwards(clock)
    if witness is not None:
        explain(result, problem, witness, Budget.for_links(len(network), effort, afterwards), alternatives)
        if len(result.repairs) < problem.broken(witness.relations).sum():  # real times kept some by chance
            result.cost = _weight_of(result.repairs)
            if result.bound is not None and result.cost <= result.bound:
                result.status, result.bound = Status.OPTIMAL, result.cost
    return _concluded(result, problem, afterwards)


def _weight_of(links: Iterable[Link]) -> Number:
    return as_number(sum((as_fraction(link.weight) for link in links), Fraction()))


def _afterwards(clock: Clock) -> Clock:
    afterwards = Clock(max(0, clock.limit - clock.seconds) + _GRACE * clock.limit)
    afterwards.interrupted = clock.interrupted
    return afterwards


def _fits_working_days(network: Network, clock: Clock) -> bool:
    """For an inconsistent network. Only a length of time can make weekends matter."""
    lengths = (
        bound
        for bound in network.bounds.values()
        if bound.kind not in PLACES and (bound.least or bound.greatest)
    )
    if network.working_days or not any(lengths) or axis_of(network).unit == 1:
        return False
    twin = network.copy()
    twin.working_days = True
    run = ConsistencyCheck(problem_of(twin), 0)
    clock.attempt(run.run(), share=0.1)
    return bool(run.consistent)


def _concluded(result: RepairResult, problem: Problem, afterwards: Clock) -> RepairResult:
    """Recheck the answer, or say why there is none."""
    if result.solution is not None:
        names = ("cost", "solution", "stretch", "dropped_cost", "tolerance")
        changes = [
            {"id": one.id, "source": one.source, "target": one.target, "now": one.now}
            for one in result.repairs
        ]
        verify_repair(result.original, {name: getattr(result, name) for name in names} | {"repairs": changes})
    elif result.status == Status.INFEASIBLE:
        name_hard_conflict(result, problem, afterwards)
    if result.repairs or result.conflicts:
        result.fits_working_days = _fits_working_days(result.original, afterwards)
    result.interrupted = afterwards.interrupted
    return result


def _stretched(network: Network, time_limit: float, seed: int, effort: float) -> RepairResult:
    clock, scale = Clock(time_limit), Weights(network).first_scale
    problem = (
        scale.problem if isinstance(scale.problem, MetricProblem) else metric_problem(network, scale.problem)
    )
    found, unit = stretch_bounds(problem, clock), problem.axis.unit * 10**scale.fixed.decimals
    result = RepairResult(
        status=Status.INFEASIBLE if found.bound is None else Status.UNKNOWN,
        **common_fields(network, clock),
        cost=None,
        bound=None if found.bound is None else as_number(found.bound / unit),
        method="auto",
        seed=seed,
        repairs=[],
        solution=None,
        maximal=found.is_optimal,
        original=network,
        stretch=True,
    )
    afterwards = _afterwards(clock)
    if found.refinement is not None:
        paid = (
            explain_stretch(result, problem, found, Budget.for_links(len(network), effort, afterwards))
            / problem.axis.unit
        )
        # Where a strict order stands in the way, the least cost can be approached but not reached.
        cost = found.cost / unit if found.is_optimal and found.cost is not None else paid
        result.status, result.cost = Status.OPTIMAL if found.is_optimal else Status.FEASIBLE, as_number(cost)
        result.tolerance = math.nextafter(abs(paid - cost), math.inf) if paid != cost else 0
        result.dropped_cost = _weight_of(one for one in result.repairs if not one.new_bound)
    return _concluded(result, problem, afterwards)


def check(network: Network, *, time_limit: float = 30, conflicts: int | None = None) -> CheckResult:
    """Decide whether all links can hold. Give a solution, or conflicts that share no link.

    By default conflicts are cut down to minimal ones wherever that is cheap. `conflicts=N` spends up to the
    time limit on N minimal ones, and 0 asks only for the verdict.
    """
    require_network(network)
    if conflicts is not None and conflicts < 0:
        raise InputError(f"the number of conflicts must be 0 or more, not {conflicts}")
    clock = Clock(time_limit)
    run = ConsistencyCheck(problem_of(network), conflicts)
    clock.attempt(run.run())
    found, minimal = run.conflicts()
    result = CheckResult(
        status=verdict(run.consistent, network),
        **common_fields(network, clock),
        conflicts=[[network.link(index) for index in sorted(conflict)] for conflict in found],
        minimal=minimal,
        solution=run.witness.solution(network) if run.witness else None,
        original=network.copy(),
    )
    if result.solution is not None:
        verify_consistent(network, result.solution)
    elif run.consistent is False:
        result.fits_working_days = _fits_working_days(network, _afterwards(clock))
    return result


def infer(
    network: Network,
    source: str | None = None,
    target: str | None = None,
    *,
    closure: bool = False,
    windows: bool = False,
    time_limit: float = 30,
) -> InferResult:
    """The relations that some solution has between two nodes, or between all pairs.

    `closure` gives only what algebraic closure leaves, which is quick and may list too much.
    `windows` gives each node's earliest and latest start and end, and its duration, and no pair unless named.
    If the network is inconsistent, the answer is what some optimal repair allows: every one of them
    implies that one of the listed relations holds.
    """
    require_network(network)
    clock = Clock(time_limit)
    if source is None and target is None:
        first, second = all_pairs(0 if windows else len(network.nodes))
    else:
        for node in (source, target):
            if str(node) not in network.numbers:
                raise InputError(f"there is no node {quoted(node)}", network.file)
        first, second = (np.array([network.numbers[str(node)]]) for node in (source, target))
    distinct = first != second
    limits: dict[str, Any] = {}
    if windows or network.is_metric:
        questions = [Relations(first[distinct], second[distinct]), *([Windows()] if windows else [])]
        answers, problem, consistent, is_exact, cost = survey(network, questions, closure, clock)
        found = Possible(answers[0][:, None] if answers else None, consistent, is_exact, repair_cost=cost)
        if windows and answers:
            limits = {
                "windows": shown_windows(problem, network.nodes, answers[1]),
                "original": network.copy(),
            }
    else:
        found = possible_relations(network, first[distinct], second[distinct], closure, clock)
    common = common_fields(network, clock)  # naming the relations is not solver time
    calculus, nodes = network.calculus, network.nodes
    possible = [] if found.planes is None else from_planes(found.planes) or [1 << calculus.identity]
    names = {relation: calculus.names(relation) for relation in set(possible)}
    pairs = zip(first.tolist(), second.tolist(), possible)
    return InferResult(
        status=Status.CLOSED if found.is_only_closed else verdict(found.consistent, network),
        **common,
        relations={(nodes[x], nodes[y]): names[relation] for x, y, relation in pairs},
        exact=found.exact,
        closure=closure,
        repair_cost=found.repair_cost,
        **limits,
    )

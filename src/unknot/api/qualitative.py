"""`repair`, `check` and `infer`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from unknot.api.arguments import arm_list, given, ihs_strategy, refuse_unused, require_one_of
from unknot.core.clock import Clock
from unknot.core.errors import InputError, quoted
from unknot.core.result import History, Progress, Status
from unknot.qualitative.calculi.planes import from_planes
from unknot.qualitative.consistency.chordal import all_pairs
from unknot.qualitative.consistency.driver import ConsistencyCheck
from unknot.qualitative.explain.budget import Budget
from unknot.qualitative.explain.driver import explain, keeping, name_hard_conflict
from unknot.qualitative.explain.tolerant import possible_relations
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
    on_progress: Callable[[Progress], object] | None = None,
) -> RepairResult:
    """Find the lightest set of links to relabel so that the network is consistent.

    The time limit and Ctrl-C both return the best repair so far, with a proven lower bound.
    `keep` names links that must not change, and `alternatives` asks for other optimal repairs.
    `effort` scales the work spent afterwards on explaining, which `seconds` does not count; 0 skips it.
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
    network = keeping(network, keep)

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
    afterwards = Clock(max(0, time_limit - result.seconds) + _GRACE * time_limit)
    afterwards.interrupted = clock.interrupted
    if witness is not None:
        explain(result, problem, witness, Budget.for_links(len(network), effort, afterwards), alternatives)
        changes = [
            {"id": one.id, "source": one.source, "target": one.target, "now": one.now}
            for one in result.repairs
        ]
        verify_repair(network, {"cost": result.cost, "repairs": changes, "solution": result.solution})
    elif result.status == Status.INFEASIBLE:
        name_hard_conflict(result, problem, afterwards)
    result.interrupted = afterwards.interrupted
    return result


def check(network: Network, *, time_limit: float = 30, conflicts: int | None = None) -> CheckResult:
    """Decide whether all links can hold. Give a solution, or conflicts that share no link.

    By default conflicts are cut down to minimal ones wherever that is cheap. `conflicts=N` spends up to the
    time limit on N minimal ones, and 0 asks only for the verdict.
    """
    require_network(network)
    if conflicts is not None and conflicts < 0:
        raise InputError(f"the number of conflicts must be 0 or more, not {conflicts}")
    clock = Clock(time_limit)
    run = ConsistencyCheck(Problem.of(network), conflicts)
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
    return result


def infer(
    network: Network,
    source: str | None = None,
    target: str | None = None,
    *,
    closure: bool = False,
    time_limit: float = 30,
) -> InferResult:
    """The relations that some solution has between two nodes, or between all pairs.

    `closure` gives only what algebraic closure leaves, which is quick and may list too much.
    If the network is inconsistent, the answer is what some optimal repair allows: every one of them
    implies that one of the listed relations holds.
    """
    require_network(network)
    clock = Clock(time_limit)
    if source is None and target is None:
        first, second = all_pairs(len(network.nodes))
    else:
        for node in (source, target):
            if str(node) not in network.numbers:
                raise InputError(f"there is no node {quoted(node)}", network.file)
        first, second = (np.array([network.numbers[str(node)]]) for node in (source, target))
    distinct = first != second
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
    )

"""`repair`, `check` and `infer`."""

from collections.abc import Callable, Sequence

import numpy as np

from unknot.api.options import arm_list, given, ihs_strategy, refuse_unused, require_one_of
from unknot.core.clock import Clock
from unknot.core.errors import InputError, quoted
from unknot.core.result import History, Progress, Status, status_of
from unknot.ihs.loop import Strategy
from unknot.qualitative.algebra import from_planes
from unknot.qualitative.checking import Checking
from unknot.qualitative.completion import all_pairs
from unknot.qualitative.engines import AS_PUBLISHED, METHODS, Options
from unknot.qualitative.inference import Inference
from unknot.qualitative.network import Network
from unknot.qualitative.polypus import Settings
from unknot.qualitative.problem import Problem
from unknot.qualitative.repairing import Repairing
from unknot.qualitative.results import CheckResult, InferResult, Repair, RepairResult
from unknot.verify.networks import verify_consistent, verify_repair


def _require_network(network: object) -> None:
    if not isinstance(network, Network):
        raise InputError(f"expected a qualitative Network, not {type(network).__name__}")


def _hedged(status: Status, network: Network) -> Status:
    claims_a_solution = status in (Status.OPTIMAL, Status.FEASIBLE, Status.CONSISTENT)
    return Status.CLOSED if claims_a_solution and not network.calculus.decided_by_closure else status


def _verdict(consistent: bool | None, network: Network) -> Status:
    return _hedged(
        {True: Status.CONSISTENT, False: Status.INCONSISTENT, None: Status.UNKNOWN}[consistent], network
    )


def repair(
    network: Network,
    *,
    time_limit: float = 30,
    seed: int = 0,
    method: str = "auto",
    policy: str | None = None,
    reward: str | None = None,
    epochs: int | None = None,
    arms: str | Sequence[str] | None = None,
    preset: str | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> RepairResult:
    """Find the lightest set of links to relabel so that the network is consistent.

    The time limit and Ctrl-C both return the best repair so far, with a proven lower bound.
    """
    _require_network(network)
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

    clock = Clock(time_limit)
    weights, units = network.exact_weights()
    problem = Problem.of(network, weights)
    run = Repairing(problem, method, Options(seed, settings, strategy))
    history = History(units, problem.ceiling, on_progress)
    clock.on_pause = lambda: history.note(clock.seconds, run.upper, run.lower)
    run.run(clock)
    witness = run.witness()
    cost = None if witness is None else problem.cost(witness.relations)
    history.note(clock.seconds, problem.ceiling if cost is None else cost, run.lower)

    result = RepairResult(
        status=_hedged(status_of(cost, run.lower, problem.ceiling), network),
        seconds=clock.seconds,
        file=network.file,
        name=network.name,
        interrupted=clock.interrupted,
        cost=history.points[-1].cost,
        bound=history.points[-1].bound,
        method=method,
        seed=seed,
        history=history.points,
        repairs=[],
        solution=None,
        maximal=witness is not None and (run.maximal or not problem.broken(witness.relations).any()),
        original=network.copy(),
    )
    if method == "greedus":
        result.arm_costs = {arm: units.show(epoch.cost) for arm, epoch in zip(settings.arms, settings.log)}
    if witness is not None:
        broken = np.flatnonzero(problem.broken(witness.relations))
        for index, now in zip(broken.tolist(), from_planes(witness.relations[broken])):
            result.repairs.append(Repair(**vars(network.link(index)), now=network.calculus.names(now)[0]))
        result.solution = witness.solution(network)
        verify_repair(network, result.to_dict())
    return result


def check(network: Network, *, time_limit: float = 30, conflicts: int | None = None) -> CheckResult:
    """Decide whether all links can hold. Give a solution, or conflicts that share no link.

    By default conflicts are cut down to minimal ones wherever that is cheap. `conflicts=N` spends up to the
    time limit on N minimal ones, and 0 asks only for the verdict.
    """
    _require_network(network)
    if conflicts is not None and conflicts < 0:
        raise InputError(f"the number of conflicts must be 0 or more, not {conflicts}")
    clock = Clock(time_limit)
    run = Checking(Problem.of(network), conflicts)
    clock.attempt(run.run())
    found, minimal = run.conflicts()
    result = CheckResult(
        status=_verdict(run.consistent, network),
        seconds=clock.seconds,
        file=network.file,
        name=network.name,
        interrupted=clock.interrupted,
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
    """
    _require_network(network)
    clock = Clock(time_limit)
    if source is None and target is None:
        first, second = all_pairs(len(network.nodes))
    else:
        for node in (source, target):
            if str(node) not in network.numbers:
                raise InputError(f"there is no node {quoted(node)}", network.file)
        first, second = (np.array([network.numbers[str(node)]]) for node in (source, target))
    run = Inference(Problem.of(network), first[first != second], second[first != second])
    ended = clock.attempt(run.run(closure))
    seconds, calculus, nodes = clock.seconds, network.calculus, network.nodes
    possible = from_planes(run.possible) or [1 << calculus.identity]
    names = {relation: calculus.names(relation) for relation in set(possible)}
    pairs = zip(first.tolist(), second.tolist(), possible) if run.consistent is not False else []
    status = _verdict(run.consistent if ended else None, network)
    return InferResult(
        status=Status.CLOSED if closure and ended and run.consistent is None else status,
        seconds=seconds,
        file=network.file,
        name=network.name,
        interrupted=clock.interrupted,
        relations={(nodes[x], nodes[y]): names[relation] for x, y, relation in pairs},
        exact=status in (Status.CONSISTENT, Status.INCONSISTENT),
    )

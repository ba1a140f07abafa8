"""The repair methods: each makes the task that works on one block."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from unknot.core.clock import Task
from unknot.core.incumbent import Incumbent
from unknot.portfolio.bandit import Arm, Bandit, Features, Helper
from unknot.portfolio.threads import side_by_side
from unknot.qualitative import tuning
from unknot.qualitative.consistency.chordal import TooDenseError
from unknot.qualitative.consistency.subsets import SubsetTester, tester_of
from unknot.qualitative.metric.problem import MetricProblem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.problem import Problem, Refinement
from unknot.qualitative.repair.anneal_scenario import MAX_NODES, anneal_scenario
from unknot.qualitative.repair.anneal_timeline import anneal_timeline
from unknot.qualitative.repair.ihs_oracle import LinkOracle
from unknot.qualitative.repair.metric_engines import CycleOracle, put_back_bounds, search_differences
from unknot.qualitative.repair.oll_oracle import core_guided
from unknot.qualitative.repair.placing import place_nodes
from unknot.qualitative.repair.polypus import Settings, greedus, polypus
from unknot.qualitative.repair.prior import PRIOR
from unknot.qualitative.repair.put_back import put_back
from unknot.qualitative.repair.rc2 import lazy_maxsat, maxsat
from unknot.unsat.ihs.loop import Strategy, implicit_hitting_sets


@dataclass(frozen=True)
class Options:
    seed: int = 0
    threads: int = 1
    polypus: Settings = field(default_factory=Settings)
    ihs: Strategy = field(default_factory=Strategy)


class Block:
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem, self.options = problem, options
        self.best = Incumbent[Refinement](problem.ceiling)

    @cached_property
    def tester(self) -> SubsetTester:
        return SubsetTester(self.problem)


def _hard_links(block: Block) -> Task[None]:
    """Find a first solution, where hard links forbid the usual one."""
    if block.best.solution is None:
        verdict = yield from tester_of(block.problem).test(np.zeros(len(block.problem), bool))
        if verdict.refinement is None:
            block.best.prove(block.best.ceiling)
        else:
            block.problem.offer(verdict.refinement, block.best)


def _local_search(block: Block, thread: int = 0) -> Task[None]:
    if isinstance(block.problem, MetricProblem):
        return place_nodes(block.problem, block.best, block.options.seed + thread)
    if block.tester.on_a_line:
        return anneal_timeline(block.problem, block.best, block.options.seed + thread)
    if block.problem.size <= MAX_NODES:
        return anneal_scenario(block.problem, block.best, block.options.seed + thread)
    return put_back(block.tester, block.best)


def _anneal(block: Block) -> Task[None]:
    yield from _hard_links(block)
    yield from _local_search(block)


def _ihs(block: Block) -> Task[None]:
    strategy = block.options.ihs
    if isinstance(block.problem, MetricProblem):
        oracle: LinkOracle = CycleOracle(MetricTester(block.problem), block.best)
        strategy = Strategy(arms=("E1",)) if strategy == Strategy() else strategy
    else:
        oracle = LinkOracle(block.tester, block.best)
    return implicit_hitting_sets(oracle, block.best, strategy, block.options.seed)


def _search(block: Block) -> Task[None]:
    if isinstance(block.problem, MetricProblem):
        return search_differences(block.problem, block.best)
    return core_guided(block.tester, block.best)


def _maxsat(block: Block) -> Task[None]:
    if isinstance(block.problem, MetricProblem):
        return lazy_maxsat(MetricTester(block.problem), block.best)
    return maxsat(block.problem, block.best)


def putting_back(block: Block) -> Task[None]:
    if isinstance(block.problem, MetricProblem):
        return put_back_bounds(block.problem, block.best)
    return put_back(block.tester, block.best)


def unless_too_dense(task: Task[None]) -> Task[None]:
    """Where closure does not fit in memory, the engines that need none carry on."""
    try:
        yield from task
    except TooDenseError:
        return


def with_helpers(task: Task[None], block: Block) -> Task[None]:
    """Each further thread runs a local search of its own."""
    helpers = [unless_too_dense(_local_search(block, thread)) for thread in range(1, block.options.threads)]
    return side_by_side([task, *helpers], block.best)


def _auto_with_numbers(block: Block, problem: MetricProblem) -> Task[None]:
    """Negative cycles suit hitting sets, and disjunctions clause learning. No prior is fitted to these."""
    disjunctive = math.sqrt(len(np.unique(problem.open_clauses[0])) / len(problem))
    prior = {"ihs": {"bias": tuning.METRIC_ODDS - tuning.METRIC_ODDS_FALL * disjunctive}}
    arms = [Arm("ihs", [_ihs(block)]), Arm("search", [_search(block)])]
    helper = Helper(
        [_local_search(block)], lambda: tuning.PLACING_SHARE + tuning.ANNEALING_SHARE * disjunctive
    )
    yield from Bandit(arms, [helper], block.best, {}, prior, 1_000_000 + 500 * len(problem)).play()


def _auto(block: Block) -> Task[None]:
    if isinstance(block.problem, MetricProblem):
        return _auto_with_numbers(block, block.problem)
    problem, best, tractable = block.problem, block.best, block.problem.calculus.tractable
    soft = problem.weight[problem.weight > 0]
    usual = problem.ceiling / max(1, len(soft))
    easy = 0.0 if tractable is None else float(tractable[problem.label[:, 0]].mean())
    context = {
        "on_a_line": block.tester.on_a_line,
        "tractable": easy,
        "disjunctive_line": block.tester.on_a_line * (1 - easy),
        "nodes": min(math.log(problem.size), 8) / 2 - 2,
        "degree": math.log(len(problem) / problem.size) - 1.5,
        "distinct_weights": min(math.log1p(len(set(soft[:200].tolist()))), 4) / 2,
    }

    def gap() -> float:
        """In links of the usual weight."""
        return 0 if best.solution is None else (best.upper - best.lower) / usual

    def hints() -> Features:
        return {"cost": min(math.log1p(best.upper / usual), 6) / 2 - 1}

    def annealing_share() -> float:
        # On a large block annealing finds good repairs long before hitting sets do.
        if len(problem) > tuning.ANNEALING_MANY_LINKS and gap() > tuning.ANNEALING_WIDE_GAP:
            return tuning.ANNEALING_MAJOR_SHARE
        return tuning.ANNEALING_SHARE

    arms = [
        Arm("ihs", [unless_too_dense(_ihs(block))], hints),
        Arm("search", [unless_too_dense(_search(block))], hints),
    ]
    helper = Helper([unless_too_dense(_local_search(block))], annealing_share)
    return Bandit(arms, [helper], best, context, PRIOR, 200_000 + 500 * len(problem)).play()


METHODS: dict[str, Callable[[Block], Task[None]]] = {
    "auto": _auto,
    "anneal": _anneal,
    "ihs": _ihs,
    "search": _search,
    "maxsat": _maxsat,
    "polypus": lambda block: polypus(block.problem, block.best, block.options.polypus, block.options.seed),
    "greedus": lambda block: greedus(block.problem, block.best, block.options.polypus),
}
# These run as published: on the whole network, with every link a trial of its own.
AS_PUBLISHED = ("polypus", "greedus")

"""The methods of `solve`: each makes the task that works on a preprocessed problem."""

import contextlib
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from unknot.bandit.portfolio import Engine, portfolio
from unknot.bandit.threads import side_by_side
from unknot.core.clock import Task, within
from unknot.core.incumbent import Incumbent
from unknot.ihs.counting import count_cores
from unknot.ihs.loop import Strategy, implicit_hitting_sets
from unknot.weighted.annealing import anneal
from unknot.weighted.best_first import Frontier
from unknot.weighted.decomposer import Decomposer
from unknot.weighted.explorer import TooDeepError
from unknot.weighted.merging import functions_of, merge, project
from unknot.weighted.neighbourhoods import search_neighbourhoods
from unknot.weighted.problem import Assignment, Problem
from unknot.weighted.remote import probe_afar
from unknot.weighted.sat_oracle import MOST_CLAUSES, Encoding, SatFlags, SatOracle

Best = Incumbent[Assignment]
_MERGED_CELLS = 500
_LONG = 500_000_000
_WARM_UP = 300_000  # annealing before any other engine


@dataclass(frozen=True)
class Options:
    seed: int = 0
    threads: int = 1
    ihs: Strategy = field(default_factory=Strategy)
    additions: tuple[str, ...] = ("local search", "soft arc consistency", "merging")  # to hitting sets
    executor: Executor | None = None  # if given, each thread keeps one of its workers searching
    as_published: bool = False  # no preprocessing, and no help from other engines


Method = Callable[[Problem, Best, Options], Task[None]]


def _while_able(task: Task[None]) -> Task[None]:
    """An engine that runs out of memory, or loses its worker, leaves the rest to the others."""
    with contextlib.suppress(TooDeepError, BrokenExecutor):
        yield from task


def _afar(frontier: Frontier, problem: Problem, best: Best, options: Options) -> list[Task[None]]:
    if options.executor is None:
        return []
    probe = partial(probe_afar, options.executor, problem, best)
    return [_while_able(frontier.search_with(probe)) for _ in range(options.threads)]


def _search(problem: Problem, best: Best, options: Options) -> Task[None]:
    frontier = Frontier(problem, best)
    here = [_while_able(frontier.search()) for _ in range(1 if options.executor else options.threads)]
    yield from side_by_side(here + _afar(frontier, problem, best, options), best)


def _anneal(problem: Problem, best: Best, options: Options) -> Task[None]:
    return side_by_side([anneal(problem, best, options.seed + k) for k in range(options.threads)], best)


def _decompose(problem: Problem, best: Best, options: Options) -> Task[None]:
    yield from Decomposer(problem, best, options.seed).run()
    yield from _search(problem, best, options)  # where no useful tree was found


def _hit(problem: Problem, best: Best, options: Options, additions: tuple[str, ...]) -> Task[None]:
    functions = yield from functions_of(problem)
    if "soft arc consistency" in additions:
        functions = yield from project(problem, functions)
    if "merging" in additions:
        functions = yield from merge(problem, functions, _MERGED_CELLS)
    encoding = Encoding(problem, best)
    yield from encoding.build(functions)
    yield from implicit_hitting_sets(SatOracle(encoding), best, options.ihs, options.seed)


def _ihs(problem: Problem, best: Best, options: Options) -> Task[None]:
    additions = () if options.as_published else options.additions
    engines = [Engine(_hit(problem, best, options, additions), lambda: 1.0)]
    if "local search" in additions:
        local = anneal(problem, best, options.seed)
        yield from within(local, 3 * _WARM_UP)
        engines.append(Engine(local, lambda: 0.15, spent=3 * _WARM_UP))
    yield from portfolio(engines, best)


def _cores(problem: Problem, best: Best, options: Options) -> Task[None]:
    encoding = Encoding(problem, best)
    yield from encoding.build((yield from functions_of(problem)))
    flags = SatFlags(encoding)
    yield from count_cores(flags, flags.weights, best, encoding.floor)


def _is_clause_like(problem: Problem) -> bool:
    """Two values to a variable, and no table that a SAT encoding would blow up."""
    cells = np.diff(problem.cost_start)[problem.table].sum() + 4 * len(problem.size)
    return bool(problem.size.max() <= 2 and cells <= MOST_CLAUSES)


def _auto(problem: Problem, best: Best, options: Options) -> Task[None]:
    local, frontier = anneal(problem, best, options.seed), Frontier(problem, best)
    decomposer = Decomposer(problem, best, options.seed)
    yield from within(local, _WARM_UP)

    def heuristic_share(search: Engine) -> float:
        # Where long search leaves the bound far below the cost, better solutions are the likelier gain.
        is_far = 2 * (best.upper - best.lower) > best.upper - problem.constant
        return 1.0 if is_far and search.spent > _LONG else 0.06

    def decomposer_share() -> float:
        if decomposer.bits:
            return 1.0 if decomposer.is_promising else 0.03
        # Finding a tree is quick in a sparse graph, and with many variables search is seldom quicker.
        return (
            50.0 if 64 <= len(problem.size) <= 2000 and len(problem.table) <= 10 * len(problem.size) else 0.5
        )

    def improvers(seed: int) -> list[Engine]:
        search = Engine(
            _while_able(frontier.search()), lambda: 0.05 if decomposer.is_promising else 1.0, 100_000
        )
        annealing = local if seed == options.seed else anneal(problem, best, seed)
        neighbourhoods = _while_able(search_neighbourhoods(problem, best, seed))
        return [
            search,
            Engine(annealing, lambda: heuristic_share(search) / 2, spent=_WARM_UP),
            Engine(neighbourhoods, lambda: heuristic_share(search), spent=2_000_000),
        ]

    teams = [improvers(options.seed + k) for k in range(1 if options.executor else options.threads)]
    teams[0].append(Engine(decomposer.run(), decomposer_share, spent=200_000))
    if _is_clause_like(problem):
        teams[0].append(Engine(_cores(problem, best, options), lambda: 0.3, spent=5_000_000))
    yield from side_by_side(
        [portfolio(team, best) for team in teams] + _afar(frontier, problem, best, options), best
    )


def _from_a_good_start(method: Method) -> Method:
    def run(problem: Problem, best: Best, options: Options) -> Task[None]:
        yield from within(anneal(problem, best, options.seed), _WARM_UP)
        yield from method(problem, best, options)

    return run


METHODS: dict[str, Method] = {
    "auto": _auto,
    "search": _from_a_good_start(_search),
    "anneal": _anneal,
    "ihs": _ihs,
    "cores": _from_a_good_start(_cores),
    "decompose": _from_a_good_start(_decompose),
}

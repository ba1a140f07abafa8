"""The methods of `solve`: each makes the task that works on a preprocessed problem."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from unknot.bandit.portfolio import Engine, portfolio
from unknot.bandit.threads import side_by_side
from unknot.core.clock import Task, within
from unknot.core.incumbent import Incumbent
from unknot.ihs.loop import Strategy, implicit_hitting_sets
from unknot.weighted.and_or import Decomposer
from unknot.weighted.annealing import anneal
from unknot.weighted.best_first import Frontier
from unknot.weighted.explorer import TooDeepError
from unknot.weighted.merging import functions_of, merge, project
from unknot.weighted.neighbourhoods import search_neighbourhoods
from unknot.weighted.problem import Assignment, Problem
from unknot.weighted.sat_oracle import Encoding, SatOracle

Best = Incumbent[Assignment]
_MERGED_CELLS = 500
_WARM_UP = 300_000  # annealing before any other engine


@dataclass(frozen=True)
class Options:
    seed: int = 0
    threads: int = 1
    ihs: Strategy = field(default_factory=Strategy)
    additions: tuple[str, ...] = ("local search", "soft arc consistency", "merging")  # to hitting sets
    as_published: bool = False  # no preprocessing, and no help from other engines


Method = Callable[[Problem, Best, Options], Task[None]]


def _unless_too_deep(task: Task[None]) -> Task[None]:
    with contextlib.suppress(TooDeepError):
        yield from task


def _search(problem: Problem, best: Best, options: Options) -> Task[None]:
    frontier = Frontier(problem, best)
    yield from side_by_side([_unless_too_deep(frontier.search()) for _ in range(options.threads)], best)


def _anneal(problem: Problem, best: Best, options: Options) -> Task[None]:
    return side_by_side([anneal(problem, best, options.seed + k) for k in range(options.threads)], best)


def _decompose(problem: Problem, best: Best, options: Options) -> Task[None]:
    yield from Decomposer(problem, best, options.seed).run()
    yield from _search(problem, best, options)  # where no useful tree was found


def _ihs(problem: Problem, best: Best, options: Options) -> Task[None]:
    functions, additions = functions_of(problem), () if options.as_published else options.additions
    if "local search" in additions:
        yield from within(anneal(problem, best, options.seed), 3 * _WARM_UP)
    if "soft arc consistency" in additions:
        functions = yield from project(problem, functions)
    if "merging" in additions:
        functions = yield from merge(problem, functions, _MERGED_CELLS)
    encoding = Encoding(problem, best)
    yield from encoding.build(functions)
    yield from implicit_hitting_sets(SatOracle(encoding), best, options.ihs, options.seed)


def _auto(problem: Problem, best: Best, options: Options) -> Task[None]:
    local, frontier = anneal(problem, best, options.seed), Frontier(problem, best)
    decomposer = Decomposer(problem, best, options.seed)
    yield from within(local, _WARM_UP)

    def improvers(seed: int) -> list[Engine]:
        return [
            Engine(_unless_too_deep(frontier.search()), lambda: 0.1 if decomposer.is_promising else 1.0),
            Engine(
                local if seed == options.seed else anneal(problem, best, seed), lambda: 0.06, spent=_WARM_UP
            ),
            Engine(
                _unless_too_deep(search_neighbourhoods(problem, best, seed)), lambda: 0.06, spent=2_000_000
            ),
        ]

    teams = [improvers(options.seed + k) for k in range(options.threads)]
    teams[0].append(
        Engine(
            decomposer.run(),
            lambda: 1.0 if decomposer.is_promising else 0.03 if decomposer.bits else 0.5,
            spent=400_000,
        )
    )
    yield from side_by_side([portfolio(team, best) for team in teams], best)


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
    "decompose": _from_a_good_start(_decompose),
}

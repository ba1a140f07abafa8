"""The methods of `solve`: each makes the task that works on a preprocessed problem."""

from collections.abc import Callable
from dataclasses import dataclass, field

from unknot.bandit.portfolio import Engine, portfolio
from unknot.core.clock import Task, within
from unknot.core.incumbent import Incumbent
from unknot.ihs.loop import Strategy, implicit_hitting_sets
from unknot.weighted.and_or import Decomposer
from unknot.weighted.annealing import anneal
from unknot.weighted.best_first import best_first
from unknot.weighted.explorer import Explorer, TooDeepError
from unknot.weighted.neighbourhoods import search_neighbourhoods
from unknot.weighted.problem import Assignment, Problem, evaluate
from unknot.weighted.sat_oracle import Encoding, SatOracle

Best = Incumbent[Assignment]


@dataclass(frozen=True)
class Options:
    seed: int = 0
    threads: int = 1
    ihs: Strategy = field(default_factory=Strategy)
    as_published: bool = False  # no preprocessing, and no help from other engines


def _search(problem: Problem, best: Best, options: Options) -> Task[None]:
    try:
        explorer = Explorer(problem, best)
        yield 400_000 + 2 * len(problem.costs)
        yield from best_first(explorer, best, problem)
    except TooDeepError:
        return


def _neighbourhoods(problem: Problem, best: Best, options: Options) -> Task[None]:
    try:
        explorer = Explorer(problem, best)
        yield from explorer.bound_root(20)
        yield from search_neighbourhoods(problem, explorer, best, options.seed)
    except TooDeepError:
        return


def _decompose(problem: Problem, best: Best, options: Options) -> Task[None]:
    return Decomposer(problem, best, options.seed).run()


def _ihs(problem: Problem, best: Best, options: Options) -> Task[None]:
    encoding = Encoding(problem, best)
    yield from encoding.build()
    yield from implicit_hitting_sets(SatOracle(encoding), best, options.ihs, options.seed)


def _warmed(method: Callable[[Problem, Best, Options], Task[None]]):
    def run(problem, best, options):
        yield from within(anneal(problem, best, options.seed), 500_000)
        yield from method(problem, best, options)
    return run


def _auto(problem: Problem, best: Best, options: Options) -> Task[None]:
    local = anneal(problem, best, options.seed)
    yield from within(local, 300_000)
    engines = [
        Engine(_search(problem, best, options)),
        Engine(local, lambda idle, spent: 0.1),
        Engine(_decompose(problem, best, options), lambda idle, spent: 0.3, spent=1_000_000),
        Engine(_neighbourhoods(problem, best, options), lambda idle, spent: 0.1, spent=10_000_000),
    ]
    yield from portfolio(engines, best)


METHODS: dict[str, Callable[[Problem, Best, Options], Task[None]]] = {
    "auto": _auto,
    "search": _warmed(_search),
    "anneal": lambda problem, best, options: anneal(problem, best, options.seed),
    "ihs": _ihs,
    "decompose": _warmed(_decompose),
    "lns": _warmed(_neighbourhoods),
}

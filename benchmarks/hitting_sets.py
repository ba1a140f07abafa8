"""The arms of implicit hitting sets, what was added to them, and the portfolio against its engines."""

import statistics
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from common import SHARED, run_benchmarks, seeds
from runs import cost_of, peer

import unknot
from unknot.core.clock import Clock
from unknot.experiments import ihs_paper
from unknot.experiments.random_costs import of_class
from unknot.experiments.random_networks import random_network, random_timeline
from unknot.formats.saving import write
from unknot.portfolio.policies import POLICIES
from unknot.portfolio.scheduler import round_robin, until_closed
from unknot.qualitative.repair import methods as repair_engines
from unknot.unsat.ihs.loop import ARMS, Strategy
from unknot.weighted.sat import driver as sat_engines
from unknot.weighted.solve import methods as solve_engines
from unknot.weighted.solve.driver import Minimiser

LIMIT = 2


def agreement(options):
    """every arm and policy against toulbar2, on three small classes"""
    choices = [{"arms": arm} for arm in ARMS] + [{"policy": policy} for policy in POLICIES]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for name in ("Random-7-5-12-20-30", "Random-12-3-40-3-5", "Scale-free-4-8-5-20-5"):
            write(model := of_class(name, options.seed), path := Path(folder) / "model.wcsp")
            optimum = cost_of(model, peer("toulbar2", path, 20))
            results += [
                (unknot.solve(model, method="ihs", preset="paper", **one), optimum) for one in choices
            ]
    yield (
        f"its optimum in all {len(results)} runs",
        all(run.cost == run.bound == best for run, best in results),
    )
    yield "no bound ever above it", all(point.bound <= best for run, best in results for point in run.history)


def arms(options):
    """the paper's bandit and our IHS against the eight arms, on shrunk classes"""
    study = ihs_paper.Study(False, options.count or 2, LIMIT, options.seed)
    runs = [job() for job in study.jobs]
    print(study.summary(runs))
    means = ihs_paper.class_means(runs)
    yield "the paper's bandit beats the average arm", ihs_paper.speed_up(means, "bandit", "average") > 1
    slowest = min(own["best"] / own["our ihs"] for own in means.values())
    ratio = ihs_paper.speed_up(means, "our ihs", "best")
    yield (
        f"our IHS is {ratio:.1f} times as fast as the best arm, and {slowest:.2f} on its worst class",
        ratio >= 1,
    )


def _unchanged(problem, functions, *_):
    yield 0
    return functions


_WITHOUT = {
    "local search": (solve_engines, "anneal", lambda *_: iter(())),
    "soft arc consistency": (sat_engines, "project", _unchanged),
    "merging": (sat_engines, "merge", _unchanged),
}


def ablation(options):
    """our IHS with one thing changed; above 1 is slower"""
    models = [of_class(name, seed) for name in ihs_paper.SHRUNK_CLASSES for seed in seeds(options, 3)]
    usual, several = solve_engines.Options(), ("A3", "B3", "C3", "D3")

    def seconds(settings):
        times = []
        for model in models:
            clock = Clock(LIMIT)
            clock.attempt(Minimiser(model.sizes, model.packed()).run("ihs", settings))
            times.append(clock.seconds)
        return statistics.geometric_mean(times)

    variants = {f"arm {arm}": replace(usual, ihs=Strategy([arm])) for arm in ("C1", "C2", "A3", "D3")}
    for policy in ("roulette", "contextual"):
        variants[f"{policy} on {','.join(several)}"] = replace(usual, ihs=Strategy(several, policy))
    base = seconds(usual)
    for name, (module, function, nothing) in _WITHOUT.items():
        with patch.object(module, function, nothing):
            print(f"{'without ' + name:32} {seconds(usual) / base:.2f}", flush=True)
    for name, settings in variants.items():
        print(f"{name:32} {seconds(settings) / base:.2f}", flush=True)
    return []


def _evenly(engines, best):
    return until_closed(round_robin([engine.task for engine in engines], 1_000_000), best)


def portfolio(options):
    """mean seconds to a proof by `auto`, by round robin and by each exact engine; a timeout counts as 5 s"""
    some, data = seeds(options, 4), SHARED / "data"
    families = {
        "A(30, 11, 6.5)": [random_network(30, 11, 6.5, seed=seed) for seed in some],
        "RCC8 A(40, 17, 4)": [random_network(40, 17, 4, "rcc8", seed) for seed in some],
        "timelines": [random_timeline(600, corrupted=0.05, seed=seed)[0] for seed in some],
        "pooled annotation": [unknot.read(path) for path in sorted(data.glob("tbdense-raw/pooled/*"))],
        "large domains": [of_class("Random-15-35-70-700-7", seed) for seed in some],
        "small domains": [of_class("Random-100-4-250-12-4", seed) for seed in some],
        "frequencies": [unknot.read(data / f"cost-networks/CELAR6-SUB{k}.wcsp.xz") for k in (0, 1)],
        "narrow trees": [
            unknot.read(data / f"cost-networks/{name}.wcsp.xz") for name in ("pedigree1", "404")
        ],
    }
    for name, problems in families.items():
        is_network = isinstance(problems[0], unknot.Network)

        def seconds(method, problems=problems, is_network=is_network):
            work, more = (unknot.repair, {"effort": 0}) if is_network else (unknot.solve, {})
            runs = [work(problem, method=method, time_limit=5, **more) for problem in problems]
            return statistics.fmean(run.seconds if run.status == "optimal" else 5 for run in runs)

        alone = {method: seconds(method) for method in ("search", "ihs" if is_network else "decompose")}
        with patch.object(repair_engines if is_network else solve_engines, "portfolio", _evenly):
            even = seconds("auto")
        auto, listed = seconds("auto"), ", ".join(f"{method} {time:.3f}" for method, time in alone.items())
        ratio = auto / min(alone.values())
        yield (
            f"{name}: auto {auto:.3f}, round robin {even:.3f}, {listed}: {ratio:.2f} (bar: 1.5)",
            ratio <= 1.5,
        )


if __name__ == "__main__":
    run_benchmarks({section.__name__: section for section in (agreement, arms, ablation, portfolio)})

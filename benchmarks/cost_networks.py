"""`solve` beside toulbar2, one core each."""

import csv
import sys
import tempfile
import time
from pathlib import Path

from common import SHARED, mean_ratio, run_benchmarks, seeds, timed_command, toulbar2

import unknot
from unknot.experiments.random_costs import PAPER_CLASSES, of_class
from unknot.formats.saving import write
from unknot.verify.costs import exact_cost

LARGER = (
    "Random-17-35-90-700-7",
    "Random-120-4-300-12-4",
    "Scale-free-4-85-6-15-10",
    "Scale-free-5-55-5-20-5",
)
REAL = SHARED / "data" / "cost-networks"


def _cost(model, run):
    """toulbar2's solution, costed by us: its own figure is a float."""
    return float("inf") if run["values"] is None else exact_cost(model, run["values"][: len(model.sizes)])


def _random(names, options, count, limit):
    theirs, ours, agree = [], [], True
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            runs = []
            for seed in seeds(options, count):
                write(model := of_class(name, seed), path := Path(folder) / "model.wcsp")
                peer, result = toulbar2(path, limit), unknot.solve(model, time_limit=limit)
                agree &= result.status == "optimal" and (
                    result.cost == _cost(model, peer) or not peer["proven"]
                )
                runs.append((peer["seconds"], result.seconds))
            usual = sum(a for a, _ in runs) / len(runs)
            print(f"{name:26} toulbar2 {usual:8.4f} s  {mean_ratio(*zip(*runs)):6.1f} times", flush=True)
            theirs += [a for a, _ in runs if a >= 0.01]
            ours += [b for a, b in runs if a >= 0.01]
    yield "the same optimum, proven, on all", agree
    ratio = mean_ratio(theirs, ours)
    yield (
        f"{ratio:.1f} times faster on the {len(ours)} that take toulbar2 10 ms or more (bar: 10)",
        ratio >= 10,
    )


def paper(options):
    """the 13 classes of the IHS paper"""
    return _random(PAPER_CLASSES, options, 5, 100)


def larger(options):
    """larger classes of the same models"""
    return _random(LARGER, options, 1, 100)


def _real(proven):
    with open(REAL / "expected.csv") as file:
        return [REAL / row["file"] for row in csv.DictReader(file) if row["proven"] == proven]


def _variants(model, path, options):
    if not options.variants:
        return ""
    runs = {option: toulbar2(path, 20, option) for option in ("-A", "-B=1", "-vns")}
    for run in runs.values():
        run["rank"] = (_cost(model, run), run["seconds"])
    option, run = min(runs.items(), key=lambda item: item[1]["rank"])
    return f"  best variant {option}: {model.packed().units.show(run['rank'][0])} in {run['seconds']:.3f} s"


def closed(options):
    """real files that toulbar2 proves"""
    theirs, ours, agree = [], [], True
    for path in options.files or _real("true"):
        model = unknot.read(path)
        peer = min((toulbar2(path) for _ in range(2)), key=lambda run: run["seconds"])
        result = min((unknot.solve(model, time_limit=20) for _ in range(2)), key=lambda run: run.seconds)
        whole = timed_command(sys.executable, "-m", "unknot", "solve", path)[1]
        agree &= result.status == "optimal" and exact_cost(model, result.values) <= _cost(model, peer)
        theirs.append(peer["seconds"])
        ours.append(result.seconds)
        times = f"solver {peer['seconds']:.4f} / {result.seconds:.4f} s, "
        times += f"command {peer['whole']:.2f} / {whole:.2f} s"
        print(f"{path.name:24} toulbar2 / unknot: {times}{_variants(model, path, options)}", flush=True)
    ratio, worst = (
        mean_ratio(theirs, ours, 0.01),
        min(mean_ratio([a], [b], 0.01) for a, b in zip(theirs, ours)),
    )
    yield "the same optimum, proven, on all", agree
    yield f"{ratio:.1f} times faster, with times under 10 ms counted as 10 ms (bar: 2)", ratio >= 2
    yield f"the worst file is {worst:.2f} times as fast (bar: 0.5)", worst >= 0.5


def unproven(options):
    """real files that toulbar2 leaves open after 20 s"""
    as_good, proven = True, 0
    for path in _real("false"):
        model = unknot.read(path)
        peer, result = _cost(model, toulbar2(path)), unknot.solve(model, time_limit=20)
        as_good &= exact_cost(model, result.values) <= peer
        proven += result.status == "optimal"
        ours = f"{result.cost}, bound {result.bound}, {result.seconds:.2f} s"
        ours += _variants(model, path, options)
        print(f"{path.name:24} toulbar2 {model.packed().units.show(peer)}  unknot {ours}", flush=True)
    yield "a cost at least as good on each", as_good
    yield f"{proven} proven (bar: 2)", proven >= 2


def threads(options):
    """two threads against one, on proofs of 5 s or more"""
    one, two = [], []
    for seed in range(options.seed, options.seed + 50):
        model = of_class("Random-18-35-105-700-7", seed)
        if (alone := unknot.solve(model, time_limit=40)).seconds >= 5 and alone.status == "optimal":
            one.append(alone.seconds)
            two.append(unknot.solve(model, time_limit=40, threads=2).seconds)
            print(f"{model.name}: {one[-1]:.1f} s, {two[-1]:.1f} s", flush=True)
        if len(one) == (options.count or 3):
            break
    yield f"{mean_ratio(one, two):.2f} times faster (bar: 1.6)", mean_ratio(one, two) >= 1.6


def reading(options):
    """loading scen06.wcsp.xz"""
    path, times = REAL / "scen06.wcsp.xz", []
    for _ in range(3):
        began = time.perf_counter()
        unknot.read(path)
        times.append(time.perf_counter() - began)
    peer = toulbar2(path, 1)["read"]
    yield f"{min(times):.3f} s, and toulbar2 {peer:.3f} s", min(times) <= peer


def _add_options(parser):
    parser.add_argument("--variants", action="store_true", help="also run toulbar2 with -A, -B=1 and -vns")
    parser.add_argument("--files", nargs="*", type=Path, help="other files for the section `closed`")


if __name__ == "__main__":
    sections = (paper, closed, unproven, larger, threads, reading)
    run_benchmarks({section.__name__: section for section in sections}, _add_options)

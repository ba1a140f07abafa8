"""`solve` beside toulbar2, one core each."""

import csv
import tempfile
from pathlib import Path

from common import SHARED, mean_ratio, run_benchmarks, seeds
from runs import compared, cost_of, is_worse, ours, peer, speed_up, tally

import unknot
from unknot.experiments.random_costs import PAPER_CLASSES, of_class
from unknot.formats.saving import write

LARGER = (
    "Random-17-35-90-700-7",
    "Random-120-4-300-12-4",
    "Scale-free-4-85-6-15-10",
    "Scale-free-5-55-5-20-5",
)
REAL = SHARED / "data" / "cost-networks"


def _same_optimum(model, theirs, own):
    """Ours is proven, and costs the same as a proven one and no more than any other."""
    their_cost, own_cost = cost_of(model, theirs), cost_of(model, own)
    is_exact = theirs.proven and type(own.cost) is int  # toulbar2 rounds fractions more coarsely
    return own.proven and (own_cost == their_cost if is_exact else not is_worse(own, own_cost, their_cost))


def _random(names, options, count, limit):
    pairs, agree = [], True
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            runs = []
            for seed in seeds(options, count):
                write(model := of_class(name, seed), path := Path(folder) / "model.wcsp")
                runs.append((peer("toulbar2", path, limit), ours("solve", path, limit)))
                agree &= _same_optimum(model, *runs[-1])
            theirs, own = (", ".join(map(str, side)) for side in zip(*runs))
            print(f"{name:26} toulbar2 {theirs}; unknot {own}", flush=True)
            pairs += runs
    yield f"the same optimum, proven, on all ({tally(pairs)})", agree
    counted = compared(pairs)
    ratio = speed_up(counted)
    yield (
        f"{ratio:.1f} times faster on the {len(counted)} that take either 10 ms or more (bar: 10)",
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


def _variants(path, model, options):
    if not options.variants:
        return ""
    runs = {option: peer(f"toulbar2 {option}", path, 20) for option in ("-A", "-B=1", "-vns")}
    option = min(runs, key=lambda option: (cost_of(model, runs[option]), runs[option].seconds))
    crashes = "".join(f", {option} crashed" for option, run in runs.items() if run.failed)
    return f"  best variant {option}: {_shown(model, runs[option])}{crashes}"


def _shown(model, run):
    cost = float(cost_of(model, run)) * (-1 if model.maximize else 1)
    return f"{cost:.12g} ({run})" if run.values else f"no solution ({run})"


def closed(options):
    """real files that toulbar2 proves"""
    pairs, agree = [], True
    for path in options.files or _real("true"):
        model, theirs, own = unknot.read(path), peer("toulbar2", path, 20), ours("solve", path, 20)
        agree &= _same_optimum(model, theirs, own)
        pairs.append((theirs, own))
        times = f"solver {theirs} / {own}, command {theirs.whole:.2f} / {own.whole:.2f} s"
        print(f"{path.name:24} toulbar2 / unknot: {times}{_variants(path, model, options)}", flush=True)
    counted = compared(pairs, slow=0)
    ratio, worst = speed_up(counted), min((speed_up([pair]) for pair in counted), default=0)
    yield f"the same optimum, proven, on all ({tally(pairs)})", agree
    yield f"{ratio:.1f} times faster, with times under 10 ms counted as 10 ms (bar: 2)", ratio >= 2
    yield f"the worst file is {worst:.2f} times as fast (bar: 0.5)", worst >= 0.5


def unproven(options):
    """real files that toulbar2 leaves open after 20 s"""
    as_good, proven = True, 0
    for path in options.files or _real("false"):
        model, theirs, own = unknot.read(path), peer("toulbar2", path, 20), ours("solve", path, 20)
        as_good &= own.values is not None and not is_worse(own, cost_of(model, own), cost_of(model, theirs))
        proven += own.proven
        costs = f"toulbar2 {_shown(model, theirs)}  unknot {_shown(model, own)}"
        print(f"{path.name:24} {costs}{_variants(path, model, options)}", flush=True)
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
    own, theirs = (peer(name, REAL / "scen06.wcsp.xz", 1).read for name in ("our_reader", "toulbar2"))
    yield f"{own:.3f} s, and toulbar2 {theirs:.3f} s", own <= theirs


def _add_options(parser):
    parser.add_argument("--variants", action="store_true", help="also run toulbar2 with -A, -B=1 and -vns")
    parser.add_argument("--files", nargs="*", type=Path, help="other files for `closed` or `unproven`")


if __name__ == "__main__":
    sections = (paper, closed, unproven, larger, threads, reading)
    run_benchmarks({section.__name__: section for section in sections}, _add_options)

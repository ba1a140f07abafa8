"""`repair` and `check` on random networks, beside the sketches, CP-SAT, RC2 and GQR, one core each."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import SHARED, run_benchmarks, seeds
from runs import compared, gqr, ours, peer, speed_up, tally

import unknot
from unknot.experiments.random_networks import random_network, random_timeline
from unknot.formats.saving import write
from unknot.verify.qualitative import broken_links

sys.path.append(str(SHARED / "sketches"))
SHORT = dict(
    zip(
        unknot.Network().calculus.bases,
        ["<", ">", "m", "mi", "o", "oi", "s", "si", "d", "di", "f", "fi", "="],
        strict=True,
    )
)


def _links(network):
    return [
        (int(link.source), int(link.target), [SHORT[name] for name in link.relations])
        for link in network.links
    ]


def _sketch(network, sweeps, **options):
    """The annealing sketch's repairs, and its time."""
    from anneal_intervals import anneal

    links = _links(network)
    anneal(2, [(0, 1, ["<"])], 1, **options)
    began = time.perf_counter()
    places = anneal(len(network.nodes), links, sweeps, **options)
    seconds = time.perf_counter() - began
    ranks = np.unique(places, return_inverse=True)[1].reshape(-1, 2).tolist()
    return len(broken_links(network, dict(zip(network.nodes, ranks)))), seconds


def _cp_sat(network, limit):
    from anneal_intervals import ZONES
    from ortools.sat.python import cp_model

    model, count = cp_model.CpModel(), len(network.nodes)
    points = [[model.new_int_var(0, 2 * count, "") for _ in range(2)] for _ in range(count)]
    for start, end in points:
        model.add(start < end)

    def at_or_before(p, q):
        literal = model.new_bool_var("")
        model.add(p <= q).only_enforce_if(literal)
        model.add(p > q).only_enforce_if(~literal)
        return literal

    def zones(p, low, high):
        a, b, c, d = (at_or_before(*pair) for pair in ((low, p), (p, low), (high, p), (p, high)))
        return [[~a], [a, b], [~b, ~c], [c, d], [~d]]

    dropped = []
    for i, j, names in _links(network):
        start, end = (zones(p, *points[j]) for p in points[i])
        dropped.append(model.new_bool_var(""))
        for a, b in (ZONES[name] for name in ZONES if name not in names):
            model.add_bool_or([dropped[-1], *(~literal for literal in start[a] + end[b])])
    model.minimize(sum(dropped))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = limit, 1
    solver.solve(model)
    return solver.objective_value


def _repair(network, limit, **options):
    return unknot.repair(network, time_limit=limit, effort=0, **options)


def quick(options):
    """A(30, d, 6.5) in the time of the sketch's 300 sweeps"""
    for degree in (15, 20):
        networks = [random_network(30, degree, 6.5, seed=seed) for seed in seeds(options, 20)]
        theirs, times = zip(*(_sketch(network, 300) for network in networks))
        own = [_repair(network, limit).cost for network, limit in zip(networks, times)]
        if some := options.cp_sat:
            cp_sat = np.mean([_cp_sat(network, 10) for network in networks[:some]])
            print(f"d = {degree}, the first {some}: CP-SAT {cp_sat:.2f}, unknot {np.mean(own[:some]):.2f}")
        text = f"{np.mean(own):.2f} repairs, and the sketch {np.mean(theirs):.2f}, in {np.mean(times):.3f} s"
        yield f"d = {degree}: {text}", sum(own) <= sum(theirs)


def quality(options):
    """A(30, d, 6.5) in a tenth of the time of the sketch's best of four 9,000-sweep runs"""
    for degree in (11, 15, 20):
        own = theirs = 0
        for seed in seeds(options, 5):
            network = random_network(30, degree, 6.5, seed=seed)
            costs, times = zip(*(_sketch(network, 9000, seed=run) for run in range(4)))
            own, theirs = own + _repair(network, sum(times) / 10).cost, theirs + min(costs)
        yield f"d = {degree}: {own} repairs in all, and the sketch {theirs}", own <= theirs


def proofs(options):
    """proofs on A(30, 11, 6.5) beside RC2 on the MaxSAT sketch, whose encoding time is left out"""
    pairs = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds(options, 15):
            write(network := random_network(30, 11, 6.5, seed=seed), path := Path(folder) / "network.csp")
            (links := path.with_suffix(".json")).write_text(json.dumps(_links(network)))
            pairs.append((peer("rc2_end_points", links, 120), ours("repair", path, 120, "--effort", 0)))
    agree = all(own.proven and (own.cost == theirs.cost or not theirs.proven) for theirs, own in pairs)
    yield f"RC2's optimum, proven, on all ({tally(pairs)})", agree
    ratio, times = speed_up(compared(pairs)), [theirs.seconds for theirs, _ in pairs if not theirs.failed]
    took = f"RC2 took {min(times, default=0):.2f} to {max(times, default=0):.1f} s"
    yield f"{ratio:.1f} times faster; {took} (bar: 2)", ratio >= 2


def frontier(options):
    """how many of d = 12 and 13 close in 60 s"""
    for degree in (12, 13):
        results = [_repair(random_network(30, degree, 6.5, seed=seed), 60) for seed in seeds(options, 5)]
        closed = [f"{result.seconds:.1f}" for result in results if result.status == "optimal"]
        print(f"d = {degree}: {len(closed)} of {len(results)}, in {', '.join(closed)} s", flush=True)
    return []


def polypus(options):
    """POLYPUS (UCB1, W, 7 epochs) at d = 15, and the default in the same time"""
    networks = [random_network(30, 15, 6.5, seed=seed) for seed in seeds(options, 20)]
    published = [_repair(network, 60, method="polypus") for network in networks]
    own = np.mean([_repair(network, run.seconds).cost for network, run in zip(networks, published)])
    theirs, seconds = np.mean([run.cost for run in published]), np.mean([run.seconds for run in published])
    yield f"{seconds:.3f} s a network (bar: 0.3)", seconds <= 0.3
    yield (
        f"{theirs:.2f} repairs, and the default {own:.2f}: {1 - own / theirs:.0%} fewer (bar: 25%)",
        own <= 0.75 * theirs,
    )


def consistency(options):
    """`check` beside GQR, where either needs 10 ms or more; a network left open counts as the limit"""
    if options.gqr is None:
        print("skipped: give --gqr BINARY and --gqr-data FOLDER")
        return
    families = {
        "Allen, n = 70 to 150": [
            random_network(n, 10.5, 6.5, seed=s) for n in (70, 100, 125, 150) for s in seeds(options, 6)
        ],
        "RCC8, n = 120": [_hard_rcc8(120, 15, s) for s in seeds(options, 30)],
        "timelines of 1,000 nodes": [random_timeline(1000, 10, 6.5, seed=s)[0] for s in seeds(options, 3)],
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, networks in families.items():
            if options.family not in name:
                continue
            pairs = []
            for network in networks:
                write(network, path := Path(folder) / "network.csp")
                theirs = gqr(options.gqr, options.gqr_data, path, network.calculus.name, options.limit)
                pairs.append((theirs, ours("check", path, options.limit, "--conflicts", 0)))
            both = [
                theirs.consistent == own.consistent for theirs, own in pairs if theirs.proven and own.proven
            ]
            text = f"the same verdict on {sum(both)} of the {len(both)} that both decide ({tally(pairs)})"
            yield f"{name}: {text}", bool(both) and all(both)
            counted = compared(pairs)
            ratio, whole = speed_up(counted), speed_up(counted, "whole")
            text = f"{ratio:.1f} times faster on {len(counted)}, and {whole:.2f} as a command"
            yield f"{name}: {text} (bar: 2)", ratio >= 2


def _hard_rcc8(nodes, degree, seed):
    """Renz and Nebel's H(n, d, l): only labels that make the problem NP-hard, near the threshold."""
    network, rng = random_network(nodes, degree, 4, "rcc8", seed), np.random.default_rng(seed)
    part, whole, overlap = map(network.calculus.parse, ("TPP|NTPP", "TPPI|NTPPI", "PO"))
    hard = [label for label in range(256) if label & part and label & whole and not label & overlap]
    return network.relabelled(dict(enumerate(rng.choice(hard, len(network)).tolist())))


def scale(options):
    """timelines with 5% of their links corrupted"""
    network, _ = random_timeline(10_000, corrupted=0.05, seed=options.seed)
    theirs, seconds = _sketch(network, 200, hot=0.55)
    result = _repair(network, seconds / 5)
    text = f"10,000 intervals: {result.cost} repairs and a bound of {result.lower_bound}"
    text += f" in {result.seconds:.2f} s"
    yield f"{text}; the sketch {theirs} in {seconds:.1f} s", result.cost <= theirs and result.lower_bound > 0


def _add_options(parser):
    parser.add_argument(
        "--cp-sat", type=int, default=3, metavar="N", help="networks of each degree that CP-SAT runs on"
    )
    parser.add_argument("--family", default="", help="for `consistency`: Allen, RCC8 or timelines")
    parser.add_argument("--limit", type=float, default=30, metavar="SECONDS", help="for `consistency`")
    parser.add_argument("--gqr", type=Path, metavar="BINARY")
    parser.add_argument(
        "--gqr-data", type=Path, metavar="FOLDER", help="the folder that holds GQR's data folder"
    )


if __name__ == "__main__":
    sections = (quick, quality, proofs, frontier, polypus, consistency, scale)
    run_benchmarks({section.__name__: section for section in sections}, _add_options)

"""Start-up, time limits, and time and memory on large inputs, through the command line."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import SHARED, UNKNOT, run_benchmarks, timed_command

import unknot
from unknot.experiments.random_costs import of_class
from unknot.experiments.random_networks import random_network, random_timeline
from unknot.qualitative.repair.methods import METHODS as REPAIR_METHODS
from unknot.weighted.functions.columns import Tables
from unknot.weighted.solve.methods import METHODS as SOLVE_METHODS

PLAN = Path(__file__).parent.parent / "examples" / "plan.csv"


def start_up(options):
    """the least of seven runs, against `import numba`"""
    commands = ((sys.executable, "-c", "import numba"), (*UNKNOT, "--help"), (*UNKNOT, "repair", PLAN))
    numba, usage, small = (min(timed_command(*command)[1] for _ in range(7)) for command in commands)
    yield f"--help takes {usage / numba:.2f} of its {numba:.2f} s (bar: 0.5)", usage < numba / 2
    yield f"a small repair takes {small / numba:.2f} (bar: 3)", small <= 3 * numba
    with tempfile.TemporaryDirectory() as empty:
        done, seconds = timed_command(*commands[2], env=os.environ | {"NUMBA_CACHE_DIR": empty})
    yield (
        f"the first run takes {seconds:.1f} s and says why (bar: 20)",
        seconds < 20 and "compiling" in done.stderr,
    )


def _on_pairs(name, variables, pairs, seed):
    """Four labels for each variable, and random costs on these pairs."""
    model, rng = unknot.CostNetwork(name), np.random.default_rng(seed)
    for _ in range(variables):
        model.add_variable(None, 4)
    for scopes, size, most in ((np.arange(variables)[:, None], 4, 20), (pairs, 16, 10)):
        each = np.arange(len(scopes) + 1)
        costs = rng.integers(0, most, size * len(scopes))
        model.add_tables(Tables.dense(scopes.shape[1] * each, scopes.ravel(), each[:-1], size * each, costs))
    return model


def grid(side, seed):
    cells = np.arange(side * side)
    across, down = cells[cells % side < side - 1], cells[:-side]
    pairs = np.concatenate((np.column_stack((across, across + 1)), np.column_stack((down, down + side))))
    return _on_pairs("grid", side * side, pairs, seed)


def star(variables, seed):
    leaves = np.arange(1, variables)
    return _on_pairs("star", variables, np.column_stack((0 * leaves, leaves)), seed)


def _measured(*arguments):
    """The record that a command prints, its wall time, and its peak memory in GB."""
    began = time.perf_counter()
    with subprocess.Popen([*UNKNOT, *map(str, arguments), "--json"], stdout=subprocess.PIPE) as process:
        record, usage = json.load(process.stdout), os.wait4(process.pid, 0)[2]
    return record, time.perf_counter() - began, usage.ru_maxrss / 1e6


def _line(record, seconds, memory):
    found = f"cost {record['cost']}, bound {record['lower_bound']} in {record['seconds']:.1f} s"
    return f"{found}; {seconds:.1f} s and {memory:.2f} GB with reading, -o and --report"


def size(options):
    """one size, and ten times that size with ten times the limit"""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        outputs = ("-o", folder / "out", "--report", folder / "report.html")
        for nodes, limit in ((10_000, 2), (100_000, 20)):
            network, corrupted = random_timeline(nodes, corrupted=0.05, seed=options.seed)
            unknot.write(network, folder / "in.csv")
            record, seconds, memory = run = _measured("repair", folder / "in.csv", "-t", limit, *outputs)
            holds = record["cost"] < corrupted and seconds < 60 and memory < 2
            yield f"{nodes:,} intervals, {corrupted:,} corrupted: {_line(*run)}", holds
        for side, limit in ((100, 1), (317, 10)):
            unknot.write(grid(side, options.seed), folder / "in.wcsp")
            record, _, memory = run = _measured("solve", folder / "in.wcsp", "-t", limit, *outputs)
            yield f"a grid of {side * side:,}: {_line(*run)}", memory < 2 and record["lower_bound"] > 0


def limits(options):
    """the longest overrun of limits of 0.1 and 1 s; 10% and 50 ms are allowed, and what a limit of 0 takes"""
    networks = {
        "A(30, 20, 6.5)": random_network(30, 20, 6.5, seed=options.seed),
        "A(300, 14, 6.5)": random_network(300, 14, 6.5, seed=options.seed),
        "RCC8 A(200, 20, 3)": random_network(200, 20, 3, "rcc8", options.seed),
        "a timeline of 5,000": random_timeline(5000, corrupted=0.1, seed=options.seed)[0],
    }
    models = {
        name: of_class(name, options.seed) for name in ("Random-40-30-300-700-9", "Random-300-3-750-8-99")
    }
    models["a grid of 10,000"] = grid(100, options.seed)
    for work, methods, problems in (
        (unknot.repair, REPAIR_METHODS, networks),
        (unknot.solve, SOLVE_METHODS, models),
    ):
        for method in methods:
            overruns = []
            for name, problem in problems.items():
                try:
                    one_pass = work(problem, method=method, time_limit=0).seconds
                    for limit in (0.1, 1):
                        seconds = work(problem, method=method, time_limit=limit).seconds
                        overruns.append((seconds - 1.1 * limit - 0.05 - one_pass, seconds - limit, name))
                except unknot.InputError:
                    continue  # too large for this method, and refused
            excess, overrun, name = max(overruns)
            yield f"{work.__name__} {method}: {overrun:.3f} s on {name}", excess <= 0


def _warm_command(*arguments):
    """The second of two runs, so that the compile cache is full."""
    timed_command(*UNKNOT, *arguments)
    return timed_command(*UNKNOT, *arguments)


def easy(options):
    """easy inputs on which a careless method takes quadratic time"""
    ring, links = unknot.Network(), 100_000
    for node in range(links):
        ring.add(node, "before", (node + 1) % links)
    with tempfile.TemporaryDirectory() as folder:
        unknot.write(ring, path := Path(folder) / "ring.csv")
        done, seconds = _warm_command("repair", path, "-o", path.with_name("out.csv"))
        changed = len(
            set(path.with_name("out.csv").read_text().splitlines()) - set(path.read_text().splitlines())
        )
    text = f"a cycle of {links:,} links: {changed} changed, in {seconds:.2f} s from start to exit, with -o"
    yield f"{text} (bar: 2)", done.returncode == 0 and changed == 1 and seconds <= 2

    done, seconds = _warm_command("infer", SHARED / "data/harris-catalhoyuk/bldg-1-5-observations.csv")
    is_exact = done.returncode == 0 and "may be impossible" not in done.stdout
    yield f"all pairs of Çatalhöyük in {seconds:.2f} s from start to exit (bar: 1)", is_exact and seconds <= 1

    unknot.solve(star(1000, options.seed))
    result = unknot.solve(star(150_000, options.seed), time_limit=1)
    text = f"a star of 150,000 variables with a limit of 1 s: {result.status} after {result.seconds:.2f} s"
    yield f"{text} (bar: 1.15)", result.seconds <= 1.15


if __name__ == "__main__":
    run_benchmarks({section.__name__: section for section in (start_up, size, limits, easy)})

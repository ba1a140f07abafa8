"""Networks with numbers: plans against Z3 and CP-SAT, and plans of 100,000 tasks through the command."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from common import UNKNOT, mean_ratio, run_benchmarks, seeds
from metric_peers import cp_sat_seconds, z3_seconds
from plans import SHAPES, random_plan

import unknot

LIMIT = 30


def _race(options, max_weight):
    unknot.repair(random_plan(50, "near windows", 0).network())  # load the compiled code
    for tasks in (300, 1000, 3000):
        for shape in SHAPES:
            ours, whole, z3, cp_sat, proven = [], [], [], [], [0, 0, 0]
            for seed in seeds(options, 2):
                plan = random_plan(tasks, shape, seed, max_weight=max_weight)
                network, began = plan.network(), time.perf_counter()
                result = unknot.repair(network, time_limit=LIMIT, effort=0)
                whole.append(time.perf_counter() - began)
                ours.append(result.seconds)
                # A peer stops once the bar is surely met, and its time is then a lower bound.
                limit = min(LIMIT, max(options.patience, 12 * result.seconds))
                answers = [z3_seconds(plan, limit), cp_sat_seconds(plan, limit, by_cores=True)]
                for number, (times, (cost, seconds)) in enumerate(zip((z3, cp_sat), answers), 1):
                    assert cost is None or result.lower_bound <= cost <= result.cost, (shape, seed)
                    times.append(seconds)
                    proven[number] += cost is not None
                proven[0] += result.status == "optimal"
            ratios = mean_ratio(z3, ours), mean_ratio(cp_sat, ours)
            alone, in_all = map(statistics.geometric_mean, (ours, whole))
            text = f"{tasks} {shape}: {alone:.3f} s ({in_all:.3f} with its recheck), "
            text += f"Z3 {ratios[0]:.1f}x, CP-SAT {ratios[1]:.1f}x; proven {proven} of {len(ours)}"
            yield text, proven[0] == len(ours) and ratios[0] >= 10 and ratios[1] >= 2


def plans(options):
    """Proven, 10 times faster than Z3's Optimize and twice as fast as CP-SAT."""
    return _race(options, 1)


def weighted(options):
    """The same, with weights from 1 to 9."""
    return _race(options, 9)


def _command(folder, *arguments):
    """Its answer, its seconds and its megabytes."""
    with (folder / "answer.json").open("w") as answer:
        began, child = (
            time.perf_counter(),
            subprocess.Popen([*UNKNOT, *map(str, arguments), "--json"], stdout=answer),
        )
        usage = os.wait4(child.pid, 0)[2]
    return (
        json.loads((folder / "answer.json").read_text()),
        time.perf_counter() - began,
        usage.ru_maxrss / 1024,
    )


def large(options):
    """100,000 tasks: check and windows in 5 s and 1 GB, and a repair below the planted errors in 60 s."""
    with tempfile.TemporaryDirectory() as name:
        for shape in SHAPES:
            folder, plan = Path(name), random_plan(100_000, shape, options.seed, wrong=0)
            for command in (["check"], ["infer", "--windows"]) * (shape != "reversed"):
                answer, seconds, memory = _command(folder, *command, *plan.save(folder))
                is_met = (
                    answer["status"] == "consistent"
                    and answer.get("exact", True)
                    and seconds < 5
                    and memory < 1000
                )
                yield f"{shape}, {command[-1]}: {seconds:.1f} s, {memory:.0f} MB", is_met
            plan = random_plan(100_000, shape, options.seed)
            answer, seconds, memory = _command(folder, "check", *plan.save(folder))
            yield (
                f"{shape}, {len(answer['conflicts'])} conflicts: {seconds:.1f} s, {memory:.0f} MB",
                seconds < 5 and memory < 1000,
            )
            answer, seconds, memory = _command(folder, "repair", "-t", 60, *plan.save(folder))
            text = f"{shape}, repair: {answer['lower_bound']} to {answer['cost']} of {plan.planted} planted, "
            text += f"{answer['seconds']:.1f} s ({seconds:.1f} in all), {memory:.0f} MB"
            yield text, answer["cost"] is not None and answer["cost"] < plan.planted


if __name__ == "__main__":
    run_benchmarks(
        {"plans": plans, "weighted": weighted, "large": large},
        lambda parser: parser.add_argument(
            "--patience", type=float, default=5, help="seconds for a peer, at least"
        ),
    )

"""What the benchmarks share: fresh seeds, bars and timed commands."""

import argparse
import secrets
import statistics
import subprocess
import sys
import time
from pathlib import Path

SHARED = Path(__file__).resolve().parent.parent.parent / "shared"
UNKNOT = (sys.executable, "-m", "unknot")


def run_benchmarks(sections, add_options=lambda parser: None):
    """Run the named sections, or all. Exit with 1 if a bar is missed."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="fresh by default")
    parser.add_argument("--count", type=int, help="instances of each kind")
    add_options(parser)
    options = parser.parse_args()
    print(f"seed {options.seed}")
    met = []
    for name in options.sections or sections:
        print(f"\n## {name}: {sections[name].__doc__}", flush=True)
        for text, holds in sections[name](options):
            print(f"{'met   ' if holds else 'MISSED'} {text}", flush=True)
            met.append(holds)
    sys.exit(0 if all(met) else 1)


def seeds(options, usual):
    return range(options.seed, options.seed + (options.count or usual))


def mean_ratio(theirs, ours, floor=0.0):
    return statistics.geometric_mean(max(a, floor) / max(b, floor) for a, b in zip(theirs, ours, strict=True))


def timed_command(*command, **options):
    began = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    return done, time.perf_counter() - began

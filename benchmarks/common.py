"""What the benchmarks share: fresh seeds, bars, and toulbar2 in a process of its own."""

import argparse
import json
import secrets
import statistics
import subprocess
import sys
import time
from pathlib import Path

SHARED = Path(__file__).resolve().parent.parent.parent / "shared"

_TOULBAR2 = """
import json, sys, time
import pytoulbar2
path, limit, option = sys.argv[1], int(sys.argv[2]), sys.argv[3]
model = pytoulbar2.CFN(vac=int(option == "-A"), vns=-1 if option == "-vns" else None)
if option == "-B=1":
    model.Option.btdMode = 1
    model.Option.setVarOrder("-3")
began = time.perf_counter()
model.Read(path)
read = time.perf_counter()
found = model.Solve(timeLimit=limit)
seconds = time.perf_counter() - read
print(json.dumps({"values": found and found[0], "seconds": seconds, "read": read - began,
                  "proven": seconds < limit - 1 and not model.Limit}))
"""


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


def toulbar2(path, limit=20, option=""):
    """Its solution, its solver and reading times, whether it ended, and the time of the whole process."""
    done, whole = timed_command(sys.executable, "-c", _TOULBAR2, path, limit, option)
    if done.returncode:
        return {"values": None, "seconds": limit, "read": 0, "proven": False, "whole": whole}
    return json.loads(done.stdout.splitlines()[-1]) | {"whole": whole}

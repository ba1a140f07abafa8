"""Published temporal and spatial data: expected answers, and the time that they take.

Run `python benchmarks/real_networks.py [DATA]`. It exits with 1 if a bar is missed.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import unknot

TEMPORAL = [
    "tbdense-raw",
    "owltime-geologic",
    "meantime",
    "timeml-meantime",
    "timeml-cavat",
    "harris-catalhoyuk",
]
# The expected figures leave out beginnings and ends, of which one is wrong. Z3 confirms the new minimum.
WRONG_ENDS = {"isc2017.ttl": 1}


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def command(*arguments):
    """The JSON records of one whole run, its wall time, and its peak memory in MB where the system tells."""
    started = time.perf_counter()
    line = [sys.executable, "-m", "unknot", *map(str, arguments), "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        records = [json.loads(record) for record in process.stdout]
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024 if sys.platform == "linux" else float("nan")
    return records, time.perf_counter() - started, peak


def proven_repairs(data, name):
    expected = rows(data / name / "expected.csv")
    right = repairs = shortest = marked = solver = whole = 0
    for row in expected:
        file, _, part = row["file"].partition("#")
        started = time.perf_counter()
        result = unknot.repair(next(x for x in unknot.read_all(data / name / file) if part in ("", x.name)))
        solver, whole = max(solver, result.seconds), max(whole, time.perf_counter() - started)
        right += (result.status, result.cost) == (
            "optimal",
            int(row["min_repairs"]) + WRONG_ENDS.get(file, 0),
        )
        repairs += len(result.repairs)
        shortest += sum(repair.shortest for repair in result.repairs)
        marked += sum(repair.mark != "undetermined" for repair in result.repairs)
    return right == len(expected) and whole < 2, (
        f"{name}: {right} of {len(expected)} proven; slowest {solver:.2f} s in the solver, "
        f"{whole:.2f} s with reading and explaining; "
        f"of {repairs} repairs, {shortest} have a shortest conflict and {marked} a mark"
    )


def written_back(data, name):
    with tempfile.TemporaryDirectory() as folder:
        repaired = command("repair", data / name, "-o", folder)[0]
        checked = command("check", folder)[0]
        edits = [repair["edit"] for record in repaired for repair in record["repairs"]]
    right = sum(record["status"] == "consistent" for record in checked)
    counts = ", ".join(f"{edits.count(edit)} {edit}" for edit in ("relabelled", "vague", "removed"))
    return right == len(
        repaired
    ), f"{name}, written and checked again: {right} of {len(repaired)} pass; {counts}"


def triangles(data):
    expected, right = rows(data / "timeml-cavat" / "triangles.csv"), 0
    with tempfile.TemporaryDirectory() as folder:
        lines = (
            f"{k},{pair[0]},{row[pair]},{pair[2]}\n"
            for k, row in enumerate(expected)
            for pair in ("a_b", "b_c", "a_c")
        )
        (path := Path(folder, "triangles.csv")).write_text(
            "network,source,relation,target\n" + "".join(lines)
        )
        for row, network in zip(expected, unknot.read_all(path, labels="timeml")):
            right += (unknot.check(network).status == "consistent") == (row["consistent"] == "true")
    return right == len(expected), f"TimeML triangles: {right} of {len(expected)} verdicts"


def gqr_verdicts(data):
    expected = rows(data / "gqr-examples" / "expected.csv")
    files = {
        file: unknot.read_all(data / "gqr-examples" / file) for file in {row["file"] for row in expected}
    }
    results = [unknot.check(files[row["file"]][int(row["index"])], conflicts=0) for row in expected]
    wanted = ["consistent" if row["consistent"] == "true" else "inconsistent" for row in expected]
    right, seconds = sum(x.status == y for x, y in zip(results, wanted)), sum(x.seconds for x in results)
    return right == len(expected), f"gqr-examples: {right} of {len(expected)} verdicts, in {seconds:.2f} s"


def corpus(data):
    records, seconds, _ = command("check", data / "meantime")
    count = sum(record["status"] == "inconsistent" for record in records)
    is_met = (count, len(records)) == (36, 120) and seconds < 5
    return (
        is_met,
        f"check meantime: {count} of {len(records)} inconsistent, in {seconds:.2f} s from start to exit",
    )


def counties(data, job, file, status, cost):
    (record,), seconds, peak = command(job, data / "rcc8-us-counties" / file)
    is_met = (record["status"], record.get("cost")) == (status, cost) and seconds < 10 and not peak >= 1024
    found = record["status"] + f" at {cost}" * bool(record.get("cost") == cost and cost)
    return is_met, f"{job} {file}: {found}, in {seconds:.2f} s from start to exit and {peak:.0f} MB"


def bars(data):
    for file in (
        "rcc8-us-counties/counties-25-errors.csv",
        *(f"owltime-geologic/isc{y}.ttl" for y in (2017, 2020)),
    ):
        command("repair", data / file)  # compile first
    # These come first: a child's peak memory counts that of its parent when it starts.
    yield counties(data, "check", "counties.csv", "consistent", None)
    yield counties(data, "repair", "counties-25-errors.csv", "optimal", 25)
    yield corpus(data)
    unknot.repair(unknot.read(data / "owltime-geologic" / "isc2020.ttl"))  # load the compiled code
    yield from (proven_repairs(data, name) for name in TEMPORAL)
    yield from (written_back(data, name) for name in TEMPORAL)
    yield triangles(data)
    yield gqr_verdicts(data)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    warnings.simplefilter("ignore", UserWarning)
    missed = 0
    for is_met, line in bars(parser.parse_args().data):
        print("met   " if is_met else "MISSED", line, flush=True)
        missed += not is_met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())

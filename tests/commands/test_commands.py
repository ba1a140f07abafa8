"""`solve`, `convert` and `generate` as users run them, and how runs end."""

import json
import os
import signal
import subprocess
import sys

import pytest
from conftest import ROOT

import unknot
from unknot.experiments.random_costs import of_class
from unknot.experiments.random_networks import random_network

ASSIGNMENT = ROOT / "examples" / "assignment.wcsp"


def test_solve_writes_a_solution_that_verifies_and_restarts(cli, tmp_path):
    done = cli("solve", ASSIGNMENT, "--json", "-o", "best.sol")
    (record,) = done.records
    assert (done.returncode, record["status"], record["cost"], record["lower_bound"]) == (
        0,
        "optimal",
        15,
        15,
    )
    assert (tmp_path / "best.sol").read_text().split() == list(map(str, record["values"]))
    for cost, code in ((15, 0), (14, 1)):
        (tmp_path / "result.json").write_text(json.dumps(record | {"cost": cost}))
        assert cli("verify", ASSIGNMENT, "result.json").returncode == code
    assert "optimal, cost 15" in cli("solve", ASSIGNMENT, "--start", "best.sol").stdout


def test_one_bad_file_loses_nothing_else_and_sets_the_exit_code(cli, tmp_path):
    (tmp_path / "bad.wcsp").write_text("a 1 2 1 9\n2\n1 7 0 0\n")
    (tmp_path / "none.wcsp").write_text("a 1 2 1 9\n2\n1 0 9 0\n")
    done = cli("solve", "bad.wcsp", "none.wcsp", ASSIGNMENT, "--json")
    assert [record["status"] for record in done.records] == ["error", "infeasible", "optimal"]
    assert (done.returncode, cli("solve", "none.wcsp").returncode) == (2, 1)
    assert "bad.wcsp:3" in done.stderr


def test_an_input_is_never_overwritten(cli, tmp_path):
    (path := tmp_path / "a.wcsp").write_bytes(ASSIGNMENT.read_bytes())
    assert (
        cli("solve", "a.wcsp", "-o", "./a.wcsp").returncode == cli("convert", "a.wcsp", path).returncode == 2
    )
    assert path.read_bytes() == ASSIGNMENT.read_bytes()


def test_convert_refuses_to_lose_meaning(cli, tmp_path):
    (tmp_path / "a.cfn").write_text("{{p <10.0} [2] [{[0] [0.5 1]}]}")
    assert "--rescale" in cli("convert", "a.cfn", "a.wcsp").stderr
    assert not (tmp_path / "a.wcsp").exists()
    assert "/ 10^1" in cli("convert", "a.cfn", "a.wcsp", "--rescale").stderr


def test_generated_instances_can_be_piped_in(cli):
    made = cli("generate", "uniform", 12, 3, 20, 6, 9, "--seed", 4).stdout
    expected = unknot.solve(of_class("Random-12-3-20-6-9", 4)).cost
    assert cli("solve", "-", "--format", "wcsp", "--json", stdin=made).records[0]["cost"] == expected
    made = cli("generate", "network", 9, 4, "--calculus", "rcc8", "--count", 3).stdout
    assert [record["calculus"] for record in cli("check", "-", "--json", stdin=made).records] == ["rcc8"] * 3


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "unknot", "--help"], capture_output=True, text=True
    )
    assert "repair" in done.stdout
    assert "numpy" not in done.stderr
    assert "rich" not in done.stderr


CASES = [("solve", method) for method in ("auto", "search", "anneal", "ihs", "decompose")]
CASES += [("repair", method) for method in ("auto", "search", "anneal", "ihs", "maxsat", "polypus")]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
@pytest.mark.parametrize(("command", "method"), CASES)
def test_ctrl_c_gives_the_best_so_far_and_spoils_no_later_run(command, method):
    def run(is_hard, **options):
        if command == "solve":
            return unknot.solve(
                of_class("Random-70-6-500-30-9" if is_hard else "Random-8-3-20-7-9"), method=method, **options
            )
        options |= {"epochs": 10**6} if is_hard and method == "polypus" else {}
        return unknot.repair(
            random_network(*(22, 20) if is_hard else (7, 6), 4), method=method, effort=0, **options
        )

    before = run(False, time_limit=1).cost
    run(True, time_limit=0.5)  # so that nothing is still to be compiled
    signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
    signal.setitimer(signal.ITIMER_REAL, 0.7)
    result = run(True, time_limit=float("inf"))
    assert (result.status, result.interrupted) == ("feasible", True)
    assert 0 <= result.lower_bound < result.cost
    assert run(False, time_limit=1).cost == before

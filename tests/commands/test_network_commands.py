"""The commands on qualitative networks, run as a user runs them."""

import json
import subprocess
import sys

import pytest

LOOP = "source,relation,target,weight\na,before,b,2\nb,before,c,3\nc,before,a,1\n"


@pytest.fixture(autouse=True)
def loop(tmp_path):
    (tmp_path / "loop.csv").write_text(LOOP)


def test_repair_prints_json_that_verify_accepts_until_it_is_changed(cli):
    (record,) = cli("repair", "loop.csv", "--json").records
    (repair,) = record["repairs"]
    assert (record["status"], record["cost"], record["lower_bound"]) == ("optimal", 1, 1)
    assert (repair["line"], repair["now"], repair["mark"], len(repair["conflict"])) == (
        4,
        "after",
        "forced",
        3,
    )
    done = cli("verify", "loop.csv", "-", stdin=json.dumps(record, indent=1))
    assert done.returncode == 0 and "optimality cannot be confirmed" in done.stdout
    assert cli("verify", "loop.csv", "-", stdin=json.dumps(record | {"cost": 10**400})).returncode == 1
    assert (
        cli(
            "verify", "loop.csv", "-", stdin=json.dumps(record | {"solution": None, "status": "unknown"})
        ).returncode
        == 3
    )
    assert cli("verify", "loop.csv", "-", stdin="[1").returncode == 2


def test_a_folder_skips_notes_and_carries_on_after_a_bad_file(cli, tmp_path):
    (tmp_path / "bad.csp").write_text("1 #x\n0 1 ( ? ! )\n")
    (tmp_path / "LICENSE").write_text("e1 e2 b\n")
    (tmp_path / "totals.csv").write_text("file,links\nloop.csv,3\n")
    done = cli("repair", ".", "-o", "out")
    assert done.returncode == 2 and "bad.csp:2: '!' is not a label" in done.stderr
    assert done.stdout.endswith("2 problems: 1 error, 1 optimal; 2 other files skipped\n")
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {
        "loop.csv": LOOP.replace("c,before", "c,after")
    }


@pytest.mark.parametrize("option", ["-o", "--report"])
def test_an_input_is_never_overwritten(cli, tmp_path, option):
    done = cli("repair", "loop.csv", option, tmp_path / "loop.csv")
    assert done.returncode == 2 and "never overwritten" in done.stderr
    assert (tmp_path / "loop.csv").read_text() == LOOP


def test_conflicting_hard_links_are_named_and_nothing_is_written(cli, tmp_path):
    done = cli("repair", "-", "--keep", "1", "--keep", "2", "--keep", "line:4", "-o", "out.csv", stdin=LOOP)
    assert done.returncode == 1 and all(f"line {line}, hard:" in done.stdout for line in (2, 3, 4))
    assert not (tmp_path / "out.csv").exists()


def test_the_output_says_what_is_not_proven(cli, tmp_path):
    assert "Not checked to be maximal" in cli("repair", "loop.csv", "-t", "0").stdout
    assert (
        "Closure only"
        in cli("infer", "-", "--closure", stdin=LOOP.replace("c,before,a", "c,before,d")).stdout
    )
    done = cli("infer", "loop.csv", "a", "c")
    assert done.returncode == 0 and "every optimal repair" in done.stdout and "a before c" in done.stdout


def test_names_cannot_drive_the_terminal(cli):
    done = cli("repair", "-", stdin=LOOP.replace("\na,", "\n\x1b[2Ja,").replace(",a,", ",\x1b[2Ja,"))
    assert "\x1b" not in done.stdout and "\\x1b[2Ja" in done.stdout


def test_merge_weighs_sources_and_says_whose_links_lost(cli, tmp_path):
    (tmp_path / "x.tsv").write_text("d1\te1\te2\tb\nd2\te1\te2\ta\n")
    (tmp_path / "y.tsv").write_text("d2\te1\te2\ta\nd1\te1\te2\ti\n")
    first, second = cli(
        "repair", "--merge", "x.tsv", "y.tsv", "--weights", "1.5,2", "--json", "-o", "out"
    ).records
    assert first["losses"] == {
        "x.tsv": {"links": 1, "changed": 1, "cost": 1.5},
        "y.tsv": {"links": 1, "changed": 0, "cost": 0},
    }
    assert (first["repairs"][0]["written"], second["name"], second["cost"]) == ("i", "d2", 0)
    assert (tmp_path / "out" / "x.tsv").read_text() == "d1\te1\te2\ti\nd2\te1\te2\ta\n"
    assert cli("repair", "--merge", "x.tsv", "y.tsv", "-o", "pool.csv").returncode == 0
    assert [record["status"] for record in cli("check", "pool.csv", "--json").records] == ["consistent"] * 2


def test_the_suffix_of_the_output_can_ask_for_a_table(cli, tmp_path):
    (tmp_path / "a.csp").write_text("1 #x\n0 1 ( < )\n0 0 ( m )\n.\n")
    assert cli("repair", "a.csp", "-o", "a.tsv").returncode == 0
    assert (tmp_path / "a.tsv").read_text() == "source\trelation\ttarget\n0\tbefore\t1\n0\tequals\t0\n"


def test_help_loads_no_heavy_library():
    code = (
        "import sys, unknot.cli; print({'numpy', 'numba', 'jinja2', 'pyoxigraph', 'rich'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"

"""No input is replaced, no stale verdict is kept, and no accident looks like a verdict."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import unknot

LOOP = "source,relation,target\na,before,b\nb,before,a\n"
UNKNOT = [sys.executable, "-m", "unknot"]
FILES = {
    "a.csv": LOOP,
    "a.csp": "2\n0 1 ( d )\n1 2 ( d )\n0 2 ( d )\n",
    "c.spec": "comp_table_file c.comp\nconverse_file conv.csv\nidentity e\n",
    "conv.csv": "e :: e\nd :: d\n",
    "c.comp": "e : e :: ( e )\ne : d :: ( d )\nd : e :: ( d )\nd : d :: ( e d )\n",
    "m.uai": "MARKOV\n1\n2\n1\n1 0\n2\n0.3 0.7\n",
    "m.uai.evid": "1 0 0\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


@pytest.mark.parametrize(
    "command",
    [
        "solve m.uai -o m.uai.evid",
        "check a.csp --calculus c.spec --report c.comp",
        "convert a.csp conv.csv --calculus c.spec",
        "repair - -o a.csv",
        "repair a.csv -o journal --resume journal",
    ],
)
def test_no_file_that_is_read_is_replaced(tmp_path, command):
    with (tmp_path / "a.csv").open() as stdin:
        done = subprocess.run([*UNKNOT, *command.split()], cwd=tmp_path, stdin=stdin, capture_output=True)
    assert done.returncode == 2 and (b"never overwritten" in done.stderr or b"different files" in done.stderr)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == FILES


def test_write_replaces_no_table_of_the_calculus(tmp_path):
    network = unknot.read(tmp_path / "a.csp", calculus=unknot.read_calculus(tmp_path / "c.spec"))
    with pytest.raises(unknot.InputError, match="never overwritten"):
        unknot.write(network, tmp_path / "conv.csv")


def test_a_verdict_follows_the_table_of_compositions(cli, tmp_path):
    def verdicts():
        (record,) = cli("check", "a.csp", "--calculus", "c.spec", "--resume", "journal", "--json").records
        here = unknot.check(unknot.read(tmp_path / "a.csp", calculus=tmp_path / "c.spec"))
        return record["status"], here.status

    assert verdicts() == ("closed", "closed")
    (tmp_path / "c.comp").write_text(FILES["c.comp"].replace("( e d )", "( e )"))
    assert verdicts() == ("inconsistent", "inconsistent")


def test_a_journal_of_the_first_release_is_honoured(cli, tmp_path):
    key = "fe6b52be6c6e6da8eaa57c87a2bbd0f975b1228cd433a9b0ff032a085da64cad:0"
    (tmp_path / "journal").write_text(f'{{"unknot_journal": 1}}\n["{key}", "inconsistent", 1, "as noted"]')
    done = cli("check", "a.csv", "--resume", "journal")
    assert (done.returncode, done.stdout) == (1, "as noted\n")


@pytest.mark.parametrize("command", ["repair a.csv -o b.csv --report page.html", "generate network 900 9"])
def test_a_closed_pipe_is_no_verdict_and_loses_no_file(tmp_path, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*UNKNOT, *command.split()], cwd=tmp_path, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 141
    assert (tmp_path / "page.html").exists() == (tmp_path / "b.csv").exists() == ("-o" in command)


@pytest.mark.parametrize("broken", ["unknot.api.qualitative.ConsistencyCheck", "unknot.cli.batch.Journal"])
def test_a_crash_is_no_verdict(tmp_path, broken):
    code = f"import {broken.rpartition('.')[0]}, unknot.cli; {broken} = None; unknot.cli.main()"
    done = subprocess.run([sys.executable, "-c", code, "check", "a.csv"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 2 and b"unexpected TypeError" in done.stderr


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="needs /proc")
def test_workers_end_when_their_parent_is_killed():
    def is_running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    code = (
        "import os, time; from unknot.parallel import Workers\n"
        "with Workers(2) as workers: print(workers.start(os.getpid).result(), flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        parent.kill()
    deadline = time.monotonic() + 20
    while is_running(worker) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(worker)

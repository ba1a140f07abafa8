"""After `unknot compile`, nothing is left to compile."""

import json
import subprocess
import sys

from conftest import ROOT

# For each kernel and each kind of state that it takes: the variants of that state which the jobs reach.
SURVEY = """
import importlib, json, pkgutil
from numba.core.dispatcher import Dispatcher
import unknot
from unknot.jit.state import State
from unknot.precompile import jobs

for job in jobs():
    job()
kernels = {}
for found in pkgutil.walk_packages(unknot.__path__, "unknot."):
    if found.name == "unknot.__main__":
        continue
    for kernel in vars(importlib.import_module(found.name)).values():
        if isinstance(kernel, Dispatcher) and not kernel.targetoptions.get("no_cpython_wrapper"):
            kinds = enumerate(kernel.py_func.__annotations__.values())
            kernels[f"{kernel.__module__}.{kernel.__name__}"] = {
                "signatures": len(kernel.signatures),
                "states": {
                    str(kind): sorted({str(signature[at]) for signature in kernel.signatures})
                    for at, kind in kinds
                    if isinstance(kind, type) and issubclass(kind, State)
                },
            }
print(json.dumps(kernels))
"""
# Dual ascent needs a variable of 9 values or more, so it never meets the two layouts that hold only 8.
UNREACHABLE = {"unknot.weighted.branch_and_bound.dual_ascent.ascend": 2}


def test_compile_covers_every_kernel_in_every_variant(cli):
    done = cli("compile")
    assert done.returncode == 0, done.stderr
    for command, example in (("solve", "assignment.wcsp"), ("repair", "plan.csv"), ("measure", "estate.ttl")):
        assert "compiling" not in cli(command, ROOT / "examples" / example).stderr

    kernels = json.loads(subprocess.check_output([sys.executable, "-c", SURVEY]))
    assert len(kernels) > 40
    assert [name for name, kernel in kernels.items() if not kernel["signatures"]] == []
    variants = {}
    for kernel in kernels.values():
        for state, reached in kernel["states"].items():
            variants.setdefault(state, set()).update(reached)
    missing = {
        name: count
        for name, kernel in kernels.items()
        if (count := sum(len(variants[state]) - len(reached) for state, reached in kernel["states"].items()))
    }
    assert missing == UNREACHABLE


def test_compile_refuses_a_cache_that_it_cannot_write(cli, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    done = cli("compile")
    assert done.returncode == 2
    assert "NUMBA_CACHE_DIR" in done.stderr

"""Compiled code is kept between runs, and is never stale."""

import copy
import importlib
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import unknot
from unknot.jit.state import State

SCRIPT = """
import logging, numpy as np
logging.basicConfig(level=logging.INFO)
from unknot.graphs.components import component_roots
print(component_roots(3, np.array([2], "{kind}"), np.array([1], "{kind}")).tolist())
"""


@pytest.fixture
def start(tmp_path):
    """Run a small kernel from a copy of the package."""
    shutil.copytree(
        Path(unknot.__file__).parent, tmp_path / "unknot", ignore=shutil.ignore_patterns("__pycache__")
    )

    def run(kind="int64", **more):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), **more}
        command = [sys.executable, "-B", "-c", SCRIPT.format(kind=kind)]
        return subprocess.Popen(
            command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    return run


def compiled(process):
    out, errors = process.communicate()
    assert out == "[0, 1, 1]\n", errors
    return "compiling" in errors


def test_two_first_runs_at_once_and_then_an_upgrade(start, tmp_path):
    assert [compiled(process) for process in [start("int64"), start("int32")]] == [True, True]
    assert [compiled(start(kind)) for kind in ("int64", "int32")] == [False, False]
    with (tmp_path / "unknot/core/arrays.py").open("a") as imported_module:
        imported_module.write("# a new version\n")
    assert compiled(start())


def test_with_nowhere_to_write_it_compiles_each_time(start, tmp_path):
    # Files in the place of folders stop even the superuser.
    for blocked in ("cache", "unknot/graphs/__pycache__"):
        (tmp_path / blocked).touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "cache"))
    assert compiled(start(**homes))
    assert compiled(start(**homes))


def test_a_damaged_cache_is_rebuilt(start, tmp_path):
    def one_bit_flipped(content):
        middle = len(content) // 2
        return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]

    assert compiled(start())
    for pattern, damage in [
        ("*.nbi", lambda content: b""),
        ("*.nbi", lambda content: b"garbage" * 50),
        ("*.nbc", lambda content: content[: len(content) // 2]),
        ("*.nbc", one_bit_flipped),
    ]:
        for path in (tmp_path / "cache").rglob(pattern):
            path.write_bytes(damage(path.read_bytes()))
        assert compiled(start())
    assert not compiled(start())


def test_a_users_function_without_a_module_still_compiles():
    importlib.import_module("unknot.jit.compiler")  # it installs the listeners
    names = {}
    exec("def double(x): return 2 * x", names)
    assert names["double"].__module__ is None
    assert numba.njit(names["double"])(21) == 42


def test_only_this_installations_stale_code_is_removed(start, tmp_path):
    cache = tmp_path / "cache"
    assert compiled(start())
    (stale,) = cache.glob("*/graphs_*")
    others = [stale.parent / "graphs_of_another_installation", cache / "mine" / stale.name]
    for folder in others:
        folder.mkdir(parents=True)
    with (tmp_path / "unknot/core/arrays.py").open("a") as imported_module:
        imported_module.write("# a new version\n")
    assert compiled(start())
    script = "from unknot.jit.cache import remove_stale; print(remove_stale())"
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    assert subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, env=env) == b"1\n"
    assert not stale.exists()
    assert all(folder.exists() for folder in others)
    assert not compiled(start())


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_state_cannot_be_copied(duplicate):
    class Counter(State):
        count: int

    with pytest.raises(TypeError, match="cannot be copied"):
        duplicate(Counter(count=1))

"""The decorators that compile hot loops, and the cache behind them."""

import contextlib
import hashlib
import logging
import os
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event

from unknot.core.clock import pauses

F = TypeVar("F", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from unknot\.([\w.]+) import", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

# Casts for kernels. `signed` spares a helper from being compiled again for a literal or a narrower type,
# and an `unsigned` index is not checked for being negative.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)

log = logging.getLogger("unknot.compile")


@cache
def _fingerprint(path: Path) -> str:
    """A hash of a module and of all that it imports from this package."""
    source = path.read_bytes()
    digest = hashlib.sha256(source)
    for name in _IMPORT.findall(source):
        imported = _ROOT.joinpath(*name.decode().split(".")).with_suffix(".py")
        digest.update(_fingerprint(imported).encode())
    return digest.hexdigest()[:16]


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the machine code on disk.

    Numba notices edits only in a function's own file, so each fingerprint gets its own folder.
    """
    home = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("unknot")
    version = _fingerprint(Path(function.__code__.co_filename)) + (
        "-checked" * bool(numba.config.BOUNDSCHECK)
    )
    compiled = numba.njit(function, **_OPTIONS)
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, os.path.join(home, version)
    try:
        compiled.enable_caching()
    except RuntimeError:
        log.debug("no writable folder for compiled code: %s is compiled on every run", function.__name__)
    finally:
        numba.config.CACHE_DIR = theirs
    return cast(F, compiled)


def helper(function: F) -> F:
    """Compile a function that only kernels call. It cannot allocate, so it counts no references."""
    return cast(F, numba.njit(function, no_cpython_wrapper=True, _nrt=False, **_OPTIONS))


def inline(function: F) -> F:
    """A helper that is always copied into its callers."""
    return cast(F, numba.njit(function, no_cpython_wrapper=True, _nrt=False, forceinline=True, **_OPTIONS))


class _Saving(threading.local):
    """Numba numbers a kernel's variants as it saves them, so two first runs must not save at once."""

    depth = 0
    lock: Any = None


_saving = _Saving()


class _WhileLocked(event.Listener):  # type: ignore[misc]
    """Numba holds its compiler lock to load from the cache, to compile and to save."""

    def on_start(self, _: Any) -> None:
        pauses.begin()
        _saving.depth += 1

    def on_end(self, _: Any) -> None:
        _saving.depth -= 1
        if _saving.depth == 0 and _saving.lock:
            _saving.lock.release()
            _saving.lock = None
        pauses.end()


class _WhileCompiling(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if function.__module__.startswith("unknot."):
            log.info("compiling %s", function.__qualname__)

    def on_end(self, ended: Any) -> None:
        dispatcher = ended.data["dispatcher"]
        if dispatcher.py_func.__module__.startswith("unknot.") and dispatcher.stats.cache_path:
            from filelock import FileLock

            with contextlib.suppress(OSError):
                _saving.lock = FileLock(os.path.join(dispatcher.stats.cache_path, "lock"))
                _saving.lock.acquire(timeout=10)


event.register("numba:compiler_lock", _WhileLocked())
event.register("numba:compile", _WhileCompiling())

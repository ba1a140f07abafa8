"""The decorators that compile hot loops, and the cache behind them."""

import contextlib
import hashlib
import io
import logging
import os
import re
import threading
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import caching, event

from unknot.core.clock import pauses

F = TypeVar("F", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from unknot\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)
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
    for module, names in _IMPORT.findall(source):
        imported = _ROOT.joinpath(*module.decode().split("."))
        files = [imported.with_suffix(".py")]
        if imported.is_dir():  # a package, and the names may be its modules
            files = [imported / f"{name}.py" for name in ("__init__", *re.findall(r"\w+", names.decode()))]
        for file in filter(Path.is_file, files):
            digest.update(_fingerprint(file).encode())
    return digest.hexdigest()[:16]


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, 1).to_bytes(4)


def _is_intact(path: str) -> bool:
    try:
        content = Path(path).read_bytes()
    except OSError:
        return False
    return content[-4:] == _checksum(content[:-4])


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Cache files that end in a checksum. A damaged one counts as missing, and so is written again.

    Catching errors would not do: damaged machine code can load well and crash when it runs.
    """

    def _load_index(self) -> Any:
        return super()._load_index() if _is_intact(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_intact(self._data_path(name)) else None

    @contextlib.contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        buffer = io.BytesIO()
        yield buffer
        # A full disk only means compiling again next time.
        with contextlib.suppress(OSError), super()._open_for_write(path) as file:
            file.write(buffer.getvalue() + _checksum(buffer.getvalue()))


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
        compiled._cache._cache_file.__class__ = _CheckedFiles  # Numba has no hook for this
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


def _is_ours(function: Callable[..., Any]) -> bool:
    """Listeners also hear of the user's functions, and one made by `exec` has no module."""
    return str(function.__module__).startswith("unknot.")


class _WhileCompiling(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if _is_ours(function):
            log.info("compiling %s", function.__qualname__)

    def on_end(self, ended: Any) -> None:
        dispatcher = ended.data["dispatcher"]
        if _is_ours(dispatcher.py_func) and dispatcher.stats.cache_path:
            from filelock import FileLock

            with contextlib.suppress(OSError):
                _saving.lock = FileLock(os.path.join(dispatcher.stats.cache_path, "lock"))
                _saving.lock.acquire(timeout=10)


event.register("numba:compiler_lock", _WhileLocked())
event.register("numba:compile", _WhileCompiling())

"""The machine code of kernels on disk: where it lies, and when it is damaged or stale.

Numba notices edits only in a function's own file. So the cache has a folder for each fingerprint of a
module and its imports. Within that, Numba makes a folder that is named after the module's place on disk.
"""

import contextlib
import hashlib
import io
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from unknot\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)
_VERSION_FOLDER = re.compile(r"([0-9a-f]{16})(?:-checked)?")


def home() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("unknot"))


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


def keep_on_disk(dispatcher: Any) -> None:
    """Where no folder can be written, the kernel is compiled on every run."""
    version = _fingerprint(Path(dispatcher.py_func.__code__.co_filename))
    if numba.config.BOUNDSCHECK:
        version += "-checked"
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(home() / version)
    try:
        with contextlib.suppress(RuntimeError):
            dispatcher.enable_caching()
            dispatcher._cache._cache_file.__class__ = _CheckedFiles  # Numba has no hook for this
    finally:
        numba.config.CACHE_DIR = theirs


def remove_stale() -> int:
    """Remove what earlier code at this package's place left behind, and count those folders.

    The cache may be shared, so whatever other installations and other programs keep there stays.
    """
    modules = list(_ROOT.rglob("*.py"))
    current = {_fingerprint(module) for module in modules if b"@kernel" in module.read_bytes()}
    ours = {caching.UserProvidedCacheLocator.get_suitable_cache_subpath(str(module)) for module in modules}
    removed = 0
    for folder in list(home().glob("*/*")):
        version = _VERSION_FOLDER.fullmatch(folder.parent.name)
        if version and version[1] not in current and folder.name in ours:
            shutil.rmtree(folder, ignore_errors=True)
            removed += not folder.exists()
            with contextlib.suppress(OSError):  # another installation may have a folder there too
                folder.parent.rmdir()
    return removed

"""The bytes of one input, unpacked, with the name that messages use for it."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from unknot.core.errors import InputError

MAX_BYTES = 500_000_000
# Suffix -> first bytes, and the module that unpacks it.
COMPRESSIONS: dict[str, tuple[bytes, Any]] = {
    ".gz": (b"\x1f\x8b", gzip),
    ".xz": (b"\xfd7zXZ\0", lzma),
    ".bz2": (b"BZh", bz2),
}
STANDARD_INPUT = "-"
HEAD_BYTES = 65_536

_WATCHERS: ContextVar[tuple[list["Source"], ...]] = ContextVar("watchers", default=())


class NoTableError(InputError):
    """No worksheet of a workbook has the columns that were asked for."""


@contextmanager
def watching_loads() -> Iterator[list["Source"]]:
    """Gather every file that this thread loads: labels, dates, evidence, the tables of a calculus."""
    loaded: list[Source] = []
    token = _WATCHERS.set((*_WATCHERS.get(), loaded))
    try:
        yield loaded
    finally:
        _WATCHERS.reset(token)


def uncompressed_name(path: str | os.PathLike[str]) -> Path:
    file = Path(path)
    return file.with_suffix("") if file.suffix.lower() in COMPRESSIONS else file


def suffix_of(path: str | os.PathLike[str]) -> str:
    """In lower case, and without that of compression."""
    return uncompressed_name(path).suffix.lower()


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Source":
        name = os.fspath(path)
        try:
            with open(
                sys.stdin.fileno() if name == STANDARD_INPUT else name, "rb", closefd=name != STANDARD_INPUT
            ) as file:
                source = cls.unpacked(name, _read(file, name))
        except OSError as error:
            raise InputError(error.strerror or str(error), name) from None
        for loaded in _WATCHERS.get():
            loaded.append(source)
        return source

    @classmethod
    def unpacked(cls, name: str, data: bytes) -> "Source":
        for suffix, (magic, module) in COMPRESSIONS.items():
            if data.startswith(magic):
                try:
                    return cls(name, _read(module.open(io.BytesIO(data)), name))
                except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
                    raise InputError(f"not a whole {suffix} file: {error}", name) from None
        return cls(name, data)

    @property
    def path(self) -> str:
        """It stays right when the working folder changes."""
        return self.name if self.name == STANDARD_INPUT else os.path.abspath(self.name)

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @property
    def stem(self) -> str:
        return uncompressed_name(self.name).stem

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in self.data

    @cached_property
    def head(self) -> str:
        """The first lines, for telling the format."""
        return self.data[:HEAD_BYTES].decode("utf-8-sig", "replace")

    @cached_property
    def text(self) -> str:
        """Without a byte-order mark, and with line ends as they are."""
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self.error("this is not UTF-8 text: save the file as UTF-8", line) from None

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.name, line)


def _read(stream: io.BufferedIOBase, name: str) -> bytes:
    buffer = io.BytesIO()
    while chunk := stream.read(1 << 22):
        if buffer.tell() + len(chunk) > MAX_BYTES:
            raise InputError(f"the limit is {MAX_BYTES:,} bytes, after unpacking", name)
        buffer.write(chunk)
    return buffer.getvalue()

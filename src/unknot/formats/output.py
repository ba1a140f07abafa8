"""Writing a file whole or not at all."""

import os
import secrets
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from unknot.core.errors import InputError
from unknot.formats.source import COMPRESSIONS, STANDARD_INPUT


def identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    """The same for links and other spellings of a path. None for what writing does not replace."""
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD_INPUT else os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


class OverwriteError(InputError):
    """An output would replace an input."""


class Outputs:
    """The files that a command will replace."""

    def __init__(self, targets: Iterable[Path]) -> None:
        self._existing = {found: target for target in targets if (found := identity(target))}

    def refuse(self, inputs: Iterable[str | os.PathLike[str]]) -> None:
        for found in map(identity, inputs):
            if found in self._existing:
                raise OverwriteError(
                    "this is an input, and inputs are never overwritten: choose another path",
                    str(self._existing[found]),
                )


def write_file(path: str | os.PathLike[str], data: bytes) -> None:
    """Compress by the path's suffix, write beside it, and rename."""
    target = Path(path)
    if target.suffix.lower() in COMPRESSIONS:
        data = COMPRESSIONS[target.suffix.lower()][1].compress(data)
    try:
        if target.exists() and not target.is_file():  # a pipe or a device must not be replaced
            target.write_bytes(data)
            return
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".unknot-{secrets.token_hex(6)}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", os.fspath(path)) from None

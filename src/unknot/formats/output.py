"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from unknot.core.errors import InputError
from unknot.formats.source import COMPRESSIONS


def refuse_overwriting(targets: Iterable[Path], inputs: Iterable[str | os.PathLike[str]]) -> None:
    """Links and other spellings of a path count as the file itself."""

    def identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
        status = os.stat(path) if os.path.exists(path) else None
        return status and (status.st_dev, status.st_ino)

    taken = {identity(path) for path in inputs} - {None}
    for target in targets:
        if identity(target) in taken:
            raise InputError(
                "this is an input, and inputs are never overwritten: choose another path", str(target)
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

"""`--resume`: a file with one JSON line for each finished problem."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from unknot.cli.exit_codes import INTERRUPTED
from unknot.core.errors import InputError
from unknot.formats.document import Document
from unknot.formats.source import uncompressed_name

_HEADER = b'{"unknot_journal": 1}'


class Entry(NamedTuple):
    status: str
    code: int
    text: str  # as it was printed


class Journal:
    """Without a path it remembers nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self._path, self.entries = path, dict[str, Entry]()
        lines = path.read_bytes().splitlines() if path and path.exists() else []
        if lines[:1] not in ([], [_HEADER]):
            raise InputError("this is not a journal that --resume wrote: name a new file", str(path))
        if path and not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError("cannot write the journal here", str(path))
        for line in lines[1:]:
            with suppress(ValueError, TypeError):  # a kill may have cut a line short
                key, status, code, text = json.loads(line)
                self.entries[key] = Entry(status, code, text)

    def _append(self, data: bytes) -> None:
        if self._path:
            with self._path.open("ab") as file:
                file.write(data if file.tell() else _HEADER + data)

    def keys(self, document: Document, settings: object, aids: Iterable[str]) -> list[str]:
        """One for each problem. They change with the files that it was read from, and with the settings."""
        if self._path is None:
            return [""] * len(document.problems)
        source = document.source
        digest = hashlib.sha256(repr((settings, source.name)).encode() + source.data)
        # Labels, dates, calculi and evidence come from other files, which may have changed too.
        # Their order is part of the journal's format.
        named = (*aids, f"{uncompressed_name(source.name)}.evid", f"{source.name}.evid")
        files = [os.path.abspath(aid) for aid in named if os.path.isfile(aid)]
        for file in files:
            digest.update(Path(file).read_bytes())
        for aid in document.aids:
            if aid.path not in files:
                digest.update(aid.data)
        return [f"{digest.hexdigest()}:{index}" for index in range(len(document.problems))]

    def note(self, key: str, entry: Entry) -> None:
        if entry.code != INTERRUPTED and key not in self.entries:
            self._append(b"\n" + json.dumps([key, *entry]).encode())

"""From the paths on a command line to files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from unknot.formats.source import STANDARD_INPUT


class Input(NamedTuple):
    path: str
    relative: Path  # where its output goes within an output folder
    in_folder: bool


def list_inputs(paths: Sequence[str]) -> Iterator[Input]:
    for path in paths:
        if path == STANDARD_INPUT or not os.path.isdir(path):
            yield Input(path, Path("stdin" if path == STANDARD_INPUT else Path(path).name), False)
            continue
        for file in sorted(Path(path).rglob("*")):
            relative = file.relative_to(path)
            if file.is_file() and not any(part.startswith(".") for part in relative.parts):
                yield Input(str(file), relative, True)

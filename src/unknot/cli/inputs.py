"""From the paths on a command line to files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from unknot.formats.document import ReadOptions
from unknot.formats.folders import wanted_in_folder
from unknot.formats.output import identity
from unknot.formats.source import STANDARD_INPUT, uncompressed_name


class Input(NamedTuple):
    path: str
    relative: Path  # where its output goes within an output folder
    in_folder: bool


def _files_below(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """A folder that cannot be listed and a link that leads nowhere are kept, so that reading reports them."""
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith((".", "~$")):  # hidden, or a spreadsheet's lock
            continue
        if os.path.isdir(entry):
            if entry.resolve() not in above:
                yield from _files_below(entry, above | {entry.resolve()})
        elif os.path.isfile(entry) or not os.path.exists(entry):
            yield entry


def list_inputs(paths: Sequence[str]) -> Iterator[Input]:
    for path in paths:
        if path == STANDARD_INPUT or not os.path.isdir(path):
            yield Input(path, Path("stdin" if path == STANDARD_INPUT else Path(path).name), False)
            continue
        for file in _files_below(Path(path), frozenset([Path(path).resolve()])):
            yield Input(str(file), file.relative_to(path), True)


def sort_out(
    inputs: Sequence[Input], aids: Iterable[str], reading: ReadOptions, weighted: bool
) -> tuple[list[Input], list[str]]:
    """The inputs to read, and the paths that are skipped. A file that serves the others is neither."""
    serving = set(map(identity, aids)) - {None}
    evidence = {f"{name}.evid" for one in inputs for name in (one.path, uncompressed_name(one.path))}
    wanted, skipped = [], []
    for one in inputs:
        if one.in_folder and (identity(one.path) in serving or (weighted and one.path in evidence)):
            continue
        if not one.in_folder or wanted_in_folder(one.path, reading, weighted):
            wanted.append(one)
        else:
            skipped.append(one.path)
    return wanted, skipped

"""Where each input's output goes."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from unknot.cli.inputs import Input
from unknot.core.errors import InputError


def targets_of(
    paths: Sequence[str], inputs: list[Input], output: Path, name: Callable[[Path], Path]
) -> dict[str, Path]:
    """By the input's path. `paths` are those on the command line, and `name` names a file in a folder."""
    if len(paths) == 1 and not os.path.isdir(paths[0]) and not output.is_dir():
        return {paths[0]: output}
    if output.exists() and not output.is_dir():
        raise InputError("with several inputs, -o must be a folder", str(output))
    writers: dict[Path, str] = {}
    for one in inputs:
        target = output / name(one.relative)
        if writers.setdefault(target, one.path) != one.path:
            raise InputError(f"both {writers[target]} and {one.path} would be written here", str(target))
    return {path: target for target, path in writers.items()}

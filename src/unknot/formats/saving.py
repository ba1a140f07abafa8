"""Writing problems in the format that a path names."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from unknot.core.costs import Units
from unknot.core.errors import InputError
from unknot.formats.format import WriteOptions, Written
from unknot.formats.output import Outputs, write_file
from unknot.formats.registry import writers
from unknot.formats.source import suffix_of
from unknot.qualitative.model.network import Network
from unknot.weighted.model.cost_network import CostNetwork


def _choices(weighted: bool) -> str:
    *others, last = writers(weighted)
    return f"{', '.join(others)} or {last}"


def encode(problems: Sequence[Any], suffix: str, rescale: bool = False) -> Written:
    weighted = not (problems and all(isinstance(problem, Network) for problem in problems))
    writer = writers(weighted).get(suffix)
    if weighted and not (writer and len(problems) == 1 and isinstance(problems[0], CostNetwork)):
        raise InputError(f"a cost network can be written as {_choices(weighted)}, one to a file")
    if writer is None:
        raise InputError(f"a network can be written as {_choices(weighted)}")
    return writer(problems, WriteOptions(rescale=rescale))


def _inputs(problem: Network | CostNetwork) -> Iterator[str]:
    yield from problem.provenance.files
    if isinstance(problem, Network):
        yield from problem.calculus.files


def write(problems: Any, path: str | os.PathLike[str], *, rescale: bool = False) -> Units:
    """Write a cost network, a network or a list of networks. Refuse where meaning would be lost.

    With `rescale`, .wcsp takes any costs, shifted and scaled. The result's `show` turns them back.
    """
    listed = problems if isinstance(problems, Sequence) else [problems]
    try:
        data, units = encode(listed, suffix_of(path), rescale)
    except InputError as error:
        raise InputError(error.cause, os.fspath(path)) from None
    Outputs([Path(path)]).refuse({file for problem in listed for file in _inputs(problem)})
    write_file(path, data)
    return units

"""Writing problems in the format that a path names."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from unknot.core.costs import Units
from unknot.core.errors import InputError
from unknot.formats.output import Outputs, write_file
from unknot.formats.repaired import WRITTEN, new_file
from unknot.formats.source import uncompressed_name
from unknot.formats.weighted.common.writing import write_cfn, write_wcsp
from unknot.qualitative.model.network import Network
from unknot.weighted.model.cost_network import CostNetwork


def encode(problems: Sequence[Any], suffix: str, rescale: bool = False) -> tuple[bytes, Units]:
    """The bytes of a file, and how its costs read in the problem's own units."""
    if problems and all(isinstance(problem, Network) for problem in problems):
        if suffix not in WRITTEN:
            raise InputError("a network can be written as .csv, .tsv, .xlsx or .csp")
        return new_file(problems, Path(f"network{suffix}")), Units()
    if len(problems) != 1 or not isinstance(problems[0], CostNetwork) or suffix not in (".wcsp", ".cfn"):
        raise InputError("a cost network can be written as .wcsp or .cfn, one to a file")
    return write_wcsp(problems[0], rescale) if suffix == ".wcsp" else (write_cfn(problems[0]), Units())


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
        data, units = encode(listed, uncompressed_name(path).suffix.lower(), rescale)
    except InputError as error:
        raise InputError(error.cause, os.fspath(path)) from None
    Outputs([Path(path)]).refuse({file for problem in listed for file in _inputs(problem)})
    write_file(path, data)
    return units

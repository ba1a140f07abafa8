"""Choosing a reader. A format is one module with `read(source, options) -> Document`, and one line here."""

import os
import warnings
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from unknot.core.errors import InputError, quoted
from unknot.formats.document import Document, ReadOptions
from unknot.formats.source import Source

if TYPE_CHECKING:
    from unknot.qualitative.network import Network
    from unknot.weighted.model import CostNetwork


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...]
    weighted: bool = False


FORMATS = {
    "wcsp": Format("costs.wcsp", (".wcsp",), weighted=True),
    "cfn": Format("costs.cfn", (".cfn",), weighted=True),
    "uai": Format("costs.uai", (".uai",), weighted=True),
    "lg": Format("costs.uai", (".lg",), weighted=True),
    "wcnf": Format("costs.wcnf", (".wcnf", ".cnf"), weighted=True),
}


def format_of(source: Source) -> str:
    for name, known in FORMATS.items():
        if source.suffix in known.suffixes:
            return name
    raise source.error(f"cannot tell the format: give --format, one of {', '.join(FORMATS)}")


def wanted_in_folder(source: Source, options: ReadOptions, weighted: bool) -> bool:
    """Whether a file that the user did not name holds problems of this kind, rather than a licence or notes."""
    try:
        return FORMATS[format_of(source)].weighted == weighted
    except InputError:
        return False


def read_document(source: Source, options: ReadOptions) -> Document:
    name = (options.format or format_of(source)).lower()
    if name not in FORMATS:
        raise InputError(f"unknown format {quoted(name)}: use {', '.join(FORMATS)}")
    try:
        document: Document = import_module(f"unknot.formats.{FORMATS[name].module}").read(source, options)
    except InputError as error:
        raise InputError(error.cause, error.file or source.name, error.line) from None
    for problem in document.problems:
        problem.file = source.name
    return document


def read_all(path: str | os.PathLike[str], **options: str | None) -> list["Network | CostNetwork"]:
    """Every problem in a file. The options are `format`, `calculus` and `labels`."""
    document = read_document(Source.load(path), ReadOptions(**options))
    for warning in document.warnings:
        warnings.warn(warning, stacklevel=2)
    return list(document.problems)


def read(path: str | os.PathLike[str], **options: str | None) -> "Network | CostNetwork":
    """The one problem in a file. The options are those of `read_all`."""
    problems = read_all(path, **options)
    if len(problems) != 1:
        raise InputError(f"this file holds {len(problems)} problems: use unknot.read_all", os.fspath(path))
    return problems[0]

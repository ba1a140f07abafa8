"""From a file to its problems, in whatever format it is."""

import os
import warnings
from typing import TYPE_CHECKING, Any, cast

from unknot.core.errors import InputError
from unknot.core.result import LeftOut, Provenance
from unknot.formats.document import Document, ReadOptions
from unknot.formats.registry import by_name, format_of, network_formats
from unknot.formats.source import Source, watching_loads

if TYPE_CHECKING:
    from unknot.qualitative.model.network import Network
    from unknot.weighted.model.cost_network import CostNetwork

MAX_NETWORK_BYTES, MAX_LINES = 150_000_000, 4_000_000


def opened(source: Source) -> Source:
    """Of a workbook, the worksheet with the links."""
    if not source.is_workbook:
        return source
    from unknot.formats.qualitative.common.workbooks import as_table

    return as_table(source, *(columns for known in network_formats() for columns in known.layouts))


def _refuse_huge_network(source: Source) -> None:
    """Every format spends a line or a bracket on a link, so this bounds memory before any is used."""
    if len(source.data) > MAX_NETWORK_BYTES:
        raise source.error(f"the limit for a network is {MAX_NETWORK_BYTES:,} bytes, after unpacking")
    if max(map(source.data.count, b"\n\r(<[")) > MAX_LINES:
        raise source.error(f"the limit for a network is {MAX_LINES:,} lines, and as many brackets")


def _read(source: Source, options: ReadOptions, weighted_first: bool) -> Document:
    source = opened(source)
    format = by_name(options.format, weighted_first) if options.format else format_of(source, weighted_first)
    if not format.weighted:
        _refuse_huge_network(source)
    document = format.read(source, options)
    document.format = format
    if options.dates and not options.node_dates and not format.has_dates:
        raise InputError("dates are not read from this format: give them with --node-dates FILE")
    if options.node_dates:
        from unknot.formats.qualitative.common.node_dates import add_node_table

        add_node_table(document, options)
    if not format.weighted:
        _settle_axes(document, options.working_days)
    return document


def _settle_axes(document: Document, working_days: bool) -> None:
    """Mixed units are refused as the file is read."""
    from unknot.qualitative.model.axis import axis_of

    for network in cast("list[Network]", document.problems):
        network.working_days = working_days
        if (network.bounds or working_days) and axis_of(network).unit == 1 and working_days:
            document.warnings.append(
                f"{document.source.name}: --working-days found no date and no length of time"
            )


def read_document(source: Source, options: ReadOptions, weighted_first: bool = False) -> Document:
    """`weighted_first` is a hint that saves imports. A file of either kind is read."""
    try:
        with watching_loads() as loaded:
            document = _read(source, options, weighted_first)
    except InputError as error:
        raise InputError(error.cause, error.file or source.name, error.line) from None
    document.aids = loaded
    provenance = Provenance(tuple(one.path for one in (source, *loaded)), LeftOut.of(document.warnings))
    for problem in document.problems:
        problem.file, problem.provenance = source.name, provenance
    return document


def read_all(path: str | os.PathLike[str], **options: Any) -> list["Network | CostNetwork"]:
    """Every problem in a file. The options are `format`, `calculus`, `labels`, `dates`, `node_dates` and
    `working_days`.
    """
    document = read_document(Source.load(path), ReadOptions(**options))
    for warning in document.warnings:
        warnings.warn(warning, stacklevel=2)
    return list(document.problems)


def read(path: str | os.PathLike[str], **options: Any) -> "Network | CostNetwork":
    """The one problem in a file. The options are those of `read_all`."""
    problems = read_all(path, **options)
    if len(problems) != 1:
        raise InputError(f"this file holds {len(problems)} problems: use unknot.read_all", os.fspath(path))
    return problems[0]

"""Choosing a reader. A format is one module with `read(source, options) -> Document`, and one line here."""

import os
import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from unknot.core.errors import InputError, quoted
from unknot.core.result import LeftOut, Provenance
from unknot.formats.document import Document, ReadOptions
from unknot.formats.qualitative.common.workbooks import as_table
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.formats.sniffing import LAYOUTS, sniff
from unknot.formats.source import Source, watching_loads

if TYPE_CHECKING:
    from unknot.qualitative.model.network import Network
    from unknot.weighted.model.cost_network import CostNetwork

MAX_NETWORK_BYTES, MAX_LINES = 150_000_000, 4_000_000


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...]
    weighted: bool = False


FORMATS = {
    "table": Format("qualitative.table", (".csv", ".tsv", ".tab", ".xlsx")),
    "gqr": Format("qualitative.gqr", (".csp",)),
    "standoff": Format("qualitative.standoff", ()),
    "harris": Format("qualitative.harris.pairs", ()),
    "timeml": Format("qualitative.timeml", (".tml",)),
    "cat": Format("qualitative.cat", ()),
    "turtle": Format("qualitative.turtle.triples", (".ttl", ".nt")),
    "sparq": Format("qualitative.sparq", (".sparq",)),
    "qualreas": Format("qualitative.qualreas", ()),
    "wcsp": Format("weighted.wcsp.reader", (".wcsp",), weighted=True),
    "cfn": Format("weighted.cfn.reader", (".cfn",), weighted=True),
    "uai": Format("weighted.uai", (".uai",), weighted=True),
    "lg": Format("weighted.uai", (".lg",), weighted=True),
    "wcnf": Format("weighted.wcnf", (".wcnf", ".cnf"), weighted=True),
}
_OTHER_NAMES = {
    "csv": "table", "tsv": "table", "csp": "gqr", "tbdense": "standoff", "tddiscourse": "standoff",
    "matres": "standoff", "tml": "timeml", "ttl": "turtle", "owltime": "turtle", "geosparql": "turtle",
    "xlsx": "table", "lst": "harris",
}  # fmt: skip


def by_suffix(source: Source) -> str | None:
    return next((name for name, known in FORMATS.items() if source.suffix in known.suffixes), None)


def recognised(source: Source) -> str | None:
    """Several formats are saved as .csv, and so are tables that hold no links."""
    named = by_suffix(source)
    return named if named not in (None, "table") else sniff(source)


def format_of(source: Source) -> str:
    if name := recognised(source) or by_suffix(source):
        return name
    if not source.data.strip():
        raise source.error("the file is empty")
    if source.suffix in (".xls", ".xlsb", ".ods"):
        raise source.error(f"{source.suffix} is not read: save the sheet as .xlsx or .csv")
    raise source.error(f"cannot tell the format: give --format, one of {', '.join(FORMATS)}")


def format_named(name: str) -> str:
    name = name.lower().replace("-", "")
    if (name := _OTHER_NAMES.get(name, name)) not in FORMATS:
        raise InputError(f"unknown format {quoted(name)}: use {', '.join(FORMATS)}")
    return name


def opened(source: Source) -> Source:
    """Of a workbook, the worksheet with the links."""
    return as_table(source, *(columns for layouts in LAYOUTS.values() for columns in layouts))


def _refuse_huge_network(source: Source) -> None:
    """Every format spends a line or a bracket on a link, so this bounds memory before any is used."""
    if len(source.data) > MAX_NETWORK_BYTES:
        raise source.error(f"the limit for a network is {MAX_NETWORK_BYTES:,} bytes, after unpacking")
    if max(map(source.data.count, b"\n\r(<[")) > MAX_LINES:
        raise source.error(f"the limit for a network is {MAX_LINES:,} lines, and as many brackets")


def _read(source: Source, options: ReadOptions) -> Document:
    source = opened(source)
    name = format_named(options.format) if options.format else format_of(source)
    if not FORMATS[name].weighted:
        _refuse_huge_network(source)
    document: Document = import_module(f"unknot.formats.{FORMATS[name].module}").read(source, options)
    document.format = name
    if options.dates and not options.node_dates and name not in ("table", "timeml", "cat"):
        raise InputError("dates are not read from this format: give them with --node-dates FILE")
    if not isinstance(document, NetworkDocument):
        if options.node_dates:
            raise InputError("dates apply only to qualitative networks")
        return document
    if options.dates or options.node_dates:
        import_module("unknot.formats.qualitative.common.node_dates").add_dates(document, options.node_dates)
    vocabularies = dict.fromkeys(network.vocabulary for network in document.problems)
    document.warnings += [note for one in vocabularies if one for note in one.notes]
    return document


def read_document(source: Source, options: ReadOptions) -> Document:
    try:
        with watching_loads() as loaded:
            document = _read(source, options)
    except InputError as error:
        raise InputError(error.cause, error.file or source.name, error.line) from None
    document.aids = loaded
    provenance = Provenance(tuple(one.path for one in (source, *loaded)), LeftOut.of(document.warnings))
    for problem in document.problems:
        problem.file, problem.provenance = source.name, provenance
    return document


def read_all(path: str | os.PathLike[str], **options: Any) -> list["Network | CostNetwork"]:
    """Every problem in a file. The options are `format`, `calculus`, `labels`, `dates` and `node_dates`."""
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

"""What `-o` writes: the input itself, edited, or a new file where that cannot be."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from unknot.formats.document import ReadOptions
from unknot.formats.qualitative import gqr, table
from unknot.formats.qualitative.common.sheets import as_text, from_text, write_rows
from unknot.formats.qualitative.common.workbooks import Worksheet, edited_workbook, new_workbook, rows_of
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.formats.qualitative.edit.writeback import write_back
from unknot.formats.source import uncompressed_name
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import RepairResult

# The suffixes that can be written from scratch, each with the formats that it may also name.
_SHEETS = ("table", "standoff", "harris")
WRITTEN = {".csv": _SHEETS, ".tsv": _SHEETS, ".xlsx": (), ".csp": ("gqr",)}


def _suffix(target: Path) -> str:
    return uncompressed_name(target).suffix.lower()


def can_write(target: Path) -> bool:
    return _suffix(target) in WRITTEN


def _separator(target: Path) -> str:
    return "\t" if _suffix(target) == ".tsv" else ","


def new_file(networks: Sequence[Network], target: Path, as_labelled: bool = False) -> bytes:
    if _suffix(target) == ".csp":
        return gqr.write(networks)
    if _suffix(target) == ".xlsx":  # a cell has a type there, so text needs no apostrophe
        rows = table.rows_for(networks, as_labelled)
        return new_workbook([from_text(x) if isinstance(x, str) else x for x in row] for row in rows)
    return table.write(networks, _separator(target), as_labelled)


def _repaired(result: RepairResult, drop: bool) -> Network:
    network = result.network
    assert network is not None
    if not drop or result.labelling:
        return network
    kept, dropped = network.without_links(), {repair.index for repair in result.repairs}
    for node in network.nodes:
        kept.add_node(node)
    for index in range(len(network)):
        if index not in dropped:
            kept.add_copy(network, index)
    result.repairs[:] = [replace(repair, edit="removed") for repair in result.repairs]
    return kept


def as_new_file(results: Sequence[RepairResult], target: Path, drop: bool) -> bytes:
    is_labelling = all(len(result.labelling or ()) == len(result.network or ()) for result in results)
    return new_file([_repaired(result, drop) for result in results], target, is_labelling)


def _as_value(cell: str) -> str:
    return cell if re.fullmatch(r"-[\d.]+", cell) else as_text(cell)


def repaired_file(
    document: NetworkDocument, results: Sequence[RepairResult], target: Path, options: ReadOptions, drop: bool
) -> bytes:
    """Probabilities give way to one label for each pair, and another format's suffix asks for it."""
    source, formats = document.source, WRITTEN.get(_suffix(target), [document.format])
    stays_a_workbook = isinstance(source, Worksheet) and _suffix(target) == ".xlsx"
    if not (document.format in formats or stays_a_workbook) or any(result.labelling for result in results):
        return as_new_file(results, target, drop)
    data = write_back(document, [result.repairs for result in results], options, drop)
    if not isinstance(source, Worksheet):
        return data
    if _suffix(target) in (".csv", ".tsv"):
        return write_rows((list(map(_as_value, row)) for row in rows_of(data)), _separator(target))
    return edited_workbook(source, data)

"""What `-o` writes: the input itself, edited, or a new file where that cannot be."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from unknot.formats.document import ReadOptions
from unknot.formats.networks import gqr, table
from unknot.formats.networks.editing import NetworkDocument
from unknot.formats.networks.writeback import write_back
from unknot.formats.source import uncompressed_name
from unknot.qualitative.network import Network
from unknot.qualitative.results import RepairResult

# The suffixes that can be written from scratch, each with the formats that it may also name.
_SHEETS = ("table", "standoff", "harris")
_WRITTEN = {".csv": _SHEETS, ".tsv": _SHEETS, ".csp": ("gqr",)}


def can_write(target: Path) -> bool:
    return uncompressed_name(target).suffix.lower() in _WRITTEN


def new_file(networks: Sequence[Network], target: Path, as_labelled: bool = False) -> bytes:
    suffix = uncompressed_name(target).suffix.lower()
    return (
        gqr.write(networks)
        if suffix == ".csp"
        else table.write(networks, ",\t"[suffix == ".tsv"], as_labelled)
    )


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


def repaired_file(
    document: NetworkDocument, results: Sequence[RepairResult], target: Path, options: ReadOptions, drop: bool
) -> bytes:
    """Probabilities give way to one label for each pair, and another format's suffix asks for it."""
    formats = _WRITTEN.get(uncompressed_name(target).suffix.lower(), [document.format])
    if document.format not in formats or any(result.labelling for result in results):
        return as_new_file(results, target, drop)
    return write_back(document, [result.repairs for result in results], options, drop)

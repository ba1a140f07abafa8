"""What `-o` writes: the input itself, edited, or a new file where that cannot be."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from unknot.formats.document import ReadOptions
from unknot.formats.format import WriteOptions
from unknot.formats.qualitative.common.sheets import saved_worksheet
from unknot.formats.qualitative.common.workbooks import WORKBOOK_SUFFIX, Worksheet
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.formats.qualitative.edit.writeback import write_back
from unknot.formats.registry import writers
from unknot.formats.source import suffix_of
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import RepairResult


def can_write(target: Path) -> bool:
    return suffix_of(target) in writers(weighted=False)


def new_file(networks: Sequence[Network], target: Path, as_labelled: bool = False) -> bytes:
    """In the first format, the link table, unless the suffix names another."""
    known = writers(weighted=False)
    writer = known.get(suffix_of(target), next(iter(known.values())))
    return writer(networks, WriteOptions(as_labelled=as_labelled)).data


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
    source, suffix = document.source, suffix_of(target)
    stays_a_workbook = isinstance(source, Worksheet) and suffix == WORKBOOK_SUFFIX
    keeps_format = stays_a_workbook or suffix in document.format.edited_as or not can_write(target)
    if not keeps_format or any(result.labelling for result in results):
        return as_new_file(results, target, drop)
    data = write_back(document, [result.repairs for result in results], options, drop)
    return saved_worksheet(source, data, suffix) if isinstance(source, Worksheet) else data

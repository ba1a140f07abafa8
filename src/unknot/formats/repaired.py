"""What `-o` writes: the input itself, edited, or a new file where that cannot be."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from unknot.core.errors import InputError
from unknot.formats.document import ReadOptions
from unknot.formats.format import WriteOptions
from unknot.formats.qualitative.common.sheets import saved_worksheet
from unknot.formats.qualitative.common.workbooks import WORKBOOK_SUFFIX, Worksheet
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.formats.qualitative.edit.writeback import WriteBack
from unknot.formats.registry import writers
from unknot.formats.source import STANDARD_INPUT, Source, suffix_of, uncompressed_name
from unknot.qualitative.model.comparisons import ReduceResult
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import Repair, RepairResult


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
    result.repairs[:] = [replace(repair, edit="removed") for repair in result.repairs]
    return network.without({repair.index for repair in result.repairs})


def as_new_file(results: Sequence[RepairResult], target: Path, drop: bool) -> bytes:
    is_labelling = all(len(result.labelling or ()) == len(result.network or ()) for result in results)
    return new_file([_repaired(result, drop) for result in results], target, is_labelling)


def _saved(source: Source, data: bytes, suffix: str) -> bytes:
    return saved_worksheet(source, data, suffix) if isinstance(source, Worksheet) else data


def _keeps_format(document: NetworkDocument, target: Path) -> bool:
    """Another format's suffix asks for that."""
    suffix = suffix_of(target)
    stays_a_workbook = isinstance(document.source, Worksheet) and suffix == WORKBOOK_SUFFIX
    return stays_a_workbook or suffix in document.format.edited_as or not can_write(target)


def repaired_files(
    document: NetworkDocument, results: Sequence[RepairResult], target: Path, options: ReadOptions, drop: bool
) -> dict[Path, bytes]:
    """Probabilities give way to one label for each pair."""
    if not _keeps_format(document, target) or any(result.labelling for result in results):
        return {target: as_new_file(results, target, drop)}
    return _edited_files(document, [result.repairs for result in results], target, options, drop)


def reduced_files(
    document: NetworkDocument, results: Sequence[ReduceResult], target: Path, options: ReadOptions
) -> dict[Path, bytes]:
    if not _keeps_format(document, target):
        return {target: new_file([result.network for result in results], target)}
    removals = [[Repair(**vars(link), now="") for link in result.dropped] for result in results]
    return _edited_files(document, removals, target, options, drop=True)


def _edited_files(
    document: NetworkDocument, repairs: Sequence[list[Repair]], target: Path, options: ReadOptions, drop: bool
) -> dict[Path, bytes]:
    """A table of nodes with a repair in it is written beside the target, under both their names."""
    source, suffix = document.source, suffix_of(target)
    if suffix == ".ru" and suffix not in document.rewritten:
        raise InputError("only a repair of RDF can be written as a SPARQL Update", str(target))
    editing = WriteBack(document, repairs, options, drop)
    data = editing.file() if suffix not in document.rewritten else document.rewritten[suffix](editing.changes)
    files = {target: _saved(source, data, suffix)}
    if document.companion and (table := editing.table_of_nodes()) is not None:
        own = document.companion.source
        name = "nodes.csv" if own.name == STANDARD_INPUT else Path(own.name).name
        files[target.with_name(f"{uncompressed_name(target).stem}.{name}")] = _saved(own, table, own.suffix)
    return files

"""The link table: a header, and one link on each row."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

from unknot.formats.document import ReadOptions
from unknot.formats.format import Format, WriteOptions, Written
from unknot.formats.qualitative.common.headers import LINKS, find_header
from unknot.formats.qualitative.common.link_rows import read_sheet
from unknot.formats.qualitative.common.resemblance import is_like_a_link_table
from unknot.formats.qualitative.common.sheets import TEXT_SHEETS, Sheet, as_text, from_text, write_rows
from unknot.formats.qualitative.common.table_cells import NUMBER_COLUMNS, extent_cells, number_cells
from unknot.formats.qualitative.common.workbooks import WORKBOOK_SUFFIX, new_workbook
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.formats.source import Source
from unknot.qualitative.calculi.vocabulary import ANYTHING, NOTHING
from unknot.qualitative.model.axis import axis_of
from unknot.qualitative.model.bounds import NODE_FACTS
from unknot.qualitative.model.network import Network


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    return read_sheet(Sheet(source, LINKS), options)


def _with_numbers(network: Network, name: str, columns: dict[str, list[object]]) -> dict[str, list[object]]:
    """A fact about a node has a row to itself, with no relation and no target."""
    axis, extents = axis_of(network), list(extent_cells(network))
    size = len(network) + len(extents)
    columns = defaultdict(
        lambda: [""] * size, {one: cells + [""] * len(extents) for one, cells in columns.items()}
    )
    for link in map(network.link, network.bounds):
        cells = {
            one: as_text(cell) if isinstance(cell, str) and not cell[-1].isdigit() else cell
            for one, cell in number_cells(link, axis).items()
        }
        if link.is_of_a_node:
            cells |= {"relation": "", "target": "", "weight": "" if link.hard else link.weight}
        elif network.relations[link.index] == network.calculus.universal:
            cells["relation"] = link.relations[0]
        for column, cell in cells.items():
            columns[column][link.index] = cell
    for row, (node, column) in enumerate(extents, len(network)):
        columns["network"][row], columns["source"][row], columns[column][row] = (
            as_text(name),
            as_text(node),
            0,
        )
    return dict(columns)


def _columns(network: Network, name: str, as_labelled: bool) -> dict[str, list[object]]:
    calculus, nodes = network.calculus, [as_text(node) for node in network.nodes]
    own = network.labels if as_labelled else {}

    @cache
    def label(relation: int) -> str:
        return (
            ANYTHING
            if relation == calculus.universal
            else as_text("|".join(calculus.names(relation)) or NOTHING)
        )

    columns: dict[str, list[object]] = {
        "network": [as_text(name)] * len(network),
        "id": [as_text(id or "") for id in network.ids],
        "source": [nodes[node] for node in network.sources],
        "relation": [
            as_text(own.get(k, "")) or label(relation) for k, relation in enumerate(network.relations)
        ],
        "target": [nodes[node] for node in network.targets],
        "weight": list(network.weights),
        "hard": ["yes" * hard for hard in network.hard],
        "origin": [as_text(network.origins.get(index, "")) for index in range(len(network))],
    }
    return _with_numbers(network, name, columns) if network.is_metric else columns


def _rows(networks: Sequence[Network], as_labelled: bool) -> list[Sequence[object]]:
    """A table with only the columns that these networks need. A node with no link gets a row to itself.

    Relations go by their names in the calculus, unless the labels that were read are asked for.
    """
    needed = {
        "network": len(networks) > 1,
        "id": any(any(network.ids) for network in networks),
        "source": True,
        "relation": True,
        "target": True,
        "weight": any(weight != 1 for network in networks for weight in network.weights),
        "hard": any(any(network.hard) for network in networks),
        "origin": any(network.origins for network in networks),
    }
    names = [network.name for network in networks]
    if len(set(names)) < len(names) or not all(names):
        names = [f"{name} {number}".strip() for number, name in enumerate(names, 1)]
    tables = [_columns(network, name, as_labelled) for network, name in zip(networks, names)]
    needed |= {column: any(column in columns for columns in tables) for column in NUMBER_COLUMNS}
    if any(needed[column] for column in NODE_FACTS):
        # An empty weight makes such a fact hard, and starts and ends count only beside another column.
        needed["weight"], needed["duration"] = True, True
    header = [column for column, is_needed in needed.items() if is_needed]
    rows: list[Sequence[object]] = [header]
    for network, name, columns in zip(networks, names, tables):
        rows += zip(*(columns.get(column) or [""] * len(columns["source"]) for column in header))
        for node in sorted(set(range(len(network.nodes))).difference(network.sources, network.targets)):
            cells = {"network": as_text(name), "source": as_text(network.nodes[node])}
            rows.append([cells.get(column, "") for column in header])
    return rows


def _write_text(separator: str, networks: Sequence[Network], options: WriteOptions) -> Written:
    return Written(write_rows(_rows(networks, options.as_labelled), separator))


def _write_workbook(networks: Sequence[Network], options: WriteOptions) -> Written:
    """A cell has a type there, so text needs no apostrophe."""
    rows = _rows(networks, options.as_labelled)
    return Written(new_workbook([from_text(x) if isinstance(x, str) else x for x in row] for row in rows))


FORMAT = Format(
    name="table",
    read=read,
    other_names=("csv", "tsv", "xlsx"),
    has_dates=True,
    suffixes=(".csv", ".tsv", ".tab", WORKBOOK_SUFFIX),
    shares_suffixes=True,
    sniff=lambda head: find_header(head, LINKS),
    layouts=(LINKS,),
    resembles=is_like_a_link_table,
    advice=dict.fromkeys((".xls", ".xlsb", ".ods"), "save the sheet as .xlsx or .csv"),
    writers={
        **{suffix: partial(_write_text, separator) for suffix, separator in TEXT_SHEETS.items()},
        WORKBOOK_SUFFIX: _write_workbook,
    },
    edited_as=tuple(TEXT_SHEETS),
)

"""`--node-dates`: a table of nodes that goes with a network in any format."""

from collections.abc import Sequence
from functools import partial

from unknot.core.errors import InputError, quoted
from unknot.formats.document import Document, ReadOptions
from unknot.formats.qualitative.common.cell_values import EMPTY
from unknot.formats.qualitative.common.headers import NODES
from unknot.formats.qualitative.common.names import likeness, listed
from unknot.formats.qualitative.common.node_facts import NodeRow, fact_columns
from unknot.formats.qualitative.common.node_table import NodeTable
from unknot.formats.qualitative.common.sheets import Sheet
from unknot.formats.qualitative.edit.spans import Companion, NetworkDocument
from unknot.formats.source import Source
from unknot.qualitative.model.network import Network


def _unmatched(table: NodeTable, file: str, networks: Sequence[Network]) -> list[str]:
    """One table may serve many files, so a row for no node is no fault, unless it looks like a slip."""
    sheet, unknown = table.sheet, []
    places = [sheet.at[column] for column in fact_columns(sheet.at)]
    for name, rows in table.rows.items():
        nodes = {node for network in networks if name in ("", network.name) for node in network.nodes}
        strays = [
            row for row in rows if row.node not in nodes and any(row.cells[at] not in EMPTY for at in places)
        ]
        undated = (
            {likeness(node): node for node in nodes.difference(row.node for row in rows)} if strays else {}
        )
        for row in strays:
            if not row.node:
                raise sheet.source.error("this row has numbers or dates, but no node", row.line)
            if meant := undated.get(likeness(row.node)):
                raise sheet.source.error(
                    f"{file} has no node {quoted(row.node)}, but it has {quoted(meant)}", row.line
                )
            unknown.append(row.node)
    return (
        [f"{sheet.source.name}: {file} has no node for the dates of {listed(unknown, 30)}"] if unknown else []
    )


def _rows_for(table: NodeTable, network: Network) -> list[NodeRow]:
    """A task list has links of its own, and so brings all its nodes."""
    rows = [row for name in dict.fromkeys(("", network.name)) for row in table.rows.get(name, ())]
    return rows if "predecessors" in table.sheet.at else [row for row in rows if row.node in network.numbers]


def _add(source: Source, networks: Sequence[Network]) -> NodeTable:
    table = NodeTable(Sheet(source, NODES), source.name)
    for network in networks:
        if network.calculus.signs is not None:
            table.add_to(network, _rows_for(table, network))
    return table


def add_node_table(document: Document, options: ReadOptions) -> None:
    if not isinstance(document, NetworkDocument):
        raise InputError("dates apply only to qualitative networks")
    networks, given = document.problems, options.node_dates
    if all(network.calculus.signs is None for network in networks):
        raise InputError(f"dates need intervals or points, not the calculus {networks[0].calculus.name}")
    assert given is not None
    table = _add(given if isinstance(given, Source) else Source.load(given), networks)
    document.warnings[:0] = [
        *_unmatched(table, document.source.name, networks),
        *table.warnings(options.working_days),
    ]
    document.companion = Companion(table.sheet.source, partial(table.edited, networks), _add)

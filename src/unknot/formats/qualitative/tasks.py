"""A task list, as planning programs export it: a row for each task, with its dates and its predecessors."""

from functools import partial

from unknot.formats.document import ReadOptions
from unknot.formats.format import Format
from unknot.formats.qualitative.common.headers import TASKS, find_header
from unknot.formats.qualitative.common.node_table import NodeTable
from unknot.formats.qualitative.common.sheets import TEXT_SHEETS, Sheet
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.formats.source import Source
from unknot.qualitative.calculi.schemes import vocabulary_named
from unknot.qualitative.model.network import Network


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    table = NodeTable(Sheet(source, TASKS), None)
    if "" in table.rows and len(table.rows) > 1:
        raise source.error(
            "the column `network` is empty on some rows: fill it in on all", table.rows[""][0].line
        )
    networks = []
    for name, rows in table.rows.items() or [("", [])]:
        networks.append(network := Network(name=name or source.stem))
        network.vocabulary = vocabulary_named("allen")
        table.add_to(network, rows)
    return NetworkDocument(
        table.sheet.source,
        problems=networks,
        warnings=table.warnings(options.working_days),
        edited=partial(table.edited, networks),
    )


FORMAT = Format(
    name="tasks",
    read=read,
    has_dates=True,
    sniff=lambda head: find_header(head, TASKS),
    layouts=(TASKS,),
    edited_as=tuple(TEXT_SHEETS),
)

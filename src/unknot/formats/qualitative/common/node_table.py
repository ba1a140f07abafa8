"""A table with a row for each node. With a column of predecessors, it is a task list."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter

from unknot.core.costs import Number
from unknot.core.errors import quoted
from unknot.formats.qualitative.common.cell_values import EMPTY
from unknot.formats.qualitative.common.lags import ITEM, Predecessor, predecessor, unknown_predecessor
from unknot.formats.qualitative.common.node_facts import NodeFacts, NodeRow, fact_columns
from unknot.formats.qualitative.common.row_weights import RowWeights
from unknot.formats.qualitative.common.sheets import Sheet, as_text, from_text
from unknot.formats.qualitative.edit.spans import Change, Changes, Edit, with_edits
from unknot.qualitative.model.bounds import OF_NODES, Bound
from unknot.qualitative.model.network import LinkRow, Mention, Network


class NodeTable:
    def __init__(self, sheet: Sheet, file: str | None) -> None:
        """`file` is its name, if it goes with a network from another file."""
        self.sheet, self._file, weights = sheet, file, RowWeights(sheet)
        self.rows: dict[str, list[NodeRow]] = {}  # by network
        self._is_hard = set[int]()  # lines
        self._first_items = dict[tuple[int, int], int]()  # by network and line, its first predecessor
        pick = itemgetter(*(sheet.at.get(column, -1) for column in ("network", "node", "weight", "hard")))
        for line, cells in sheet.rows():
            name, node, weight, hard = pick(cells)
            cost: Number = math.inf if weight in EMPTY else weights.weight(weight, line)
            if (hard and weights.is_hard(hard, line)) or (cost == math.inf and weight not in EMPTY):
                cost = math.inf
                self._is_hard.add(line)
            self.rows.setdefault(name, []).append(NodeRow(line, from_text(node), cells, cost))
        self.rows = {from_text(name): rows for name, rows in self.rows.items()}
        self.facts = NodeFacts(
            sheet, fact_columns(sheet.at), [row for rows in self.rows.values() for row in rows], file
        )

    def _ids(self, rows: Sequence[NodeRow]) -> dict[str, str]:
        """The node that each id stands for."""
        at, title = self.sheet.at.get("id", self.sheet.at["node"]), self.sheet.at.get("title", -1)
        nodes, titles = dict[str, str](), dict[str, str]()
        for row in (row for row in rows if row.cells[at]):
            id, name = from_text(row.cells[at]), row.cells[title]
            if nodes.setdefault(id, row.node) != row.node or (name and titles.setdefault(id, name) != name):
                raise self.sheet.source.error(f"an earlier row has the id {quoted(id)} too", row.line)
        # In a column with gaps, pandas and spreadsheets write 3 as 3.0.
        twins = {
            id.removesuffix(".0") if id.endswith(".0") else f"{id}.0": node
            for id, node in nodes.items()
            if id[:1].isdigit()
        }
        return twins | nodes

    def _add_predecessors(self, network: Network, rows: Sequence[NodeRow]) -> None:
        """A link costs 1 unless its row has a weight."""
        at, nodes, bounds = self.sheet.at["predecessors"], self._ids(rows), dict[tuple[str, str], Bound]()
        added, first = list[LinkRow](), len(network)
        for line, node, cells, weight, *_ in rows:
            items = ITEM.findall(cells[at]) if cells[at] not in EMPTY else []
            if items and not node:
                raise self.sheet.source.error("this row has predecessors, but no id", line)
            cost, is_hard = 1 if weight == math.inf else weight, line in self._is_hard
            self._first_items[id(network), line] = first + len(added)
            for item in items:
                if (found := predecessor(item, nodes)) is None:
                    raise self.sheet.source.error(unknown_predecessor(item), line)
                other, kind, lag = found
                if (bound := bounds.get((kind, lag))) is None:
                    least = (
                        self.facts.values.length(lag.removeprefix("+"), "predecessors", line) if lag else 0
                    )
                    bound = bounds[kind, lag] = Bound(kind, least, None, file=self._file)
                added.append(
                    (nodes[other], node, cost, is_hard, f"{nodes[other]} {kind} {node}", line, "", "", bound)
                )
        network.add_rows(added)

    def add_to(self, network: Network, rows: Sequence[NodeRow]) -> None:
        title = self.sheet.at.get("title")
        for row in rows:
            if row.node:
                network.add_node(row.node)
                if title is not None and row.cells[title]:
                    network.mentions[row.node] = Mention(from_text(row.cells[title]))
        if "predecessors" in self.sheet.at:
            self._add_predecessors(network, rows)
        self.facts.add(network, rows)

    def _rewritten(self, item: str, change: Change, ids: Mapping[str, str]) -> str:
        if not isinstance(change, Bound) or change.least is None:
            return ""
        old = predecessor(item, ids)
        assert isinstance(old, Predecessor)
        # A comma would end the item.
        lag = from_text(self.facts.values.text(change.least, old.lag)).replace(",", ".")
        return f"{old.id}{old.kind}{'+' * (lag[0] != '-')}{lag}"

    def _edits(self, network: Network, changed: Mapping[int, Change]) -> Iterator[Edit]:
        by_line: dict[int, dict[int, Change]] = {}
        for index, change in changed.items():
            if network.bounds[index].kind in OF_NODES:
                yield from self.facts.edits(network, index, change)
            else:
                line = network.lines[index] or 0
                by_line.setdefault(line, {})[index - self._first_items[id(network), line]] = change
        rows = [row for name in {"", network.name} for row in self.rows.get(name, ())] if by_line else []
        ids = self._ids(rows)
        for row in rows:
            if changes := by_line.get(row.line):
                old, text = (
                    self.sheet.cell(row.line, "predecessors"),
                    row.cells[self.sheet.at["predecessors"]],
                )
                items = [
                    self._rewritten(item, changes[k], ids) if k in changes else item
                    for k, item in enumerate(ITEM.findall(text))
                ]
                separator = next((one for one in ("; ", ";", ", ") if one in text), ",")
                yield old._replace(
                    text=self.sheet.spelt(as_text(separator.join(filter(None, items))), old.text)
                )

    def edited(self, networks: Sequence[Network], changes: Changes) -> bytes:
        edits = {edit for pair in zip(networks, changes) for edit in self._edits(*pair)}
        if len({edit.start for edit in edits}) < len(edits):
            raise self.sheet.source.error(
                "two networks need different values in one cell: add a column `network`"
            )
        return with_edits(self.sheet.source, edits)

    def warnings(self, working_days: bool) -> list[str]:
        return [*self.sheet.left_out(self.sheet.at.values()), *self.facts.warnings(working_days)]

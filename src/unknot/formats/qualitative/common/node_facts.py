"""The columns that say when a row's node starts and ends, and how long it lasts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from unknot.core.costs import Number
from unknot.core.errors import InputError
from unknot.formats.qualitative.common.cell_values import EMPTY, CellValues
from unknot.formats.qualitative.common.sheets import Sheet
from unknot.formats.qualitative.edit.spans import Change, Edit
from unknot.qualitative.model.axis import DATES, Axis
from unknot.qualitative.model.bounds import (
    NODE_FACTS,
    PLACES,
    RANGES,
    Bound,
    allows_no_extent,
    node_bound,
    refuse_reversed,
)
from unknot.qualitative.model.network import LinkRow, Network
from unknot.qualitative.model.values import DAY, Date, Length, Value


class NodeRow(NamedTuple):
    line: int
    node: str
    cells: Sequence[str]
    weight: Number = math.inf
    id: str = ""  # of its fact, if it has just one
    is_link: bool = False


class _Facts(NamedTuple):
    bounds: list[tuple[str, Bound]]  # each with its column
    may_be_instant: bool


def _own(column: str) -> str:
    return column.removeprefix("target ")


def fits_only_working_days(rows: Sequence[dict[str, Value]]) -> bool:
    """Whether rows have a start, an end and a duration, which agree only if weekends do not count."""

    def agree(axis: Axis) -> bool:
        for row in rows:
            (a, b), (c, d), (least, most) = (
                axis.limits(node_bound(name, row[name])) for name in ("start", "end", "duration")
            )
            if c - b > most or d - a < least:  # type: ignore[operator]
                return False
        return True

    return not agree(Axis(DATES)) and agree(Axis(DATES, working_days=True))


class NodeFacts:
    """It adds each filled cell to a network as a fact, and remembers the cell for a repair."""

    def __init__(
        self, sheet: Sheet, columns: Sequence[str], rows: Sequence[NodeRow], file: str | None = None
    ) -> None:
        """`rows` are all the sheet's. `file` is its name, if it is not the network's own."""
        self.sheet, self.values, self._columns = (
            sheet,
            CellValues(sheet),
            [(one, sheet.at[one]) for one in columns],
        )
        lines: dict[str, dict[str, int]] = {}
        for column, at in self._columns:
            lines[column] = {row.cells[at]: row.line for row in reversed(rows)}
            lines[column] = {
                cell: line for cell, line in reversed(lines[column].items()) if cell not in EMPTY
            }
        found = self.values.places({one: lines[one] for one in columns if NODE_FACTS[_own(one)][0] in PLACES})
        self._bounds: dict[str, dict[str, tuple[Value, Bound]]] = {}
        for column, cells in lines.items():
            self._bounds[column] = {}
            for cell, line in cells.items():
                value = found[column][cell] if column in found else self.values.length(cell, column, line)
                try:
                    self._bounds[column][cell] = value, node_bound(_own(column), value, file)
                except InputError as error:
                    raise sheet.source.error(error.cause, line) from None
        self._cells: dict[tuple[int, int], list[tuple[int, str]]] = {}  # by network and link, where repeated
        self._column_of: dict[tuple[int, int], str] = {}  # where that is not the bound's own
        self._dated_rows: list[dict[str, Value]] = []
        self._has_lost_ends = False

    def _facts(self, columns: Sequence[str], cells: Sequence[str], line: int) -> _Facts:
        values, bounds = {}, []
        for column, cell in zip(columns, cells):
            if known := self._bounds[column].get(cell):
                values[known[1].column] = known[0]
                bounds.append((column, known[1]))
        for names in RANGES if len(values) > 1 else ():
            try:
                refuse_reversed(values.get(names[0]), values.get(names[1]), names)
            except InputError as error:
                raise self.sheet.source.error(error.cause, line) from None
        if "duration" in values and all(isinstance(values.get(name), Date) for name in PLACES):
            self._dated_rows.append(values)
        return _Facts(bounds, allows_no_extent(values))

    def _by_row(
        self, rows: Sequence[NodeRow], of_target: bool, is_point: bool
    ) -> Iterator[tuple[NodeRow, _Facts]]:
        columns = [column for column, _ in self._columns if (column != _own(column)) == of_target]
        pick, known = itemgetter(-1, *(self.sheet.at[column] for column in columns)), dict[object, _Facts]()
        for row in rows if columns else ():
            if (facts := known.get(cells := pick(row.cells))) is None:
                facts = self._facts(columns, cells[1:], row.line)
                starts = [one for one in facts.bounds if one[1].kind == "start"] if is_point else facts.bounds
                self._has_lost_ends |= len(starts) < len(facts.bounds)
                facts = known[cells] = facts._replace(bounds=starts)
            if facts.bounds and not row.node:
                cause = f"this row has numbers or dates, but no {'target' if of_target else 'node'}"
                raise self.sheet.source.error(cause, row.line)
            yield row, facts

    def add(self, network: Network, rows: Sequence[NodeRow], of_target: bool = False) -> None:
        """A link's weight is not that of a start or an end on its row. A fact on several links is one."""
        added, seen, first = list[LinkRow](), dict[tuple[str, int], int](), len(network)
        for (line, node, _, weight, own_id, is_link), (bounds, may_be_instant) in self._by_row(
            rows, of_target, network.calculus.name == "point"
        ):
            for column, bound in bounds:
                cost = math.inf if is_link and bound.column in PLACES else weight
                at = seen.setdefault((node, id(bound)), len(added)) if is_link else len(added)
                if at < len(added):
                    self._cells.setdefault((id(network), first + at), []).append((line, column))
                    if cost > added[at][2]:
                        added[at] = (node, node, cost, *added[at][3:])
                    continue
                if of_target:
                    self._column_of[id(network), first + at] = column
                added.append(
                    (
                        node,
                        node,
                        cost,
                        False,
                        own_id if own_id and len(bounds) == 1 else None,
                        line,
                        "",
                        "",
                        bound,
                    )
                )
            if may_be_instant:
                network.has_extent[node] = False
        network.add_rows(added)

    def warnings(self, working_days: bool) -> Iterator[str]:
        file = self.sheet.source.name
        if self._has_lost_ends:
            yield f"{file}: points have no ends and no durations, so those were not read"
        if not working_days and fits_only_working_days(self._dated_rows):
            yield f"{file}: the durations fit their dates only from Monday to Friday: give --working-days"
        values = (value for cells in self._bounds.values() for value, _ in cells.values())
        if working_days and any(map(_has_hours, values)):
            yield f"{file}: beside hours or a time of day, a working day has 24 hours and not 8"

    def edits(self, network: Network, index: int, change: Change) -> Iterator[Edit]:
        """A fact that is dropped leaves its cells empty."""
        bound = network.bounds[index]
        own = network.lines[index] or 0, self._column_of.get((id(network), index), bound.column)
        for line, column in (own, *self._cells.get((id(network), index), ())):
            old, new = self.sheet.cell(line, column), None
            if isinstance(change, Bound):
                new = change.greatest if change.least is None else change.least
            text = "" if new is None else self.values.text(new, old.text.strip('"'))
            yield old._replace(text=self.sheet.spelt(text, old.text))


def _has_hours(value: Value) -> bool:
    return (isinstance(value, Length) and value.seconds % DAY != 0) or (
        isinstance(value, Date) and value.first == value.last
    )


def fact_columns(at: Mapping[str, int]) -> list[str]:
    return [column for column in at if _own(column) in NODE_FACTS]

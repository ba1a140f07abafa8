"""Precedences and lags: in the columns of a link table, and in a task list's `predecessors`."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import count, repeat
from typing import NamedTuple

from unknot.core.errors import InputError, quoted
from unknot.formats.qualitative.common.cell_values import EMPTY, CellValues
from unknot.formats.qualitative.common.sheets import Sheet, from_text
from unknot.formats.qualitative.edit.spans import Edit, line_starts
from unknot.qualitative.model.bounds import Bound, lag_bound
from unknot.qualitative.model.network import Network

LAG_COLUMNS = ("lag", "max_lag")
ITEM = re.compile(r"[^,;\s][^,;]*")
_USUAL = re.compile(r"(\w+)(FS|SS|FF|SF)([+-]\d+ ?[a-z]*)")  # for speed
_AFTER_ID = re.compile(r"\s*(FS|SS|FF|SF)?\s*(?:([+-])\s*(.+))?", re.IGNORECASE)


def add_lags(
    values: CellValues, network: Network, kinds: Mapping[int, str], lags: Sequence[tuple[str, ...]]
) -> None:
    """`kinds` has the links that are precedences, and `lags` the two cells of each link."""
    if not (kinds or lags):
        return
    known: dict[object, Bound | None] = {}
    for index, key in enumerate(zip(network.relations, map(kinds.get, count()), lags or repeat(("", "")))):
        if (bound := known.get(key)) is None and key not in known:
            line, cells = network.lines[index] or 0, zip(LAG_COLUMNS, key[2])
            limits = [None if cell in EMPTY else values.length(cell, column, line) for column, cell in cells]
            try:
                bound = known[key] = lag_bound(network.calculus, *key[:2], *limits)
            except InputError as error:
                raise InputError(error.cause, line=line) from None
        if bound:
            network.bounds[index] = bound


def lag_edits(sheet: Sheet, values: CellValues, line: int, old: Bound, new: Bound | None) -> Iterator[Edit]:
    """With no new bound, the cells are emptied."""
    for column, was, now in zip(LAG_COLUMNS, old[1:3], new[1:3] if new else (None, None)):
        if was != now and column in sheet.at:
            cell = sheet.cell(line, column)
            text = "" if now is None else values.text(now, cell.text.strip('"'))
            yield cell._replace(text=sheet.spelt(text, cell.text))


def with_lag_column(
    sheet: Sheet, values: CellValues, lags: Mapping[int, Bound], removed: Container[int]
) -> Iterator[Edit]:
    """For a table that had no need of one. `lags` are by line."""
    separator, text = sheet.header.separator, sheet.source.text
    start, end = line_starts(text)[sheet.header.line - 1 : sheet.header.line + 1]
    end = start + len(text[start:end].rstrip("\r\n"))
    yield Edit(end, end, separator + "lag")
    for line in (line for line, _ in sheet.rows() if line not in removed):
        row, cells = sheet.cells(line)
        lag, own = (
            lags[line].least if line in lags else None,
            separator.join(cells[: len(sheet.header.cells)]),
        )
        at = min(row.end, row.start + len(own))
        yield Edit(
            at,
            at,
            separator * (row.start + len(own) - at + 1)
            + ("" if lag is None else sheet.spelt(values.text(lag, ""))),
        )


class Predecessor(NamedTuple):
    id: str
    kind: str
    lag: str


def predecessor(item: str, ids: Container[str]) -> Predecessor | None:
    """`3`, `3FS+1d` or `3SS-2 days`. An id may end like a type or hold a sign, so the longest counts."""
    item = from_text(item.strip()).replace("\u2212", "-")
    if (
        (usual := _USUAL.fullmatch(item))
        and usual[1] in ids
        and item not in ids
        and usual[1] + usual[2] not in ids
    ):
        return Predecessor(usual[1], usual[2], usual[3])
    for size in range(min(len(item), 300), 0, -1):
        if item[:size] in ids and (rest := _AFTER_ID.fullmatch(item, size)):
            return Predecessor(
                item[:size], (rest[1] or "FS").upper(), f"{rest[2]}{rest[3]}" if rest[2] else ""
            )
    return None


def unknown_predecessor(item: str) -> str:
    return (
        f"the predecessor {quoted(item.strip())} is no row's id, with perhaps a type and a lag as in 3FS+1d"
    )

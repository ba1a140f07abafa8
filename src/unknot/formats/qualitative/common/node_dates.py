"""Dates as hard links: a file's own, and those of a table of nodes that goes with any format."""

from collections.abc import Sequence
from typing import Any

from unknot.core.errors import InputError, quoted
from unknot.formats.document import Document
from unknot.formats.qualitative.common.calendar import Span, node_spans
from unknot.formats.qualitative.common.headers import NODES
from unknot.formats.qualitative.common.names import likeness, listed
from unknot.formats.qualitative.common.sheets import Sheet, from_text
from unknot.formats.qualitative.edit.spans import Dates, NetworkDocument
from unknot.formats.source import Source
from unknot.qualitative.model.dates import add_date_facts
from unknot.qualitative.model.network import Network


def _together(parts: Sequence[Dates]) -> Dates:
    spans: dict[str, tuple[Any, Any]] = {}
    for part in parts:
        for node, span in part.spans.items():
            known = spans.get(node, span)
            if any(None not in pair and pair[0] != pair[1] for pair in zip(known, span)):
                raise InputError(f"two files give {quoted(node)} different dates")
            start, end = (new if old is None else old for old, new in zip(known, span))
            spans[node] = start, end
    return Dates(spans, any(part.calendar_units for part in parts))


def _unmatched(sheet: Sheet, document: NetworkDocument, spans: dict[str, dict[str, Span]]) -> list[str]:
    """One table may serve many files, so a row for no node is no fault, unless it looks like a slip."""
    named = {(name, node) for one in document.problems for name in ("", one.name) for node in one.nodes}
    undated = {(name, likeness(node)): node for name, node in named if node not in spans.get(name, ())}
    unknown = []
    for line, cells in sheet.rows():
        name, node = map(from_text, sheet.pick(cells, "network", "node"))
        if node in spans.get(name, ()) and (name, node) not in named:
            if meant := undated.get((name, likeness(node))):
                cause = f"{document.source.name} has no node {quoted(node)}, but it has {quoted(meant)}"
                raise sheet.source.error(cause, line)
            unknown.append(node)
    note = f"{sheet.source.name}: {document.source.name} has no node for the dates of {listed(unknown, 30)}"
    return [note] if unknown else []


def _from_table(document: NetworkDocument, path: str) -> list[Dates]:
    sheet = Sheet(Source.load(path), NODES)
    spans = node_spans(sheet, [("node", "start", "end")])
    document.warnings[:0] = [*_unmatched(sheet, document, spans), *sheet.left_out(sheet.at.values())]
    return [
        _together([_of_nodes(spans.get(name, {}), network) for name in ("", network.name)])
        for network in document.problems
    ]


def _of_nodes(spans: dict[str, Span], network: Network) -> Dates:
    return Dates({node: spans[node] for node in network.nodes if node in spans})


def add_dates(document: Document, path: str | None) -> None:
    """`path` is that of a table of nodes. Its dates and the file's own are put in one order."""
    if not isinstance(document, NetworkDocument):
        raise InputError("dates apply only to qualitative networks")
    given = [dates for dates in (document.dates, path and _from_table(document, path)) if dates]
    document.dates = [_together(parts) for parts in zip(*given)]
    for network, dates, *parts in zip(document.problems, document.dates, *given):
        _add(network, dates, parts)
        has_ends = any(end is not None for _, end in dates.spans.values()) and not dates.calendar_units
        if has_ends and network.calculus.name == "point":
            document.warnings.append(f"{document.source.name}: points have no ends, so those were not read")


def _add(network: Network, dates: Dates, parts: Sequence[Dates]) -> None:
    add_date_facts(network, *dates)
    for part in parts:
        if part.calendar_units != dates.calendar_units:  # among themselves, exact dates say more
            add_date_facts(network, *part)


def add_pooled_dates(
    pools: Sequence[Network], members: Sequence[Sequence[Network]], documents: Sequence[Document]
) -> None:
    """Put the dated nodes of each pool in order where they came from different files."""
    dated = {
        id(network): dates
        for document in documents
        if isinstance(document, NetworkDocument)
        for network, dates in zip(document.problems, document.dates)
    }
    for pool, networks in zip(pools, members):
        if len(parts := [dated[id(network)] for network in networks if id(network) in dated]) > 1:
            add_date_facts(pool, *_together(parts))

"""qualreas's networks: JSON with an `algebra`, `nodes`, and `edges` such as `["a", "b", "B|M"]`."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.format import Format, starts_like
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.common.names import listed, lookalikes, tidy
from unknot.formats.qualitative.common.resemblance import data_that_mentions
from unknot.formats.qualitative.edit.spans import Changes, Edit, NetworkDocument, line_starts, with_edits
from unknot.formats.source import Source
from unknot.qualitative.model.network import Network

_ALGEBRAS = {"linear_interval_algebra": "allen", "linear_point_algebra": "point", "rcc8_algebra": "rcc8"}
_KEYS = ("name", "description", "algebra", "abbreviations", "nodes", "edges")
_CLASSES = {"allen": "ProperInterval", "point": "Point", "rcc8": "Region"}
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


def _children(text: str, start: int) -> Iterator[tuple[Any, int, int]]:
    """The keys and values, with their spans, of the valid array or object that opens at `start`."""
    at = start + 1
    while (gap := _BETWEEN.match(text, at)) and text[gap.end()] not in "]}":
        value, at = _DECODER.raw_decode(text, gap.end())
        yield value, gap.end(), at


def _load(source: Source) -> dict[str, Any]:
    try:
        record = json.loads(source.text)
    except json.JSONDecodeError as error:
        raise source.error(f"not valid JSON: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise source.error("the JSON is nested too deeply, or a number in it is too long") from None
    shapes = {"edges": list, "nodes": list | dict, "abbreviations": dict}
    if not isinstance(record, dict) or "edges" not in record:
        raise source.error("a qualreas network needs `edges`")
    for key, shape in shapes.items():
        if key in record and not isinstance(record[key], shape):
            raise source.error(f"`{key}` cannot be {quoted(record[key])}")
    return record


def _removals(spans: list[tuple[int, int]], removed: set[int]) -> Iterator[Edit]:
    """An item goes with the comma after it, or with the one before if no item is left to follow."""
    last = max((k for k in range(len(spans)) if k not in removed), default=-1)
    for k in removed:
        start, end = spans[k]
        yield Edit(start, spans[k + 1][0]) if k < last else Edit(spans[k - 1][1] if k else start, end)


def _left_out(source: Source, record: dict[str, Any], network: Network) -> Iterator[str]:
    if unread := [key for key in record if key not in _KEYS]:
        yield f"{source.name}: these keys were not read: {listed(unread)}"
    usual = _CLASSES.get(network.calculus.name)
    classed = (node for node in record.get("nodes", []) if isinstance(node, list) and len(node) > 1)
    if others := [node[0] for node in classed if node[1] not in (usual, [usual], [])]:
        yield f"{source.name}: the classes of these nodes were not read: {listed(others)}"
    yield from lookalikes(source.name, network.nodes)


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    record, text, starts = _load(source), source.text, line_starts(source.text)
    algebra = str(record.get("algebra", "")).removesuffix(".json")
    if algebra.lower() not in _ALGEBRAS and not options.calculus:
        raise source.error(f"the algebra {quoted(algebra)} is not built in: give --calculus with a GQR file")
    top = list(_children(text, text.index("{")))
    openings: dict[str, int] = {}
    for (key, _, _), (_, start, _) in zip(top[::2], top[1::2]):
        if openings.setdefault(key, start) != start:
            raise source.error(f"the key {quoted(key)} is given twice", bisect_right(starts, start))
    spans = [(start, end) for _, start, end in _children(text, openings["edges"])]
    network, warnings = Network(name=str(record.get("name") or source.stem)), []
    for node in record.get("nodes", []):
        network.add_node(tidy(str(node[0] if isinstance(node, list) and node else node)))
    by_pair: dict[frozenset[str], list[int]] = {}
    for k, edge in enumerate(record["edges"]):
        line = bisect_right(starts, spans[k][0])
        if not (isinstance(edge, list) and len(edge) in (2, 3) and all(isinstance(x, str) for x in edge)):
            raise source.error(f'expected ["from", "to", "relations"], not {quoted(edge)}', line)
        edge[:] = map(tidy, edge)
        by_pair.setdefault(frozenset(edge[:2]), []).append(k)
        if len(by_pair[frozenset(edge[:2])]) > 1:
            warnings.append(f"{source.name}:{line}: as in qualreas, this edge replaces an earlier one")
    stated = sorted(by_pair.values(), key=lambda repeats: repeats[-1])
    for *_, k in stated:
        x, y, label = (*record["edges"][k], "")[:3]
        label = str(record.get("abbreviations", {}).get(label, label))
        network.add(x, 0, y, line=bisect_right(starts, spans[k][0]), label=label or None)
    interpret([network], choose([network], [_ALGEBRAS.get(algebra.lower(), "allen")], options, "qualreas"))
    warnings += _left_out(source, record, network)

    def edited(changes: Changes) -> bytes:
        removed = {k for index, label in changes[0].items() if label is None for k in stated[index]}
        edits = list(_removals(spans, removed))
        for index, label in changes[0].items():
            if label is not None:
                _, start, end = list(_children(text, spans[stated[index][-1]][0]))[2]
                edits.append(Edit(start, end, json.dumps(label)))
        return with_edits(source, edits)

    return NetworkDocument(source, problems=[network], warnings=warnings, edited=edited)


FORMAT = Format(
    name="qualreas",
    read=read,
    sniff=starts_like(r'\s*\{.*"(?:algebra|edges)"\s*:'),
    resembles=data_that_mentions(rb'"edges"\s*:'),
)

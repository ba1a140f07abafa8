"""Reading a sheet with a link on each row, as link tables and some Harris matrices have."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter

from unknot.core.costs import Number
from unknot.core.errors import InputError, quoted
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.calendar import node_spans
from unknot.formats.qualitative.common.labels import ANY_LABELS, choose, interpret
from unknot.formats.qualitative.common.names import lookalikes
from unknot.formats.qualitative.common.probability_table import label_columns, with_probabilities
from unknot.formats.qualitative.common.sheets import NOT_AVAILABLE, Sheet, as_text, from_text
from unknot.formats.qualitative.edit.spans import Changes, Dates, NetworkDocument, with_edits
from unknot.qualitative.calculi.vocabulary import ANYTHING
from unknot.qualitative.model.network import Network

_YES = {"yes", "y", "true", "t", "1", "1.0", "x", "hard", "ja", "wahr", "oui", "vrai", "✓"}
_NO = {"", "no", "n", "false", "f", "0", "0.0", "-", "soft", "nein", "falsch", "non", "faux"}
_DATED = [("source", "start", "end"), ("target", "target start", "target end")]


def _weight(sheet: Sheet, cell: str, line: int) -> Number:
    if cell.casefold() in ("inf", "infinity", "hard"):
        return math.inf
    number = sheet.number(cell, "weight", line)
    if not 0 <= number < 2**62:
        raise sheet.source.error(f"a weight must be 0 or more, and below 2^62, not {quoted(cell)}", line)
    return int(number) if number == int(number) else float(number)


def _is_hard(cell: str, line: int) -> bool:
    if cell.casefold() not in _YES | _NO:
        raise InputError(f"hard must be yes or no, not {quoted(cell)}", line=line)
    return cell.casefold() in _YES


def _links(sheet: Sheet) -> dict[str, Network]:
    columns = ("source", "relation", "target", "weight", "hard", "id", "network", "origin")
    places = [sheet.at.get(column, -1) for column in columns]
    networks: dict[str, Network] = {}
    weights: dict[str, Number] = {"": 1, NOT_AVAILABLE: 1}
    hardness, labels = {"": False, NOT_AVAILABLE: False}, dict[str, str]()
    is_wide, pick = "relation" not in sheet.at, itemgetter(*places)
    unescaped: Callable[[str], str] = from_text if "'" in sheet.source.text else str  # for speed
    for line, cells in sheet.rows():
        source, label, target, weight, hard, id, name, origin = pick(cells)
        if name not in networks:
            if networks and (not name or "" in networks):
                title = sheet.titles([sheet.at["network"]])
                raise sheet.source.error(f"the column {title} is empty on some rows: fill it in on all", line)
            networks[name] = Network(name=from_text(name) or sheet.source.stem)
        if source and not (label or target or weight or hard):
            networks[name].add_node(from_text(source))
            continue
        if not (source and target and (label or is_wide)):
            missing = (
                "source" if not source else "target" if not target else f"relation ({ANYTHING} allows any)"
            )
            raise sheet.source.error(f"this row has no {missing}", line)
        if weight not in weights:
            weights[weight] = _weight(sheet, weight, line)
        if hard not in hardness:
            hardness[hard] = _is_hard(hard, line)
        if label not in labels:
            labels[label] = from_text(label)
        networks[name].add(
            unescaped(source), 0, unescaped(target), weight=weights[weight], hard=hardness[hard],
            id=unescaped(id) or None, line=line, label=labels[label] or None, origin=unescaped(origin),
        )  # fmt: skip
    return networks or {"": Network(name=sheet.source.stem)}


def _edited(sheet: Sheet, networks: Sequence[Network], changes: Changes) -> bytes:
    edits = []
    for network, changed in zip(networks, changes):
        for index, label in changed.items():
            line = network.lines[index] or 0
            if label is None:
                edits.append(sheet.without(line))
                continue
            old = sheet.cell(line, "relation")
            edits.append(old._replace(text=sheet.spelt(as_text(label), old.text)))
    return with_edits(sheet.source, edits)


def _left_out(sheet: Sheet, options: ReadOptions) -> list[str]:
    dates = {sheet.at[column] for _, *columns in _DATED for column in columns if column in sheet.at}
    read = {at for column, at in sheet.at.items() if column != "wide"} | label_columns(sheet).keys()
    if "relation" not in sheet.at:
        read.discard(sheet.at.get("probability", -1))
    warnings = sheet.left_out(read)
    if not options.dates and (unused := [at for at in sheet.unread(read - dates) if at in dates]):
        warnings.insert(0, f"{sheet.source.name}: dates count only with --dates: {sheet.titles(unused)}")
    if options.dates and not dates:
        warnings.insert(0, f"{sheet.source.name}: --dates found no column `start` or `end`")
    return warnings


def _unsplit(file: str, network: Network) -> Iterator[str]:
    """A whole link that was typed into the first cell would pass for the declaration of a node."""
    vocabulary = network.vocabulary
    for number in sorted(set(range(len(network.nodes))).difference(network.sources, network.targets)):
        inner = re.split(r"[\s,;]+", network.nodes[number])[1:-1]
        if vocabulary and any(len(word) > 1 and vocabulary.meaning(word) for word in inner):
            yield f"{file}: {quoted(network.nodes[number])} is in one cell, so it is a node and no link"


def read_sheet(sheet: Sheet, options: ReadOptions, schemes: Sequence[str] = ANY_LABELS) -> NetworkDocument:
    named, source = _links(sheet), sheet.source
    networks, warnings = list(named.values()), _left_out(sheet, options)
    if "probability" in sheet.at or "relation" not in sheet.at:
        networks = with_probabilities(sheet, networks, options, warnings)
    else:
        interpret(networks, choose(networks, schemes, options, format_decides=False))
    if not any(map(len, networks)):
        warnings.append(f"{source.name}: the table holds no links")
    warnings += lookalikes(source.name, named, "networks")
    for network in networks:
        warnings += [*_unsplit(source.name, network), *lookalikes(source.name, network.nodes)]
    document = NetworkDocument(
        source, problems=networks, warnings=warnings, edited=partial(_edited, sheet, networks)
    )
    if options.dates:
        spans = node_spans(sheet, _DATED)
        document.dates = [Dates(spans.get(from_text(name), {})) for name in named]
    return document

"""Reading a sheet with a link on each row, as link tables and some Harris matrices have."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.cell_values import EMPTY
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.common.lags import LAG_COLUMNS, add_lags, lag_edits, with_lag_column
from unknot.formats.qualitative.common.names import lookalikes
from unknot.formats.qualitative.common.node_facts import NodeFacts, NodeRow, fact_columns
from unknot.formats.qualitative.common.probability_table import label_columns, with_probabilities
from unknot.formats.qualitative.common.row_weights import RowWeights
from unknot.formats.qualitative.common.sheets import Sheet, as_text, from_text
from unknot.formats.qualitative.edit.spans import Changes, Edit, NetworkDocument, with_edits
from unknot.qualitative.calculi.schemes import ANY_LABELS, vocabulary_named
from unknot.qualitative.calculi.vocabulary import ANYTHING
from unknot.qualitative.model.bounds import OF_NODES, Bound, precedence
from unknot.qualitative.model.network import LinkRow, Network

_DATES = {"start", "end", "target start", "target end"}


@dataclass
class _Rows:
    """One network's links, whose labels and numbers are not yet interpreted."""

    network: Network
    links: list[LinkRow] = field(default_factory=list)
    lags: list[tuple[str, ...]] = field(default_factory=list)  # the two cells of each link
    sources: list[NodeRow] = field(default_factory=list)  # where the table has columns for them
    targets: list[NodeRow] = field(default_factory=list)

    def flush(self) -> None:
        """Nodes are numbered in the order of their rows."""
        if self.links:
            self.network.add_rows(self.links)
            self.links.clear()


def _links(sheet: Sheet, facts: Sequence[str]) -> dict[str, _Rows]:
    columns = ("source", "relation", "target", "weight", "hard", "id", "network", "origin")
    pick, lags = (itemgetter(*(sheet.at.get(one, -1) for one in names)) for names in (columns, LAG_COLUMNS))
    named, known, labels = dict[str, _Rows](), RowWeights(sheet), dict[str, str]()
    is_wide, has_lags = "relation" not in sheet.at, not sheet.at.keys().isdisjoint(LAG_COLUMNS)
    has_targets, weights, hardness = any(" " in column for column in facts), known.weights, known.hardness
    may_weigh_nodes = bool(fact_columns(sheet.at))
    has_marks = "'" in sheet.source.text  # for speed
    for line, cells in sheet.rows():
        source, label, target, weight, hard, id, name, origin = pick(cells)
        if name not in named:
            if named and (not name or "" in named):
                title = sheet.titles([sheet.at["network"]])
                raise sheet.source.error(f"the column {title} is empty on some rows: fill it in on all", line)
            named[name] = _Rows(Network(name=from_text(name) or sheet.source.stem))
        rows = named[name]
        if weight not in weights or hard not in hardness:
            known.weight(weight, line), known.is_hard(hard, line)
        is_of_a_node = source and not (label or target)
        if facts:
            cost = math.inf if weight in EMPTY or hardness[hard] else weights[weight]
            rows.sources.append(
                NodeRow(
                    line,
                    from_text(source),
                    cells,
                    cost,
                    from_text(id) if is_of_a_node else "",
                    not is_of_a_node,
                )
            )
            if has_targets:
                rows.targets.append(NodeRow(line, from_text(target), cells, is_link=True))
        if is_of_a_node and (may_weigh_nodes or not (weight or hard)):
            rows.flush()
            rows.network.add_node(from_text(source))
            continue
        if not (source and target and (label or is_wide)):
            missing = (
                "source" if not source else "target" if not target else f"relation ({ANYTHING} allows any)"
            )
            raise sheet.source.error(f"this row has no {missing}", line)
        if label not in labels:
            labels[label] = from_text(label)
        if has_lags:
            rows.lags.append(lags(cells))
        if has_marks:
            source, target, id, origin = map(from_text, (source, target, id, origin))
        rows.links.append(
            (source, target, weights[weight], hardness[hard], id or None, line, labels[label], origin, None)
        )
    for rows in named.values():
        rows.flush()
    return named or {"": _Rows(Network(name=sheet.source.stem))}


def _link_edits(
    facts: NodeFacts, network: Network, index: int, change: str | Bound | None, stays: bool
) -> Iterator[Edit]:
    """A row `stays` if it also holds facts about a node."""
    sheet, line, bound = facts.sheet, network.lines[index] or 0, network.bounds.get(index)
    if change is None and not stays:
        yield sheet.without(line)
        return
    if bound:
        yield from lag_edits(sheet, facts.values, line, bound, change if isinstance(change, Bound) else None)
    if not isinstance(change, Bound):
        old = sheet.cell(line, "relation")
        yield old._replace(text=sheet.spelt(as_text(change or ANYTHING), old.text))


def _edited(facts: NodeFacts, networks: Sequence[Network], changes: Changes) -> bytes:
    sheet, edits, new_lags, removed = facts.sheet, list[Edit](), dict[int, Bound](), set[int]()
    places = [sheet.at[column] for column in fact_columns(sheet.at)]
    with_facts = (
        {line for line, cells in sheet.rows() if any(cells[at] for at in places)} if places else set()
    )
    for network, changed in zip(networks, changes):
        for index, change in changed.items():
            line, bound = network.lines[index] or 0, network.bounds.get(index)
            if bound and bound.kind in OF_NODES:
                edits += facts.edits(network, index, change)
                continue
            edits += _link_edits(facts, network, index, change, line in with_facts)
            removed.update([line] * (change is None and line not in with_facts))
            if isinstance(change, Bound) and bound and "lag" not in sheet.at and change.least != bound.least:
                new_lags[line] = change
    if new_lags:
        edits += with_lag_column(sheet, facts.values, new_lags, removed)
    return with_edits(sheet.source, edits)


def _counted_columns(sheet: Sheet, options: ReadOptions) -> list[str]:
    """Starts and ends alone may only describe a row. Beside other numbers they are meant."""
    columns = fact_columns(sheet.at)
    is_meant = (
        options.dates or options.working_days or not {*columns, *sheet.at.keys() & LAG_COLUMNS} <= _DATES
    )
    return columns if is_meant else []


def _left_out(sheet: Sheet, options: ReadOptions, numbers: set[str]) -> list[str]:
    """`numbers` are the columns with numbers or dates that were read."""
    unused = {column for column in (*fact_columns(sheet.at), *LAG_COLUMNS) if column in sheet.at} - numbers
    dates = {sheet.at[column] for column in unused & _DATES if not _counted_columns(sheet, options)}
    read = {at for column, at in sheet.at.items() if column not in ("wide", *unused)}
    read.update(label_columns(sheet))
    if "relation" not in sheet.at:
        read.discard(sheet.at.get("probability", -1))
    warnings = sheet.left_out(read | dates)
    if filled := [at for at in sheet.unread(read) if at in dates]:
        warnings.insert(0, f"{sheet.source.name}: dates count only with --dates: {sheet.titles(filled)}")
    if options.dates and not fact_columns(sheet.at) and not options.node_dates:
        warnings.insert(0, f"{sheet.source.name}: --dates found no column `start` or `end`")
    return warnings


def _interpret(
    networks: Sequence[Network], schemes: Sequence[str], options: ReadOptions
) -> list[dict[int, str]]:
    """Return the links of each network that are precedences, unless the user's labels say otherwise."""
    kinds = {label: precedence(label) for network in networks for label in set(network.labels.values())}
    own = [network.labels for network in networks]
    if any(kinds.values()):
        for network in networks:
            network.labels = {index: label for index, label in network.labels.items() if not kinds[label]}
        schemes = [name for name in schemes if vocabulary_named(name).calculus.name == "allen"]
    vocabulary = choose(networks, schemes, options, format_decides=False)
    for network, labels in zip(networks, own):
        network.labels = labels
    if any(kinds.values()) and vocabulary.calculus.name != "allen":
        vocabulary = choose(networks, schemes, options, format_decides=False)
    kinds = {label: kind for label, kind in kinds.items() if kind and vocabulary.meaning(label) is None}
    interpret(networks, vocabulary, anything=kinds)
    return [
        {index: kinds[label] or "" for index, label in labels.items() if label in kinds} if kinds else {}
        for labels in own
    ]


def _unsplit(file: str, network: Network) -> Iterator[str]:
    """A whole link that was typed into the first cell would pass for the declaration of a node."""
    vocabulary = network.vocabulary
    for number in sorted(set(range(len(network.nodes))).difference(network.sources, network.targets)):
        inner = re.split(r"[\s,;]+", network.nodes[number])[1:-1]
        if vocabulary and any(len(word) > 1 and vocabulary.meaning(word) for word in inner):
            yield f"{file}: {quoted(network.nodes[number])} is in one cell, so it is a node and no link"


def read_sheet(sheet: Sheet, options: ReadOptions, schemes: Sequence[str] = ANY_LABELS) -> NetworkDocument:
    columns, source, warnings = _counted_columns(sheet, options), sheet.source, list[str]()
    named = _links(sheet, columns)
    networks, kinds = [rows.network for rows in named.values()], None
    if "probability" in sheet.at or "relation" not in sheet.at:
        networks = with_probabilities(sheet, networks, options, warnings)
    else:
        kinds = _interpret(networks, schemes, options)
    for network in networks:
        warnings += [*_unsplit(source.name, network), *lookalikes(source.name, network.nodes)]
    if networks[0].calculus.signs is None:
        if options.dates and columns:
            raise source.error(
                f"dates need intervals or points, not the calculus {networks[0].calculus.name}"
            )
        columns, kinds = [], None
    facts = NodeFacts(sheet, columns, [row for rows in named.values() for row in rows.sources])
    for number, (network, rows) in enumerate(zip(networks, named.values())):
        if kinds is not None:
            add_lags(facts.values, network, kinds[number], rows.lags)
        facts.add(network, rows.sources)
        facts.add(network, rows.targets, of_target=True)
    if not any(map(len, networks)):
        warnings.append(f"{source.name}: the table holds no links")
    warnings[:0] = _left_out(sheet, options, {*columns, *(() if kinds is None else LAG_COLUMNS)})
    warnings += [*lookalikes(source.name, named, "networks"), *facts.warnings(options.working_days)]
    return NetworkDocument(
        source, problems=networks, warnings=warnings, edited=partial(_edited, facts, networks)
    )

"""Networks to and from pandas and NetworkX, neither of which is needed otherwise."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, cast

import numpy as np

from unknot.core.errors import InputError
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.headers import LINKS, TASKS, find_header
from unknot.formats.qualitative.common.names import listed, tidy
from unknot.formats.qualitative.common.sheets import as_text, write_rows
from unknot.formats.qualitative.common.table_cells import NUMBER_COLUMNS, extent_cells, number_cells
from unknot.formats.reading import read_document
from unknot.formats.source import Source
from unknot.qualitative.calculi.schemes import scheme_name
from unknot.qualitative.calculi.vocabulary import NOTHING
from unknot.qualitative.model.axis import Axis, axis_of
from unknot.qualitative.model.bounds import NODE_FACTS, PLACES
from unknot.qualitative.model.comparisons import ReduceResult, ScoreResult
from unknot.qualitative.model.labelling import Labelled
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import CheckResult, InferResult, MeasureResult, RepairResult
from unknot.qualitative.model.spelling import users_labels
from unknot.qualitative.model.values import value_of
from unknot.weighted.model.evaluation import Evaluation, Payment
from unknot.weighted.model.results import SolveResult

_COLUMNS = ["id", "source", "relation", "target", "weight", "hard"]
_OfLinks = RepairResult | CheckResult | MeasureResult | ReduceResult
_Tabular = Network | _OfLinks | InferResult | ScoreResult | SolveResult | Evaluation
_WINDOWS = ("earliest_start", "latest_start", "earliest_end", "latest_end", "min_duration", "max_duration")


def _row(link: Link, axis: Axis) -> dict[str, Any]:
    """As a link table has it."""
    row = {column: getattr(link, column, None) for column in _COLUMNS} | {"relation": _cell(link.relations)}
    if link.is_of_a_node:
        row |= {"relation": None, "target": None, "weight": None if link.hard else link.weight}
    return row | number_cells(link, axis)


def _rows(network: Network, links: Iterable[Link]) -> list[dict[str, Any]]:
    axis = axis_of(network)
    extents = (
        [{"source": node, column: 0} for node, column in extent_cells(network)] if network.is_metric else []
    )
    return [*(_row(link, axis) for link in links), *extents]


def _cell(value: Any) -> Any:
    """Several relations may be given as a list. A column with gaps holds its whole numbers as floats."""
    if isinstance(value, list | tuple | set | frozenset):
        return "|".join(map(str, value)) or NOTHING
    if isinstance(value, timedelta | np.timedelta64):
        return value_of(value)
    if isinstance(value, float):
        return int(value) if value.is_integer() else format(value, ".17e")
    return as_text(value) if isinstance(value, str) and value.startswith("'") else value


def _source(what: str, rows: Iterable[Iterable[Any]]) -> Source:
    return Source(what, write_rows([_cell(value) for value in row] for row in rows))


def _frame_rows(frame: Any) -> list[Iterable[Any]]:
    return [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def _as_table(source: Source, options: ReadOptions) -> list[Network]:
    """Through the readers of tables, so that names of columns and labels mean what they do in a file."""
    is_task_list = not find_header(source.head, LINKS) and find_header(source.head, TASKS)
    document = read_document(source, replace(options, format="tasks" if is_task_list else "table"))
    for warning in document.warnings:
        warnings.warn(warning, stacklevel=3)
    networks, files = cast("list[Network]", document.problems), tuple(aid.path for aid in document.aids)
    for network in networks:
        network.file, network.provenance = None, replace(network.provenance, files=files)
    return list(networks)


def from_pandas(
    frame: Any,
    *,
    calculus: Any = None,
    labels: str | None = None,
    dates: bool = False,
    node_dates: Any = None,
    working_days: bool = False,
) -> Any:
    """A network from a data frame with the columns of a link table or a task list, in the order of its rows.
    If a column such as `document` names several networks, a list of them.

    `node_dates` is a frame with a row for each node.
    """
    nodes = None if node_dates is None else _source("node_dates", _frame_rows(node_dates))
    labels = labels or (None if calculus else frame.attrs.get("labels"))
    networks = _as_table(
        _source("frame", _frame_rows(frame)), ReadOptions(None, calculus, labels, dates, nodes, working_days)
    )
    return networks[0] if len(networks) == 1 else networks


def _labelling_frame(pandas: Any, labelling: Sequence[Labelled]) -> Any:
    rows = [
        (one.id, one.source, one.chosen.label, one.target, one.chosen.probability, one.likeliest.label)
        for one in labelling
    ]
    return pandas.DataFrame(rows, columns=[*_COLUMNS[:4], "probability", "likeliest"])


def _networks_frame(pandas: Any, networks: Sequence[Network]) -> Any:
    frame = pandas.concat(
        list(map(to_pandas, networks)), keys=[one.name for one in networks], names=["network"]
    )
    return frame.reset_index("network").reset_index(drop=True)


def _solutions_frame(pandas: Any, result: SolveResult) -> Any:
    """The costs are in the index, as a variable may have any name."""
    answers: list[Any] = [result, *result.runners_up] if result.solution is not None else []
    index = pandas.MultiIndex.from_arrays(
        [range(1, len(answers) + 1), [one.cost for one in answers]], names=["rank", "cost"]
    )
    return pandas.DataFrame([one.solution for one in answers], index)


def _listed_links(thing: Network | _OfLinks) -> tuple[Sequence[Link], dict[str, list[Any]]]:
    """With the columns that go beside them."""
    if isinstance(thing, RepairResult):
        columns = ("now", "new_label", "mark")
        return thing.repairs, {
            name: [(value := getattr(one, name)) and str(value) for one in thing.repairs] for name in columns
        }
    if isinstance(thing, CheckResult):
        numbers = [k for k, links in enumerate(thing.conflicts) for _ in links]
        return [link for links in thing.conflicts for link in links], {"conflict": numbers}
    if isinstance(thing, MeasureResult):
        return [link for link, _ in thing.blame], {"blame": [share for _, share in thing.blame]}
    return thing.dropped if isinstance(thing, ReduceResult) else thing.links, {}


def _links_frame(pandas: Any, thing: Network | _OfLinks) -> Any:
    network = thing if isinstance(thing, Network) else thing.original
    (links, more), axis, labels = _listed_links(thing), axis_of(network), users_labels(network)
    rows = _rows(network, links) if thing is network else [_row(link, axis) for link in links]
    for row, link in zip(rows, links if labels else ()):
        row["relation"] = labels.get(link.index, row["relation"])
    used = set().union(*rows)
    used |= {"duration"} if not used.isdisjoint(PLACES) else set()  # starts and ends count only beside it
    frame = pandas.DataFrame(rows, columns=[*_COLUMNS, *(one for one in NUMBER_COLUMNS if one in used)])
    if labels and network.vocabulary and scheme_name(network.vocabulary.name):
        frame.attrs["labels"] = network.vocabulary.name  # so that `DURING` or `s` reads back as it was meant
    return frame.assign(**more)


def to_pandas(thing: _Tabular | Sequence[Network] | Sequence[Labelled]) -> Any:
    """The links of one network or several, a labelling, a result's repairs, conflicts, pairs, blame, dropped
    links, scores or solutions, or what is paid.
    """
    import pandas

    if isinstance(thing, Sequence):
        if thing and isinstance(thing[0], Network):
            return _networks_frame(pandas, cast("Sequence[Network]", thing))
        return _labelling_frame(pandas, cast("Sequence[Labelled]", thing))
    if isinstance(thing, ScoreResult):
        return pandas.DataFrame({"name": one.name} | one.figures() for one in thing.documents or [thing])
    if isinstance(thing, SolveResult):
        return _solutions_frame(pandas, thing)
    if isinstance(thing, Evaluation):
        return pandas.DataFrame(thing.broken + thing.paid, columns=Payment._fields)
    if isinstance(thing, InferResult) and thing.windows is not None:
        limits = [(node, *own["start"], *own["end"], *own["duration"]) for node, own in thing.windows.items()]
        return pandas.DataFrame(limits, columns=["node", *_WINDOWS])
    if isinstance(thing, InferResult):
        pairs = [(x, _cell(names), y) for (x, y), names in thing.relations.items()]
        return pandas.DataFrame(pairs, columns=_COLUMNS[1:4])
    return _links_frame(pandas, thing)


def from_networkx(graph: Any, *, calculus: Any = None, labels: str | None = None) -> Network:
    """A network from a directed graph whose edges have `relation`, and may have `weight`, `hard`, `id`
    and lags. Nodes may have the columns of a table of nodes, such as `duration`.
    """
    if not graph.is_directed():
        raise InputError("the graph must be directed, as a relation leads from a source to a target")
    if len({tidy(str(node)) for node in graph}) < len(graph):
        raise InputError("two nodes of the graph have the same name as text")
    of_edges, of_nodes = {*_COLUMNS, *NUMBER_COLUMNS} - {"source", "target"}, {*NODE_FACTS, "weight"}
    on_edges = {name for *_, data in graph.edges(data=True) for name in data}
    on_nodes = {name for _, data in graph.nodes(data=True) for name in data}
    facts = of_nodes & on_nodes if not on_nodes.isdisjoint(NODE_FACTS) else set()
    unread = (on_edges - of_edges) | (on_nodes - facts)
    if unread:
        warnings.warn(
            f"graph: these attributes were not read: {listed(sorted(map(str, unread)))}", stacklevel=2
        )
    columns = [*_COLUMNS, *(one for one in NUMBER_COLUMNS if one in on_edges | facts)]
    rows: list[Iterable[Any]] = [columns]
    for x, y, data in graph.edges(data=True):
        is_of_a_node = x == y and not data.get("relation")
        rows.append(map((data | {"source": str(x), "target": None if is_of_a_node else str(y)}).get, columns))
    for node, data in graph.nodes(data=True):
        own = (
            {name: data[name] for name in facts & data.keys()}
            if not data.keys().isdisjoint(NODE_FACTS)
            else {}
        )
        rows += [map((own | {"source": str(node)}).get, columns)] * bool(own or not graph.degree[node])
    has_dates, working_days = not set(columns).isdisjoint(PLACES), bool(graph.graph.get("working_days"))
    (network,) = _as_table(
        _source("graph", rows),
        ReadOptions(None, calculus or graph.graph.get("calculus"), labels, has_dates, None, working_days),
    )
    network.name, network.lines = str(graph.name), [None] * len(network)
    return network


def to_networkx(network: Network) -> Any:
    """A `MultiDiGraph` with one edge for each link. A fact about a node is a loop with no relation."""
    import networkx

    calculus = network.calculus
    graph = networkx.MultiDiGraph(
        name=network.name, calculus=calculus.name if calculus.decided_by_closure else calculus
    )
    graph.add_nodes_from(network.nodes)
    graph.graph |= {"working_days": True} if network.working_days else {}
    for row in _rows(network, network.links):
        source = row.pop("source")
        graph.add_edge(source, row.pop("target", None) or source, **row)
    return graph

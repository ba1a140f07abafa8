"""Finding a table's header, and telling from its names what each column holds."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from unknot.core.errors import quoted
from unknot.formats.format import Columns

SEPARATORS = ",\t;|"
_MAX_TITLE_LINES = 30
# As in `hard (y/n)`, `weight [1-5]` and `duration_days`.
_HINT = re.compile(
    r"[(\[]([^()\[\]]*)[)\]]\W*$|(?:[ _]in)?[ _]((?:day|week|month|year|hour|minute|second)s|bce?|bp)$",
    re.IGNORECASE,
)

# The names of a link's two ends go in pairs: beside `subject` and `object`, `source` is a citation.
_PAIRS = """
    source:target src:tgt src:dst sourceid:targetid sourcenode:targetnode from:to subject:object head:tail
    event1:event2 node1:node2 arg1:arg2 left:right predecessor:successor context1:context2 contexta:contextb
    context:relatedcontext context:related context:othercontext context:other unit1:unit2 unita:unitb
"""
ENDS = [pair.split(":") for pair in _PAIRS.split()]
# These name the ends only in a table that has none of those pairs, as they may also describe them.
_RARER_ENDS = [
    *(pair.split(":") for pair in ("a:b", "e1:e2", "subj:obj", "id1:id2", "fromid:toid")),
    *(
        [source.format(thing), target.format(thing)]
        for thing in ("event", "task", "activity", "node", "interval", "region", "entity", "item")
        for source, target in (("{}1", "{}2"), ("{}a", "{}b"), ("source{}", "target{}"), ("from{}", "to{}"))
    ),
]
# What a row may be about, in a table whose column `source` is a citation.
_SUBJECTS = {*(source for source, _ in ENDS), "event", "task", "activity", "node"} - {"source"}
_START, _END = "start startdate starttime begin beginning", "end enddate endtime finish finishdate"
_NETWORK = "network document doc docid documentid networkid"
_OF_A_NODE = {
    "earliest_start": "earlieststart minstart startnoearlierthan",
    "latest_start": "lateststart maxstart startnolaterthan",
    "earliest_end": "earliestend earliestfinish minend finishnoearlierthan",
    "latest_end": "latestend latestfinish maxend finishnolaterthan",
    "earliest": "earliest earliestdate",
    "latest": "latest latestdate",
    "deadline": "deadline due duedate",
    "duration": "duration",
    "min_duration": "minduration minimumduration durationmin",
    "max_duration": "maxduration maximumduration durationmax",
}
_LAGS = {"lag": "lag minlag minimumlag", "max_lag": "maxlag maximumlag"}
_PREDECESSORS = {"predecessors": "predecessors predecessor predecessorids dependson dependencies"}
MEASURED = ("duration", "min_duration", "max_duration", *_LAGS, *_PREDECESSORS)  # they hold lengths of time
_WEIGHTS = {
    "weight": "weight weights cost penalty confidence priority",
    "hard": "hard ishard hardyn hardyesno hardconstraint fixed locked required mandatory",
}
LINKS = Columns(
    {
        "source": " ".join(source for source, _ in ENDS + _RARER_ENDS),
        "relation": "relation relations rel reltype relationtype predicate pred relationship label type",
        "target": " ".join(target for _, target in ENDS + _RARER_ENDS),
        **_WEIGHTS,
        "id": "id linkid lid",
        "network": _NETWORK,
        "origin": "origin annotator author",
        "probability": "probability prob p",
        "start": _START + " sourcestart",
        "end": _END + " sourceend",
        "target start": "targetstart",
        "target end": "targetend",
        **_OF_A_NODE,
        **_LAGS,
        # One probability for each label, in a column named after it.
        "wide": "before pbefore probbefore probabilitybefore pb dc pdc probdc",
    },
    ("source", "target"),
    ("relation", "wide"),
)
HARRIS = Columns(
    {"younger": "younger later above upper top", "older": "older earlier below lower bottom"},
    ("younger", "older"),
)
INFERENCES = Columns({"first": "first", "second": "second"}, ("first", "second"))
# A row for each context, which lists the contexts that lie above it, and so on.
CONTEXTS = Columns(
    {
        "context": "context contextno contextnumber contextid unit su us stratigraphicunit locus layer",
        "above": "above contextsabove earlierthan overlainby coveredby",
        "below": "below contextsbelow laterthan overlies covers",
        "same as": "equal equals equalto sameas same",
        "contemporary with": "contemporarywith contemporary",
    },
    ("context",),
    ("above", "below"),
)
MEANINGS = Columns(
    {"label": "label name", "relations": "relations relation meaning means allen"}, ("label", "relations")
)
# A task's cost and priority are not the price of changing it.
_OF_A_ROW = {
    "start": _START,
    "end": _END,
    **_OF_A_NODE,
    **_PREDECESSORS,
    "network": _NETWORK,
    "weight": "weight weights penalty",
    "hard": "hard ishard",
}
_IDS, _TITLES = "id taskid activityid", "name taskname activityname task activity event label"
NODES = Columns(
    {
        "node": "node name id task taskname event label taskid activityid activity context",
        "id": _IDS,
        **_OF_A_ROW,
    },
    ("node",),
    ("start", "end", *_OF_A_NODE, *_PREDECESSORS),
)
TASKS = Columns(
    {"node": f"node {_IDS} {_TITLES}", "id": _IDS, "title": _TITLES, **_OF_A_ROW}, ("node", "predecessors")
)
# Between two columns for one of these, only its own name decides.
_NEVER_GUESSED = ("source", "target", "weight", "hard", "probability", "above", "below", "younger", "older")


class Header(NamedTuple):
    line: int  # 0 where there is none
    separator: str
    cells: list[str]
    at: dict[str, int]
    doubt: str = ""  # why it has two readings


def key(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell).casefold()


def unit_in(cell: str) -> str:
    """What the hint in a column's name says, such as `weeks` or `BC`."""
    hint = _HINT.search(cell[:200])
    return (hint[1] or hint[2] or "").strip().removeprefix("in ") if hint else ""


def _keys(cells: Sequence[str], columns: Columns) -> list[str]:
    """A hint in brackets is no part of a name, unless it tells columns apart, as in `P(before)`."""
    known = {name for names in columns.names.values() for name in names.split()}
    whole = list(map(key, cells))
    is_wide = any(name in whole for name in columns.names.get("wide", "").split())
    bare = (key(_HINT.sub("", cell[:200])) for cell in cells)
    return [
        name
        if name in known or short in whole or (is_wide and short in ("p", "prob", "probability"))
        else short
        for name, short in zip(whole, bare)
    ]


def _header(line: int, separator: str, cells: list[str], columns: Columns) -> Header | None:
    keys = _keys(cells, columns)
    found = {
        column: [name for name in dict.fromkeys(names.split()) if name in keys]
        for column, names in columns.names.items()
    }
    if columns is LINKS:
        found["source"], found["target"] = _ends(keys, has_relation=bool(found["relation"]))
    if not all(map(found.get, columns.required)) or (
        columns.one_of and not any(map(found.get, columns.one_of))
    ):
        return None
    doubt = ""
    for column, names in found.items():
        places = [at for at, name in enumerate(keys) if name in names[:1]]
        is_own = names[:1] == [column] and (column not in ("source", "target") or _is_plain(keys))
        if len(places) > 1 and key(cells[places[0]]) == key(cells[places[1]]):
            doubt = f"two columns are named {quoted(cells[places[0]])}"
        elif column in _NEVER_GUESSED and not is_own:
            places = [at for at, name in enumerate(keys) if name in names]
        if len(places) > 1 and not doubt:
            doubt = _either(cells[places[0]], cells[places[1]], column)
    at = {column: keys.index(names[0]) for column, names in found.items() if names}
    if columns is LINKS and not doubt:
        doubt = _doubt_about_source(cells, keys, at)
    return Header(line, separator, cells, at, doubt)


def _ends(keys: Sequence[str], has_relation: bool) -> tuple[list[str], list[str]]:
    """The names in a header that may be the source's, and those that may be the target's."""
    usual, rarer = ([pair for pair in known if set(pair) <= set(keys)] for known in (ENDS, _RARER_ENDS))
    # With no column of relations, `e1,e2,before` is a link and no header.
    takes_rarer = rarer and has_relation and not _is_mixed(keys)
    pairs = usual or (rarer if takes_rarer else ENDS)
    sources, targets = ([name for name in dict.fromkeys(names) if name in keys] for names in zip(*pairs))
    return sources, targets


def _is_mixed(keys: Sequence[str]) -> bool:
    """The usual names of ends, but from two pairs, such as `source` and `to`."""
    return all(not set(names).isdisjoint(keys) for names in zip(*ENDS))


def _doubt_about_source(cells: Sequence[str], keys: Sequence[str], at: Mapping[str, int]) -> str:
    """In `event,relation,target,source`, the last column is probably a citation."""
    relation = at.get("relation", 0)
    if keys[at["source"]] == "source" and at["source"] > relation:
        for cell, name in zip(cells[:relation], keys):
            if name in _SUBJECTS:
                return _either(cell, cells[at["source"]], "source")
    return ""


def _either(one: str, other: str, column: str) -> str:
    return f"either {quoted(one)} or {quoted(other)} could be the column {column!r}: rename one of them"


def _is_plain(keys: Sequence[str]) -> bool:
    return {"source", "target"} <= set(keys) and "predicate" not in keys


def first_rows(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """The lines that may hold a header, as each separator would split them."""
    lines = (item for item in enumerate(io.StringIO(text[:1_000_000], newline=""), 1) if item[1].strip())
    for number, line in islice(lines, _MAX_TITLE_LINES):
        for separator in SEPARATORS if len(line) < 100_000 else "":
            if separator in line:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                yield number, separator, [cell.strip() for cell in cells]


def find_header(text: str, columns: Columns) -> Header | None:
    needed = columns.names[columns.required[0]].split()
    # Most lines are ruled out by a glance.
    likely = (row for row in first_rows(text) if any(map(key("".join(row[2])).__contains__, needed)))
    return next(filter(None, (_header(*row, columns) for row in likely)), None)

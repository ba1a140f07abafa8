"""Finding a table's header, and telling from its names what each column holds."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from unknot.core.errors import quoted
from unknot.formats.format import Columns

SEPARATORS = ",\t;|"
_MAX_TITLE_LINES = 30
_HINT = re.compile(r"[(\[][^()\[\]]*[)\]]\W*$")  # as in `hard (y/n)` and `weight [1-5]`

# The names of a link's two ends go in pairs: beside `subject` and `object`, `source` is a citation.
_PAIRS = """
    source:target src:tgt src:dst sourceid:targetid sourcenode:targetnode from:to subject:object head:tail
    event1:event2 node1:node2 arg1:arg2 left:right predecessor:successor context1:context2 contexta:contextb
    context:relatedcontext context:related context:othercontext context:other unit1:unit2 unita:unitb
"""
ENDS = [pair.split(":") for pair in _PAIRS.split()]
_START, _END = "start startdate starttime begin beginning", "end enddate endtime finish finishdate"
_NETWORK = "network document doc docid documentid networkid"
LINKS = Columns(
    {
        "source": " ".join(source for source, _ in ENDS),
        "relation": "relation relations rel reltype relationtype predicate relationship label type",
        "target": " ".join(target for _, target in ENDS),
        "weight": "weight weights cost penalty confidence priority",
        "hard": "hard ishard hardyn hardyesno hardconstraint fixed locked required mandatory",
        "id": "id linkid lid",
        "network": _NETWORK,
        "origin": "origin annotator author",
        "probability": "probability prob p",
        "start": _START + " sourcestart",
        "end": _END + " sourceend",
        "target start": "targetstart",
        "target end": "targetend",
        # One probability for each label, in a column named after it.
        "wide": "before pbefore probbefore probabilitybefore pb dc pdc probdc",
    },
    ("source", "target"),
    ("relation", "wide"),
)
HARRIS = Columns(
    {"younger": "younger later above upper", "older": "older earlier below lower"}, ("younger", "older")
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
NODES = Columns(
    {"node": "node name id task taskname event label", "start": _START, "end": _END, "network": _NETWORK},
    ("node",),
    ("start", "end"),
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
    if not all(map(found.get, columns.required)) or (
        columns.one_of and not any(map(found.get, columns.one_of))
    ):
        return None
    doubt = ""
    if columns is LINKS and (pairs := [pair for pair in ENDS if set(pair) <= set(keys)]):
        found["source"], found["target"] = (list(dict.fromkeys(names)) for names in zip(*pairs))
    for column, names in found.items():
        places = [at for at, name in enumerate(keys) if name in names[:1]]
        is_own = names[:1] == [column] and (column not in ("source", "target") or _is_plain(keys))
        if len(places) > 1 and key(cells[places[0]]) == key(cells[places[1]]):
            doubt = f"two columns are named {quoted(cells[places[0]])}"
        elif column in _NEVER_GUESSED and not is_own:
            places = [at for at, name in enumerate(keys) if name in names]
        if len(places) > 1 and not doubt:
            one, other = (quoted(cells[at]) for at in places[:2])
            doubt = f"either {one} or {other} could be the column {column!r}: rename one of them"
    at = {column: keys.index(names[0]) for column, names in found.items() if names}
    return Header(line, separator, cells, at, doubt)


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

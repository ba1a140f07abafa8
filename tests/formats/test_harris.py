"""The layouts in which Harris matrices are kept."""

import csv

import networkx
import pytest

import unknot
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.edit.writeback import WriteBack
from unknot.formats.reading import read_document
from unknot.formats.source import Source

LIST = "  A site\r\n\r\n  Name\r\n1\r\n  above:{}\r\n  below:{}\r\n2\r\n  above:{}\r\n  below:{}\r\n"


def read(text, format=None):
    return read_document(Source("a.txt", text.encode()), ReadOptions(format))


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("context,above,below\n1,NA,2\n2,1,\n", None),
        ("Context;Below\n1;2\n2;-\n", None),
        (LIST.format("", " 2", " 1", ""), None),
        ("1,above,2\n", None),
        ("context 1,relationship,context 2\n1,above,2\n", "harris"),
        ('"1","2"\n"","3"\n', "harris"),
    ],
)
def test_each_layout_says_that_one_is_above_two(text, format):
    assert list(map(str, read(text, format).problems[0].links)) == ["1 after 2"]


@pytest.mark.parametrize(
    ("text", "repaired"),
    [
        (
            'context,above,below\n1,3,2\n2,1,3\n3,2,"1,4"\n4,3\n',
            'context,above,below\n1,,"2,3"\n2,1,3\n3,"2,1","4"\n4,3\n',
        ),
        ("context,below\n1,2\n2,3\n3,1", 'context,below\n1,"2,3"\n2,3\n3,'),
        ("context,below,equal\n1,2\n2,3\n3,,1\n", 'context,below,equal\n1,"2,3",\n2,3\n3,,\n'),
        (LIST.format(" 2", " 2", " 1", " 1"), LIST.format("", " 2", " 1", "")),
    ],
)
def test_a_repair_changes_the_fact_in_both_records(text, repaired):
    document = read(text)
    (network,) = document.problems
    result = unknot.repair(
        network, keep=[x.id for x in network.links if str(x) in ("1 after 2", "2 after 3", "3 after 4")]
    )
    assert result.cost == 1
    assert WriteBack(document, [result.repairs], ReadOptions()).file().decode() == repaired


def records(path):
    """Context, kind of list, and its text."""
    lines = path.read_text().splitlines()
    if path.suffix == ".csv":
        yield from ((row["context"], *cell) for row in csv.DictReader(lines) for cell in row.items())
    for line in lines[3:] if path.suffix == ".lst" else ():
        if not line.startswith(" "):
            context = line.strip()
        else:
            yield context, *line.strip().split(":")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ["bonn.lst", "cycle.lst", "reduce.lst", "harris12.csv", "shub1.csv"])
def test_published_matrices_agree_with_networkx(data, name):
    path, order, same = data / "harris-layouts" / name, set(), networkx.utils.UnionFind()
    for context, kind, text in records(path):
        for other in filter(None, map(str.strip, text.split(","))):
            if kind in ("above", "below"):
                order.add((context, other) if kind == "below" else (other, context))
            elif kind.startswith(("equal", "contemporary")):
                same.union(context, other)
    document = read_document(Source.load(path), ReadOptions())
    assert {(x.source, x.target) for x in document.problems[0].links if x.label == "above"} == order
    result = unknot.repair(document.problems[0])
    graph = networkx.DiGraph((same[x], same[y]) for x, y in order)
    assert (result.cost == 0) == networkx.is_directed_acyclic_graph(graph)
    written = WriteBack(document, [result.repairs], ReadOptions()).file()
    assert unknot.check(read(written.decode()).problems[0]).status == "consistent"


def test_an_unknown_word_is_not_taken_for_a_context():
    with pytest.raises(unknot.InputError, match="names contexts too"):
        read("1,cuts,2\n2,cuts,1\n", "harris")

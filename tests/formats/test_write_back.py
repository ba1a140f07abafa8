"""`-o` changes the repaired links and nothing else."""

import random

import pyoxigraph
import pytest

import unknot
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.edit.writeback import WriteBack
from unknot.formats.reading import read_document
from unknot.formats.source import Source

TIME = "@prefix t: <http://www.w3.org/2006/time#> .\nPREFIX : <http://example.org/>\n"
ENDS = '<source m_id="{}"/><target m_id="{}"/>'
CAT = '<Document><Markables/><Relations>\n <TLINK reltype="BEFORE">' + ENDS.format(1, 2) + "</TLINK>\n"

# In each, the last link is the one to repair: the text around it, and it as read, relabelled and dropped.
CASES = {
    "a.csv": (
        '\ufeffPlan\r\nSource;Relation;Target;Note\r\né;BEFORE;b;"x;\r\ny"\r\n{}\r\n',
        ' b ; "AFTER|BEFORE" ;b;"p\nq"\r\n',
        ' b ; "EQUALS" ;b;"p\nq"\r\n',
        "",
    ),
    "a.csp": ("1 #x\n 0  1 ( < )\n{}.\n", " 1  0 ( < m )\n", " 1  0 ( > )\n", ""),
    "a.ann": ("e1\te2\tb\r\ne2\te3\tv\r\n{}", "e1\te2   s", "e1\te2   b", ""),
    "a.txt": ("d\tx\ty\t1\t2\tBEFORE\n{}", "d\ty\tx\t2\t1\tEQUAL\n", "d\ty\tx\t2\t1\tAFTER\n", ""),
    "harris.csv": ("younger,older,url\n1+,2b,\n{}", "2b,1+,x\n", "1+,2b,x\n", ""),
    "a.sparq": ("((a b c)\n{})", " (c (b m) A)\n", " (c (bi) A)\n", ""),
    "a.json": (
        '{{"algebra": "Linear_Point_Algebra", "edges": [["a", "b", "<"], ["b", "c", "<"]{}]}}',
        ', ["c", "a", "<|="]',
        ', ["c", "a", ">"]',
        "",
    ),
    "a.ttl": (
        TIME + ":a t:intervalMeets :b .\n:b a :X ;\n{}  :p 1.5 .\n",
        "  t:intervalIn :a ;\n",
        "  t:intervalMetBy :a ;\n",
        "",
    ),
    "b.ttl": (
        TIME + ":a t:intervalMeets :b .\n:b t:before :c{} .",
        ", :a, :d",
        " ; t:intervalMetBy :a ; t:before :d",
        ", :d",
    ),
    "a.tml": (
        '<TimeML>é\r\n<TLINK timeID="a" relatedToTime="b" relType="BEFORE"/>\r\n{}</TimeML>',
        "\t<TLINK c='relType=\">\"' timeID='b' relType = 'ENDS ' relatedToTime='a'></TLINK>\r\n",
        "\t<TLINK c='relType=\">\"' timeID='b' relType = 'AFTER' relatedToTime='a'></TLINK>\r\n",
        "",
    ),
    "a.xml": (
        CAT + "{}</Relations></Document>",
        f' <TLINK reltype="ENDS">\n{ENDS.format(2, 1)}\n</TLINK>\n',
        f' <TLINK reltype="AFTER">\n{ENDS.format(2, 1)}\n</TLINK>\n',
        "",
    ),
}


def rewritten(name, text, position, drop=False):
    """The file after a repair that may change only the link at this position, and that repair."""
    document = read_document(Source(name, text.encode()), ReadOptions())
    (network,) = document.problems
    result = unknot.repair(
        network, keep=[link.id for link in network.links if link != network.links[position]]
    )
    return WriteBack(document, [result.repairs], ReadOptions(), drop).file().decode(), *result.repairs


@pytest.mark.parametrize("name", CASES)
def test_only_the_repaired_link_changes(name):
    around, old, new, dropped = CASES[name]
    position = -2 if name == "b.ttl" else -1
    text, repair = rewritten(name, around.format(old), position)
    assert (text, repair.edit) == (around.format(new), "relabelled")
    text, repair = rewritten(name, around.format(old), position, drop=True)
    assert (text, repair.edit) == (around.format(dropped), "removed")


@pytest.mark.parametrize("has_vague", [False, True])
def test_where_no_label_fits_a_link_becomes_vague_or_is_removed(has_vague):
    """The first two links make `a` overlap `b`, which TimeML cannot say."""
    links = [
        ("c", "ENDS", "a"),
        ("c", "BEGINS", "b"),
        *[("c", "VAGUE", "c")] * has_vague,
        ("a", "AFTER", "b"),
    ]
    tags = [f'<TLINK timeID="{x}" relType="{label}" relatedToTime="{y}"/>' for x, label, y in links]
    text, repair = rewritten("a.tml", f"<TimeML>{''.join(tags)}</TimeML>", -1)
    assert (repair.now, repair.edit) == ("overlaps", "vague" if has_vague else "removed")
    assert text == f"<TimeML>{''.join(tags[:-1])}{tags[-1].replace('AFTER', 'VAGUE') * has_vague}</TimeML>"


def random_turtle(rng):
    def objects():
        choices = [":a", ":b", "<http://example.org/c>", ":d.e"]
        return rng.choice((",", " ,\n ", " # x; y.\n,")).join(rng.sample(choices, rng.randint(1, 3)))

    def pairs(depth):
        others = [":p 1.5", ':p """t:before .\n"x" ;"""@en', ':p "1"^^:n, :a', ":p ( :a [ :p :b ] )", "a :X"]
        others += [f":p [ {pairs(depth + 1)} ]"] if depth < 2 else []
        links = [f"t:{name} {objects()}" for name in ("intervalMeets", "intervalIn", "before")]
        chosen = [rng.choice(rng.choice((links, links, others))) for _ in range(rng.randint(1, 3))]
        return rng.choice((";", " ;\n  ", " ; ; ")).join(chosen) + rng.choice(("", " ;"))

    return TIME + ":a t:after :a.\n" + "".join(f":{rng.choice('abc')} {pairs(0)} .\n" for _ in range(4))


@pytest.mark.parametrize("drop", [False, True])
def test_turtle_in_any_layout_keeps_its_other_triples(drop):
    def others(data):
        triples = pyoxigraph.parse(data, pyoxigraph.RdfFormat.TURTLE)
        return [one.predicate.value for one in triples if "/time#" not in one.predicate.value]

    for seed in range(100):
        data = random_turtle(random.Random(seed)).encode()
        document = read_document(Source("a.ttl", data), ReadOptions())
        result = unknot.repair(document.problems[0])
        written = WriteBack(document, [result.repairs], ReadOptions(), drop).file()
        assert others(written) == others(data)
        if len(result.repairs) < len(result.original):
            assert (
                unknot.check(read_document(Source("a.ttl", written), ReadOptions()).problems[0]).status
                == "consistent"
            )

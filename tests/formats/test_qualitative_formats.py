"""Reading each format of qualitative networks, as people save it, and refusing what cannot be read."""

import gzip
import re
from datetime import datetime
from itertools import product

import pytest
from oracles.scenarios import NODES, random_network

import unknot
from unknot.formats.qualitative.common.timex import timex_span
from unknot.formats.saving import encode

TIME = "@prefix t: <http://www.w3.org/2006/time#> . @prefix : <http://example.org/> .\n"


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return unknot.read_all(tmp_path / name, **options)

    return read


def said(network):
    return [str(link) for link in network.links]


@pytest.mark.parametrize(
    "text",
    [
        "source,relation,target,weight,hard\na,before|meets,b,1.5,\nb,met_by,c,,yes\n",
        "\ufeffSource;Rel;Target;Weight;Hard\r\na;BEFORE | Meets;b;1,5;no\r\n;;;;\r\nb;Met By;c;;TRUE\r\n",
        "Plan\n\nfrom\tto\trel\tcost\tlocked\tnote\n a \t b \t<|m\t1.5\t\tx\n\nb\tc\tmi\t\t1\n",
        'sep=,\rFrom, Predicate, To, Weight, Hard,\r"a", "b|m", "b", "1,5"\rb,MET-BY,c,1,x,\r# \r',
        gzip.compress(b"source,relation,target,weight,hard\na,p|m,b,150%\nb,mi,c,inf\n", mtime=0),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(read, text):
    (network,) = read("plan.csv", text)
    assert [(str(x), x.weight, x.hard) for x in network.links] == [
        ("a before|meets b", 1.5, False),
        ("b met_by c", 1, True),
    ]


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ("before during", {}, "before during"),
        ("s d", {}, "starts during"),
        ("s ii", {}, "equals during"),
        ("s b", {"labels": "tbdense"}, "equals before"),
        ("s b", {"labels": "allen"}, "starts before"),
        ("IS_INCLUDED DURING", {}, "during equals"),
        ("intervalIn intervalMeets", {}, "starts|during|finishes meets"),
        ("EC ntpp", {}, "EC NTPP"),
        ("PP DR", {}, "PP DR"),
        ("NE s", {}, "NE S"),
    ],
)
def test_labels_settle_the_vocabulary(read, labels, options, expected):
    rows = "".join(f"a,{label},b\n" for label in labels.split())
    (network,) = read("a.csv", "source,relation,target\n" + rows, **options)
    assert ["|".join(link.relations) for link in network.links] == expected.split()


@pytest.mark.parametrize("cell", ["1234.5", "1,234.5", "1.234,5", "1\xa0234,5", "1.2345e3"])
def test_numbers_with_only_one_reading_are_read(read, cell):
    assert read("a.tsv", f"source\trelation\ttarget\tweight\na\t<\tb\t{cell}")[0].weights == [1234.5]


def test_names_that_look_alike_get_a_warning(read):
    with pytest.warns(UserWarning, match="'Build' and 'build' count as two nodes"):
        read("a.csv", "source,relation,target\nBuild,<,test\ntest,<,build\n")


def test_a_file_of_labels_replaces_those_that_it_lists(read, tmp_path):
    (tmp_path / "labels.csv").write_text("label,relations\ns,starts|equals\nearlier,before|meets\n")
    (network,) = read("a.x", "e1 e2 s\ne1 e3 Earlier\ne2 e3 ii\n", labels=tmp_path / "labels.csv")
    assert said(network) == ["e1 starts|equals e2", "e1 before|meets e3", "e2 during e3"]


@pytest.mark.parametrize(
    ("name", "text", "calculus", "expected"),
    [
        ("a.csp", "2 #x\n# note\n 0  1 (< m)\n2 1 ( )\n", "allen", ["0 before|meets 1", "2 (nothing) 1"]),
        ("a.csp", "1 #x\n0 1 ( DC PPC = )\n.\n", "rcc5", ["0 DR|PPI|EQ 1"]),
        ("a.0711.ann", "e1\tt0\tB\r\ne1\te2  s\r\n", "allen", ["e1 before t0", "e1 equals e2"]),
        ("a.tsv", "d.1\te1\te2\tii\tsome, words\n", "allen", ["e1 during e2"]),
        ("a.txt", "d\tsaid\twent\t4\t15\tEQUAL\n", "point", ["4 equals 15"]),
        ("a.csv", "older,younger,url\n1235b,1100+,\n", "allen", ["1100+ after 1235b"]),
        ("a.csv", "first,second\n01,1\n", "allen", ["01 equals 1"]),
        (
            "a.lisp",
            "; x\n((a (b m) B) (b d? A) ; y\n(a () d))",
            "allen",
            ["a before|meets B", "B contains a", "a (nothing) d"],
        ),
        (
            "a.json",
            '{"algebra": "RCC8_Algebra", "abbreviations": {"in": "TPP|NTPP"}, "edges": [["a", "b", "in"]]}',
            "rcc8",
            ["a TPP|NTPP b"],
        ),
        (
            "a.ttl",
            TIME + ':a t:before :b, :b; :p "t:after :c ." . # :a t:after :d .',
            "allen",
            ["a before b"],
        ),
        (
            "a.nt",
            "<x:/a> <http://www.opengis.net/ont/geosparql#rcc8tppi> <y:/a> .",
            "rcc8",
            ["x:/a TPPI y:/a"],
        ),
    ],
)
def test_each_format_is_recognised_and_read(read, name, text, calculus, expected):
    (network,) = read(name, text)
    assert (network.calculus.name, said(network)) == (calculus, expected)


def test_timeml_links_instances_and_finds_their_words(read):
    text = """<TimeML>No. It <EVENT eid="e1">rang</EVENT> twice. Then not.
        <MAKEINSTANCE eiid="ei7" eventID="e1"/><MAKEINSTANCE eiid="ei1" eventID="e1"/>
        <SLINK relType="MODAL" eventInstanceID="ei7" subordinatedEventInstance="ei1"/>
        <TLINK relatedToEventInstance="ei1" relType="ibefore " eventInstanceID="ei7" lid="l3"/>
        <TLINK eventInstanceID="ei7" relatedToTime="t9" relType="DURING"/></TimeML>"""
    with pytest.warns(UserWarning, match="a.xml:5: 't9' is linked but never declared"):
        (network,) = read("a.xml", text)
    assert [(str(link), link.id, link.line) for link in network.links] == [
        ("ei7 meets ei1", "l3", 4),
        ("ei7 equals t9", "2", 5),
    ]
    assert network.mentions["ei1"][:3] == ("rang", "It ", " twice.")


def test_a_later_qualreas_edge_replaces_an_earlier_one(read):
    with pytest.warns(UserWarning, match="replaces"):
        (network,) = read(
            "a.json", '{"algebra": "Linear_Point_Algebra", "edges": [["a","b","<"],\n["b","a","<"]]}'
        )
    assert [(str(link), link.line) for link in network.links] == [("b before a", 2)]


def test_documents_in_one_table_stay_apart(read):
    networks = read("all.merged", "x e1 e2 b\ny e2 e1 b\nx e2 e3 v\n")
    assert [(network.name, len(network)) for network in networks] == [("x", 2), ("y", 1)]


HEADER = "source,relation,target,weight,hard\n"
BAD = [
    ("a.csv", "a,before,b\n", "a.csv:1: found no header row with the columns source, relation, target"),
    ("a.csv", HEADER + "a,before,b\nb,befor,c\n", "a.csv:3: 'befor' is not a label of allen"),
    (
        "a.csv",
        HEADER + "a,b,b\nb,s,c\n",
        "a.csv:3: the label 's' is ambiguous here: give --labels allen (starts) or --labels tbdense",
    ),
    ("a.csv", HEADER + "a,,b\n", "a.csv:2: this row has no relation"),
    ("a.csv", HEADER + "a,<,b,-1\n", "a.csv:2: a weight must be 0 or more"),
    ("a.csv", HEADER + "a,<,b,NaN\n", "a.csv:2: the weight must be a number"),
    ("a.csv", HEADER + 'a,<,b,"1,234"\n', "a.csv:2: the weight '1,234' is ambiguous"),
    ("a.csv", HEADER + "a,<,b,1,maybe\n", "a.csv:2: hard must be yes or no"),
    ("a.csv", HEADER + "a,<,b,1,,5\n", "a.csv:2: this row has more cells"),
    ("a.csv", HEADER + 'a,<,"b\nb,<,c\n', "a.csv:2: a quotation mark opens here and never closes"),
    ("a.csv", "source,relation,target,Source\n", "a.csv:1: two columns are named"),
    ("a.csv", "source,relation,target,p\na,<,b,80\n", "a.csv:2: a probability must lie between 0 and 1"),
    ("a.csv", HEADER.encode() + b"\xe9,<,b\n", "a.csv:2: this is not UTF-8"),
    ("a.csp", "1 #x\n0 2 ( < )\n", "a.csp:2: node 2 is above the header's highest"),
    ("a.csp", "1 #x\n0 1 ( <\n", "a.csp:2: expected `i j ( relations )`"),
    ("a.csp", "100000000000 #x\n", "a.csp:1: the limit is 2,000,000 nodes"),
    (
        "a.csp",
        gzip.compress(b"1 #\n" + b"0 1 (<)\n" * 4_000_000, 1, mtime=0),
        "the limit for a network is 4,000,000",
    ),
    ("a.ttl", f"@prefix : <x:{'a' * 3000}> .", "a.ttl:1: the limit is 2,000 characters in a prefix"),
    ("a.ttl", "." * 200_000, "a.ttl:1: not valid Turtle"),
    ("a.csp", "", "a.csp: the file holds no network"),
    ("a.x", "e1 e2 b\ne3\n", "a.x:2: expected two ids and a label"),
    ("a.x", "b e1 e2\n", "a.x:1: no line has a label after its two ids"),
    ("a.csv", "source,relation,target\na;<;b\n", "a.csv:2: this row is not separated by ','"),
    ("a.x", "hello\n", "a.x: cannot tell the format"),
    ("a.sparq", "((a b c d))", "a.sparq:1: expected `(object relation object)`"),
    ("a.sparq", "(" * 200_000, "a.sparq:1: unexpected '('"),
    ("a.json", '{"edges": ' + "[" * 200_000, "a.json: the JSON is nested too deeply"),
    ("a.json", '{"algebra": "Extended_Linear_Interval_Algebra", "edges": []}', "is not built in"),
    ("a.ttl", TIME + ":a :p " + "[ :p " * 200_000, "a.ttl:2: the limit is 200 levels"),
    ("a.ttl", TIME + ":a :p " + "<<( :a :p " * 200_000, "a.ttl:2: the limit is 200 levels"),
    ("a.ttl", TIME + "<< " * 200_000, "a.ttl:2: the limit is 200 levels"),
    ("a.ttl", TIME + "\n:a t:before u:b .", "a.ttl:3: not valid Turtle"),
    ("a.ttl", TIME + ":a t:intervalBefor :b .", "a.ttl:2: 'intervalBefor' is not a label of owltime"),
    ("a.ttl", TIME, "found no OWL-Time relation"),
    ("a.tml", "<a>" * 200_000, "a.tml:1: the limit is 200 levels"),
    (
        "a.tml",
        '<!DOCTYPE a [<!ENTITY x "y">]>\n<TimeML>&x;</TimeML>',
        "a.tml:1: XML entity declarations are not read",
    ),
    ("a.tml", "<TimeML>\n<TLINK></TimeML>", "a.tml:2: not valid XML"),
    ("a.tml", '<?xml version="1.0" encoding="nil"?><TimeML/>', "a.tml:1: cannot read this XML's encoding"),
    (
        "a.tml",
        '<TimeML>\n<TLINK relType="BEFORE" timeID="t1"/></TimeML>',
        "a.tml:2: this TLINK lacks one of its two ends",
    ),
]


@pytest.mark.parametrize(("name", "text", "message"), BAD, ids=[case[2] for case in BAD])
def test_bad_input_is_refused_with_file_line_and_cause(read, name, text, message):
    with pytest.raises(unknot.InputError, match=re.escape(message)):
        read(name, text)


@pytest.mark.parametrize("calculus", NODES)
def test_written_networks_read_back(read, calculus):
    networks = [random_network(calculus, seed) for seed in range(3)]
    for name, data in (("a.csp", encode(networks, ".csp").data), ("a.csv", encode(networks, ".csv").data)):
        again = read(name, data, calculus=calculus)
        assert [(said(x), set(x.nodes)) for x in again] == [(said(x), set(x.nodes)) for x in networks]


def test_a_written_table_holds_no_formula_and_loses_nothing(read):
    network = unknot.Network()
    network.add("=1+1", [], "'@x", weight=0.25, id="-a")
    network.add('b,"c"\nd', "*", "+", hard=True)
    data = encode([network], ".csv").data
    assert b"'-a,'=1+1,(),''@x,0.25" in data
    assert [(str(x), x.id, x.weight, x.hard) for x in read("a.csv", data)[0].links] == [
        (str(x), x.id, x.weight, x.hard) for x in network.links
    ]
    with pytest.raises(unknot.InputError, match="no weights"):
        encode([network], ".csp")


@pytest.mark.parametrize(
    ("value", "first", "last"),
    [
        ("2005", "2005-01-01", "2006-01-01"),
        ("199X", "1990-01-01", "2000-01-01"),
        ("2005-12", "2005-12-01", "2006-01-01"),
        ("2005-Q2", "2005-04-01", "2005-07-01"),
        ("2005-W01", "2005-01-03", "2005-01-10"),
        ("2004-02-29T23:59", "2004-02-29T23:59", "2004-03-01"),
    ],
)
def test_timex_values_name_calendar_units(value, first, last):
    assert timex_span(value) == (datetime.fromisoformat(first), datetime.fromisoformat(last))
    assert not any(map(timex_span, ("PRESENT_REF", "XXXX-05", "2005-SU", "2005-13", "P1Y", "")))


@pytest.mark.parametrize(
    ("first", "label", "second", "holds"),
    [
        ("2005-01-01", "IS_INCLUDED", "2005", True),
        ("2005-01-01", "BEGINS", "2005", True),
        ("2005", "BEFORE", "2006", True),
        ("2005", "IBEFORE", "2006", True),
        ("2005", "IBEFORE", "2007", False),
        ("2005-03", "INCLUDES", "2005", False),
        ("2005", "BEFORE", "2005", False),
        ("2005", "INCLUDES", "2005", False),
        ("200501", "ENDS", "2005", False),
        ("2005W02", "IS_INCLUDED", "2005Q1", True),
        ("20050103T1030", "AFTER", "20050103T11", False),
        ("P3D", "INCLUDES", "2005-03", False),
        ("P1M", "SIMULTANEOUS", "2005-02", True),
        ("P2W", "IS_INCLUDED", "PT100H", False),
    ],
)
def test_timex_dates_count_on_request(read, first, label, second, holds):
    text = f"""<TimeML><TIMEX3 tid="a" value="{first}"/><TIMEX3 tid="b" value="{second}"/>
        <TLINK timeID="a" relType="{label}" relatedToTime="b"/></TimeML>"""
    assert unknot.check(read("a.tml", text)[0]).status == "consistent"
    assert (unknot.check(read("a.tml", text, dates=True)[0]).status == "consistent") == holds


def test_a_table_gives_dates_for_its_nodes(read):
    text = "source,relation,target,start,end\na,before,b,2024-03-01,20.03.2024\nb,,,{}\n"
    for dates in ("15 March 2024,", "03/15/2024,04/02/2024"):
        (network,) = read("a.csv", text.format(dates), dates=True)
        assert [repair.now for repair in unknot.repair(network).repairs] == ["overlaps"]
    with pytest.raises(unknot.InputError, match=r"a\.csv:3: '01/02/2024' has two readings"):
        read("a.csv", text.format("01/02/2024"), dates=True)


def test_probabilities_read_the_same_by_row_and_by_column(read):
    by_row = "source,target,label,prob\na,b,after,0.25\na,b,before,0.75\n"
    for text in (
        by_row,
        "source;target;before;after\na;b;0,75;25%\n",
        "source,target,P(before),P(after)\na,b,.75,.25\n",
    ):
        (network,) = read("a.csv", text)
        assert [(str(x), round(x.weight, 3), x.hard) for x in network.links] == [
            ("a before b", 1.099, False),
            ("a before|after b", 1, True),
        ]


@pytest.fixture
def cyclic_calculus(tmp_path):
    """Differences modulo 70, with more base relations than fit in a machine word."""
    (tmp_path / "z.spec").write_text(
        "# z\ncomp_table_file z.comp\nconverse_file z.conv\nidentity r0 \ncalculus_size 70\n"
    )
    (tmp_path / "z.conv").write_text("".join(f"r{a} :: r{-a % 70}\n" for a in range(70)))
    cells = (f"r{a} : r{b} :: ( r{(a + b) % 70} )\n" for a, b in product(range(70), repeat=2))
    (tmp_path / "z.comp").write_text("".join(cells))
    return tmp_path / "z.spec"


def test_a_users_calculus_is_repaired_and_only_called_closed(cyclic_calculus, cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "source,relation,target,weight\na,r40,b,2\nb,r45|r1,c,2\na,r16,c,1\nb,r45,c,1\n"
    )
    done = cli("repair", "a.csv", "--calculus", cyclic_calculus, "-o", "b.csv")
    assert done.returncode == 3 and "closed" in done.stdout and "not known to decide" in done.stdout
    assert "a,r15,c" in (tmp_path / "b.csv").read_text()
    assert (
        unknot.check(unknot.read(tmp_path / "b.csv", calculus=unknot.read_calculus(cyclic_calculus))).status
        == "closed"
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("z.conv", "r1 :: r69", "r1 :: r68", "the converse of the converse"),
        ("z.comp", "r1 : r1 :: ( r2 )", "r1 : r1 :: ( r3 )", "must be the converse of"),
        ("z.comp", "r1 : r1 :: ( r2 )", "", "r1 : r1 is missing"),
        ("z.comp", "r0 : r1 :: ( r1 )", "r0 : r1 :: ( x )", "z.comp:2: 'x' is not in the table"),
        ("z.spec", "identity r0", "identity r35", "the identity must be"),
        ("z.spec", "size 70", "size 71", "calculus_size must be 70"),
    ],
)
def test_a_calculus_that_breaks_the_laws_is_refused(cyclic_calculus, file, old, new, message):
    path = cyclic_calculus.with_name(file)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(unknot.InputError, match=message):
        unknot.read_calculus(cyclic_calculus)

"""Whatever in a file could change the verdict is read, named or refused."""

import re

import networkx
import pandas
import pytest

import unknot
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.edit.writeback import WriteBack
from unknot.formats.reading import read_document
from unknot.formats.source import Source

LINKS = "source,relation,target"
TIME = "@prefix t: <http://www.w3.org/2006/time#> . @prefix : <http://example.org/> .\n"
INSTANCES = '<MAKEINSTANCE eiid="ei1" eventID="e1"/><MAKEINSTANCE eiid="ei2" eventID="e2"/>'


def read(name, text, **options):
    return read_document(
        Source(name, text.encode() if isinstance(text, str) else text), ReadOptions(**options)
    )


def said(document):
    return [str(link) + " (hard)" * link.hard for link in document.problems[0].links]


def timeml(head, *links):
    tags = (f'<TLINK timeID="{x}" relType="{label}" relatedToTime="{y}"/>' for x, label, y in links)
    return f"<TimeML>{head}{''.join(tags)}</TimeML>"


def times(first, second):
    head = f'<TIMEX3 tid="a" value="{first}"/><TIMEX3 tid="b" value="{second}"/>'
    return timeml(head, ("a", "BEFORE", "b"))


def cat(link, more=""):
    marks = '<Markables><EVENT m_id="1"/><EVENT m_id="2"/></Markables>'
    return f'<Document>{marks}<Relations><TLINK relType="AFTER">{link}</TLINK>{more}</Relations></Document>'


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.csv", "source,subject,predicate,object\nwiki,a,before,b\n", ["a before b"]),
        ("a.csv", "from,rel,to,target\na,before,b,soon\n", ["a before b"]),
        ("a.csv", LINKS + ",Hard? [yes/no]\na,before,b,y\n", ["a before b (hard)"]),
        ("a.csv", LINKS + "\ne\u0301\u200b,before,\ufeffx\xa0y\u200d\n", ["\xe9 before x y"]),
        ("a.csv", LINKS + "\na,Same as,b\nb,above,c\n", ["a equals b", "b after c"]),
        ("a.ann", "e1 e2 b\n\ufeffe2 e1 b\n", ["e1 before e2", "e2 before e1"]),
        ("a.csp", "2\n0 1 ( S )\n1 2 ( E )\n", ["0 S 1", "1 E 2"]),
        ("a.csp", "1\n0 1 ( s )\n", ["0 starts 1"]),
        ("a.sparq", "((a s b) (b e c))", ["a S b", "b E c"]),
        (
            "a.tml",
            timeml(INSTANCES, ("ei1", "BEFORE", "e2"), ("e1", "AFTER", "e2")),
            ["ei1 before e2", "ei1 after e2"],
        ),
        ("a.xml", cat('<source m_id="1"/><target m_id="2"/>'), ["1 after 2"]),
    ],
)
def test_the_one_clear_reading_is_taken(name, text, expected):
    assert said(read(name, text)) == expected


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        ("a.csv", LINKS + ",crew,note,empty\na,before,b,3,x,\n", "these columns were not read: 'crew'$"),
        ("a.csv", LINKS + ",start\na,before,b,3\n", "dates count only with --dates: 'start'"),
        ("a.csv", f"b,before,a\n{LINKS}\na,before,b\n", "a.csv:1: skipped, as it is above the header"),
        ("a.csv", LINKS + ',note\na,<,b,"x\nb,<,a,y"\n', "a.csv:2: quotation marks make one row"),
        ("a.csv", LINKS + "\n1,<,2\n2.0,<,1\n", "'2' and '2.0' count as two nodes"),
        ("a.csv", LINKS + ",p,weight\na,<,b,1,3\n", "weights were not read"),
        ("a.csv", LINKS + "\na before b,,\nb,before,a\n", "'a before b' is in one cell"),
        ("a.csv", "younger,older,equal\n1,2,3\n", "not read: 'equal'"),
        ("a.ann", "e1 e2 b 0.9\n", "what follows the label was not read"),
        ("a.tml", times("2005", "1990"), "2 linked times count only with --dates"),
        ("a.ttl", TIME + ":a t:before :b; t:inDateTime :c .", "`inDateTime` were not read"),
        ("a.ttl", TIME + ":a t:before :b . :p :inverseOf t:before .", "`inverseOf before` were not read"),
        ("a.ttl", TIME + ":a t:before :b; <https://www.w3.org/2006/time#after> :b .", "`after` were not"),
        ("a.json", '{"algebra": "RCC8_Algebra", "edges": [], "Edges": []}', "keys were not read: 'Edges'"),
    ],
)
def test_what_is_not_read_is_named(name, text, note):
    (warning,) = read(name, text).warnings
    assert re.search(note, warning)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "from,to,rel,subject,object\n", "either 'from' or 'subject' could be"),
        ("a.csv", LINKS + ",cost,priority\n", "either 'cost' or 'priority' could be the column 'weight'"),
        ("a.csv", LINKS + ",doc\na,<,b,x\nb,<,a,\n", "a.csv:3: the column 'doc' is empty on some rows"),
        ("a.csv", LINKS + "\na,E,b\n", "the label 'e' is ambiguous"),
        ("a.csv", "id,above,below\n1,0,2\n2,1,3\n", "the column 'id' names contexts too"),
        ("a.csv", "younger,older\n1,2\nfirst,second\n1,2\n", "a.csv:3: a second table starts here"),
        ("a.ann", "e1\te2\tb|a\n", "a choice of labels needs a link table"),
        ("a.csp", "1\n. 0 1 ( < )\n", "a.csp:2: expected"),
        ("a.tml", timeml(INSTANCES.replace('"e2"', '"e1"'), ("e1", "AFTER", "ei1")), "has the instances"),
        ("a.xml", cat('<source m_id="1"/><source m_id="2"/><target m_id="2"/>'), "has a second source"),
        ("a.json", '{"algebra": "RCC8_Algebra", "edges": [], "edges": []}', "'edges' is given twice"),
    ],
)
def test_two_readings_are_refused(name, text, cause):
    with pytest.raises(unknot.InputError, match=re.escape(cause)):
        read(name, text)


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("1998-02-06T10:00:00Z", "1990", "inconsistent"),
        ("1998-02-06T10:00+05:00", "1998-02-06T08:00Z", "consistent"),
        ("1998-02-06T08:00:00.5Z", "1998-02-06T10:00+05:00", "inconsistent"),
        ("19980207", "1998-02-06", "inconsistent"),
    ],
)
def test_times_with_zones_count(first, second, status):
    assert unknot.check(read("a.tml", times(first, second), dates=True).problems[0]).status == status


def dated(early, late):
    return read("a.csv", f'{LINKS},start\nb,before,a,"{late}"\na,,,"{early}"\n', dates=True).problems[0]


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("12-May-25", "2-Jun-25"),
        ("31-Dec-99", "1-Jan-00"),
        ("5/12/2025 9:00 AM", "5/12/2025 1:00 PM"),
        ("6/5/25 12:30 am", "Fri 6/13/25"),
        ("May 12th, 2025 9 AM", "Monday, 12 May 2025 10:00"),
    ],
)
def test_spreadsheet_dates_are_read(early, late):
    assert unknot.check(dated(early, late)).status == "inconsistent"
    assert unknot.check(dated(late, early)).status == "consistent"


@pytest.mark.parametrize(
    ("early", "late", "cause"),
    [
        ("5/12/2025 9:00 AM", "6/1/2025 9:00 AM", "two readings"),
        ("1-May-55", "1-May-75", "century"),
        ("2025-01-01T10:00Z", "2025-01-01T11:00", "time zone"),
    ],
)
def test_dates_whose_order_is_open_are_refused(early, late, cause):
    with pytest.raises(unknot.InputError, match=cause):
        dated(early, late)


def test_node_dates_join_the_files_own_and_name_rows_that_fit_no_node(tmp_path):
    dates, text = tmp_path / "dates.csv", LINKS + ",start\npaint,before,floor,9\n"
    dates.write_text("node,start\nfloor,1\nroof,2\n")
    document = read("a.csv", text, dates=True, node_dates=dates)
    assert unknot.check(document.problems[0]).status == "inconsistent"
    assert "no node for the dates of 'roof'" in document.warnings[0]
    dates.write_text("node,start\nPaint,1\n")
    with pytest.raises(
        unknot.InputError, match=r"dates\.csv:2: a\.csv has no node 'Paint', but it has 'paint'"
    ):
        read("a.csv", text, node_dates=dates)


def test_dates_order_nodes_across_merged_files(cli, tmp_path):
    (tmp_path / "a.csv").write_text(LINKS + ",start\na,before,b,9\n")
    (tmp_path / "b.csv").write_text(LINKS + ",start\nc,after,b,1\n")
    assert cli("check", "--merge", "--dates", "a.csv", "b.csv").returncode == 1


def test_xml_keeps_its_declared_encoding():
    text = '<?xml version="1.0" encoding="Shift_JIS"?>' + timeml("表", ("a", "BEFORE", "a"))
    document = read("a.tml", text.encode("shift_jis"))
    written = WriteBack(document, [unknot.repair(document.problems[0]).repairs], ReadOptions()).file()
    assert written == text.replace("BEFORE", "SIMULTANEOUS").encode("shift_jis")


def test_a_bar_can_name_a_relation(tmp_path):
    (tmp_path / "b.spec").write_text("comp_table_file b.comp\nconverse_file b.conv\nidentity =\n")
    (tmp_path / "b.conv").write_text("= :: =\n| :: |\n")
    (tmp_path / "b.comp").write_text("= : = :: ( = )\n= : | :: ( | )\n| : = :: ( | )\n| : | :: ( = | )\n")
    document = read("a.csp", "1\n0 1 ( | )\n0 1 ( | = )\n0 1 ( = )\n", calculus=tmp_path / "b.spec")
    assert [link.relations for link in document.problems[0].links] == [("|",), ("=", "|"), ("=",)]


@pytest.mark.parametrize(
    ("name", "text", "label"),
    [
        (
            "a.ttl",
            TIME + ":a t:intervalBefore :b . :b t:intervalBefore :c . :c t:intervalBefore :a .",
            "intervalAfter",
        ),
        ("a.ttl", TIME + ":a t:before :b . :b t:before :c . :c t:before :a .", "after"),
        ("a.ttl", TIME + ":a a t:Instant ; t:before :a .", None),
        ("a.csv", LINKS + "\na,<,b\nb,<,a\n", ">"),
        ("a.csv", LINKS + "\nx,ENDS_ON,y\na,BEFORE,b\nb,OVERLAP,a\n", "AFTER"),
        ("a.ann", "e1 e2 b\ne2 e1 b\n", "a"),
    ],
)
def test_a_new_label_is_the_most_specific_in_the_files_vocabulary(name, text, label):
    document = read(name, text)
    (network,) = document.problems
    repairs = unknot.repair(network, keep=[link.id for link in network.links[:-1]]).repairs
    assert repairs[0].new_label == label
    WriteBack(document, [repairs], ReadOptions()).file()
    assert repairs[0].written == label


def test_frames_and_graphs_warn_too():
    with pytest.warns(UserWarning, match="'crew'"):
        unknot.from_pandas(pandas.DataFrame([{"source": "a", "relation": "<", "target": "b", "crew": 2}]))
    with pytest.warns(UserWarning, match="'locked'"):
        unknot.from_networkx(networkx.DiGraph([("a", "b", {"relation": "<", "locked": True})]))


def test_what_was_left_out_is_in_text_json_and_report(cli, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.csv").write_text(LINKS + ",crew\na,before,b,3\n")
    (tmp_path / "in" / "totals.csv").write_text("file,links\na.csv,1\n")
    done = cli("check", "in", "--report", "page.html")
    assert done.returncode == 0 and "Left out or in doubt: 1" in done.stdout
    page = (tmp_path / "page.html").read_text()
    assert "these columns were not read" in page and "totals.csv" in page
    (record,) = cli("check", "in", "--json").records
    assert (record["left_out"]["count"], record["skipped_files"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("b.csv", b"first thing,how,second thing\na,before,b\nb,before,a\n"),
        ("b.csv", b"1,2\n2,1\n"),
        ("b.csv", (LINKS + "\na,<,b\n").encode("utf-16")),
        ("b.owl", b'<rdf:RDF xmlns:time="http://www.w3.org/2006/time#"/>'),
    ],
)
def test_a_folder_with_an_unreadable_network_does_not_pass(cli, tmp_path, name, data):
    (tmp_path / "a.csv").write_text(LINKS + "\na,before,b\n")
    (tmp_path / name).write_bytes(data)
    done = cli("check", ".")
    assert done.returncode == 2 and f"error: {name}" in done.stderr


def test_a_tolerance_is_said():
    result = unknot.repair(read("a.csv", LINKS + "\na,<,a\n").problems[0])
    result.tolerance = 0.25
    assert "may beat the bound by up to 0.25" in unknot.to_html(result)


def test_a_merged_network_remembers_its_files_and_what_they_left_out(tmp_path):
    paths = [tmp_path / "first.csv", tmp_path / "second.csv"]
    for path in paths:
        path.write_text("source,relation,target,crew\na,before,b,3\n")
    with pytest.warns(UserWarning, match="crew"):
        networks = [unknot.read(path) for path in paths]
    assert type(networks[0].file) is str
    pool = unknot.merge([*networks, networks[0].copy()])
    result = unknot.repair(pool)
    assert result.left_out.count == 2
    for path in paths:
        for network in (pool, result.network):
            with pytest.raises(unknot.InputError, match="never overwritten"):
                unknot.write(network, path)

"""Tables and files as other people lay them out."""

import subprocess
import sys

import pytest
from conftest import ROOT

import unknot


@pytest.fixture
def read(tmp_path):
    def links(text, name="a.csv", **options):
        (tmp_path / name).write_text(text)
        return [str(link) for link in unknot.read(tmp_path / name, **options).links]

    return links


@pytest.mark.parametrize(
    "text",
    [
        "Task A,Relation,Task B\ne1,before,e2\n",
        "e1,e2,label\ne1,e2,before\n",
        "to_id,from_id,type\ne2,e1,before\n",
        "subj,pred,obj\ne1,before,e2\n",
        "source,relation,target,weight,hard\ne1,before,e2,NA,NA\n",
        "e1,e2,before\n",
    ],
)
def test_other_headers_and_none(read, text):
    assert read(text) == ["e1 before e2"]


def test_the_usual_names_outrank_the_rarer(read):
    with pytest.warns(UserWarning, match="from_id"):
        assert read("from_id,to_id,from,type,to\n1,2,a,before,b\n") == ["a before b"]


@pytest.mark.parametrize("subject", ["event", "subject", "from"])
def test_a_source_that_may_be_a_citation_is_refused(read, subject):
    with pytest.raises(unknot.InputError, match=f"either '{subject}' or 'source'"):
        read(f"{subject},relation,target,source\na,before,b,Smith\n")


def test_a_comment_may_hold_a_comma(read):
    with pytest.warns(UserWarning, match="remark"):
        assert read("source,relation,target\n# first, the walls\n#1,before,#2\n") == ["#1 before #2"]


def test_an_unknown_header_is_no_pair_of_contexts(read):
    assert read("bottom,top\n1,2\n", format="harris") == ["2 after 1"]
    assert read("topsoil,1\n1,2\n", format="harris") == ["topsoil after 1", "1 after 2"]
    with pytest.raises(unknot.InputError, match="looks like a header"):
        read("cut,fill\n1,2\n2,3\n", format="harris")


def test_a_harris_table_with_an_unknown_header_is_not_skipped(cli, tmp_path):
    (tmp_path / "good.csv").write_text("younger,older\n1,2\n")
    (tmp_path / "odd.csv").write_text("context,is above,is below\n1,2,\n2,,1\n")
    done = cli("check", ".")
    assert done.returncode == 2
    assert "odd.csv:1: found no header" in done.stderr


def test_short_harris_layouts(read):
    assert read("1,2,above\n") == ["1 after 2"]
    assert read("Trench\n\nName\n1\n  below: 2\n2\n  above: 1\n", "a.lst") == ["1 after 2"]


@pytest.mark.parametrize(
    "dates",
    [
        "2025-05-12 09:00 UTC,2025-05-12 10:00 UTC,2025-05-12T12:30+02:00,2025-05-12 11:00 GMT,",
        "12 May 2025 9 a.m.,12 May 2025 11 a.m.,12 May 2025 1 p.m.,13May2025,",
        "NA,3,4,NA,",
    ],
)
def test_more_spellings_of_dates(tmp_path, dates):
    text = f"start,end,target_start,target_end,source,relation,target\n{dates}a,after,b\n"
    (tmp_path / "d.csv").write_text(text)
    (repair,) = unknot.repair(unknot.read(tmp_path / "d.csv", dates=True)).repairs
    assert repair.now == "before"


def test_a_turtle_list_is_no_interval(read):
    with pytest.raises(unknot.InputError, match=r"a\.ttl:2: .* leads to a list"):
        read("@prefix t: <http://www.w3.org/2006/time#> .\n<a> t:intervalBefore (<b> <c>) .", "a.ttl")


@pytest.mark.parametrize(
    ("command", "example", "unneeded"),
    [
        ("solve", "assignment.wcsp", {"unknot.formats.qualitative", "pyoxigraph", "xml.parsers.expat"}),
        ("repair", "plan.csv", {"unknot.formats.weighted", "pyoxigraph", "xml.parsers.expat"}),
    ],
)
def test_a_command_loads_no_format_of_the_other_kind(command, example, unneeded):
    arguments = [sys.executable, "-X", "importtime", "-m", "unknot", command, ROOT / "examples" / example]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "unknot.formats.registry" in loaded
    assert not loaded & unneeded

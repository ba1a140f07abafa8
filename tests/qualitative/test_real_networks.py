"""Published data sets, against the results that come with them."""

import csv
import re

import pytest

import unknot
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.edit.writeback import WriteBack
from unknot.formats.reading import read_document
from unknot.formats.source import Source

SETS = ["tbdense-raw", "meantime", "timeml-meantime", "timeml-cavat", "owltime-geologic", "harris-catalhoyuk"]


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def only_interval_relations(source):
    """Those are what the chart's expected figures count. It has a statement on each line."""
    other = rb"(?m)^  (?:time:(?:hasBeginning|hasEnd|inXSDDate)|owl:sameAs|a time:Instant) .*$"
    return Source(source.name, re.sub(other, b"", source.data))


@pytest.mark.parametrize("name", [*SETS, "rcc8-us-counties"])
def test_expected_repairs_are_proven_and_written_back(data, name):
    expected = {row["file"]: row for row in rows(data / name / "expected.csv")}
    for file in dict.fromkeys(key.partition("#")[0] for key in expected):
        source = Source.load(data / name / file)
        if name == "owltime-geologic":
            source = only_interval_relations(source)
        document = read_document(source, ReadOptions())
        results = [unknot.repair(network) for network in document.problems]
        for network, result in zip(document.problems, results):
            row = expected.pop(file, None) or expected.pop(f"{file}#{network.name}")
            assert (len(network.nodes), len(network)) == (int(row["nodes"]), int(row["links"]))
            assert (result.status, result.cost) == ("optimal", int(row["min_repairs"]))
            assert all(repair.conflict for repair in result.repairs)
        written = WriteBack(document, [result.repairs for result in results], ReadOptions()).file()
        for network in read_document(Source(file, written), ReadOptions()).problems:
            assert unknot.check(network).status == "consistent"
        repairs = [repair for result in results for repair in result.repairs]
        old, new = source.data.splitlines(True), written.splitlines(True)
        # A removed CAT link takes its two ends and its end tag with it.
        height = 4 if name == "meantime" else 1
        gone = {one.line + k for one in repairs if one.edit == "removed" for k in range(height)}
        left = [(number, line) for number, line in enumerate(old, 1) if number not in gone]
        differing = {number for (number, line), other in zip(left, new, strict=True) if line != other}
        assert differing == {one.line for one in repairs} - gone
    assert not expected


def test_all_timeml_triangles(data):
    for row in rows(data / "timeml-cavat" / "triangles.csv"):
        links = (
            f'<TLINK timeID="{k[0]}" relType="{row[k]}" relatedToTime="{k[2]}"/>'
            for k in ("a_b", "b_c", "a_c")
        )
        (network,) = read_document(
            Source("a.tml", f"<TimeML>{''.join(links)}</TimeML>".encode()), ReadOptions()
        ).problems
        assert (unknot.check(network, conflicts=0).status == "consistent") == (row["consistent"] == "true"), (
            row
        )


def test_another_reading_of_interval_in(data, tmp_path):
    for row in rows(data / "owltime-geologic" / "expected.csv"):
        for column, meaning in (("min_repairs_in_allows_equal", "s|d|f|eq"), ("min_repairs_in_ignored", "*")):
            (tmp_path / "labels.csv").write_text(f"label,relations\nintervalIn,{meaning}\n")
            source = only_interval_relations(Source.load(data / "owltime-geologic" / row["file"]))
            (network,) = read_document(source, ReadOptions(labels=tmp_path / "labels.csv")).problems
            assert unknot.repair(network).cost == int(row[column])


@pytest.mark.parametrize(
    ("year", "cost", "ends"), [(2017, 12, ["Capitanian hasEnd BaseGuadalupian"]), (2020, 9, [])]
)
def test_the_whole_geologic_chart(data, cli, year, cost, ends):
    """Z3 gives the same costs from the triples."""
    (record,) = cli("repair", data / "owltime-geologic" / f"isc{year}.ttl", "-o", "new.ttl", "--json").records
    assert (record["status"], record["cost"]) == ("optimal", cost)
    assert [one["id"] for one in record["repairs"] if "interval" not in one["id"]] == ends
    assert cli("check", "new.ttl").returncode == 0


def test_a_corpus_is_checked_as_a_folder(data, cli):
    done = cli("check", data / "meantime")
    assert done.returncode == 1
    assert done.stdout.endswith("120 problems: 84 consistent, 36 inconsistent; 3 other files skipped\n")


def test_the_report_shows_why_permian_is_not_met_by_upper_mississippian(data):
    page = unknot.to_html(unknot.repair(unknot.read(data / "owltime-geologic" / "isc2020.ttl")))
    (card,) = (
        card for card in page.split("<article") if "Permian <b>intervalMetBy</b> UpperMississippian" in card
    )
    assert card.count("<li>") == 2 and "Permian after UpperMississippian, so it cannot be" in card

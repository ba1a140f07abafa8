"""`reduce` and `score` on files, and the Python calls that take users' own labels."""

import pandas as pd
import pytest

import unknot

TABLE = "source,relation,target,note\na,BEFORE,b,x\na,BEFORE,c,y\nb,BEFORE,c,z\n"
TLINK = '<TLINK lid="l{}" eventInstanceID="{}" relatedToEventInstance="{}" relType="{}"/>\n'
LINKS = [
    TLINK.format(k, *link)
    for k, link in enumerate([(*"ab", "BEFORE"), (*"ac", "BEFORE"), (*"bc", "BEFORE"), (*"cd", "MEASURE")])
]
PREFIXES = "@prefix t: <http://www.w3.org/2006/time#> . @prefix : <http://example.org/> .\n"


@pytest.mark.parametrize(
    ("name", "text", "implied"),
    [
        ("a.csv", TABLE, "a,BEFORE,c,y\n"),
        ("a.tml", f"<TimeML>\n{''.join(LINKS)}</TimeML>\n", LINKS[1]),
        ("a.ttl", PREFIXES + ":a t:before :b .\n:c t:after :a .\n:b t:before :c .\n", ":c t:after :a .\n"),
        ("a.csp", "2 #n\n0 1 ( < )\n0 2 ( < m )\n1 2 ( < )\n.\n", "0 2 ( < m )\n"),
    ],
)
def test_reduce_removes_only_the_implied_line(cli, tmp_path, name, text, implied):
    (tmp_path / name).write_text(text)
    done = cli("reduce", name, "-o", f"new-{name}", "--json")
    assert (done.returncode, len(done.records[0]["dropped"]), done.records[0]["minimal"]) == (0, 1, True)
    assert (tmp_path / f"new-{name}").read_text() == text.replace(implied, "")


def test_reduce_writes_nothing_for_a_contradiction(cli, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE + "c,BEFORE,a,\n")
    done = cli("reduce", "a.csv", "-o", "new.csv")
    assert done.returncode == 1 and "unknot repair" in done.stdout and not (tmp_path / "new.csv").exists()


def test_score_pairs_documents_and_adds_up_their_counts(cli, tmp_path):
    files = {"gold/news/a.csv": TABLE, "gold/b.csv": TABLE, "system/c.csv": TABLE}
    for name, text in (files | {"system/a.tml": f"<TimeML>{LINKS[0]}{LINKS[1]}</TimeML>"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    done = cli("score", "gold", "system", "--json")
    figures = [(one["name"], one["precision"], one["recall"], one["gold_total"]) for one in done.records]
    assert figures == [("b", 0, 0, 3), ("a", 1, 2 / 3, 3), ("total", 1, 1 / 3, 6)]
    assert done.returncode == 0 and "no document 'b'" in done.stderr and "no document 'c'" in done.stderr
    assert "1.0000 (3/3)" in cli("score", "gold/b.csv", "system/c.csv").stdout


@pytest.mark.parametrize(
    ("calculus", "before", "other", "vague"),
    [
        ("allen", "BEFORE", "INCLUDES", "VAGUE"),
        ("allen", "b", "s", "v"),
        ("point", "BEFORE", "EQUAL", "VAGUE"),
    ],
)
def test_probabilities_in_a_scheme(calculus, before, other, vague):
    network = unknot.Network(calculus)
    for x, y in ("ab", "bc"):
        network.add_probabilities(x, {before: 0.9, other: 0.06, vague: 0.04}, y)
    network.add_probabilities("c", {before: 0.5, other: 0.3, vague: 0.2}, "a")
    frame = unknot.to_pandas(unknot.repair(network).labelling)
    assert (list(frame.relation), frame.probability[2]) == ([before, before, vague], 0.2)


def test_a_scheme_cannot_change_an_earlier_label():
    network = unknot.Network()
    network.add_probabilities("a", {"BEFORE": 0.5, "DURING": 0.5}, "b")
    with pytest.raises(unknot.InputError, match="another meaning in timeml"):
        network.add_probabilities("a", {"INCLUDES": 0.5, "DURING": 0.5}, "c")


def test_frames_keep_documents_and_labels():
    rows = [("one", "a", "DURING", "b"), ("two", "a", "INCLUDES", "b"), ("two", "a", "IS_INCLUDED", "b")]
    frame = pd.DataFrame(rows, columns=["document", "source", "relation", "target"])
    one, two = unknot.from_pandas(frame)
    assert unknot.from_pandas(unknot.to_pandas(one)).links[0].relations == ("equals",)
    both = unknot.to_pandas([one, two])
    assert list(both[["network", "source", "relation", "target"]].itertuples(index=False)) == rows
    repairs = unknot.to_pandas(unknot.repair(two))
    assert {repairs.relation[0], repairs.new_label[0]} == {"INCLUDES", "IS_INCLUDED"}
    assert len(set(unknot.to_pandas(unknot.repair(two).network).relation) & {"INCLUDES", "IS_INCLUDED"}) == 1

"""Lags, durations, deadlines and dates: from cells to answers, and back into cells."""

import json
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from oracles.timelines import Timeline

import unknot
from unknot.formats.document import ReadOptions
from unknot.formats.reading import read_document
from unknot.formats.repaired import repaired_files
from unknot.formats.source import Source
from unknot.report.qualitative import describe_check, describe_inference, describe_repair
from unknot.verify.qualitative import verify_repair

LINKS = "source,relation,target"
BUILD = f"""{LINKS},lag,duration,deadline,start
dig,before,frame,3,10,,2027-02-01
frame,before,roof,2,15,,
roof,before,keys,0,5,2027-02-10,
"""
TASKS = """ID,Task Name,Duration,Start,Finish,Predecessors,Deadline
1,Dig,10 days,Mon 2/1/27,Fri 2/12/27,,NA
2,Frame,15 days,Thu 2/18/27,Wed 3/10/27,1FS+{} days,NA
3,Roof,5 days?,Thu 3/11/27,Wed 3/17/27,"2,1SS",Wed 3/31/27
"""


def read(text, nodes=None, **options):
    table = nodes and Source("n.csv", nodes.encode())
    return read_document(Source("a.csv", text.encode()), ReadOptions(node_dates=table, **options))


def network(text, nodes=None, **options):
    (only,) = read(text, nodes, **options).problems
    return only


def written(text, nodes=None, drop=False, stretch=False, **options):
    document = read(text, nodes, **options)
    results = [unknot.repair(one, stretch=stretch) for one in document.problems]
    files = repaired_files(document, results, Path("new.csv"), ReadOptions(**options), drop)
    new, table = (files.get(Path(name), b"").decode() for name in ("new.csv", "new.n.csv"))
    assert unknot.check(network(new, table or nodes, **options)).status == "consistent"
    return (new, table) if nodes else new


def test_a_conflict_adds_up():
    text = describe_check(unknot.check(network(BUILD)))
    assert "10 + 3 + 15 + 2 + 5 = 35 days, but there are 10 from 2027-02-01 to 2027-02-10" in text


@pytest.mark.parametrize("lag", ["-6h", "-PT6H", "-6:00:00", '"-1 day, 18:00:00"', "-1 days +18:00:00"])
def test_a_negative_length_of_time(lag):
    one = network(f"{LINKS},lag,start\na,SS,b,{lag},2027-02-01T08:00\n")
    assert unknot.infer(one, windows=True).windows["b"]["start"] == [datetime(2027, 2, 1, 2), None]


def test_every_window_of_chronoland():
    links = f"{LINKS}\nK1,meets,K2\nS1,meets,S2\nK1,SS,S1\nS1,SF,K1\nK2,SF,S2\nS2,FF,K2\n"
    nodes = "node,earliest,latest,min_duration,max_duration\n"
    nodes += "K1,1200,,0,10\nK2,,1300,35,\nS1,,,20,100\nS2,,,20,100"
    windows = unknot.infer(network(links, nodes), windows=True).windows
    assert {node: list(own.values()) for node, own in windows.items()} == {
        "K1": [[1200, 1260], [1200, 1265], [0, 10]],
        "K2": [[1200, 1265], [1240, 1300], [35, 100]],
        "S1": [[1200, 1260], [1220, 1280], [20, 80]],
        "S2": [[1220, 1280], [1240, 1300], [20, 80]],
    }


@pytest.mark.parametrize(
    ("cells", "holds"),
    [
        ("2027-02-01,2027-02-10,10", True),  # the last day is counted
        ("2027-02-01,2027-02-11,10", True),  # or it is not
        ("2027-02-01,2027-02-09,10", False),
        ("2027-02-01,2027-02-13,10", False),
        ("2027-02-01 00:00:00,2027-02-10 00:00:00,10", True),
        ("2027-02-01T00:00,2027-02-10T00:00,10", False),
        ("2027-02-01T08:00,2027-02-02T00:00,PT16H", True),
        ("2027-02-01T08:00Z,2027-02-02T00:00+01:00,15 hours", True),
        ("2027-02-01,2027-02-14,2 weeks", True),
        ("2027-02-01T00:00,2027-03-01T00:00,1 month", True),
        ("2027-02-01T00:00,2027-02-28T00:00,P1M", False),
        ("2027-02-01,2027-02-01,0", True),
        ("800 BC,701 BCE,100", True),
        ("800 BC,702 B.C.,100", False),
        ("1 BC,AD 1,2", True),
        ("1 BC,AD 1,3", False),
        ("2750 BP,801 BC,1 year", True),
        ("50 BC,50,100", True),
        ("0.1,0.3,0.2", True),
        ("0.1,0.30000000000000004,0.2", False),
        ("5,5,", True),
        ("\u22122,1 200,1202", True),
        ("2027-02-01,n/a,3", True),
    ],
)
def test_a_start_an_end_and_a_duration(cells, holds):
    result = unknot.check(network(f"{LINKS}\na,*,b\n", f"node,start,end,duration\na,{cells}\n"))
    assert (result.status == "consistent") == holds and describe_check(result)


def test_a_column_may_name_its_unit():
    links = f"{LINKS},Lag (hours)\na,FS,b,12\n"
    result = unknot.check(network(links, "node,Start,duration_weeks\na,2027-01-04T00:00,1\nb,,2\n"))
    assert result.solution["b"] == [datetime(2027, 1, 11, 12), datetime(2027, 1, 25, 12)]
    assert result.to_dict()["solution"]["a"] == ["2027-01-04", "2027-01-11"]
    result = unknot.infer(
        network(f"{LINKS}\na,before,b\n", "node,earliest (BC),latest (BC)\na,900,800\nb,,850\n"), windows=True
    )
    assert result.windows["b"]["start"] == [-899, -848] and "900 BC to 850 BC" in describe_inference(result)


def test_a_task_list_in_working_days():
    document = read(TASKS.format(3))
    assert "give --working-days" in document.warnings[0]
    result = unknot.check(document.problems[0])
    assert result.fits_working_days and "give --working-days" in describe_check(result)
    document = read(TASKS.format(3), working_days=True)
    assert not document.warnings
    assert unknot.check(document.problems[0]).solution["2"] == [datetime(2027, 2, 18), datetime(2027, 3, 11)]
    assert written(TASKS.format(6), working_days=True) == TASKS.format(3)


@pytest.mark.parametrize(
    ("item", "link"),
    [
        ("3", "3 FS z"),
        ("3ss", "3 SS z"),
        ("3 FF -2 days", "3 FF z with a lag of at least -2 days"),
        ("3+1d", "3 FS z with a lag of at least 1 day"),
        ("A-1SF+1w", "A-1 SF z with a lag of at least 1 week"),
        ("BOSS", "BOSS FS z"),
        ("3.0", "3 FS z"),
    ],
)
def test_predecessors(item, link):
    assert [str(one) for one in network(f"id;predecessors\n3;\nA-1;\nBOSS;\nz;{item}\n").links] == [link]


@pytest.mark.parametrize(
    ("text", "nodes", "message"),
    [
        (
            f"{LINKS}\na,FS,b\n",
            "node,start\na,2027-01-01\nb,5\n",
            r"n\.csv:3: mixed units: 5 does not go with 2027",
        ),
        (f"{LINKS},lag\na,FS,b,3d\n", "node,start\na,5\n", r"n\.csv:2: mixed units"),
        (f"{LINKS},lag\na,FS,b,3h\nb,FS,c,3\n", None, r"a\.csv:3: mixed units"),
        (
            f"{LINKS},lag,max_lag\na,FS,b,,\nb,SS,c,5,3\n",
            None,
            r"a\.csv:3: the lag, 5, is above the max_lag, 3",
        ),
        (
            f"{LINKS},min_duration,max_duration\na,FS,b,2 weeks,3d\n",
            None,
            r"a\.csv:2: the min_duration, 2 weeks, is",
        ),
        (
            f"{LINKS}\na,FS,b\n",
            "node,earliest,latest\na,800 BC,900 BC\n",
            r"n\.csv:2: the earliest, 800 BC, is above",
        ),
        (
            f"{LINKS}\na,FS,b\n",
            "node,start,end\na,2027-01-02,2027-01-01\n",
            r"n\.csv:2: the start, 2027-01-02, is",
        ),
        (
            f"{LINKS}\na,FS,b\n",
            "node,deadline\nb,\na,01/02/2027\n",
            r"n\.csv:3: '01/02/2027' has two readings",
        ),
        (f"{LINKS}\na,FS,b\n", "node,deadline\na,2027-02-30\n", r"n\.csv:2: '2027-02-30' is not a date"),
        (f"{LINKS},duration\na,FS,b,3m\n", None, r"a\.csv:2: the duration must be a number or a length"),
        (f"{LINKS},duration\na,FS,b,-3\n", None, r"a\.csv:2: the duration must be 0 or more"),
        (f"{LINKS},deadline\na,FS,b,3d\n", None, r"a\.csv:2: the deadline must be a number or a date"),
        (f"{LINKS},lag\na,during,b,3\n", None, r"a\.csv:2: a lag goes with FS, SS, FF, SF, before or after"),
        ("id,predecessors\n1,\n2,7FS+1d\n", None, r"a\.csv:3: the predecessor '7FS\+1d' is no row's id"),
        ("id,predecessors\n1,\n2,1FS+50%\n", None, r"a\.csv:3: the lag must be a number or a length"),
        ("id,name,predecessors\n1,dig,\n1,roof,\n", None, r"a\.csv:3: an earlier row has the id '1' too"),
        (
            f"{LINKS},lag\na,FS,b,1e-30\nb,FS,c,1\n",
            None,
            r"a\.csv:2: numbers such as .* have too many digits",
        ),
    ],
)
def test_bad_numbers_get_file_line_and_cause(text, nodes, message):
    with pytest.raises(unknot.InputError, match=message):
        unknot.check(network(text, nodes))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{LINKS},lag,duration,start,deadline\na,FS,b,9,5,0,\nb,,,,5,,12\n", {"FS,b,9": "FS,b,2"}),
        (
            f"{LINKS},duration,start,end\na,SS,b,5,0,\nb,,,1,,-2\n",
            {"end\n": "end,lag\n", "0,\n": "0,,-3\n", "-2\n": "-2,\n"},
        ),
        (
            f"{LINKS},duration,weight,hard\na,during,b,15d,,x\nb,,,20 d,,\na,,,,,\nb,,,2d,3,\n",
            {",2d": ",20d"},
        ),
        (
            f"{LINKS};lag;max_lag;hard\na;FS;b;1,5;;x\na;FS;b;0;1;\n".replace(",", ";", 2),
            {";0;1;": ";0;1,5;"},
        ),
        (
            f"{LINKS},start,duration,deadline,weight\na,,,13/02/2027,20,,\na,,,,,20/02/2027,1\n",
            {"20/02": "04/03"},
        ),
    ],
)
def test_a_changed_number_goes_into_its_cell(before, after):
    expected = before
    for old, new in after.items():
        expected = expected.replace(old, new)
    assert written(before) == expected


def test_a_table_of_nodes_is_repaired_beside_the_links(cli, tmp_path):
    links, nodes = f"{LINKS},hard\na,starts|equals,b,yes\n", "node,duration,weight\na,15,1\nb,12,\n"
    assert "a lasts 15 -> lasts 12, not 15" in describe_repair(unknot.repair(network(links, nodes)))
    assert written(links, nodes, drop=True) == (links, nodes.replace("15", ""))
    (tmp_path / "a.csv").write_text(links)
    (tmp_path / "n.csv").write_text(nodes)
    done = cli("repair", "a.csv", "--node-dates", "n.csv", "-o", "new.csv", "--json")
    assert "new.n.csv" in done.stderr and (tmp_path / "new.n.csv").read_text() == nodes.replace("15", "12")
    (repair,) = done.records[0]["repairs"]
    assert (repair["id"], repair["file"], repair["line"], repair["now"]) == ("a.duration", "n.csv", 2, "12")
    (tmp_path / "result.json").write_text(done.stdout)
    assert cli("verify", "a.csv", "result.json", "--node-dates", "n.csv").returncode == 0
    assert cli("repair", "a.csv", "--node-dates", "n.csv", "--keep", "a.duration").returncode == 1


def test_a_table_of_nodes_counts_once_for_merged_files(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(f"{LINKS},hard\nx,during,y,yes\n")
    (tmp_path / "n.csv").write_text("node,duration,weight\nx,5,2\ny,4,3\n")
    (record,) = cli(
        "repair", "--merge", "a.csv", "b.csv", "--node-dates", "n.csv", "--json", "-o", "c.csv"
    ).records
    assert (record["cost"], [one["id"] for one in record["repairs"]]) == (2, ["x.duration"])
    assert cli("check", "c.csv").returncode == 0


def test_a_workbook_keeps_its_types(cli, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "start", "duration", "deadline", "predecessors", "weight"])
    book.active.append([1, datetime(2027, 2, 1), 5, None, None, None])
    book.active.append([2, None, 5, None, 1, 9])
    book.active.append([2, None, None, datetime(2027, 2, 8), None, 1])
    book.save(tmp_path / "a.xlsx")
    assert cli("repair", "a.xlsx", "-o", "b.xlsx").returncode == 0
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["D4"].value == datetime(2027, 2, 10)


@pytest.mark.parametrize("stretch", [False, True])
def test_any_network_goes_through_a_table(tmp_path, stretch):
    for case in map(Timeline, range(60)):
        unknot.write(case.network, tmp_path / "a.csv")
        text, cost = (tmp_path / "a.csv").read_text(), unknot.repair(case.network, stretch=stretch).cost
        copies = (
            network(text),
            unknot.from_pandas(unknot.to_pandas(case.network)),
            unknot.from_networkx(unknot.to_networkx(case.network)),
        )
        assert [unknot.repair(copy, stretch=stretch).cost for copy in copies] == [cost] * 3
        if cost:
            assert written(text, stretch=stretch) != text != written(text, drop=True)


def test_python_takes_dates_and_lengths_of_any_kind():
    plan = unknot.Network()
    plan.add_bounds("a", start=date(2027, 2, 1), duration=timedelta(days=2), deadline=pd.NaT, weight=np.nan)
    plan.add("a", "FS", "b", lag=pd.Timedelta(hours=12), max_lag="1 week")
    plan.add_bounds(
        "b",
        min_duration=np.timedelta64(36, "h"),
        max_duration=np.int64(3),
        deadline=pd.Timestamp("2027-02-07 06:00"),
    )
    plan.add_bounds("c", earliest=np.datetime64("2027-02-03"), latest=pd.Period("2027-02"))
    windows = unknot.infer(plan, windows=True).windows
    assert windows["b"]["start"] == [datetime(2027, 2, 3, 12), datetime(2027, 2, 5, 18)]
    assert (windows["b"]["duration"], windows["c"]["end"][1]) == ([1.5, 3], datetime(2027, 3, 1))
    frame = pd.DataFrame(
        {
            "node": ["a", "b"],
            "start": pd.to_datetime(["2027-02-01", None]),
            "duration": pd.to_timedelta(["2D", "36h"]),
        }
    )
    links = pd.DataFrame(
        {"source": ["a"], "relation": ["FS"], "target": ["b"], "lag": pd.to_timedelta(["-1h"])}
    )
    result = unknot.infer(unknot.from_pandas(links, node_dates=frame), windows=True)
    assert unknot.to_pandas(result).set_index("node").earliest_end["b"] == datetime(2027, 2, 4, 11)


def test_fine_and_far_times_stay_exact():
    plan, stamp = unknot.Network(), pd.Timestamp("2027-02-01 00:00:00.000000001", tz=UTC)
    plan.add_bounds("a", start="-0800-01-01T00:00:00Z", end=stamp)
    plan.add_bounds("c", start=stamp + pd.Timedelta(1, "ns"))
    plan.add("a", "before", "b")
    plan.add("b", "before", "c")
    result = unknot.repair(plan)
    assert result.solution["b"] == ["2027-02-01T00:00:00.0000000011Z", "2027-02-01T00:00:00.0000000012Z"]
    verify_repair(plan, json.loads(json.dumps(result.to_dict())))
    thirds = unknot.Network()
    thirds.add_bounds("a", start=Fraction(1, 3), duration=1 / 3)
    assert unknot.check(thirds).solution["a"][0] == "1/3"


def test_verify_sees_a_wrong_time_and_takes_ranks_of_the_first_release(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        f"{LINKS},start,end\na,before,b,2025-05-12,2025-05-16\nb,,,2025-05-14,2025-05-20\n"
    )
    repair = {"id": "1", "source": "a", "target": "b", "now": "overlaps"}
    old = {
        "file": "a.csv",
        "status": "optimal",
        "cost": 1,
        "repairs": [repair],
        "solution": {"a": [0, 2], "b": [1, 3]},
    }
    swapped = old | {"solution": {"a": [1, 3], "b": [0, 2]}, "repairs": [repair | {"now": "overlapped_by"}]}
    (new,) = cli("repair", "a.csv", "--dates", "--json").records
    late = new | {"solution": new["solution"] | {"b": ["2025-05-14", "2025-05-22"]}}
    (tmp_path / "r.json").write_text("\n".join(map(json.dumps, (old, swapped, new, late))))
    statuses = [one["status"] for one in cli("verify", "a.csv", "r.json", "--dates", "--json").records]
    assert statuses == ["correct", "wrong", "correct", "wrong"]


def test_numbers_beside_other_meanings(tmp_path):
    assert "'duration'" in read(f"{LINKS},duration\na,DC,b,long\n").warnings[0]
    (tmp_path / "labels.csv").write_text("label,relations\nFS,meets\n")
    assert str(network(f"{LINKS}\na,FS,b\n", labels=tmp_path / "labels.csv").links[0]) == "a meets b"
    points = read(f"{LINKS},lag,start,end\na,before,b,5,1,2\nb,,,,4,\n", calculus="point")
    assert "points have no ends" in points.warnings[0]
    assert [one.now for one in unknot.repair(points.problems[0]).repairs] == ["3"]

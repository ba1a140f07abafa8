"""Excel workbooks, read and written."""

from datetime import datetime

import openpyxl
import pytest

import unknot

HEADER = ["Source", "Relation", "Target", "Weight", "Hard", "Note"]
LOOP = [["Plan"], [], HEADER, [1, "before", "b", 1.234, True, "-x"], ["b", "before", 1, 0.5]]


def save(path, **sheets):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def test_a_repair_changes_one_cell_of_the_workbook(cli, tmp_path):
    save(tmp_path / "a.xlsx", budget=[["paint", 30]], rules=LOOP)
    (record,) = cli("repair", "a.xlsx", "-o", "b.xlsx", "--json").records
    assert (record["cost"], record["repairs"][0]["line"]) == (0.5, 5)
    assert record["left_out"]["notes"] == ["a.xlsx: the worksheet 'budget' was not read"]
    written = openpyxl.load_workbook(tmp_path / "b.xlsx")
    assert [cell.value for cell in written["rules"][5]][:4] == ["b", "after", 1, 0.5]
    assert written["budget"]["B1"].value == 30
    cli("repair", "a.xlsx", "-o", "b.csv", "--drop")
    assert (tmp_path / "b.csv").read_text().endswith("1,before,b,1.234,True,'-x\n\n")


def test_dates_are_read_from_a_workbook(tmp_path):
    (tmp_path / "a.csv").write_text("source,relation,target\na,before,b\n")
    dates = save(
        tmp_path / "d.xlsx", d=[["node", "start"], ["a", datetime(2025, 5, 2)], ["b", datetime(2025, 2, 5)]]
    )
    assert unknot.check(unknot.read(tmp_path / "a.csv", node_dates=dates)).status == "inconsistent"


def test_a_written_workbook_holds_no_formula(tmp_path):
    network = unknot.Network()
    network.add("=1+1", "before", "007", weight=0.25)
    unknot.write(network, tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].data_type == "s"
    assert [(str(x), x.weight) for x in unknot.read(tmp_path / "a.xlsx").links] == [("=1+1 before 007", 0.25)]


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"x": LOOP, "y": LOOP}, "the worksheets 'x', 'y' could each be meant"),
        ({"x": [HEADER, ["a", "before", "b", "=2*3"]]}, "a.xlsx:2: the formula in D2 has no value"),
    ],
)
def test_a_workbook_with_no_one_reading_is_refused(tmp_path, sheets, cause):
    with pytest.raises(unknot.InputError, match=cause):
        unknot.read(save(tmp_path / "a.xlsx", **sheets))

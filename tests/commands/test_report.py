"""The HTML report in a real browser, and the ways into and out of Python's data tools."""

import shutil

import networkx
import pandas
import pytest
from conftest import ROOT
from oracles.scenarios import random_network

import unknot

EXAMPLES = ROOT / "examples"
HOSTILE = '</title></script><img src="x" onerror="document.title=1">{{7*7}}'


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser, tmp_path):
    """Open a report. It must raise no error and ask for nothing but itself."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))

    def show(html):
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert not faults


def ring(size, calculus="allen", relation="before", prefix="n"):
    network = unknot.Network(calculus, name=prefix)
    for k in range(size):
        network.add(f"{prefix}{k}", relation, f"{prefix}{(k + 1) % size}", id=f"{prefix}-{k}", origin=prefix)
    return network


def test_a_repair_shows_its_conflict_sentences_timeline_and_progress(show):
    page = show(unknot.to_html(unknot.repair(unknot.read(EXAMPLES / "flood.tml"), keep="l6")))
    assert page.locator(".card li").count() == 3 and page.locator(".card .forced").count() == 1
    assert page.locator("blockquote", has_text="no damage").locator("mark").first.inner_text() == "found"
    assert page.locator("section .row").count() == 9 and page.locator(".chart polyline").count() == 2


@pytest.mark.parametrize(("calculus", "relation"), [("allen", "before"), ("rcc8", "NTPP")])
def test_a_users_text_stays_text(show, calculus, relation):
    network = ring(3, calculus, relation, HOSTILE)
    results = [unknot.repair(network, alternatives=2), unknot.check(network)]
    page = show(unknot.to_html(results, [("file", HOSTILE)]))
    page.locator("#overview a").first.click()
    assert page.locator("img").count() == 0 and HOSTILE in page.locator(".card h3").first.inner_text()
    for thing in (network, *results, unknot.infer(network), unknot.measure(network), unknot.to_html(results)):
        assert "<img" not in thing._repr_html_() and "img" in thing._repr_html_()


def test_the_overview_sorts_by_number(show):
    page = show(unknot.to_html([unknot.check(ring(size)) for size in (10, 2, 9)]))
    for expected in (["2", "9", "10"], ["10", "9", "2"]):
        page.get_by_role("button", name="Size").click()
        assert page.locator("#overview td:nth-child(3)").all_inner_texts() == expected


@pytest.mark.parametrize(("calculus", "relation"), [("allen", "before"), ("rcc8", "EC")])
def test_a_node_can_be_found_among_3000(show, calculus, relation):
    page = show(unknot.to_html(unknot.repair(ring(3000, calculus, relation))))
    assert page.locator("section .row").count() == 3000
    page.locator(".filter").fill("n2718")
    assert page.locator("section .row:not(.missed)").all_text_contents()[0].strip() == "n2718"
    assert page.locator("section .row:not(.missed)").count() == 1


def test_the_report_serves_solve(show):
    model = unknot.CostNetwork()
    model.add_cost([model.add_variable(HOSTILE, ["red", "green"])], [3, 2])
    page = show(unknot.to_html(unknot.solve(model)))
    assert "optimal, cost 2" in page.inner_text(".lead") and page.locator(".chart").count() == 1
    assert page.locator(".row > *").all_inner_texts() == [HOSTILE, "green"]


@pytest.mark.parametrize("calculus", ["allen", "point", "rcc5", "cardinal"])
def test_pandas_and_networkx_lose_nothing(calculus):
    def links(network):
        return sorted((link.id, str(link), link.weight, link.hard) for link in network.links)

    network = random_network(calculus, 1, weights=(0, 1.234, 7), hard=0.3)
    network.add("=a", [], "'=a")
    network.add_node("alone")
    assert links(unknot.from_pandas(unknot.to_pandas(network), calculus=calculus)) == links(network)
    again = unknot.from_networkx(unknot.to_networkx(network))
    assert (links(again), set(again.nodes), again.calculus) == (
        links(network),
        set(network.nodes),
        network.calculus,
    )


def test_frames_and_graphs_as_users_make_them():
    frame = pandas.DataFrame(
        {"From": [1, 2], "To": [2, 1], "Label": [["<", "m"], "before"], "weight": [None, 3]}
    )
    repairs = unknot.to_pandas(unknot.repair(unknot.from_pandas(frame)))
    assert repairs[["source", "now", "mark"]].to_numpy().tolist() == [["1", "after", "forced"]]
    with pytest.raises(unknot.InputError, match="directed"):
        unknot.from_networkx(networkx.path_graph(2))

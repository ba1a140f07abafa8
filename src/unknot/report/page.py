"""One self-contained HTML page for any number of results."""

import base64
import hashlib
import html
import os
from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from unknot.core.errors import printable
from unknot.core.result import Optimum, Result
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import CheckResult, RepairResult
from unknot.report import drawing, wording
from unknot.report.calendar import Calendar

# Past these a browser slows down and no reader gains. The page says what it leaves out.
_MAX_NODES, _MAX_EDGES, _MAX_CARDS, _MAX_STEPS = 4000, 15_000, 500, 200
_MAX_PAYMENTS = 100
_NODES_ON_A_PAGE, _CARDS_ON_A_PAGE = 20_000, 3000


class Page(str):
    """HTML that a notebook shows in a frame of its own."""

    def _repr_html_(self) -> str:
        style = "width:100%;height:640px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self)}"></iframe>'


class _Card(NamedTuple):
    """A repair or a conflict."""

    link: Link
    story: wording.Story | None
    change: str = ""
    mark: str = ""
    shortest: bool = True

    @property
    def links(self) -> list[Link]:
        return [self.link, *(self.story.steps[:_MAX_STEPS] if self.story else ())]

    @property
    def nodes(self) -> list[str]:
        return list(dict.fromkeys(node for link in self.links for node in (link.source, link.target)))


def _cards(result: RepairResult | CheckResult, max_shown: int) -> tuple[list[_Card], int]:
    """The first cards, and the number of the rest."""
    network, teller = result.original, wording.Storyteller(result)
    if isinstance(result, CheckResult) or result.conflicts:
        cards = [_Card(story.first, story) for story in wording.conflict_stories(result)]
        return cards[:max_shown], len(cards[max_shown:])
    changes = [(repair, wording.change(network, repair)) for repair in wording.listed_repairs(result)]
    for pair, repair in wording.overruled(result):
        odds = f"{pair.chosen.probability:.3g} against {pair.likeliest.probability:.3g}"
        changes.append((repair, f"becomes {pair.chosen.label} (probability {odds})"))
    return [
        _Card(
            one,
            teller.story(one.conflict) if one.conflict else None,
            change,
            "" if result.stretch else one.mark,
            one.shortest,
        )
        for one, change in changes[:max_shown]
    ], len(changes[max_shown:])


def _graph(network: Network, nodes: list[str], changed: set[int]) -> dict[str, Any]:
    number = {network.numbers[node]: k for k, node in enumerate(nodes)}
    among = (k for k in range(len(network)) if network.sources[k] in number and network.targets[k] in number)
    links = sorted(among, key=lambda k: k not in changed)[:_MAX_EDGES]
    pairs = [(number[network.sources[k]], number[network.targets[k]]) for k in links]
    places = (drawing.layout(len(nodes), pairs) * (880, 560) + (60, 30)).round(1).tolist()
    edges = [(network.link(k), places[x], places[y], k in changed) for k, (x, y) in zip(links, pairs)]
    # What the reader looks for is drawn last, on top.
    return {"places": list(zip(nodes, places))[::-1], "edges": edges[::-1]}


def _network_view(result: RepairResult | CheckResult, share: float) -> dict[str, Any]:
    network = result.original
    cards, more = _cards(result, min(_MAX_CARDS, 20 + int(_CARDS_ON_A_PAGE * share)))
    max_shown = min(_MAX_NODES, 100 + int(_NODES_ON_A_PAGE * share))
    involved = (node for card in cards for node in card.nodes)
    nodes = list(islice(dict.fromkeys([*involved, *network.nodes[:max_shown]]), max_shown))
    view = {"network": network, "cards": cards, "more": more, "drawn": len(nodes)}
    view["touched"] = {node for card in cards for node in (card.link.source, card.link.target)}
    if isinstance(result.solution, dict):
        view["calendar"] = calendar = Calendar(network) if network.is_metric else None
        view["axis"] = axis = calendar.axis if calendar else None
        view["timeline"] = drawing.bars(result.solution, nodes, axis)
    elif network.calculus.signs is None and nodes:
        view["graph"] = _graph(network, nodes, {card.link.index for card in cards})
    return view


def _view(result: Result, share: float) -> dict[str, Any]:
    view: dict[str, Any] = {"result": result, "findings": "", "size": ""}
    if isinstance(result, Optimum):
        view["chart"] = drawing.chart(result.history, result.seconds) if result.cost != 0 else None
    if isinstance(result, RepairResult | CheckResult):
        view |= _network_view(result, share)
        view |= {"findings": len(view["cards"]) + view["more"], "size": len(result.original)}
    elif isinstance(solution := getattr(result, "solution", None), dict):
        max_shown = min(_MAX_NODES, 100 + int(_NODES_ON_A_PAGE * share))
        view |= {"assignment": list(islice(solution.items(), max_shown)), "size": len(solution)}
        if evaluation := getattr(result, "evaluation", None):
            view |= {"paid": evaluation.worst(_MAX_PAYMENTS), "payments": evaluation.payment_count}
    return view


def _visible(value: object) -> object:
    """Control characters, and those that turn the direction of text, are shown as escapes."""
    return printable(value) if type(value) is str else value


def to_html(
    results: Result | Iterable[Result], failures: Sequence[tuple[str, str]] = (), skipped: Sequence[str] = ()
) -> Page:
    """The report on results of `repair`, `check` or `solve`.

    `failures` are files, each with its error, and `skipped` the files of a folder that hold no problem.
    """
    listed = [results] if isinstance(results, Result) else list(results)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True,
        finalize=_visible,
    )  # fmt: skip
    environment.globals.update(say=wording, bars=drawing.bars)
    script = files(__package__).joinpath("templates/page.js").read_text("utf-8").rstrip()
    shared = takewhile(
        lambda parts: len(set(parts)) == 1, zip(*(Path(x.file or "").parts[:-1] for x in listed))
    )
    folder = os.path.join(*(parts[0] for parts in shared), "")
    return Page(
        environment.get_template("page.html").render(
            views=[_view(result, 1 / len(listed)) for result in listed],
            failures=failures,
            skipped=skipped,
            folder=folder,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )

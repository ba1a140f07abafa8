"""Results on qualitative networks, as text for a terminal."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import ParamSpec

from unknot.core.errors import printable
from unknot.core.result import Result, Status
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import (
    CheckResult,
    InferResult,
    MeasureResult,
    Repair,
    RepairResult,
    SplitResult,
)
from unknot.report import wording
from unknot.report.calendar import Calendar
from unknot.report.drawing import bars
from unknot.report.wording import amount, counted, place, statement

P = ParamSpec("P")

_MAX_EXPLAINED, _MAX_STEPS, _MAX_DRAWN, _MAX_BLAMED = 30, 120, 60, 15
_BAR_WIDTH = 48


def as_text(lines: Callable[P, Iterable[str]]) -> Callable[P, str]:
    @wraps(lines)
    def text(*arguments: P.args, **named: P.kwargs) -> str:
        return "\n".join(map(printable, lines(*arguments, **named)))

    return text


def columns(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _head(result: Result) -> Iterator[str]:
    yield f"{wording.title(result)}: {wording.headline(result)}"
    yield from (f"  {caution}" for caution in wording.cautions(result))


def _link(network: Network, link: Link) -> str:
    return f"{place(link)}: {statement(network, link)}"


def _steps(network: Network, story: wording.Story) -> Iterator[str]:
    for link in story.steps[:_MAX_STEPS]:
        yield f"      {_link(network, link)}" + " (which adds to it)" * (link.index in story.added)
    if len(story.steps) > _MAX_STEPS:
        yield f"      and {len(story.steps) - _MAX_STEPS} more, which --json lists"
    yield f"      {story.conclusion}"


def _conflicts(result: CheckResult | RepairResult) -> Iterator[str]:
    for story in wording.conflict_stories(result):
        yield f"  {_link(result.original, story.first)}" + " conflicts with" * bool(story.steps)
        yield from _steps(result.original, story)


def _why(network: Network, teller: wording.Storyteller, repair: Repair) -> Iterator[str]:
    if repair.conflict:
        story = teller.story(repair.conflict)
        if story.steps:
            yield "    It conflicts with" + " (perhaps not the shortest conflict)" * (not repair.shortest)
        yield from _steps(network, story)


def _solution(result: CheckResult | RepairResult) -> Iterator[str]:
    network, solution = result.original, result.solution
    if not solution:
        return
    if len(solution) > _MAX_DRAWN:
        yield "  The solution is too large to show here: see --report or --json."
    elif isinstance(solution, list):
        yield "  Solution:"
        yield from (f"    {x} {relation} {y}" for x, relation, y in solution)
    else:
        yield "  Timeline:"
        calendar = Calendar(network) if network.is_metric else None
        drawn = bars(solution, network.nodes, calendar.axis if calendar else None)
        names = [printable(wording.node(network, bar.node))[:40] for bar in drawn]
        for name, bar in zip(names, drawn):
            start, end = round(bar.start * _BAR_WIDTH), round(bar.end * _BAR_WIDTH)
            shape = " " * start + ("=" * max(1, end - start) if bar.end > bar.start else "*")
            when = calendar.text(solution[bar.node]) if calendar else solution[bar.node]
            yield f"    {name:<{max(map(len, names))}}  {shape:<{_BAR_WIDTH + 1}}  {when}"


def _alternatives(result: RepairResult) -> Iterator[str]:
    own = {repair.index: repair for repair in result.repairs}
    for number, links in enumerate(result.alternatives or (), 1):
        yield f"  Alternative {number}, at the same cost:"
        for index in sorted(own.keys() - {link.index for link in links}):
            yield f"    keep    {_link(result.original, own[index])}"
        yield from (f"    change  {_link(result.original, link)}" for link in links if link.index not in own)
    if result.no_more_alternatives:
        yield "  There is no other optimal repair."
    elif result.alternatives == []:
        yield "  The time limit left no room to look for other optimal repairs."


@as_text
def describe_repair(result: RepairResult, with_solution: bool = True) -> Iterator[str]:
    network, teller = result.original, wording.Storyteller(result)
    yield from _head(result)
    yield from _conflicts(result)
    changes = [
        (repair, f"{_link(network, repair)} -> {wording.change(network, repair)}")
        for repair in wording.listed_repairs(result)
    ] + [
        (repair, f"{place(repair)}: {wording.relabelled(network, pair)}")
        for pair, repair in wording.overruled(result)
    ]
    for number, (repair, line) in enumerate(changes):
        yield f"  {line}" + f"; {wording.MARKS[repair.mark]}" * (not result.stretch)
        yield from _why(network, teller, repair) if number < _MAX_EXPLAINED else ()
    if any(not repair.conflict for repair, _ in changes):
        yield "  Some conflicts were not found within the budget; -t and --effort raise it."
    if any(repair.conflict for repair, _ in changes[_MAX_EXPLAINED:]):
        yield f"  Conflicts are shown for the first {_MAX_EXPLAINED} repairs; --report and --json have more."
    yield from _alternatives(result)
    if result.log_probability is not None:
        yield f"  The labelling's log probability is {result.log_probability:.6g}."
    for arm, cost in (result.arm_costs or {}).items():
        yield f"  The arm {arm} alone costs {amount(cost)}."
    for origin, (links, changed, cost) in result.losses.items() if result.repairs else ():
        yield f"  {origin} lost {changed} of {counted(links, 'link')}, at a cost of {amount(cost)}."
    yield from _solution(result) if with_solution else ()


@as_text
def describe_check(result: CheckResult, with_solution: bool = True) -> Iterator[str]:
    yield from _head(result)
    yield from _conflicts(result)
    yield from _solution(result) if with_solution else ()


def _windows(result: InferResult) -> Iterator[str]:
    if not result.windows or (network := result.original) is None:
        return
    calendar, rows = Calendar(network), [["", "start", "end", "duration", "slack"]]
    rows += (
        [printable(wording.node(network, node))[:60], *calendar.window(own)]
        for node, own in result.windows.items()
    )
    yield from ("  " + line for line in columns(rows))


@as_text
def describe_inference(result: InferResult, only_constrained: bool = False) -> Iterator[str]:
    yield from _head(result)
    if result.repair_cost is not None:
        yield f"  Under every optimal repair (cost {amount(result.repair_cost)}), one of these holds."
    elif result.status == Status.INCONSISTENT:
        yield "  Nothing follows, and no optimal repair was proven: see `unknot repair`."
    if result.relations and not result.exact:
        reason = "Closure only" if result.closure or result.status == Status.CLOSED else "Not settled"
        yield f"  {reason}: some of the relations listed may be impossible."
    yield from (f"  {x} {'|'.join(names)} {y}" for (x, y), names in result.relations.items())
    if result.windows and not result.exact:
        yield "  Not settled: some of these windows may be too wide."
    yield from _windows(result)
    if only_constrained and (result.status != Status.INCONSISTENT or result.repair_cost is not None):
        yield "  Any pair of which nothing is known is left out; --all-pairs lists those too."


@as_text
def describe_measures(result: MeasureResult) -> Iterator[str]:
    yield from _head(result)
    if result.status != Status.INCONSISTENT:
        return
    least = "" if result.exact else "at least "
    between = f"between {amount(result.lower_bound)} and " * (result.cost != result.lower_bound)
    yield f"  Least repair cost: {between}{amount(result.cost)}"
    yield f"  Minimal conflicts: {least}{result.conflicts:,}"
    yield f"  Links in a conflict: {least}{len(result.blame):,} of {result.links:,} ({result.share:.1%})"
    yield "  Most blame" + ", from the conflicts that were found" * (not result.exact) + ":"
    for link, blame in result.blame[:_MAX_BLAMED]:
        yield f"    {blame:7.2f}  {_link(result.original, link)}"


@as_text
def describe_split(result: SplitResult) -> Iterator[str]:
    yield from _head(result)
    for number, part in enumerate(result.parts, 1):
        yield f"  Part {number}: {counted(len(part), 'link')}"
        if number > 1:
            yield from (f"    {_link(part, link)}" for link in part.links)
    if result.unplaced:
        yield "  In no part:"
        yield from (f"    {place(link)}: {link}" for link in result.unplaced)

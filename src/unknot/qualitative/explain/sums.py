"""A conflict with numbers as a sum that does not fit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from unknot.core.clock import finish
from unknot.qualitative.metric.atoms import ATOMS, GREATEST, LEAST
from unknot.qualitative.metric.graph import HEAD, TAIL
from unknot.qualitative.metric.problem import metric_problem
from unknot.qualitative.metric.tester import MetricTester
from unknot.qualitative.model.axis import Axis, axis_of
from unknot.qualitative.model.bounds import PLACES
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.values import Exact, value_text
from unknot.qualitative.problem import Problem


@dataclass
class Sum:
    """Going forward in time round a cycle, more is needed than there is."""

    links: list[int] = field(default_factory=list)  # in that order
    added: set[int] = field(default_factory=set)  # durations on the way, without which it is a conflict too
    needed: list[Exact] = field(default_factory=list)
    allowed: list[Exact] = field(default_factory=list)
    dates: list[Exact] = field(default_factory=list)  # none, or the two that it must lie between
    named: list[str] = field(default_factory=list)  # those, as the facts have them


class Accountant:
    """`dropped` are the links that no longer count."""

    def __init__(self, network: Network, dropped: Collection[int]) -> None:
        self._network, self._dropped = network, dropped

    @cached_property
    def axis(self) -> Axis:
        return axis_of(self._network)

    @cached_property
    def _durations(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for link, bound in self._network.bounds.items():
            if bound.kind == "duration" and bound.least and link not in self._dropped:
                found.setdefault(self._network.sources[link], []).append(link)
        return found

    def _limit(self, link: int, side: int) -> Exact:
        return self.axis.limits(self._network.bounds[link])[side] or 0

    def _cycle(self, conflict: Sequence[int]) -> list[tuple[int, int, str]] | None:
        """The link, the atom and the earlier node of each step. A node's own step has no link."""
        part = self._network.without_links()
        for link in conflict:
            part.add_copy(self._network, link)
        tester = MetricTester(problem := metric_problem(part, Problem.of(part), self.axis))
        if not finish(tester.paid_cycles(problem.weight, 1)):
            return None
        graph, nodes, links = tester.graph, [*part.nodes, ""], [*conflict, -1]
        leaving = {int(graph.end[arc, HEAD]): arc for arc in graph.cycle[: graph.cycle_size].tolist()}
        point = problem.points - 1 if problem.points - 1 in leaving else int(graph.end[graph.cycle[0], HEAD])
        steps = []
        while (arc := leaving.pop(point, None)) is not None:
            steps.append((links[graph.link[arc]], int(graph.atom[arc]), nodes[point // problem.each]))
            point = int(graph.end[arc, TAIL])
        return steps

    def sum_of(self, conflict: Sequence[int]) -> Sum | None:
        """None if it takes more than one cycle."""
        network, found = self._network, Sum()
        if (steps := self._cycle(conflict)) is None:
            return None
        for link, atom, node in steps:
            if atom == ATOMS and (durations := self._durations.get(network.numbers[node])):
                link, atom = max(durations, key=lambda one: self._limit(one, 0)), LEAST
                found.added |= {link}.difference(conflict)
            found.links += [link] * (link >= 0)
            if atom in (LEAST, GREATEST):
                bound = network.bounds[link]
                terms = found.dates if bound.kind in PLACES else (found.needed, found.allowed)[atom - LEAST]
                terms.append(self._limit(link, atom - LEAST))
                if terms is found.dates:
                    found.named.append(value_text((bound.greatest if atom == GREATEST else bound.least) or 0))
        found.links = list(dict.fromkeys([*found.links, *conflict]))
        return found

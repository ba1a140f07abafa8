"""The results of the commands on qualitative networks."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from unknot.core.costs import Number
from unknot.core.fixed_point import as_fraction, as_number
from unknot.core.notebook import html_table
from unknot.core.result import Optimum, Result
from unknot.qualitative.model.axis import DATES, axis_of
from unknot.qualitative.model.bounds import OF_NODES, Bound
from unknot.qualitative.model.labelling import Labelled, decided
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network

# A node's [start, end] or its point; or else [source, relation, target] over a chordal graph.
Solution = dict[str, Any] | list[list[str]]
Windows = dict[str, dict[str, list[Any]]]


class Mark(StrEnum):
    FORCED = "forced"  # every optimal repair changes the link
    CHOICE = "choice"  # some optimal repair keeps it
    UNDETERMINED = "undetermined"


class Losses(NamedTuple):
    """How one source of links fared."""

    links: int
    changed: int
    cost: Number


def _in_json(places: Any) -> Any:
    """Dates in ISO 8601, where a date alone stands for its midnight."""
    if isinstance(places, dict):
        return {key: _in_json(value) for key, value in places.items()}
    if isinstance(places, list):
        return [_date_text(one) if isinstance(one, datetime) else one for one in places]
    return _date_text(places) if isinstance(places, datetime) else places


def _date_text(moment: datetime) -> str:
    return moment.isoformat().removesuffix("T00:00:00")


def _on_axis(network: Network, name: str, places: Any) -> dict[str, Any]:
    unit = axis_of(network).kind
    return {"unit": unit, name: _in_json(places) if unit == DATES else places}


def _solution_fields(network: Network, solution: Solution | None) -> dict[str, Any]:
    is_real = solution is not None and network.is_metric
    return _on_axis(network, "solution", solution) if is_real else {"solution": solution}


def _conflict_table(caption: str, conflicts: list[list[Link]]) -> str:
    rows = ((number, link.id, link) for number, links in enumerate(conflicts, 1) for link in links)
    return html_table(caption, ("conflict", "id", "link"), rows)


def _listed(groups: list[list[Link]]) -> list[list[dict[str, Any]]]:
    return [[link.to_dict() for link in links] for links in groups]


@dataclass(frozen=True, kw_only=True)
class Repair(Link):
    """A link to change, and the base relation or the value that holds in its place.

    Attributes:
        index: Its position in the network, from 0.
        id: Its id in the input, or else its number from 1.
        line: Its line in the file, if it has one.
        source: The name of its first node.
        target: The name of its second node.
        relations: The base relations that it allows.
        weight: The cost of changing it.
        hard: Whether it must never change.
        label: Its relations as the file spells them, if they are known.
        origin: The annotator or file that it came from, if it has one.
        bound: Its numbers, if it has any.
        now: The base relation that it has in the solution, or if only its bound fails, the value as text.
        new_bound: If only its bound fails, the nearest one that holds.
        mark: `forced` if every optimal repair changes it, `choice` if one keeps it, or `undetermined`.
        conflict: This link, then kept links that cannot hold with it, as a chain. It is empty if the
            budget for explaining found none.
        shortest: Whether it is proven that no such conflict is shorter.
        new_label: The most specific label for `now` in the file's vocabulary, if there is one.
        edit: Once the file is written: `relabelled`, `moved`, `vague` or `removed`.
        written: Once the file is written: the label or the value that it holds.
    """

    now: str
    mark: Mark = Mark.UNDETERMINED
    conflict: tuple[Link, ...] = field(default=(), repr=False)
    shortest: bool = False
    new_label: str | None = None
    new_bound: Bound | None = None
    edit: str | None = None
    written: str | None = None

    def __str__(self) -> str:
        return f"{super().__str__()} -> {self.now}"

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"now": self.now, "mark": str(self.mark), "shortest": self.shortest}
        record["new_label"] = self.new_label
        record |= {"new_bound": self.new_bound.to_dict()} if self.new_bound else {}
        record["conflict"] = [link.to_dict() for link in self.conflict]
        return record | ({"edit": self.edit, "written": self.written} if self.edit else {})


@dataclass(kw_only=True)
class RepairResult(Optimum):
    """What `repair` returns.

    Attributes:
        status: `optimal`, `feasible`, `infeasible` (the hard links conflict) or `unknown`. A repair is
            `closed` where closure is not known to decide the calculus.
        cost: The weight of the changed links, or None if no repair was found.
        bound: No repair costs less. It is None if there is no repair.
        lower_bound: The same as `bound`.
        upper_bound: Always None.
        maximised: Always false.
        tolerance: Where weights had to be rounded, `optimal` holds to within this. Otherwise 0.
        repairs: The links to change.
        solution: Each node's [start, end] or point; in other calculi, [source, relation, target] lists.
            With numbers, these are in the input's units, and dates are `datetime`s.
        stretch: Whether bounds were moved. `cost` is then the weighted sum of the moves.
        dropped_cost: With `stretch`, the weight of the links that had to go as they had no bound to move.
        network: A repaired copy of the input, or None if no repair was found.
        original: A copy of the input, in which the links of `keep` are hard.
        maximal: Whether it was checked that no changed link could simply be kept.
        alternatives: If asked for, the links that each other optimal repair changes.
        no_more_alternatives: Whether it is proven that `alternatives` has them all.
        conflicts: If it is infeasible, hard links that cannot all hold.
        minimal: Whether each of `conflicts` can hold without any one of its links.
        fits_working_days: Whether nothing would need a repair if only Monday to Friday counted.
        labelling: The label chosen for each pair that has probabilities.
        log_probability: The natural logarithm of that labelling's probability.
        losses: For each annotator or file, its links, how many were changed, and their cost.
        arm_costs: For the method `greedus`, what each arm costs alone.
        method: The method that was asked for.
        seed: The seed of the run.
        history: A `Progress` for each change of the cost or the bound.
        seconds: The solver's time, without reading, compiling or explaining.
        file: The file that the network was read from, if any.
        name: The network's name.
        interrupted: Whether Ctrl-C ended the run.
        left_out: A `count` of what the reader left out of the file, and `notes` on the first cases.
    """

    repairs: list[Repair]
    solution: Solution | None = field(repr=False)
    maximal: bool
    original: Network = field(repr=False)
    stretch: bool = False
    fits_working_days: bool = False
    dropped_cost: Number = 0
    arm_costs: dict[str, Any] | None = None
    alternatives: list[list[Link]] | None = None
    no_more_alternatives: bool = False
    conflicts: list[list[Link]] = field(default_factory=list)
    minimal: bool = False
    labelling: list[Labelled] | None = field(default=None, repr=False)

    def _repr_html_(self) -> str:
        if self.conflicts:
            return _conflict_table(f"{self.status}: the hard links conflict", self.conflicts)
        rows = (
            (one.id, Link.__str__(one), one.now, one.mark, "; ".join(map(str, one.conflict[1:])))
            for one in self.repairs
        )
        caption = f"{self.status}: cost {self.cost}, lower bound {self.bound}"
        return html_table(caption, ("id", "link", "now", "mark", "conflicts with"), rows)

    @property
    def log_probability(self) -> float | None:
        return (
            math.fsum(math.log(one.chosen.probability) for one in self.labelling) if self.labelling else None
        )

    @property
    def losses(self) -> dict[str, Losses]:
        """By annotator or file, where links have one."""
        changed = Counter(repair.origin for repair in self.repairs)
        cost = defaultdict[str | None, Fraction](Fraction)
        for repair in self.repairs:
            cost[repair.origin] += as_fraction(repair.weight)
        return {
            origin: Losses(count, changed[origin], as_number(cost[origin]))
            for origin, count in Counter(self.original.origins.values()).items()
        }

    @cached_property
    def network(self) -> Network | None:
        """A repaired copy of the input."""
        if self.solution is None:
            return None
        calculus = self.original.calculus
        relations = {
            one.index: calculus.lookup(one.now) or calculus.universal
            for one in self.repairs
            if not one.new_bound
        }
        repaired = self.original.relabelled(relations, {one.index: one.new_bound for one in self.repairs})
        return decided(repaired, self.labelling) if self.labelling else repaired

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"calculus": self.original.calculus.name, "maximal": self.maximal}
        record |= {"arm_costs": self.arm_costs} if self.arm_costs else {}
        record |= {"fits_working_days": True} if self.fits_working_days else {}
        record |= {"stretch": True, "dropped_cost": self.dropped_cost} if self.stretch else {}
        if self.conflicts:
            record |= {"conflicts": _listed(self.conflicts), "minimal": self.minimal}
        if self.alternatives is not None:
            record["alternatives"] = _listed(self.alternatives)
            record["no_more_alternatives"] = self.no_more_alternatives
        if self.labelling:
            record["labelling"] = [one.to_dict() for one in self.labelling]
            record["log_probability"] = self.log_probability
        if self.original.origins and self.solution is not None:
            record["losses"] = {origin: losses._asdict() for origin, losses in self.losses.items()}
        return (
            record
            | {"repairs": [repair.to_dict() for repair in self.repairs]}
            | _solution_fields(self.original, self.solution)
        )


@dataclass(kw_only=True)
class CheckResult(Result):
    """What `check` returns.

    Attributes:
        status: `consistent`, `inconsistent` or `unknown`. It is `closed` where closure finds no fault,
            but is not known to decide the calculus.
        conflicts: Sets of links that cannot all hold, shortest first. No two share a link.
        minimal: Whether each conflict can hold without any one of its links.
        solution: Each node's [start, end] or point; in other calculi, [source, relation, target] lists.
            It is None unless all links can hold.
        original: A copy of the input.
        fits_working_days: Whether it is inconsistent only because weekends count.
        seconds: The solver's time, without reading or compiling.
        file: The file that the network was read from, if any.
        name: The network's name.
        interrupted: Whether Ctrl-C ended the run.
        left_out: A `count` of what the reader left out of the file, and `notes` on the first cases.
    """

    conflicts: list[list[Link]]
    minimal: bool
    solution: Solution | None = field(repr=False)
    original: Network = field(repr=False)
    fits_working_days: bool = False

    def _repr_html_(self) -> str:
        return _conflict_table(self.status, self.conflicts)

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"calculus": self.original.calculus.name}
        record |= {"fits_working_days": True} if self.fits_working_days else {}
        if self.solution is not None:
            return record | _solution_fields(self.original, self.solution)
        return record | {"conflicts": _listed(self.conflicts), "minimal": self.minimal}


@dataclass(kw_only=True)
class InferResult(Result):
    """What `infer` returns.

    Attributes:
        status: `consistent`, `inconsistent` or `unknown`. It is `closed` where closure finds no fault,
            but is not known to decide the calculus.
        relations: For each (source, target) that was asked about, the base relations that are possible.
        windows: If asked for, each node's `start`, `end` and `duration` as [least, greatest], where None is
            no limit. Beside dates, a duration counts days.
        original: With `windows`, a copy of the input.
        exact: If false, some of the relations listed may be impossible, or a window too wide.
        closure: Whether only closure was asked for.
        repair_cost: If the network is inconsistent, the cost of an optimal repair. The relations are then
            those that some optimal repair allows.
        seconds: The solver's time, without reading or compiling.
        file: The file that the network was read from, if any.
        name: The network's name.
        interrupted: Whether Ctrl-C ended the run.
        left_out: A `count` of what the reader left out of the file, and `notes` on the first cases.
    """

    relations: dict[tuple[str, str], tuple[str, ...]]
    exact: bool
    closure: bool = False
    repair_cost: Number | None = None
    windows: Windows | None = None
    original: Network | None = field(default=None, repr=False)

    def _repr_html_(self) -> str:
        caption = self.status + ", under optimal repairs" * (self.repair_cost is not None)
        if self.windows is not None:
            limits = ((node, *(f"{a} to {b}" for a, b in own.values())) for node, own in self.windows.items())
            return html_table(caption + "; may be too wide" * (not self.exact), ("node", *OF_NODES), limits)
        rows = ((x, "|".join(names), y) for (x, y), names in self.relations.items())
        return html_table(
            caption + "; may list too much" * (not self.exact), ("source", "relations", "target"), rows
        )

    def to_dict(self) -> dict[str, Any]:
        pairs = [
            {"source": source, "target": target, "relations": list(names)}
            for (source, target), names in self.relations.items()
        ]
        record = super().to_dict() | {"exact": self.exact, "pairs": pairs}
        if self.windows is not None and self.original is not None:
            record |= _on_axis(self.original, "windows", self.windows)
        return record | ({} if self.repair_cost is None else {"repair_cost": self.repair_cost})


@dataclass(kw_only=True)
class MeasureResult(Result):
    """What `measure` returns.

    Attributes:
        status: `consistent`, `inconsistent` or `unknown`. It is `closed` where closure finds no fault,
            but is not known to decide the calculus.
        cost: The cost of the best repair found, if any.
        lower_bound: No repair costs less.
        links: The number of links.
        conflicts: The number of minimal conflicts found.
        blame: Each link that is in one, with its Shapley value, the highest first.
        share: The share of the links that are in a minimal conflict.
        exact: If false, not all conflicts were found, and what follows from them is a lower bound.
        original: A copy of the input.
        seconds: The solver's time, without reading or compiling.
        file: The file that the network was read from, if any.
        name: The network's name.
        interrupted: Whether Ctrl-C ended the run.
        left_out: A `count` of what the reader left out of the file, and `notes` on the first cases.
    """

    cost: Number | None
    lower_bound: Number | None
    links: int
    conflicts: int
    blame: list[tuple[Link, float]] = field(repr=False)
    exact: bool
    original: Network = field(repr=False)

    def _repr_html_(self) -> str:
        rows = ((link.id, link, round(blame, 3)) for link, blame in self.blame)
        share = f"{'at least ' * (not self.exact)}{self.share:.1%} of the links in a conflict"
        return html_table(f"{self.status}: {share}", ("id", "link", "blame"), rows)

    @property
    def share(self) -> float:
        """The share of the links that are in a minimal conflict."""
        return len(self.blame) / max(1, self.links)

    def to_dict(self) -> dict[str, Any]:
        names = ("cost", "lower_bound", "links", "conflicts", "share", "exact")
        record = super().to_dict() | {name: getattr(self, name) for name in names}
        return record | {"blame": [link.to_dict() | {"blame": blame} for link, blame in self.blame]}


@dataclass(kw_only=True)
class SplitResult(Result):
    """What `split` returns.

    Attributes:
        status: Of the whole network: `consistent`, `inconsistent` or `unknown`. It is `closed` where
            closure finds no fault, but is not known to decide the calculus.
        parts: Consistent networks that share the links out, each the largest found among the links left.
        unplaced: Links that fail on their own, and any that were left when time ran out.
        seconds: The solver's time, without reading or compiling.
        file: The file that the network was read from, if any.
        name: The network's name.
        interrupted: Whether Ctrl-C ended the run.
        left_out: A `count` of what the reader left out of the file, and `notes` on the first cases.
    """

    parts: list[Network]
    unplaced: list[Link]

    def to_dict(self) -> dict[str, Any]:
        parts = _listed([part.links for part in self.parts])
        return super().to_dict() | {"parts": parts, "unplaced": [link.to_dict() for link in self.unplaced]}

"""The results of the commands on qualitative networks."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from unknot.core.costs import Number
from unknot.core.fixed_point import as_fraction, as_number
from unknot.core.notebook import html_table
from unknot.core.result import Optimum, Result
from unknot.qualitative.model.labelling import Labelled, decided
from unknot.qualitative.model.network import Link, Network

# A node's [start, end] or its point; or else [source, relation, target] over a chordal graph.
Solution = dict[str, list[int]] | dict[str, int] | list[list[str]]


class Mark(StrEnum):
    FORCED = "forced"  # every optimal repair changes the link
    CHOICE = "choice"  # some optimal repair keeps it
    UNDETERMINED = "undetermined"


class Losses(NamedTuple):
    """How one source of links fared."""

    links: int
    changed: int
    cost: Number


def _conflict_table(caption: str, conflicts: list[list[Link]]) -> str:
    rows = ((number, link.id, link) for number, links in enumerate(conflicts, 1) for link in links)
    return html_table(caption, ("conflict", "id", "link"), rows)


def _listed(groups: list[list[Link]]) -> list[list[dict[str, Any]]]:
    return [[link.to_dict() for link in links] for links in groups]


@dataclass(frozen=True, kw_only=True)
class Repair(Link):
    """A link to change, and the base relation that holds in its place."""

    now: str
    mark: Mark = Mark.UNDETERMINED
    # This link, and kept links that cannot hold with it, as a chain. Empty if none was found in the budget.
    conflict: tuple[Link, ...] = field(default=(), repr=False)
    shortest: bool = False  # it is proven that no such conflict is shorter
    new_label: str | None = None  # the most specific label for `now` in the file's vocabulary, if it has one
    # Once the file is written: "relabelled", "vague" or "removed", and the label that it holds.
    edit: str | None = None
    written: str | None = None

    def __str__(self) -> str:
        return f"{super().__str__()} -> {self.now}"

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"now": self.now, "mark": str(self.mark), "shortest": self.shortest}
        record["new_label"] = self.new_label
        record["conflict"] = [link.to_dict() for link in self.conflict]
        return record | ({"edit": self.edit, "written": self.written} if self.edit else {})


@dataclass(kw_only=True)
class RepairResult(Optimum):
    repairs: list[Repair]
    solution: Solution | None = field(repr=False)
    maximal: bool  # it was checked that no changed link could simply be kept
    original: Network = field(repr=False)
    arm_costs: dict[str, Any] | None = None  # GREEDUS: what each arm costs alone
    alternatives: list[list[Link]] | None = None  # the links that other optimal repairs change
    no_more_alternatives: bool = False
    conflicts: list[list[Link]] = field(
        default_factory=list
    )  # if infeasible: hard links that cannot all hold
    minimal: bool = False
    labelling: list[Labelled] | None = field(default=None, repr=False)  # for pairs with probabilities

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
        repaired = self.original.relabelled({one.index: calculus.parse([one.now]) for one in self.repairs})
        return decided(repaired, self.labelling) if self.labelling else repaired

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"calculus": self.original.calculus.name, "maximal": self.maximal}
        record |= {"arm_costs": self.arm_costs} if self.arm_costs else {}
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
        return record | {"repairs": [repair.to_dict() for repair in self.repairs], "solution": self.solution}


@dataclass(kw_only=True)
class CheckResult(Result):
    conflicts: list[list[Link]]
    minimal: bool  # without any one of its links, each conflict can hold
    solution: Solution | None = field(repr=False)
    original: Network = field(repr=False)

    def _repr_html_(self) -> str:
        return _conflict_table(self.status, self.conflicts)

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"calculus": self.original.calculus.name}
        if self.solution is not None:
            return record | {"solution": self.solution}
        return record | {"conflicts": _listed(self.conflicts), "minimal": self.minimal}


@dataclass(kw_only=True)
class InferResult(Result):
    relations: dict[tuple[str, str], tuple[str, ...]]
    exact: bool  # otherwise some of the relations listed may be impossible
    closure: bool = False
    # Set if the network is inconsistent, and the relations are those that some optimal repair allows.
    repair_cost: Number | None = None

    def _repr_html_(self) -> str:
        caption = self.status + ", under optimal repairs" * (self.repair_cost is not None)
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
        return record | ({} if self.repair_cost is None else {"repair_cost": self.repair_cost})


@dataclass(kw_only=True)
class MeasureResult(Result):
    cost: Number | None  # of the best repair found
    lower_bound: Number | None
    links: int
    conflicts: int  # the number of minimal ones
    blame: list[tuple[Link, float]] = field(repr=False)  # the links in them, the most to blame first
    exact: bool  # otherwise not all conflicts were found, and what follows from them is a lower bound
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
    parts: list[Network]
    unplaced: list[Link]  # links that fail on their own, and any that were left when time ran out

    def to_dict(self) -> dict[str, Any]:
        parts = _listed([part.links for part in self.parts])
        return super().to_dict() | {"parts": parts, "unplaced": [link.to_dict() for link in self.unplaced]}

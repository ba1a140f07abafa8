"""The results of `repair`, `check` and `infer`."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from unknot.core.result import Optimum, Result
from unknot.qualitative.network import Link, Network

# A node's [start, end] or its point; or else [source, relation, target] over a chordal graph.
Solution = dict[str, list[int]] | dict[str, int] | list[list[str]]


@dataclass(frozen=True, kw_only=True)
class Repair(Link):
    """A link to change, and the base relation that holds in its place."""

    now: str
    # Once the file is written: "relabelled", "vague" or "removed", and the label that it holds.
    edit: str | None = None
    written: str | None = None

    def __str__(self) -> str:
        return f"{super().__str__()} -> {self.now}"

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"now": self.now}
        return record | ({"edit": self.edit, "written": self.written} if self.edit else {})


@dataclass(kw_only=True)
class RepairResult(Optimum):
    repairs: list[Repair]
    solution: Solution | None = field(repr=False)
    maximal: bool  # it was checked that no changed link could simply be kept
    original: Network = field(repr=False)
    arm_costs: dict[str, Any] | None = None  # GREEDUS: what each arm costs alone

    @cached_property
    def network(self) -> Network | None:
        """A repaired copy of the input."""
        if self.solution is None:
            return None
        calculus = self.original.calculus
        return self.original.relabelled(
            {repair.index: calculus.parse([repair.now]) for repair in self.repairs}
        )

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"calculus": self.original.calculus.name, "maximal": self.maximal}
        record |= {"arm_costs": self.arm_costs} if self.arm_costs else {}
        return record | {"repairs": [repair.to_dict() for repair in self.repairs], "solution": self.solution}


@dataclass(kw_only=True)
class CheckResult(Result):
    conflicts: list[list[Link]]
    minimal: bool  # without any one of its links, each conflict can hold
    solution: Solution | None = field(repr=False)
    original: Network = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        record = super().to_dict() | {"calculus": self.original.calculus.name}
        if self.solution is not None:
            return record | {"solution": self.solution}
        conflicts = [[link.to_dict() for link in conflict] for conflict in self.conflicts]
        return record | {"conflicts": conflicts, "minimal": self.minimal}


@dataclass(kw_only=True)
class InferResult(Result):
    relations: dict[tuple[str, str], tuple[str, ...]]
    exact: bool  # otherwise some of the relations listed may be impossible

    def to_dict(self) -> dict[str, Any]:
        pairs = [
            {"source": source, "target": target, "relations": list(names)}
            for (source, target), names in self.relations.items()
        ]
        return super().to_dict() | {"exact": self.exact, "pairs": pairs}

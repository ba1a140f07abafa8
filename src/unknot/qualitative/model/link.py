"""One link, or one fact about a node, as users see it."""

from dataclasses import dataclass
from typing import Any

from unknot.core.costs import Number
from unknot.qualitative.model.bounds import OF_NODES, Bound, is_zero

_VERBS = {"start": "starts", "end": "ends", "duration": "lasts"}


@dataclass(frozen=True)
class Link:
    """`source` stands in one of `relations` to `target`. A fact about one node has that node as both.

    Attributes:
        index: Its position in the network, from 0.
        id: Its id in the input, or else its number from 1. A node's fact has one such as `roof.deadline`.
        line: Its line in the file, if it has one.
        source: The name of its first node.
        target: The name of its second node.
        relations: The base relations that it allows, or the kind of its bound if it says no more than that.
        weight: The cost of changing it.
        hard: Whether it must never change.
        label: Its relations as the file spells them, if they are known.
        origin: The annotator or file that it came from, if it has one.
        bound: Its numbers, if it has any.
    """

    index: int
    id: str
    line: int | None
    source: str
    target: str
    relations: tuple[str, ...]
    weight: Number
    hard: bool
    label: str | None = None
    origin: str | None = None
    bound: Bound | None = None

    @property
    def is_of_a_node(self) -> bool:
        return self.bound is not None and self.bound.kind in OF_NODES

    @property
    def verb(self) -> str:
        """For a fact about a node."""
        assert self.bound is not None
        return "is" if self.bound.column.startswith("inXSD") else _VERBS[self.bound.kind]

    def worded(self, source: str, relation: str, target: str) -> str:
        """With these words for its nodes and its relation."""
        if (bound := self.bound) and self.is_of_a_node:
            if bound.column == "Instant":
                return f"{source} is an instant"
            return f"{source} {self.verb} {bound.limits()}"
        has_lag = bound and not (is_zero(bound.least) and bound.greatest is None) and not bound.column
        return f"{source} {relation} {target}" + (
            f" with a lag of {bound.limits()}" if bound and has_lag else ""
        )

    def __str__(self) -> str:
        return self.worded(self.source, "|".join(self.relations) or "(nothing)", self.target)

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "id": self.id,
            "line": self.line,
            "source": self.source,
            "target": self.target,
            "relations": list(self.relations),
            "weight": self.weight,
            "hard": self.hard,
        } | {key: value for key, value in (("label", self.label), ("origin", self.origin)) if value}
        if self.bound:
            record |= {"bound": self.bound.to_dict()} | ({"file": self.bound.file} if self.bound.file else {})
        return record

"""What `reduce` and `score` return."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from unknot.core.result import Result
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network

COUNTS = ("system_matched", "system_total", "gold_matched", "gold_total")


@dataclass(kw_only=True)
class ReduceResult(Result):
    """What `reduce` returns.

    Attributes:
        status: As for `check`. Nothing is dropped from a network that is `inconsistent` or `unknown`.
        dropped: Links that those which stay imply.
        minimal: Whether it is proven that no other link could go too.
        network: A copy without them.
        original: A copy of the input.
        seconds: The solver's time, without reading or compiling.
        file: The file that the network was read from, if any.
        name: The network's name.
        interrupted: Whether Ctrl-C ended the run.
        left_out: A `count` of what the reader left out of the file, and `notes` on the first cases.
    """

    dropped: list[Link]
    minimal: bool
    original: Network = field(repr=False)

    @cached_property
    def network(self) -> Network:
        return self.original.without({link.index for link in self.dropped})

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "links": len(self.original),
            "kept": len(self.original) - len(self.dropped),
            "minimal": self.minimal,
            "dropped": [link.to_dict() for link in self.dropped],
        }


@dataclass(kw_only=True)
class ScoreResult(Result):
    """What `score` returns.

    Attributes:
        status: `inconsistent` if either annotation is, and otherwise `consistent` or `closed`.
        precision: `system_matched` over `system_total`, or 0.
        recall: `gold_matched` over `gold_total`, or 0.
        f1: Their harmonic mean.
        system_total: The system's links that its earlier ones do not imply.
        system_matched: Those of them that the gold standard implies.
        gold_total: The same for the gold standard.
        gold_matched: Those of them that the system implies.
        gold_consistent: Whether all its links can hold.
        system_consistent: The same.
        documents: For a corpus, the score of each. The counts are then their sums.
        seconds: The solver's time, without reading or compiling.
        file: The gold standard's file, if it is one.
        name: The document's name, or `total`.
        interrupted: It is always false, as there is no score after Ctrl-C.
        left_out: A `count` of what was left out, and `notes` on the first cases.
    """

    system_matched: int
    system_total: int
    gold_matched: int
    gold_total: int
    gold_consistent: bool
    system_consistent: bool
    documents: list["ScoreResult"] = field(default_factory=list, repr=False)

    @property
    def precision(self) -> float:
        return self.system_matched / max(1, self.system_total)

    @property
    def recall(self) -> float:
        return self.gold_matched / max(1, self.gold_total)

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    def figures(self) -> dict[str, Any]:
        names = ("precision", "recall", "f1", *COUNTS, "gold_consistent", "system_consistent")
        return {name: getattr(self, name) for name in names}

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | self.figures()

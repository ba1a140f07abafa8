"""What a reader is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from unknot.formats.format import Format
from unknot.formats.source import Source

if TYPE_CHECKING:
    from unknot.qualitative.model.network import Network
    from unknot.weighted.model.cost_network import CostNetwork


@dataclass(frozen=True)
class ReadOptions:
    """What the user says where the file does not."""

    format: str | None = None
    calculus: str | None = None  # a built-in name, or the path of a GQR .spec file
    labels: str | None = None  # a built-in vocabulary, or the path of a table of labels
    dates: bool = False  # the file's calendar dates count as hard facts
    node_dates: str | Source | None = None  # a table of nodes with their dates and durations
    working_days: bool = field(default=False, repr=False)  # a journal's keys come from the repr


@dataclass
class Document:
    """The problems in one file. Formats that can be written back subclass it."""

    source: Source
    problems: Sequence["Network | CostNetwork"]
    warnings: list[str] = field(default_factory=list)  # what was left out, or read with doubt
    format: Format = field(init=False)  # set once the reader has returned
    aids: list[Source] = field(default_factory=list)  # the other files that the reading loaded

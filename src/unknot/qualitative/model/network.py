"""The user's network: named nodes, and links that keep their identity."""

import copy
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, Self

from unknot.core.costs import Number
from unknot.core.errors import InputError, quoted
from unknot.core.notebook import html_table
from unknot.core.result import Provenance
from unknot.qualitative.calculi.builtin import built_in
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.calculi.vocabulary import Vocabulary, own_vocabulary
from unknot.qualitative.model.probabilities import Guess, Option, likeliest_first, nested_links


class Mention(NamedTuple):
    """A node's words, the text on either side of them, and the date that they stand for."""

    words: str
    before: str = ""
    after: str = ""
    value: str = ""


@dataclass(frozen=True)
class Link:
    """`source` stands in one of `relations` to `target`.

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

    def __str__(self) -> str:
        return f"{self.source} {'|'.join(self.relations) or '(nothing)'} {self.target}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "line": self.line,
            "source": self.source,
            "target": self.target,
            "relations": list(self.relations),
            "weight": self.weight,
            "hard": self.hard,
        } | {key: value for key, value in (("label", self.label), ("origin", self.origin)) if value}


_names = lru_cache(maxsize=4096)(Calculus.names)


def _checked_weight(weight: object) -> Number:
    if not isinstance(weight, numbers.Real | Decimal) or not float(weight) >= 0:
        raise InputError(f"a weight must be a number, 0 or more, not {quoted(weight)}")
    return int(weight) if math.isfinite(weight) and weight == int(weight) else float(weight)  # type: ignore[arg-type]


class Network:
    """Links between named nodes. Pairs may repeat, and a node may link to itself.

    Links are held as columns, so that half a million of them stay cheap; `links` builds the objects.
    """

    def __init__(self, calculus: str | Calculus = "allen", name: str = "") -> None:
        self.calculus = built_in(calculus) if isinstance(calculus, str) else calculus
        self.name = name
        self.file: str | None = None
        self.provenance = Provenance()
        self.numbers: dict[str, int] = {}
        self.nodes: list[str] = []
        self.sources: list[int] = []
        self.targets: list[int] = []
        self.relations: list[int] = []
        self.weights: list[Number] = []
        self.hard: list[bool] = []
        self.ids: list[str | None] = []
        self.lines: list[int | None] = []
        # What only some inputs have, by link or by node.
        self.labels: dict[int, str] = {}
        self.origins: dict[int, str] = {}
        self.mentions: dict[str, Mention] = {}
        self.guesses: list[Guess] = []
        self.vocabulary: Vocabulary | None = None

    def __len__(self) -> int:
        return len(self.sources)

    def __repr__(self) -> str:
        return f"<Network {self.name!r}: {self.calculus.name}, {len(self.nodes)} nodes, {len(self)} links>"

    def _repr_html_(self) -> str:
        rows = (
            (link.id, link, "hard" if link.hard else link.weight) for link in map(self.link, range(len(self)))
        )
        return html_table(repr(self).strip("<>"), ("id", "link", "weight"), rows)

    def add_node(self, name: str) -> int:
        """Declare a node, if it is new, and return its number."""
        name = str(name)
        number = self.numbers.get(name)
        if number is None:
            number = self.numbers[name] = len(self.nodes)
            self.nodes.append(name)
        return number

    def add(
        self,
        source: str,
        relations: str | Iterable[str] | int,
        target: str,
        *,
        weight: Number = 1,
        hard: bool = False,
        id: str | None = None,
        line: int | None = None,
        label: str | None = None,
        origin: str | None = None,
    ) -> None:
        """Add a link. `weight` is the cost of changing it; a `hard` link never changes."""
        relation = relations if isinstance(relations, int) else self.calculus.parse(relations)
        if relation >> len(self.calculus.bases):
            raise InputError(f"{relation} is not a relation of {self.calculus.name}")
        if type(weight) is not int or weight < 0:
            weight = _checked_weight(weight)
            if weight == math.inf:
                weight, hard = 1, True
        if label is not None:
            self.labels[len(self.sources)] = label
        if origin:
            self.origins[len(self.sources)] = origin
        self.sources.append(self.add_node(source))
        self.targets.append(self.add_node(target))
        self.relations.append(relation)
        self.weights.append(weight)
        self.hard.append(bool(hard))
        self.ids.append(id)
        self.lines.append(line)

    def add_probabilities(
        self, source: str, probabilities: Mapping[str, float], target: str, *, id: str | None = None
    ) -> None:
        """Give a pair a probability for each relation. `repair` then finds the most probable labelling."""
        options = [Option(label, self.calculus.parse(label), float(p)) for label, p in probabilities.items()]
        self.add_guess(source, options, target, id or f"p{len(self.guesses) + 1}", None)

    def add_guess(
        self, source: str, options: Sequence[Option], target: str, id: str, line: int | None
    ) -> None:
        """Like `add_probabilities`, for labels whose relations are already known."""
        ranked = likeliest_first(options, self.vocabulary or own_vocabulary(self.calculus), line)
        if not ranked:
            raise InputError(f"no label of {quoted(source)} and {quoted(target)} is possible", line=line)
        first = len(self)
        for label, relation, weight, count in nested_links(ranked, self.calculus.universal):
            own_id = id if len(self) == first else f"{id}.{count}"
            self.add(source, relation, target, weight=weight, id=own_id, line=line, label=label)
        self.guesses.append(Guess(range(first, len(self)), ranked))

    def add_copy(self, other: "Network", index: int, **changes: Any) -> None:
        """Add a link of another network, with these keyword arguments of `add` replaced."""
        own: dict[str, Any] = {
            "weight": other.weights[index], "hard": other.hard[index], "id": other.id_of(index),
            "line": other.lines[index], "label": other.labels.get(index), "origin": other.origins.get(index),
        }  # fmt: skip
        source, target = other.nodes[other.sources[index]], other.nodes[other.targets[index]]
        self.add(source, other.relations[index], target, **(own | changes))

    def without_links(self) -> "Network":
        """A network of the same kind and name, with no links and no nodes yet."""
        empty = Network(self.calculus, self.name)
        empty.file, empty.provenance = self.file, self.provenance
        empty.mentions, empty.vocabulary = self.mentions, self.vocabulary
        return empty

    def id_of(self, index: int) -> str:
        """A link with no id of its own is numbered from 1."""
        return self.ids[index] or str(index + 1)

    def link(self, index: int) -> Link:
        return Link(
            index,
            self.id_of(index),
            self.lines[index],
            self.nodes[self.sources[index]],
            self.nodes[self.targets[index]],
            _names(self.calculus, self.relations[index]),
            self.weights[index],
            self.hard[index],
            self.labels.get(index),
            self.origins.get(index),
        )

    @property
    def links(self) -> list[Link]:
        return [self.link(index) for index in range(len(self))]

    def copy(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update(
            {name: part.copy() for name, part in vars(self).items() if isinstance(part, list | dict)}
        )
        return twin

    def relabelled(self, changes: Mapping[int, int]) -> Self:
        """A copy in which the links at these positions have new relations."""
        twin = self.copy()
        for index, relation in changes.items():
            twin.relations[index] = relation
            twin.labels.pop(index, None)
        return twin

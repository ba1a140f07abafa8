"""The user's network: named nodes, and links that keep their identity."""

import copy
import math
import numbers
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import chain, compress, islice
from operator import itemgetter
from typing import Any, NamedTuple, Self

from unknot.core.costs import Number
from unknot.core.errors import InputError, quoted
from unknot.core.notebook import html_table
from unknot.core.result import Provenance
from unknot.qualitative.calculi.builtin import built_in
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.calculi.schemes import first_knowing, scheme
from unknot.qualitative.calculi.vocabulary import Vocabulary, own_vocabulary
from unknot.qualitative.model.bounds import (
    NODE_FACTS,
    OF_NODES,
    RANGES,
    Bound,
    Needs,
    allows_no_extent,
    lag_bound,
    node_bound,
    precedence,
    refuse_reversed,
)
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.probabilities import Guess, Option, likeliest_first, nested_links
from unknot.qualitative.model.values import value_of


class Mention(NamedTuple):
    """A node's words, the text on either side of them, and the date that they stand for."""

    words: str
    before: str = ""
    after: str = ""
    value: str = ""


# Source, target, weight, hard, id, line, label, origin and bound. The last three may be empty.
LinkRow = tuple[str, str, Number, bool, str | None, int | None, str, str, Bound | None]

_names = lru_cache(maxsize=4096)(Calculus.names)


def _checked_weight(weight: object) -> Number:
    if not isinstance(weight, numbers.Real | Decimal) or not float(weight) >= 0:
        raise InputError(f"a weight must be a number, 0 or more, not {quoted(weight)}")
    return int(weight) if math.isfinite(weight) and weight == int(weight) else float(weight)  # type: ignore[arg-type]


class Network:
    """Links between named nodes. Pairs may repeat, and a node may link to itself.

    A fact about one node, such as its duration, is a link from that node to itself.
    Links are held as columns, so that half a million of them stay cheap; `links` builds the objects.
    """

    def __init__(
        self, calculus: str | Calculus = "allen", name: str = "", *, working_days: bool = False
    ) -> None:
        self.calculus = built_in(calculus) if isinstance(calculus, str) else calculus
        self.name = name
        self.working_days = working_days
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
        self.bounds: dict[int, Bound] = {}
        self.needs: dict[int, Needs] = {}
        # False for a node that may have no extent. True if a file says that it has some, as by default.
        self.has_extent: dict[str, bool] = {}
        self.mentions: dict[str, Mention] = {}
        self.guesses: list[Guess] = []
        self._scheme: Vocabulary | None = None  # of the last pair with probabilities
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

    @property
    def is_metric(self) -> bool:
        """Whether it has numbers or instants, so that the calculus alone cannot decide it."""
        if self.bounds or not set(self.needs.values()) <= {Needs.EXTENT}:
            return True
        flat = {self.numbers[node] for node, has_extent in self.has_extent.items() if not has_extent}
        if not flat or self.calculus.name != "allen":
            return False
        # With only these, any instant can be widened into an interval.
        harmless = {*map(self.calculus.parse, ("before", "after", "before|after", "equals", "*")), 0}
        return any(
            relation not in harmless and index not in self.needs and (x in flat or y in flat)
            for index, (x, y, relation) in enumerate(zip(self.sources, self.targets, self.relations))
        )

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
        lag: Any = None,
        max_lag: Any = None,
        bound: Bound | None = None,
        needs: Needs | None = None,
    ) -> None:
        """Add a link. `weight` is the cost of changing it; a `hard` link never changes.

        `lag` and `max_lag` bound the gap of `FS`, `SS`, `FF` and `SF`, and of `before` and `after`.
        """
        kind = None
        if isinstance(relations, int):
            relation = relations
        elif self.calculus.name == "allen" and (kind := precedence(relations)):
            relation = self.calculus.universal
        else:
            relation = self.calculus.parse(relations)
        if kind or lag is not None or max_lag is not None:
            bound = lag_bound(self.calculus, relation, kind, value_of(lag), value_of(max_lag))
        if relation >> len(self.calculus.bases):
            raise InputError(f"{relation} is not a relation of {self.calculus.name}")
        if type(weight) is not int or weight < 0:
            weight = _checked_weight(weight)
            if weight == math.inf:
                weight, hard = 1, True
        if label is not None:
            self.labels[len(self.sources)] = label
        if bound is not None:
            self.bounds[len(self.sources)] = bound
        if needs:
            self.needs[len(self.sources)] = needs
        if origin:
            self.origins[len(self.sources)] = origin
        self.sources.append(self.add_node(source))
        self.targets.append(self.add_node(target))
        self.relations.append(relation)
        self.weights.append(weight)
        self.hard.append(bool(hard))
        self.ids.append(id)
        self.lines.append(line)

    def add_rows(self, rows: Sequence[LinkRow]) -> None:
        """Links that allow anything until their labels are interpreted. For readers, as it checks nothing."""
        sources, targets, weights, hard, ids, lines, *sparse = (
            list(map(itemgetter(k), rows)) for k in range(9)
        )
        first, numbers = len(self), self.numbers
        ends = [numbers.setdefault(name, len(numbers)) for name in chain.from_iterable(zip(sources, targets))]
        self.nodes += [*islice(reversed(numbers), len(numbers) - len(self.nodes))][::-1]
        self.sources += ends[::2]
        self.targets += ends[1::2]
        self.relations += [self.calculus.universal] * len(rows)
        if math.inf in weights:
            hard = [is_hard or weight == math.inf for is_hard, weight in zip(hard, weights)]
            weights = [1 if weight == math.inf else weight for weight in weights]
        for own, more in zip((self.weights, self.hard, self.ids, self.lines), (weights, hard, ids, lines)):
            own += more  # type: ignore[operator]
        for known, column in zip((self.labels, self.origins, self.bounds), sparse):
            known.update(compress(enumerate(column, first), column))  # type: ignore[attr-defined]

    def add_bounds(self, node: str, *, weight: Number | None = None, **facts: Any) -> None:
        """Say when a node starts or ends, or how long it lasts, in the words of a table's columns.

        Each is a fact of its own, with an id such as `roof.deadline`. They are hard unless given a `weight`.
        """
        if unknown := facts.keys() - NODE_FACTS.keys():
            raise InputError(f"{quoted(min(unknown))} is no bound of a node: use {', '.join(NODE_FACTS)}")
        if self.calculus.signs is None:
            raise InputError(f"dates need intervals or points, not the calculus {self.calculus.name}")
        values = {name: value for name, given in facts.items() if (value := value_of(given)) is not None}
        bounds = [node_bound(name, value) for name, value in values.items()]
        if self.calculus.name == "point" and any(bound.kind != "start" for bound in bounds):
            raise InputError("a point has no end and no duration")
        for names in RANGES if len(values) > 1 else ():
            refuse_reversed(values.get(names[0]), values.get(names[1]), names)
        weight = math.inf if weight is None or weight != weight else weight
        for bound in bounds:
            self.add(node, self.calculus.universal, node, weight=weight, bound=bound)
        self.add_node(node)
        if allows_no_extent(values):
            self.has_extent[str(node)] = False

    def _scheme_for(self, labels: Collection[str]) -> Vocabulary:
        """That of earlier pairs, if it will do. Another must read their labels as it did."""
        earlier = self._scheme
        own = own_vocabulary(self.calculus)
        found = first_knowing(self.calculus, labels, filter(None, (earlier, own, self.vocabulary)))
        for guess in self.guesses if earlier and found is not earlier else ():
            for label, relation, _ in guess.options:
                if found.meaning(label) not in (None, relation):
                    raise InputError(f"{quoted(label)} has another meaning in {found.name}: give `labels`")
        return found

    def add_probabilities(
        self,
        source: str,
        probabilities: Mapping[str, float],
        target: str,
        *,
        id: str | None = None,
        labels: str | None = None,
    ) -> None:
        """Give a pair a probability for each label. `repair` then finds the most probable labelling.

        `labels` names a scheme, such as `timeml`. Otherwise the labels themselves decide.
        """
        vocabulary = scheme(labels) if labels else self._scheme_for(probabilities)
        if vocabulary.calculus is not self.calculus:
            raise InputError(
                f"the labels {vocabulary.name} belong to the calculus {vocabulary.calculus.name}"
            )
        options = [Option(label, vocabulary.parse(label), float(p)) for label, p in probabilities.items()]
        is_own = vocabulary is own_vocabulary(self.calculus)
        self.add_guess(
            source, options, target, id or f"p{len(self.guesses) + 1}", None, None if is_own else vocabulary
        )
        self._scheme = vocabulary

    def add_guess(
        self,
        source: str,
        options: Sequence[Option],
        target: str,
        id: str,
        line: int | None,
        vocabulary: Vocabulary | None = None,
    ) -> None:
        """Like `add_probabilities`, for labels whose relations are already known."""
        ranked = likeliest_first(
            options, vocabulary or self.vocabulary or own_vocabulary(self.calculus), line
        )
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
            "bound": other.bounds.get(index), "needs": other.needs.get(index),
        }  # fmt: skip
        source, target = other.nodes[other.sources[index]], other.nodes[other.targets[index]]
        self.add(source, other.relations[index], target, **(own | changes))
        for node in (source, target) if other.has_extent else ():
            if node in other.has_extent:
                self.has_extent[node] = self.has_extent.get(node, False) or other.has_extent[node]

    def without_links(self) -> "Network":
        """A network of the same kind and name, with no links and no nodes yet."""
        empty = Network(self.calculus, self.name, working_days=self.working_days)
        empty.file, empty.provenance = self.file, self.provenance
        empty.mentions, empty.vocabulary = self.mentions, self.vocabulary
        return empty

    def without(self, links: Container[int]) -> "Network":
        """A copy that lacks the links at these positions, but no node."""
        kept = self.without_links()
        for node in self.nodes:
            kept.add_node(node)
        for index in range(len(self)):
            if index not in links:
                kept.add_copy(self, index)
        return kept

    def pop(self) -> Link:
        """Remove the last link."""
        link = self.link(len(self) - 1)
        for column in (
            self.sources,
            self.targets,
            self.relations,
            self.weights,
            self.hard,
            self.ids,
            self.lines,
        ):
            column.pop()
        for sparse in (self.labels, self.origins, self.bounds, self.needs):
            sparse.pop(link.index, None)
        return link

    def id_of(self, index: int) -> str:
        """A link with no id of its own is numbered from 1, and a node's fact goes by the node."""
        if id := self.ids[index]:
            return id
        if (bound := self.bounds.get(index)) and bound.kind in OF_NODES:
            return f"{self.nodes[self.sources[index]]}.{bound.column or bound.kind}"
        return str(index + 1)

    def link(self, index: int) -> Link:
        bound, relation = self.bounds.get(index), self.relations[index]
        return Link(
            index,
            self.id_of(index),
            self.lines[index],
            self.nodes[self.sources[index]],
            self.nodes[self.targets[index]],
            (bound.kind,)
            if bound and relation == self.calculus.universal
            else _names(self.calculus, relation),
            self.weights[index],
            self.hard[index],
            self.labels.get(index),
            self.origins.get(index),
            bound,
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

    def relabelled(self, changes: Mapping[int, int], bounds: Mapping[int, Bound | None]) -> Self:
        """A copy in which the links at these positions have new relations, and those new bounds or none."""
        twin = self.copy()
        for index, relation in changes.items():
            twin.relations[index] = relation
            twin.labels.pop(index, None)
            twin.needs.pop(index, None)
        twin.bounds = {index: bound for index, bound in (self.bounds | dict(bounds)).items() if bound}
        return twin

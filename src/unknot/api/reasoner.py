"""A network that grows link by link, for annotation tools."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unknot.api.entailment import answer, require_labels
from unknot.core.arrays import Array, zeros
from unknot.core.clock import Clock
from unknot.core.errors import InputError, quoted
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.calculi.schemes import scheme
from unknot.qualitative.calculi.vocabulary import own_vocabulary
from unknot.qualitative.consistency.inference import Inference
from unknot.qualitative.entailment.matrix import narrowed_pairs
from unknot.qualitative.entailment.premises import Claim, Premises, claims_of
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network

Relations = tuple[str, ...]


class _Implied(Mapping[tuple[str, str], Relations]):
    """One link can narrow a million pairs, so they are named only when they are read."""

    def __init__(self, calculus: Calculus, nodes: list[str], changes: Array, own: Claim) -> None:
        self._calculus, self._nodes, self._changes, self._own = calculus, nodes, changes, own

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], Relations]:
        nodes, pairs = self._nodes, dict[tuple[str, str], Relations]()
        sources, targets, relations = (column.tolist() for column in narrowed_pairs(self._changes))
        names = {relation: self._calculus.names(relation) for relation in set(relations)}
        for x, y, relation in zip(sources, targets, relations):
            pairs.pop((nodes[y], nodes[x]), None)
            if (x, y, relation) != self._own:
                pairs[nodes[x], nodes[y]] = names[relation]
        return pairs

    def __getitem__(self, pair: tuple[str, str]) -> Relations:
        return self._pairs[pair]

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return iter(self._pairs)

    def __len__(self) -> int:
        return len(self._pairs)

    def __repr__(self) -> str:
        return repr(self._pairs)


@dataclass(frozen=True)
class Step:
    """What `Reasoner.add` returns.

    Attributes:
        link: The new link.
        accepted: Whether it can hold with the others, and so was added.
        conflict: If not, it and earlier links that cannot hold with it, with none to spare.
        implied: If so, each (source, target) that has fewer possible relations now, with those that are left.
            A pair comes one way round, and the link's own only if more follows than it says.
        exact: If false, as with labels such as `before|after`, more may follow than `implied` says.
    """

    link: Link
    conflict: list[Link]
    implied: Mapping[tuple[str, str], Relations]
    exact: bool = True

    @property
    def accepted(self) -> bool:
        return not self.conflict


class Reasoner:
    """Its links can always all hold. It starts from a calculus, a scheme of labels such as `timeml`, or a
    consistent network. A call that passes `time_limit` raises an error and adds no link.
    """

    def __init__(self, start: str | Calculus | Network = "allen", *, time_limit: float = 30) -> None:
        if isinstance(start, str):
            vocabulary = scheme(start)
            start = Network(vocabulary.calculus)
            start.vocabulary = vocabulary
        network = Network(start) if isinstance(start, Calculus) else start
        require_labels(network)
        if network.is_metric:
            raise InputError(
                "a Reasoner takes no numbers and no instants: use `check` and `infer`", network.file
            )
        self._network, self._time_limit = network.copy(), time_limit
        self._vocabulary = network.vocabulary or own_vocabulary(network.calculus)
        self._premises = Premises(network.calculus, len(network.nodes))
        self._given = len(network)
        for link, claim in claims_of(network).items():
            if not answer(self._premises.can_hold(claim), Clock(time_limit)):
                cause = f"{network.link(link)} contradicts earlier links: repair the network first"
                raise InputError(cause, network.file, network.lines[link])
            self._premises.push(claim, for_good=True)

    @property
    def network(self) -> Network:
        """A copy, with the links so far."""
        return self._network.copy()

    def _number(self, node: str) -> int:
        if str(node) not in self._network.numbers:
            raise InputError(f"there is no node {quoted(node)}")
        return self._network.numbers[str(node)]

    def add(self, source: str, relations: str | Iterable[str], target: str, *, id: str | None = None) -> Step:
        """Add a link, unless it conflicts with the others."""
        network, premises, clock = self._network, self._premises, Clock(self._time_limit)
        label = relations if isinstance(relations, str) else "|".join(relations)
        relation = self._vocabulary.parse(label)
        if new := {str(source), str(target)}.difference(network.numbers):
            premises.matrix.grow(len(network.nodes) + len(new))
        claim = Claim(network.add_node(source), network.add_node(target), relation)
        ruling_out = (
            None if answer(premises.can_hold(claim), clock) else answer(premises.conflict(claim), clock)
        )
        network.add(source, relation, target, id=id, label=label)
        link = network.link(len(network) - 1)
        if ruling_out is not None:
            network.pop()
            return Step(link, [link, *map(network.link, ruling_out)], {})
        implied = _Implied(network.calculus, network.nodes, premises.push(claim), claim)
        return Step(link, [], implied, premises.is_exact)

    def undo(self) -> Link:
        """Take back the last link that `add` accepted, and return it. Its nodes stay."""
        if len(self._network) == self._given:
            raise InputError("there is nothing to undo")
        self._premises.pop_to(len(self._network) - 1)
        return self._network.pop()

    def _possible(self, node: int, others: Array) -> list[int]:
        if self._premises.is_exact or not len(others):
            return list(self._premises.matrix.cells[node, others].tolist())
        inference = Inference(self._premises.problem(), zeros(len(others)) + node, others)
        answer(inference.run(closure_only=False), Clock(self._time_limit))
        return list(inference.possible[:, 0].tolist())

    def between(self, source: str, target: str) -> Relations:
        """The base relations that two nodes have in some solution."""
        x, y, calculus = self._number(source), self._number(target), self._network.calculus
        return calculus.names(1 << calculus.identity if x == y else self._possible(x, np.array([y]))[0])

    def around(self, node: str) -> dict[str, Relations]:
        """The same from one node to each other of which something is known."""
        network, number = self._network, self._number(node)
        others = np.delete(np.arange(len(network.nodes)), number)
        relations = self._possible(number, others)
        names = {one: network.calculus.names(one) for one in set(relations) - {network.calculus.universal}}
        return {
            network.nodes[other]: names[one] for other, one in zip(others.tolist(), relations) if one in names
        }

"""Dropping the links of a consistent network that the others imply."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from unknot.core.arrays import group_by
from unknot.core.clock import Task
from unknot.graphs.components import edge_blocks
from unknot.qualitative.consistency.minimality import distributive_around
from unknot.qualitative.entailment.premises import Claim, Premises, claims_of
from unknot.qualitative.model.bounds import DATE_LINK
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.spelling import OF_NO_ORDER

_STEP = 20_000  # the work of one link
# They say more than their relation does.
_NEVER_DROPPED = {label.casefold() for label in ("MEASURE", *OF_NO_ORDER)}


@dataclass
class Reduction:
    """`dropped` only grows, and the other links imply it wherever the clock stops.

    Of links that imply one another, the heavier stays, and then the earlier. Only hard ones replace a
    hard one.
    """

    network: Network
    dropped: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._claims = claims_of(self.network)

    def _may_go(self, link: int) -> bool:
        network = self.network
        is_plain = link not in network.bounds and network.ids[link] != DATE_LINK
        return is_plain and network.labels.get(link, "").casefold() not in _NEVER_DROPPED

    def _blocks(self, links: Sequence[int]) -> Iterator[list[int]]:
        """With the patchwork property, a link follows from its own biconnected block or not at all."""
        if not self.network.calculus.decided_by_closure:
            yield list(links)
            return
        source, target = (
            np.array([self._claims[link][:2] for link in links], np.int64).reshape(-1, 2).T.copy()
        )
        start, members = group_by(*edge_blocks(len(self.network.nodes), source, target))
        for block in np.flatnonzero(np.diff(start) > 1).tolist():
            yield [links[member] for member in members[start[block] : start[block + 1]]]

    def _push(
        self, premises: Premises, claims: dict[int, Claim], links: Sequence[int], for_good: bool = False
    ) -> Task[None]:
        for link in links:
            if link not in self.dropped:
                yield _STEP + 10 * len(premises.push(claims[link], for_good))

    def _try_each(
        self, premises: Premises, claims: dict[int, Claim], links: Sequence[int], searches: bool
    ) -> Task[None]:
        """Test each link against all others, the last first. By halves, each is pushed log n times."""
        self.dropped.update(link for link in links if premises.plainly_implies(claims[link]))
        links, height = [link for link in links if link not in self.dropped], len(premises)
        if len(links) == 1 and searches and (yield from premises.implies(claims[links[0]])):
            self.dropped.update(links)
        first, second = links[: len(links) // 2], links[len(links) // 2 :]
        for given, tried in ((first, second), (second, first)) if first else ():
            yield from self._push(premises, claims, given)
            yield from self._try_each(premises, claims, tried, searches)
            premises.pop_to(height)

    def _surely_needed(self, claims: dict[int, Claim], size: int) -> Task[set[int]]:
        """In a distributive subalgebra, a pair's only link can follow only through third nodes."""
        premises, needed = Premises(self.network.calculus, size), set[int]()
        yield from self._push(premises, claims, list(claims), for_good=True)
        on_pair = Counter(frozenset(claim[:2]) for claim in claims.values())
        for link, (x, y, relation) in claims.items():
            left = int(np.bitwise_and.reduce(premises.matrix.through_each(x, y)))
            if on_pair[frozenset((x, y))] == 1 and left & ~relation:
                needed.add(link)
            yield _STEP
        return needed

    def _reduce(self, block: list[int]) -> Task[None]:
        network, numbers = self.network, dict[int, int]()
        block.sort(key=lambda link: -network.weights[link])
        claims = {
            link: Claim(numbers.setdefault(x, len(numbers)), numbers.setdefault(y, len(numbers)), relation)
            for link in block
            for x, y, relation in [self._claims[link]]
        }
        is_plain = distributive_around(network.calculus, frozenset(one.relation for one in claims.values()))
        staying = (yield from self._surely_needed(claims, len(numbers))) if is_plain else set()
        staying.update(link for link in block if not self._may_go(link))
        # A search for each link is dear, so the matrix first drops what it can.
        for searches in (False,) if is_plain else (False, True):
            premises = Premises(network.calculus, len(numbers))
            for hard in (True, False):
                links = [link for link in block if network.hard[link] == hard]
                yield from self._push(premises, claims, [link for link in links if link in staying], True)
                links = [link for link in links if link not in staying]
                yield from self._try_each(premises, claims, links, searches)
                yield from self._push(premises, claims, links if hard else (), for_good=True)

    def run(self) -> Task[None]:
        anything = self.network.calculus.universal
        idle = {link for link, (x, y, relation) in self._claims.items() if x == y or relation == anything}
        self.dropped.update(filter(self._may_go, idle))
        for block in self._blocks([link for link in self._claims if link not in idle]):
            yield from self._reduce(block)

"""Temporal awareness, as TempEval-3 has it: how many of one annotation's needed links the other implies."""

from collections.abc import Iterable

from unknot.core.clock import Task
from unknot.qualitative.entailment.premises import Claim, Premises, claims_of
from unknot.qualitative.model.network import Network


class Annotation:
    """Its links are taken in order. One that follows from earlier ones does not count. One that contradicts
    them counts, but nothing follows from it.
    """

    def __init__(self, network: Network) -> None:
        self._network, self._premises = network, Premises(network.calculus, len(network.nodes))
        self._contradicting: dict[Claim, None] = {}
        self._counted: list[Claim] = []

    @property
    def is_consistent(self) -> bool:
        return not self._contradicting

    @property
    def counted(self) -> list[tuple[str, str, int]]:
        nodes = self._network.nodes
        return [(nodes[x], nodes[y], relation) for x, y, relation in (*self._counted, *self._contradicting)]

    def read(self) -> Task[None]:
        for claim in claims_of(self._network).values():
            if not (yield from self._premises.can_hold(claim)):
                self._contradicting[claim] = None
            elif not (yield from self._premises.implies(claim)):
                self._counted.append(claim)
                yield 20_000 + 10 * len(self._premises.push(claim, for_good=True))

    def matches(self, links: Iterable[tuple[str, str, int]]) -> Task[int]:
        """How many of them it implies or states."""
        numbers, converse, count = self._network.numbers, self._network.calculus.converse, 0
        for source, target, relation in links:
            if source in numbers and target in numbers:
                claim = Claim(numbers[source], numbers[target], relation)
                turned = Claim(claim.target, claim.source, converse(relation))
                is_stated = claim in self._contradicting or turned in self._contradicting
                count += is_stated or (yield from self._premises.implies(claim))
        return count

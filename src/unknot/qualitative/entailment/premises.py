"""A stack of links that can all hold, with exact answers on what else can."""

from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.clock import Task
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.consistency.driver import ConsistencyCheck
from unknot.qualitative.consistency.minimality import distributive_around
from unknot.qualitative.entailment.matrix import RelationMatrix
from unknot.qualitative.model.bounds import Needs
from unknot.qualitative.model.network import Network
from unknot.qualitative.problem import Problem

_NO_CHANGES = zeros(0)


class Claim(NamedTuple):
    source: int
    target: int
    relation: int


def claims_of(network: Network) -> dict[int, Claim]:
    """By link, the relations that the calculus can reason with. It knows no numbers and no instants."""
    claims = dict(enumerate(map(Claim, network.sources, network.targets, network.relations)))
    if not network.is_metric:
        return claims
    flat = {network.numbers[node] for node, has_extent in network.has_extent.items() if not has_extent}
    return {
        link: claim
        for link, claim in claims.items()
        if link not in network.bounds or claim.relation != network.calculus.universal
        if network.needs.get(link) == Needs.EXTENT or flat.isdisjoint(claim[:2])
    }


class Premises:
    """The matrix answers while every link lies in one distributive subalgebra, and a search otherwise."""

    def __init__(self, calculus: Calculus, size: int) -> None:
        self.calculus, self.matrix = calculus, RelationMatrix(calculus, size)
        self._claims = zeros((64, 3))
        self._subalgebra = distributive_around(calculus, frozenset())
        self._undoing: list[tuple[Array, frozenset[int] | None]] = []

    def __len__(self) -> int:
        return len(self._undoing)

    @property
    def is_exact(self) -> bool:
        """Whether the matrix has only relations that some solution has."""
        return self._subalgebra is not None

    def known(self, claim: Claim) -> int:
        return int(self.matrix.cells[claim.source, claim.target])

    def push(self, claim: Claim, for_good: bool = False) -> Array:
        """Add a claim that can hold, and return the matrix's changes. If it is `for_good`, none are kept."""
        known, before, changes = self.known(claim), self._subalgebra, _NO_CHANGES
        if len(self) == len(self._claims):
            self._claims = np.concatenate((self._claims, self._claims))
        self._claims[len(self)] = claim
        if (relation := claim.relation & known) != known:
            if before is not None and relation not in before:
                self._subalgebra = distributive_around(self.calculus, before | {relation})
            changes = self.matrix.narrow(claim.source, claim.target, relation)
        self._undoing.append((_NO_CHANGES if for_good else changes, before))
        return changes

    def pop_to(self, count: int) -> None:
        while len(self) > count:
            changes, self._subalgebra = self._undoing.pop()
            if len(changes):
                self.matrix.widen(changes)

    def problem(self, *more: Claim) -> Problem:
        claims = np.concatenate((self._claims[: len(self)], np.array(more, np.int64).reshape(-1, 3)))
        source, target, label = np.ascontiguousarray(claims.T)
        weight = np.ones(len(claims), np.int64)
        return Problem(self.calculus, self.matrix.size, source, target, label[:, None], weight, weight == 0)

    def can_hold(self, claim: Claim) -> Task[bool]:
        known = self.known(claim)
        if self.is_exact or not known & claim.relation or not known & ~claim.relation:
            return bool(known & claim.relation)
        check = ConsistencyCheck(self.problem(claim), 0)
        yield from check.run()
        yield 300_000
        return bool(check.consistent)

    def plainly_implies(self, claim: Claim) -> bool:
        return not self.known(claim) & ~claim.relation

    def implies(self, claim: Claim) -> Task[bool]:
        denial = claim._replace(relation=self.calculus.universal & ~claim.relation)
        return not (yield from self.can_hold(denial))

    def conflict(self, claim: Claim) -> Task[list[int]]:
        """The places in the stack of links that rule a claim out, with none to spare."""
        problem = self.problem(claim)
        is_near = self.matrix.through_each(claim.source, claim.target) & claim.relation == 0
        is_near[[claim.source, claim.target]] = True
        # Most conflicts are a path, and its nodes are few among all.
        for links in (
            np.flatnonzero(is_near[problem.source] & is_near[problem.target]),
            np.arange(len(problem)),
        ):
            check = ConsistencyCheck(problem.subset(links).compact(), 1)
            yield from check.run()
            if not check.consistent:
                break
        return [link for link in links[check.conflicts()[0][0]].tolist() if link < len(self)]

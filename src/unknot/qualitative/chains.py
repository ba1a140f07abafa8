"""Following links from node to node."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from unknot.qualitative.calculus import Calculus, members
from unknot.qualitative.network import Network


@lru_cache(maxsize=8)
def composer(calculus: Calculus) -> Callable[[int, int], int]:
    """The composition of two relations, remembered."""
    packed = np.packbits(calculus.composition, axis=2, bitorder="little")

    @lru_cache(maxsize=1 << 16)
    def with_base(base: int, right: int) -> int:
        return int.from_bytes(np.bitwise_or.reduce(packed[base, list(members(right))]).tobytes(), "little")

    @lru_cache(maxsize=1 << 16)
    def compose(left: int, right: int) -> int:
        result = 0
        for base in members(left):
            result |= with_base(base, right)
        return result

    return compose


class Step(NamedTuple):
    link: int
    backwards: bool  # it is followed from its target to its source


class Chain(NamedTuple):
    steps: list[Step]
    implied: int | None  # what the steps leave of the first link's pair, if they are one path between them


def chain(network: Network, conflict: Sequence[int]) -> Chain:
    """The rest of a conflict, in the order that leads from its first link's source to its target."""
    first, *others = conflict
    touching: dict[int, list[Step]] = {}
    for link in reversed(others):
        touching.setdefault(network.sources[link], []).append(Step(link, False))
        touching.setdefault(network.targets[link], []).append(Step(link, True))
    calculus, left, steps = network.calculus, dict.fromkeys(others), []
    node, implied, is_path = network.sources[first], 1 << calculus.identity, True
    while left:
        step = next((step for step in touching.get(node, ()) if step.link in left), None)
        if step is None:
            step, is_path = Step(next(iter(left)), False), False
        del left[step.link]
        steps.append(step)
        relation = network.relations[step.link]
        implied = composer(calculus)(implied, calculus.converse(relation) if step.backwards else relation)
        node = (network.sources if step.backwards else network.targets)[step.link]
    is_proof = is_path and node == network.targets[first] and not implied & network.relations[first]
    return Chain(steps, implied if is_proof else None)

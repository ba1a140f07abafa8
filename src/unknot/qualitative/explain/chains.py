"""Following links from node to node."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from unknot.qualitative.calculi.calculus import Calculus, members
from unknot.qualitative.model.network import Network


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
    calculus, sources, targets = network.calculus, network.sources, network.targets
    compose, converse = composer(calculus), cache(calculus.converse)
    # Link k has the ends 2k and 2k + 1, and those at one node form a stack: a list for each would be slow.
    top: dict[int, int] = {}
    below: list[int] = []
    for end, node in enumerate(ends[link] for link in others for ends in (sources, targets)):
        below.append(top.get(node, -1))
        top[node] = end
    is_used, steps = [False] * len(others), []
    unused = (k for k in range(len(others)) if not is_used[k])
    node, implied, is_path = sources[first], 1 << calculus.identity, True
    for _ in others:
        end = top.get(node, -1)
        while end >= 0 and is_used[end // 2]:
            end = below[end]
        top[node] = end
        if end < 0:
            end, is_path = 2 * next(unused), False
        link, is_used[end // 2] = others[end // 2], True
        backwards = end % 2 == 1 and sources[link] != node
        steps.append(Step(link, backwards))
        relation = network.relations[link]
        implied = compose(implied, converse(relation) if backwards else relation)
        node = sources[link] if backwards else targets[link]
    is_proof = is_path and node == network.targets[first] and not implied & network.relations[first]
    return Chain(steps, implied if is_proof else None)

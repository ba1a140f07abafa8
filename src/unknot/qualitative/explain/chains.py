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


class Chain(NamedTuple):
    links: list[int]
    implied: int | None  # what the links leave of the first link's pair, if they are one path between them


def _follow(network: Network, node: int, links: Sequence[int]) -> tuple[int, int] | None:
    """Where these links lead in turn, and the relation that they imply. None if they are no path."""
    calculus, sources, targets, relations = (
        network.calculus,
        network.sources,
        network.targets,
        network.relations,
    )
    compose, converse, implied = composer(calculus), cache(calculus.converse), 1 << calculus.identity
    for link in links:
        if sources[link] == node:
            node, implied = targets[link], compose(implied, relations[link])
        elif targets[link] == node:
            node, implied = sources[link], compose(implied, converse(relations[link]))
        else:
            return None
    return node, implied


def _walk(network: Network, node: int, links: Sequence[int]) -> list[int]:
    """The links in an order that goes from node to node wherever it can."""
    sources, targets = network.sources, network.targets
    # Link k has the ends 2k and 2k + 1, and those at one node form a stack: a list for each would be slow.
    top: dict[int, int] = {}
    below: list[int] = []
    for end, own in enumerate(ends[link] for link in links for ends in (sources, targets)):
        below.append(top.get(own, -1))
        top[own] = end
    is_used, order = [False] * len(links), []
    unused = (k for k in range(len(links)) if not is_used[k])
    for _ in links:
        end = top.get(node, -1)
        while end >= 0 and is_used[end // 2]:
            end = below[end]
        top[node] = end
        if end < 0:
            end = 2 * next(unused)
        link, is_used[end // 2] = links[end // 2], True
        order.append(link)
        node = sources[link] if end % 2 else targets[link]
    return order


def chain(network: Network, conflict: Sequence[int]) -> Chain:
    """The rest of a conflict, in the order that leads from its first link's source to its target."""
    first, *links = conflict
    source, target = network.sources[first], network.targets[first]
    if (reached := _follow(network, source, links)) is None:  # it is in order if it was explained before
        links = _walk(network, source, links)
        reached = _follow(network, source, links)
    if reached is None or reached[0] != target or reached[1] & network.relations[first]:
        return Chain(links, None)
    return Chain(links, reached[1])

"""Known starts and ends of nodes, as hard links."""

from collections.abc import Mapping
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from unknot.core.errors import InputError, quoted
from unknot.qualitative.model.network import Network

DATE_LINK = "date"
# Up to this many dated nodes, every pair gets a link of its own, which makes for shorter conflicts.
_ALL_PAIRS = 50

# One end point's moment, and then what breaks a tie between calendar units.
_Key = tuple[int, int, int]


def _keys(spans: Mapping[str, tuple[Any, ...]], calendar_units: bool) -> dict[str, dict[int, _Key]]:
    try:
        moments = sorted({moment for span in spans.values() for moment in span if moment is not None})
    except TypeError:
        raise InputError(
            "give all starts and ends as one kind of value, and all with a time zone or none"
        ) from None
    rank = {moment: place for place, moment in enumerate(moments)}
    keys: dict[str, dict[int, _Key]] = {}
    for node, span in spans.items():
        known = {point: rank[moment] for point, moment in enumerate(span) if moment is not None}
        if len(known) == 2 and known[0] >= known[1]:
            raise InputError(f"{quoted(node)} must end after it starts")
        # At one moment, units end before others start, and a smaller one lies inside a larger one.
        keys[node] = {
            point: (at, -point, -known.get(1 - point, 0)) if calendar_units else (at, 0, 0)
            for point, at in known.items()
        }
    return keys


def add_date_facts(
    network: Network, spans: Mapping[str, tuple[Any, ...]], calendar_units: bool = False
) -> None:
    """Add hard links that put the nodes' starts and ends in their true order. Either may be None.

    Linking the nodes of neighbouring moments is enough, so the links are linear in number. With
    `calendar_units`, Monday may also be before Tuesday, and during its week, though their ends touch.
    """
    signs = network.calculus.signs
    if signs is None:
        raise InputError(f"dates need intervals or points, not the calculus {network.calculus.name}")
    keys = _keys({str(node): tuple(span)[: signs.shape[1]] for node, span in spans.items()}, calendar_units)
    in_order = sorted((key, node) for node, points in keys.items() for key in points.values())
    pairs = [(x, y) for (_, x), (_, y) in pairwise(in_order)]
    if len(keys) <= _ALL_PAIRS:
        pairs = list(combinations(keys, 2))
    pairs += [(network.nodes[x], network.nodes[y]) for x, y in zip(network.sources, network.targets)]
    bits = 1 << np.arange(len(signs))
    having = {
        (p, q, sign): int(bits @ (signs[:, p, q] == sign))
        for p, q in np.ndindex(signs[0].shape)
        for sign in (-1, 0, 1)
    }
    for x, y in dict.fromkeys((min(pair), max(pair)) for pair in pairs):
        if x != y and keys.get(x) and keys.get(y):
            relation = network.calculus.universal
            for p, own in keys[x].items():
                for q, other in keys[y].items():
                    tied = having[p, q, 0] if own[0] == other[0] else 0
                    relation &= having[p, q, (own > other) - (own < other)] | tied
            network.add(x, relation, y, hard=True, id=DATE_LINK)

"""Known starts and ends of nodes."""

from collections.abc import Mapping
from typing import Any

from unknot.qualitative.model.network import Network


def add_date_facts(network: Network, spans: Mapping[str, tuple[Any, ...]]) -> None:
    """Give nodes hard starts and ends. Either may be None, and a point has only the first."""
    signs = network.calculus.signs
    for node, span in spans.items():
        network.add_bounds(
            node, **dict(zip(("start", "end")[: 2 if signs is None else signs.shape[1]], span))
        )

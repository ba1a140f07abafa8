"""A link with numbers, as the cells of a link table."""

from collections.abc import Iterator
from typing import Any

from unknot.core.errors import InputError, quoted
from unknot.qualitative.model.axis import Axis
from unknot.qualitative.model.bounds import NODE_FACTS, Needs, is_zero
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.values import DAY, Date, Value, value_text

NUMBER_COLUMNS = ("lag", "max_lag", *NODE_FACTS)
_COLUMN_OF = {meaning: column for column, meaning in reversed(NODE_FACTS.items())}


def _cell(value: Value) -> Any:
    return value if type(value) is int else value_text(value)


def number_cells(link: Link, axis: Axis) -> dict[str, Any]:
    """A date that a table cannot name becomes the moments that it lies between."""
    if (bound := link.bound) is None:
        return {}
    limits = bound.least, bound.greatest
    if not link.is_of_a_node:
        return {
            column: _cell(value) for column, value in zip(("lag", "max_lag"), limits) if value is not None
        }
    value = next(one for one in limits if one is not None)
    if (
        not isinstance(value, Date)
        or (value.zone == axis.zone and value.first == value.last)
        or (axis.zone is None and value.last - value.first == DAY)
    ):
        column = _COLUMN_OF[bound.kind, bound.least is not None, bound.greatest is not None]
        return {bound.column if bound.column in NODE_FACTS else column: _cell(value)}
    moments = zip(((True, False), (False, True)), Axis(axis.kind, axis.zones).limits(bound))
    return {
        _COLUMN_OF[bound.kind, *side]: str(Date(at, at, axis.zone)) for side, at in moments if at is not None
    }


def extent_cells(network: Network) -> Iterator[tuple[str, str]]:
    """Each node that may have no extent, and the column that says so with a 0, where no fact does yet.

    In a table, a link cannot itself say that a node is an instant or is none.
    """
    instants, proper = set[int](), set[int]()
    for link, needs in network.needs.items():
        source, target = network.sources[link], network.targets[link]
        proper.update((source, target) * bool(needs & Needs.EXTENT))
        instants.update(
            [source] * bool(needs & Needs.INSTANT_SOURCE), [target] * bool(needs & Needs.INSTANT_TARGET)
        )
    durations = [
        (network.sources[link], bound) for link, bound in network.bounds.items() if bound.kind == "duration"
    ]
    stated = {node for node, bound in durations if is_zero(bound.greatest)}
    proper.update(network.numbers[node] for node, has_extent in network.has_extent.items() if has_extent)
    if both := proper & (instants | stated):
        raise InputError(
            f"a table cannot say that {quoted(network.nodes[min(both)])} is both an instant and an interval",
            network.file,
        )
    flat = {node for node, bound in durations if is_zero(bound.least)}
    for node in map(network.numbers.__getitem__, network.has_extent):
        if node not in proper and node not in stated and (node in instants or node not in flat):
            yield network.nodes[node], "duration" if node in instants else "min_duration"

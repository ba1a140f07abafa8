"""Where things go in a picture. All positions lie between 0 and 1."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.core.result import Progress
from unknot.qualitative.model.axis import Axis

_PIVOTS = 40
_MAX_RELAXED = 400  # nodes; relaxing takes quadratic time


class Bar(NamedTuple):
    node: str
    start: float
    end: float


def bars(timeline: Mapping[str, Any], nodes: Iterable[str], axis: Axis | None = None) -> list[Bar]:
    """The earliest first. With no axis, a timeline says only what comes before what, and is spaced evenly."""
    spans = {node: place if isinstance(place := timeline[node], list) else [place] * 2 for node in nodes}
    shown = {point for span in spans.values() for point in span}
    places = {point: axis.read_place(point) if axis else point for point in shown}
    distinct = sorted(set(places.values()))
    lengths = sorted(places[end] - places[start] for start, end in spans.values() if start != end)
    # To scale, events among dates that lie years apart could not be told from one another.
    if axis is None or (lengths and 2000 * lengths[len(lengths) // 2] < distinct[-1] - distinct[0]):
        ranks = dict(zip(distinct, range(len(distinct))))
        places = {point: ranks[place] for point, place in places.items()}
    first, last = min(places.values(), default=0), max(places.values(), default=0)
    at = {point: float((place - first) / ((last - first) or 1)) for point, place in places.items()}
    drawn = [Bar(node, at[start], at[end]) for node, (start, end) in spans.items()]
    return sorted(drawn, key=lambda bar: (bar.start, -bar.end))


def _hops(size: int, edges: Array, start: int) -> Array:
    """Nodes out of reach count as one step beyond the farthest."""
    hops, step = np.full(size, -1), 0
    reached = np.array([start])
    while len(reached) and step < 200:
        hops[reached] = step
        reached = edges[(hops[edges[:, 0]] == step) & (hops[edges[:, 1]] < 0), 1]
        step += 1
    return np.where(hops < 0, step + 1, hops).astype(float)


def layout(size: int, pairs: Sequence[tuple[int, int]]) -> Array:
    """float[node, 2], by pivot MDS (Brandes and Pich), then by stress majorisation if the graph is small."""
    edges = np.array(pairs, int).reshape(-1, 2)
    edges = np.vstack((edges, edges[:, ::-1]))
    is_small = size <= _MAX_RELAXED
    pivots = range(size) if is_small else np.linspace(0, size - 1, _PIVOTS).astype(int).tolist()
    hops = np.column_stack([_hops(size, edges, pivot) for pivot in pivots])
    centred = hops**2 - (hops**2).mean(axis=0)
    left, strength, _ = np.linalg.svd(centred - centred.mean(axis=1, keepdims=True), full_matrices=False)
    places = np.pad(left * np.sqrt(strength), ((0, 0), (0, 1)))[:, :2]
    # Nodes with the same neighbours would hide each other.
    places = places + np.random.default_rng(0).normal(0, 0.01 * (np.ptp(places) or 1), places.shape)
    weight = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    for _ in range(60 if is_small and size > 1 else 0):
        away = places[:, None] - places[None]
        wanted = places[None] + away * (hops / np.maximum(np.linalg.norm(away, axis=2), 1e-9))[..., None]
        places = (places + (weight[..., None] * wanted).sum(axis=1) / weight.sum(axis=1, keepdims=True)) / 2
    return np.asarray((places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9))


class Chart(NamedTuple):
    """Cost and bound over time, as the corners of two staircases."""

    cost: list[tuple[float, float]]
    bound: list[tuple[float, float]]
    low: float
    high: float
    seconds: float


def chart(history: Sequence[Progress], seconds: float) -> Chart | None:
    shown = [*history[:: len(history) // 500 + 1], *history[-1:]]
    values = [value for point in shown for value in point[1:] if value is not None]
    if not values:
        return None
    # A first guess can cost so much that the rest would be flat, so it runs off the top or bottom.
    late = [
        value for point in shown if point.seconds >= seconds / 20 for value in point[1:] if value is not None
    ]
    low, high = (min(late), max(late)) if len(set(late)) > 1 else (min(values), max(values))

    def staircase(column: int) -> list[tuple[float, float]]:
        known = [(point.seconds / (seconds or 1), point[column]) for point in shown]
        corners = [(x, (value - low) / ((high - low) or 1)) for x, value in known if value is not None]
        ends = [x for x, _ in corners[1:]] + [1.0]
        return [(min(at, 1), min(max(y, -0.1), 1.1)) for (x, y), end in zip(corners, ends) for at in (x, end)]

    return Chart(staircase(1), staircase(2), low, high, seconds)

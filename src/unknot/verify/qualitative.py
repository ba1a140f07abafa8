"""Rechecking a solution, or a repair, of a qualitative network."""

import heapq
import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from unknot.core.arrays import Array
from unknot.core.errors import WrongAnswerError, quoted
from unknot.core.fixed_point import as_fraction
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.values import Exact
from unknot.verify.metric import Times

# Allen's relations by where the first interval's start and end lie against the second: before its
# start (0), on it (1), inside (2), on its end (3), or after (4).
_ALLEN = {
    "before": (0, 0), "meets": (0, 1), "overlaps": (0, 2), "finished_by": (0, 3), "contains": (0, 4),
    "starts": (1, 2), "equals": (1, 3), "started_by": (1, 4), "during": (2, 2), "finishes": (2, 3),
    "overlapped_by": (2, 4), "met_by": (3, 4), "after": (4, 4),
}  # fmt: skip
_AT_ONCE = 50_000  # triangles


def _on_timeline(network: Network, solution: Any) -> list[int]:
    is_allen, bases = network.calculus.name == "allen", network.calculus.bases
    if not isinstance(solution, Mapping):
        raise WrongAnswerError("the solution does not map nodes to places")
    places = [solution.get(node) for node in network.nodes]
    for node, place in zip(network.nodes, places):
        if is_allen and not (
            type(place) is list and list(map(type, place)) == [int, int] and place[0] < place[1]
        ):
            raise WrongAnswerError(f"{quoted(node)} needs integers [start, end] with start < end")
        if not is_allen and type(place) is not int:
            raise WrongAnswerError(f"{quoted(node)} needs an integer")
    table = np.array(places).reshape(-1, 1 + is_allen)
    x, y = table[network.sources], table[network.targets]
    zones = sum((x >= y[:, [end]]).astype(int) + (x > y[:, [end]]) for end in range(table.shape[1]))
    if not is_allen:
        return list(
            np.array([bases.index(name) for name in ("before", "equals", "after")])[zones].ravel().tolist()
        )
    base_at = np.zeros((5, 5), int)
    for name, zone in _ALLEN.items():
        base_at[zone] = bases.index(name)
    return list(base_at[tuple(np.transpose(zones))].tolist())


def _cliques(related: list[dict[int, int]]) -> Iterator[tuple[int, list[int]]]:
    """Visit the nodes by maximum cardinality search, each with its visited neighbours. The graph is
    chordal just if those are all related, and then these cliques hold every triangle."""
    visited: list[list[int] | None] = [[] for _ in related]
    queue = [(0, node) for node in range(len(related))]
    while queue:
        node = heapq.heappop(queue)[1]
        if (clique := visited[node]) is None:
            continue
        visited[node] = None
        for other in related[node]:
            if (theirs := visited[other]) is not None:
                theirs.append(node)
                heapq.heappush(queue, (-len(theirs), other))
        yield node, clique


def _check_triangles(network: Network, related: list[dict[int, int]]) -> None:
    size, composition = len(related), network.calculus.composition
    keys = np.array([x * size + y for x, row in enumerate(related) for y in row] + [size * size])
    order = np.argsort(keys)
    keys, bases = keys[order], np.array([base for row in related for base in row.values()] + [0])[order]
    converses = np.array(network.calculus.converses)
    by_size: dict[int, list[list[int]]] = {}
    for node, clique in _cliques(related):
        if len(clique) >= 2:
            by_size.setdefault(len(clique), []).append([node, *sorted(clique)])
    for count, rows in by_size.items():
        i, j = np.triu_indices(count, 1)
        for batch in np.array_split(np.array(rows), min(len(rows), 1 + len(rows) * len(i) // _AT_ONCE)):
            nodes, others = batch[:, :1], batch[:, 1:]
            pairs = others[:, i] * size + others[:, j]
            found = np.searchsorted(keys, pairs)
            if (keys[found] != pairs).any():
                raise WrongAnswerError("the solution's pairs do not form a chordal graph")
            own: Array = bases[np.searchsorted(keys, nodes * size + others)]
            a, b, c = own[:, i], bases[found], own[:, j]
            fits = composition[a, b, c] & composition[c, converses[b], a] & composition[converses[a], c, b]
            if not fits.all():
                row, pair = np.argwhere(~fits)[0]
                names = (
                    network.nodes[k] for k in (nodes[row, 0], others[row, i[pair]], others[row, j[pair]])
                )
                raise WrongAnswerError(
                    f"the relations between {', '.join(map(quoted, names))} cannot hold together"
                )


def _in_scenario(network: Network, solution: Any) -> list[int]:
    calculus, size = network.calculus, len(network.nodes)
    related: list[dict[int, int]] = [{} for _ in range(size)]
    numbers = {name: base for base, name in enumerate(calculus.bases)}
    try:
        for source, name, target in solution:
            x, base, y = network.numbers[source], numbers[name], network.numbers[target]
            if x == y or y in related[x]:
                raise WrongAnswerError(f"the solution relates {quoted(source)} and {quoted(target)} twice")
            related[x][y], related[y][x] = base, calculus.converses[base]
        held = [
            calculus.identity if x == y else related[x][y] for x, y in zip(network.sources, network.targets)
        ]
    except (KeyError, TypeError, ValueError):
        raise WrongAnswerError(
            "the solution must list [source, relation, target] for every linked pair"
        ) from None
    if not calculus.decided_by_closure and any(len(row) < size - 1 for row in related):
        raise WrongAnswerError("in this calculus a solution must relate all pairs")
    _check_triangles(network, related)
    return held


def _broken_links(network: Network, solution: Any) -> dict[int, str]:
    """The links that a solution breaks, with the relation that holds instead."""
    held = (_in_scenario if network.calculus.signs is None else _on_timeline)(network, solution)
    names = network.calculus.bases
    return {
        k: names[base]
        for k, (base, label) in enumerate(zip(held, network.relations))
        if not label >> base & 1
    }


class _Faults:
    """The links that a solution breaks."""

    def __init__(self, network: Network, solution: Any) -> None:
        self._network, self._times = network, Times(network, solution) if network.is_metric else None
        self.moves: dict[int, tuple[Exact, Exact]] = {}  # of the bounds whose links' labels hold
        if self._times is None:
            self.relations = {k: [now] for k, now in _broken_links(network, solution).items()}
            return
        failing = np.flatnonzero(self._times.failing_labels()).tolist()
        held = self._times.relations()[failing].tolist() if failing else []
        self.relations = {k: list(network.calculus.names(relation)) for k, relation in zip(failing, held)}
        self.moves = {k: move for k, move in self._times.misses().items() if k not in self.relations}

    @property
    def links(self) -> list[int]:
        return sorted([*self.relations, *self.moves])

    def is_now(self, link: int, now: object) -> bool:
        if link in self.relations:
            return now in self.relations[link] or self._network.link(link).is_of_a_node
        assert self._times is not None
        return self._times.allows(self._network.bounds[link].kind, now, self.moves[link][0])

    def moved(self) -> Fraction:
        """Weights times distances."""
        weights, unit = self._network.weights, self._times.axis.unit if self._times else 1
        return Fraction(
            sum(as_fraction(weights[link]) * miss for link, (_, miss) in self.moves.items()), unit
        )


def verify_consistent(network: Network, solution: Any) -> None:
    for index in _Faults(network, solution).links:
        raise WrongAnswerError(f"the solution breaks link {network.id_of(index)}: {network.link(index)}")


def _match(network: Network, faults: _Faults, repairs: Any) -> None:
    nodes, unlisted = network.nodes, dict[tuple[str, ...], list[int]]()
    for k in faults.links:
        unlisted.setdefault(
            (network.id_of(k), nodes[network.sources[k]], nodes[network.targets[k]]), []
        ).append(k)
    try:
        listed = [((repair["id"], repair["source"], repair["target"]), repair["now"]) for repair in repairs]
        matched = 0
        for key, now in listed:
            if fitting := [k for k in unlisted.get(key, ()) if faults.is_now(k, now)]:
                unlisted[key].remove(fitting[0])
                matched += 1
    except (KeyError, TypeError):
        raise WrongAnswerError("each repair needs id, source, target and now") from None
    if not matched == len(listed) == len(faults.links):
        raise WrongAnswerError(
            f"the solution changes {len(faults.links)} links, which are not the {len(listed)} listed"
        )


def verify_repair(network: Network, record: Mapping[str, Any]) -> None:
    """The solution must break exactly the listed links, none of them hard, at the stated cost."""
    faults = _Faults(network, record.get("solution"))
    for index in (broken := faults.links):
        if network.hard[index]:
            raise WrongAnswerError(
                f"the solution breaks the hard link {network.id_of(index)}: {network.link(index)}"
            )
    _match(network, faults, record.get("repairs"))
    if not record.get("stretch"):
        _check_cost(
            sum((Fraction(network.weights[index]) for index in broken), Fraction()),
            len(broken),
            record.get("cost"),
        )
        return
    dropped = sum((Fraction(network.weights[index]) for index in faults.relations), Fraction())
    _check_cost(dropped, len(broken), record.get("dropped_cost"))
    _check_cost(faults.moved(), len(broken), record.get("cost"), record.get("tolerance", 0))


def _check_cost(cost: Fraction, terms: int, claimed: object, tolerance: object = 0) -> None:
    # A float can be off by the last digit of each weight that it adds up. An integer must be exact.
    slack = 0 if cost.denominator == 1 and type(claimed) is int else cost * (terms + 1) / 2**52
    slack += Fraction(tolerance) if isinstance(tolerance, int | float) and 0 < tolerance < math.inf else 0
    if (
        not isinstance(claimed, int | float)
        or (isinstance(claimed, float) and not math.isfinite(claimed))
        or abs(Fraction(claimed) - cost) > slack
    ):
        raise WrongAnswerError(
            f"the repairs cost {cost if cost.denominator == 1 else float(cost)}, not {quoted(claimed)}"
        )

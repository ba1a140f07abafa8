"""A network with numbers as the engines see it: each link is atoms, and each atom an arc between two points.

An arc says that time[head] <= time[tail] + length. A length is a number of ticks times `TICK`, less 1 if the
arc is strict. No cycle has `TICK` arcs, so one is negative just if its ticks are, or are 0 and it is strict.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from unknot.core.arrays import Array, zeros
from unknot.core.errors import InputError
from unknot.graphs.cardinality import cardinality_ranks
from unknot.graphs.components import strong_components
from unknot.jit.wide import to_wide
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.metric.atoms import (
    ATOMS,
    GREATEST,
    IS_LOOP,
    LEAST,
    ORDER,
    SOURCE_LASTS,
    TARGET_LASTS,
    form_of,
)
from unknot.qualitative.model.axis import Axis, axis_of, distinct_bounds
from unknot.qualitative.model.bounds import GAPS, ORIGIN, SOURCE_END, SOURCE_START
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.values import Exact, exact, value_text
from unknot.qualitative.problem import Problem, Refinement

TICK = 1 << 36
MAX_TICKS = 10**24  # in the sum of all bounds
FAR = 16 * MAX_TICKS * TICK  # longer than any path
_EARLY, _LATE, _STRICT = np.array([*ORDER, (0, 0, 0), (0, 0, 0)], np.int64).T


class Arcs(NamedTuple):
    """In the order of their links. The last ones, of no link, say that each node starts before it ends."""

    link: Array
    atom: Array
    tail: Array
    head: Array
    length: Array  # wide


@dataclass(frozen=True)
class MetricProblem(Problem):
    """A refinement has, for each link, atoms that can all hold at once. A link is kept if they satisfy it."""

    needs: Array  # [link]
    bounded: Array  # [link] the atoms LEAST and GREATEST, where it has them
    gap: Array  # [link, 2] the points that its bound leads from and to, among its five
    lengths: Array  # wide[link, 2] those of the two atoms' arcs
    has_extent: Array  # bool[node]
    axis: Axis
    ticks: int  # in one unit of the axis's places

    @property
    def each(self) -> int:
        """The points of a node. Node n has the points from n * each, and the origin comes last."""
        return 1 if self.calculus.name == "point" else 2

    @property
    def points(self) -> int:
        return self.size * self.each + 1

    @cached_property
    def _forms(self) -> tuple[Array, Array, Array]:
        """[link] its form, and [form] the units and the clauses, which are filled up with -1."""
        known = (
            SOURCE_LASTS * self.has_extent[self.source]
            + TARGET_LASTS * self.has_extent[self.target]
            + IS_LOOP * (self.source == self.target)
        )
        key = self.label[:, 0] << 6 | self.needs << 3 | known
        keys = np.unique(key)
        forms = [form_of(self.calculus, one >> 6, one >> 3 & 7, one & 7) for one in keys.tolist()]
        clauses = np.full((len(forms), max((len(form.clauses) for form in forms), default=0)), -1)
        for row, form in zip(clauses, forms):
            row[: len(form.clauses)] = form.clauses
        return np.searchsorted(keys, key), np.array([form.units for form in forms], np.int64), clauses

    @cached_property
    def units(self) -> Array:
        """[link] the atoms that it implies."""
        form, units, _ = self._forms
        return np.asarray(units[form] | self.bounded)

    @cached_property
    def clauses(self) -> tuple[Array, Array]:
        """[clause] its link and its atoms, for what units cannot say."""
        form, _, clauses = self._forms
        links = np.flatnonzero((clauses[form, :1] >= 0).any(axis=1))
        row, column = np.nonzero(clauses[form[links]] >= 0)
        return links[row], clauses[form[links[row]], column]

    @cached_property
    def atoms(self) -> Array:
        """[link] all that it mentions."""
        atoms = self.units.copy()
        np.bitwise_or.at(atoms, *self.clauses)
        return atoms

    def point_of(self, link: Array, which: Array) -> Array:
        node = np.where(which < 2, self.source[link], self.target[link])
        return np.where(which == ORIGIN, self.points - 1, node * self.each + (which & self.each - 1))

    def arcs_of(self, atoms: Array) -> Arcs:
        """For these atoms of each link."""
        bits = np.unpackbits(atoms.astype("<u4").view(np.uint8), bitorder="little").view(bool)
        link, atom = np.divmod(np.flatnonzero(bits), 32)
        early, late, length = _EARLY[atom], _LATE[atom], np.repeat(-_STRICT[atom, None], 2, axis=1)
        own = np.flatnonzero(atom >= LEAST)
        of, side = link[own], atom[own] - LEAST
        early[own], late[own], length[own] = (
            self.gap[of, side],
            self.gap[of, 1 - side],
            self.lengths[of, side],
        )
        nodes = np.arange(self.size * (self.each - 1))
        return Arcs(
            np.append(link, np.full(len(nodes), len(self))),
            np.append(atom, np.full(len(nodes), ATOMS)),
            np.append(self.point_of(link, late), 2 * nodes + 1),
            np.append(self.point_of(link, early), 2 * nodes),
            np.concatenate((length, np.repeat(-self.has_extent[nodes, None].astype(np.int64), 2, axis=1))),
        )

    @cached_property
    def arcs(self) -> Arcs:
        return self.arcs_of(self.atoms)

    @cached_property
    def ring(self) -> Array:
        """[arc] the strongly connected component that it lies within, or -1 if it is on no cycle."""
        component = strong_components(self.points, self.arcs.tail, self.arcs.head)
        return np.where(component[self.arcs.tail] == component[self.arcs.head], component[self.arcs.tail], -1)

    @cached_property
    def free_atoms(self) -> Array:
        """[link] those that are on no cycle, and so can always hold."""
        free, arcs = zeros(len(self) + 1), np.flatnonzero(self.ring < 0)
        np.bitwise_or.at(free, self.arcs.link[arcs], 1 << self.arcs.atom[arcs])
        return free[:-1]

    @cached_property
    def open_clauses(self) -> tuple[Array, Array]:
        """Those of `clauses` that have no free atom."""
        links, atoms = self.clauses
        is_open = atoms & self.free_atoms[links] == 0
        return links[is_open], atoms[is_open]

    @cached_property
    def node_ranks(self) -> Array:
        """An order in which each node is tied to the earlier ones at once, and by as many links as can be.

        Little then has to move for it, and a wrong link is outvoted before others build on it.
        """
        joining = self.source != self.target
        return cardinality_ranks(self.size, self.source[joining], self.target[joining])

    @cached_property
    def link_ranks(self) -> Array:
        """[link + 1] each comes with its later node, and the nodes' own arcs before all."""
        order = np.lexsort(
            (-self.weight, np.maximum(self.node_ranks[self.source], self.node_ranks[self.target]))
        )
        ranks = np.full(len(self) + 1, -1)
        ranks[order] = np.arange(len(self))
        return ranks

    def identity(self) -> Refinement:
        """No atom at all."""
        return zeros((len(self), 1))

    def broken(self, refinement: Refinement) -> Array:
        broken, (link, atoms) = self.units & ~refinement[:, 0] != 0, self.clauses
        broken[link[atoms & refinement[link, 0] == 0]] = True
        return np.asarray(broken)

    def subset(self, links: Array) -> "MetricProblem":
        if len(links) == len(self) and (links == np.arange(len(self))).all():
            return self  # with all that it has worked out
        names = ("source", "target", "label", "weight", "hard", "needs", "bounded", "gap", "lengths")
        return replace(self, **{name: getattr(self, name)[links] for name in names})

    def compact(self) -> "MetricProblem":
        nodes, ends = np.unique(np.concatenate((self.source, self.target)), return_inverse=True)
        if len(nodes) == self.size:
            return self
        source, target = ends[: len(self)], ends[len(self) :]
        return replace(self, size=len(nodes), source=source, target=target, has_extent=self.has_extent[nodes])

    def with_pairs(self, source: Array, target: Array) -> "MetricProblem":
        grown: dict[str, Any] = {
            name: np.concatenate((column := getattr(self, name), zeros((len(source), *column.shape[1:]))))
            for name in ("needs", "bounded", "gap", "lengths")
        }
        problem = replace(Problem.with_pairs(self, source, target), **grown)
        assert isinstance(problem, MetricProblem)
        return problem

    def with_arc(
        self, link: tuple[int, int], gap: tuple[int, int], side: int, length: int
    ) -> "MetricProblem":
        """With a hard link between these nodes, whose one atom is LEAST for side 0 and GREATEST for 1."""
        problem = self.with_pairs(*np.array([link]).T)
        problem.bounded[-1], problem.gap[-1], problem.lengths[-1, side] = (
            1 << LEAST + side,
            gap,
            to_wide([length]),
        )
        return problem

    def on_axis(self, ticks: Exact) -> Exact:
        return ticks if self.ticks == 1 else exact(Fraction(ticks, self.ticks))


def _refuse_too_many_digits(network: Network, limits: dict[int, tuple[Exact | None, Exact | None]]) -> None:
    def digits(link: int) -> int:
        return max(max(abs(one.numerator), one.denominator) for one in limits[link] if one is not None)

    link = max(limits, key=digits)
    bound = network.bounds[link]
    value = value_text(next(one for one in (bound.least, bound.greatest) if one is not None))
    raise InputError(
        f"numbers such as {value[:60]} have too many digits to add up exactly: the limit is 24, from the "
        "finest digit of any to the largest of their sum",
        bound.file or network.file,
        network.lines[link],
    )


def metric_problem(network: Network, plain: Problem, axis: Axis | None = None) -> MetricProblem:
    """`plain` has the network's links without their numbers."""
    if (calculus := network.calculus).signs is None:
        raise InputError(f"numbers need intervals or points, not the calculus {calculus.name}", network.file)
    axis, first = axis or axis_of(network), distinct_bounds(network)
    limits = {link: axis.limits(network.bounds[link]) for link in first.values()}
    ticks = math.lcm(*{one.denominator for pair in limits.values() for one in pair if one is not None})
    # The last row is for links with no bound.
    counts = [int((one or 0) * ticks) * sign for pair in limits.values() for one, sign in zip(pair, (-1, 1))]
    gaps = np.array([*(GAPS[network.bounds[link].kind] for link in limits), (SOURCE_START, SOURCE_END)])
    bounded = [(low is not None) << LEAST | (high is not None) << GREATEST for low, high in limits.values()]
    row_of, row = {key: k for k, key in enumerate(first)}, np.full(len(plain), len(first))
    row[list(network.bounds)] = list(map(row_of.__getitem__, map(id, network.bounds.values())))
    if max(map(abs, counts), default=0) * (len(plain) + 2) >= MAX_TICKS:
        # A path passes the origin only once.
        sizes = np.abs(np.array([*counts, 0, 0], object)).reshape(-1, 2).max(axis=1)[row]
        is_place = gaps[row, 0] == ORIGIN
        if sizes[~is_place].sum() + 2 * sizes[is_place].max(initial=0) >= MAX_TICKS:
            _refuse_too_many_digits(network, limits)
    needs = zeros(len(plain))
    needs[list(network.needs)] = list(network.needs.values())
    return MetricProblem(
        **{name: getattr(plain, name) for name in Problem.__dataclass_fields__},
        needs=needs,
        bounded=np.array([*bounded, 0])[row],
        gap=gaps[row],
        lengths=to_wide([count * TICK for count in (*counts, 0, 0)]).reshape(-1, 2, 2)[row],
        has_extent=_extents(network, calculus),
        axis=axis,
        ticks=ticks,
    )


def _extents(network: Network, calculus: Calculus) -> Array:
    has_extent = np.full(len(network.nodes), calculus.name != "point")
    has_extent[[network.numbers[node] for node, known in network.has_extent.items() if not known]] = False
    return has_extent


def problem_of(network: Network, weights: list[int] | None = None) -> Problem:
    """Without `weights`, every link is soft and counts 1."""
    plain = Problem.of(network, weights)
    return metric_problem(network, plain) if network.is_metric else plain

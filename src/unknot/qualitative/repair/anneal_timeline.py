"""Annealing over real timelines, which are always consistent.

A move lifts one interval out and puts it back at one of the best places for both its ends. Its
neighbours' end points cut the line into slots (odd: on a point, even: in a gap). For each start slot,
a row of vectors scores every end slot; one row differs from the last only for the neighbours whose
point it passes, so a move costs degree^2 / lanes.
"""

import itertools
from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.core.clock import SLICE, Task
from unknot.core.incumbent import Incumbent
from unknot.jit.compiler import helper, inline, kernel
from unknot.jit.rng import Rng, below, exponential, seeded_rng, uniform
from unknot.jit.simd import bits, count_bits, filled, first_bit, highest, load, maximum, select, store
from unknot.jit.state import Constant, State, take_work
from unknot.qualitative import tuning
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.calculi.planes import converse_of
from unknot.qualitative.consistency.point_graph import relations_in, timeline_of
from unknot.qualitative.problem import Problem, Refinement

# A node with more links proposes its move from a sample of this many.
_SAMPLE = 48
_UNIT = 16  # the lightest weight, so that it can rise in small steps
_SIDE = 224  # slots for a full sample, rounded up to whole vectors
_SPAN = 2**30  # coordinates lie within 32 bits, and are spread out again when a gap runs out


class _Schedule(NamedTuple):
    hot: float  # as a part of the median weight
    cold: float  # as a part of the lightest weight
    memory: int


class _Annealer(State):
    lanes: Constant
    rng: Rng
    start: Array  # [node + 1] its arcs
    other: Array  # [arc]
    # [arc] bit 5a + b: the link holds with the start in zone a and the end in zone b of the other node.
    # The zones are: before its start, on it, inside, on its end, after.
    zones: Array
    weight: Array  # [arc]
    urgency: Array  # [arc] the weight that moves see: it rises while the link is broken, and sinks back
    max_urgency: int  # as a multiple of the weight
    twin: Array  # [arc] the same link from its other node
    memory: int = 0  # moves for which raised urgency lasts; 0 for plain annealing
    place: Array  # int32[2 * node + end]
    best_place: Array
    moved: Array  # the nodes that have moved since `best_place` was last saved
    has_moved: Array
    moves: int = 0
    cost: int
    best_cost: int
    temperature: float = 0.0
    node: int = 0
    crowded: int = 0
    # Scratch for one move.
    arcs: Array
    points: Array  # int32: the neighbours' end points
    ranked: Array
    distinct: Array
    slot: Array  # [point]
    count: Array  # int16 or int32: 0, 1, 2, ...
    changes: Array  # [slot, slot]: how a row differs from the last
    scores: Array  # [slot, slot]
    fits: Array  # [slot] the number of good places in rows up to this one
    work: int = 0


@inline
def _zone(point: int, start: int, end: int) -> int:
    return (point >= start) + (point > start) + (point >= end) + (point > end)


@inline
def _holds(state: _Annealer, arc: int, start: int, end: int) -> int:
    low, high = state.place[2 * state.other[arc]], state.place[2 * state.other[arc] + 1]
    return int(state.zones[arc] >> 5 * _zone(start, low, high) + _zone(end, low, high) & 1)


@inline
def _cut_into_slots(state: _Annealer, node: int) -> tuple[int, int]:
    """Sort the neighbours' points by counting. Return the number of arcs used and of distinct points."""
    first, degree = state.start[node], state.start[node + 1] - state.start[node]
    used, points = min(degree, _SAMPLE), state.points
    skip = below(state.rng, degree) if degree > _SAMPLE else 0
    for k in range(used):
        arc = first + (k if degree == used else (skip + k * degree // used) % degree)
        state.arcs[k] = arc
        points[2 * k], points[2 * k + 1] = (
            state.place[2 * state.other[arc]],
            state.place[2 * state.other[arc] + 1],
        )
    store(points, 2 * used, filled(points, 2**31 - 1, 16))
    for at in range(0, 2 * used, 16):
        mine, smaller = load(points, at, 16), filled(points, 0, 16)
        for k in range(2 * used):
            smaller = select(points[k] < mine, smaller + 1, smaller)
        store(state.slot, at, smaller)
        store(state.ranked, at, filled(points, -1, 16))
    for k in range(2 * used):
        state.ranked[state.slot[k]] = points[k]
    distinct = 0
    for rank in range(2 * used):  # tied points leave holes among the ranks
        state.distinct[distinct] = state.ranked[rank]
        is_point = state.ranked[rank] >= 0
        state.ranked[rank] = 2 * distinct + 1
        distinct += is_point
    return used, distinct


@inline
def _score(state: _Annealer, used: int, slots: int, width: int) -> int:
    """Fill `scores` with the weight kept at each place, and return the highest."""
    lanes, changes = state.lanes, state.changes
    top = filled(changes, -1, lanes)
    for at in range(0, width, lanes):
        column = load(state.count, at, lanes)
        row = filled(changes, 0, lanes)
        for k in range(used):
            low, high = state.ranked[state.slot[2 * k]], state.ranked[state.slot[2 * k + 1]]
            zone = select(column < low, 0, filled(changes, 1, lanes))
            zone = select(low < column, zone + 1, zone)
            zone = select(column >= high, zone + 1, zone)
            zone = select(high < column, zone + 1, zone)
            zones, weight = state.zones[state.arcs[k]], filled(changes, state.urgency[state.arcs[k]], lanes)
            before = select((zones & 31) >> zone & 1 != 0, weight, 0)
            row = row + before
            for step in range(1, 5):
                now = select((zones >> 5 * step & 31) >> zone & 1 != 0, weight, 0)
                where = ((low if step < 3 else high) + 1 - (step & 1)) * lanes
                store(changes, where, load(changes, where, lanes) + now - before)
                before = now
        for first in range(slots):
            row = row + load(changes, first * lanes, lanes)
            store(changes, first * lanes, filled(changes, 0, lanes))
            score = select((column >= first + (first & 1)) & (column < slots), row, -1)
            store(state.scores, first * width + at, score)
            top = maximum(top, score)
    return highest(top)


@inline
def _pick(state: _Annealer, slots: int, width: int, threshold: int) -> tuple[int, int]:
    """A start and an end slot, drawn uniformly from those that reach the threshold."""
    lanes, total = state.lanes, 0
    for vector in range(slots * width // lanes):
        state.fits[vector] = total
        total += count_bits(bits(load(state.scores, vector * lanes, lanes) >= threshold))
    wanted, vector, span = below(state.rng, total), 0, slots * width // lanes
    while span > 1:
        vector += span // 2 if state.fits[vector + span // 2] <= wanted else 0
        span -= span // 2
    good = bits(load(state.scores, vector * lanes, lanes) >= threshold)
    for _ in range(wanted - state.fits[vector]):
        good &= good - 1
    return divmod(vector * lanes + first_bit(good), width)


@inline
def _coordinate(state: _Annealer, slot: int, distinct: int) -> int:
    k = slot >> 1
    if slot & 1:
        return int(state.distinct[k])
    reach = _SPAN // len(state.place)
    low = state.distinct[k - 1] if k else max(0, state.distinct[0] - reach)
    high = state.distinct[k] if k < distinct else min(2 * _SPAN - 2, low + reach)
    state.crowded += high - low < 8
    return int(low + (high - low) * (0.15 + 0.7 * uniform(state.rng)))


@inline
def _reweigh(state: _Annealer, node: int) -> None:
    """Stubborn links pull ever harder, which finds the last few repairs where annealing alone does not."""
    relents = below(state.rng, state.memory) == 0
    for arc in range(state.start[node], state.start[node + 1]):
        weight, excess = state.weight[arc], state.urgency[arc] - state.weight[arc]
        if not _holds(state, arc, state.place[2 * node], state.place[2 * node + 1]):
            excess = min(excess + weight // _UNIT, (state.max_urgency - 1) * weight)
        elif relents and excess:
            excess = excess * 3 // 4
        else:
            continue
        state.urgency[arc] = state.urgency[state.twin[arc]] = weight + excess


@helper
def _move(state: _Annealer, node: int) -> None:
    used, distinct = _cut_into_slots(state, node)
    slots = 2 * distinct + 1
    width = -(-slots // state.lanes) * state.lanes
    top = _score(state, used, slots, width)
    leeway = state.temperature * exponential(state.rng)
    first, last = _pick(state, slots, width, max(0, top - int(leeway)))
    one, two = _coordinate(state, first, distinct), _coordinate(state, last, distinct)
    start, end, gain = min(one, two), max(one, two), 0
    for arc in range(state.start[node], state.start[node + 1]):
        was = _holds(state, arc, state.place[2 * node], state.place[2 * node + 1])
        gain += state.weight[arc] * (_holds(state, arc, start, end) - was)
    degree = state.start[node + 1] - state.start[node]
    state.work += 100 + 4 * degree + (3 * used + slots) * width // state.lanes * 2
    if start == end or (degree > used and gain < -leeway):
        return
    state.place[2 * node], state.place[2 * node + 1] = start, end
    if state.memory:
        _reweigh(state, node)
    state.cost -= gain
    if not state.has_moved[node]:
        state.moved[state.moves], state.has_moved[node] = node, True
        state.moves += 1
    if state.cost < state.best_cost:
        state.best_cost = state.cost
        for at in range(state.moves):
            saved = state.moved[at]
            state.best_place[2 * saved], state.best_place[2 * saved + 1] = (
                state.place[2 * saved],
                state.place[2 * saved + 1],
            )
            state.has_moved[saved] = False
        state.moves = 0


@kernel
def _sweep(state: _Annealer, moves: int, cooling: float, budget: int) -> int:
    """Move the nodes in turn. Return how many of the moves are left."""
    while moves and state.work < budget and state.crowded * 8 < len(state.moved):
        _move(state, state.node)
        state.node = state.node + 1 if state.node + 1 < len(state.moved) else 0
        state.temperature -= cooling
        moves -= 1
    return moves


def _zone_bits(calculus: Calculus) -> Array:
    """The zones of each base relation. A point is the start of an interval whose end is of no account."""
    assert calculus.signs is not None
    zone = (calculus.signs + 1).sum(axis=2)
    if zone.shape[1] == 2:
        return np.asarray(1 << 5 * zone[:, 0] + zone[:, 1])
    return np.asarray(np.take([31, 31 << 5, 2**25 - 2**10], zone[:, 0]))


def _spread_out(state: _Annealer, order: Array) -> None:
    """Give the points evenly spaced coordinates in the same order."""
    ranks = np.unique(order, return_inverse=True)[1].ravel()
    state.place = (_SPAN // 2 + ranks * (_SPAN // len(ranks))).astype(np.int32)
    state.moved[:], state.has_moved[:] = np.arange(len(state.moved)), True
    state.moves, state.crowded = len(state.moved), 0


class Annealer:
    """Scores are 16-bit where that is exact, and rounded to 32 bits otherwise. Costs offered are exact."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self._problem = problem
        soft = problem.weight[problem.weight > 0]
        unit = max(int(np.gcd.reduce(soft)), int(soft.max(initial=1)) >> 12, 1)
        weight = _UNIT * -(-problem.weight // unit)
        self._typical = float(np.median(weight[weight > 0])) if len(soft) else 1.0
        self._lightest = float(weight[weight > 0].min()) if len(soft) else 1.0
        start, arcs = group_by(np.concatenate((problem.source, problem.target)), problem.size)
        # A hard link outweighs all the soft ones that a move can score.
        self._weight = np.where(problem.hard, min(int(weight.sum()), int(weight.max()) * _SAMPLE) + 1, weight)
        self._weight = np.minimum(self._weight, 2**22)
        kind = np.int16 if tuning.MAX_URGENCY * self._weight.max() * _SAMPLE < 2**15 else np.int32
        labels = np.concatenate((problem.label, converse_of(problem.algebra, problem.label)))[arcs]
        bases = _zone_bits(problem.calculus)
        lanes = 64 // np.dtype(kind).itemsize
        self._state = _Annealer(
            lanes=lanes,
            rng=seeded_rng(seed),
            start=start,
            other=np.concatenate((problem.target, problem.source))[arcs].astype(np.uint32),
            zones=((labels >> np.arange(len(bases)) & 1) @ bases).astype(np.int32),
            weight=np.tile(self._weight, 2)[arcs].astype(np.int32),
            urgency=np.tile(self._weight, 2)[arcs].astype(np.int32),
            max_urgency=tuning.MAX_URGENCY,
            twin=np.argsort(arcs)[(arcs + len(problem)) % len(arcs)].astype(np.uint32),
            place=np.zeros(2 * problem.size, np.int32),
            best_place=np.zeros(2 * problem.size, np.int32),
            moved=zeros(problem.size),
            has_moved=np.zeros(problem.size, np.bool_),
            cost=0,
            best_cost=0,
            arcs=np.zeros(_SAMPLE, np.uint32),
            points=np.zeros(2 * _SAMPLE + 16, np.int32),
            ranked=np.zeros(2 * _SAMPLE + 16, np.int32),
            distinct=np.zeros(2 * _SAMPLE + 16, np.int32),
            slot=np.zeros(2 * _SAMPLE + 16, np.int32),
            count=np.arange(_SIDE, dtype=kind),
            changes=np.zeros(_SIDE * lanes, kind),
            scores=np.zeros(_SIDE * _SIDE, kind),
            fits=zeros(_SIDE * _SIDE // lanes),
        )

    def start_from(self, timeline: Array) -> None:
        state, problem = self._state, self._problem
        _spread_out(state, timeline if timeline.shape[1] == 2 else 2 * timeline + np.arange(2))
        state.cost = int(self._weight[problem.broken(relations_in(problem, timeline))].sum())
        state.best_cost = state.cost + 1

    def cool(self, sweeps: int, schedule: _Schedule, best: Incumbent[Refinement]) -> Task[None]:
        state, problem = self._state, self._problem
        assert problem.calculus.signs is not None
        moves, offered = sweeps * problem.size, state.best_cost
        state.memory, state.urgency[:] = schedule.memory, state.weight
        hot, cold = schedule.hot * self._typical, schedule.cold * self._lightest
        state.temperature, cooling = hot, (hot - cold) / moves
        while moves:
            # On a large network, offering a timeline takes as long as a fair part of a sweep.
            moves = _sweep(state, moves, cooling, min(max(SLICE // 2, 400 * len(problem)), 10 * SLICE))
            if state.crowded * 8 >= problem.size:
                _spread_out(state, state.place)
            if state.best_cost < offered:
                offered = state.best_cost
                timeline = state.best_place.reshape(-1, 2)[:, : problem.calculus.signs.shape[1]]
                problem.offer(relations_in(problem, timeline.astype(np.int64)), best)
            yield take_work(state) + 20_000


def _schedule(size: int, loss: float, turn: int) -> _Schedule:
    """`loss` is the part of the weight that the best repair drops. The less, the more reweighing pays."""
    if size > tuning.LARGE_NODES:
        # A large network is never at its best everywhere at once, unless it ends really cold.
        cold = tuning.LARGE_COLD * (tuning.LARGE_NODES / size) ** tuning.LARGE_COLD_POWER
        return _Schedule(tuning.LARGE_HOT, cold, 0)
    if turn % 2 == 0 and loss < tuning.LIGHT_LOSS:
        return _Schedule(tuning.LIGHT_HOT, tuning.LIGHT_COLD, tuning.LIGHT_MEMORY)
    if turn % 2 == 0 and loss >= tuning.HEAVY_LOSS:
        return _Schedule(tuning.HEAVY_HOT, tuning.HEAVY_COLD, 0)
    return _Schedule(tuning.MEDIUM_HOT, tuning.MEDIUM_COLD, tuning.MEDIUM_MEMORY)


def anneal_timeline(problem: Problem, best: Incumbent[Refinement], seed: int) -> Task[None]:
    """Cool again and again, each time more slowly, so that no schedule depends on the time limit."""
    annealer, sweeps = Annealer(problem, seed), tuning.TIMELINE_SWEEPS
    annealer.start_from(timeline_of(problem, problem.identity() if best.solution is None else best.solution))
    growth = tuning.LARGE_GROWTH if problem.size > tuning.LARGE_NODES else tuning.TIMELINE_GROWTH
    for turn in itertools.count():
        yield from annealer.cool(sweeps, _schedule(problem.size, best.upper / problem.ceiling, turn), best)
        sweeps += int(sweeps * growth)

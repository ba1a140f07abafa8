"""Annealing over scenarios, for calculi that have no end points.

The state is a base relation for every pair, closed under composition. A move lifts one node out and
relates it again to its neighbours, greedily and in random order, and then to all other nodes.
"""

import numpy as np

from unknot.core.arrays import Array, group_by, zeros
from unknot.core.clock import SLICE, Task
from unknot.core.incumbent import Incumbent
from unknot.jit.compiler import helper, inline, kernel, signed
from unknot.jit.rng import Rng, below, exponential, seeded_rng
from unknot.jit.simd import count_bits, first_bit
from unknot.jit.state import Constant, State, take_work
from unknot.qualitative import tuning
from unknot.qualitative.calculi.planes import PLANE, converse_of, to_planes
from unknot.qualitative.problem import Problem, Refinement

# A move takes time quadratic in the nodes, so larger blocks are left to the other engines.
MAX_NODES = 400


class _Scenario(State):
    planes: Constant
    rng: Rng
    composition: Array  # [base, base, plane]
    converse: Array  # [base]
    universal: Array
    start: Array
    other: Array  # [arc]
    label: Array  # [arc, plane]
    weight: Array  # float[arc]
    base: Array  # [node, node]
    best_base: Array
    cost: float
    best_cost: float
    allowed: Array  # [node, plane]: how the lifted node may still relate to it
    row: Array  # [node] the relation chosen, or -1
    arcs: Array
    redrawn: int  # a move draws fewer than this many links afresh
    temperature: float = 0.0
    work: int = 0


@inline
def _has(masks: Array, row: int, base: int) -> bool:
    return bool(masks[row, base // PLANE] >> base % PLANE & 1)


@helper
def _choose(state: _Scenario, node: int, other: int, arc: int, loyal: bool) -> int:
    """An allowed base within the arc's label, if there is an arc; the old one, if `loyal`. Otherwise -1."""
    old, count = state.base[node, other], 0
    if loyal and _has(state.allowed, other, old) and (arc < 0 or _has(state.label, arc, old)):
        return int(old)
    for plane in range(state.planes):
        count += count_bits(state.allowed[other, plane] & (state.label[arc, plane] if arc >= 0 else -1))
    wanted = below(state.rng, count)
    for plane in range(state.planes):
        mask = state.allowed[other, plane] & (state.label[arc, plane] if arc >= 0 else -1)
        while mask:
            if wanted == 0:
                return plane * PLANE + first_bit(mask)
            wanted, mask = wanted - 1, mask & (mask - 1)
    return -1


@inline
def _relate(state: _Scenario, other: int, base: int) -> None:
    state.row[other] = base
    for third in range(len(state.row)):
        for plane in range(state.planes):
            state.allowed[third, plane] &= state.composition[base, state.base[other, third], plane]
    state.work += 20 + len(state.row) * state.planes


@helper
def _move(state: _Scenario, node: int) -> None:
    first, degree = state.start[node], state.start[node + 1] - state.start[node]
    for other in range(len(state.row)):
        state.row[other] = -1
        for plane in range(state.planes):
            state.allowed[other, plane] = state.universal[plane]
    leeway = state.temperature * exponential(state.rng)
    for k in range(degree):
        swap = below(state.rng, k + 1)
        state.arcs[k], state.arcs[swap] = state.arcs[swap], first + k
        if not _has(state.label, first + k, state.base[node, state.other[first + k]]):
            leeway += state.weight[first + k]
    state.work += 50 + 10 * degree
    loyal = below(state.rng, state.redrawn)
    for k in range(degree):
        arc = state.arcs[k]
        other = state.other[arc]
        base = _choose(state, node, other, arc, k >= loyal) if state.row[other] < 0 else -1
        if base >= 0:
            _relate(state, other, base)
        if state.row[other] < 0 or not _has(state.label, arc, state.row[other]):
            leeway -= state.weight[arc]
            if leeway < 0:
                return
    shift = below(state.rng, len(state.row))
    for k in range(len(state.row)):
        other = (k + shift) % len(state.row)
        if other != node and state.row[other] < 0:
            base = _choose(state, node, other, signed(-1), loyal > 0)
            if base < 0:
                return
            _relate(state, other, base)
    for arc in range(first, first + degree):
        was = _has(state.label, arc, state.base[node, state.other[arc]])
        state.cost += state.weight[arc] * (
            int(was) - int(_has(state.label, arc, state.row[state.other[arc]]))
        )
    for other in range(len(state.row)):
        if other != node:
            state.base[node, other], state.base[other, node] = (
                state.row[other],
                state.converse[state.row[other]],
            )


@kernel
def _sweep(state: _Scenario, moves: int, cooling: float, budget: int) -> int:
    size = len(state.row)
    while moves and state.work < budget:
        _move(state, moves % size)
        state.temperature -= cooling
        moves -= 1
        if state.cost < state.best_cost:
            state.best_cost = state.cost
            for i in range(size):
                for j in range(size):
                    state.best_base[i, j] = state.base[i, j]
    return moves


def anneal_scenario(problem: Problem, best: Incumbent[Refinement], seed: int) -> Task[None]:
    calculus, size = problem.calculus, problem.size
    real = problem.subset(np.flatnonzero((problem.label != problem.algebra.universal).any(axis=1)))
    weight = np.where(real.hard, 4.0 * max(1, real.weight.max(initial=0)), real.weight)
    start, arcs = group_by(np.concatenate((real.source, real.target)), size)
    singletons = to_planes([1 << base for base in range(len(calculus.bases))], calculus)
    state = _Scenario(
        planes=problem.algebra.planes,
        rng=seeded_rng(seed),
        composition=(calculus.composition @ singletons).astype(np.int32),
        converse=np.array(calculus.converses),
        universal=problem.algebra.universal,
        start=start,
        other=np.concatenate((real.target, real.source))[arcs],
        label=np.concatenate((real.label, converse_of(real.algebra, real.label)))[arcs],
        weight=np.tile(weight, 2)[arcs],
        base=np.full((size, size), calculus.identity, np.uint16),
        best_base=np.full((size, size), calculus.identity, np.uint16),
        cost=float(weight[real.broken(real.identity())].sum()),
        best_cost=np.inf,
        allowed=np.zeros((size, problem.algebra.planes), np.int32),
        row=zeros(size),
        arcs=zeros(len(arcs)),
        redrawn=tuning.SCENARIO_REDRAWN,
    )
    typical = float(np.median(weight)) if len(weight) else 0.0
    hot, cold = tuning.SCENARIO_HOT * typical, tuning.SCENARIO_COLD * typical
    sweeps = tuning.SCENARIO_SWEEPS
    while True:
        moves, state.temperature = sweeps * size, hot
        while moves:
            moves = _sweep(state, moves, (hot - cold) / (sweeps * size), SLICE)
            problem.offer(singletons[state.best_base[problem.source, problem.target]], best)
            yield take_work(state) + 30_000
        sweeps += int(sweeps * tuning.SCENARIO_GROWTH)

"""Small problems that between them call every kernel, in every variant that an input can reach.

Numba compiles a kernel again for each type of array and each `Constant` in its states. Each job here
covers one such variant, so that processes can share the jobs without compiling the same thing twice.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations

import numpy as np

from unknot.api.entailment import reduce
from unknot.api.qualitative import infer, repair
from unknot.api.weighted import solve
from unknot.experiments.random_networks import random_network, random_timeline
from unknot.formats.document import ReadOptions
from unknot.formats.reading import read_document
from unknot.formats.source import Source
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.calculi.planes import PLANE
from unknot.qualitative.consistency.order_solver.solver import MAX_POINTS
from unknot.qualitative.model.network import Network
from unknot.weighted.model.cost_network import CostNetwork

# Seconds for a run that would not end soon. Compiling does not use them up.
_BRIEFLY = 0.3
_FILES = {"a.wcsp": b"a 1 2 1 9\n2\n1 0 0 1\n0 1\n", "a.wcnf": b"1 1 0\n"}
# The domain sizes and the largest cost of a model for each layout of branch and bound's vectors:
# 8 or 16 lanes, domains that fit one vector or do not, and 32 or 64 bits.
_LAYOUTS = [(4, 100), (12, 100), (16, 100), (20, 100), (4, 10**9), (12, 10**9)]


def _random_model(sizes: list[int], pairs: Iterable[tuple[int, int]], max_cost: int) -> CostNetwork:
    """Beside a table on each of the pairs, it has a wider one and a sparse one."""
    rng, model = np.random.default_rng(0), CostNetwork()
    for size in sizes:
        model.add_variable(None, size)
    for scope in (*pairs, (0, 1, 2)):
        model.add_cost(scope, rng.integers(max_cost, size=[sizes[variable] for variable in scope]))
    model.add_cost(range(8), {(0,) * 8: max_cost})
    return model


def _branch_and_bound(domain: int, max_cost: int) -> None:
    """Presolve leaves a clique whole. The last variable has only small neighbours, for dual ascent."""
    sizes = [2] * 8 + [domain] * 13
    last = len(sizes) - 1
    pairs = [*combinations(range(last), 2), *((small, last) for small in range(8))]
    solve(_random_model(sizes, pairs, max_cost), method="search", time_limit=_BRIEFLY)


def _other_weighted_engines() -> None:
    for name, data in _FILES.items():
        read_document(Source(name, data), ReadOptions())
    model = _random_model([4] * 9, combinations(range(9), 2), 10)
    solve(model, method="decompose", time_limit=_BRIEFLY)
    solve(model, method="ihs", time_limit=_BRIEFLY)


def _core_and_cut_engines() -> None:
    """Five Booleans exclude each other. Nine more form a max-cut problem that cycle cuts do not settle."""
    model = _random_model([2] * 14, [], 100)
    for pair in combinations(range(5, 14), 2):
        model.add_cost(pair, [[100, 0], [0, 100]])
    for variable in range(5):
        model.add_cost([variable], [500, 0])
    for pair in combinations(range(5), 2):
        model.add_cost(pair, {(1, 1): np.inf})
    for method in ("cores", "cuts", "anneal"):
        solve(model, method=method, time_limit=_BRIEFLY)
    model.add_cardinality(range(14), {0: 7})
    solve(model, method="cuts", time_limit=_BRIEFLY)


def _simplex() -> None:
    model = _random_model([4] * 9, combinations(range(9), 2), 10)
    model.add_cardinality(range(9), {0: 2, 1: (1, 3)})
    solve(model, method="simplex", time_limit=_BRIEFLY)


def _cyclic_group(size: int) -> Calculus:
    """It stands for any calculus with this many base relations, built in or a user's."""
    bases = np.arange(size)
    composition = (bases[:, None, None] + bases[:, None]) % size == bases
    return Calculus("cyclic", tuple(map(str, bases)), tuple((-bases % size).tolist()), composition, 0)


def _closure_solver(size: int) -> None:
    calculus = _cyclic_group(size)
    unrelated = Network(calculus)
    for node in "abc":
        unrelated.add_node(node)
    infer(unrelated)
    network = random_network(8, 7, 1, calculus)
    for method in ("search", "anneal"):
        repair(network, method=method, time_limit=_BRIEFLY)


def _order_solver(points: int) -> None:
    repair(random_network(points // 2, 12, 5), method="search", time_limit=_BRIEFLY, effort=0)


def _other_qualitative_engines() -> None:
    repair(random_network(8, 7, 1, "rcc8"), time_limit=_BRIEFLY)
    network = random_timeline(30, corrupted=0.3)[0]
    for arm in ("A1", "B1"):  # exact and greedy hitting sets
        repair(network, method="ihs", arms=arm, time_limit=_BRIEFLY)
    for weights in ([1] * len(network), range(1, len(network) + 1)):  # the annealer's 16 and 32 bits
        network.weights = list(weights)
        repair(network, method="anneal", time_limit=_BRIEFLY, effort=0)


def _entailment() -> None:
    """Each of two equal links implies the other, so one is pushed and popped."""
    network = Network()
    for _ in range(2):
        network.add("a", "before", "b")
    for source, target in ("bc", "ac"):
        network.add(source, "before", target)
    reduce(network)


def _numbers() -> None:
    """The three nodes cannot be apart in any order, so that every engine has something to do."""
    network = Network()
    for node, other in ("ab", "bc", "ca"):
        network.add_bounds(node, earliest=0, latest=7, min_duration=3, weight=1)
        network.add(node, "before|after", other)
    network.add("a", "before", "a", lag=1)
    for method in ("search", "ihs", "anneal"):
        repair(network, method=method, time_limit=_BRIEFLY)
    repair(network, stretch=True)
    infer(network, "a", "b", windows=True)


def jobs() -> list[Callable[[], None]]:
    """The longest come first."""
    return [
        _other_weighted_engines,
        _simplex,
        _core_and_cut_engines,
        _other_qualitative_engines,
        _numbers,
        _entailment,
        *(partial(_branch_and_bound, *layout) for layout in _LAYOUTS),
        *(partial(_closure_solver, size) for size in range(2, PLANE + 1)),
        *(partial(_order_solver, points) for points in range(64, MAX_POINTS + 1, 64)),
    ]

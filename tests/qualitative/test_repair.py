"""`repair`, `check` and `infer` against brute force and Z3."""

import random
import signal
import subprocess
import sys
import time
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.calculi import MODELS
from oracles.scenarios import NODES, Truth, random_network, scenarios

import unknot
from unknot.experiments import random_networks
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.repair import oll_oracle
from unknot.unsat.ihs.loop import ARMS

SEEDS = st.integers(0, 10**6)
WEIGHTS = st.sampled_from([(1,), (0, 1, 2, 5), (2**55 + 1, 2**55 + 2, 3), (0.1, 0.25, 7)])


def least_cost(network):
    truth = Truth(network)
    return min(map(truth.cost, truth.broken_sets))


@pytest.mark.parametrize("name", NODES)
@pytest.mark.parametrize("method", ["auto", "ihs", "search", "maxsat"])
@settings(max_examples=30)
@given(seed=SEEDS, weights=WEIGHTS, hard=st.sampled_from([0, 0.2, 0.6]))
def test_exact_methods_prove_the_optimum(name, method, seed, weights, hard):
    network = random_network(name, seed, weights, hard)
    result, least = unknot.repair(network, method=method, effort=0), least_cost(network)
    expected = ("infeasible", None, None) if least == float("inf") else ("optimal", least, least)
    assert (result.status, result.cost, result.lower_bound) == expected


@pytest.mark.parametrize("name", NODES)
@pytest.mark.parametrize("method", ["auto", "anneal", "polypus", "greedus"])
@settings(max_examples=12)
@given(seed=SEEDS, hard=st.sampled_from([0, 0.3]))
def test_no_dropped_link_could_be_put_back(name, method, seed, hard):
    network = random_network(name, seed, (0, 1, 3), hard)
    limit = 0.05 if method == "anneal" else 30
    result, truth = unknot.repair(network, method=method, time_limit=limit, effort=0), Truth(network)
    if result.cost is None:
        assert result.status == "unknown" or least_cost(network) == float("inf")
        return
    dropped = {repair.index for repair in result.repairs}
    kept = set(range(len(network))) - dropped
    assert result.lower_bound <= least_cost(network) <= result.cost
    assert result.maximal or method == "anneal"
    assert not (result.maximal and any(truth.holds(kept | {link}) for link in dropped))


@pytest.mark.parametrize("arm", ARMS)
def test_every_arm_proves_repairs(arm):
    for seed in range(8):
        network = random_network("allen", seed, (1, 2, 5))
        result = unknot.repair(network, method="ihs", arms=arm, effort=0)
        assert (result.status, result.cost) == ("optimal", least_cost(network))


@pytest.mark.parametrize("name", NODES)
@settings(max_examples=40)
@given(seed=SEEDS)
def test_check_gives_disjoint_minimal_conflicts_shortest_first(name, seed):
    network = random_network(name, seed)
    result, truth = unknot.check(network), Truth(network)
    conflicts = [{link.index for link in conflict} for conflict in result.conflicts]
    assert (result.status == "consistent") == truth.holds(range(len(network))) == (not conflicts)
    assert all(not truth.holds(links) and all(truth.holds(links - {k}) for k in links) for links in conflicts)
    assert all(not a & b and len(a) <= len(b) for a, b in combinations(conflicts, 2))


@pytest.mark.parametrize("name", NODES)
@settings(max_examples=15)
@given(seed=SEEDS)
def test_infer_lists_exactly_the_possible_relations(name, seed):
    network = unknot.repair(random_network(name, seed), effort=0).network
    network = network.relabelled(dict.fromkeys(range(0, len(network), 2), network.calculus.universal), {})
    solutions = scenarios(name)[Truth(network).breaks == 0]
    exact, closed = unknot.infer(network), unknot.infer(network, closure=True)
    assert exact.exact
    for (x, y), relations in exact.relations.items():
        assert set(relations) == {network.calculus.bases[base] for base in solutions[:, int(x), int(y)]}
        assert set(relations) <= set(closed.relations[x, y])


def z3_repairs(network):
    relate, things = MODELS["allen"]
    examples = {relate(x, y): np.sign(np.subtract.outer(x, y)) for x in things for y in things}
    points = {node: z3.Reals(f"s{node} e{node}") for node in network.nodes}
    optimiser = z3.Optimize()
    optimiser.add([start < end for start, end in points.values()])
    for link in network.links:
        pairs = list(product(points[link.source], points[link.target]))
        ways = [
            z3.And([[p == q, p > q, p < q][s] for (p, q), s in zip(pairs, examples[r].flat)])
            for r in link.relations
        ]
        goal = optimiser.add_soft(z3.Or(ways), link.weight)
    assert optimiser.check() == z3.sat
    return goal.value().as_long()


@pytest.mark.parametrize("seed", range(8))
def test_middling_networks_agree_with_z3(seed, monkeypatch):
    network = random_networks.random_network(11, 7, 3.5 + seed % 2, seed=seed)
    network.weights = [random.Random(seed + k).choice((1, 1, 2, 3)) for k in range(len(network))]
    expected = ("optimal", z3_repairs(network))
    for method in ("auto", "ihs", "search"):
        result = unknot.repair(network, method=method, effort=0)
        assert (result.status, result.cost) == expected
    monkeypatch.setattr(oll_oracle, "MAX_POINTS", 0)  # the closure solver, as for larger networks
    result = unknot.repair(network, method="search", effort=0)
    assert (result.status, result.cost) == expected


@pytest.mark.parametrize("seed", range(12))
def test_both_complete_solvers_agree_on_hard_networks_however_they_are_written(seed):
    network, rng = random_networks.random_network(45, 10, 6.5, seed=seed), random.Random(seed)
    shuffled, names = unknot.Network(), [f"n{k}" for k in rng.sample(range(45), 45)]
    for link in rng.sample(network.links, len(network)):
        converse = network.calculus.converse(network.relations[link.index])
        shuffled.add(names[int(link.target)], converse, names[int(link.source)], hard=True)
    verdict = unknot.check(network, conflicts=0).status
    assert unknot.check(shuffled, conflicts=0).status == verdict
    by_end_points = unknot.repair(shuffled, method="search", effort=0).status
    assert by_end_points == {"consistent": "optimal", "inconsistent": "infeasible"}[verdict]


@cache
def four_axes():
    """81 base relations: the point algebra on four axes at once."""
    point = unknot.Network("point").calculus
    mirror = {signs: tuple(point.converses[sign] for sign in signs) for signs in product(range(3), repeat=4)}
    order = sorted(mirror, key=lambda signs: min(signs, mirror[signs]))
    table = np.array(order)
    composition = point.composition[table[:, None, None], table[None, :, None], table[None, None]].all(axis=3)
    converses = tuple(order.index(mirror[signs]) for signs in order)
    return Calculus("axes", tuple(map(str, order)), converses, composition, order.index((2,) * 4))


@pytest.mark.parametrize("seed", range(10))
def test_a_calculus_of_81_base_relations_is_closed_never_consistent(seed):
    calculus = four_axes()
    network = random_networks.random_network(3, 2, 4, calculus, seed)
    for link in random_networks.random_network(3, 2, 40, calculus, seed + 50).links:
        network.add(link.target, link.relations, link.source, weight=2)
    a, b, c = np.nonzero(calculus.composition)
    held = {("0", "1"): a, ("1", "2"): b, ("0", "2"): c}
    held |= {(y, x): np.array(calculus.converses)[base] for (x, y), base in held.items()}
    fails = [
        ~np.isin(np.array(calculus.bases), link.relations)[held[link.source, link.target]]
        for link in network.links
    ]
    least = (np.array(network.weights) @ np.array(fails)).min()
    for method in ("auto", "ihs", "search"):
        result = unknot.repair(network, method=method, effort=0)
        assert (result.status, result.cost, result.lower_bound) == ("closed", least, least)
    assert unknot.check(network).status == ("inconsistent" if least else "closed")


@pytest.mark.parametrize("seed", range(4))
def test_search_over_several_planes_agrees_with_rc2(seed):
    network = random_networks.random_network(5, 4, 3, four_axes(), seed)
    ours, theirs = (unknot.repair(network, method=method, effort=0) for method in ("search", "maxsat"))
    assert ours.cost == ours.lower_bound == theirs.cost == theirs.lower_bound


def test_a_run_that_ends_repeats_and_leaves_its_input_alone():
    network = random_networks.random_network(25, 11, 6.5, seed=3)
    before = network.links
    first, second = (unknot.repair(network, seed=5, effort=0) for _ in range(2))
    assert first.status == "optimal"
    assert (first.repairs, first.solution) == (second.repairs, second.solution)
    assert network.links == before


def test_a_large_sparse_timeline_gets_a_repair_and_a_bound():
    network, corrupted = random_networks.random_timeline(1500, corrupted=0.03, seed=1)
    result = unknot.repair(network, effort=0)
    assert 0 < result.lower_bound <= result.cost <= corrupted


@pytest.mark.parametrize("method", ["auto", "anneal", "ihs", "search", "maxsat", "polypus", "greedus"])
@pytest.mark.parametrize("name", ["allen", "rcc8"])
def test_networks_with_nothing_to_decide(name, method):
    network = unknot.Network(name)
    assert unknot.repair(network, method=method).cost == 0
    assert unknot.check(network).status == "consistent"
    network.add("a", "*", "b")
    network.add("a", [], "a", weight=2)
    network.add_node("alone")
    result = unknot.repair(network, method=method, seed=-1)
    assert (result.status, result.cost) == ("optimal", 2)


def test_many_unequal_weights_do_not_starve_hitting_sets(data):
    network = unknot.read(data.parent / "cases" / "repair" / "probabilities.csv.xz", labels="tbdense")
    result = unknot.repair(network, effort=0)
    assert (result.status, result.cost) == ("optimal", 21.890897787)


INTERRUPTED_RC2 = """
import unknot
from unknot.experiments.random_networks import random_network

def announce(progress):
    if progress.bound:  # only RC2 can have proven one
        print("searching", flush=True)

network = random_network(24, 17, 6.5, seed=1)
result = unknot.repair(network, method="maxsat", time_limit=300, on_progress=announce)
print(result.status, result.interrupted)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_rc2_survives_ctrl_c_from_another_process():
    with subprocess.Popen(
        [sys.executable, "-c", INTERRUPTED_RC2], stdout=subprocess.PIPE, text=True
    ) as child:
        assert child.stdout.readline() == "searching\n"
        time.sleep(0.1)  # to be well inside the search
        child.send_signal(signal.SIGINT)
        assert (child.stdout.readlines()[-1], child.wait()) == ("feasible True\n", 0)

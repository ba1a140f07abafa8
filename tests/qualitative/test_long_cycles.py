"""Long cycles, and the greedy start. The sizes are such that quadratic work would not finish."""

import random

import numpy as np
import pytest
from oracles.scenarios import NODES, Truth
from oracles.scenarios import random_network as tiny_network

import unknot
from unknot.qualitative import tuning
from unknot.qualitative.consistency.point_graph import PointOrder, relations_in
from unknot.qualitative.problem import Problem

# A calculus, the label of one link, and the label of all the others.
RINGS = [
    ("allen", "before", "before"),
    ("allen", "meets", "meets"),
    ("allen", "during", "during|starts"),
    ("allen", "before|after", "equals"),
    ("point", "before", "before|equals"),
    ("rcc8", "NTPP", "TPP|NTPP"),
    ("rcc5", "PP", "PP"),
    ("cardinal", "N", "N|NE"),
]


def ring(size, calculus="allen", first="before", others="before", weight=lambda k: 1, hard=lambda k: False):
    network = unknot.Network(calculus)
    for k in random.Random(0).sample(range(size), size):
        network.add(k, others if k else first, (k + 1) % size, weight=weight(k), hard=hard(k))
    return network


@pytest.mark.parametrize("labels", RINGS)
def test_a_ring_needs_one_repair_and_is_one_conflict(labels):
    network = ring(8000, *labels)
    result = unknot.repair(network)
    assert (result.status, result.cost) == ("optimal", 1)
    (repair,) = result.repairs
    assert (len(repair.conflict), repair.shortest, repair.mark) == (8000, True, "choice")
    checked, measured = unknot.check(network), unknot.measure(network)
    assert (list(map(len, checked.conflicts)), checked.minimal) == ([8000], True)
    assert (measured.conflicts, measured.share, measured.exact) == (1, 1, True)


@pytest.mark.parametrize("labels", RINGS)
def test_the_lightest_soft_link_of_a_ring_goes(labels):
    network = ring(5000, *labels, weight=lambda k: 2 + abs(k - 3000), hard=lambda k: k % 3 == 0)
    result = unknot.repair(network)
    assert (result.status, result.cost) == ("optimal", 3)
    assert len(unknot.repair(network, time_limit=0).repairs) == 1


@pytest.mark.parametrize("method", ["auto", "anneal", "ihs", "search", "maxsat", "polypus", "greedus"])
@pytest.mark.parametrize("labels", [RINGS[0], RINGS[1], RINGS[5]])
def test_the_earliest_stop_changes_one_link_of_a_ring(labels, method):
    assert unknot.repair(ring(500, *labels), method=method, time_limit=0).cost == 1


def test_the_earliest_stop_keeps_labels_that_imply_no_order():
    assert unknot.repair(ring(501, "allen", "meets|met_by", "meets|met_by"), time_limit=0).cost == 1


def test_a_ring_of_hard_links_is_named():
    result = unknot.repair(ring(8000, hard=lambda k: True))
    assert (result.status, list(map(len, result.conflicts)), result.minimal) == ("infeasible", [8000], True)


def test_rings_with_chords_and_a_common_node():
    network, rng = unknot.Network(), random.Random(1)
    for name in "abcde":
        nodes = ["hub", *(f"{name}{k}" for k in range(3000)), "hub"]
        for k in range(len(nodes) - 1):
            network.add(nodes[k], "before", nodes[k + 1])
        for k in rng.choices(range(1, 2980), k=300):
            network.add(nodes[k], "before", nodes[k + rng.randint(2, 19)])
    result = unknot.repair(network, effort=0)
    assert (result.status, result.cost) == ("optimal", 5)
    assert unknot.repair(network, time_limit=0).cost <= 20


@pytest.mark.parametrize("name", ["allen", "point"])
def test_a_greedy_timeline_follows_every_link_that_must_stay(name):
    found = 0
    for seed in range(300):
        network, rng = unknot.Network(name), random.Random(seed)
        for _ in range(25):
            x, y = rng.sample(range(12), 2)
            network.add(x, rng.choice(network.calculus.bases), y)
        problem, may_go = Problem.of(network), np.array([rng.random() < 0.75 for _ in range(25)])
        if (timeline := PointOrder(problem).greedy_timeline(may_go)) is not None:
            found += 1
            assert (np.diff(timeline) > 0).all()
            assert not problem.broken(relations_in(problem, timeline))[~may_go].any()
    assert found > 150


@pytest.mark.parametrize("name", NODES)
def test_testing_one_link_for_a_whole_path_loses_nothing(name, monkeypatch):
    monkeypatch.setattr(tuning, "LONG_CONFLICT", 0)
    for seed in range(40):
        network = tiny_network(name, seed, (1, 2, 5), hard=0.2)
        truth = Truth(network)
        least = min(map(truth.cost, truth.broken_sets))
        assert unknot.repair(network, method="ihs", effort=0).cost == (least if least < np.inf else None)
        for conflict in unknot.check(network).conflicts:
            assert {link.index for link in conflict} in truth.minimal_conflicts()

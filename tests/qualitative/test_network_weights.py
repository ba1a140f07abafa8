"""Weights of every size and kind, against brute force in exact fractions."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from oracles.scenarios import NODES, Truth, random_network

import unknot
from unknot.core.errors import WrongAnswerError
from unknot.qualitative.repair import methods
from unknot.verify.qualitative import verify_repair

EXACT = ["auto", "ihs", "search", "maxsat"]


def exactly(weight):
    return Fraction(repr(weight))


def draw_weights(rng, count):
    """On a log scale, up to a total of 2^62. Some are nearly equal, so that only their last digits decide."""
    top = rng.choice([rng.uniform(0, 62), 62]) - math.log2(count + 1)
    low, kind = rng.choice([0, top, top - 3]), rng.choice(["whole", "whole", "tenths", "floats"])
    weights = [int(2 ** rng.uniform(low, top)) + rng.randrange(4) for _ in range(count)]
    for link in rng.sample(range(count), 0 if kind == "whole" else count // 2):
        weights[link] = rng.randint(1, 9) / 10 if kind == "tenths" else rng.random()
    return weights


def assert_true(result, least):
    """Every claim of a result, given the true least cost."""
    cost = sum(exactly(repair.weight) for repair in result.repairs)
    assert result.cost == (cost if type(result.cost) is int else float(cost))
    slack = Fraction(result.tolerance) if result.status == "optimal" else 0
    assert result.lower_bound - slack <= max(least, float(least))
    assert all(point.bound <= max(least, float(least)) for point in result.history[:-1])
    assert (result.status == "optimal") == (result.lower_bound == result.cost)
    if result.status == "optimal":
        assert cost - least <= result.tolerance


def repair_unless_refused(network, **options):
    try:
        return unknot.repair(network, effort=0, **options)
    except unknot.InputError as error:
        assert "too far apart" in str(error)
        assert any(weight % 1 for weight in network.weights)
        assert sum(network.weights) > 1e15
        return None


@pytest.mark.parametrize("name", NODES)
@pytest.mark.parametrize("method", methods.METHODS)
def test_tiny_networks_with_weights_on_a_log_scale(name, method):
    for seed in range(20 if method in EXACT else 6):
        network = random_network(name, seed, hard=0.1 * (seed % 2))
        network.weights = draw_weights(random.Random(seed), len(network))
        hard = sum(1 << link for link in range(len(network)) if network.hard[link])
        costs = [
            sum(exactly(weight) for link, weight in enumerate(network.weights) if broken >> link & 1)
            for broken in Truth(network).broken_sets.tolist()
            if not broken & hard
        ]
        result = repair_unless_refused(network, method=method, time_limit=0.05 if method == "anneal" else 30)
        if result and costs:
            assert result.status == "optimal" or method not in EXACT
            assert_true(result, min(costs))
        elif result:
            assert result.status == "infeasible"


def lightest_feedback(network):
    """For `before` links: the best order of the nodes, by dynamic programming over subsets."""
    size, best = len(network.nodes), {0: Fraction()}
    links = list(zip(network.sources, network.targets, map(exactly, network.weights)))
    leaving = [[(y, weight) for x, y, weight in links if x == node] for node in range(size)]
    for placed in range(1, 1 << size):
        best[placed] = min(
            best[placed ^ 1 << last] + sum(weight for y, weight in leaving[last] if placed >> y & 1)
            for last in range(size)
            if placed >> last & 1
        )
    return best[(1 << size) - 1]


@pytest.mark.parametrize("method", methods.METHODS)
@pytest.mark.parametrize(("name", "label"), [("allen", "before"), ("point", "before"), ("rcc5", "PP")])
def test_tournaments_reach_the_engines_with_weights_on_a_log_scale(name, label, method, monkeypatch):
    engine, reached = methods.METHODS[method], set()

    def watched(block):
        reached.add(seed)
        yield from engine(block)

    monkeypatch.setitem(methods.METHODS, method, watched)
    for seed in range(8):
        network, rng = unknot.Network(name), random.Random(seed)
        pairs = [rng.sample((x, y), 2) for x in range(10) for y in range(x)]
        for (x, y), weight in zip(pairs, draw_weights(rng, len(pairs))):
            network.add(x, label, y, weight=weight)
        result = repair_unless_refused(network, method=method, time_limit=0.05 if method == "anneal" else 30)
        if result:
            assert result.status == "optimal" or method not in EXACT
            assert_true(result, lightest_feedback(network))
    assert len(reached) >= 3


def triangles(*weights):
    network = unknot.Network()
    for link, weight in enumerate(weights):
        network.add(link, "before", link - link % 3 + (link + 1) % 3, weight=weight)
    return network


@pytest.mark.parametrize("method", EXACT)
@pytest.mark.parametrize("large", [1e15, 1e17, 1e18, np.int64(4 * 10**18), np.float64(1e18)])
def test_fractions_count_beside_a_large_weight(large, method):
    for weights in ((0.4, 0.1, large), (0.1, large, 0.4)):
        result = unknot.repair(triangles(*weights), method=method)
        assert (result.status, result.cost, result.tolerance) == ("optimal", 0.1, 0)
        assert [(one.weight, one.mark) for one in result.repairs] == [(0.1, "forced")]
        assert unknot.infer(triangles(*weights)).repair_cost == 0.1


def test_close_floats_are_told_apart_beside_a_large_weight():
    result = unknot.repair(triangles(1 / 3 + 1e-9, 1 / 3, 1e12))
    assert (result.status, result.cost) == ("optimal", 1 / 3)
    assert 0 < result.tolerance < 1e-12


def test_a_bound_stays_true_where_rounding_raises_the_weights():
    network = triangles(2 / 3, 5, 5, 2 / 3, 5, 5)
    optimum, least = unknot.repair(network), 2 * exactly(2 / 3)
    assert optimum.status == "optimal" and optimum.tolerance > 0
    assert optimum.history[-1][1:] == (optimum.cost, optimum.cost)
    assert 0 < max(Fraction(point.bound) for point in optimum.history[:-1]) <= least
    # Only search can tell that these two links conflict, and annealing does not search.
    network.add("x", "before|after", "y")
    network.add("x", "meets|met_by", "y")
    unproven = unknot.repair(network, method="anneal", time_limit=0.2, effort=0)
    assert unproven.status == "feasible" and Fraction(unproven.lower_bound) <= least


def test_weights_that_cannot_be_added_up_are_named():
    with pytest.raises(unknot.InputError, match=r"0\.4 and 1000000000000000000 are too far apart"):
        unknot.repair(triangles(1e18, 1e18, 1e18, 0.4, 0.1, 0.3))
    with pytest.raises(unknot.InputError, match=f"the largest is {2**62 - 5}"):
        unknot.repair(triangles(np.int64(2**62 - 5), np.int64(2**62 - 6), np.uint64(2**61)))


def test_the_recheck_notices_a_wrong_fraction_beside_a_large_weight():
    network = triangles(0.4, 0.1, 1e18)
    record = unknot.repair(network).to_dict()
    verify_repair(network, record)
    with pytest.raises(WrongAnswerError, match=r"cost 0\.1, not"):
        verify_repair(network, record | {"cost": 0})


@pytest.mark.parametrize(
    ("weight", "factor", "scaled", "lost"),
    [
        (0.1, 3, 0.3, 0.9),
        (1e-15, 1, 1e-15, 3e-15),
        (3e-14, 0.1, 3e-15, 9e-15),
        (2**55 + 1, 1.0, 2**55 + 1, 3 * 2**55 + 3),
        (2**55 + 2, 0.5, 2**54 + 1, 3 * 2**54 + 3),
    ],
)
def test_merged_weights_and_their_losses_are_exact(weight, factor, scaled, lost):
    pool = unknot.merge([triangles(*[weight] * 9)], [factor], ["one"])
    assert pool.weights == [scaled] * 9
    assert unknot.repair(pool, effort=0).losses == {"one": (9, 3, lost)}


def test_a_number_and_its_text_name_one_node():
    network = unknot.Network()
    network.add_node(1)
    network.add(1, "before", "2")
    assert (network.add_node(2), network.nodes) == (1, ["1", "2"])

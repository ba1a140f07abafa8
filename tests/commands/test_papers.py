"""The papers' formulas on worked numbers, and their experiments in small."""

import math
from itertools import pairwise

import numpy as np
import pytest

import unknot
from unknot.core.clock import finish
from unknot.core.incumbent import Incumbent
from unknot.experiments import ihs_paper, polypus_paper, random_costs
from unknot.experiments.random_networks import random_network
from unknot.experiments.summaries import interval
from unknot.portfolio.policies import Contextual, Moss, Roulette, Ucb1
from unknot.qualitative.problem import Problem
from unknot.qualitative.repair.polypus import NetworkSize, Settings, greedus, polypus
from unknot.qualitative.repair.polypus_arms import fewest_parts, local_models, orderings
from unknot.unsat.ihs.loop import reward_of
from unknot.unsat.ihs.oracle import Levels


def taught(policy, *pulls):
    for arm, reward in pulls:
        policy.learn(arm, reward)
    return policy


def test_ucb1():
    policy = taught(Ucb1(3), (0, 1.0), (0, 0.5), (1, 0.2))
    assert policy.mean == [0.75, 0.2, 0.0]
    assert policy.bonus(2) == pytest.approx(math.sqrt(2 * math.log(4) / 3))
    assert policy.choose() == 0  # 1.711 against 1.377 and 1.665
    assert taught(policy, (0, 0.0)).choose() == 2
    assert Ucb1(3).choose() == 0


def test_moss():
    policy = taught(Moss(2), *[(0, 0.9)] * 8, (1, 0.0))
    assert policy.bonus(8) == 0  # x = max(1, 10 / 17)
    assert policy.bonus(1) == pytest.approx(math.sqrt(4 / 2 * math.log(10 / 3)))
    assert policy.choose() == 1


def test_the_wheel_tries_each_arm_and_then_follows_mean_rewards_above_a_floor():
    wheel, first = Roulette(3), []
    for reward in (30, 10, 0):
        first.append(wheel.choose())
        wheel.learn(first[-1], reward)
    assert first == [0, 1, 2]
    assert wheel.probabilities() == pytest.approx([0.725, 0.255, 0.02])
    assert np.bincount([wheel.choose() for _ in range(4000)]) / 4000 == pytest.approx(
        [0.725, 0.255, 0.02], abs=0.02
    )


def test_the_contextual_bandit_learns_which_arm_suits_which_context():
    policy = Contextual(2)
    for trial in range(200):
        arm = policy.choose([trial % 2])
        policy.learn(arm, float(arm == trial % 2))
    assert [policy.choose([0]), policy.choose([1])] == [0, 1]


def test_the_reward_of_hitting_sets():
    levels = Levels(np.array([0, 3, 5]), np.array([0, 2, 7, 0, 4]))
    # h = (2, 0). The core "the first at 7" is the vector (2, 4), and "that or the second at 4" is h.
    assert reward_of(levels, np.array([1, 3]), [np.array([2]), np.array([2, 4])]) == 2 + (6 - 2) + (2 - 2)


def triangle():
    network = unknot.Network()
    network.add("x", "before", "y")
    network.add("y", "before|meets", "z")
    network.add("x", "before|after|during", "z")
    return Problem.of(network)


def test_the_rewards_of_polypus():
    problem = triangle()
    refined = problem.label.copy()
    refined[2] = refined[0]
    assert NetworkSize(problem, "size").reward(problem.label, refined) == (3 + 2 * 4) / (3 + 2 * 6)
    # before and after weigh 3, meets 2, during 4 and its converse 3, and equals 1.
    assert NetworkSize(problem, "weight").reward(problem.label, refined) == (3 + 6 + 10 + 6) / (
        3 + 6 + 10 + 19
    )


def test_the_arms_of_polypus():
    problem = triangle()
    models = finish(local_models(problem))
    # x before z has both ways round y, and x after or during z has none.
    assert models[2].tolist() == [2] + [0] * 12
    assert models[1, [0, 2]].tolist() == [1, 1]
    orders = {arm: order.tolist() for arm, order in finish(orderings(problem)).items()}
    assert orders == {
        "max": [0, 2, 1],
        "avg": [0, 1, 2],
        "sum": [0, 1, 2],
        "weight": [2, 1, 0],
        "card-weight": [2, 1, 0],
    }
    assert fewest_parts(problem.calculus)[problem.label[:, 0]].tolist() == [1, 1, 3]


def test_every_link_is_one_trial_of_every_epoch_and_the_best_epoch_wins():
    problem = Problem.of(random_network(15, 10, 4, seed=1))
    settings, best = Settings(epochs=3), Incumbent(problem.ceiling)
    finish(polypus(problem, best, settings, 0))
    assert [len(epoch.arms) for epoch in settings.log] == [75] * 3
    assert best.upper == min(epoch.cost for epoch in settings.log)
    alone, each = Settings(epochs=1, arms=["avg"]), Settings()
    finish(polypus(problem, best, alone, 0))
    finish(greedus(problem, best, each))
    assert alone.log[0].cost == each.log[1].cost


def test_the_generators_follow_their_models():
    network = random_network(200, 10, 6.5, seed=1)
    assert len({frozenset((link.source, link.target)) for link in network.links}) == 1000
    assert np.mean([len(link.relations) for link in network.links]) == pytest.approx(6.5, abs=0.2)
    for name, functions in (("Random-25-5-50-20-7", 50), ("Scale-free-4-25-5-20-7", 4 * 21)):
        tables = random_costs.of_class(name, 3).packed().tables
        assert len({frozenset(pair) for pair in tables.scope.reshape(-1, 2).tolist()}) == functions
        assert ((tables.costs.reshape(functions, 25) > 0).sum(axis=1) == 20).all()
        assert set(tables.costs) == set(range(8))


def test_confidence_intervals():
    assert interval([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]) == pytest.approx((5.5, 2.166), abs=0.005)


def test_reproduce_polypus_draws_its_table_and_figures(monkeypatch):
    monkeypatch.setattr(
        polypus_paper, "random_network", lambda _, d, size, seed: random_network(8, d / 3, 3, seed=seed)
    )
    study = polypus_paper.Study(False, 2, 5, 0)
    runs = [job() for job in study.jobs]
    for _, curves in runs:
        assert all(curves["rc2"].repairs[0] <= curve.repairs[-1] for curve in curves.values())
        assert all(a >= b for a, b in pairwise(curves["ucb1 weight"].repairs))
    assert "21.97 in 5.93 s" in study.summary(runs)
    assert [figure[1:4] for figure in study.figures(runs).values()] == [b"PNG"] * 4


def test_reproduce_ihs_counts_timeouts_as_the_limit(cli, tmp_path):
    run = ihs_paper.run_instance("Random-30-8-100-32-150", 0, 0.01)
    assert "A2" in run.timeouts
    assert run.seconds["A2"] == 0.01
    done = cli("reproduce", "ihs", "--instances", 2, "-t", 0.01, "-o", "out")
    assert "shrunk" in done.stdout
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "summary.txt",
        "bounds.png",
        "arm-probabilities.png",
    }

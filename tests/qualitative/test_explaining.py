"""Every exact claim of an explanation, against brute force."""

import math
import random
import time
from itertools import combinations

import numpy as np
import pytest
from oracles.scenarios import NODES, Truth, random_network, scenarios

import unknot
from unknot.qualitative import tuning
from unknot.qualitative.calculi.distance import nearest_first

each_calculus = pytest.mark.parametrize("calculus", NODES)
WEIGHTS = [(1,), (1, 2, 3), (0, 1, 2), (0.1, 0.2, 0.3), (2**56, 2**56 + 1)]


def cases(calculus, count):
    for seed in range(count):
        network = random_network(calculus, seed, WEIGHTS[seed % len(WEIGHTS)], hard=0.15 * (seed % 2))
        yield network, Truth(network)


def bits(links):
    return sum(1 << link.index for link in links)


@each_calculus
def test_marks_and_alternatives_are_those_of_all_optimal_repairs(calculus):
    marks = set()
    for network, truth in cases(calculus, 60):
        result, optimal = unknot.repair(network, alternatives=500, effort=20), truth.optimal_sets()
        if not optimal:
            (conflict,) = [{link.index for link in links} for links in result.conflicts]
            assert result.status == "infeasible" and result.minimal
            assert all(network.hard[link] for link in conflict) and conflict in truth.minimal_conflicts()
            continue
        needed = [
            one for one in optimal if not any(other != one and other & one == other for other in optimal)
        ]
        assert sorted(map(bits, [result.repairs, *result.alternatives])) == needed
        assert result.no_more_alternatives
        for repair in unknot.repair(network, effort=20).repairs:
            assert repair.mark == ("forced" if all(one >> repair.index & 1 for one in optimal) else "choice")
            marks.add(repair.mark)
        if len(needed) > 2:
            few = unknot.repair(network, alternatives=1)
            assert len(few.alternatives) == 1 and not few.no_more_alternatives
    assert marks == {"forced", "choice"}


@each_calculus
def test_each_repair_has_a_shortest_conflict_with_kept_links(calculus):
    for network, truth in cases(calculus, 150):
        result = unknot.repair(network, effort=20)
        changed, conflicts = {repair.index for repair in result.repairs}, truth.minimal_conflicts()
        for repair in result.repairs:
            own = [conflict for conflict in conflicts if conflict & changed == {repair.index}]
            assert repair.shortest and repair.conflict[0].index == repair.index
            assert {link.index for link in repair.conflict} in own
            assert len(repair.conflict) == min(map(len, own))


def test_a_conflict_that_is_no_cycle_can_be_the_shortest():
    network = unknot.Network("point")
    for x, y in zip("abcdefg", "bcdefgh"):
        network.add(x, "<", y, hard=True)
    for x, relation, y in [
        ("a", "<|=", "u"),
        ("a", "<|=", "v"),
        ("u", "<|=", "h"),
        ("v", "<|=", "h"),
        ("u", "<|>", "v"),
    ]:
        network.add(x, relation, y, hard=True)
    network.add("a", "=", "h")
    (repair,) = unknot.repair(network).repairs
    assert repair.shortest and sorted(link.index for link in repair.conflict) == [7, 8, 9, 10, 11, 12]


@each_calculus
def test_the_first_repair_takes_the_nearest_relation_that_can_hold(calculus):
    for network, truth in cases(calculus, 40):
        result = unknot.repair(network)
        for repair in [one for one in result.repairs if one.source != one.target][:1]:
            held = truth.scenarios[
                truth.breaks == bits(result.repairs), int(repair.source), int(repair.target)
            ]
            possible = [1 << base for base in np.unique(held).tolist()]
            nearest = nearest_first(network.calculus, network.relations[repair.index], possible)[0]
            assert network.calculus.names(nearest) == (repair.now,)


@pytest.mark.parametrize(
    ("calculus", "old", "new"),
    [
        ("allen", "before", "meets"),
        ("point", "after", "equals"),
        ("rcc8", "NTPP", "TPP"),
        ("rcc8", "DC", "EC"),
    ],
)
def test_the_nearest_relation_is_a_conceptual_neighbour(calculus, old, new):
    network = unknot.Network(calculus)
    network.add("a", old, "b")
    network.add("a", [name for name in network.calculus.bases if name != old], "b", hard=True)
    assert [repair.now for repair in unknot.repair(network).repairs] == [new]


@each_calculus
def test_measures_count_every_minimal_conflict(calculus):
    for network, truth in cases(calculus, 25):
        result, conflicts = unknot.measure(network, effort=20), truth.minimal_conflicts()
        blame = {k: sum(1 / len(c) for c in conflicts if k in c) for k in set().union(*conflicts)}
        assert result.exact and result.conflicts == len(conflicts)
        assert result.status == ("inconsistent" if conflicts else "consistent")
        assert {link.index: value for link, value in result.blame} == pytest.approx(blame)
        assert result.share == len(blame) / len(network)
        assert [result.cost] == [truth.cost(one) for one in truth.optimal_sets()[:1]] or result.cost is None


@each_calculus
def test_split_places_each_link_once_in_a_consistent_part(calculus):
    for network, truth in cases(calculus, 20):
        result = unknot.split(network)
        parts = [[int(link.id) - 1 for link in part.links] for part in result.parts]
        assert all(map(truth.holds, parts))
        assert not any(truth.holds([link.index]) for link in result.unplaced)
        placed = [link for part in parts for link in part]
        assert sorted(placed + [link.index for link in result.unplaced]) == list(range(len(network)))
        assert len(parts[0]) == len(network) - min(int(one).bit_count() for one in truth.broken_sets)


@each_calculus
@pytest.mark.parametrize("listed", [0, 200])
def test_inference_gives_what_some_optimal_repair_allows(calculus, listed, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_LISTED_REPAIRS", listed)
    for network, truth in cases(calculus, 15):
        allowed = [0] if truth.holds(range(len(network))) else truth.optimal_sets()
        result, best = unknot.infer(network), truth.scenarios[np.isin(truth.breaks, allowed)]
        expected = {
            (str(x), str(y)): tuple(network.calculus.bases[base] for base in np.unique(best[:, x, y]))
            for x, y in combinations(range(len(network.nodes)), 2)
        }
        assert result.exact and result.relations == (expected if len(best) else {})


@each_calculus
def test_probabilities_give_the_most_probable_consistent_labelling(calculus):
    for seed in range(12):
        rng, network, worlds = random.Random(seed), unknot.Network(calculus), scenarios(calculus)
        bases, score = network.calculus.bases, np.zeros(len(worlds))
        for x, y in combinations(range(4), 2):
            odds = np.array([rng.choice((0, 1, 1, 2, 5, 30)) + (name == bases[0]) for name in bases])
            network.add_probabilities(str(x), dict(zip(bases, odds / odds.sum())), str(y))
            with np.errstate(divide="ignore"):
                score += np.log(odds / odds.sum())[worlds[:, x, y]]
        result = unknot.repair(network)
        assert result.status == "optimal" and result.log_probability == pytest.approx(score.max())
        likeliest = sum(math.log(pair.likeliest.probability) for pair in result.labelling)
        assert result.cost == pytest.approx(likeliest - score.max(), abs=1e-7)
        assert len(result.network) == 6 and unknot.check(result.network).status == "consistent"


def test_known_starts_and_ends_are_the_solution():
    rng, network = random.Random(0), unknot.Network()
    spans = {str(node): sorted(rng.sample(range(40), 2)) for node in range(80)}
    unknot.add_date_facts(network, spans)
    assert len(network) == 160 and all(network.hard)
    placed = unknot.check(network).solution
    assert placed == spans


def test_keep_locks_links_and_leaves_the_input_alone():
    network = unknot.Network()
    for x, y in ("ab", "bc", "ca"):
        network.add(x, "before", y, id=x + y)
    assert [(one.id, one.mark) for one in unknot.repair(network, keep=["ab", "ca"]).repairs] == [
        ("bc", "forced")
    ]
    assert len(unknot.repair(network, keep=["ab", "bc", "ca"]).conflicts[0]) == 3
    assert not any(network.hard)
    with pytest.raises(unknot.InputError, match="no link 'ac'"):
        unknot.repair(network, keep="ac")


def test_ctrl_c_while_explaining_keeps_the_repair(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("unknot.qualitative.explain.driver.marks", interrupt)
    network = unknot.Network()
    network.add("a", "before", "b")
    network.add("b", "before", "a")
    result = unknot.repair(network)
    assert result.interrupted and result.status == "optimal"
    assert [(len(repair.conflict), repair.mark) for repair in result.repairs] == [(2, "undetermined")]


def test_explaining_a_hard_network_stays_within_the_time_limit():
    rng, network = random.Random(0), unknot.Network()
    for x, y in rng.sample(list(combinations(range(30), 2)), 300):
        network.add(x, rng.sample(network.calculus.bases, 6), y)
    unknot.repair(network, time_limit=0.3)
    walls = []
    for _ in range(3):
        started, result = time.perf_counter(), unknot.repair(network, time_limit=0.05)
        walls.append(time.perf_counter() - started)
    assert min(walls) < 0.15
    assert result.status == "feasible" and {repair.mark for repair in result.repairs} == {"undetermined"}

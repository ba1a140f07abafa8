"""The reasoner, `reduce` and `score`, against brute force, and on larger networks against `infer`."""

import csv
import random
from itertools import combinations

import numpy as np
import pytest
from oracles.scenarios import NODES, random_network, scenarios

import unknot
from unknot.experiments.random_networks import random_timeline


def solutions(name, links):
    found, bases = scenarios(name), unknot.Network(name).calculus.bases
    for link in links:
        held = found[:, int(link.source), int(link.target)]
        found = found[np.isin(held, [bases.index(one) for one in link.relations])]
    return found


def possible(name, links):
    found, bases = solutions(name, links), unknot.Network(name).calculus.bases
    pairs = np.ndindex(found.shape[1:])
    return {(str(x), str(y)): {bases[one] for one in np.unique(found[:, x, y])} for x, y in pairs}


def consistent_network(name, seed, **options):
    network, lost = random_network(name, seed, **options), set()
    for link in network.links:
        if not len(
            solutions(name, [one for one in network.links[: link.index + 1] if one.index not in lost])
        ):
            lost.add(link.index)
    return network.without(lost)


@pytest.mark.parametrize("name", NODES)
def test_steps_against_brute_force(name):
    kinds = set()
    for seed in range(25):
        network, rng = random_network(name, seed), random.Random(seed)
        reasoner = unknot.Reasoner(network.without(range(len(network))))
        for link in network.links:
            links = reasoner.network.links
            before, step = possible(name, links), reasoner.add(link.source, link.relations, link.target)
            assert step.accepted == bool(len(solutions(name, [*links, link]))), seed
            kinds.add((step.accepted, step.exact))
            if not step.accepted:
                assert not len(solutions(name, step.conflict)) and step.conflict[0] == step.link
                assert all(
                    len(solutions(name, rest)) for rest in combinations(step.conflict, len(step.conflict) - 1)
                )
            after = possible(name, reasoner.network.links)
            narrowed = {frozenset(pair) for pair in after if after[pair] != before[pair]}
            assert all(after[pair] <= set(names) for pair, names in step.implied.items()), seed
            if step.exact:
                assert all(after[pair] == set(names) for pair, names in step.implied.items()), seed
                assert {*map(frozenset, step.implied)} ^ narrowed <= {frozenset((link.source, link.target))}
            if step.accepted and rng.random() < 0.3:
                assert reasoner.undo() == step.link
                after = before
            x, y = rng.choices(network.nodes, k=2)
            assert set(reasoner.between(x, y)) == after[x, y], seed
            known = {
                y: names
                for (first, y), names in after.items()
                if first == x != y and len(names) < len(network.calculus.bases)
            }
            assert {node: set(names) for node, names in reasoner.around(x).items()} == known, seed
    assert kinds == {(True, True), (True, False), (False, True)}


def test_a_larger_reasoner_agrees_with_infer():
    network, reasoner = random_timeline(60, corrupted=0.2, seed=3)[0], unknot.Reasoner()
    steps = [reasoner.add(link.source, link.relations, link.target) for link in network.links]
    for step in (step for step in steps if not step.accepted):
        conflict = unknot.Network()
        for link in step.conflict:
            conflict.add(link.source, link.relations, link.target)
        assert [len(one) for one in unknot.check(conflict).conflicts] == [len(conflict)]
    for _ in range(20):
        reasoner.undo()
    assert 20 < len(reasoner.network) < len(network) - 20
    assert all(
        reasoner.between(*pair) == names for pair, names in unknot.infer(reasoner.network).relations.items()
    )


def test_a_reasoner_takes_a_scheme_and_refuses_what_it_cannot_do():
    reasoner = unknot.Reasoner("timeml")
    reasoner.add("a", "INCLUDES", "b", id="l1")
    assert reasoner.add("b", "DURING", "c").implied == {("a", "c"): ("contains",)}
    assert [link.label for link in reasoner.add("c", "BEFORE", "a").conflict] == [
        "BEFORE",
        "INCLUDES",
        "DURING",
    ]
    with pytest.raises(unknot.InputError, match="not a label of timeml"):
        reasoner.add("a", "overlaps", "d")
    with pytest.raises(unknot.InputError, match="no node"):
        reasoner.around("d")
    with pytest.raises(unknot.InputError, match="nothing to undo"):
        unknot.Reasoner(reasoner.network).undo()
    network = reasoner.network
    network.add("c", "before", "a")
    with pytest.raises(unknot.InputError, match="contradicts earlier links"):
        unknot.Reasoner(network)


@pytest.mark.parametrize("name", NODES)
def test_reduce_keeps_all_solutions_with_no_link_to_spare(name):
    for seed in range(40):
        network = consistent_network(name, seed, weights=(1, 2), hard=0.3 * (seed % 2))
        result = unknot.reduce(network)
        kept, count = result.network.links, len(solutions(name, network.links))
        hard = [[link for link in links if link.hard] for links in (kept, network.links)]
        assert result.minimal and len(solutions(name, kept)) == count, seed
        assert len(solutions(name, hard[0])) == len(solutions(name, hard[1])), seed
        for link in kept:
            peers = hard[0] if link.hard else kept
            assert len(solutions(name, [one for one in peers if one != link])) > len(
                solutions(name, peers)
            ), seed


def test_reduce_on_a_larger_timeline():
    network = random_timeline(25, corrupted=0, seed=5)[0]
    reduced = unknot.reduce(network).network
    assert len(reduced) < len(network) and unknot.infer(reduced).relations == unknot.infer(network).relations
    for link in reduced.links:
        rest = unknot.infer(reduced.without({link.index}), link.source, link.target)
        assert rest.relations[link.source, link.target] != link.relations


def test_reduce_leaves_contradictions_numbers_and_instants():
    network = unknot.Network()
    for x, relation, y in (("a", "meets", "b"), ("b", "meets", "c"), ("a", "before|meets", "c")):
        network.add(x, relation, y)
    assert [link.index for link in unknot.reduce(network).dropped] == [2]
    network.relations[2] = network.calculus.parse("before")
    network.add_bounds("b", min_duration=0)
    assert (unknot.reduce(network).dropped, unknot.reduce(network).minimal) == ([], False)
    network.add("c", "before", "a")
    assert (unknot.reduce(network).status, unknot.reduce(network).dropped) == ("inconsistent", [])


@pytest.mark.parametrize("name", NODES)
def test_scores_against_brute_force(name):
    def implies(links, link):
        return len(solutions(name, links)) == len(solutions(name, [*links, link]))

    for seed in range(15):
        gold, system = (consistent_network(name, seed + k).links for k in (0, 100))
        counts = []
        for own, other in ((system, gold), (gold, system)):
            needed = [link for link in own if not implies(own[: link.index], link)]
            counts += [sum(implies(other, link) for link in needed), len(needed)]
        result = unknot.score(consistent_network(name, seed), consistent_network(name, seed + 100))
        assert [result.system_matched, result.system_total, result.gold_matched, result.gold_total] == counts


def test_an_inconsistent_annotation_agrees_with_itself_and_implies_nothing_more():
    ring, other = unknot.Network(), unknot.Network()
    for x, y in ("ab", "bc", "ca"):
        ring.add(x, "before", y)
    other.add("a", "equals", "b")
    assert (unknot.score(ring, ring).f1, unknot.score(ring, ring).gold_total) == (1, 3)
    assert (unknot.score(ring, other).f1, unknot.score(ring, other).status) == (0, "inconsistent")


def test_the_official_scores(data):
    expected = list(csv.DictReader((data / "tempeval-scores/expected.csv").read_text().splitlines()))[:10]
    for row in expected:
        gold = unknot.read(next((data / "timeml-meantime").rglob(row["file"])))
        figures = unknot.score(gold, unknot.read(data / "tempeval-scores/system" / row["file"])).figures()
        assert str(figures["gold_consistent"]).lower() == row["gold_consistent"]
        for column in list(row)[2:]:
            assert figures[column] == pytest.approx(float(row[column]), abs=1e-6), (row["file"], column)

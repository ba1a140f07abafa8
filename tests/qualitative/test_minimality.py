"""`infer` trusts closure only where the exact search would give the same."""

import random

import numpy as np
import pytest
from oracles.scenarios import NODES

import unknot
from unknot.qualitative import tuning
from unknot.qualitative.consistency import inference
from unknot.qualitative.consistency.minimality import closure_is_minimal


def near_base_relations(name, seed):
    """Mostly base relations, and the odd label that closure decides but may not make minimal."""
    network, rng = unknot.Network(name), random.Random(seed)
    tractable = np.flatnonzero(network.calculus.tractable)[1:].tolist()
    labels = [1 << base for base in range(len(network.calculus.bases))]
    labels += rng.choices([label for label in tractable if label.bit_count() <= 4], k=seed % 3) * 5
    for _ in range(rng.randint(6, 14)):
        x, y = rng.sample(range(8), 2)
        network.add(x, rng.choice(labels), y)
    return unknot.repair(network, effort=0).network


@pytest.mark.parametrize("name", NODES)
def test_closure_is_trusted_only_where_search_agrees(name, monkeypatch):
    trusted = []

    def watched(calculus, closed):
        trusted.append(closure_is_minimal(calculus, closed))
        return trusted[-1]

    monkeypatch.setattr(tuning, "FEW_PAIRS", 0)
    for seed in range(60):
        network = near_base_relations(name, seed)
        monkeypatch.setattr(inference, "closure_is_minimal", watched)
        quick = unknot.infer(network)
        monkeypatch.setattr(inference, "closure_is_minimal", lambda *_: False)
        assert quick.exact
        assert quick.relations == unknot.infer(network).relations
    assert sum(trusted) >= 20
    assert not all(trusted) or name == "point"


def test_van_beeks_network_is_closed_but_not_minimal(monkeypatch):
    monkeypatch.setattr(tuning, "FEW_PAIRS", 0)
    network = unknot.Network("point")
    for x, y in ("sv", "sw", "vt", "wt"):
        network.add(x, "before|equals", y)
    network.add("v", "before|after", "w")
    assert unknot.infer(network, closure=True).relations["s", "t"] == ("before", "equals")
    assert unknot.infer(network).relations["s", "t"] == ("before",)


def test_all_pairs_of_an_excavation(data):
    network = unknot.read(data / "harris-catalhoyuk" / "bldg-1-5-observations.csv")
    result = unknot.infer(network)
    assert (result.status, result.exact, len(result.relations)) == ("consistent", True, 690 * 689 // 2)
    for pair in random.Random(0).sample(sorted(result.relations), 10):
        assert unknot.infer(network, *pair).relations == {pair: result.relations[pair]}


def test_the_text_leaves_out_unconstrained_pairs_unless_asked(cli):
    table = "source,relation,target\na,before,b\na,before,c\n"
    short = cli("infer", "-", stdin=table).stdout
    assert "a before c" in short and "\n  b " not in short and "--all-pairs" in short
    assert "\n  b before|after|" in cli("infer", "-", "--all-pairs", stdin=table).stdout
    assert "\n  b before|after|" in cli("infer", "-", "b", "c", stdin=table).stdout
    assert len(cli("infer", "-", "--json", stdin=table).records[0]["pairs"]) == 3

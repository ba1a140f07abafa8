"""Networks with numbers against Z3. UNKNOT_SEEDS=2000 runs it for longer."""

import json
import os
from fractions import Fraction
from itertools import combinations

import pytest
from oracles.timelines import RELATIONS, Points, Timeline

import unknot
from unknot.qualitative import tuning
from unknot.report.qualitative import describe_check, describe_inference, describe_repair
from unknot.verify.qualitative import verify_repair

COUNT = int(os.environ.get("UNKNOT_SEEDS", 120))


def indices(links):
    return [link.index for link in links]


def assert_minimal(case, conflict):
    assert not case.can_hold(conflict)
    assert all(case.can_hold(set(conflict) - {link}) for link in conflict)


def test_verdicts_and_conflicts():
    statuses = set()
    for case in map(Timeline, range(COUNT)):
        result = unknot.check(case.network)
        assert (result.status == "consistent") == case.can_hold(range(len(case.facts)))
        assert result.minimal and describe_check(result)
        for conflict in result.conflicts:
            assert_minimal(case, indices(conflict))
        statuses.add(result.status)
    assert statuses == {"consistent", "inconsistent"}


@pytest.mark.parametrize(
    ("method", "size", "scale"),
    [
        ("auto", None, 1),
        ("ihs", 12, 1),
        ("search", 12, 1),
        ("maxsat", None, 1),
        ("auto", 9, Fraction(10**19 + 1, 10**9)),
    ],
)
def test_least_costs(method, size, scale):
    for seed in range(COUNT // (3 if size else 1)):
        case = Timeline(seed, size, scale)
        result, (cost, _) = unknot.repair(case.network, method=method), case.least_cost()
        assert (result.status, result.cost) == ("infeasible" if cost is None else "optimal", cost), seed
        assert describe_repair(result)
        if cost is None:
            assert_minimal(case, indices(result.conflicts[0]))
            continue
        verify_repair(case.network, json.loads(json.dumps(result.to_dict())))
        assert unknot.check(result.network).status == "consistent", seed
        for repair in result.repairs:
            assert set(indices(repair.conflict)) & set(indices(result.repairs)) == {repair.index}
            assert_minimal(case, indices(repair.conflict))


@pytest.mark.parametrize("method", ["anneal", "polypus", "greedus"])
def test_methods_without_a_proof_keep_all_that_fits(method):
    for seed in range(COUNT // 6):
        case = Timeline(seed)
        result, (cost, _) = unknot.repair(case.network, method=method, time_limit=0.2), case.least_cost()
        assert (result.cost is None) == (cost is None) and (cost or 0) <= (result.cost or 0), seed
        kept = set(range(len(case.facts))).difference(indices(result.repairs))
        assert not any(case.can_hold({*kept, one.index}) for one in result.repairs if result.maximal), seed


def test_marks_alternatives_measures_and_parts():
    for seed in range(COUNT // 3):
        case = Timeline(seed, 3)
        links = range(len(case.facts))
        subsets = [set(some) for count in range(len(links) + 1) for some in combinations(links, count)]
        conflicts = []
        for some in subsets:
            if not any(known <= some for known in conflicts) and not case.can_hold(some):
                conflicts.append(some)
        measured = unknot.measure(case.network, effort=20)
        assert measured.exact and measured.conflicts == len(conflicts), seed
        for part in unknot.split(case.network).parts:
            assert unknot.check(part).status == "consistent"
        result = unknot.repair(case.network, alternatives=500, effort=20)
        weights = [fact.weight or float("inf") for fact in case.facts]
        optima = [
            some
            for some in subsets
            if sum(weights[k] for k in some) == result.cost and all(some & one for one in conflicts)
        ]
        found = [result.repairs, *result.alternatives] if result.cost is not None else []
        assert sorted(map(indices, found)) == sorted(map(sorted, optima)), seed
        for repair in result.repairs:
            assert (repair.mark == "forced") == all(repair.index in some for some in optima), seed


@pytest.mark.parametrize("patience", [0, tuning.STRETCH_PATIENCE])
def test_least_stretch(patience, monkeypatch):
    """With no patience, HiGHS finds every flow."""
    monkeypatch.setattr(tuning, "STRETCH_PATIENCE", patience)
    for seed in range(COUNT if patience else COUNT // 20):
        case = Timeline(seed)
        result, (dropped, cost) = unknot.repair(case.network, stretch=True), case.least_stretch()
        assert (result.status, result.cost) == ("infeasible" if cost is None else "optimal", cost), seed
        if cost is not None:
            assert result.dropped_cost == dropped and result.tolerance < 1e-3, seed
            assert unknot.check(result.network).status == "consistent" and describe_repair(result), seed


def test_points():
    for seed in range(COUNT // 3):
        case = Points(seed)
        (cost, optimal), stretched = case.least_cost(), unknot.repair(case.network, stretch=True)
        assert unknot.repair(case.network).cost == cost, seed
        assert stretched.cost == case.least_stretch()[1], seed
        windows = unknot.infer(case.network, windows=True).windows
        assert windows == (None if cost is None else case.windows(optimal)), seed


def test_windows_and_relations():
    for seed in range(COUNT // 2):
        case = Timeline(seed, 2 + seed % 3)
        cost, optimal = case.least_cost()
        if case.can_hold(range(len(case.facts))):
            optimal = [fact.holds() for fact in case.facts]
        result, pairs = unknot.infer(case.network, windows=True), unknot.infer(case.network)
        assert result.exact and pairs.exact and describe_inference(result)
        assert result.windows == (None if cost is None else case.windows(optimal)), seed
        for (x, y), names in pairs.relations.items():
            points = (*case.points[x], *case.points[y])
            possible = {
                name for name, holds in RELATIONS.items() if case.can_hold([], *optimal, holds(*points))
            }
            assert set(names) == possible, seed

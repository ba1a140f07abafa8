"""The five orders in which GREEDUS and POLYPUS try the links. Ties go to the lower index."""

from functools import lru_cache

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task
from unknot.qualitative.calculi.calculus import Calculus
from unknot.qualitative.calculi.planes import PLANE
from unknot.qualitative.problem import Problem

ARMS = ("max", "avg", "sum", "weight", "card-weight")


def _members(problem: Problem) -> Array:
    """bool[link, base]."""
    bases = np.arange(len(problem.calculus.bases))
    return np.asarray(problem.label[:, bases // PLANE] >> bases % PLANE & 1 == 1)


def local_models(problem: Problem) -> Task[Array]:
    """[link, base]: the ways to complete a triangle on that base, over all nodes next to either end."""
    calculus, members = problem.calculus, _members(problem)
    converses, anything = np.array(calculus.converses), np.ones(len(calculus.bases), bool)
    towards: list[dict[int, Array]] = [{} for _ in range(problem.size)]
    for source, target, label in zip(problem.source.tolist(), problem.target.tolist(), members):
        towards[source][target] = towards[source].get(target, anything) & label
        towards[target][source] = towards[source][target][converses]
    counts = np.zeros(members.shape)
    composition = calculus.composition.reshape(-1, len(anything)).astype(float)
    for link, (source, target) in enumerate(zip(problem.source.tolist(), problem.target.tolist())):
        if thirds := (towards[source].keys() | towards[target].keys()) - {source, target}:
            first = np.array([towards[source].get(third, anything) for third in thirds], float)
            second = np.array([towards[target].get(third, anything) for third in thirds], float)[:, converses]
            counts[link] = (first.T @ second).ravel() @ composition
        yield 20_000 + 500 * len(thirds)
    return np.asarray(counts * members)


@lru_cache(maxsize=8)
def fewest_parts(calculus: Calculus) -> Array:
    """[relation]: the fewest tractable relations whose union it is."""
    assert calculus.tractable is not None

    def over_subsets(values: Array, sign: int) -> Array:
        values = values.astype(np.int64)
        for bit in range(len(calculus.bases)):
            halves = values.reshape(-1, 2, 1 << bit)
            halves[:, 1] += sign * halves[:, 0]
        return values

    parts, covered = np.ones(len(calculus.tractable), np.int64), calculus.tractable
    while not covered.all():
        parts += ~covered
        covered = over_subsets(over_subsets(covered, 1) * over_subsets(calculus.tractable, 1), -1) > 0
    return parts


def orderings(problem: Problem) -> Task[dict[str, Array]]:
    members, calculus = _members(problem), problem.calculus
    models = yield from local_models(problem)
    weight, size = members @ calculus.weights, members.sum(axis=1)
    parts = fewest_parts(calculus)[problem.label[:, 0]] if calculus.decided_by_closure else size
    scores = (
        models.max(axis=1),
        models.sum(axis=1) / np.maximum(size, 1),
        models.sum(axis=1),
        weight,
        parts * (calculus.weights.sum() + 1) + weight,
    )
    return {arm: np.argsort(-score, kind="stable") for arm, score in zip(ARMS, scores)}

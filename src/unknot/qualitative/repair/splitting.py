"""Sharing the links out among few consistent parts: the largest, then the same with the rest."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from unknot.core.clock import Clock
from unknot.qualitative.consistency.blocks import hopeless
from unknot.qualitative.metric.problem import problem_of
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import RepairResult


class Partition(NamedTuple):
    parts: list[list[int]]
    unplaced: list[int]
    consistent: bool | None  # the whole network


def partition(network: Network, clock: Clock, repair: Callable[[Network, float], RepairResult]) -> Partition:
    """`repair` takes a network and a time limit. Weights and hardness do not count."""
    lost = hopeless(problem_of(network))
    left = np.flatnonzero(~lost).tolist()
    parts: list[list[int]] = []
    has_conflict = bool(lost.any())
    while left and not clock.interrupted:
        rest = network.without_links()
        for index in left:
            rest.add_copy(network, index, weight=1, hard=False)
        best = repair(rest, max(0, clock.limit - clock.seconds) / 2 if clock.limit < math.inf else math.inf)
        clock.interrupted = best.interrupted
        has_conflict |= bool(best.bound)
        dropped = {one.index for one in best.repairs}
        if len(dropped) == len(left):
            break
        parts.append([index for k, index in enumerate(left) if k not in dropped])
        left = [left[k] for k in sorted(dropped)]
    is_decided = not left and (has_conflict or len(parts) < 2)
    unplaced = sorted([*np.flatnonzero(lost).tolist(), *left])
    return Partition(parts, unplaced, not has_conflict if is_decided else None)

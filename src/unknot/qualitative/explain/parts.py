"""The blocks of a network that a repair touches. Each can be explained alone."""

from typing import NamedTuple

import numpy as np

from unknot.core.arrays import Array
from unknot.qualitative.consistency.blocks import constraining, unsolved_blocks
from unknot.qualitative.problem import Problem, Refinement


class Part(NamedTuple):
    links: Array  # their positions in the whole network
    problem: Problem
    dropped: Array  # bool[link]


def repaired_parts(problem: Problem, relations: Refinement) -> list[Part]:
    """Links that fail on their own are in no part."""
    useful, broken, parts = constraining(problem), problem.broken(relations), []
    if broken[useful].any():
        for block in unsolved_blocks(problem.subset(useful), relations[useful]):
            links = np.sort(useful[block])
            part = problem.subset(links)
            parts.append(
                Part(links, part.compact() if problem.calculus.decided_by_closure else part, broken[links])
            )
    return parts

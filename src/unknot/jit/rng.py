"""Random numbers for kernels: SplitMix64, with its state in the caller's hands."""

import math

import numpy as np

from unknot.jit.compiler import inline
from unknot.jit.state import State


class Rng(State):
    counter: int


def seeded_rng(seed: int) -> Rng:
    return Rng(counter=(seed * 0x2545F4914F6CDD1D) % 2**63)


@inline
def draw(rng: Rng) -> int:
    """32 random bits."""
    rng.counter += -0x61C8864680B583EB
    mixed = np.uint64(rng.counter)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(mixed >> np.uint64(32)))


@inline
def below(rng: Rng, count: int) -> int:
    return draw(rng) * count >> 32


@inline
def uniform(rng: Rng) -> float:
    """Strictly between 0 and 1."""
    return (draw(rng) + 0.5) / 2**32


@inline
def exponential(rng: Rng) -> float:
    return -math.log(uniform(rng))

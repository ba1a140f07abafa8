"""Cutting a conflict down to a minimal unsatisfiable subset (MUS)."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from unknot.core.arrays import Array
from unknot.core.clock import Task

C = TypeVar("C")

# Given some constraints: those of them that are enough for a conflict, or None if they can all hold.
Refute = Callable[[C], Task[C | None]]

# Trimming goes on while a call leaves at most this part of the core.
_TRIMMED_TO = 0.9


def minimise(
    conflict: Array, refute: Refute[Array], batch: int = 1, group: Array | None = None
) -> Task[Array]:
    """Delete constraints while the rest still conflict, `batch` at a time, then half as many, down to one.

    `refute` must keep the order of the constraints. Each conflict that it returns is the smallest so far.
    Batches pay where it can only say yes or no. If a MUS has all of a `group[constraint]` or none, one test
    settles the whole group; `refute` may join groups as the conflict shrinks.
    """
    while batch:
        at, needed = 0, set[int]()
        while at < len(conflict):
            own = int(conflict[at] if group is None else group[conflict[at]])
            if batch == 1 and own in needed:
                at += 1
                continue
            smaller = yield from refute(np.delete(conflict, slice(at, at + batch)))
            if smaller is None:
                needed.add(own)
                at += batch
            else:
                conflict = smaller
        batch //= 2
    return conflict


def trim(core: list[int], refute: Refute[list[int]]) -> Task[list[int]]:
    """Core trimming, which is another algorithm: it deletes nothing itself, and its result is no MUS.

    The solver refutes its own core again, in reverse, and often needs less of it. That takes a few calls
    that all end in a conflict, where `minimise` must find a solution for every constraint that stays.
    """
    while len(core) > 2:
        before = len(core)
        smaller = yield from refute(core[::-1])
        assert smaller is not None
        core = smaller
        if len(core) > _TRIMMED_TO * before:
            break
    return core

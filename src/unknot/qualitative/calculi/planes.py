"""A calculus laid out for kernels: a relation is cut into planes of 16 base relations each."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from unknot.core.arrays import Array
from unknot.jit.compiler import inline
from unknot.jit.simd import Vector, load
from unknot.jit.state import Constant, State
from unknot.qualitative.calculi.calculus import Calculus

PLANE = 16


class Algebra(State):
    """A base relation and its converse always share a plane."""

    planes: Constant
    width: Constant  # base relations in a full plane
    universal: Array  # [plane]
    converse: Array  # [plane, mask]
    weight: Array  # [plane, mask]: how permissive the mask is
    # int16[plane, nibble, its value, result plane, right-hand base]: compositions, four bases at a time
    composition: Array
    hull: Array  # [mask]: the least tractable relation around it, or nothing where no class is known
    best_part: Array  # [mask]: the most permissive tractable relation inside it, likewise


def plane_count(calculus: Calculus) -> int:
    return -(-len(calculus.bases) // PLANE)


def to_planes(relations: Sequence[int], calculus: Calculus) -> Array:
    """int64[relation, plane]."""
    planes = plane_count(calculus)
    if planes == 1:
        return np.array(relations, np.int64).reshape(-1, 1)
    packed = b"".join(relation.to_bytes(2 * planes, "little") for relation in relations)
    return np.frombuffer(packed, "<u2").reshape(-1, planes).astype(np.int64)


def from_planes(masks: Array) -> list[int]:
    if masks.shape[1] == 1:
        return list(masks[:, 0].tolist())
    return [int.from_bytes(row.tobytes(), "little") for row in masks.astype("<u2")]


def converse_of(algebra: Algebra, masks: Array) -> Array:
    conversed: Array = algebra.converse[np.arange(algebra.planes), masks].astype(np.int64)
    return conversed


def _over_subsets(values: Array, combine: np.ufunc) -> Array:
    """Row `mask` combines the rows of `values` that its bits select."""
    table = np.zeros((1, *values.shape[1:]), values.dtype)
    for value in values:
        table = np.concatenate((table, combine(table, value)))
    return table


def _tractable_tables(tractable: Array, weight: Array) -> tuple[Array, Array]:
    masks = np.arange(len(tractable))
    hull = np.where(tractable, masks, masks[-1])
    best = np.where(tractable, weight.astype(np.int64) << PLANE | masks, 0)
    for bit in range(len(masks).bit_length() - 1):
        around, inside = hull.reshape(-1, 2, 1 << bit), best.reshape(-1, 2, 1 << bit)
        around[:, 0] &= around[:, 1]
        inside[:, 1] = inside.max(axis=1)
    return hull.astype(np.int32), (best & 0xFFFF).astype(np.int32)


@lru_cache(maxsize=16)
def algebra_of(calculus: Calculus) -> Algebra:
    size, planes = len(calculus.bases), plane_count(calculus)
    width, spare = min(size, PLANE), planes * PLANE - size

    def by_mask(values: Array, combine: np.ufunc) -> Array:
        rows = np.pad(values, (0, spare)).reshape(planes, PLANE)[:, :width]
        return np.ascontiguousarray(_over_subsets(rows.T.astype(np.int32), combine).T)

    results = np.packbits(np.pad(calculus.composition, (0, spare)), axis=2, bitorder="little").view("<i2")
    nibbles = results.transpose(0, 2, 1).reshape(4 * planes, 4, planes, -1).swapaxes(0, 1)
    weight = by_mask(calculus.weights, np.add)
    hull = best_part = np.zeros(0, np.int32)
    if calculus.tractable is not None:
        hull, best_part = _tractable_tables(calculus.tractable, weight[0])
    return Algebra(
        planes=planes,
        width=width,
        universal=to_planes([calculus.universal], calculus)[0],
        converse=by_mask(1 << np.array(calculus.converses) % PLANE, np.bitwise_or),
        weight=weight,
        composition=_over_subsets(nibbles, np.bitwise_or).swapaxes(0, 1).ravel(),
        hull=hull,
        best_part=best_part,
    )


@lru_cache(maxsize=4)
def base_compositions(calculus: Calculus) -> Array:
    """uint16[base, mask], for a calculus of one plane."""
    of_bases = calculus.composition @ (1 << np.arange(len(calculus.bases)))
    return np.ascontiguousarray(_over_subsets(of_bases.T.astype(np.uint16), np.bitwise_or).T)


@inline
def composed(algebra: Algebra, plane: int, mask: int, result_plane: int, right_plane: int) -> Vector:
    """Lane b holds one plane of `mask` composed with base b of `right_plane`."""
    row = algebra.planes * algebra.planes * PLANE
    at = plane * 64 * row + (result_plane * algebra.planes + right_plane) * PLANE
    table = algebra.composition
    low = load(table, at + (mask & 15) * row, PLANE) | load(table, at + (16 + (mask >> 4 & 15)) * row, PLANE)
    high = load(table, at + (32 + (mask >> 8 & 15)) * row, PLANE)
    return low | high | load(table, at + (48 + (mask >> 12)) * row, PLANE)

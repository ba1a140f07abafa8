import numpy as np
import pytest
from numba import njit

from unknot.core.arrays import Array
from unknot.jit.simd import (
    bits,
    count_bits,
    filled,
    first_bit,
    highest,
    load,
    lowest,
    maximum,
    minimum,
    select,
    store,
)  # fmt: skip
from unknot.jit.state import Constant, State


class Sample(State):
    lanes: Constant
    data: Array
    calls: int = 0
    scale: float = 0.5


def every_operation(sample):
    a, b = load(sample.data, 1, sample.lanes), load(sample.data, 20, sample.lanes)
    mixed = select(a < b, minimum(a + b, 5), maximum(a - b, filled(sample.data, -7, sample.lanes)) >> 1)
    store(sample.data, 40, mixed & 30 | (0 - a))
    sample.calls += 1
    sample.scale *= 3
    mask = bits((a >= b) & (a != 0) | (b == 3)) | 1 << 20
    return lowest(mixed), highest(mixed), mask, count_bits(mask), first_bit(mask)


@pytest.mark.parametrize(("kind", "lanes"), [(np.int16, 16), (np.int32, 8), (np.int64, 8)])
def test_compiled_vectors_do_what_their_python_bodies_say(kind, lanes):
    compiled = njit(every_operation)
    for seed in range(30):
        data = np.random.default_rng(seed).integers(-9, 9, 60).astype(kind)
        plain, fast = Sample(lanes=lanes, data=data.copy()), Sample(lanes=lanes, data=data.copy())
        assert compiled(fast) == every_operation(plain)
        assert (fast.data == plain.data).all()
        assert (fast.calls, fast.scale) == (plain.calls, plain.scale) == (1, 1.5)


def test_an_array_can_be_replaced_but_not_retyped():
    sample = Sample(lanes=8, data=np.zeros(3, np.int32))
    sample.data = np.arange(5, dtype=np.int32)
    assert njit(lambda sample: sample.data.sum())(sample) == 10
    with pytest.raises(TypeError):
        sample.data = np.zeros(5)

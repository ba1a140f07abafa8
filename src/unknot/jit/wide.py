"""Integers of 128 bits for kernels. An array of them is int64[count, 2], with the low word first.

They take + and -, and the comparisons, with one another or with an ordinary integer.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from unknot.core.arrays import Array

Wide = int
_BITS = ir.IntType(128)


def to_wide(numbers: Sequence[int]) -> Array:
    packed = b"".join([number.to_bytes(16, "little", signed=True) for number in numbers])
    return np.frombuffer(packed, "<i8").reshape(-1, 2).copy()


def from_wide(array: Array) -> Array:
    """As Python's integers, in an array of objects."""
    return np.asarray((array[:, 1].astype(object) << 64) + array[:, 0].astype(np.uint64).astype(object))


def get(array: Array, at: int) -> Wide:
    return int(from_wide(array[at : at + 1])[0])


def put(array: Array, at: int, number: Wide) -> None:
    array[at] = to_wide([number])


def as_float(number: Wide) -> float:
    return float(number)


class _WideType(types.Type):
    def __init__(self) -> None:
        super().__init__("int128")


_WIDE = _WideType()


@register_model(_WideType)
class _WideModel(models.PrimitiveModel):
    def __init__(self, manager: Any, wide_type: _WideType) -> None:
        super().__init__(manager, wide_type, _BITS)


def _widened(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    return value if kind == _WIDE else builder.sext(context.cast(builder, value, kind, types.int64), _BITS)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    at = context.cast(builder, arguments[1], signature.args[1], types.int64)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, at, builder.extract_value(array.shape, 0))
    return builder.gep(builder.bitcast(array.data, _BITS.as_pointer()), [at], inbounds=True)


type_callable(get)(lambda _: lambda array, at: _WIDE)
type_callable(as_float)(lambda _: lambda number: types.float64)
type_callable(put)(lambda _: lambda array, at, number: types.none)


@lower_builtin(get, types.Array, types.Integer)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature, arguments), align=8)


@lower_builtin(put, types.Array, types.Integer, types.Any)
def _put(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    number = _widened(context, builder, arguments[2], signature.args[2])
    builder.store(number, _address(context, builder, signature, arguments), align=8)
    return context.get_dummy_value()


@lower_builtin(as_float, _WideType)
def _as_float(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Word by word, as not every platform has the routine that converts all 128 bits."""
    word, double = ir.IntType(64), ir.DoubleType()
    low = builder.trunc(arguments[0], word)
    high = builder.trunc(builder.ashr(builder.sub(arguments[0], builder.sext(low, _BITS)), _BITS(64)), word)
    return builder.fadd(
        builder.fmul(builder.sitofp(high, double), double(2.0**64)), builder.sitofp(low, double)
    )


def _operator(function: Any, emit: Callable[[Any, Any, Any], Any], result: Any) -> None:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *(_widened(context, builder, *pair) for pair in zip(arguments, signature.args)))

    type_callable(function)(lambda _: lambda first, second: result if _WIDE in (first, second) else None)
    for operands in ((_WideType, _WideType), (_WideType, types.Integer), (types.Integer, _WideType)):
        lower_builtin(function, *operands)(lower)


def _comparison(function: Any, sign: str) -> None:
    _operator(function, lambda builder, a, b: builder.icmp_signed(sign, a, b), types.boolean)


_operator(operator.add, ir.IRBuilder.add, _WIDE)
_operator(operator.sub, ir.IRBuilder.sub, _WIDE)
_comparison(operator.lt, "<")
_comparison(operator.le, "<=")
_comparison(operator.gt, ">")
_comparison(operator.ge, ">=")

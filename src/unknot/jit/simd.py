"""Short integer vectors for kernels, which LLVM maps to whatever SIMD the processor has.

Our inner loops run over 3 to 50 items, too few for the automatic vectoriser. Each function's Python
body says what it means, and the tests hold the compiled form to it. Vectors take + - & | >> and the
comparisons, with another vector or with a number, and wrap around like their array's type.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from unknot.core.arrays import Array

Vector = Array


def load(array: Array, at: int, lanes: int) -> Vector:
    """`lanes` must be known at compile time."""
    return array[at : at + lanes].copy()


def store(array: Array, at: int, vector: Vector) -> None:
    array[at : at + len(vector)] = vector


def filled(like: Array, value: int, lanes: int) -> Vector:
    """One value in every lane, in the type of the array `like`."""
    return np.full(lanes, value, like.dtype)


def select(condition: Vector, chosen: Vector | int, otherwise: Vector | int) -> Vector:
    return np.where(condition, chosen, otherwise)


def minimum(first: Vector, second: Vector | int) -> Vector:
    return np.minimum(first, second)


def maximum(first: Vector, second: Vector | int) -> Vector:
    return np.maximum(first, second)


def lowest(vector: Vector) -> int:
    return int(vector.min())


def highest(vector: Vector) -> int:
    return int(vector.max())


def bits(condition: Vector) -> int:
    """Bit k is set where lane k is true."""
    return sum(1 << lane for lane, true in enumerate(condition) if true)


def count_bits(word: int) -> int:
    return int(word).bit_count()


def first_bit(word: int) -> int:
    """The position of the lowest set bit of a word that is not 0."""
    return int(word & -word).bit_length() - 1


class _VectorType(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"{dtype}x{lanes}")

    def llvm(self) -> Any:
        return ir.VectorType(ir.IntType(getattr(self.dtype, "bitwidth", 1)), self.lanes)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: _VectorType) -> None:
        super().__init__(manager, vector_type, vector_type.llvm())


def _spread(context: Any, builder: Any, value: Any, kind: Any, wanted: _VectorType) -> Any:
    """A vector as it is, or a number in every lane."""
    if isinstance(kind, _VectorType):
        return value
    empty, index = wanted.llvm()(ir.Undefined), ir.IntType(32)
    one = builder.insert_element(empty, context.cast(builder, value, kind, wanted.dtype), index(0))
    return builder.shuffle_vector(one, empty, ir.VectorType(index, wanted.lanes)(None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: _VectorType) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    at = context.cast(builder, arguments[1], signature.args[1], types.int64)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(vector.lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at], inbounds=True), vector.llvm().as_pointer())


def _common(first: Any, second: Any) -> _VectorType | None:
    """The vector type of two operands, one of which may be a number."""
    vectors = {kind for kind in (first, second) if not isinstance(kind, types.Integer)}
    only = vectors.pop() if len(vectors) == 1 else None
    return only if isinstance(only, _VectorType) else None


def _new_vector(array: Any, _: Any, lanes: Any) -> _VectorType | None:
    return _VectorType(array.dtype, lanes.literal_value) if isinstance(lanes, types.IntegerLiteral) else None


type_callable(load)(lambda _: _new_vector)
type_callable(filled)(lambda _: _new_vector)
type_callable(store)(lambda _: lambda array, at, vector: types.none if array.dtype == vector.dtype else None)
type_callable(select)(lambda _: lambda condition, chosen, otherwise: _common(chosen, otherwise))
for _function in (lowest, highest, bits, count_bits, first_bit):
    type_callable(_function)(lambda _: lambda value: types.int64)


@lower_builtin(load, types.Array, types.Integer, types.Integer)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature, arguments, signature.return_type), align=1)


@lower_builtin(store, types.Array, types.Integer, _VectorType)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _address(context, builder, signature, arguments, signature.args[2]), align=1)
    return context.get_dummy_value()


@lower_builtin(filled, types.Array, types.Integer, types.Integer)
def _filled(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _spread(context, builder, arguments[1], signature.args[1], signature.return_type)


@lower_builtin(select, _VectorType, types.Any, types.Any)
def _select(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    sides = [
        _spread(context, builder, arguments[k], signature.args[k], signature.return_type) for k in (1, 2)
    ]
    return builder.select(arguments[0], *sides)


@lower_builtin(bits, _VectorType)
def _bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.zext(builder.bitcast(arguments[0], ir.IntType(signature.args[0].lanes)), ir.IntType(64))


@lower_builtin(count_bits, types.Integer)
def _count_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(context.cast(builder, arguments[0], signature.args[0], types.int64))


@lower_builtin(first_bit, types.Integer)
def _first_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(context.cast(builder, arguments[0], signature.args[0], types.int64), cgutils.true_bit)


def _reduction(function: Any, name: str) -> None:
    @lower_builtin(function, _VectorType)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = signature.args[0]
        intrinsic = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(kind.llvm().element, [kind.llvm()]),
            f"llvm.vector.reduce.{name}.v{kind.lanes}i{kind.dtype.bitwidth}",
        )
        return context.cast(builder, builder.call(intrinsic, arguments), kind.dtype, types.int64)


def _lanewise(function: Any, emit: Callable[[Any, Any, Any], Any], compares: bool = False) -> None:
    def result(first: Any, second: Any) -> _VectorType | None:
        common = _common(first, second)
        return _VectorType(types.boolean, common.lanes) if common and compares else common

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        common = _common(*signature.args)
        assert common is not None
        sides = [
            _spread(context, builder, value, kind, common) for value, kind in zip(arguments, signature.args)
        ]
        return emit(builder, *sides)

    type_callable(function)(lambda _: result)
    for operands in ((_VectorType, _VectorType), (_VectorType, types.Integer), (types.Integer, _VectorType)):
        lower_builtin(function, *operands)(lower)


def _comparison(function: Any, sign: str) -> None:
    _lanewise(function, lambda builder, a, b: builder.icmp_signed(sign, a, b), compares=True)


_reduction(lowest, "smin")
_reduction(highest, "smax")
_lanewise(operator.add, ir.IRBuilder.add)
_lanewise(operator.sub, ir.IRBuilder.sub)
_lanewise(operator.and_, ir.IRBuilder.and_)
_lanewise(operator.or_, ir.IRBuilder.or_)
_lanewise(operator.rshift, ir.IRBuilder.ashr)
_lanewise(minimum, lambda builder, a, b: builder.select(builder.icmp_signed("<", a, b), a, b))
_lanewise(maximum, lambda builder, a, b: builder.select(builder.icmp_signed(">", a, b), a, b))
_comparison(operator.eq, "==")
_comparison(operator.ne, "!=")
_comparison(operator.lt, "<")
_comparison(operator.ge, ">=")

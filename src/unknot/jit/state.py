"""State that Python and kernels share: a record of arrays and numbers, passed as one pointer.

Numba passes a tuple of arrays by value, seven words and a reference count for each array, at every
call. A `State` is a pointer to a table of addresses, so helpers are cheap to call and to compile,
and a kernel can write `search.depth += 1`. Python owns the arrays and may replace them between calls.
"""

import hashlib
import struct
from functools import cache
from typing import Annotated, Any, ClassVar, NoReturn, dataclass_transform

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from unknot.core.clock import off_the_clock

# A field that is fixed at compile time: each value compiles the kernels again.
Constant = Annotated[int, "constant"]

_WORD = ir.IntType(64)


class _StateType(types.Type):
    def __init__(self, name: str, fields: dict[str, tuple[int, Any]]) -> None:
        self.fields = fields  # name -> (first word in the table, Numba type)
        super().__init__(name)


@cache
@off_the_clock()
def _state_type(owner: Any, kinds: tuple[Any, ...]) -> _StateType:
    fields, words = {}, 0
    for (field, annotation), kind in zip(owner.__annotations__.items(), kinds):
        if isinstance(kind, tuple):
            kind = types.Array(from_dtype(kind[0]), kind[1], "C")
        elif annotation is Constant:
            kind = types.literal(kind)
        elif kind is None:
            kind = types.int64 if annotation is int else types.float64
        fields[field] = (words, kind)
        words += 1 + getattr(kind, "ndim", 0)
    return _StateType(f"{owner.__name__}_{hashlib.sha256(repr(fields).encode()).hexdigest()[:12]}", fields)


def _lay_out(annotation: Any, value: Any) -> tuple[Any, tuple[int, ...]]:
    """What a field adds to its state's type, and its words in the table."""
    if annotation is int:
        return None, (value,)
    if annotation is float:
        return None, struct.unpack("q", struct.pack("d", value))
    if annotation is Constant:
        return int(value), (0,)
    if isinstance(value, State):
        return vars(value)["_numba_type_"], (vars(value)["_address"],)
    return (value.dtype, value.ndim), (value.ctypes.data, *value.shape)


def _contiguous(value: Any) -> Any:
    return np.ascontiguousarray(value) if type(value) is np.ndarray else value


@dataclass_transform(kw_only_default=True)
class State:
    """Subclasses list their fields: arrays, `int`, `float`, `Constant` or other states."""

    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        cls._defaults = {name: vars(cls)[name] for name in cls.__annotations__ if name in vars(cls)}
        for name in cls._defaults:
            delattr(cls, name)  # or it would hide the live value
        # Otherwise Numba's first look at each class searches all abstract classes, for some milliseconds.
        typeof_impl.register(cls, lambda state, _: vars(state)["_numba_type_"])

    def __init__(self, **given: Any) -> None:
        owner: Any = type(self)
        own, values, kinds, words = vars(self), self._defaults | given, [], list[int]()
        for name, annotation in type(self).__annotations__.items():
            value = values[name]
            if annotation is not int and annotation is not float:
                own[name] = value = _contiguous(value)
            kind, own_words = _lay_out(annotation, value)
            kinds.append(kind)
            words += own_words
        table = np.array(words, np.int64)
        own.update(_numba_type_=_state_type(owner, tuple(kinds)), _table=table, _address=table.ctypes.data)

    def __reduce__(self) -> NoReturn:
        """`copy` and `pickle` both come here."""
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled, as it holds raw addresses")

    def _replace(self, name: str, value: Any) -> None:
        own, annotation, value = vars(self), type(self).__annotations__[name], _contiguous(value)
        kind, words = _lay_out(annotation, value)
        if name in own:
            if kind != _lay_out(annotation, own[name])[0]:
                raise TypeError(f"{name} cannot change its type")
            own[name] = value
        first = own["_numba_type_"].fields[name][0]
        own["_table"][first : first + len(words)] = words

    def _read(self, name: str) -> Any:
        own = vars(self)
        if name not in type(self).__annotations__:
            raise AttributeError(name)
        word, kind = own["_numba_type_"].fields[name]
        return (own["_table"] if kind is types.int64 else own["_table"].view(np.float64)).item(word)


# Set here, so that type checkers still report a misspelt field.
State.__setattr__ = State._replace  # type: ignore[assignment, method-assign]
State.__getattr__ = State._read  # type: ignore[attr-defined]


@register_model(_StateType)
class _StateModel(models.PrimitiveModel):
    def __init__(self, manager: Any, state_type: _StateType) -> None:
        super().__init__(manager, state_type, _WORD.as_pointer())


@unbox(_StateType)
def _unbox(_: _StateType, state: Any, unboxing: Any) -> Any:
    address = unboxing.pyapi.object_getattr_string(state, "_address")
    pointer = unboxing.pyapi.long_as_voidptr(address)
    unboxing.pyapi.decref(address)
    return NativeValue(unboxing.builder.bitcast(pointer, _WORD.as_pointer()))


@infer_getattr
class _Fields(AttributeTemplate):
    key = _StateType

    def generic_resolve(self, state_type: _StateType, name: str) -> Any:
        return state_type.fields[name][1] if name in state_type.fields else None


def _slot(builder: Any, table: Any, word: int, content: Any) -> Any:
    return builder.bitcast(builder.gep(table, [_WORD(word)], inbounds=True), content.as_pointer())


def _load_fixed(builder: Any, table: Any, word: int, content: Any) -> Any:
    """Addresses and shapes cannot change during a call, so LLVM may move their loads out of loops."""
    value = builder.load(_slot(builder, table, word, content))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_getattr_generic(_StateType)
def _get(context: Any, builder: Any, state_type: _StateType, table: Any, name: str) -> Any:
    word, kind = state_type.fields[name]
    if isinstance(kind, types.IntegerLiteral):
        return _WORD(kind.literal_value)
    if isinstance(kind, _StateType):
        return _load_fixed(builder, table, word, _WORD.as_pointer())
    if not isinstance(kind, types.Array):
        return builder.load(_slot(builder, table, word, context.get_value_type(kind)))
    item = context.get_data_type(kind.dtype)
    shape = [_load_fixed(builder, table, word + 1 + axis, _WORD) for axis in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(item))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    data = _load_fixed(builder, table, word, item.as_pointer())
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


@lower_setattr_generic(_StateType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    word, kind = signature.args[0].fields[name]
    if kind not in (types.int64, types.float64):
        raise TypeError(f"a kernel can assign only numbers, and {name} is not one")
    value = context.cast(builder, arguments[1], signature.args[1], kind)
    builder.store(value, _slot(builder, arguments[0], word, value.type))


def take_work(state: Any) -> int:
    """The work that kernels have counted in a state since the last call."""
    work, state.work = state.work, 0
    return int(work)

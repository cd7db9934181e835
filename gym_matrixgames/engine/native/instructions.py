"""What Numba's Python lacks: reading, writing and calling raw addresses, and methods on types."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload_method, register_model, typeof_impl

from .internals import ALLOCATION, NO_WRAPPERS, raw_memmove, voidptr_t

WORD = ir.IntType(64)
INLINE = {"forceinline": True} | ALLOCATION | NO_WRAPPERS


def _as_words(kind: Any) -> Any:
    if type(kind) in (types.Tuple, types.UniTuple):
        return types.UniTuple(types.int64, len(kind))
    return types.int64 if isinstance(kind, types.Integer | types.Boolean) else kind


def instruction(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *arguments)`, which writes LLVM code, into a compiled function."""

    def define(emit: Callable[..., Any]) -> Any:
        @functools.wraps(emit)
        def typed(context: Any, *kinds: Any) -> Any:
            signature = result(*map(_as_words, kinds))
            return signature, lambda context, builder, signature, args: emit(builder, *args)

        return intrinsic(typed)

    return define


@instruction(types.int64)
def peek(builder: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, WORD.as_pointer()))


@instruction(types.void)
def poke(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.inttoptr(address, WORD.as_pointer()))


@instruction(types.voidptr)
def pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, voidptr_t)


@instruction(types.int64)
def address_of(builder: Any, value: Any) -> Any:
    """The address of a record, or the one that a tuple starts with. An address is left as it is."""
    if isinstance(value.type, ir.ArrayType):
        return builder.extract_value(value, 0)
    return value if value.type == WORD else builder.ptrtoint(value, WORD)


@instruction(types.void)
def copy_bytes(builder: Any, target: Any, source: Any, size: Any) -> None:
    to, start = builder.inttoptr(target, voidptr_t), builder.inttoptr(source, voidptr_t)
    raw_memmove(builder, to, start, size, 1)


@instruction(types.void)
def call_address(builder: Any, function: Any, arguments: Any) -> None:
    words = [builder.extract_value(arguments, i) for i in range(arguments.type.count)]
    shape = ir.FunctionType(ir.VoidType(), [WORD] * len(words))
    builder.call(builder.inttoptr(function, shape.as_pointer()), words)


@instruction(types.float64)
def hidden(builder: Any, number: Any) -> Any:
    """The same number, but unknown to LLVM, which would round x ** 2 otherwise, as x * x."""
    shape, bits = ir.FunctionType(WORD, [WORD]), builder.bitcast(number, WORD)
    return builder.bitcast(builder.asm(shape, "", "=r,0", [bits], side_effect=False), number.type)


def record_at(record_type: Any) -> Any:
    """A compiled function that views the memory at an address as `record_type`."""
    shape = ir.ArrayType(ir.IntType(8), record_type.size).as_pointer()
    return instruction(record_type)(lambda builder, address: builder.inttoptr(address, shape))


def attach(
    owner: type, name: str, body: Any, overload: Any = overload_method, **options: Any
) -> None:
    """Give a Numba type a method, or with `overload_attribute` a property."""

    def resolve(*args: Any, **kwargs: Any) -> Any:
        return body

    resolve.__signature__ = inspect.signature(body)  # type: ignore[attr-defined]
    overload(owner, name, jit_options=INLINE | options)(resolve)


def declare(cls: Any, methods: dict[str, Any]) -> tuple[type, Any]:
    """Introduce a named tuple of words: its Numba class, and a cast to it from a plain tuple."""
    # Numba finds methods by the class of a type, so each needs its own to leave other tuples alone.
    type_class = type(f"{cls.__name__}Type", (types.NamedUniTuple,), {"__module__": cls.__module__})
    kind = type_class(types.int64, len(cls._fields), cls)
    register_model(type_class)(models.UniTupleModel)
    typeof_impl.register(cls)(lambda value, context: kind)
    for name, body in methods.items():
        attach(type_class, name, body)
    return type_class, instruction(kind)(lambda builder, words: words)

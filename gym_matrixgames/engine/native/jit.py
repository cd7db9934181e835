"""Compiling ordinary functions together with the helpers that they call."""

import dis
import functools
from collections.abc import Callable
from types import CellType, CodeType, FunctionType
from typing import Any

import numba
from numba.extending import overload

from ..drawing import choose
from . import abi, internals
from .cache import Cache
from .generator import as_stream
from .instructions import INLINE, poke, record_at
from .source import digest, plain_function, reachable, references

LOOP = {"nogil": True} | internals.NO_C_WRAPPER
HELPER = {"forceinline": True} | internals.NO_WRAPPERS


def _length(values: Any) -> int:
    return len(values)


def _known_length(values: Any) -> Any:
    """Choose how `len` is compiled: as a constant, if its argument is an array in a record.

    That lets LLVM unroll the loops over a player's attributes.
    """
    if not isinstance(values, numba.types.NestedArray):
        return _length
    length = values.shape[0]

    def constant(values: Any) -> Any:
        return length

    return constant


overload(_length, jit_options=INLINE)(_known_length)


def _with_known_lengths(function: FunctionType) -> CodeType:
    code = function.__code__
    uses = {step.opname for step in dis.get_instructions(code) if step.argval == "len"}
    if uses != {"LOAD_GLOBAL"} or "len" in function.__globals__:
        return code
    return code.replace(co_names=tuple("_known_length" if n == "len" else n for n in code.co_names))


def compile_together(
    functions: list[FunctionType], outer: object = None, **options: Any
) -> dict[FunctionType, Any]:
    """Compiled copies of functions, which call each other's copies.

    Python may call `outer` only. The originals are untouched.
    """
    copies, compiled = {}, {}
    for function in functions:
        cells = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
        code = function.__code__ if outer else _with_known_lengths(function)
        names = function.__globals__ | {"_known_length": _length}
        copies[function] = FunctionType(code, names, None, function.__defaults__, cells)
        role = LOOP if function is outer else HELPER
        compiled[function] = numba.njit(**role, **options)(copies[function])
    for function, copy in copies.items():
        free = dict(zip(function.__code__.co_freevars, copy.__closure__ or (), strict=True))
        for name, value in references(function).items():
            if (helper := plain_function(value)) is None:
                continue
            if name in free:
                free[name].cell_contents = compiled[helper]
            else:
                copy.__globals__[name] = compiled[helper]
    return compiled


@functools.cache
def kernel(loop: Callable[..., Any]) -> Any:
    """One of the package's own loops, compiled. It allocates nothing and releases the GIL."""
    assert isinstance(loop, FunctionType)
    functions = reachable([loop])
    options = {"error_model": "numpy"} | internals.NO_ALLOCATION
    compiled = compile_together(functions, loop, **options)[loop]
    internals.use_cache(compiled, Cache(digest(functions)))
    return compiled


def is_loop_compiled(loop: Any) -> bool:
    return bool(kernel(loop).signatures) or Cache(digest(reachable([loop]))).has_code()


def c_function(function: Callable[..., None], cache: Cache) -> Any:
    """Compile a function that compiled code can call at its `address`."""
    compiled = internals.uncompiled_c_function(function, function.__code__.co_argcount)
    internals.use_cache(compiled, cache)
    compiled.compile()
    return compiled


@functools.cache
def move_sampler(moves: int) -> Any:
    """A C function that draws every lane's move. Knowing `moves` lets its loop be unrolled."""
    assert isinstance(choose, FunctionType)
    functions = reachable([choose])
    compiled_choose = compile_together(functions)[choose]
    place = {"type": numba.types.NestedArray(numba.float64, (moves,)), "offset": abi.STRATEGY}
    as_player = record_at(numba.types.Record([("strategy", place)], abi.STRATEGY + 8 * moves, True))

    def draw(memory: int, stride: int, lanes: int, streams: int, drawn: int) -> None:
        for lane in range(lanes):
            chance = as_stream((streams + lane * abi.LANE_STREAM_BYTES,)).random()
            strategy = as_player(memory + lane * stride).strategy
            poke(drawn + 8 * lane, compiled_choose(strategy, moves, chance))

    return c_function(draw, Cache(digest(functions, moves)))

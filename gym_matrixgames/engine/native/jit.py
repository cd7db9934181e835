"""Compiling ordinary functions together with the helpers that they call."""

import functools
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any

import numba

from . import abi  # noqa: F401 (teaches Numba about lanes and streams)
from .cache import Cache
from .source import digest, plain_function, reachable, references

# Wrappers for calls from Python take most of a small function's compile time.
HELPER = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def compile_together(
    functions: list[FunctionType], outer: object = None, **options: Any
) -> dict[FunctionType, Any]:
    """Compiled copies of functions, which call each other's copies. 

    Python may call `outer` only. The originals are untouched.
    """
    copies, compiled = {}, {}
    for function in functions:
        cells = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
        copies[function] = FunctionType(
            function.__code__, dict(function.__globals__), None, function.__defaults__, cells
        )
        role = {"nogil": True, "no_cfunc_wrapper": True} if function is outer else HELPER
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
    compiled = compile_together(functions, loop, _nrt=False, error_model="numpy")[loop]
    compiled._cache = Cache(digest(functions))
    return compiled

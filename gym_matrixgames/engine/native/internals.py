"""Every private name of Numba that this package uses.

Importing this module fails if one has gone, and then everything runs as Python.
"""

import itertools
import pickle
import secrets
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
from numba.core import bytecode, caching, ccallback, compiler, compiler_machinery, event, serialize
from numba.core import ir as ir
from numba.core.cgutils import raw_memmove as raw_memmove
from numba.core.cgutils import voidptr_t as voidptr_t
from numba.core.datamodel.models import RecordModel as RecordModel
from numba.core.ir_utils import build_definitions
from numba.core.ir_utils import mk_unique_var as mk_unique_var
from numba.core.untyped_passes import IRProcessing

NO_ALLOCATION, ALLOCATION = {"_nrt": False}, {"_nrt": True}
# Wrappers for calls from Python take most of a small function's compile time.
NO_C_WRAPPER = {"no_cfunc_wrapper": True}
NO_WRAPPERS = NO_C_WRAPPER | {"no_cpython_wrapper": True}

NullCache: Any = caching.NullCache
instructions_of: Callable[[FunctionType], Any] = compiler.run_frontend
_CFunc, _FunctionIdentity = ccallback.CFunc, bytecode.FunctionIdentity
_reduce, _rebuild = compiler.CompileResult._reduce, compiler.CompileResult._rebuild
_dumps = serialize.dumps


def jit_is_disabled() -> bool:
    return bool(vars(numba.config)["DISABLE_JIT"])


def constant_in(code: Any, variable: Any) -> Any:
    """What a variable always holds, such as a function, or None if that depends on the match."""
    try:
        return code.infer_constant(variable)
    except Exception:
        return None


def use_cache(compiled: Any, cache: Any) -> None:
    compiled._cache = cache


def uncompiled_c_function(function: Callable[..., None], argument_count: int) -> Any:
    """A C function of 64-bit integers that is not yet compiled.

    Unlike `numba.cfunc`, this leaves time to give the function a cache.
    """
    signature = (numba.types.int64,) * argument_count, numba.types.void
    return _CFunc(function, signature, locals={}, options={"forceinline": True})


def machine_code_of(result: Any) -> bytes:
    """A compiled function as bytes for the cache.

    They are empty if the code holds an address, which another process could not use.
    """
    return b"" if result.library.has_dynamic_globals else bytes(_dumps(_reduce(result)))


def load_machine_code(code: bytes, context: Any) -> Any:
    context.refresh()
    return _rebuild(context, *pickle.loads(code))


def use_random_symbols() -> None:
    """Make Numba number its symbols from a random start.

    It would start from 1, so code cached by two processes could be linked wrongly.
    """
    _FunctionIdentity._unique_ids = itertools.count(secrets.randbits(62))


def around_compiling(before: Callable[[], None], after: Callable[[], None]) -> None:
    """Have these called whenever Numba compiles or loads code. The calls may be nested."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            before()

        def on_end(self, _: object) -> None:
            after()

    event.register("numba:compiler_lock", Listener())


def compiler_that_first(rewrite: Callable[[Any], None]) -> type:
    """A `pipeline_class` that lets `rewrite` change a function's instructions."""

    class Rewrite(compiler_machinery.FunctionPass):  # type: ignore[misc]
        _name = f"matrixgames_{rewrite.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            rewrite(state.func_ir)
            state.func_ir._definitions = build_definitions(state.func_ir.blocks)
            return True

    compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(Rewrite)
    standard_pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline

    class Compiler(compiler.CompilerBase):  # type: ignore[misc]
        def define_pipelines(self) -> list[Any]:
            passes = standard_pipeline(self.state)
            passes.add_pass_after(Rewrite, IRProcessing)
            passes.finalize()
            return [passes]

    return Compiler

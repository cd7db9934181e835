"""Checks that are compiled into a user's methods, for what only the numbers themselves can show.

Where Python would go another way, such as an integer that outgrows 64 bits or the logarithm of 0,
a guard notes the line and stops the compiled code. The work is then done again as Python.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any

import llvmlite.binding
import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from ...streams import key_of
from ..instructions import hidden
from ..internals import compiler_that_first, constant_in, ir, mk_unique_var
from ..source import describe_line
from .kinds import LARGEST_WHOLE
from .operations import REAL_FUNCTIONS, ROUNDINGS

MOST_TURNS = 10**7
"""How often the loops of one call may turn. Compiled code cannot be stopped with Ctrl-C."""
PROBLEMS = (
    "An integer grew beyond 2**53. Keep it smaller, or use floats.",
    "A result was infinite or not a number. Keep the argument in range.",
    "An integer was raised to a negative power. Write float(a) ** b.",
    f"A loop turned more than {MOST_TURNS:,} times, and may never end. Give it a limit.",
)
TOO_LARGE, NOT_FINITE, NEGATIVE_POWER, ENDLESS = range(len(PROBLEMS))

_stops: list[tuple[int, int]] = []
# Compiled code finds this by name, since an address could not be cached.
_note_stop = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)(lambda *s: _stops.append(s))
llvmlite.binding.add_symbol("matrixgames_stop", ctypes.cast(_note_stop, ctypes.c_void_p).value)
note_stop = types.ExternalFunction("matrixgames_stop", types.void(types.int64, types.int64))


compilable: Callable[[Callable[..., Any]], Callable[..., Any]] = register_jitable


def site_of(filename: str, line: int) -> int:
    """A line of a file as one number."""
    return key_of(filename) >> 32 << 32 | line


def last_stop(filenames: set[str]) -> str:
    """Why compiled code from one of these files has just failed."""
    stops, _stops[:] = list(_stops), []
    for site, problem in stops:
        for filename in filenames:
            if site == site_of(filename, line := site % 2**32):
                return f"See {describe_line(filename, line)}. {PROBLEMS[problem]}"
    return "It raised an error, as an index out of range or a division by zero would."


@compilable
def require(holds: bool, site: int, problem: int) -> None:
    if not holds:
        note_stop(site, problem)
        raise ArithmeticError


def _is_whole(*kinds: Any) -> bool:
    return all(isinstance(kind, types.Integer | types.Boolean) for kind in kinds)


def _exactness_guard(operation: Any) -> Callable[[int, Any, Any], None]:
    def guard(site: int, a: Any, b: Any) -> None:
        """Do nothing: there is nothing to check unless both are integers."""

    def for_integers(site: int, a: Any, b: Any) -> None:
        require(abs(operation(1.0 * a, 1.0 * b)) < LARGEST_WHOLE, site, TOO_LARGE)

    overload(guard, strict=False)(lambda site, a, b: for_integers if _is_whole(a, b) else guard)
    return guard


@compilable
def _guard_remainder(site: int, a: float, b: float) -> None:
    # What is a float here may be an integer in Python, and have more digits there.
    require(abs(a) < LARGEST_WHOLE, site, TOO_LARGE)


@compilable
def _guard_rounding(site: int, a: float) -> None:
    require(abs(1.0 * a) < LARGEST_WHOLE, site, TOO_LARGE)


@compilable
def _guard_min_max(site: int, a: Any) -> None:
    """Stop at a NaN passed to `min` or `max`, which treat it in their own way when compiled."""
    if isinstance(a, (int, float)):  # Numba does not know `int | float`.
        require(a == a, site, NOT_FINITE)
    else:
        for each in a:
            require(each == each, site, NOT_FINITE)


@compilable
def _guard_result(site: int, result: float) -> None:
    require(math.isfinite(result), site, NOT_FINITE)


@compilable
def _count_iteration(site: int, turns: int) -> int:
    require(turns < MOST_TURNS, site, ENDLESS)
    return turns + 1


@compilable
def _real_power(site: int, a: float, b: float) -> float:
    result = math.pow(hidden(1.0 * a), hidden(1.0 * b))
    _guard_result(site, result)
    return result


def _whole_power(site: int, a: int, b: int) -> Any:
    require(b >= 0, site, NEGATIVE_POWER)
    _guard_rounding(site, _real_power(site, a, b))
    return a**b


def _power(site: int, a: float, b: float) -> float:
    return float(_real_power(site, a, b))


overload(_power, strict=False)(lambda site, a, b: _whole_power if _is_whole(a, b) else _power)

_OPERAND_GUARDS = {op: _exactness_guard(op) for op in (operator.add, operator.sub, operator.mul)}
_OPERAND_GUARDS |= {operator.mod: _guard_remainder, operator.floordiv: _guard_remainder}


class _Writer:
    """Rebuilds one block of instructions with guards among them."""

    def __init__(self, block: Any, filename: str) -> None:
        self.scope, self.filename = block.scope, filename
        self.body: list[Any] = []

    def assign(self, value: Any, target: Any = None) -> Any:
        target = target or self.scope.define(mk_unique_var("$guard"), value.loc)
        self.body.append(ir.Assign(value, target, value.loc))
        return target

    def call(self, guard: Any, step: Any, *arguments: Any, target: Any = None) -> None:
        site = self.assign(ir.Const(site_of(self.filename, step.loc.line), step.loc))
        function = self.assign(ir.Global(guard.__name__, guard, step.loc))
        self.assign(ir.Expr.call(function, [site, *arguments], (), step.loc), target)

    def operation(self, step: Any) -> None:
        value = step.value
        operation = value.fn if value.op == "binop" else value.immutable_fn
        if operation is operator.pow:
            self.call(_power, step, value.lhs, value.rhs, target=step.target)
            return
        if operation in _OPERAND_GUARDS:
            self.call(_OPERAND_GUARDS[operation], step, value.lhs, value.rhs)
        self.body.append(step)

    def library_call(self, step: Any, code: Any) -> None:
        function, arguments = constant_in(code, step.value.func), step.value.args
        if function is math.pow:
            self.call(_real_power, step, *arguments, target=step.target)
            return
        for argument in arguments if function in (int, min, max, *ROUNDINGS) else ():
            self.call(_guard_min_max if function in (min, max) else _guard_rounding, step, argument)
        if function in (int, float) and not isinstance(constant_in(code, arguments[0]), str):
            # Numba's own would refuse a flag, or leave it unsigned.
            convert = np.int64 if function is int else np.float64
            step.value.func = self.assign(ir.Global(convert.__name__, convert, step.loc))
        self.body.append(step)
        if function in REAL_FUNCTIONS:
            self.call(_guard_result, step, step.target)


def insert_guards(code: Any) -> None:
    start = code.blocks[min(code.blocks)]
    turns = start.scope.define("guard_turns", start.loc)
    start.prepend(ir.Assign(ir.Const(0, start.loc), turns, start.loc))
    for label, block in code.blocks.items():
        writer = _Writer(block, code.func_id.func.__code__.co_filename)
        for step in block.body:
            match step:
                case ir.Assign(value=ir.Expr(op="binop" | "inplace_binop")):
                    writer.operation(step)
                case ir.Assign(value=ir.Expr(op="call")):
                    writer.library_call(step, code)
                case ir.Jump() | ir.Branch() if min(step.get_targets()) <= label:
                    writer.call(_count_iteration, step, turns, target=turns)
                    writer.body.append(step)
                case _:
                    writer.body.append(step)
        block.body = writer.body


GuardingCompiler = compiler_that_first(insert_guards)

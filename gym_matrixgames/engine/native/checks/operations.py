"""The operations that mean the same compiled, each with the kind of its result.

Whatever is not allowed here raises `Unsafe`.
"""

import functools
import math
import operator
from dataclasses import replace
from typing import Any

import numpy as np

from .kinds import NOTHING, SLICE, TEXT, Kind, Loop, Table, Unsafe, either

NUMBERS = (int, float)
SCALARS = (bool, int, float)
COMPARISONS = (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)
ARITHMETIC = (operator.add, operator.sub, operator.mul, operator.truediv)
NOT_FOR_FLAGS = (operator.floordiv, operator.mod, operator.pow)
BITWISE = (operator.and_, operator.or_, operator.xor)
REAL_FUNCTIONS = (math.sqrt, math.exp, math.log, math.sin, math.cos, math.tanh)
ROUNDINGS = (round, math.floor, math.ceil)
USE_A_LOOP = "Work on one number at a time, in a for loop."


def binary(operation: Any, left: Kind, right: Kind) -> Kind:
    if operation is operator.contains and item_of(left) in NUMBERS and right in NUMBERS:
        return bool
    if isinstance(left, Table) or isinstance(right, Table):
        return _on_arrays(operation, left, right)
    if operation in (operator.is_, operator.is_not):
        raise Unsafe("It compares with `is`. Write == or !=, or test the flag itself.")
    if left in SCALARS and right in SCALARS:
        if operation in COMPARISONS:
            return bool
        if operation in BITWISE and left is right is not float:
            return left
        if left is bool and right is bool:
            raise Unsafe("It does arithmetic on two flags. Put int() around them.")
        if operation in ARITHMETIC or (operation in NOT_FOR_FLAGS and bool not in (left, right)):
            return float if float in (left, right) or operation is operator.truediv else int
    raise Unsafe("Use only + - * / // % ** and comparisons, on numbers.")


def _on_arrays(operation: Any, *sides: Kind) -> Table:
    tables = [side for side in sides if isinstance(side, Table)]
    numbers = {side.number if isinstance(side, Table) else side for side in sides}
    alike = all(t.is_array and t.of(float) == tables[0].of(float) for t in tables)
    if operation in ARITHMETIC and alike and numbers <= set(NUMBERS):
        return tables[0].of(binary(operation, *(getattr(s, "number", s) for s in sides)))
    raise Unsafe(f"It adds, repeats or compares whole lists or arrays. {USE_A_LOOP}")


def unary(operation: Any, operand: Kind) -> Kind:
    if operation is operator.not_ and operand in SCALARS:
        return bool
    if operation in (operator.neg, operator.pos) and operand in NUMBERS:
        return operand
    raise Unsafe("Use `not` only on a flag or number, and a minus sign only on a number.")


def item_of(sequence: Kind) -> Kind:
    """The kind of item that a loop over `sequence` gives."""
    if isinstance(sequence, tuple) and len(set(sequence)) == 1:
        return sequence[0]
    if isinstance(sequence, Table | Loop):
        return sequence.item
    raise Unsafe("Loop only over a range, a list, an array, or a tuple of one kind of number.")


def indexed(table: Kind, index: Kind) -> Kind:
    if index is int and not isinstance(table, Loop):
        return item_of(table)
    indices = index if isinstance(index, tuple) else (index,)
    if not (isinstance(table, Table) and table.is_array and set(indices) <= {int, SLICE}):
        raise Unsafe(
            "Index with one whole number, as in table[i][j]. Slices and [i, j] are for arrays "
            "only, and masks are not compiled."
        )
    first, *rest = indices
    item = indexed(table.item, tuple(rest)) if rest else table.item
    return replace(table, item=item) if first == SLICE else item


def check_store(place: Kind, value: Kind) -> None:
    """Refuse to put `value` where there is now a `place`, unless it arrives as it would."""
    if isinstance(place, Table):
        if not place.is_array:
            raise Unsafe(f"It replaces a whole list. {USE_A_LOOP}")
        place, value = place.number, value.number if isinstance(value, Table) else value
    if place == value or (place is float and value is int):
        return
    if place in SCALARS and value in NUMBERS:
        start = "0.0" if value is float else "0"
        raise Unsafe(
            f"It stores a wider number in what began as an integer or a flag, which would cut it. "
            f"Start it as {start} in reset."
        )
    raise Unsafe("It stores something that is not a number. Around a flag, put int() or float().")


def library_call(function: Any, arguments: tuple[Kind, ...]) -> Kind:
    """The kind that a function of Python, `math` or NumPy returns for these arguments."""
    first, given = arguments[0] if arguments else NOTHING, set(arguments)
    if isinstance(function, type) and issubclass(function, Exception) and given <= {TEXT}:
        return NOTHING
    if function is slice and given <= {int, NOTHING}:
        return SLICE
    if function is range and given == {int}:
        return Loop(int)
    if function in (min, max):
        choices = arguments if len(arguments) > 1 else (item_of(first),)
        if set(choices) <= set(NUMBERS) and not isinstance(first, Loop):
            return functools.reduce(either, choices)
    if function is math.pow and len(arguments) == 2 and given <= set(NUMBERS):
        return float
    if len(arguments) == 1 and (result := _with_one_argument(function, first)):
        return result
    name = getattr(function, "__name__", "something")
    if name == "sum":
        raise Unsafe(f"Sums round differently when compiled. {USE_A_LOOP}")
    if function is bool:
        raise Unsafe("Test only a flag or a number in an if or a while.")
    raise Unsafe(
        f"This use of {name} is not known to be safe. Use loops, arithmetic, and the functions "
        "that the manual lists under Compiling."
    )


def _with_one_argument(function: Any, argument: Kind) -> Kind | None:
    if function in SCALARS and (argument in SCALARS or (function, argument) == (float, TEXT)):
        return function
    if argument in NUMBERS:
        if function in REAL_FUNCTIONS or function in ROUNDINGS:
            return float if function in REAL_FUNCTIONS else int
        if function in (np.zeros, np.ones) and argument is int:
            return Table(float, True, True)
        return argument if function is abs else None
    if function is enumerate:
        return Loop((int, item_of(argument)))
    if function is len and isinstance(argument, Table | tuple):
        return int
    if function in (np.argmax, np.argmin) and isinstance(argument, Table):
        return int
    return None


def array_method(array: Table, name: str, arguments: tuple[Kind, ...]) -> Kind:
    results = {"argmax": int, "argmin": int, "any": bool, "all": bool}
    results |= {"max": array.number, "min": array.number}
    if array.is_array and not arguments and name in (*results, "copy"):
        return results.get(name) or array.of(array.number)
    raise Unsafe(f".{name} is not known to be safe here. {USE_A_LOOP}")

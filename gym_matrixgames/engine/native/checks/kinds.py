"""The kinds of value that compiled code may hold. A number's kind is `bool`, `int` or `float`."""

import functools
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

import numpy as np

Kind = Any
LARGEST_WHOLE = 2**53
"""Up to here, Python's integers, 64-bit integers and floats all agree."""

_OF_TYPE = {bool: bool, np.bool_: bool, int: int, np.int64: int, float: float, np.float64: float}
_OF_DTYPE = {"b": bool, "i": int, "f": float}


class Unsafe(Exception):
    """Says what may mean something else compiled, and what to write instead."""


@dataclass(frozen=True)
class Table:
    """A list, tuple or array. Compiled code holds all three as arrays."""

    item: Kind
    is_array: bool
    writable: bool
    attributes: frozenset[str] = frozenset()
    """The attributes of the player that it may be a part of."""

    @property
    def number(self) -> Kind:
        return self.item.number if isinstance(self.item, Table) else self.item

    def of(self, number: Kind) -> "Table":
        """A new array of the same dimensions."""
        return Table(self.item.of(number) if isinstance(self.item, Table) else number, True, True)


@dataclass(frozen=True)
class Loop:
    """What `range` or `enumerate` gives."""

    item: Kind


@dataclass(frozen=True)
class Method:
    owner: Kind
    name: str


@dataclass(frozen=True)
class Unusable:
    reason: str


SELF, GAME, RNG, INNER_PLAYER = "self", "the game", "the generator", "another player"
SLICE, TEXT, NOTHING, FUNCTION = "a slice", "text", "None", "a function"


def kind_of(value: Any, name: str, writable: bool = False) -> Kind:
    """The kind of a value that is called `name` in the player's code."""
    if type(value) in _OF_TYPE:
        if _OF_TYPE[type(value)] is int and abs(value) > LARGEST_WHOLE:
            return Unusable(f"{name} is beyond 2**53. Use a smaller number.")
        return _OF_TYPE[type(value)]
    if isinstance(value, ModuleType):
        return value
    if value is None or isinstance(value, str) or callable(value):
        return NOTHING if value is None else TEXT if isinstance(value, str) else FUNCTION
    attributes = frozenset([name] if writable else [])
    if type(value) is np.ndarray and value.dtype.kind in _OF_DTYPE and value.ndim and value.size:
        kind: Kind = _OF_DTYPE[value.dtype.kind]
        for _ in range(value.ndim):
            kind = Table(kind, True, writable and value.flags.writeable, attributes)
        return kind
    if type(value) in (list, tuple) and value:
        types = set(map(type, value))
        if types <= set(_OF_TYPE):
            kinds = {_OF_TYPE[each] for each in types}
        else:
            kinds = {kind_of(item, name, writable) for item in value}
        item = functools.reduce(either, kinds)
        if item in (bool, int, float) or isinstance(item, Table):
            return Table(item, False, writable and type(value) is list, attributes)
    return Unusable(
        f"{name} is a {type(value).__name__} that compiled code cannot hold. Keep only numbers, "
        "and lists or arrays of one kind of number."
    )


def either(first: Kind, second: Kind) -> Kind:
    """The kind of a variable that may hold the one or the other."""
    if first == second:
        return first
    if {first, second} == {int, float}:
        return float
    if isinstance(first, Table) and isinstance(second, Table) and first.number == second.number:
        item = either(first.item, second.item)
        if not isinstance(item, Unusable):
            return replace(
                first,
                item=item,
                is_array=first.is_array and second.is_array,
                writable=first.writable and second.writable,
                attributes=first.attributes | second.attributes,
            )
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        return tuple(map(either, first, second))
    return Unusable("A value may be of two kinds, such as a flag or a number. Give it one kind.")

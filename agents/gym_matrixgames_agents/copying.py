"""Copying a player, so that the copy plays as the original would, and apart from it."""

import contextlib
import copy
from types import BuiltinMethodType, CellType, FunctionType
from typing import Any, TypeVar

from .player import BasePlayer

Thing = TypeVar("Thing")
Copies = dict[int, Any]
"""What `copy.deepcopy` has made, by the id of the original."""


def copy_of(player: Thing, copies: Copies | None = None) -> Thing:
    """Make a deep copy, in which a lambda that used the original `self` uses the copy."""
    copies = {} if copies is None else copies
    try:
        copied = copy.deepcopy(player, copies)
    except (TypeError, RuntimeError) as error:
        raise ValueError(
            f"{type(player).__name__} cannot be copied ({error}). Open files, clients and the "
            "like in reset."
        ) from None
    copies.pop(id(copies), None)  # There deepcopy keeps the originals.
    for part in copies.values():
        held = getattr(part, "__dict__", part)
        if isinstance(held, dict | list):
            for key, value in list(held.items() if isinstance(held, dict) else enumerate(held)):
                if isinstance(value, FunctionType | BuiltinMethodType):
                    held[key] = _rebound(value, copies)
    return copied


def _rebound(function: Any, copies: Copies) -> Any:
    """Point a function at the copies of what it holds. `deepcopy` leaves functions as they are."""
    if isinstance(function, BuiltinMethodType):  # Such as self.seen.append.
        owner = copies.get(id(function.__self__))
        return function if owner is None else getattr(owner, function.__name__)
    cells, defaults = function.__closure__ or (), function.__defaults__ or ()
    if not any(id(held) in copies for held in (*map(_held_by, cells), *defaults)):
        return function
    rebound = FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        tuple(copies.get(id(value), value) for value in defaults),
        tuple(CellType(copies[key]) if (key := id(_held_by(c))) in copies else c for c in cells),
    )
    rebound.__kwdefaults__ = function.__kwdefaults__
    return rebound


def _held_by(cell: CellType) -> object:
    with contextlib.suppress(ValueError):  # It has no value yet.
        return cell.cell_contents
    return None


def rough_copy_of(player: Thing) -> Thing:
    """Copy a player outside any match. An attribute that cannot be copied is shared."""
    with contextlib.suppress(ValueError):
        return copy_of(player)
    shared: Copies = {}
    for value in vars(player).values():
        try:
            copy_of(value)
        except ValueError:
            shared[id(value)] = rough_copy_of(value) if isinstance(value, BasePlayer) else value
    return copy_of(player, shared)

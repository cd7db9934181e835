"""Reading a player that has been reset: what memory it needs, and what code it runs."""

import functools
import inspect
from collections.abc import Iterator
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from gym_matrixgames_agents.player import BasePlayer

from ..inspecting import is_built_in, opts_in, own_methods, players_in
from . import abi
from .checks.kinds import kind_of
from .checks.subset import SubsetCheck
from .entries import Blueprint, entry_for, is_compiled
from .layout import (
    Bytes,
    Field,
    NotCompilable,
    PackedGame,
    as_numbers,
    lay_out,
    read_fields,
    write_fields,
)
from .source import names_in, reachable


class NotOptedIn(NotCompilable):
    """The class, or a player inside it, does not ask to be compiled."""


class Inner(NamedTuple):
    """The players that a wrapper holds in one attribute, each in a slot of the same size."""

    offset: int
    slot: int
    layouts: list["PlayerLayout"]


def method_flags_of(player: Any) -> int:
    """The methods that a player has, as a bit mask of `abi.METHODS`."""
    return sum(abi.METHODS[name] for name in own_methods(player))


class PlayerLayout:
    """A compiled player's memory and entry point. Raises NotCompilable if it has none.

    Nothing is compiled until `entry` is read.
    """

    def __init__(self, player: Any, game: PackedGame) -> None:
        cls = type(player)
        if not opts_in(player):
            raise NotOptedIn(f"{cls.__name__} does not set compiled = True in its own class body.")
        methods, self.method_flags = own_methods(player), method_flags_of(player)
        self.cls, self.guarded = cls, not is_built_in(cls)
        self.check = SubsetCheck(player, game, methods) if self.guarded else None
        self.functions: list[FunctionType] = reachable([getattr(cls, m) for m in methods], cls)
        mentioned = {name for function in self.functions for name in names_in(function.__code__)}
        attributes = {
            name: value
            for name in sorted(mentioned - {"strategy"})
            if (value := inspect.getattr_static(player, name, cls)) is not cls
        }

        numbers = {name: as_numbers(value) for name, value in attributes.items()}
        packed = [(name, value) for name, value in numbers.items() if value is not None]
        self.fields = lay_out([("strategy", np.zeros(game.moves)), *packed], abi.STRATEGY)
        self.size = max(field.end for field in self.fields.values())
        self.inner: dict[str, Inner] = {}
        slots: dict[str, Field] = {}
        for name, value in attributes.items():
            if layouts := [PlayerLayout(inner, game) for inner in players_in(value)]:
                slot = max(layout.size for layout in layouts)
                self.inner[name] = Inner(self.size, slot, layouts)
                shape = (len(layouts),) if isinstance(value, list | tuple) else ()
                slots[name] = Field(self.size, np.dtype(f"V{slot}"), shape)
                self.size = slots[name].end

        self._kinds = self._kinds_in(player) if self.guarded else {}
        self._player, self._game = player, game
        self._blueprint = Blueprint(
            cls, self.functions, self.fields, slots, self.size, methods, self.guarded
        )
        self.key = self._blueprint.key(game)

    @functools.cached_property
    def entry(self) -> int:
        if not self.method_flags:
            return 0
        # The package's own classes passed this check if they were ever compiled.
        if not self.guarded and not is_compiled(self.key):
            SubsetCheck(self._player, self._game, self._blueprint.methods)
        return entry_for(self._blueprint, self._game, self.key)

    def is_in_cache(self) -> bool:
        """Whether this player's class, and every class inside it, has been compiled before."""
        inside = (layout for inner in self.inner.values() for layout in inner.layouts)
        has_code = not self.method_flags or is_compiled(self.key)
        return has_code and all(layout.is_in_cache() for layout in inside)

    def call(self, memory: Bytes, method: str, *arguments: int) -> bool:
        """Call a method of the player in `memory`, from Python. Return whether it returned."""
        if not self.method_flags & abi.METHODS[method]:
            return True
        words = memory[abi.DONE : abi.STRATEGY].view(np.int64)
        words[: 1 + len(arguments)] = 0, *arguments
        entry = abi.Entry(self.entry)
        entry(abi.METHODS[method], memory.ctypes.data, 1, self._game.memory.ctypes.data)
        return bool(words[0] == abi.RETURNED)

    def _kinds_in(self, player: Any) -> dict[str, Any]:
        """The kind of each attribute, which the check of a user's class has relied on.

        Every reset must leave them the same.
        """
        for hook in ("__getattr__", "__getattribute__", "__setattr__"):
            if getattr(type(player), hook, None) is not getattr(object, hook, None):
                raise NotCompilable(f"It defines {hook}. Use plain attributes.")
        values = {name: getattr(player, name, None) for name in (*self.fields, *self.inner)}
        _refuse_shared_state(values)
        for name in self.fields:
            if (dtype := np.asarray(values[name]).dtype) not in (np.bool_, np.int64, np.float64):
                raise NotCompilable(f"self.{name} holds {dtype} numbers. Use float64 or int64.")
        return {name: kind_of(values[name], name, writable=True) for name in self.fields}

    def walk(self, player: Any, memory: Bytes) -> Iterator[tuple["PlayerLayout", Any, Bytes]]:
        """This layout with its player and memory, and then those inside it, at any depth."""
        yield self, player, memory
        for name, (offset, slot, layouts) in self.inner.items():
            players = players_in(getattr(player, name))
            if list(map(type, players)) != [layout.cls for layout in layouts]:
                raise NotCompilable(f"self.{name} must hold the same players after every reset.")
            for i, (layout, inner) in enumerate(zip(layouts, players, strict=True)):
                yield from layout.walk(
                    inner, memory[..., offset + i * slot : offset + (i + 1) * slot]
                )

    def link(self, player: Any, memory: Bytes) -> None:
        """Write the addresses of the code, which hold in this process only."""
        for layout, _, part in self.walk(player, memory):
            write_header(part, layout.entry, layout.method_flags)

    def write(self, player: Any, memory: Bytes) -> None:
        for layout, inner, part in self.walk(player, memory):
            write_header(part, layout.entry, layout.method_flags)
            write_fields(layout.fields, inner, part)
            if layout.guarded and layout._kinds_in(inner) != layout._kinds:
                raise NotCompilable("Its attributes must have the same types after every reset.")

    def read(self, memory: Bytes, player: Any) -> None:
        for layout, inner, part in self.walk(player, memory):
            read_fields(layout.fields, part, inner)


def write_header(memory: Bytes, entry: int, method_flags: int) -> None:
    memory[..., : abi.DONE].view(np.int64)[...] = entry, method_flags


def _refuse_shared_state(attributes: dict[str, Any]) -> None:
    """Raise NotCompilable if the attributes hold the same list, array or player twice.

    Compiled attributes are separate, so two names for one list would drift apart.
    """
    owners: dict[int, str] = {}
    views: list[tuple[str, Any]] = []
    for name, value in attributes.items():
        for part in _changeable_parts(value):
            twins = [owners[id(part)]] if id(part) in owners else []
            if isinstance(part, np.ndarray):
                twins += [other for other, array in views if np.may_share_memory(array, part)]
                views.append((name, part))
            if twins:
                raise NotCompilable(
                    f"self.{name} shares a list, array or player with self.{twins[0]}. "
                    "Give each its own copy."
                )
            owners[id(part)] = name


def _changeable_parts(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        # A read-only view can still show the changes made to its base.
        if value.flags.writeable or (
            value.base is not None and np.asarray(value.base).flags.writeable
        ):
            yield value
    elif isinstance(value, list | BasePlayer):
        yield value
    if isinstance(value, list | tuple) and value and not np.isscalar(value[0]):
        for item in value:
            yield from _changeable_parts(item)

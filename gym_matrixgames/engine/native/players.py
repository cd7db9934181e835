"""Reading a player that has been reset: what memory it needs, and what code it runs."""

import inspect
from typing import Any, NamedTuple

import numpy as np

from ..inspecting import own_methods, players_in
from . import abi
from .entries import Blueprint, entry_for
from .games import PackedGame
from .layout import Bytes, Field, NotCompilable, as_numbers, lay_out, read_fields, write_fields
from .source import names_in, reachable


class NotOptedIn(NotCompilable):
    """The class, or a player inside it, does not ask to be compiled."""


class Inner(NamedTuple):
    """The players that a wrapper holds in one attribute, each in a slot of the same size."""

    offset: int
    slot: int
    layouts: list["PlayerLayout"]


def abilities_of(player: Any) -> dict[str, int]:
    return {name: abi.METHODS[name] for name in own_methods(player)}


class PlayerLayout:
    """A compiled player's memory and entry point. Raises NotCompilable if it has none."""

    def __init__(self, player: Any, game: PackedGame) -> None:
        cls = type(player)
        if not (vars(cls).get("compiled") and player.compiled):
            raise NotOptedIn(f"{cls.__name__} does not set compiled = True in its own class body.")
        methods = abilities_of(player)
        self.abilities = sum(methods.values())
        functions = reachable([getattr(cls, name) for name in methods], cls)
        mentioned = {name for function in functions for name in names_in(function.__code__)}
        attributes = {
            name: value
            for name in sorted(mentioned - {"strategy"})
            if (value := inspect.getattr_static(player, name, cls)) is not cls
        }
        _refuse_shared_state(player, attributes)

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

        unusable = {
            name: type(value).__name__
            for name, value in attributes.items()
            if name not in self.fields and name not in slots and not inspect.isfunction(value)
        }
        blueprint = Blueprint(cls, functions, self.fields, slots, self.size, methods, unusable)
        self.entry = entry_for(blueprint, game) if methods else 0

    def _parts(self, player: Any, memory: Bytes) -> list[tuple["PlayerLayout", Any, Bytes]]:
        return [
            (layout, inner, memory[..., offset + i * slot : offset + (i + 1) * slot])
            for name, (offset, slot, layouts) in self.inner.items()
            for i, (layout, inner) in enumerate(
                zip(layouts, players_in(getattr(player, name)), strict=True)
            )
        ]

    def link(self, player: Any, memory: Bytes) -> None:
        """Write the addresses of the code, which hold in this process only."""
        write_header(memory, self.entry, self.abilities)
        for layout, inner, part in self._parts(player, memory):
            layout.link(inner, part)

    def write(self, player: Any, memory: Bytes) -> None:
        write_header(memory, self.entry, self.abilities)
        write_fields(self.fields, player, memory)
        for layout, inner, part in self._parts(player, memory):
            layout.write(inner, part)

    def read(self, memory: Bytes, player: Any) -> None:
        read_fields(self.fields, memory, player)
        for layout, inner, part in self._parts(player, memory):
            layout.read(part, inner)


def write_header(memory: Bytes, entry: int, abilities: int) -> None:
    memory[..., : abi.STRATEGY].view(np.int64)[...] = entry, abilities, 0


def _refuse_shared_state(player: Any, attributes: dict[str, Any]) -> None:
    """Compiled attributes are separate, so two names for one list would drift apart."""
    seen: dict[int, str] = {}
    arrays: dict[str, Any] = {}
    for name, value in {"strategy": player.strategy, **attributes}.items():
        rows = [row for row in value if isinstance(row, list)] if isinstance(value, list) else []
        twins = [seen[id(part)] for part in [value, *rows] if id(part) in seen]
        if len(set(map(id, rows))) < len(rows):
            twins.append(name)
        if isinstance(value, np.ndarray) and value.flags.writeable:
            twins += [other for other, array in arrays.items() if np.shares_memory(array, value)]
            arrays[name] = value
        if twins:
            raise NotCompilable(
                f"{type(player).__name__}.{name} shares a list or array with {twins[0]}. "
                "Give each its own copy."
            )
        if isinstance(value, list):
            seen |= dict.fromkeys(map(id, [value, *rows]), name)

"""Compiling a player's methods into one C function."""

import re
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba import types
from numba.extending import register_model

from .abi import (
    ABANDON,
    ARGUMENTS,
    DONE,
    FINISH,
    METHODS,
    OBSERVE,
    PLAN,
    PLAYER_METHODS,
    RAISED,
    RETURNED,
    STRATEGY,
)
from .cache import Cache
from .checks.guards import GuardingCompiler
from .generator import as_stream
from .instructions import attach, peek, poke, record_at
from .internals import RecordModel
from .jit import HELPER, c_function, compile_together
from .layout import Field, NotCompilable, PackedGame
from .source import digest, names_in, plain_function


class Blueprint(NamedTuple):
    """What a player's class is compiled from: its functions, and the layout of its memory."""

    cls: type
    functions: list[FunctionType]
    fields: dict[str, Field]
    slots: dict[str, Field]
    size: int
    methods: list[str]
    guarded: bool
    """Whether it is a user's class, which is compiled with guards."""

    @property
    def own_functions(self) -> dict[str, FunctionType]:
        """Those of the functions that are methods of the class, by name."""
        named = (name for function in self.functions for name in names_in(function.__code__))
        found = {
            name: plain_function(getattr(self.cls, name, None))
            for name in sorted({*self.methods, *named})
        }
        return {name: f for name, f in found.items() if f is not None and f in self.functions}

    def key(self, game: PackedGame) -> str:
        """The cache key: a digest that differs whenever the machine code would."""
        wiring = {name: self.functions.index(f) for name, f in self.own_functions.items()}
        # Guards know which line they are on.
        codes = [f.__code__ for f in self.functions if self.guarded]
        lines = [(code.co_filename, list(code.co_lines())) for code in codes]
        memory = self.fields, self.slots, self.size, game.fields
        return digest(self.functions, wiring, self.methods, memory, lines)


_ENTRIES: dict[str, Any] = {}


def is_compiled(key: str) -> bool:
    return key in _ENTRIES or Cache(key).has_code()


def entry_for(blueprint: Blueprint, game: PackedGame, key: str) -> int:
    """The address of the function that runs a player's methods on its memory."""
    if key not in _ENTRIES:
        try:
            _ENTRIES[key] = _compile(blueprint, game, key)
        except Exception as error:  # Whatever stops Numba, Python can still play.
            _ENTRIES[key] = _explain(error)
    if isinstance(_ENTRIES[key], str):
        raise NotCompilable(_ENTRIES[key])
    return int(_ENTRIES[key].address)


def _record_type(
    fields: dict[str, tuple[Any, int]], size: int, methods: dict[str, Any], **options: Any
) -> Any:
    """A record with methods. Each gets a class of its own, since Numba finds methods by class."""
    cls = type("State", (types.Record,), {})
    register_model(cls)(RecordModel)
    for name, body in methods.items():
        attach(cls, name, body, **options)
    members = [(name, {"type": kind, "offset": offset}) for name, (kind, offset) in fields.items()]
    return cls(members, size, True)


def _typed(field: Field, element: Any = None) -> tuple[Any, int]:
    element = numba.from_dtype(field.dtype) if element is None else element
    if field.shape and element == types.boolean:
        element = types.uint8  # A record cannot hold an array of flags.
    return types.NestedArray(element, field.shape) if field.shape else element, field.offset


def _nothing(*args: Any) -> None:
    pass


def _compile(blueprint: Blueprint, game: PackedGame, key: str) -> Any:
    options: dict[str, Any] = {"boundscheck": True}
    if blueprint.guarded:
        options["pipeline_class"] = GuardingCompiler
    compiled = compile_together(blueprint.functions, **options)
    own = blueprint.own_functions
    fields = {name: _typed(field) for name, field in blueprint.fields.items()}
    for name, slot in blueprint.slots.items():
        strategy = {"strategy": (fields["strategy"][0], STRATEGY)}
        fields[name] = _typed(slot, _record_type(strategy, slot.dtype.itemsize, PLAYER_METHODS))
    methods = {name: compiled[function].py_func for name, function in own.items()}
    as_player = record_at(_record_type(fields, blueprint.size, methods, **options))
    game_fields = {name: _typed(field) for name, field in game.fields.items()}
    as_game = record_at(_record_type(game_fields, game.memory.size, {}))

    nothing = numba.njit(**HELPER)(_nothing)
    redraw, observe, plan, finish, abandon = (
        compiled[own[name]] if name in blueprint.methods else nothing for name in METHODS
    )
    observe_round, observe_take = (nothing, observe) if game.is_stones else (observe, nothing)
    size, is_stones = blueprint.size, game.is_stones

    @numba.njit(**HELPER)  # type: ignore[untyped-decorator]
    def serve(method: int, players: int, count: int, game_address: int) -> None:
        seen = as_game(game_address)
        # Stone players are called one at a time, and are quicker for knowing it.
        for lane in range(1 if is_stones else count):
            address = players + lane * size
            player, arguments = as_player(address), address + ARGUMENTS
            first, second, third = peek(arguments), peek(arguments + 8), peek(arguments + 16)
            if method == OBSERVE:
                observe_round(player, seen, first, second)
                observe_take(player, seen, first, second, third != 0)
            elif method == PLAN:
                plan(player, seen, first, second)
            elif method == FINISH:
                finish(player, seen, first != 0)
            elif method == ABANDON:
                abandon(player, seen)
            else:
                redraw(player, seen, as_stream((first,)))

    def entry(method: int, players: int, count: int, game_address: int) -> None:
        try:  # Numba is slow to compile whatever stands in here, so it is one call.
            serve(method, players, count, game_address)
        except Exception:
            poke(players + DONE, RAISED)
            return
        poke(players + DONE, RETURNED)

    return c_function(entry, Cache(key))


def _explain(error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line for line in text.splitlines() if line.strip() and "mode pipeline" not in line]
    place = re.search(r'File "([^"]*)", (line \d+)', text)
    see = f"See {place[1]}, {place[2]}. " if place else ""
    return f"{see}Numba says: {lines[0][:300] if lines else type(error).__name__}."

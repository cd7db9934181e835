"""Compiling a player's methods into one C function."""

import re
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba import types
from numba.core import errors, ir
from numba.core.datamodel.models import RecordModel
from numba.extending import register_model

from .abi import (
    DONE,
    FINISH,
    METHODS,
    OBSERVE,
    PLAN,
    REDRAW,
    STRATEGY,
    address_of,
    as_stream,
    attach,
    call,
    peek,
    poke,
    record_at,
)
from .cache import Cache
from .games import PackedGame
from .jit import HELPER, c_function, compile_together
from .layout import Field, NotCompilable
from .source import digest, names_in, plain_function


class Blueprint(NamedTuple):
    cls: type
    functions: list[FunctionType]
    fields: dict[str, Field]
    slots: dict[str, Field]
    size: int
    methods: dict[str, int]
    unusable: dict[str, str]
    """Attributes that the code mentions but memory cannot hold, with their types."""


_ENTRIES: dict[str, Any] = {}


def entry_for(blueprint: Blueprint, game: PackedGame) -> int:
    """The address of the function that runs a player's methods on its memory."""
    cls, functions = blueprint.cls, blueprint.functions
    names = sorted({*blueprint.methods, *(n for f in functions for n in names_in(f.__code__))})
    own = {
        name: f for name in names if (f := plain_function(getattr(cls, name, None))) in functions
    }
    wiring = {name: functions.index(function) for name, function in own.items()}
    key = digest(functions, wiring, blueprint[2:6], game.fields)
    if key not in _ENTRIES:
        try:
            _ENTRIES[key] = _compile(blueprint, own, game, key)
        except (
            errors.NumbaError,
            errors.UnsupportedBytecodeError,
            KeyError,
            NotImplementedError,
        ) as error:
            _ENTRIES[key] = _explain(blueprint, error)
    if isinstance(_ENTRIES[key], str):
        raise NotCompilable(_ENTRIES[key])
    return int(_ENTRIES[key].address)


def _record_type(fields: dict[str, tuple[Any, int]], size: int, methods: dict[str, Any]) -> Any:
    """A record with methods. Each gets a class of its own, since Numba finds methods by class."""
    cls = type("State", (types.Record,), {})
    register_model(cls)(RecordModel)
    for name, body in methods.items():
        attach(cls, name, body)
    members = [(name, {"type": kind, "offset": offset}) for name, (kind, offset) in fields.items()]
    return cls(members, size, True)


def _typed(field: Field, element: Any = None) -> tuple[Any, int]:
    element = numba.from_dtype(field.dtype) if element is None else element
    if field.shape and element == types.boolean:
        element = types.uint8  # A record cannot hold an array of flags.
    return types.NestedArray(element, field.shape) if field.shape else element, field.offset


def _inner_methods() -> dict[str, Any]:
    """The methods of a player inside a wrapper, which go through that player's own entry."""

    def redraw(self: Any, game: Any, rng: Any) -> None:
        call(REDRAW, address_of(self), address_of(game), rng.address, 0, 0)

    def observe(self: Any, game: Any, a: Any, b: Any, c: Any = 0) -> None:
        call(OBSERVE, address_of(self), address_of(game), a, b, c)

    def plan(self: Any, game: Any, stones: Any, turn: Any) -> None:
        call(PLAN, address_of(self), address_of(game), stones, turn, 0)

    def finish(self: Any, game: Any, won: Any) -> None:
        call(FINISH, address_of(self), address_of(game), won, 0, 0)

    return {"redraw": redraw, "observe": observe, "plan": plan, "finish": finish}


def _forward(compiled: Any) -> Any:
    def method(self: Any, *args: Any) -> Any:
        return compiled(self, *args)

    return method


def _nothing(*args: Any) -> None:
    pass


def _compile(blueprint: Blueprint, own: dict[str, Any], game: PackedGame, key: str) -> Any:
    compiled = compile_together(blueprint.functions, boundscheck=True)
    fields = {name: _typed(field) for name, field in blueprint.fields.items()}
    for name, slot in blueprint.slots.items():
        strategy = {"strategy": (fields["strategy"][0], STRATEGY)}
        fields[name] = _typed(slot, _record_type(strategy, slot.dtype.itemsize, _inner_methods()))
    methods = {name: _forward(compiled[function]) for name, function in own.items()}
    as_player = record_at(_record_type(fields, blueprint.size, methods))
    game_fields = {name: _typed(field) for name, field in game.fields.items()}
    as_game = record_at(_record_type(game_fields, game.memory.size, {}))

    nothing = numba.njit(**HELPER)(_nothing)
    redraw, observe, plan, finish = (
        compiled[own[name]] if name in blueprint.methods else nothing for name in METHODS
    )
    observe_round, observe_take = (nothing, observe) if game.is_stones else (observe, nothing)

    is_stones, size = game.is_stones, blueprint.size

    def entry(method: int, state: int, game_address: int, a: int, b: int, c: int) -> None:
        player, seen = as_player(state), as_game(game_address)
        try:
            if method == OBSERVE:
                observe_take(player, seen, a, b, c != 0)
                for lane in range(0 if is_stones else max(c, 1)):
                    mine, theirs = (peek(a + 8 * lane), peek(b + 8 * lane)) if c else (a, b)
                    observe_round(as_player(state + lane * size), seen, mine, theirs)
            elif method == PLAN:
                plan(player, seen, a, b)
            elif method == FINISH:
                finish(player, seen, a != 0)
            else:
                redraw(player, seen, as_stream((a,)))
        except Exception:
            return
        poke(state + DONE, 1)

    return c_function(entry, Cache(key, lambda: _refuse_truncation(compiled.values())))


def _refuse_truncation(dispatchers: Any) -> None:
    """Numba would silently cut 0.5 to 0 in an attribute that began as an integer."""
    ranks = (types.Boolean, types.Integer, types.Float)

    def rank(kind: Any) -> int:
        kind = getattr(kind, "dtype", kind) if isinstance(kind, types.Array) else kind
        kind = types.boolean if kind == types.uint8 else kind  # See `_typed`.
        return next((i for i, cls in enumerate(ranks) if isinstance(kind, cls)), -1)

    for result in (result for d in dispatchers for result in d.overloads.values()):
        kinds = result.type_annotation.typemap
        for step in (s for block in result.type_annotation.blocks.values() for s in block.body):
            if isinstance(step, ir.SetAttr) and isinstance(kinds[step.target.name], types.Record):
                target, what = kinds[step.target.name].typeof(step.attr), f"self.{step.attr}"
            elif isinstance(step, ir.SetItem | ir.StaticSetItem):
                target, what = kinds[step.target.name], "a list"
            else:
                continue
            if 0 <= rank(target) < rank(kinds[step.value.name]):
                raise errors.TypingError(
                    f"{what} starts as an integer or a flag, but line {step.loc.line} stores a "
                    "wider number in it, which would be cut. Start it as 0.0 in reset."
                )


def _explain(blueprint: Blueprint, error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    culprits = [
        f"self.{name} is a {kind}; keep only numbers and fixed-size lists or arrays of them."
        for name, kind in blueprint.unusable.items()
        if re.search(rf"\b{name}\b", text.partition("During:")[0])
    ]
    if isinstance(error, KeyError):
        culprits = culprits or [f"The attribute {text} must be set in reset."]
    lines = [line for line in text.splitlines() if line.strip() and "mode pipeline" not in line]
    place = re.search(r'File "[^"]*", line \d+', text)
    said = f"Numba says: {lines[0][:300]}{f' ({place.group()})' if place else ''}" if lines else ""
    return f"{blueprint.cls.__name__} does not compile. {' '.join(culprits) or said}"

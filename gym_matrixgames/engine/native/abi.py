"""How compiled code reaches players and random streams, which it knows only by address."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numba import carray
from numba.extending import overload_attribute, register_jitable

from .. import buffers
from ..streams import DEALING, MOVES, SETUP
from .generator import STREAM_BYTES, as_stream, seed_stream
from .instructions import (
    INLINE,
    address_of,
    attach,
    call_address,
    copy_bytes,
    declare,
    peek,
    pointer,
    poke,
)

# A player's memory starts with these words: the address of its entry, the methods that it has,
# how the last call ended, and that call's arguments after `game`. Then comes its strategy.
ENTRY, ABILITIES, DONE, ARGUMENTS, STRATEGY = 0, 8, 16, 24, 48
RETURNED, RAISED = 1, 2
REDRAW, OBSERVE, PLAN, FINISH, ABANDON, RESET = 1, 2, 4, 8, 16, 32
METHODS = {"redraw": REDRAW, "observe": OBSERVE, "plan": PLAN, "finish": FINISH, "abandon": ABANDON}
Entry = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 4)
"""`entry(method, players, count, game)` calls one method of `count` players that lie in a row."""

LANE_STREAM_BYTES = 3 * STREAM_BYTES
"""A lane has a stream for each purpose: set-up, moves and dealing."""


class PlayerError(Exception):
    """A compiled player raised an exception, which cannot itself cross a function pointer."""


class Interrupted(Exception):
    """A callback to Python raised an exception, or was stopped by Ctrl-C."""


class Handle(NamedTuple):
    address: int
    size: int


class LaneView(NamedTuple):
    """The compiled counterpart of `PlainLanes`."""

    memory: int
    stride: int
    template: int
    """A player that has just been reset."""
    starter: int
    start_method: int
    """The entry, if there is one, and the method that make a match's random choices."""
    sampler: int
    """The function that draws every lane's move."""
    game: int
    streams: int
    matches: int
    """Each lane's key and match index."""
    size: int
    role: int


def enter(entry: int, method: int, players: int, count: int, game: int) -> None:
    """Call an `Entry` by its address, and raise an error if the call did not finish."""
    # A flag, not a return value: a callback that Ctrl-C interrupts returns garbage.
    poke(players + DONE, 0)
    call_address(entry, (method, players, count, game))
    if peek(players + DONE) != RETURNED:
        if peek(players + DONE) == RAISED:
            raise PlayerError
        raise Interrupted


def call(method: int, target: Any, game: Any, first: int, second: int, third: int) -> None:
    """`player.method(game, first, second, third)`, less the arguments that it does not take."""
    player = address_of(target)
    if peek(player + ABILITIES) & method:
        poke(player + ARGUMENTS, first)
        poke(player + ARGUMENTS + 8, second)
        poke(player + ARGUMENTS + 16, third)
        enter(peek(player + ENTRY), method, player, 1, address_of(game))


def stream_address(view: LaneView, lane: int, purpose: int) -> int:
    return view.streams + lane * LANE_STREAM_BYTES + purpose // 2 * STREAM_BYTES


for _helper in (enter, call, stream_address):
    register_jitable(**INLINE)(_helper)


def _begin(self: Any, lane: Any, key: Any, index: Any) -> None:
    for purpose in (SETUP, MOVES, DEALING):
        seed_stream(stream_address(self, lane, purpose), key, index, purpose + self.role)
    state = self.memory + lane * self.stride
    copy_bytes(state, self.template, self.stride)
    poke(self.matches + 16 * lane, key)
    poke(self.matches + 16 * lane + 8, index)
    if self.starter:
        poke(state + ARGUMENTS, stream_address(self, lane, SETUP))
        enter(self.starter, self.start_method, state, 1, self.game)


def _player(self: Any, lane: Any) -> Any:
    return as_handle((self.memory + lane * self.stride, self.size))


def _moves(self: Any, lane: Any) -> Any:
    return as_stream((stream_address(self, lane, MOVES),))


def _dealing(self: Any, lane: Any) -> Any:
    return as_stream((stream_address(self, lane, DEALING),))


def _draw_all(self: Any, moves: Any, lanes: Any) -> None:
    first_stream = stream_address(self, 0, MOVES)
    call_address(
        self.sampler, (self.memory, self.stride, lanes, first_stream, np.int64(moves.ctypes.data))
    )


def _observe_all(self: Any, mine: Any, theirs: Any, lanes: Any) -> None:
    if peek(self.memory + ABILITIES) & OBSERVE:
        for lane in range(lanes):
            poke(self.memory + lane * self.stride + ARGUMENTS, mine[lane])
            poke(self.memory + lane * self.stride + ARGUMENTS + 8, theirs[lane])
        enter(peek(self.memory + ENTRY), OBSERVE, self.memory, lanes, self.game)


def _strategy(self: Any) -> Any:
    return carray(pointer(self.address + STRATEGY), self.size, np.float64)


def _redraw(self: Any, game: Any, rng: Any) -> None:
    call(REDRAW, self, game, rng.address, 0, 0)


def _observe(self: Any, game: Any, first: Any, second: Any, third: Any = 0) -> None:
    call(OBSERVE, self, game, first, second, third)


def _plan(self: Any, game: Any, stones: Any, turn: Any) -> None:
    call(PLAN, self, game, stones, turn, 0)


def _finish(self: Any, game: Any, won: Any) -> None:
    call(FINISH, self, game, won, 0, 0)


def _abandon(self: Any, game: Any) -> None:
    call(ABANDON, self, game, 0, 0, 0)


PLAYER_METHODS = {
    "redraw": _redraw,
    "observe": _observe,
    "plan": _plan,
    "finish": _finish,
    "abandon": _abandon,
}
"""How a loop or a wrapper calls a player: through that player's own entry."""
LANE_METHODS = _begin, _player, _moves, _dealing, _draw_all, _observe_all

# Cached code finds these classes by name.
HandleType, as_handle = declare(Handle, PLAYER_METHODS)
LaneViewType, _ = declare(LaneView, {method.__name__[1:]: method for method in LANE_METHODS})
attach(HandleType, "strategy", _strategy, overload_attribute)


def _push_one_hot(values: Any, width: int, index: int) -> None:
    # Numba's own overlapping assignment would allocate a copy.
    address, block = values.ctypes.data, width * values.itemsize
    if len(values) > width:  # Even an empty copy costs a call.
        copy_bytes(address + block, address, len(values) * values.itemsize - block)
    for i in range(width):
        values[np.uint64(i)] = i == index


buffers.push_one_hot.compiled_as = _push_one_hot  # type: ignore[attr-defined]

"""Lanes: copies of one player, each in a match of its own.

The loops in `matrix_loop` and `stone_loop` are written against the methods of `PlainLanes`.
`native.lanes` offers the same to compiled code, so one loop serves both.
"""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from . import streams
from .drawing import draw_move

Loop = Callable[..., int]


class NotCompiledWarning(UserWarning):
    """Something that was meant to be compiled runs as Python."""


class PlainLanes:
    """Lanes that run as ordinary Python. The first holds `player` itself."""

    batched = False

    def __init__(self, player: Any, game: Any, role: int, count: int = 1) -> None:
        self.game, self.count, self._role = game, count, role
        self._players = [player, *(copy.deepcopy(player) for _ in range(count - 1))]
        self._matches = [(0, 0)] * count
        self._setup: dict[int, Generator] = {}
        self._moves: dict[int, Generator] = {}
        self._dealing: dict[int, Generator] = {}
        self.unmeasured: list[float] = []
        """Strategies, end to end, that wait for `matrix_loop.finish_measuring`."""

    def begin(self, lane: int, key: int, index: int) -> None:
        """Start match number `index` of the seed that gave `key`."""
        self._matches[lane] = int(key), int(index)
        self._moves[lane] = self._stream(lane, streams.MOVES)
        self._dealing.pop(lane, None)
        self._setup[lane] = self._stream(lane, streams.SETUP)
        self._players[lane].reset(self.game, self._setup[lane])

    def reseed(self, lane: int, key: int) -> None:
        """Give the rest of a match other draws, also where the player has kept its generator."""
        for purpose, kept in ((streams.SETUP, self._setup), (streams.MOVES, self._moves)):
            if lane in kept:
                kept[lane].bit_generator.state = streams.stream(key, 0, purpose).bit_generator.state

    def _stream(self, lane: int, purpose: int) -> Generator:
        return streams.stream(*self._matches[lane], purpose + self._role)

    def player(self, lane: int) -> Any:
        return self._players[lane]

    def moves(self, lane: int) -> Generator:
        """The stream that this player's moves are drawn from."""
        return self._moves[lane]

    def dealing(self, lane: int) -> Generator:
        """The stream that piles and first players are drawn from."""
        if lane not in self._dealing:
            self._dealing[lane] = self._stream(lane, streams.DEALING)
        return self._dealing[lane]

    def draw_all(self, moves: list[int], lanes: int) -> None:
        """Draw each lane's next move in a matrix game, or BAD_STRATEGY."""
        for lane in range(lanes):
            moves[lane] = draw_move(
                self._players[lane], self.game.moves, self._moves[lane].random()
            )

    def observe_all(self, mine: list[int], theirs: list[int], lanes: int) -> None:
        for lane in range(lanes):
            self._players[lane].observe(self.game, mine[lane], theirs[lane])

    def run(self, loop: Loop, *arguments: Any) -> int:
        return loop(self, *arguments)

    def play(self, loop: Loop, opponents: Any, *arguments: Any) -> int:
        return loop(self, opponents, *arguments)

    def field(self, name: str) -> NDArray[Any]:
        """One attribute of the player, across the lanes."""
        return np.array([getattr(player, name) for player in self._players])

    def strategy(self, lane: int) -> list[float]:
        return list(self._players[lane].strategy)

    def snapshot(self, lane: int) -> Any:
        """A copy of the player as it is now."""
        return copy.deepcopy(self.player(lane))

    def prepare(self) -> None:
        """Bring every lane's strategy up to date. Only batched players have work to do here."""


def batches_in_python(player: Any) -> bool:
    return bool(getattr(player, "batches_in_python", False))


class BatchedLanes(PlainLanes):
    """Plain lanes of a policy, which gives the strategies of them all in one call."""

    batched = True

    def __init__(self, player: Any, game: Any, role: int, count: int) -> None:
        super().__init__(player, game, role, count)
        for each in self._players:
            each.waits_for_batch, each.due = True, False

    def snapshot(self, lane: int) -> Any:
        player = super().snapshot(lane)
        player.waits_for_batch = False
        return player

    def prepare(self) -> None:
        self._players[0].decide_for(self._players)


def plain_lanes(player: Any, game: Any, role: int, count: int, batch: bool = True) -> PlainLanes:
    kind = BatchedLanes if batch and batches_in_python(player) else PlainLanes
    return kind(player, game, role, count)

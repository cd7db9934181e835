"""Lanes: copies of one player, each in a match of its own.

The loops in `matrix_loop` and `stone_loop` are written against the methods of `PlainLanes`.
`native.lanes` offers the same to compiled code, so one loop serves both.
"""

import copy
from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from . import streams
from .drawing import draw_move

Loop = Callable[..., int]


class PlainLanes:
    """One lane that runs as ordinary Python."""

    count = 1
    batched = False

    def __init__(self, player: Any, game: Any, role: int) -> None:
        self._player, self.game, self._role = player, game, role
        self.view = self

    def begin(self, lane: int, key: int, index: int) -> None:
        """Start match number `index` of the seed that gave `key`."""
        self._match = key, index
        self._moves = streams.stream(key, index, streams.MOVES + self._role)
        self._dealing: Generator | None = None
        self._player.reset(self.game, streams.stream(key, index, streams.SETUP + self._role))

    def player(self, lane: int) -> Any:
        return self._player

    def moves(self, lane: int) -> Generator:
        """The stream that this player's moves are drawn from."""
        return self._moves

    def dealing(self, lane: int) -> Generator:
        """The stream that piles and first players are drawn from."""
        if self._dealing is None:
            self._dealing = streams.stream(*self._match, streams.DEALING + self._role)
        return self._dealing

    def draw_all(self, moves: list[int], lanes: int) -> None:
        """Draw each lane's next move in a matrix game, or BAD_STRATEGY."""
        moves[0] = draw_move(self._player, self.game.moves, self._moves.random())

    def observe_all(self, mine: list[int], theirs: list[int], lanes: int) -> None:
        self._player.observe(self.game, mine[0], theirs[0])

    def snapshot(self, lane: int) -> Any:
        """A copy of the player as it is now."""
        return copy.deepcopy(self._player)

    def prepare(self) -> None:
        """Bring every lane's strategy up to date. Only batched players have work to do here."""

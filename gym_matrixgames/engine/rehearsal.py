"""Calls that a match might make, for trying a player by itself."""

from collections.abc import Iterator
from typing import cast

from numpy.random import Generator

from gym_matrixgames.games.stones import (
    MOVER,
    NOBODY,
    PILE,
    POSITION_SIZE,
    StoneGame,
    deal,
    take_stones,
    turn_of_mover,
    winner,
)
from gym_matrixgames_agents import Seat, Stones

from .streams import AGENT

Call = tuple[str, *tuple[int, ...]]
"""A method's name, and its arguments after `game`."""


def random_calls(game: Seat | Stones, rng: Generator) -> Iterator[Call]:
    """Yield the calls of random play, without end."""
    while isinstance(game, StoneGame):
        yield from _random_game(game, rng)
    seat = cast(Seat, game)
    while True:
        yield "observe", int(rng.integers(seat.moves)), int(rng.integers(seat.opponent_moves))


def _random_game(game: StoneGame, rng: Generator) -> Iterator[Call]:
    position = [0] * POSITION_SIZE
    deal(game, position, rng)
    while winner(game, position) == NOBODY:
        stones, mine = position[PILE], position[MOVER] == AGENT
        if mine:
            yield "plan", stones, turn_of_mover(position)
        action = take_stones(game, position, int(rng.integers(len(game.takes))))
        yield "observe", stones, action, mine
    yield ("finish", winner(game, position) == AGENT) if rng.random() < 0.9 else ("abandon",)

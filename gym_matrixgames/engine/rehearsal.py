"""Calls that a match might make, for trying or timing a player by itself."""

from collections.abc import Iterator
from typing import Any

from gym_matrixgames.games import stones as rules


def random_calls(game: Any, rng: Any) -> Iterator[tuple[Any, ...]]:
    """Without end: a method's name, and its arguments after `game`."""
    if isinstance(game, rules.StoneGame):
        yield from _stone_calls(game, rng)
    while True:
        yield "observe", int(rng.integers(game.moves)), int(rng.integers(game.opponent_moves))


def _stone_calls(game: Any, rng: Any) -> Iterator[tuple[Any, ...]]:
    position = [0] * rules.POSITION_SIZE
    while True:
        rules.deal(game, position, rng)
        while rules.winner(game, position) == rules.NOBODY:
            stones, mine = position[rules.PILE], position[rules.MOVER] == 0
            if mine:
                yield "plan", stones, rules.turn_of_mover(position)
            action = rules.take_stones(game, position, int(rng.integers(len(game.takes))))
            yield "observe", stones, action, mine
        yield ("finish", rules.winner(game, position) == 0) if rng.random() < 0.9 else ("abandon",)

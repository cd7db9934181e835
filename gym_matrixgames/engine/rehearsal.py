"""Calls that a match might make, for trying or timing a player by itself."""

from collections.abc import Iterator
from typing import cast

from numpy.random import Generator

from gym_matrixgames.games.stones import MOVER, NOBODY, POSITION_SIZE, StoneGame, deal, winner
from gym_matrixgames_agents import Seat, StonePlayer, Stones

from .stone_loop import finish_game, plan_take, play_take
from .streams import AGENT

Call = tuple[str, *tuple[int, ...]]
"""A method's name, and its arguments after `game`."""


def random_calls(game: Seat | Stones, rng: Generator) -> Iterator[Call]:
    """Without end."""
    while isinstance(game, StoneGame):
        yield from _random_game(game, rng)
    seat = cast(Seat, game)
    while True:
        yield "observe", int(rng.integers(seat.moves)), int(rng.integers(seat.opponent_moves))


class _Recorder(StonePlayer):
    def __init__(self) -> None:
        self.calls: list[Call] = []

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.calls.append(("plan", stones, turn))

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        self.calls.append(("observe", stones, action, mine))

    def finish(self, game: Stones, won: bool) -> None:
        self.calls.append(("finish", won))


def _random_game(game: StoneGame, rng: Generator) -> Iterator[Call]:
    position, agent, opponent = [0] * POSITION_SIZE, _Recorder(), StonePlayer()
    deal(game, position, rng)
    while winner(game, position) == NOBODY:
        if position[MOVER] == AGENT:
            plan_take(position, agent, game)
        play_take(game, position, int(rng.integers(len(game.takes))), agent, opponent, game)
        yield from agent.calls
        agent.calls.clear()
    finish_game(game, position, agent, opponent, game)
    yield agent.calls[0] if rng.random() < 0.9 else ("abandon",)

"""A control for MB1: the same rule, without being told the payoffs."""

import numpy as np
from numpy.random import Generator

from . import checks
from .mixes import best_reply, play_pure, step_towards, uniform
from .player import Player, Seat


class MB1FromRewards(Player):
    """Play as MB1 does, on a matrix that it fills in from its own rewards.

    It takes a pair of moves that it has not met to pay the most, and so comes to try it.
    """

    compiled = True
    knows_payoffs = False

    def __init__(self, c: float = 2) -> None:
        self.gain = 1 / checks.number("c", c, 1)

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)
        self.payoffs = np.ones((game.moves, game.opponent_moves))
        self.estimate = uniform(game.opponent_moves)
        self.n = 0

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.n += 1
        self.payoffs[mine][theirs] = game.scaled[mine][theirs]
        step_towards(self.estimate, theirs, self.gain if self.n > 1 else 1.0)
        play_pure(self.strategy, best_reply(self.payoffs, self.estimate))

"""Tabular Q-learning in a repeated matrix game, after Watkins and Dayan (1992)."""

import numpy as np
from numpy.random import Generator

from . import checks
from .mixes import TIE, add_noise, normalise, uniform
from .player import Player, Seat

MOST_VALUES = 2**18


class QTable(Player):
    """Learn each move's worth after the last pairs of moves, from its own rewards alone.

    Q(s, a) ← Q(s, a) + step · (reward + gamma · max Q(s′, ·) − Q(s, a))

    Args:
        depth: How many pairs of moves make a state. It is lowered if the table would pass 2¹⁸
            values. With 0 there is one state, as for Claus and Boutilier's (1998) learners.
        gamma: The discount.
        step: The learning rate.
        exploration: The chance of a random move.
    """

    compiled = True
    knows_payoffs = False

    def __init__(
        self, depth: int = 1, gamma: float = 0.9, step: float = 0.1, exploration: float = 0.1
    ) -> None:
        self.depth = checks.whole("depth", depth, 0, 64)
        self.gamma = checks.number("gamma", gamma, 0, 0.999)
        self.step = checks.number("step", step, 0, 1)
        self.exploration = checks.number("exploration", exploration, 0, 1)

    def reset(self, game: Seat, rng: Generator) -> None:
        pairs = game.moves * game.opponent_moves
        self.length = max(n for n in range(self.depth + 1) if pairs**n * game.moves <= MOST_VALUES)
        # Each value starts as that of a middling reward in every round.
        self.table = np.full((pairs**self.length, game.moves), 0.5 / (1 - self.gamma))
        self.state = self.n = 0
        self.strategy = uniform(game.moves)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        # A state is the last pairs, read as the digits of one number.
        after = ((self.state * game.moves + mine) * game.opponent_moves + theirs) % len(self.table)
        if self.n >= self.length:
            target = game.scaled[mine][theirs] + self.gamma * self.table[after].max()
            self.table[self.state, mine] += self.step * (target - self.table[self.state, mine])
        self.state, self.n = after, self.n + 1

        best = self.table[after].max()
        for i in range(game.moves):
            self.strategy[i] = 1.0 if self.table[after, i] >= best - TIE else 0.0
        normalise(self.strategy, self.strategy)
        add_noise(self.strategy, self.exploration)

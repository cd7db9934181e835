"""Tabular Q-learning for the stone game, after Watkins and Dayan (1992)."""

from collections.abc import Sequence

from numpy.random import Generator

from . import checks
from .player import Stones
from .stone_learners import UNUSED, TableLearner

HALF_LIFE = 100


class StoneQLearning(TableLearner):
    """Learn each take's worth from each pile: Q ← Q + step · (best Q at its next turn − Q).

    The last take of a game moves towards +1 or −1 instead. The chance of a random take starts at
    `exploration`, and has halved after 100 games.
    """

    compiled = True

    def __init__(
        self,
        step: float = 0.2,
        exploration: float = 0.1,
        *,
        table: Sequence[Sequence[float]] | None = None,
    ) -> None:
        super().__init__(table)
        self.step = checks.number("step", step, 0, 1)
        self.exploration = checks.number("exploration", exploration, 0, 1)

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        self.start_table(game, game.largest_pile + 1, [0.0] * len(game.takes))
        self.games = 0
        self.last_pile = self.last_action = UNUSED

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        q = self.table[stones]
        best, legal, ties = -2.0, 0, 0
        for action in range(len(game.takes)):
            if game.takes[action] <= stones:
                legal += 1
                ties = 1 if q[action] > best else ties + (q[action] == best)
                best = max(best, q[action])
        self.learn(best)

        exploring = self.exploration * HALF_LIFE / (HALF_LIFE + self.games)
        for action in range(len(game.takes)):
            greedy = (1 - exploring) / ties if q[action] == best else 0.0
            allowed = game.takes[action] <= stones
            self.strategy[action] = greedy + exploring / legal if allowed else 0.0

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        if mine:
            self.last_pile, self.last_action = stones, action

    def finish(self, game: Stones, won: bool) -> None:
        self.learn(1.0 if won else -1.0)
        self.games += 1

    def abandon(self, game: Stones) -> None:
        self.last_pile = UNUSED

    def learn(self, target: float) -> None:
        if self.last_pile != UNUSED:
            q = self.table[self.last_pile]
            q[self.last_action] += self.step * (target - q[self.last_action])
        self.last_pile = UNUSED

    def stop_learning(self) -> None:
        self.step = self.exploration = 0.0

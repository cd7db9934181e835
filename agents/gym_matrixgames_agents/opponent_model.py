"""The stone game's counterpart of MB2: count the opponent's takes, and reply best to the counts."""

import math

import numpy as np
from numpy.random import Generator

from . import checks
from .mixes import TIE, normalise
from .player import StonePlayer, Stones


class OpponentModel(StonePlayer):
    """Count the opponent's takes at each pile, and reply best to them by dynamic programming.

    Each pile also has one imagined take. A share `optimism` of it is the take that suits this
    player best, and the rest is the one that suits it worst. So it goes to look at the piles that
    it has seen least, but never gives up a won position for that.

    It works with the chance of losing, which keeps its precision when it is tiny.

    Args:
        optimism: Its belief that the opponent goes wrong at a pile that it has not yet seen.
    """

    compiled = True
    learns_one_opponent = True

    def __init__(self, optimism: float = 0.3) -> None:
        self.optimism = checks.number("optimism", optimism, 0, 0.99)

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        self.counts = np.zeros((game.largest_pile + 1, len(game.takes)))
        self.risk_to_move = [0.0] * (game.largest_pile + 1)
        """For each pile, the chance of losing if this player is to move."""
        self.risk_left = [0.0] * (game.largest_pile + 1)
        """The same if it leaves that pile to the opponent."""

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        if not mine:
            self.counts[stones, action] += 1

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        if turn == 0:  # No smaller pile gets a new count before this game has passed it.
            for pile in range(stones + 1):
                self.solve(game, pile)
        least = self.risk_to_move[stones]
        for action in range(len(game.takes)):
            left = stones - game.takes[action]
            is_best = left >= 0 and self.risk_left[left] <= least * (1 + TIE)
            self.strategy[action] = 1.0 if is_best else 0.0
        normalise(self.strategy, self.strategy)

    def solve(self, game: Stones, pile: int) -> None:
        """Find both risks at a pile, from those at the smaller ones.

        risk_to_move = min risk_left(after the take)
        risk_left = (Σ counts · risk_to_move(after the take) + the imagined take's) / (Σ counts + 1)
        """
        own_best, best, worst, seen, total = math.inf, math.inf, 0.0, 0.0, 0.0
        for action in range(len(game.takes)):
            left = pile - game.takes[action]
            if left >= 0:
                own_best = min(own_best, self.risk_left[left])
                best, worst = (
                    min(best, self.risk_to_move[left]),
                    max(worst, self.risk_to_move[left]),
                )
                seen += self.counts[pile, action]
                total += self.counts[pile, action] * self.risk_to_move[left]
        if own_best == math.inf:  # Whoever is to move has no take.
            self.risk_to_move[pile] = 0.0 if game.misere else 1.0
            self.risk_left[pile] = 1.0 if game.misere else 0.0
        else:
            imagined = self.optimism * best + (1 - self.optimism) * worst
            self.risk_to_move[pile] = own_best
            # A risk that rounded to 0 could not be told from a sure win.
            self.risk_left[pile] = max((total + imagined) / (seen + 1), 1e-300 if worst else 0.0)

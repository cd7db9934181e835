"""Exploiting with no more than a budget at risk.

After Ganzfried and Sandholm, Safe Opponent Exploitation (2015).
"""

from collections.abc import Sequence

from numpy.random import Generator

from . import checks
from .copying import copy_of
from .mixes import TIE, copy_strategy
from .player import Player, Seat


class Safe(Player):
    """Follow `player`, but never let the expected total fall below rounds × value − budget.

    A balance k starts at the budget. Each round plays the x nearest to the player's own mix, on
    the line from the maximin strategy, for which min(xA) ≥ value − k. After column j, k grows by
    (xA)[j] − value: only what the opponent has given away is ever risked again.
    """

    compiled = True

    def __init__(self, player: Player, budget: float = 0.0) -> None:
        self.player = copy_of(checks.inner_player("player", player, Player))
        self.budget = checks.number("budget", budget)

    def reset(self, game: Seat, rng: Generator) -> None:
        super().reset(game, rng)
        self.player.reset(game, rng)
        # In scaled payoffs, where one tolerance fits every game.
        self.maximin_payoffs = [
            expected_payoff(game, self.strategy, j) for j in range(game.opponent_moves)
        ]
        self.floor = min(self.maximin_payoffs)
        self.balance = self.budget / game.span
        self.limit_risk(game)

    def redraw(self, game: Seat, rng: Generator) -> None:
        self.player.redraw(game, rng)
        self.limit_risk(game)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        gift = expected_payoff(game, self.strategy, theirs) - self.floor
        # A gift of mere rounding would be staked, and would double until it was real money.
        if gift < 0 or gift > TIE:
            self.balance = max(self.balance + gift, 0.0)
        self.player.observe(game, mine, theirs)
        self.limit_risk(game)

    def limit_risk(self, game: Seat) -> None:
        """Set `strategy` as near to the inner player's as the balance allows."""
        proposed, share = self.strategy, 1.0
        copy_strategy(proposed, self.player.strategy)
        for j in range(game.opponent_moves):
            room = self.maximin_payoffs[j] - self.floor + self.balance
            drop = self.maximin_payoffs[j] - expected_payoff(game, proposed, j)
            if drop > room + 1e-15:
                share = min(share, room / drop)
        for i in range(game.moves):
            self.strategy[i] = share * proposed[i] + (1 - share) * game.maximin[i]


def expected_payoff(game: Seat, strategy: Sequence[float], theirs: int) -> float:
    """(xA)[j], scaled but not clipped, so that the guarantee is in real payoffs."""
    total = 0.0
    for i in range(game.moves):
        total += strategy[i] * ((float(game.payoffs[i][theirs]) - game.origin) / game.span)
    return total

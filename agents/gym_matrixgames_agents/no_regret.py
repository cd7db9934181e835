"""Learners that, against any opponent, come to earn as much as the best single move would have.

They work on payoffs scaled to [0, 1], as do the bounds below. T counts rounds and m moves. The
bounds are on external regret: the best single move's total minus the learner's expected total.
Each source is cited for the method. The bounds are stated for our versions, and the tests check
them. In a game with huge penalties the other payoffs set the scale, and the bounds may not hold.
"""

import math

from numpy.random import Generator

from . import checks
from .mixes import TIE, copy_into, normalise, softmax, uniform
from .player import Player, Seat

OUTSIZED_REGRET = -2.0
"""In one round, only an outsized loss can take a regret from 0 to this."""


class ScoreKeeper(Player):
    """Keeps a score for each move. Starts evenly, but for moves that risk an outsized loss."""

    def reset(self, game: Seat, rng: Generator) -> None:
        self.opening = uniform(game.moves)
        if self.knows_payoffs:
            normalise(self.opening, [float(min(row) >= 0) for row in game.relative])
        self.strategy = list(self.opening)
        self.scores = [0.0] * game.moves
        self.n = 0

    def add_payoffs(self, game: Seat, theirs: int) -> None:
        """Credit every move with what it would have earned."""
        self.n += 1
        for i in range(game.moves):
            self.scores[i] += game.relative[i][theirs]


class SmoothFictitiousPlay(ScoreKeeper):
    """Reply softly to the opponent's frequencies: x ∝ exp(mean payoff / temperature).

    The method is from Fudenberg and Levine (1995). With temperature τ, our version has
    external regret ≤ T·τ·ln m + (1 + ln T)/τ + 1.
    """

    compiled = True

    def __init__(self, temperature: float = 0.02) -> None:
        self.temperature = checks.number("temperature", temperature, 1e-12)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.add_payoffs(game, theirs)
        softmax(self.strategy, self.scores, 1 / (self.n * self.temperature))


class Hedge(ScoreKeeper):
    """Exponential weights: x ∝ exp(η · total payoff), with η = rate · √(8 ln m / t) in round t.

    The method is from Freund and Schapire (1997), here with a learning rate that falls over time.
    With rate 1, our version has external regret ≤ √(2 T ln m) + √(ln m / 8).
    """

    compiled = True

    def __init__(self, rate: float = 1.0) -> None:
        self.rate = checks.number("rate", rate, 0, 1e12)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.add_payoffs(game, theirs)
        eta = self.rate * math.sqrt(8 * math.log(game.moves) / (self.n + 1))
        softmax(self.strategy, self.scores, eta)


class OptimisticHedge(ScoreKeeper):
    """Hedge that expects the last round again: x ∝ exp(rate · (total + last payoff)).

    Based on Rakhlin and Sridharan (2013). For the payoff vectors u, our version has
    external regret ≤ ln m / rate + rate · Σ‖u(t) − u(t−1)‖∞². This bound grows only when the
    opponent changes its move.
    """

    compiled = True

    def __init__(self, rate: float = 0.5) -> None:
        self.rate = checks.number("rate", rate, 0, 1e12)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.add_payoffs(game, theirs)
        for i in range(game.moves):
            self.strategy[i] = self.scores[i] + game.relative[i][theirs]
        softmax(self.strategy, self.strategy, self.rate)


class RegretMatching(ScoreKeeper):
    """Play each move in proportion to how much more it would have earned by always playing it.

    Based on Hart and Mas-Colell (2000), with one external regret for each move, measured from its
    own expected payoff. It is not their procedure with a regret for each pair of moves, which leads
    to correlated equilibria. Our version has external regret ≤ √(m T).

    After a round whose column is u: regrets ← regrets + u − x · u, and then x ∝ max(regrets, 0).
    """

    compiled = True
    lowest_regret = -math.inf

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        expected = self.expected_payoff(game, theirs)
        for i in range(game.moves):
            self.scores[i] = self.floored(self.scores[i] + game.relative[i][theirs] - expected)
        if max(self.scores) > 0:
            normalise(self.strategy, self.scores)
        else:
            copy_into(self.strategy, self.opening)

    def expected_payoff(self, game: Seat, theirs: int) -> float:
        """x · u, without an outsized loss that its opening moves would have avoided.

        Such a loss counts against its own move. Credited to the rest, it would drown them.
        """
        expected, worst = 0.0, 0.0
        for i in range(game.moves):
            expected += self.strategy[i] * game.relative[i][theirs]
            if self.opening[i] > 0:
                worst = min(worst, game.relative[i][theirs])
        return max(expected, worst)

    def floored(self, regret: float) -> float:
        """A regret as it is kept: mere rounding is 0, and an outsized loss is never forgotten."""
        if regret <= OUTSIZED_REGRET:
            return regret
        return max(regret if abs(regret) > TIE else 0.0, self.lowest_regret)


class RegretMatchingPlus(RegretMatching):
    """Regret matching that forgets negative regret, and so recovers faster after a change.

    The method is from Tammelin (2014). Our version has external regret ≤ √(m T).
    """

    compiled = True
    lowest_regret = 0.0


class Exp3(ScoreKeeper):
    """Hedge for one who sees only its own reward: a loss is divided by its move's probability.

    This is the form with losses and no added exploration, as in chapter 11 of Lattimore and
    Szepesvári (2020), here with the falling η = rate · √(ln m / (m t)). The original, of Auer,
    Cesa-Bianchi, Freund and Schapire (2002), estimates rewards and mixes in uniform play. With rate
    1, against an opponent that ignores it, expected external regret ≤ 2 √(m T ln m).
    """

    compiled = True
    knows_payoffs = False

    def __init__(self, rate: float = 1.0) -> None:
        self.rate = checks.number("rate", rate, 0, 1e12)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.n += 1
        loss = 1 - game.relative[mine][theirs]
        # A wrapper may have played a move that this player gave no chance.
        self.scores[mine] -= loss / max(self.strategy[mine], TIE)
        eta = self.rate * math.sqrt(math.log(game.moves) / (game.moves * (self.n + 1)))
        softmax(self.strategy, self.scores, eta)

"""Learners that see only their own reward r, scaled to [0, 1], and reinforce the move made."""

import math

from numpy.random import Generator

from . import checks
from .mixes import TIE, dot, normalise, step_towards, uniform
from .player import Player, Seat


class RewardInaction(Player):
    """The linear reward-inaction automaton: x ← x + step · r · (e(move) − x).

    See Narendra and Thathachar (1974). Against a fixed mix its expected payoff never falls, and
    with a small step size it almost always settles on the best move.
    """

    compiled = True
    knows_payoffs = False

    def __init__(self, step: float = 0.1) -> None:
        self.step = checks.number("step", step, 0, 1)

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        step_towards(self.strategy, mine, self.step * game.scaled[mine][theirs])


class RewardPenalty(RewardInaction):
    """The linear reward-penalty automaton: r draws x to the move made, and 1 − r to the others.

    See Narendra and Thathachar (1974). It never settles: against a fixed mix, each move's mean
    probability tends to be proportional to 1 / (1 − its mean reward).
    """

    compiled = True

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        if game.moves == 1:
            return
        reward = game.scaled[mine][theirs]
        for i in range(game.moves):
            target = reward if i == mine else (1 - reward) / (game.moves - 1)
            self.strategy[i] += self.step * (target - self.strategy[i])


class RothErev(Player):
    """Play in proportion to propensities, which fade by `forgetting` and grow by the reward.

    Roth and Erev (1995). With no forgetting, against a fixed mix, the best move's probability
    tends to 1, though slowly.
    """

    compiled = True
    knows_payoffs = False

    def __init__(self, forgetting: float = 0.0, strength: float = 1.0) -> None:
        self.forgetting = checks.number("forgetting", forgetting, 0, 1)
        self.strength = checks.number("strength", strength, 1e-12, 1e12)

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)
        self.propensities = [self.strength] * game.moves

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        for i in range(game.moves):
            self.propensities[i] *= 1 - self.forgetting
        self.propensities[mine] += game.scaled[mine][theirs]
        normalise(self.strategy, self.propensities)


class WolfPhc(Player):
    """Win or learn fast: climb towards the move of highest Q, four times as fast when losing.

    Bowling and Veloso (2002). It is losing when its policy rates below its average policy. Against
    a fixed mix it converges to the best reply, apart from its `exploration`.

    Args:
        decay: Use step / (1 + t/100) in round t, and let Q learn at the rate n^−0.3 on a move's
            n-th try, in place of n^−0.7. Self-play then converges on rps; otherwise it cycles.
    """

    compiled = True
    knows_payoffs = False

    def __init__(self, step: float = 0.02, exploration: float = 0.05, decay: bool = False) -> None:
        self.step = checks.number("step", step, 0, 1)
        self.exploration = checks.number("exploration", exploration, 0, 1)
        self.decay = checks.flag("decay", decay)

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)
        self.policy = uniform(game.moves)
        self.average_policy = uniform(game.moves)
        self.q = [1.0] * game.moves  # Optimistic, so that every move gets tried.
        self.tries = [0] * game.moves
        self.n = 0

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.n += 1
        self.tries[mine] += 1
        reward = game.relative[mine][theirs]
        # The policy settles only if Q keeps well ahead of it.
        memory = math.pow(self.tries[mine], 0.3 if self.decay else 0.7)
        self.q[mine] += (reward - self.q[mine]) / memory
        best = 0
        for i in range(game.moves):
            self.average_policy[i] += (self.policy[i] - self.average_policy[i]) / self.n
            best = i if self.q[i] > self.q[best] + TIE else best

        winning = dot(self.policy, self.q) > dot(self.average_policy, self.q) + TIE
        step = self.step if winning else 4 * self.step
        if self.decay:
            step /= 1 + self.n / 100
        for i in range(game.moves):
            if i != best:
                moved = min(self.policy[i], step / (game.moves - 1))
                self.policy[i] -= moved
                self.policy[best] += moved
        even = self.exploration / game.moves
        for i in range(game.moves):
            self.strategy[i] = (1 - self.exploration) * self.policy[i] + even

"""Our strongest agent: many predictors, and a rule for choosing among them."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from . import checks
from .mixes import TIE, Numbers, Table, Vector, best_replies, copy_into, softmax, uniform
from .player import Seat
from .predictors import FREQUENCIES, Predictors

PARTS = ("contexts", "longest_match", "second_guessing", "mixers", "averaging", "fallback")

# Each predictor gives six guesses at the opponent's next move. It may keep to its HABIT, or play
# its best REPLY to our own habit. Or it may foresee our reply to either and counter that, once or
# twice over.
GUESSES = 6
HABIT, HABIT_COUNTER, HABIT_COUNTER_2, REPLY, REPLY_COUNTER, REPLY_COUNTER_2 = range(GUESSES)


class Ensemble(Predictors):
    """Forecast the opponent in many ways, trust what has worked, and reply best to that.

    1. Each predictor forecasts the opponent, and also us, as an opponent that studies us would.
    2. Second-guessing: what would it play if it knew our reply to that? And if it knew that too?
    3. Two mixers, a slow and a quick one, weigh all these guesses by online logistic regression.
    4. The predictors and mixers are averaged by how well each has lately forecast the opponent.
    5. It plays the best reply to that average; or maximin, while such replies have been losing.

    Args:
        without: Parts to switch off, to see what they contribute.
    """

    compiled = True
    long_run_time = True

    rates = (0.03, 0.1)
    """Each mixer's learning rate."""
    retention = (1.0, 0.995)
    """What is left of each mixer's weights after a round."""
    evidence_decay = 0.99
    head_start = 4.0
    """The log-odds by which plain frequencies are favoured until something beats them."""
    record_decay = 0.98
    patience = 2.0
    """In payoff ranges: how far `recent_gain` + `total_gain` may fall behind maximin."""

    def __init__(self, without: Sequence[str] = ()) -> None:
        names = without if isinstance(without, list | tuple) else [without]
        left_out = {checks.one_of("part", name, PARTS) for name in names}
        self.uses = {part: part not in left_out for part in PARTS}
        self.second_guesses, self.mixes = self.uses["second_guessing"], self.uses["mixers"]
        self.averages, self.falls_back = self.uses["averaging"], self.uses["fallback"]

    def reset(self, game: Seat, rng: Generator) -> None:
        super().reset(game, rng)
        self.start_predicting(game, self.uses["contexts"], self.uses["longest_match"])
        k, predictors, mixers = game.opponent_moves, len(self.forecasts), len(self.rates)
        self.their_scaled = np.array(game.opponent_scaled).T.copy()
        self.their_replies = reply_table(self.their_scaled)
        self.their_counters = reply_table(np.array(game.scaled)) @ self.their_replies
        """Row j: its reply to our reply to its move j."""
        self.known_payoffs = np.array(game.scaled)
        """A penalty counts in full only once its column is seen: no forecast is ever 0."""

        self.guesses = np.full((GUESSES * predictors, k), 1 / k)
        self.weights = np.zeros((mixers, len(self.guesses)))
        self.squared_gradients = np.zeros((mixers, len(self.guesses)))
        self.first_mixer = predictors
        self.candidates = np.full((predictors + mixers, k), 1 / k)
        """The forecasts that are averaged: the predictors', and then the mixers'."""
        self.evidence = np.zeros(len(self.candidates))
        self.posterior = np.zeros(len(self.candidates))
        self.estimate = uniform(k)
        self.reply = list(self.strategy)
        self.recent_gain = 0.0
        """What the replies would lately have gained over maximin, played or not."""
        self.total_gain = 0.0
        """What the match has really gained over maximin."""

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.update_gains(game, theirs)
        self.update_evidence(theirs)
        self.train_mixers(theirs)

        self.predict(game, mine, theirs)
        self.second_guess(game)
        if self.mixes:
            self.mix()
        self.average()
        best_replies(self.reply, self.known_payoffs, self.estimate)
        losing = self.falls_back and self.recent_gain + self.total_gain < -self.patience - TIE
        for i in range(len(self.strategy)):
            self.strategy[i] = game.maximin[i] if losing else self.reply[i]

    def update_gains(self, game: Seat, theirs: int) -> None:
        """Take in the column that was played, and what it paid beyond maximin."""
        self.recent_gain *= self.record_decay
        for i in range(len(self.reply)):
            self.known_payoffs[i, theirs] = game.relative[i][theirs]
            self.recent_gain += (self.reply[i] - game.maximin[i]) * game.scaled[i][theirs]
            self.total_gain += (self.strategy[i] - game.maximin[i]) * game.scaled[i][theirs]

    def update_evidence(self, theirs: int) -> None:
        """evidence ← decay · evidence + ln(the probability given to the move that came)"""
        for c in range(len(self.evidence)):
            fit = math.log(self.candidates[c, theirs] + 1e-3)  # One miss must not be fatal.
            self.evidence[c] = self.evidence_decay * self.evidence[c] + fit

    def train_mixers(self, theirs: int) -> None:
        """Climb the log-likelihood, whose gradient for a guess is guess[theirs] − guess · forecast.

        weight ← retention · weight + rate · gradient / √(Σ gradient² + 0.1), and the sum fades too.
        """
        for mixer in range(len(self.rates)):
            forecast = self.candidates[self.first_mixer + mixer]
            keep, rate = self.retention[mixer], self.rates[mixer]
            for g in range(len(self.guesses)):
                gradient = self.guesses[g, theirs]
                for j in range(len(self.estimate)):
                    gradient -= self.guesses[g, j] * forecast[j]
                squares = keep * self.squared_gradients[mixer, g] + gradient * gradient
                self.squared_gradients[mixer, g] = squares
                step = rate * gradient / math.sqrt(squares + 0.1)
                self.weights[mixer, g] = keep * self.weights[mixer, g] + step

    def second_guess(self, game: Seat) -> None:
        """Make each predictor's six guesses."""
        k, guesses, counters = len(self.estimate), self.guesses, self.their_counters
        for p in range(len(self.forecasts)):
            row = GUESSES * p
            for j in range(k):
                self.candidates[p, j] = guesses[row + HABIT, j] = self.forecasts[p, j]
            if self.second_guesses:
                habit_counter, reply = guesses[row + HABIT_COUNTER], guesses[row + REPLY]
                reply_counter = guesses[row + REPLY_COUNTER]
                best_replies(self.reply, game.scaled, self.forecasts[p])
                weighted_sum(habit_counter, self.reply, self.their_replies)
                weighted_sum(guesses[row + HABIT_COUNTER_2], habit_counter, counters)
                our_habit = self.forecasts[p, k:]
                best_replies(reply, self.their_scaled, our_habit)
                weighted_sum(reply_counter, reply, counters)
                weighted_sum(guesses[row + REPLY_COUNTER_2], reply_counter, counters)

    def mix(self) -> None:
        """Make each mixer's forecast: forecast ∝ exp(Σ weight · guess)."""
        for mixer in range(len(self.rates)):
            weighted_sum(self.estimate, self.weights[mixer], self.guesses)
            softmax(self.estimate, self.estimate, 1.0)
            for j in range(len(self.estimate)):
                self.candidates[self.first_mixer + mixer, j] = self.estimate[j]

    def average(self) -> None:
        """Average the candidates: estimate = Σ posterior · candidate, by Bayes's rule.

        posterior ∝ exp(evidence)
        """
        if self.averages:
            copy_into(self.posterior, self.evidence)
            self.posterior[FREQUENCIES] += self.head_start
            softmax(self.posterior, self.posterior, 1.0)
        else:
            self.posterior[self.first_mixer] = 1.0
        weighted_sum(self.estimate, self.posterior, self.candidates)


def reply_table(scaled: NDArray[np.float64]) -> NDArray[np.float64]:
    """Row j is an even mix of the best replies to the other side's move j."""
    best = np.ascontiguousarray((scaled >= scaled.max(axis=0) - TIE).T, dtype=np.float64)
    best /= best.sum(axis=1, keepdims=True)
    return best


def weighted_sum(target: Vector, weights: Numbers, rows: Table) -> None:
    """target = Σ weights[i] · rows[i]"""
    for j in range(len(rows[0])):
        total = 0.0
        for i in range(len(rows)):
            total += weights[i] * rows[i][j]
        target[j] = total

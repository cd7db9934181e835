"""The predictors behind `ensemble`: each forecasts both players' next moves from the history."""

from typing import Any

import numpy as np

from .player import Player, Seat

THEIRS, MINE, BOTH = range(3)
"""Whose moves a predictor looks back on."""
ORDERS = {THEIRS: 4, MINE: 4, BOTH: 3}
DECAYS = (1.0, 0.85, 0.3)
"""What is left of a context's counts each time that it comes round again."""
MOST_COUNTS = 2**14
MEMORY = 1000
"""How many rounds back the longest match looks."""


class Predictors(Player):
    """Row p of `forecasts` is predictor p's mix for the opponent, followed by its mix for us."""

    def start_predicting(self, game: Seat, contexts: bool, longest_match: bool) -> None:
        width = game.opponent_moves + game.moves
        symbols = game.opponent_moves, game.moves, game.opponent_moves * game.moves
        # A model is: whose moves, how many contexts, its first row of counts, its shorter model,
        # and how many moves it looks back.
        models = [(THEIRS, 1, 0, -1, 0)]
        for kind, highest in ORDERS.items() if contexts else ():
            for order in range(1, highest + 1):
                if symbols[kind] ** order * width <= MOST_COUNTS:
                    first_row, shorter = sum(models[-1][1:3]), len(models) - 1 if order > 1 else 0
                    models.append((kind, symbols[kind] ** order, first_row, shorter, order))
        self.models, self.symbols = np.array(models), list(symbols)
        self.contexts = [0] * len(models)
        self.decays = list(DECAYS)
        self.counts = np.zeros((sum(models[-1][1:3]), len(DECAYS), width))
        self.matchers = 3 if longest_match else 0
        self.history = np.zeros((3, 2 * MEMORY), dtype=np.int32)
        self.match_lengths = np.zeros((3, MEMORY), dtype=np.int32)
        self.n = 0
        self.forecasts = np.zeros((len(models) * len(DECAYS) + self.matchers, width))

    def predict(self, game: Seat, mine: int, theirs: int) -> None:
        latest = theirs, mine, theirs * game.moves + mine
        for model in range(len(self.models)):
            kind, contexts, first_row, shorter, order = self.models[model]
            if self.n >= order:
                self.count(first_row + self.contexts[model], game.opponent_moves + mine, theirs)
            longer = self.contexts[model] * self.symbols[kind] + latest[kind]
            self.contexts[model] = longer % contexts
            self.blend(game, model, first_row + self.contexts[model], shorter)
        for kind in range(3):
            # Each move is written twice, so that the last MEMORY moves always lie side by side.
            place = MEMORY - 1 - self.n % MEMORY
            self.history[kind, place] = self.history[kind, place + MEMORY] = latest[kind]
        for kind in range(self.matchers):
            self.follow_longest_match(game, kind)
        self.n += 1

    def count(self, row: int, my_column: int, their_column: int) -> None:
        for d in range(len(self.decays)):
            for column in range(len(self.forecasts[0])):
                self.counts[row, d, column] *= self.decays[d]
            self.counts[row, d, my_column] += 1
            self.counts[row, d, their_column] += 1

    def blend(self, game: Seat, model: int, row: int, shorter: int) -> None:
        """A context's counts, with the next shorter context's forecast as one more count."""
        k, decays = game.opponent_moves, len(self.decays)
        for d in range(decays):
            seen = 1.0
            for j in range(k):
                seen += self.counts[row, d, j]
            for column in range(k + game.moves):
                if shorter >= 0:
                    prior = self.forecasts[shorter * decays + d, column]
                else:
                    prior = 1 / (k if column < k else game.moves)
                count = self.counts[row, d, column] + prior
                self.forecasts[model * decays + d, column] = count / seen

    def follow_longest_match(self, game: Seat, kind: int) -> None:
        """Expect what came next when the history last ran this way for longest."""
        newest = MEMORY - 1 - self.n % MEMORY
        past = self.history[kind, newest + 1 : newest + 1 + min(self.n, MEMORY - 1)]
        lag = longest_match(past, self.history[kind, newest], self.match_lengths[kind])
        forecast = self.forecasts[len(self.forecasts) - 1 - kind]
        forecast[:] = self.forecasts[0]
        if lag >= 0:
            trust = 1 - 1 / (1 + self.match_lengths[kind, lag])
            forecast *= 1 - trust
            forecast[self.history[THEIRS, newest + lag]] += trust
            forecast[game.opponent_moves + self.history[MINE, newest + lag]] += trust


def longest_match(past: Any, latest: int, lengths: Any) -> int:
    """Extend the run of agreement at each lag, and return the nearest longest one, or -1."""
    longest = 0
    for lag in range(len(past)):
        lengths[lag] = min(lengths[lag] + 1, MEMORY) if past[lag] == latest else 0
        longest = max(longest, lengths[lag])
    for lag in range(len(past) if longest else 0):
        if lengths[lag] == longest:
            return lag
    return -1

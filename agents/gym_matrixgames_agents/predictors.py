"""The predictors behind `ensemble`: each forecasts both players' next moves from the history."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .player import Player, Seat

SOURCES = 3
THEIRS, MINE, BOTH = range(SOURCES)
"""Whose moves a predictor looks back on. It reads each round as one symbol: a move, or a pair."""
HIGHEST_ORDERS = {THEIRS: 4, MINE: 4, BOTH: 3}
DECAYS = (1.0, 0.85, 0.3)
"""What is left of a context's counts each time that it comes round again."""
MOST_COUNTS = 2**14
MEMORY = 1000
"""How many rounds back the longest match looks."""
FREQUENCIES = 0
"""The first model, and its first predictor, have no context: they count all moves alike."""


class Model(NamedTuple):
    """Counts what has followed each context: the last `order` symbols of `source`."""

    source: int
    order: int
    parent: int
    """The model whose context is one symbol shorter."""


def context_models(highest_orders: dict[int, int], alphabets: list[int], width: int) -> list[Model]:
    """List the models: plain frequencies, and then every one whose counts fit."""
    models = [Model(THEIRS, order=0, parent=FREQUENCIES)]
    for source, highest in highest_orders.items():
        parent = FREQUENCIES
        for order in range(1, highest + 1):
            if alphabets[source] ** order * width <= MOST_COUNTS:
                models.append(Model(source, order, parent))
                parent = len(models) - 1
    return models


class Predictors(Player):
    """A base class that forecasts both players' next moves, with many predictors.

    Row p of `forecasts` is predictor p's mix for the opponent, followed by its mix for us.
    Each model gives one predictor for each decay. Then each source gives one longest match.
    """

    def start_predicting(self, game: Seat, contexts: bool, longest_match: bool) -> None:
        self.n = 0
        width = game.opponent_moves + game.moves
        self.alphabets = [game.opponent_moves, game.moves, game.opponent_moves * game.moves]
        """How many symbols each source has."""
        self.latest = [0] * SOURCES
        """The last round, as each source's symbol."""

        models = context_models(HIGHEST_ORDERS if contexts else {}, self.alphabets, width)
        # Compiled code reads only numbers, so each field of the models gets a list.
        self.sources = [model.source for model in models]
        self.orders = [model.order for model in models]
        self.parents = [model.parent for model in models]
        self.table_sizes = [self.alphabets[model.source] ** model.order for model in models]
        self.first_rows = [sum(self.table_sizes[:model]) for model in range(len(models))]
        self.contexts = [0] * len(models)
        self.decays = list(DECAYS)
        self.counts = np.zeros((sum(self.table_sizes), len(DECAYS), width))
        """The models' tables end to end, with a row for each context."""

        self.matchers = SOURCES if longest_match else 0
        self.history = np.zeros((SOURCES, 2 * MEMORY), dtype=np.int32)
        self.match_lengths = np.zeros((SOURCES, MEMORY), dtype=np.int32)
        self.forecasts = np.zeros((len(models) * len(DECAYS) + self.matchers, width))

    def predict(self, game: Seat, mine: int, theirs: int) -> None:
        self.latest[THEIRS] = theirs
        self.latest[MINE] = mine
        self.latest[BOTH] = theirs * game.moves + mine
        for model in range(len(self.orders)):
            if self.n >= self.orders[model]:
                self.count(model, game.opponent_moves + mine, theirs)
            self.advance_context(model)
            self.forecast_from_counts(game, model)
        # The history runs from new to old, and is written twice, so that a slice never wraps.
        now = MEMORY - 1 - self.n % MEMORY
        for source in range(SOURCES):
            self.history[source, now] = self.history[source, now + MEMORY] = self.latest[source]
        for source in range(self.matchers):
            self.forecast_from_longest_match(game, source, now)
        self.n += 1

    def count(self, model: int, my_column: int, their_column: int) -> None:
        """counts ← decay · counts + e(moves played), in the context that they followed."""
        row = self.first_rows[model] + self.contexts[model]
        for d in range(len(self.decays)):
            for column in range(len(self.forecasts[0])):
                self.counts[row, d, column] *= self.decays[d]
            self.counts[row, d, my_column] += 1
            self.counts[row, d, their_column] += 1

    def advance_context(self, model: int) -> None:
        """Add the latest symbol to a model's context, and drop the oldest.

        A context is its symbols read as the digits of one number.
        """
        source = self.sources[model]
        longer = self.contexts[model] * self.alphabets[source] + self.latest[source]
        self.contexts[model] = longer % self.table_sizes[model]

    def forecast_from_counts(self, game: Seat, model: int) -> None:
        """forecast = (counts + prior) / (total + 1), where the prior is the parent's forecast."""
        row = self.first_rows[model] + self.contexts[model]
        k, decays, parent = game.opponent_moves, len(self.decays), self.parents[model]
        for d in range(decays):
            total = 1.0
            for j in range(k):
                total += self.counts[row, d, j]
            for column in range(k + game.moves):
                if model == FREQUENCIES:
                    prior = 1 / (k if column < k else game.moves)
                else:
                    prior = self.forecasts[parent * decays + d, column]
                count = self.counts[row, d, column] + prior
                self.forecasts[model * decays + d, column] = count / total

    def forecast_from_longest_match(self, game: Seat, source: int, now: int) -> None:
        """Expect what came next when the history last ran this way for longest.

        forecast = (1 − w) · frequencies + w · e(what came next), with w = 1 − 1 / (1 + length).
        """
        past = self.history[source, now + 1 : now + 1 + min(self.n, MEMORY - 1)]
        lag = longest_match(past, self.history[source, now], self.match_lengths[source])
        weight = 1 - 1 / (1 + self.match_lengths[source, lag])
        p = len(self.forecasts) - 1 - source
        for column in range(game.opponent_moves + game.moves):
            self.forecasts[p, column] = (1 - weight) * self.forecasts[FREQUENCIES, column]
        self.forecasts[p, self.history[THEIRS, now + lag]] += weight
        self.forecasts[p, game.opponent_moves + self.history[MINE, now + lag]] += weight


def longest_match(past: NDArray[np.int32], latest: int, lengths: NDArray[np.int32]) -> int:
    """Extend the agreement at each lag, and return the nearest lag with the longest."""
    longest = 0
    for lag in range(len(past)):
        lengths[lag] = min(lengths[lag] + 1, MEMORY) if past[lag] == latest else 0
        longest = max(longest, lengths[lag])
    lag = 0
    while lengths[lag] < longest:
        lag += 1
    return lag

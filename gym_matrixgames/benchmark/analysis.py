"""What the tables show besides their verdicts.

That is when a network passes each handwritten rule, and one summary of several matrix games, as
Agarwal et al. (2021) recommend.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gym_matrixgames.support.statistics import ALPHA, Estimate
from gym_matrixgames.support.types import Floats

from .leaderboard import Leaderboard, Row
from .records import MEAN, Point


class Crossover(NamedTuple):
    table: Leaderboard
    network: Row
    rule: Row
    point: Point | None
    """The first checkpoint from which on the network's mean score stays above the rule's."""


def learning_rows(table: Leaderboard) -> list[Row]:
    return [
        row for row in table.rows if row.family != "handwritten" and table.curve(row, MEAN).size
    ]


def rules_of(table: Leaderboard) -> list[Row]:
    return [row for row in table.judged_rows if row.family == "handwritten"]


def crossovers(table: Leaderboard) -> list[Crossover]:
    found = []
    for network in learning_rows(table):
        played, scores, seconds = table.curve(network, MEAN).mean(axis=0).T
        for rule in rules_of(table):
            behind = np.flatnonzero(scores <= table.ranking(rule).mean() + table.resolution)
            first, point = int(behind[-1]) + 1 if behind.size else 0, None
            if first < len(scores):
                point = Point(round(played[first]), float(scores[first]), float(seconds[first]))
            found.append(Crossover(table, network, rule, point))
    return found


RESAMPLES = 2000
ROUNDING = 1e-9  # Minimax scores 0 but for rounding errors, which must not count as above 0.


class AcrossGames(NamedTuple):
    protocol: str
    row: Row
    games: list[str]
    scores: list[Floats]
    """For each game, the normalised scores with the shape (seeds, opponents)."""

    def resampled(self) -> Floats:
        """All the scores, for many draws of each game's seeds. A seed's opponents stay together."""
        rng = np.random.default_rng(0)
        draws = [game[rng.integers(len(game), size=(RESAMPLES, len(game)))] for game in self.scores]
        return np.hstack([draw.reshape(RESAMPLES, -1) for draw in draws])

    def pooled(self) -> Floats:
        return np.concatenate([game.ravel() for game in self.scores])

    def interquartile_mean(self) -> Estimate:
        """With a stratified percentile bootstrap interval."""
        mean = float(_iqm(self.pooled()))
        if len(self.scores[0]) < 2:
            return Estimate(mean, np.nan, np.nan)
        low, high = np.quantile(_iqm(self.resampled()), [ALPHA / 2, 1 - ALPHA / 2])
        return Estimate(mean, float(low), float(high))

    def profile(self, thresholds: Floats) -> tuple[Floats, Floats]:
        """The share of the scores above each threshold, and the two ends of its interval."""
        draws, thresholds = self.resampled(), thresholds + ROUNDING
        shares = np.array([(draws > threshold).mean(axis=1) for threshold in thresholds])
        ends = np.quantile(shares, [ALPHA / 2, 1 - ALPHA / 2], axis=1)
        return (self.pooled() > thresholds[:, None]).mean(axis=1), ends


def _iqm(scores: Floats) -> Floats:
    from scipy.stats import trim_mean

    return np.asarray(trim_mean(scores, 0.25, axis=-1))


def normalised(table: Leaderboard, row: Row) -> Floats:
    """0 is the game's value, and 1 the ceiling against that opponent, where it is any higher."""
    value, columns = table.plan.value, []
    for opponent in table.summaries[MEAN]:
        best = table.ceiling(opponent)
        if value is not None and best is not None and best[0] - value > table.resolution:
            columns.append((table.by_seed(row, opponent) - value) / (best[0] - value))
    return np.array(columns).T


def across_games(tables: list[Leaderboard]) -> dict[str, list[AcrossGames]]:
    """For each protocol with several matrix games: the rows that played them all, best first."""
    games: dict[str, list[Leaderboard]] = defaultdict(list)
    for table in tables:
        if table.rows and normalised(table, table.rows[0]).size:
            games[table.protocol].append(table)
    found: dict[str, list[AcrossGames]] = defaultdict(list)
    for protocol, played in games.items():
        rows = [{row.name: row for row in table.rows} for table in played]
        for name, row in rows[0].items():
            if len(played) > 1 and all(name in each for each in rows):
                scores = [normalised(t, each[name]) for t, each in zip(played, rows, strict=True)]
                found[protocol].append(AcrossGames(protocol, row, [t.game for t in played], scores))
    for summaries in found.values():
        summaries.sort(key=lambda summary: -float(_iqm(summary.pooled())))
    return found

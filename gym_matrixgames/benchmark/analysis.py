"""What the tables show besides their verdicts.

That is when a network passes each handwritten rule, and one summary of several matrix games, as
Agarwal et al. (2021) recommend.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gym_matrixgames.support.statistics import Estimate, estimate
from gym_matrixgames.support.types import Floats

from .leaderboard import Leaderboard, Row
from .records import MEAN, Point


class Crossover(NamedTuple):
    table: Leaderboard
    network: Row
    rule: Row
    point: Point | None
    """The first checkpoint from which on the network's mean score stays above the rule's."""


def generalist_tables(tables: list[Leaderboard]) -> list[Leaderboard]:
    """The tables in which a network has one learning curve, on opponents that it has not met."""
    return [
        table for table in tables if table.protocol == "generalist" and not table.has_many_opponents
    ]


def learning_rows(table: Leaderboard) -> list[Row]:
    return [
        row for row in table.rows if row.family != "handwritten" and table.curve(row, MEAN).size
    ]


def rules_of(table: Leaderboard) -> list[Row]:
    """The judged rows of the handwritten agents and the supervised forecasters."""
    return [row for row in table.judged_rows if row.family in ("handwritten", "supervised")]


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


ROUNDING = 1e-9  # Minimax scores 0 but for rounding errors, which must not count as above 0.


class AcrossGames(NamedTuple):
    protocol: str
    row: Row
    games: list[str]
    scores: list[Floats]
    """For each game, the normalised scores with the shape (seeds, opponents)."""

    def pooled(self, without_seed: int | None = None) -> Floats:
        left_out = [] if without_seed is None else [without_seed]
        return np.concatenate([np.delete(game, left_out, axis=0).ravel() for game in self.scores])

    def interquartile_mean(self) -> Estimate:
        """The interquartile mean of all the scores, with Student's t interval on the jackknife.

        A bootstrap of a few seeds is too narrow.
        """
        mean, seeds = float(_iqm(self.pooled())), len(self.scores[0])
        if seeds < 2:
            return Estimate(mean, np.nan, np.nan)
        without = np.array([_iqm(self.pooled(seed)) for seed in range(seeds)])
        margin = estimate((seeds - 1) * without).margin
        return Estimate(mean, mean - margin, mean + margin)

    def profile(self, thresholds: Floats) -> Floats:
        """The share of the scores above each threshold."""
        return np.asarray((self.pooled() > thresholds[:, None] + ROUNDING).mean(axis=1))


def _iqm(scores: Floats) -> Floats:
    from scipy.stats import trim_mean

    return np.asarray(trim_mean(scores, 0.25, axis=-1))


def normalised(table: Leaderboard, row: Row) -> Floats:
    """The row's scores, scaled so that 0 is the game's value and 1 the opponent's ceiling.

    The shape is (seeds, opponents). Only opponents whose ceiling is above the value count.
    """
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
        # An outside population would outnumber all the other opponents.
        if table.rows and not table.plan.outside and normalised(table, table.rows[0]).size:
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

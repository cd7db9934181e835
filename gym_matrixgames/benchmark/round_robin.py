"""The results of a tournament, in which both seats count."""

import itertools

import numpy as np

from gym_matrixgames.support.types import Floats

from .leaderboard import Leaderboard, Row
from .metrics import Metric
from .records import MEAN


class RoundRobin(Leaderboard):
    ceilings_add_up = False

    def complete_rows(self) -> list[Row]:
        """Leave out the players behind missing pairings, so that the rest can still be ranked."""
        played = {
            (row.agent, opponent)
            for row in self.all_rows
            for opponent in self.opponents
            if all((opponent, seed) in row.scores for seed in self.seeds)
        }
        while missing := [
            pair for pair in itertools.product(self.opponents, repeat=2) if pair not in played
        ]:
            suspects = list(itertools.chain(*missing))
            del self.opponents[max(suspects, key=suspects.count)]
        return [row for row in self.all_rows if row.agent in self.opponents]

    def seats(self, row: Row) -> tuple[Floats, Floats]:
        """A player's mean gain or win rate in the first seat, and in the second."""
        second = [
            [self.task.second_seat(other.scores[row.agent, seed]) for seed in self.seeds]
            for other in self.rows
        ]
        return self.by_seed(row, MEAN, self.task.seat_metric), np.mean(second, axis=0)

    def ranking(self, row: Row, column: str = MEAN) -> Floats:
        first, second = self.seats(row)
        return (first + second) / 2

    @property
    def ranking_metric(self) -> Metric:
        return self.task.seat_metric

    @property
    def ranked_columns(self) -> list[str]:
        return [MEAN]

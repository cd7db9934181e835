"""The leaderboards of the protocols that do not simply train agents and score them."""

import itertools
from dataclasses import replace

import numpy as np

from gym_matrixgames.support.types import Floats

from .leaderboard import Leaderboard, Row
from .records import GAIN, MEAN, OPPONENT_GAIN, Metric, Result, TablePlan


def leaderboard_of(plan: TablePlan, results: list[Result | None]) -> Leaderboard:
    """Build the kind of leaderboard that the protocol needs."""
    kinds = {"online": Online, "exploiter": Exploited, "tournament": RoundRobin}
    return kinds.get(plan.protocol, Leaderboard)(plan, results)


class Online(Leaderboard):
    """The results of agents that are scored while they learn. A curve is of what was really won."""

    @property
    def curve_unit(self) -> str:
        return self.task.online_unit

    @property
    def curve_metric(self) -> str:
        return self.task.online_metric


class Exploited(Leaderboard):
    """The results against exploiters. The first column, the lower of the others, is the mean."""

    @property
    def columns(self) -> list[str]:
        return [MEAN, *self.opponents]

    @property
    def same_for_all(self) -> list[str]:
        return []

    @property
    def anyone_trained(self) -> bool:
        return True  # The exploiters always do.

    def ceiling(self, column: str) -> tuple[float, bool] | None:
        return super().ceiling(self.summaries.get(column, [column])[0])


class RoundRobin(Leaderboard):
    """The results of a tournament, in which both seats count."""

    def __init__(self, plan: TablePlan, results: list[Result | None]) -> None:
        opponents = {o: column for o, column in plan.opponents.items() if o not in plan.left_out}
        agents = {agent: plan.agents[agent] for agent in opponents}
        counted: list[Result | None] = [
            r for r in results if r and r.agent in agents and r.scores[0].opponent in agents
        ]
        counted += [None] * (len(agents) ** 2 * len(plan.seeds) - len(counted))
        super().__init__(replace(plan, agents=agents, opponents=opponents), counted)

    def _complete(self, rows: list[Row]) -> list[Row]:
        """Leave out the players behind missing pairings, so that the rest can still be ranked."""
        met = {(row.agent, o) for row in rows for o in self.opponents if self._has_met(row, o)}
        while missing := [p for p in itertools.product(self.opponents, repeat=2) if p not in met]:
            involved = list(itertools.chain(*missing))
            del self.opponents[max(involved, key=involved.count)]
        return [row for row in rows if row.agent in self.opponents]

    def seats(self, row: Row) -> tuple[Floats, Floats]:
        """A player's mean gain or win rate in the first seat, and in the second."""
        if self.task.seat_metric is GAIN:
            second = [self.by_seed(other, row.agent, OPPONENT_GAIN) for other in self.rows]
        else:
            second = [1 - self.by_seed(other, row.agent) for other in self.rows]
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

"""The results of one game under one protocol. Tables of different protocols are never merged."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gym_matrixgames.envs.forecasts import sees_forecasts
from gym_matrixgames.support.statistics import Difference, Estimate, all_pairs
from gym_matrixgames.support.types import Floats

from .lineups import GROUPS
from .protocols import PROTOCOLS
from .records import (
    ARGMAX,
    MANY_OPPONENTS,
    MEAN,
    PAYOFF,
    REGRET,
    SAMPLED,
    WORST,
    Metric,
    Point,
    Result,
    TablePlan,
)
from .tasks import TASKS

SCORE_COLUMNS = ["game", "protocol", "agent", "mode", "opponent", "seed", "metric", "score"]
SCORE_COLUMNS += ["training_steps", "knows_payoffs"]


def score_table(plan: TablePlan, results: list[Result]) -> pd.DataFrame:
    """A table with one score on each line. Every mean, interval and verdict comes from it."""
    lines = [
        (
            *(plan.game, plan.protocol, result.agent, score.mode, score.opponent, result.seed),
            *(metric, value, result.training_steps, result.knows_payoffs),
        )
        for result in results
        for score in result.scores
        for metric, value in score.metrics.items()
    ]
    return pd.DataFrame(lines, columns=SCORE_COLUMNS, dtype=object)


@dataclass(eq=False)
class Row:
    """One agent in one mode, with all that is known of it besides its scores."""

    agent: str
    mode: str
    label: str
    family: str
    knows_payoffs: str
    observed: str
    training_steps: int | None
    cpu_seconds: float
    """The mean time that one seed took to train and score."""
    idle: set[str]
    curves: dict[tuple[str, int], list[Point]]
    """The learning curves, by opponent and seed."""
    cross_play: dict[tuple[str, str], list[float]]
    """Each seed's score, by the opponent that it was trained on and the one that it met."""
    worst_case: float | None
    """The mean payoff against a spiteful `mind_reader`, if that was measured."""
    has_two_modes: bool

    @property
    def sees_forecasts(self) -> bool:
        return sees_forecasts(self.observed.split())

    @property
    def name(self) -> str:
        return f"{self.label}, {self.mode}" if self.has_two_modes else self.label


def _row(agent: str, mode: str, label: str, results: list[Result]) -> Row:
    steps, cross_play = [], defaultdict(list)
    curves: dict[tuple[str, int], list[Point]] = {}
    seconds: dict[int, float] = defaultdict(float)
    for result in results:
        scores = [score for score in result.scores if score.mode == mode]
        seconds[result.seed] += result.training_seconds + sum(s.cpu_seconds for s in scores)
        steps += [] if result.training_steps is None else [result.training_steps] * len(scores)
        if mode == result.curve_mode:
            curves |= {(name, result.seed): curve for name, curve in result.curves.items()}
        for other, payoff in result.cross_play.items() if mode != ARGMAX else ():
            cross_play[scores[0].opponent, other].append(payoff)
    about = results[0].family, results[0].knows_payoffs, results[0].observed
    cost = round(np.mean(steps)) if steps else None, float(np.mean(list(seconds.values())))
    idle = {opponent for result in results for opponent in result.idle}
    kept = [result.worst_case[mode] for result in results if mode in result.worst_case]
    worst = float(np.mean(kept)) if kept else None
    both = any(score.mode == ARGMAX for score in results[0].scores)
    return Row(agent, mode, label, *about, *cost, idle, curves, dict(cross_play), worst, both)


class Leaderboard:
    """The scores of one table, best row first. In `results`, None is an unfinished job."""

    def __init__(self, plan: TablePlan, results: list[Result | None]) -> None:
        self.plan, self.seeds, self.task = plan, plan.seeds, TASKS[plan.kind]
        self.game, self.protocol, self.span = plan.game, plan.protocol, plan.span
        self.protocol_info = PROTOCOLS[plan.protocol]
        self.opponents, self.metric = dict(plan.opponents), self.task.metrics[0]
        self.resolution = 1e-9 * plan.span + 1e-13 * abs(plan.value or 0.0)
        """Scores this close differ by rounding alone."""
        self.missing, finished = results.count(None), list(filter(None, results))

        self.scores = score_table(plan, finished)
        keys = ["agent", "mode", "opponent", "metric"]
        whole = self.scores.pivot(index=keys, columns="seed", values="score")
        whole = whole.reindex(columns=self.seeds).dropna()
        self._by_seed = dict(zip(whole.index, whole.to_numpy(np.float64), strict=True))

        rows = [
            _row(
                agent,
                mode,
                plan.labels.get(agent, agent),
                [r for r in finished if r.agent == agent],
            )
            for agent, mode in self.scores[["agent", "mode"]].drop_duplicates().to_numpy()
        ]
        self.rows = self._complete(rows)
        self.unfinished = [a for a in plan.agents if all(row.agent != a for row in self.rows)]
        self.rows = sorted(
            self.rows, key=lambda row: (-round(self.ranking(row).mean() / self.span, 12), row.name)
        )

    @property
    def left_out(self) -> dict[str, str]:
        """Each faulty player's label, with the reason."""
        return {self.plan.labels.get(name, name): why for name, why in self.plan.left_out.items()}

    @property
    def notes(self) -> dict[str, str]:
        """The label of each ranked player that has a note, with the note."""
        return {r.label: self.plan.notes[r.agent] for r in self.rows if r.agent in self.plan.notes}

    def sizes(self, agent: str) -> dict[str, int | None]:
        """The match length and the agent's history, each None where it does not apply.

        They tell one run of a sweep from another.
        """
        return {"rounds": self.plan.budget.rounds or None, "history": self.plan.history.get(agent)}

    def _has_met(self, row: Row, opponent: str) -> bool:
        """Whether the row has a score against the opponent on every seed."""
        return (row.agent, row.mode, opponent, self.metric.name) in self._by_seed

    def _complete(self, rows: list[Row]) -> list[Row]:
        """The rows that have met every opponent on every seed.

        A row that lacks a job would be averaged over other seeds or opponents than the rest.
        """
        return [row for row in rows if all(self._has_met(row, each) for each in self.opponents)]

    @cached_property
    def summaries(self) -> dict[str, list[str]]:
        """Each summary column, with the opponents that count in it."""
        counted = [spec for spec, column in self.opponents.items() if column.in_means]
        found = dict.fromkeys((MEAN, WORST), counted or list(self.opponents))
        groups = {spec: column.groups for spec, column in self.opponents.items()}
        for group in GROUPS:
            members = [spec for spec in counted if group in groups[spec]]
            if 0 < len(members) < len(counted):
                found[group] = members
        return found

    @property
    def columns(self) -> list[str]:
        return [*(self.summaries if len(self.opponents) > 1 else [MEAN]), *self.opponents]

    @property
    def has_many_opponents(self) -> bool:
        return len(self.opponents) > MANY_OPPONENTS

    @property
    def same_for_all(self) -> list[str]:
        """The opponents that pay every agent the same, so that no mean counts them."""
        return [opponent for opponent in self.opponents if opponent not in self.summaries[MEAN]]

    @property
    def anyone_trained(self) -> bool:
        return bool(self.plan.budget.training) and any(row.curves for row in self.rows)

    def label(self, column: str) -> str:
        return self.opponents[column].label if column in self.opponents else column.strip("()")

    def by_seed(self, row: Row, column: str, metric: Metric | None = None) -> Floats:
        """The row's score in a column, for each seed. `WORST` takes each seed's worst opponent."""
        metric = metric or self.metric
        opponents = self.summaries.get(column, [column])
        table = np.array([self._by_seed[row.agent, row.mode, o, metric.name] for o in opponents])
        return metric.worst(table) if column == WORST else np.asarray(table.mean(axis=0))

    def ranking(self, row: Row, column: str = MEAN) -> Floats:
        """The score for each seed that rows are sorted and compared by."""
        return self.by_seed(row, column)

    @property
    def ranking_metric(self) -> Metric:
        return self.metric

    @property
    def ranked_columns(self) -> list[str]:
        return self.columns

    def estimate(self, row: Row, column: str, metric: Metric | None = None) -> Estimate:
        return self.estimate_of(self.by_seed(row, column, metric), column)

    def row_of(self, agent: str, mode: str) -> Row | None:
        """The agent's row in that mode, or else its sampled row, or None if it has neither."""
        modes = {row.mode: row for row in self.rows if row.agent == agent}
        return modes.get(mode, modes.get(SAMPLED))

    @cached_property
    def judged_rows(self) -> list[Row]:
        """Each agent once, in the mode that the verdicts use. A table without verdicts has both."""
        if not self.plan.questions:
            return self.rows
        mode = self.plan.questions[0].mode
        return [row for row in self.rows if self.row_of(row.agent, mode) is row]

    def estimate_of(self, seeds: Floats, column: str) -> Estimate:
        return self.metric.interval(seeds, self.games_in(column))

    def games_in(self, column: str) -> int:
        """How many stone games are behind one seed's score, at least; 0 in a matrix game."""
        games = self.plan.budget.games * max(self.plan.budget.runs, 1)
        return games * (1 if column == WORST else len(self.summaries.get(column, [column])))

    def differences(self, column: str) -> list[Difference[Row]]:
        scores = {row: self.ranking(row, column) for row in self.rows}
        return all_pairs(scores, self.resolution, self.games_in(column))

    def ceiling(self, column: str) -> tuple[float, bool] | None:
        """The best possible score, and whether that is exact or only a bound."""
        if column in self.summaries:
            parts = [found for o in self.summaries[column] if (found := self.ceiling(o))]
            if len(parts) < len(self.summaries[column]):
                return None
            values = [value for value, _ in parts]
            # Only an agent that is told which opponent it has can reach them all.
            told = bool(self.plan.budget.training) and not self.plan.population
            exact = told and all(exact for _, exact in parts)
            return float(min(values) if column == WORST else np.mean(values)), exact
        stored = self.opponents[column].ceiling
        if stored.value is not None:
            return stored.value, stored.exact
        if not self.rows:
            return None
        payoffs, regrets = (self.by_seed(self.rows[0], column, m) for m in (PAYOFF, REGRET))
        if regrets.max() > 1e9 * self.span:
            return None  # Even the top row paid a penalty so huge that the sum is only rounding.
        return float((payoffs + regrets).mean()), False

    @property
    def curve_unit(self) -> str:
        return f"training {self.task.training_unit}"

    @property
    def curve_metric(self) -> str:
        """The name of the metric that the learning curves show."""
        return self.metric.name

    def curve(self, row: Row, column: str) -> Floats:
        """The row's learning curve, averaged over the column's opponents. Empty if there is none.

        It holds the fields of `Point`, with the shape (seeds, points, fields).
        """
        opponents = self.summaries.get(column, [column])
        if any((opponent, self.seeds[0]) not in row.curves for opponent in opponents):
            return np.empty(0)
        curves = [[row.curves[opponent, seed] for seed in self.seeds] for opponent in opponents]
        return np.asarray(np.array(curves, dtype=np.float64).mean(axis=0))

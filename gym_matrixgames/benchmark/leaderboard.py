"""The results of one game under one protocol. Tables of different protocols are never merged."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gym_matrixgames.support.statistics import Difference, Estimate, all_pairs
from gym_matrixgames.support.types import Floats

from .metrics import PAYOFF, REGRET, Metric
from .records import ARGMAX, MEAN, SAMPLED, WORST, Metrics, Point, Result, TablePlan
from .tasks import TASKS


@dataclass(eq=False)
class Row:
    """One agent in one mode."""

    agent: str
    mode: str
    label: str
    family: str
    knows_payoffs: str
    observed: str
    scores: dict[tuple[str, int], Metrics] = field(default_factory=dict)
    """By opponent and seed."""
    steps: dict[tuple[str, int], int | None] = field(default_factory=dict)
    curves: dict[tuple[str, int], list[Point]] = field(default_factory=dict)
    cpu_seconds: dict[int, float] = field(default_factory=lambda: defaultdict(float))
    idle: set[str] = field(default_factory=set)
    cross_play: dict[tuple[str, str], list[float]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def add(self, result: Result) -> None:
        self.idle.update(result.idle)
        self.cpu_seconds[result.seed] += result.training_seconds
        for score in (score for score in result.scores if score.mode == self.mode):
            self.cpu_seconds[result.seed] += score.cpu_seconds
            self.steps[score.opponent, result.seed] = result.training_steps
            self.scores[score.opponent, result.seed] = score.metrics
        if self.mode == result.curve_mode:
            self.curves |= {(name, result.seed): curve for name, curve in result.curves.items()}
        for other, payoff in result.cross_play.items() if self.mode != ARGMAX else ():
            self.cross_play[result.scores[0].opponent, other].append(payoff)

    @property
    def name(self) -> str:
        return f"{self.label}, argmax" if self.mode == ARGMAX else self.label

    @property
    def mean_cpu_seconds(self) -> float:
        return float(np.mean(list(self.cpu_seconds.values())))

    @property
    def training_steps(self) -> int | None:
        known = [steps for steps in self.steps.values() if steps is not None]
        return round(sum(known) / len(known)) if known else None


class Leaderboard:
    ceilings_add_up = True
    """Whether one agent could reach the ceilings against all the opponents."""

    def __init__(self, plan: TablePlan, results: list[Result | None]) -> None:
        self.plan, self.seeds, self.task = plan, plan.seeds, TASKS[plan.kind]
        self.game, self.protocol, self.span = plan.game, plan.protocol, plan.span
        self.opponents, self.metric = dict(plan.opponents), self.task.metrics[0]
        self.resolution = 1e-9 * plan.span + 1e-13 * abs(plan.value or 0.0)
        """Scores this close differ by rounding alone."""
        self.missing = results.count(None)
        rows: dict[tuple[str, str], Row] = {}
        for result in filter(None, results):
            about = result.family, result.knows_payoffs, result.observed
            for mode in dict.fromkeys(score.mode for score in result.scores):
                fresh = Row(result.agent, mode, plan.labels.get(result.agent, result.agent), *about)
                rows.setdefault((result.agent, mode), fresh).add(result)
        self.all_rows = list(rows.values())
        self.rows = self.complete_rows()
        self.unfinished = [a for a in plan.agents if all(row.agent != a for row in self.rows)]
        self.rows = sorted(
            self.rows, key=lambda row: (-round(self.ranking(row).mean() / self.span, 12), row.name)
        )

    def complete_rows(self) -> list[Row]:
        """A row that lacks a job would be averaged over other seeds or opponents than the rest."""
        needed = {(opponent, seed) for opponent in self.opponents for seed in self.seeds}
        return [row for row in self.all_rows if needed <= row.scores.keys()]

    @cached_property
    def summaries(self) -> dict[str, list[str]]:
        """Each summary column, with the opponents that count in it."""
        counted = [spec for spec, column in self.opponents.items() if column.in_means]
        found = dict.fromkeys((MEAN, WORST), counted or list(self.opponents))
        groups = dict.fromkeys(column.group for column in self.opponents.values())
        for group in filter(None, groups if len(groups) > 1 else ()):
            found[group] = [spec for spec in counted if self.opponents[spec].group == group]
        return found

    @property
    def columns(self) -> list[str]:
        return [*(self.summaries if len(self.opponents) > 1 else [MEAN]), *self.opponents]

    def label(self, column: str) -> str:
        return self.opponents[column].label if column in self.opponents else column.strip("()")

    def by_seed(self, row: Row, column: str, metric: Metric | None = None) -> Floats:
        """One number for each seed. The worst case is each seed's own worst opponent."""
        metric = metric or self.metric
        opponents = self.summaries.get(column, [column])
        table = np.array([[row.scores[o, s][metric.name] for s in self.seeds] for o in opponents])
        return metric.worst(table) if column == WORST else np.asarray(table.mean(axis=0))

    def ranking(self, row: Row, column: str = MEAN) -> Floats:
        """What rows are sorted and compared by."""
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
        """An agent that has no such mode has only its sampled one."""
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
            exact = self.ceilings_add_up and all(exact for _, exact in parts)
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
        return self.metric.name

    def curve(self, row: Row, column: str) -> Floats:
        """The fields of `Point`, with the shape (seeds, points, fields). Empty if there is none."""
        opponents = self.summaries.get(column, [column])
        if any((opponent, self.seeds[0]) not in row.curves for opponent in opponents):
            return np.empty(0)
        curves = [[row.curves[opponent, seed] for seed in self.seeds] for opponent in opponents]
        return np.asarray(np.array(curves, dtype=np.float64).mean(axis=0))


class HeldOut(Leaderboard):
    """One policy meets all the opponents, without knowing which it has."""

    ceilings_add_up = False


class WhileLearning(Leaderboard):
    """The curves are of what was really won, round by round or game by game."""

    ceilings_add_up = False

    @property
    def curve_unit(self) -> str:
        return self.task.online_unit

    @property
    def curve_metric(self) -> str:
        return self.task.online_metric

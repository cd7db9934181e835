"""The few questions that a benchmark asks, fixed before the run, and their answers."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gym_matrixgames.support.statistics import ALPHA, Estimate, binomial_error, estimate
from gym_matrixgames.support.types import Floats

from .leaderboard import Leaderboard, Row
from .lineups import Tuned
from .records import MEAN, Question

BETTER, WORSE, LEVEL, UNDECIDED = "better", "worse", "level", "undecided"
MOST_SEEDS = 1000


class Verdict(NamedTuple):
    table: Leaderboard
    question: str
    row: Row
    other: Row
    difference: Estimate
    verdict: str
    margin: float
    seeds_needed: int | None
    """If undecided: about how many seeds would decide it, where that can be told."""

    @property
    def driver(self) -> tuple[str, float] | None:
        """The opponent that gives far more than its share of a lead, if any, with that share."""
        table, opponents = self.table, self.table.summaries[MEAN]
        if self.verdict not in (BETTER, WORSE):
            return None
        gaps = [
            (table.by_seed(self.row, o) - table.by_seed(self.other, o)).mean() for o in opponents
        ]
        shares = np.divide(gaps, sum(gaps))
        if shares.max() < max(1 / 3, 2 / len(opponents)):
            return None
        return opponents[shares.argmax()], float(shares.max())


def questions_for(
    tuned: Tuned, agents: Sequence[str], named: Sequence[str], with_champions: bool
) -> list[Question]:
    """`named` are the agents that the user chose. One with two rows plays in the tuned mode."""

    def ask(name: str, agent: str, other: str) -> Question:
        return Question(name, agent, tuned.deep_mode, other, tuned.deep_mode)

    yours = [agent for agent in agents if agent in named]
    if not with_champions:
        return [ask("yours", *pair) for pair in itertools.combinations(yours, 2)]
    champions = [spec for spec in (tuned.classic, tuned.modern, tuned.deep) if spec in agents]
    standard = [ask("classic", tuned.deep, tuned.classic), ask("modern", tuned.deep, tuned.modern)]
    return [q for q in standard if {q.agent, q.other_agent} <= set(agents)] + [
        ask("yours", agent, champion)
        for agent, champion in itertools.product(yours, champions)
        if agent not in champions
    ]


def decide(difference: Estimate, margin: float) -> str:
    if -margin <= difference.low and difference.high <= margin:
        return LEVEL
    return BETTER if difference.low > 0 else WORSE if difference.high < 0 else UNDECIDED


def _least_error(first: Floats, second: Floats, games: int) -> float:
    """Seeds can agree by chance on a win rate, or by rounding on a score with a huge penalty."""
    rounding = 1e-14 * float(np.abs([first, second]).max())
    return max(math.hypot(binomial_error(first, games), binomial_error(second, games)), rounding)


def compare(first: Floats, second: Floats, games: int, questions: int) -> Estimate:
    """Paired by seed. The intervals of all `questions` hold together, by Bonferroni's bound."""
    found = estimate(first - second, ALPHA / questions, _least_error(first, second, games))
    return found.within(-1, 1) if games else found


def seeds_to_decide(
    first: Floats, second: Floats, games: int, margin: float, questions: int
) -> int | None:
    """The fewest seeds that would decide it, if the mean and the spread stayed as they are."""
    from scipy.special import stdtrit

    differences, seeds = first - second, len(first)
    if seeds < 2:
        return None
    least_spread = _least_error(first, second, games) * math.sqrt(seeds)
    mean, spread = differences.mean(), max(differences.std(ddof=1), least_spread)
    counts = np.arange(seeds + 1, MOST_SEEDS + 1)
    reach = stdtrit(counts - 1, 1 - ALPHA / questions / 2) * spread / np.sqrt(counts)
    enough = counts[reach < max(abs(mean), margin - abs(mean))]
    return int(enough[0]) if enough.size else None


def verdicts_of(table: Leaderboard, questions: int) -> list[Verdict]:
    """`questions` counts those of the whole run. One whose rows are not complete gets no answer."""
    margin, games, found = table.metric.margin * table.span, table.games_in(MEAN), []
    for asked in table.plan.questions:
        row = table.row_of(asked.agent, asked.mode)
        other = table.row_of(asked.other_agent, asked.other_mode)
        if row and other:
            first, second = table.ranking(row), table.ranking(other)
            difference = compare(first, second, games, questions)
            verdict, needed = decide(difference, margin), None
            if verdict == UNDECIDED:
                needed = seeds_to_decide(first, second, games, margin, questions)
            found.append(
                Verdict(table, asked.name, row, other, difference, verdict, margin, needed)
            )
    return found


def all_verdicts(tables: list[Leaderboard]) -> list[Verdict]:
    questions = sum(len(table.plan.questions) for table in tables)
    return [verdict for table in tables for verdict in verdicts_of(table, questions)]

"""The few questions that a benchmark asks, fixed before the run, and their answers.

An interval over a few seeds describes a typical seed: a training that fails now and then may fail
on none of them. So a trained agent is called better only if its lead would survive the failures
that its seeds cannot rule out.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gym_matrixgames.support.statistics import ALPHA, Estimate, binomial_error, estimate
from gym_matrixgames.support.types import Floats

from .leaderboard import Leaderboard, Row
from .lineups import Tuned
from .records import MEAN, Answer, Question

BETTER, WORSE, LEVEL, UNDECIDED = "better", "worse", "level", "undecided"
ON_AVERAGE, TYPICALLY = "the mean", "a typical seed"
MOST_SEEDS = 1000


class Risk(NamedTuple):
    """What an agent stands to lose if a training fails, and how many trainings it has."""

    loss: float
    """What a failure would cost: all that it earns above the game's value, or all its wins."""
    trainings: int
    """How many trainings each seed has."""


NO_RISK = Risk(0.0, 1)


class Verdict(NamedTuple):
    table: Leaderboard
    question: str
    row: Row
    other: Row
    difference: Estimate
    verdict: str
    about: str
    """What it is about: ON_AVERAGE, or TYPICALLY if the seeds support no claim about the mean."""
    margin: float
    seeds_needed: int | None
    """If undecided: about how many seeds would decide it, where that can be told."""

    @property
    def typical_verdict(self) -> str:
        """The verdict from the interval alone, with no allowance for failed trainings."""
        return decide(self.difference, self.margin)

    @property
    def gaps(self) -> dict[str, float]:
        """The mean difference against each opponent."""
        table = self.table
        return {
            o: float((table.by_seed(self.row, o) - table.by_seed(self.other, o)).mean())
            for o in table.summaries[MEAN]
        }

    @property
    def over_opponents(self) -> Estimate:
        """The mean difference with a 95% interval, if the opponents are a sample of their kind.

        It takes these seeds' trainings as given, as `difference` takes these opponents.
        """
        found = estimate(list(self.gaps.values()))
        return found.within(-1, 1) if self.table.metric.percent else found

    @property
    def opponents_agreeing(self) -> int:
        """Count the opponents whose gap has the mean's sign or, in a level verdict, is level."""
        gaps = np.array(list(self.gaps.values()))
        if self.verdict == LEVEL:
            return int(np.sum(np.abs(gaps) <= self.margin))
        return int(np.sum(gaps * np.sign(self.difference.mean) > self.table.resolution))

    @property
    def reversed_without(self) -> list[str]:
        """Each opponent without which the mean difference would have the other sign."""
        gaps, sign = self.gaps, np.sign(self.difference.mean) * (self.verdict != LEVEL)
        total = sum(gaps.values())
        return [o for o, gap in gaps.items() if sign * (total - gap) < -self.table.resolution]

    @property
    def main_opponent(self) -> tuple[str, float] | None:
        """The opponent that gives far more than its share of a lead, if any, with that share."""
        if self.verdict not in (BETTER, WORSE):
            return None
        gaps = self.gaps
        shares = np.divide(list(gaps.values()), sum(gaps.values()))
        if shares.max() < max(1 / 3, 2 / len(gaps)):
            return None
        return list(gaps)[shares.argmax()], float(shares.max())


def questions_for(
    tuned: Tuned, agents: Sequence[str], named: Sequence[str], with_champions: bool, answer: Answer
) -> list[Question]:
    """The pairs of agents that a table's verdicts compare.

    `named` are the agents that the user chose. One with two rows plays in the tuned mode.
    """

    def ask(name: str, agent: str, other: str) -> Question:
        return Question(name, agent, tuned.deep_mode, other, tuned.deep_mode)

    yours = [agent for agent in agents if agent in named]
    if not with_champions:
        return [ask("yours", *pair) for pair in itertools.combinations(yours, 2)]
    champions = [spec for spec in (tuned.classic, tuned.modern, tuned.deep) if spec in agents]
    standard = [ask("classic", tuned.deep, tuned.classic), ask("modern", tuned.deep, tuned.modern)]
    if answer:
        deep, control = answer["deep"]
        standard += [ask(name, deep, answer[name].agent) for name in ("classic", "modern")]
        standard.append(ask("control", deep, control))
    standard.append(ask("supervised", tuned.supervised, tuned.modern))
    asked = {(q.agent, q.other_agent): q for q in standard if {q.agent, q.other_agent} <= {*agents}}
    for pair in itertools.product(yours, champions):
        if pair[0] not in champions:
            asked.setdefault(pair, ask("yours", *pair))
    return list(asked.values())


def decide(difference: Estimate, margin: float) -> str:
    if -margin <= difference.low and difference.high <= margin:
        return LEVEL
    return BETTER if difference.low > 0 else WORSE if difference.high < 0 else UNDECIDED


def _least_error(first: Floats, second: Floats, games: int) -> float:
    """A floor for the standard error of the mean difference.

    Seeds can agree by chance on a win rate, or by rounding on a score with a huge penalty.
    """
    rounding = 1e-14 * float(np.abs([first, second]).max())
    return max(math.hypot(binomial_error(first, games), binomial_error(second, games)), rounding)


def compare(first: Floats, second: Floats, games: int, questions: int) -> Estimate:
    """The mean of `first - second`, paired by seed, with its confidence interval.

    The intervals of all `questions` hold together, by Bonferroni's bound.
    """
    found = estimate(first - second, ALPHA / questions, _least_error(first, second, games))
    return found.within(-1, 1) if games else found


def unseen_failures(trainings: ArrayLike) -> Floats:
    """The highest rate of failure that so many trainings would miss once in 20 times."""
    return np.asarray(1 - ALPHA ** (1 / np.asarray(trainings, dtype=np.float64)))


def survives_failures(difference: Estimate, risk: Risk, seeds: int) -> bool:
    """Whether a lead is more than the failures that so many seeds cannot rule out would cost."""
    least_lead = min(abs(difference.low), abs(difference.high))
    return bool(least_lead > risk.loss * unseen_failures(seeds * risk.trainings))


def seeds_to_decide(
    first: Floats, second: Floats, games: int, margin: float, questions: int, risk: Risk = NO_RISK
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
    lead = abs(mean) - risk.loss * unseen_failures(counts * risk.trainings)
    enough = counts[(reach < lead) | (reach < margin - abs(mean))]
    return int(enough[0]) if enough.size else None


def _risk(table: Leaderboard, row: Row) -> Risk | None:
    """The agent's risk from a failed training, or None unless it is trained here.

    A failed training is taken to exploit nothing.
    """
    if row.family == "supervised" or (not row.training_steps and row.family != "network"):
        return None
    # Unless one policy meets them all, each opponent has a training of its own.
    trainings = 1 if table.plan.population else len(table.summaries[MEAN])
    return Risk(max(table.ranking(row).mean() - (table.plan.value or 0.0), 0.0), trainings)


def verdict_on(table: Leaderboard, name: str, row: Row, other: Row, questions: int) -> Verdict:
    """Compare two rows, as one of the run's `questions`, and allow for failed trainings."""
    margin, games = table.metric.margin * table.span, table.games_in(MEAN)
    first, second = table.ranking(row), table.ranking(other)
    difference = compare(first, second, games, questions)
    verdict, about, needed = decide(difference, margin), ON_AVERAGE, None

    # Only the leader's failures could undo a lead.
    risk = _risk(table, other if difference.mean < 0 else row)
    if verdict == LEVEL:
        if _risk(table, row) or _risk(table, other):
            about = TYPICALLY  # A failure on either side would part them.
    elif risk:
        if not risk.loss:
            about = TYPICALLY  # It is at or below the game's value, so a failure has no known cost.
        if not survives_failures(difference, risk, len(first)):
            verdict = UNDECIDED
    if verdict == UNDECIDED:
        needed = seeds_to_decide(first, second, games, margin, questions, risk or NO_RISK)
    return Verdict(table, name, row, other, difference, verdict, about, margin, needed)


def verdicts_of(table: Leaderboard, questions: int) -> list[Verdict]:
    """Answer each of the table's questions whose rows are complete.

    `questions` counts those of the whole run of the benchmark.
    """
    found = []
    for asked in table.plan.questions:
        row = table.row_of(asked.agent, asked.mode)
        other = table.row_of(asked.other_agent, asked.other_mode)
        if row and other:
            found.append(verdict_on(table, asked.name, row, other, questions))
    return found


def all_verdicts(tables: list[Leaderboard]) -> list[Verdict]:
    questions = sum(len(table.plan.questions) for table in tables)
    return [verdict for table in tables for verdict in verdicts_of(table, questions)]

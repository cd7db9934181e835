"""What a benchmark measures, and the records that it passes around and stores."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gym_matrixgames.support.budget import BudgetCounter
from gym_matrixgames.support.statistics import Estimate, estimate, win_rate
from gym_matrixgames.support.types import Floats

SAMPLED, ARGMAX = "sampled", "argmax"
"""The modes in which a trained policy can choose its moves."""
MEAN, WORST = "(mean)", "(worst)"
"""Summary columns, named so that no spec can be mistaken for them."""

TRAINING_ENVS = 32
"""A budget in steps is a multiple of this, so that every learner can use all of it."""
MANY_OPPONENTS = 25
"""With more, tables and figures sum the opponents up, and specialists meet only their own."""

COMPILE_FROM = 50
"""The fewest matches or runs for which a benchmark repeats enough to be worth compiling."""

Metrics = dict[str, float]


@dataclass(frozen=True)
class Budget:
    """How much is played for each opponent and seed. A size that does not apply is 0."""

    train_steps: int = 0
    train_games: int = 0
    matches: int = 0
    rounds: int = 0
    runs: int = 0
    games: int = 0
    repeats: int = 1
    """Online, an agent that is cheap to run plays this many times as many matches or runs."""

    @property
    def training(self) -> int:
        return self.train_steps or self.train_games

    def counter(self) -> BudgetCounter:
        """Return a counter for one training on this budget."""
        return BudgetCounter(self.train_steps, self.train_games)

    @property
    def scored(self) -> int:
        return self.matches or self.runs or self.games


@dataclass(frozen=True)
class Ceiling:
    """The best score that any agent can expect against an opponent, or a bound on it."""

    value: float | None
    """The score, or None if it depends on the matches that are scored."""
    exact: bool
    method: str


@dataclass(frozen=True)
class Column:
    """An opponent in a table."""

    label: str
    ceiling: Ceiling
    in_means: bool = True
    groups: tuple[str, ...] = ()


class Question(NamedTuple):
    """A comparison of two rows, fixed before the run."""

    name: str
    agent: str
    mode: str
    other_agent: str
    other_mode: str


class Contender(NamedTuple):
    """A family's best agent, and the simplest one that could explain its score."""

    agent: str
    control: str


Answer = dict[str, Contender]
"""The contenders by family: "classic", "deep" and "modern"."""


@dataclass
class TablePlan:
    """One game under one protocol."""

    game: str
    kind: str
    protocol: str
    value: float | None
    span: float
    budget: Budget
    seeds: list[int]
    agents: dict[str, dict[str, Any]]
    """Each spec with its hyperparameters."""
    labels: dict[str, str]
    population: list[str]
    opponents: dict[str, Column]
    jobs: list[str]
    questions: list[Question]
    history: dict[str, int] = field(default_factory=dict)
    """How many last moves each agent observes. One that sees them all has the table's number."""
    rules: str = ""
    """What is played, in a few words, where the game's name does not say it."""
    answer: Answer = field(default_factory=dict)
    """Its column in the full preset's first table, if it has one."""
    outside: str = ""
    """The outside population that its opponents are, if any."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The faulty players of a tournament, with the reasons."""
    notes: dict[str, str] = field(default_factory=dict)
    """What a reader should know of a tournament's other players."""
    files: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each user's player in a tournament, the digests of the files that its play rests on."""
    setup: int = 0
    """A digest of everything in a tournament but its players."""


class OnlineRun(NamedTuple):
    metrics: Metrics
    rewards: Floats
    """What was won in each round or game."""
    updated: bool = True


@dataclass
class Score:
    opponent: str
    mode: str
    metrics: Metrics
    cpu_seconds: float


class Point(NamedTuple):
    """One point of a learning curve."""

    played: int
    score: float
    cpu_seconds: float | None = None


@dataclass
class Result:
    """The scores, learning curves and training cost of one job."""

    agent: str
    seed: int
    family: str
    knows_payoffs: str
    observed: str
    scores: list[Score] = field(default_factory=list)
    training_steps: int | None = 0
    """The steps that it trained for. None for a saved agent, whose training is unknown."""
    training_seconds: float = 0.0
    curves: dict[str, list[Point]] = field(default_factory=dict)
    curve_mode: str = SAMPLED
    cross_play: dict[str, float] = field(default_factory=dict)
    worst_case: dict[str, float] = field(default_factory=dict)
    """By mode: the payoff against a spiteful `mind_reader`."""
    idle: list[str] = field(default_factory=list)
    """The opponents against which the budget ran out before the first update."""


class Outcome(NamedTuple):
    """What a job returns: its result, and the bytes of its trained policy, if it has one."""

    result: Result
    policy: bytes = b""


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    higher_is_better: bool = True
    margin: float = 0.01
    """Differences below this share of the range of scores count as level."""
    percent: bool = False

    def interval(self, seeds: Floats, games: int) -> Estimate:
        """The mean of one score for each seed, with its confidence interval.

        `games` is how many stone games are behind a score.
        """
        return estimate(seeds)

    def worst(self, scores: Floats) -> Floats:
        """The worst score in each column."""
        worst: Floats = scores.min(axis=0) if self.higher_is_better else scores.max(axis=0)
        return worst


class WinRate(Metric):
    def interval(self, seeds: Floats, games: int) -> Estimate:
        return win_rate(seeds, games)


PAYOFF = Metric("payoff", "mean payoff per round")
GAIN = Metric("gain", "gain over the value per round")
REGRET = Metric("regret", "best-reply regret per round", higher_is_better=False)
EXPLOITABILITY = Metric("exploitability", "exploitability per round", higher_is_better=False)
OPPONENT_GAIN = Metric("opponent_gain", "the opponent's gain over its value per round")
WIN_RATE = WinRate("win_rate", "percent of games won", margin=0.02, percent=True)

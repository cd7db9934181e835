"""A game as the benchmark sees it. Code above this does not know which kind of game it has."""

from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.envs.settings import Setting
from gym_matrixgames.support.types import Floats

from ..metrics import Metric
from ..records import Budget, Column, Metrics
from .lineups import Lineup

MANY = 50
"""From this many matches or runs on, a benchmark repeats enough to be worth compiling."""


class OnlineRun(NamedTuple):
    metrics: Metrics
    course: Floats
    """What was won in each round or game."""
    updated: bool = True


class Task:
    kind: ClassVar[str]
    player_class: ClassVar[type]
    population_class: ClassVar[type]
    lineup: ClassVar[Lineup]
    metrics: ClassVar[tuple[Metric, ...]]
    """The first one ranks the agents."""
    seat_metric: ClassVar[Metric]
    """What ranks the players of a tournament, in either seat."""
    seats: ClassVar[tuple[str, str]]
    training_unit: ClassVar[str]
    online_unit: ClassVar[str]
    online_metric: ClassVar[str]
    shows_cross_play: ClassVar[bool]

    value: float | None = None
    """What the agent can guarantee, where that is a score to compare with."""
    span: float = 1.0

    def __init__(self, name: str, setting: Setting) -> None:
        self.name, self.setting = name, setting

    @cached_property
    def fingerprint(self) -> int:
        return key_of(self.setting.describe())

    @property
    def parts(self) -> list[str]:
        """All that can be observed."""
        return [part.name for part in self.setting.parts]

    def observing(self, parts: Any, history: int | None = None) -> Setting:
        """The same game with another observation."""
        seen = {"observe": parts} | ({} if history is None else {"history": history})
        options: Any = self.setting.options() | seen
        return type(self.setting)(**options)

    def rules(self, seat: int = 0) -> dict[str, Any]:
        """The arguments that give `simulate` or `simulate_stones` this game."""
        raise NotImplementedError

    def check(self, player: Any, seat: int) -> None:
        """Raise ValueError if the player does not fit the game."""
        raise NotImplementedError

    def source_opponents(self) -> dict[str, str]:
        """The opponents of the source document, or their like, each with its label."""
        raise NotImplementedError

    def column(self, opponent: Any, label: str, group: str) -> Column:
        raise NotImplementedError

    def training_budget(self, sizes: Budget) -> Budget:
        """Those of the sizes that apply to training and then scoring."""
        raise NotImplementedError

    def online_budget(self, sizes: Budget) -> Budget:
        raise NotImplementedError

    def tournament_budget(self, repeats: int, length: int) -> Budget:
        raise NotImplementedError

    def measure(self, player: Any, opponent: Any, count: int, seed: int) -> Metrics:
        """Score `count` matches or stone games, each of which starts from the same player."""
        raise NotImplementedError

    def measure_both(self, player: Any, opponent: Any, budget: Budget, seed: int) -> Metrics:
        """Score a pairing of a tournament."""
        raise NotImplementedError

    @staticmethod
    def second_seat(metrics: Metrics) -> float:
        """The opponent's `seat_metric`, from what `measure_both` gave."""
        raise NotImplementedError

    def play_online(self, player: Any, opponent: Any, budget: Budget, seed: int) -> OnlineRun:
        raise NotImplementedError

    def train_online(self, training: Any, opponent: Any, budget: Budget, seed: int) -> OnlineRun:
        """Run an `sb3.training.Training` on one env, and score everything that it plays."""
        raise NotImplementedError

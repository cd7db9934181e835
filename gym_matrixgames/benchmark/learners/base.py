"""What every kind of agent offers the protocols."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from gym_matrixgames.support import pytorch
from gym_matrixgames.support.specs import Call

from ..packing import Packed
from ..records import SAMPLED, Budget
from ..tasks.base import OnlineRun, Task

Players = dict[str, Any]
"""By the mode in which they choose."""
Watch = Callable[[int, Callable[[], Players]], None]
"""Is told how many steps or games have been played, and how to get the players as they are."""


@dataclass(frozen=True)
class Lesson:
    """All that a learner is given to train with."""

    task: Task
    opponent: Any
    budget: Budget
    seed: int
    name: str
    marks: tuple[int, ...] = ()
    """The steps or games after which the players are wanted, for the learning curve."""
    watch: Watch = lambda done, players: None


@dataclass
class Trained:
    players: Players
    steps: int | None = 0
    policy: bytes = b""
    updated: bool = True


class Learner:
    """To add a kind, subclass `Named` or `Given` in a file of this folder, and set `rank`."""

    family: ClassVar[str]
    trains: ClassVar[bool] = True
    plays_online: ClassVar[bool] = False
    """Whether it can start from nothing, and learn while it is scored."""
    is_player: ClassVar[bool] = True
    """Whether what it has packed can play as it is, and so be an opponent."""
    trains_alone: ClassVar[bool] = False
    """Whether each training needs a new process, since a user's code may keep state anywhere."""

    spec: str
    packed: Packed | None = None
    settings: dict[str, Any]
    observed = "moves"

    def plays(self, task: Task) -> bool:
        return True

    def prepared(self, task: Task, preset: str, budget: Budget, observe: tuple[str, ...]) -> Self:
        """A copy with its settings for one table. Raises ValueError if they do not fit."""
        prepared = copy.copy(self)
        prepared.settings = {}
        prepared.prepare(task, preset, budget, observe)
        return prepared

    def prepare(self, task: Task, preset: str, budget: Budget, observe: tuple[str, ...]) -> None:
        raise NotImplementedError

    def knows_payoffs(self, task: Task) -> str:
        raise NotImplementedError

    def seconds_for(self, steps: int, online: bool) -> float:
        """A rough guess, for the progress bar."""
        return 0.05

    def warm_up(self) -> None:
        """Do slow imports before any clock starts."""

    def train(self, lesson: Lesson) -> Trained:
        raise NotImplementedError

    def play_online(self, lesson: Lesson) -> OnlineRun:
        raise NotImplementedError


def _holds_call(value: object) -> bool:
    if isinstance(value, Call):
        return True
    return isinstance(value, list | tuple) and any(map(_holds_call, value))


class Named(Learner):
    """One that exists only once it is trained, and is asked for by a name with settings."""

    names: ClassVar[tuple[str, ...]]

    def __init__(self, spec: str, call: Call) -> None:
        if call.args or _holds_call(list(call.kwargs.values())):
            raise ValueError(
                f"{spec}: give each setting a name and a literal value, as in "
                "ppo(learning_rate=1e-3) or ppo(preset='sb3')."
            )
        self.spec, self.name, self.options = spec, call.name, call.kwargs


class Given(Learner):
    """One that is an object. Of the kinds that accept it, that of the lowest rank gets it."""

    family = "handwritten"
    packed: Packed

    def __init__(self, packed: Packed) -> None:
        self.spec, self.packed = packed.spec, packed

    @staticmethod
    def accepts(thing: Any) -> bool:
        raise NotImplementedError

    def plays(self, task: Task) -> bool:
        return isinstance(self.packed.unpack(), task.player_class)

    def prepare(self, task: Task, preset: str, budget: Budget, observe: tuple[str, ...]) -> None:
        task.check(self.packed.unpack(), 0)

    def warm_up(self) -> None:
        if self.trains_alone and b"torch" in self.packed.pickled:
            pytorch.warm_up()

    def knows_payoffs(self, task: Task) -> str:
        return "yes" if self.packed.unpack().knows_payoffs else "no"

    def train(self, lesson: Lesson) -> Trained:
        return Trained({SAMPLED: self.packed.unpack()})

    def play_online(self, lesson: Lesson) -> OnlineRun:
        player = self.packed.unpack()
        return lesson.task.play_online(player, lesson.opponent, lesson.budget, lesson.seed)

"""One unit of a benchmark's work: all that a worker needs, with no file to read."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import io
import json
import math
import pickle
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gym_matrixgames_agents
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.envs.config import Config
from gym_matrixgames.players.user_files import lasting_name
from gym_matrixgames.policies.neural import OUR_WEIGHTS
from gym_matrixgames.support.pickling import ByValue, by_value
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.copying import copy_of
from gym_matrixgames_agents.player import AnyPlayer

from .records import TRAINING_ENVS, Budget, Metrics, OnlineRun, Result
from .tasks import Task

Players = dict[str, AnyPlayer]
"""An agent's players, by the mode in which they choose."""


@dataclass(frozen=True)
class Job:
    """One agent and one seed in one table."""

    task: Task
    protocol: str
    agent: Agent
    budget: Budget
    seed: int
    """Which of the experiment's seeds, counted from 0. `seed_for` gives the real ones."""
    root_seed: int
    opponents: tuple[Packed, ...]
    trained_on: tuple[Packed, ...] = ()
    weights: tuple[float, ...] = ()
    cross_play: tuple[Packed, ...] = ()
    """Opponents that it also meets, for the cross-play figure alone."""

    @functools.cached_property
    def name(self) -> str:
        """The job's name in the store: readable words, and a hash of its settings and our code.

        Unless the job is `from_user`, the same name means the same result.
        """
        agent, groups = self.agent, (self.opponents, self.trained_on, self.cross_play)
        players = [[(each.spec, each.from_user) for each in group] for group in groups]
        history = agent.config and agent.config.layout.history
        learner = agent.spec, agent.packed and agent.packed.from_user, agent.observed, history
        described = players, self.weights, learner, agent.settings, dataclasses.asdict(self.budget)
        task = self.task.name, self.task.fingerprint, self.protocol, self.root_seed
        key = key_of(*task, json.dumps(described, sort_keys=True, default=repr), own_code())
        against = self.trained_on[0].spec if len(self.trained_on) == 1 else ""
        return f"{self.run_name(against, longest=20)}-{key >> 23:010x}"

    @property
    def players(self) -> list[Packed]:
        everyone = self.agent.packed, *self.opponents, *self.trained_on, *self.cross_play
        return [packed for packed in everyone if packed]

    @property
    def from_user(self) -> bool:
        return any(packed.from_user for packed in self.players)

    @property
    def runs_alone(self) -> bool:
        """Whether it needs a new process, so that no state passes from one job to the next."""
        trains = self.agent.learner.trained_by_user and self.budget.training > 0
        return trains or any(packed.holds_code for packed in self.players)

    def run_name(self, opponent: str, longest: int = 70) -> str:
        """A training run's name for TensorBoard: the game, protocol, agent, opponent and seed.

        It keeps enough of each spec to tell one setting from another.
        """
        words = [self.task.name, self.protocol, self.agent.spec, opponent]
        slugs = (re.sub(r"[^a-z0-9]+", "_", word.lower()) for word in words if word)
        return "-".join(slug[:longest].strip("_") for slug in slugs) + f"-seed{self.seed}"

    def seed_for(self, *purpose: object) -> int:
        """Derive the random seed for one purpose, such as training or scoring.

        It is the same for every agent, and unrelated between seeds and between purposes.
        """
        return key_of(self.root_seed, self.seed, *purpose)

    def training_setup(self) -> TrainingSetup:
        specs, members = [p.spec for p in self.trained_on], [p.unpack() for p in self.trained_on]
        opponent = members[0] if members else None
        if len(members) > 1:
            weights = self.weights if len(set(self.weights)) > 1 else None
            opponent = self.task.population_class(*members, weights=weights)
        name = self.run_name(specs[0] if len(specs) == 1 else "population")
        return TrainingSetup(self.task, opponent, self.budget, self.seed_for("train", specs), name)

    def measure(self, player: AnyPlayer, opponent: Packed, most: int) -> Metrics:
        """Score a player against one opponent, on the first `most` of the scored matches."""
        count, seed = min(self.budget.scored, most), self.seed_for("score", opponent.spec)
        return self.task.measure(player, opponent.unpack(), count, seed)

    def empty_result(self) -> Result:
        agent = self.agent
        about = agent.learner.family, agent.knows_payoffs, agent.observed
        return Result(agent.spec, self.seed, *about, training_steps=agent.earlier_steps)

    @property
    def description(self) -> str:
        against = f" against {self.opponents[0].spec}" if len(self.opponents) == 1 else ""
        return self.agent.spec + against


@dataclass(frozen=True)
class Agent:
    """What a spec stands for, with the way in which it learns."""

    spec: str
    learner: Learner
    packed: Packed | None
    """Its player or `PolicyLearner`. None if it exists only once it is trained, as ppo does."""
    # `learner.prepare` fills in the rest, for one table.
    settings: dict[str, Any] = field(default_factory=dict)
    budget: Budget | None = None
    """Its own budget, or None to use the table's."""
    config: Config | None = None
    earlier_steps: int | None = 0
    """The steps of training that it came with. None if that is unknown."""
    observed: str = "moves"
    knows_payoffs: str = "no"
    """What it knows of the payoffs. This and `observed` are words for the report."""

    def unpack(self) -> Any:
        """A fresh copy of the player or `PolicyLearner`."""
        assert self.packed is not None, f"{self.spec} exists only once its learner has trained it."
        return self.packed.unpack()


@dataclass(frozen=True)
class Learner:
    """How a kind of agent is prepared, trained and played. `learners.LEARNERS` has them all."""

    family: str
    prepare: Callable[[Agent, Task, TableSettings], Agent]
    """Fills in the agent for one table. Raises ValueError if its settings do not fit."""
    train: Callable[[Agent, TrainingSetup], Trained]
    play_online: Callable[[Agent, TrainingSetup], OnlineRun] | None = None
    """Scores the agent while it learns. None if it cannot start from nothing."""
    trains: bool = True
    trained_by_user: bool = False
    """Whether a user wrote the training."""
    online_in: tuple[str, ...] = ("matrix", "stones")
    """The kinds of game that `play_online` is for."""

    def plays_online(self, task: Task) -> bool:
        return self.play_online is not None and task.kind in self.online_in


@dataclass(frozen=True)
class TableSettings:
    """What all the agents of a table share."""

    tuned_for: str
    budget: Budget
    observe: tuple[str, ...]
    history: int


def own_budget(budget: Budget, options: dict[str, Any]) -> Budget:
    """Take `budget_times` out of an agent's options, and multiply the training by it."""
    times = checks.number("budget_times", options.pop("budget_times", 1), 1e-6, 1e6)
    steps = TRAINING_ENVS * math.ceil(times * budget.train_steps / TRAINING_ENVS)
    games = math.ceil(times * budget.train_games)
    return dataclasses.replace(budget, train_steps=steps, train_games=games)


@dataclass(frozen=True)
class TrainingSetup:
    """All that a learner is given to train with."""

    task: Task
    opponent: Any
    budget: Budget
    seed: int
    name: str
    checkpoints: tuple[int, ...] = ()
    """The steps or games after which the players are wanted, for the learning curve."""
    watch: Callable[[int, Callable[[], Players]], None] = lambda done, players: None
    """The curve's callback. It takes the steps or games so far, and a getter of the players."""


@dataclass
class Trained:
    players: Players
    steps: int = 0
    policy: bytes = b""
    updated: bool = True


@dataclass(frozen=True)
class Packed:
    """A player or learner that can be sent to another process."""

    spec: str
    """Its spec or, for an object that the user passed, its name."""
    from_user: bool
    """Whether it rests on a user's code or files, so that its spec does not say what it is."""
    holds_code: bool
    """Whether a user's class or function is in it, which may keep state anywhere."""
    pickled: bytes
    original: Any = field(default=None, compare=False, repr=False)
    """The object itself, or None in another process.

    Here it is copied, since unpickling would cut a user's class off from its globals.
    """

    def unpack(self) -> Any:
        return pickle.loads(self.pickled) if self.original is None else copy_of(self.original)

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (self.spec, self.from_user, self.holds_code, self.pickled)

    def is_same_as(self, other: Packed) -> bool:
        return self.spec == other.spec or self._identity == other._identity

    @functools.cached_property
    def _identity(self) -> bytes:
        return by_value(self.original, _ClassesByName)


class _ClassesByName(ByValue):
    """A pickler that writes the classes of a user's file by name, so that players can be compared.

    Loading one file twice gives two classes, which are still the same player.
    """

    def persistent_id(self, thing: object) -> str | None:
        if isinstance(thing, type) and (name := lasting_name(thing.__module__)) != thing.__module__:
            return f"{name}.{thing.__qualname__}"
        return None


def pack(spec: str, thing: object, from_user: bool) -> Packed:
    pickler = ByValue(content := io.BytesIO())
    try:
        pickler.dump(thing)
        return Packed(spec, from_user, pickler.met_users_code, content.getvalue(), thing)
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(
            f"{spec} cannot be sent to a worker ({error}). Open files and the like in reset."
        ) from None


@functools.cache
def own_code() -> str:
    """A digest of the agents' source and weights, and of this package outside its presentation."""
    digest = hashlib.sha256(OUR_WEIGHTS.read_bytes())
    for package in (Path(__file__).parents[1], Path(gym_matrixgames_agents.__file__).parent):
        names = sorted(path.relative_to(package).parts for path in package.rglob("[!.]*.py"))
        for name in names:
            if name[0] not in ("cli", "display", "report"):
                # Read as text, so that line endings make no difference between machines.
                digest.update(package.joinpath(*name).read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]

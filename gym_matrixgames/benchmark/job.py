"""One unit of a benchmark's work."""

import dataclasses
import functools
import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from gym_matrixgames.engine.streams import key_of

from .learners.base import Learner
from .own_code import own_code
from .packing import Packed
from .records import Budget, Result
from .tasks.base import Task


class Cast(NamedTuple):
    """Whom an agent meets in one job."""

    opponents: tuple[Packed, ...]
    trained_on: tuple[Packed, ...] = ()
    weights: tuple[float, ...] = ()
    others: tuple[Packed, ...] = ()
    """Opponents that it also meets, for the cross-play figure alone."""


@dataclass(frozen=True)
class Job:
    """One agent and one seed in one table: all that a worker needs, with no file to read."""

    task: Task
    protocol: str
    agent: Learner
    cast: Cast
    budget: Budget
    seed: int
    root_seed: int

    @functools.cached_property
    def name(self) -> str:
        """Readable. Unless the job is `from_user`, the same name means the same result."""
        agent, cast = self.agent, self.cast
        groups = cast.opponents, cast.trained_on, cast.others
        players = [[(each.spec, each.from_user) for each in group] for group in groups]
        learner = agent.spec, agent.packed and agent.packed.from_user, agent.observed
        described = [
            players,
            cast.weights,
            learner,
            agent.settings,
            dataclasses.asdict(self.budget),
        ]
        task = self.task.name, self.task.fingerprint, self.protocol, self.root_seed
        key = key_of(*task, json.dumps(described, sort_keys=True, default=repr), own_code())
        against = cast.trained_on[0].spec if len(cast.trained_on) == 1 else ""
        return f"{self.run_name(against, longest=20)}-{key >> 23:010x}"

    @property
    def players(self) -> list[Packed]:
        cast = self.cast
        return [
            p for p in (self.agent.packed, *cast.opponents, *cast.trained_on, *cast.others) if p
        ]

    @property
    def from_user(self) -> bool:
        return any(packed.from_user for packed in self.players)

    @property
    def runs_alone(self) -> bool:
        """Whether it needs a new process, so that no state passes from one job to the next."""
        trains = self.agent.trains_alone and self.budget.training > 0
        return trains or any(packed.holds_code for packed in self.players)

    def run_name(self, opponent: str, longest: int = 70) -> str:
        """For TensorBoard. It keeps enough of each spec to tell one setting from another."""
        words = [self.task.name, self.protocol, self.agent.spec, opponent]
        slugs = (re.sub(r"[^a-z0-9]+", "_", word.lower()) for word in words if word)
        return "-".join(slug[:longest].strip("_") for slug in slugs) + f"-seed{self.seed}"

    def seed_for(self, *purpose: object) -> int:
        """The same for every agent, and unrelated between seeds and between purposes."""
        return key_of(self.root_seed, self.seed, *purpose)

    def training_opponent(self) -> Any:
        members = [member.unpack() for member in self.cast.trained_on]
        if len(members) <= 1:
            return members[0] if members else None
        weights = self.cast.weights if len(set(self.cast.weights)) > 1 else None
        return self.task.population_class(*members, weights=weights)

    def empty_result(self) -> Result:
        agent = self.agent
        knows = agent.knows_payoffs(self.task)
        return Result(agent.spec, self.seed, agent.family, knows, agent.observed)

    @property
    def description(self) -> str:
        opponents = self.cast.opponents
        return self.agent.spec + (f" against {opponents[0].spec}" if len(opponents) == 1 else "")

    @property
    def seconds(self) -> float:
        """A rough guess at the agent's own work, for the progress bar."""
        budget, opponents = self.budget, len(self.cast.opponents)
        if budget.training:
            steps = budget.train_steps or 7 * budget.train_games
            return self.agent.seconds_for(steps, False) + 0.03 * opponents
        steps = budget.matches * budget.rounds or 7 * budget.games
        return opponents * self.agent.seconds_for(steps, True)

"""A user's `PolicyLearner`, which trains and is scored on the networks' terms."""

import contextlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from gym_matrixgames.engine.streams import key_of, lane_seeds
from gym_matrixgames.envs.function_policy import FunctionPolicy
from gym_matrixgames.envs.policy_players import policy_player
from gym_matrixgames.envs.settings import Setting
from gym_matrixgames.envs.vector import NativeVectorEnv
from gym_matrixgames.players.policy_learner import PolicyLearner
from gym_matrixgames_agents import checks

from ..records import ARGMAX, SAMPLED, Budget
from ..tasks.base import Task
from .base import Given, Lesson, Trained
from .pretrained import BudgetSpent


class TrainingEnvs(NativeVectorEnv):
    """Counts the budget and shapes the rewards. Not a wrapper, which `unwrapped` would skip."""

    def __init__(
        self, setting: Setting, lesson: Lesson, count: int, watch: Callable[[int], None]
    ) -> None:
        self.single_env = type(setting.env(lesson.opponent))
        options = setting.options() | {"opponent": lesson.opponent}
        super().__init__(count, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        self._budget, self._watch = lesson.budget, watch
        self._first_seeds = lane_seeds(lesson.seed, count)
        self.steps_taken = self._games = 0
        self._in_play = np.zeros(count, dtype=np.bool_)
        self.action_space.seed(key_of("actions", lesson.seed))
        self.single_action_space.seed(key_of("action", lesson.seed))

    @property
    def progress(self) -> float:
        """The share of the budget that has been spent."""
        return min(self._spent / self._budget.training, 1.0)

    def _reseed(self, generator: np.random.Generator) -> None:
        """Ignored, as the learner's seeds are."""

    @property
    def _spent(self) -> int:
        return self._games if self._budget.train_games else self.steps_taken

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        # The learner's own seed could make training runs share opponents, or meet the scored ones.
        seeds = None if self._lanes.started else self._first_seeds
        started = super().reset(seed=seeds, options=options)
        # A game that is cut short counts too, or resets would buy steps beyond the budget.
        cut_short = self._in_play & (options or {}).get("reset_mask", True)
        self._games += int(cut_short.sum())
        self._in_play &= ~cut_short
        return started

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        least_cost = 1 if self._budget.train_games else self.num_envs
        if self._spent + least_cost > self._budget.training:
            raise BudgetSpent
        self._watch(self._spent)
        observations, rewards, terminated, truncated, info = super().step(actions)
        self._in_play = ~(terminated | truncated)
        self.steps_taken += self.num_envs
        self._games += self.num_envs - int(self._in_play.sum())
        return observations, self._setting.shaped(rewards), terminated, truncated, info


class OwnPolicy(Given):
    rank = 0
    family, is_player = "own policy", False
    trains_alone = True

    @staticmethod
    def accepts(thing: Any) -> bool:
        return isinstance(thing, PolicyLearner)

    def plays(self, task: Task) -> bool:
        return True

    def prepare(self, task: Task, preset: str, budget: Budget, observe: tuple[str, ...]) -> None:
        learner = self.packed.unpack()
        for method in ("train", "policy"):
            if getattr(learner, method) == getattr(PolicyLearner, method).__get__(learner):
                raise ValueError(f"{type(learner).__name__} has no {method} method. Define it.")
        count = checks.whole("num_envs", learner.num_envs, 1)
        if count > budget.training:
            raise ValueError(
                f"One step of {count:,} envs would pass the budget of {budget.training:,} "
                f"{task.training_unit}. Lower num_envs, or raise the budget."
            )
        self.setting = task.observing(observe)
        self.observed = " + ".join(self.setting.slices)
        self.settings = {"n_envs": count, "shaped": self.setting.shapes_rewards}

    def knows_payoffs(self, task: Task) -> str:
        return "value and range" if self.settings["shaped"] else "no"

    def seconds_for(self, steps: int, online: bool) -> float:
        return steps * 6e-5

    def train(self, lesson: Lesson) -> Trained:
        learner, count = self.packed.unpack(), self.settings["n_envs"]
        # Looked up at each call, since `train` may assign to `self.policy`.
        policy = FunctionPolicy(lambda observations: learner.policy(observations))
        players = {m: policy_player(policy, self.setting, m == ARGMAX) for m in (SAMPLED, ARGMAX)}
        envs = TrainingEnvs(
            self.setting, lesson, count, lambda done: lesson.watch(done, lambda: players)
        )
        most_steps = math.ceil(lesson.budget.train_games / count) * count * self.setting.step_limit
        rng = np.random.default_rng(key_of("draws", lesson.seed))
        with contextlib.suppress(BudgetSpent):
            learner.train(envs, lesson.budget.train_steps or most_steps, rng)
        _check_frozen(policy, envs)
        return Trained(players, envs.steps_taken, updated=envs.steps_taken > 0)


def _check_frozen(policy: FunctionPolicy, envs: TrainingEnvs) -> None:
    """A policy that draws for itself, or goes on learning, would make both of its rows wrong."""
    asked = envs._lanes.observations, envs.action_masks(), None
    first = policy.evaluate(*asked)[0].copy()
    if not np.allclose(first, policy.evaluate(*asked)[0], rtol=0, atol=1e-6):
        raise ValueError(
            "policy gives different results for the same observations. Return the probabilities "
            "and not a draw from them, switch off dropout, and learn only in train."
        )

"""Giving a user's matrix player, through its `pretrain`, the same budget as the networks."""

import contextlib
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from gym_matrixgames.engine.inspecting import all_players_in
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.players.checking import check_repeatable
from gym_matrixgames_agents import Player

from ..records import SAMPLED
from .base import Given, Lesson, Trained


class BudgetSpent(BaseException):
    """Not an Exception, so that a learner's own error handling lets it through."""


class _Budgeted(gym.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Any, budget: int, seed: int, watch: Callable[[int], None]) -> None:
        super().__init__(env)
        self._budget, self._watch, self.steps_taken = budget, watch, 0
        self._first_seed: int | None = seed
        self.action_space.seed(key_of("actions", seed))

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        # The learner's own seed could make training runs share opponents, or meet the scored ones.
        seed, self._first_seed = self._first_seed, None
        return self.env.reset(seed=seed)

    def step(self, action: Any) -> Any:
        if self.steps_taken == self._budget:
            raise BudgetSpent
        self._watch(self.steps_taken)
        self.steps_taken += 1
        return self.env.step(action)


def learners_in(player: Any) -> list[Player]:
    """The player, or those inside a wrapper such as `safe`, if they define `pretrain`."""
    parts = (part for part in all_players_in(player) if isinstance(part, Player))
    return [part for part in parts if type(part).pretrain is not Player.pretrain]


class Pretrained(Given):
    rank = 20
    plays_online = trains_alone = True

    @staticmethod
    def accepts(thing: Any) -> bool:
        return bool(learners_in(thing))

    def train(self, lesson: Lesson) -> Trained:
        players = {SAMPLED: self.packed.unpack()}
        learner, *others = learners_in(players[SAMPLED])
        if others:
            raise ValueError(
                "Only one part of a player may define pretrain. Enter them one by one."
            )
        env, steps = lesson.task.setting.env(lesson.opponent), lesson.budget.train_steps
        env = _Budgeted(env, steps, lesson.seed, lambda done: lesson.watch(done, lambda: players))
        with contextlib.suppress(BudgetSpent):
            learner.pretrain(env, steps, np.random.default_rng(key_of("draws", lesson.seed)))
        # Learning on from one scored match to the next would be training beyond the budget.
        check_repeatable(players[SAMPLED], lesson.task.rules())
        return Trained(players, env.steps_taken)

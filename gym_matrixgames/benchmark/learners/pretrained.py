"""Giving a user's matrix player, through its `pretrain`, the same budget as the networks."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from gym_matrixgames.engine.inspecting import all_players_in
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.envs.matrix import MatrixGameEnv
from gym_matrixgames.envs.options import refuse_opponent
from gym_matrixgames.players.checking import check_repeatable
from gym_matrixgames_agents import Player

from ..records import SAMPLED
from .base import Given, Lesson, Trained


class BudgetSpent(BaseException):
    """Not an Exception, so that a learner's own error handling lets it through."""


class _Budgeted(MatrixGameEnv):
    """Not a wrapper, which `unwrapped` would skip."""

    def __init__(self, lesson: Lesson, watch: Callable[[int], None]) -> None:
        super().__init__(opponent=lesson.opponent, **lesson.task.setting.options())
        self._budget, self._watch, self.steps_taken = lesson.budget.train_steps, watch, 0
        self._first_seed: int | None = lesson.seed
        self.action_space.seed(key_of("actions", lesson.seed))

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        refuse_opponent(options, "The benchmark chooses whom pretrain meets.")
        # The learner's own seed could make training runs share opponents, or meet the scored ones.
        seed, self._first_seed = self._first_seed, None
        return super().reset(seed=seed, options=options)

    def _reseed(self, generator: np.random.Generator) -> None:
        """Ignored, as the learner's seeds are."""

    def step(self, action: Any) -> Any:
        if self.steps_taken == self._budget:
            raise BudgetSpent
        self._watch(self.steps_taken)
        self.steps_taken += 1
        return super().step(action)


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
        env = _Budgeted(lesson, lambda done: lesson.watch(done, lambda: players))
        steps = lesson.budget.train_steps
        with contextlib.suppress(BudgetSpent):
            learner.pretrain(env, steps, np.random.default_rng(key_of("draws", lesson.seed)))
        # Learning on from one scored match to the next would be training beyond the budget.
        check_repeatable(players[SAMPLED], lesson.task.rules())
        return Trained(players, env.steps_taken)

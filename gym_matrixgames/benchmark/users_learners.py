"""Training that a user wrote, held to the networks' budget: `PolicyLearner`, and `pretrain`."""

import contextlib
import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from gym_matrixgames.engine.inspecting import all_players_in
from gym_matrixgames.engine.streams import key_of, lane_seeds
from gym_matrixgames.envs.base import Step
from gym_matrixgames.envs.config import Config
from gym_matrixgames.envs.making import make_env
from gym_matrixgames.envs.matrix import MatrixGameEnv
from gym_matrixgames.envs.options import refuse_choices
from gym_matrixgames.envs.vector import NativeVectorEnv, VectorStep
from gym_matrixgames.players.checking import check_repeatable
from gym_matrixgames.players.policy_learner import PolicyLearner
from gym_matrixgames.policies.as_player import policy_player
from gym_matrixgames.policies.from_policy import FunctionPolicy, check_arguments
from gym_matrixgames.policies.policy_files import learner_bytes
from gym_matrixgames.sb3.presets import shaped_rewards
from gym_matrixgames.support.budget import games_ended
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import Player, checks
from gym_matrixgames_agents.player import AnyPlayer

from .job import Agent, TableSettings, Trained, TrainingSetup
from .records import ARGMAX, SAMPLED
from .tasks import Task, observing


class BudgetSpent(BaseException):
    """Ends a training. It is no Exception, so that a learner's error handling lets it through."""


def prepare_policy_learner(agent: Agent, task: Task, table: TableSettings) -> Agent:
    budget = table.budget
    learner = agent.unpack()
    for method in ("train", "policy"):
        if getattr(learner, method) == getattr(PolicyLearner, method).__get__(learner):
            raise ValueError(f"{type(learner).__name__} has no {method} method. Define it.")
    count = checks.whole("num_envs", learner.num_envs, 1)
    if count > budget.training:
        raise ValueError(
            f"One step of {count:,} envs would pass the budget of {budget.training:,} "
            f"{task.training_unit}. Lower num_envs, or raise the budget."
        )
    memory_size = FunctionPolicy(learner.policy, learner.memory_size).memory_size
    check_arguments(learner.policy, memory_size)
    observe = table.observe if learner.observe is None else learner.observe
    config = observing(task, observe, table.history if learner.history is None else learner.history)
    own_history = "" if learner.history is None else f" (last {config.layout.history})"
    shaped = task.value is not None
    return replace(
        agent,
        settings={"n_envs": count, "shaped": shaped, "memory_size": memory_size},
        config=config,
        observed=" + ".join(config.slices) + own_history,
        knows_payoffs="value and range" if shaped else "no",
    )


def train_policy_learner(agent: Agent, setup: TrainingSetup) -> Trained:
    config = agent.config
    assert config is not None
    learner, count = agent.unpack(), agent.settings["n_envs"]
    # Looked up at each call, since `train` may assign to `self.policy`.
    policy = FunctionPolicy(lambda *seen: learner.policy(*seen), agent.settings["memory_size"])
    players = {m: policy_player(policy, config, m == ARGMAX) for m in (SAMPLED, ARGMAX)}
    envs = TrainingEnvs(config, setup, count, lambda done: setup.watch(done, lambda: players))
    most_steps = (
        math.ceil(setup.budget.train_games / count) * count * (config.layout.most_turns + 1)
    )
    rng = np.random.default_rng(key_of("draws", setup.seed))
    with contextlib.suppress(BudgetSpent):
        learner.train(envs, setup.budget.train_steps or most_steps, rng)
    _check_frozen(policy, envs)
    try:
        saved = learner_bytes(learner, config, policy.memory_size)
    except Exception as error:  # Pickling runs the user's code, and the scores still stand.
        saved = b""
        warnings.warn(f"What {agent.spec} learned cannot be saved: {error}", stacklevel=1)
    return Trained(players, envs.counter.steps, saved, updated=envs.counter.steps > 0)


def _check_frozen(policy: FunctionPolicy, envs: "TrainingEnvs") -> None:
    """Raise ValueError if the policy gives two different results for the same observations.

    A policy that draws for itself, or goes on learning, would make both of its rows wrong.
    """

    def answer() -> Floats:
        memory = np.zeros((envs.num_envs, policy.memory_size), np.float32)
        shares = policy.evaluate(envs.episodes.observations, envs.action_masks(), memory)[0]
        return np.hstack([shares, memory])

    if not np.allclose(answer(), answer(), rtol=0, atol=1e-6):
        raise ValueError(
            "policy gives different results for the same observations. Return the probabilities "
            "and not a draw from them, switch off dropout, and learn only in train."
        )


class TrainingEnvs(NativeVectorEnv):
    """The envs of a `PolicyLearner`, with budget and shaping. `unwrapped` would skip a wrapper."""

    def __init__(
        self, config: Config, setup: TrainingSetup, count: int, watch: Callable[[int], None]
    ) -> None:
        self.single_env = type(make_env(config, setup.opponent))
        options = config.options() | {"opponent": setup.opponent}
        super().__init__(count, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        self.counter, self._watch = setup.budget.counter(), watch
        self._first_seeds = lane_seeds(setup.seed, count)
        self._in_play = np.zeros(count, dtype=np.bool_)
        self.action_space.seed(key_of("actions", setup.seed))
        self.single_action_space.seed(key_of("action", setup.seed))

    @property
    def progress(self) -> float:
        """The share of the budget that has been spent."""
        return min(self.counter.progress, 1.0)

    def _reseed(self, generator: np.random.Generator) -> None:
        """Ignore the learner's generator, as `reset` ignores its seeds."""

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        # The learner's own seed could make training runs share opponents, or meet the scored ones.
        seeds = None if self.episodes.started else self._first_seeds
        started = super().reset(seed=seeds, options=options)
        # A game that is cut short counts too, or resets would buy steps beyond the budget.
        cut_short = self._in_play & (options or {}).get("reset_mask", True)
        self.counter.add(steps=0, games=int(cut_short.sum()))
        self._in_play &= ~cut_short
        return started

    def step(self, actions: Any) -> VectorStep:
        if not self.counter.allows(self.num_envs):
            raise BudgetSpent
        self._watch(self.counter.spent)
        observations, rewards, terminated, truncated, info = super().step(actions)
        self._in_play = ~(terminated | truncated)
        self.counter.add(self.num_envs, games_ended(rewards))
        return observations, shaped_rewards(self.game_config, rewards), terminated, truncated, info


def learners_in(player: AnyPlayer) -> list[Player]:
    """The player, or those inside a wrapper such as `safe`, if they define `pretrain`."""
    parts = (part for part in all_players_in(player) if isinstance(part, Player))
    return [part for part in parts if type(part).pretrain is not Player.pretrain]


def pretrain(agent: Agent, setup: TrainingSetup) -> Trained:
    players = {SAMPLED: agent.unpack()}
    learner, *others = learners_in(players[SAMPLED])
    if others:
        raise ValueError("Only one part of a player may define pretrain. Enter them one by one.")
    env = _PretrainingEnv(setup, lambda done: setup.watch(done, lambda: players))
    steps = setup.budget.train_steps
    with contextlib.suppress(BudgetSpent):
        learner.pretrain(env, steps, np.random.default_rng(key_of("draws", setup.seed)))
    # Learning on from one scored match to the next would be training beyond the budget.
    check_repeatable(players[SAMPLED], setup.task.simulate_options())
    return Trained(players, env.counter.steps)


class _PretrainingEnv(MatrixGameEnv):
    """The env of `pretrain`, which counts the budget. `unwrapped` would skip a wrapper."""

    def __init__(self, setup: TrainingSetup, watch: Callable[[int], None]) -> None:
        super().__init__(opponent=setup.opponent, **setup.task.config.options())
        self.counter, self._watch = setup.budget.counter(), watch
        self._first_seed: int | None = setup.seed
        self.action_space.seed(key_of("actions", setup.seed))

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        refuse_choices(options, "The benchmark chooses what pretrain meets.")
        # The learner's own seed could make training runs share opponents, or meet the scored ones.
        seed, self._first_seed = self._first_seed, None
        return super().reset(seed=seed, options=options)

    def _reseed(self, generator: np.random.Generator) -> None:
        """Ignore the learner's generator, as `reset` ignores its seeds."""

    def step(self, action: Any) -> Step:
        if not self.counter.allows(1):
            raise BudgetSpent
        self._watch(self.counter.spent)
        self.counter.add(steps=1, games=0)
        return super().step(action)

"""Training one model for an exact number of steps or games."""

import copy
import importlib.util
import inspect
import math
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn
from torch import nn

from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.envs.base import OpponentEnv
from gym_matrixgames.policies.as_player import policy_player
from gym_matrixgames.support.budget import BudgetCounter, games_ended
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.player import AnyPlayer

from .networks import NetworkPolicy, seeded_generators
from .presets import SAVABLE, algorithm_class
from .vec_env import Infos, NativeVecEnv, ShapedRewards, keep_shaping

OURS_TO_SET = ("self", "policy", "env", "seed", "_init_setup_model")


class Round(NamedTuple):
    reward: float
    move: int
    opponent_move: int
    strategy: Floats
    opponent_strategy: Floats


class _TrainingEnv(ShapedRewards):
    """The env as the model sees it, which reports each step to the budget's counter."""

    def __init__(self, venv: NativeVecEnv, shaped: bool, counter: BudgetCounter) -> None:
        super().__init__(venv)
        self.counter = counter
        self.before_step: Callable[[], None] = lambda: None
        if not shaped:
            self.pay = lambda rewards, infos: rewards

    def step_wait(self) -> VecEnvStepReturn:
        self.before_step()
        observations, rewards, ended, infos = super().step_wait()
        self.counter.add(self.num_envs, games_ended(rewards))
        return observations, rewards, ended, infos


class _Hook(BaseCallback):
    def __init__(self, before_rollout: Callable[[], None], go_on: Callable[[], bool]) -> None:
        super().__init__()
        self.before_rollout, self.go_on = before_rollout, go_on

    def _on_rollout_start(self) -> None:
        self.before_rollout()

    def _on_step(self) -> bool:
        return self.go_on()


class Training:
    """A fresh model on copies of `env`. Bad settings are refused here, before any step."""

    def __init__(
        self,
        algorithm: str,
        env: OpponentEnv[Any],
        settings: dict[str, Any],
        seed: int,
        name: str = "",
    ) -> None:
        # A2C writes into `policy_kwargs`, which the caller may use again.
        cls, arguments = algorithm_class(algorithm), copy.deepcopy(settings)
        n_envs = checks.whole("n_envs", arguments.pop("n_envs"), 1)
        shaped = checks.flag("shaped", arguments.pop("shaped"))
        anneal = checks.flag("anneal", arguments.pop("anneal", False))
        known = [key for key in inspect.signature(cls).parameters if key not in OURS_TO_SET]
        for key in arguments:
            checks.one_of(
                f"{algorithm} hyperparameter", key, [*known, "n_envs", "shaped", "anneal"]
            )
        self.seed, self.name, self.env = seed, name or cls.__name__, NativeVecEnv(env, n_envs)
        self.counter = BudgetCounter()
        self.training_env = _TrainingEnv(self.env, shaped, self.counter)
        policy, first = SAVABLE[algorithm].policy, key_of("weights", seed) % 2**32
        arguments.setdefault("device", "cpu")
        network = arguments.get("policy_kwargs")
        if isinstance(network, dict) and isinstance(
            activation := network.get("activation_fn"), str
        ):
            network["activation_fn"] = getattr(
                nn, checks.one_of("activation_fn", activation, dir(nn))
            )
        try:
            with (
                seeded_generators(first, arguments["device"]),
                warnings.catch_warnings(action="ignore", category=UserWarning),
            ):
                # Given a seed, SB3 would also reseed the user's GPUs.
                self.model = cls(policy, self.training_env, **arguments)
        except (AssertionError, TypeError, ValueError) as error:
            raise ValueError(f"{algorithm} rejects the settings {arguments}: {error}") from None
        if hasattr(self.model, "train_freq") and self.model.train_freq.unit.value != "step":
            raise ValueError("A train_freq in episodes would overrun the budget. Give it in steps.")
        if arguments.get("tensorboard_log") and importlib.util.find_spec("tensorboard") is None:
            raise ImportError("tensorboard_log needs TensorBoard. Run: pip install tensorboard")
        if not arguments.get("verbose") and not arguments.get("tensorboard_log"):
            self.model.set_logger(Logger(None, []))  # The default makes a temporary folder.
        self.anneals = anneal and not callable(self.model.learning_rate)
        self.model.action_space.seed(first)
        # SB3 saves these with the model, for `load_model`.
        self.model.seed, self.model.shaped = first, shaped
        if shaped:
            keep_shaping(self.model)
        self.env.seed(seed)

    def player(self, deterministic: bool) -> AnyPlayer:
        return policy_player(NetworkPolicy(self.model), self.env.game_config, deterministic)

    @property
    def rollout(self) -> int:
        """How many steps are played between updates."""
        model = self.model
        length = model.n_steps if hasattr(model, "rollout_buffer") else model.train_freq.frequency
        return int(length * self.env.num_envs)

    @property
    def steps_to_first_update(self) -> int:
        waiting = int(getattr(self.model, "learning_starts", 0))
        return (waiting // self.rollout + 1) * self.rollout

    @property
    def has_learned(self) -> bool:
        return bool(self.model._n_updates)

    def run(self, *, steps: int = 0, games: int = 0, callback: Any = None) -> None:
        """Play `steps` steps or finish `games` games."""
        counter, model, rollout = self.counter, self.model, self.rollout
        counter.most_steps, counter.most_games = steps, games
        callbacks = [] if callback is None else callback
        if not isinstance(callbacks, list):
            callbacks = [callbacks]
        if not all(isinstance(each, BaseCallback) for each in callbacks):
            raise ValueError(
                f"callback must be an SB3 callback or a list of them, not {callback!r}."
            )

        def go_on() -> bool:
            share = counter.progress
            if games:
                model._total_timesteps = math.ceil(
                    max(counter.steps / max(share, 1e-9), counter.steps + 1)
                )
            # SB3 would overshoot to the end of a rollout. One that ends here may still be learned.
            return share < 1 or (not games and counter.steps % rollout == 0)

        def anneal() -> None:
            """Lower the learning rate as a rollout starts, so that the last update still learns."""
            if self.anneals:
                left = max(1 - counter.progress, 0.0)
                model.lr_schedule = ConstantSchedule(model.learning_rate * left)

        callbacks, schedule = [*callbacks, _Hook(anneal, go_on)], model.lr_schedule
        with seeded_generators(key_of("draws", self.seed) % 2**32, model.device):
            # With a budget in games, `go_on` keeps the total up to date for DQN's exploration.
            model.learn(steps or 10**15, callback=callbacks, tb_log_name=self.name)
        model.lr_schedule = schedule
        model.policy.set_training_mode(False)

    def run_first_match(self, seed: int, *, steps: int = 0, games: int = 0) -> list[Round]:
        """Learn from the very opponent that `simulate` draws from `seed`, and return every step."""
        played: list[Round] = []
        pay, mixes = self.training_env.pay, [np.empty(0)] * 2

        def before_step() -> None:
            if steps:  # Stone games are scored by their wins alone.
                mixes[:] = np.array(self._last_strategy()), self.env.episodes.opponent_strategy(0)

        def note(rewards: Floats, infos: Infos) -> Floats:
            moves = int(self.env.pending_actions[0]), infos[0]["opponent_action"]
            played.append(Round(float(rewards[0]), *moves, mixes[0], mixes[1]))
            return pay(rewards, infos)

        self.env._seeds = [seed]
        self.training_env.pay, self.training_env.before_step = note, before_step
        self.run(steps=steps, games=games)
        return played

    def _last_strategy(self) -> list[float]:
        """The mix from which the first env's pending action was drawn."""
        model = self.model
        if not hasattr(model, "q_net"):
            shares = model.policy.action_dist.distribution.probs[0].detach().cpu().double()
            return list((shares / shares.sum()).tolist())
        moves = int(model.action_space.n)
        exploring = 1.0 if model.num_timesteps < model.learning_starts else model.exploration_rate
        greedy = int(model.policy.predict(model._last_obs, deterministic=True)[0][0])
        return [exploring / moves + (1 - exploring) * (move == greedy) for move in range(moves)]

"""The public functions for training and using SB3 models."""

from __future__ import annotations

import inspect
import math
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gym_matrixgames.engine.streams import checked_seed
from gym_matrixgames.envs.base import OpponentEnv
from gym_matrixgames.envs.matrix import MatrixGameEnv
from gym_matrixgames.envs.stones import StoneGameEnv
from gym_matrixgames_agents import Player, StonePlayer, checks

from .presets import require_sb3, settings_for
from .vetting import as_trained

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm as BaseAlgorithm
    from stable_baselines3.common.vec_env import VecEnv

ENVS = {"MatrixGame-v0": MatrixGameEnv, "StoneGame-v0": StoneGameEnv}


def _single_env(env_id: str, options: dict[str, Any]) -> OpponentEnv[Any]:
    name = checks.one_of("env id", str(env_id).removeprefix("gym_matrixgames:"), ENVS)
    known = list(inspect.signature(ENVS[name]).parameters)
    for option in options:
        if option not in known:
            raise ValueError(
                f"{name} has no option {option!r}. {checks.suggestion(option, known)} In train, "
                "SB3's arguments go in hyperparameters={...}, and the budget is train_steps."
            )
    env: OpponentEnv[Any] = ENVS[name](**options)
    return env


def native_vec_env(
    env_id: str, n_envs: int = 32, *, seed: int | None = None, **options: Any
) -> VecEnv:
    """Make an SB3 `VecEnv` whose envs are stepped together by compiled code.

    Args:
        env_id: "MatrixGame-v0" or "StoneGame-v0".
        n_envs: How many envs.
        seed: The seed of the first reset. By default, a new one.
        **options: The env's arguments, as for `gym.make`, but without `render_mode`.

    Returns:
        The `VecEnv`.

    Raises:
        ValueError: The id or an option is wrong.
        ImportError: The extra `sb3` is not installed.

    Example:
        >>> from gym_matrixgames import sb3
        >>> envs = sb3.native_vec_env("MatrixGame-v0", 4, seed=0, game="rps")
        >>> envs.num_envs, int(envs.action_space.n)
        (4, 3)
    """
    require_sb3()
    from .vec_env import NativeVecEnv

    env = NativeVecEnv(_single_env(env_id, options), checks.whole("n_envs", n_envs, 1))
    env.seed(seed)
    return env


def train(
    algorithm: str = "ppo",
    env_id: str = "MatrixGame-v0",
    *,
    train_steps: int = 51_200,
    seed: int | None = None,
    preset: str = "specialist",
    hyperparameters: Mapping[str, Any] | None = None,
    callback: Any = None,
    **options: Any,
) -> BaseAlgorithm:
    """Train an SB3 model with the benchmark's settings.

    The "specialist" and "generalist" presets step from 32 to 256 envs at once, with fewer for a
    small budget. They shorten `n_steps` if the budget would hold fewer than four rollouts. A
    callback is called once for a step of all the envs, so divide its `eval_freq` or `save_freq`
    by `n_envs`, which you can fix in `hyperparameters`.

    Args:
        algorithm: "ppo", "a2c", "dqn", "recurrent_ppo" or "maskable_ppo".
        env_id: "MatrixGame-v0" or "StoneGame-v0".
        train_steps: The budget, as the sum of the steps of all the envs.
        seed: For the network and the envs. By default, a new one.
        preset: The settings for a protocol ("online", "specialist" or "generalist"), or "sb3"
            for SB3's own defaults.
        hyperparameters: Arguments of the SB3 class that override the preset. It also takes
            `n_envs`, `shaped` (centre and scale a matrix game's rewards) and `anneal` (lower the
            learning rate as training goes on).
        callback: An SB3 callback, or a list of them.
        **options: The env's arguments, as for `gym.make`, but without `render_mode`.

    Returns:
        The trained SB3 model.

    Raises:
        ValueError: An argument is wrong, or the budget ends before the first update.
        ImportError: The extra `sb3` is not installed.

    Example:
        >>> from gym_matrixgames import sb3
        >>> model = sb3.train("ppo", train_steps=256, seed=0)  # Real training needs far more.
        >>> model.num_timesteps
        256
    """
    require_sb3()
    from .training import Training

    env = _single_env(env_id, options)
    steps = checks.whole("train_steps", train_steps, 1)
    settings = settings_for(algorithm, env.game_config, preset, steps) | dict(hyperparameters or {})
    training = Training(algorithm, env, settings, checked_seed(seed))
    if steps < (needed := training.steps_to_first_update):
        raise ValueError(
            f"With these settings {algorithm} first learns after {needed:,} steps, so {steps:,} "
            "would leave it untrained. Raise train_steps."
        )
    _warn_of_idle_callbacks(callback, steps, training.model.n_envs)
    training.run(steps=steps, callback=callback)
    model: BaseAlgorithm = training.model
    return model


def _warn_of_idle_callbacks(callback: Any, steps: int, n_envs: int) -> None:
    for each in callback if isinstance(callback, list) else [callback]:
        for name in ("eval_freq", "save_freq"):
            if (every := getattr(each, name, 0)) > math.ceil(steps / n_envs):
                warnings.warn(
                    f"{type(each).__name__} will never act: {name}={every:,} counts steps of all "
                    f"{n_envs} envs, so it means {every * n_envs:,} steps, and train_steps is "
                    f"{steps:,}. Lower {name}.",
                    stacklevel=3,
                )


def as_player(
    model: BaseAlgorithm, env: object = None, *, deterministic: bool = False
) -> Player | StonePlayer:
    """Make a player from an SB3 model, for `simulate`, the benchmark or an env's opponent.

    It plays as the model does now, however the model trains on. Under `VecNormalize`, it keeps a
    frozen copy of the statistics.

    Args:
        model: The SB3 model.
        env: An env made as it was for training. By default, the model's own env. Leave out a
            wrapper that cannot be tried, if you know that it changes no observation or action.
        deterministic: Play the most probable action, instead of drawing one.

    Returns:
        A `Player`, or a `StonePlayer` for a model of the stone game.

    Raises:
        ValueError: The model has no env, does not fit `env`, or was trained with a wrapper that
            is not supported, such as one that stacks the observations.
        ImportError: The extra `sb3` is not installed.

    Example:
        >>> import gymnasium as gym
        >>> from stable_baselines3 import PPO
        >>> import gym_matrixgames as mg
        >>> from gym_matrixgames import sb3
        >>> model = PPO("MlpPolicy", gym.make("MatrixGame-v0"), device="cpu")
        >>> mg.simulate(sb3.as_player(model), "mb1", rounds=5, matches=2).mean_payoffs.shape
        (2,)
    """
    require_sb3()
    from .networks import network_player

    return network_player(model, *as_trained(model, env), deterministic)

"""Saving SB3 models as policy files, and opening them."""

from __future__ import annotations

import io
import json
import os
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from gym_matrixgames.envs.config import Config, config_as_data, config_from_data, configs_of
from gym_matrixgames.envs.wrapper_check import is_from_library
from gym_matrixgames.policies.policy_files import (
    LEARNER,
    learner_player,
    open_policy,
    unzipped,
    with_record,
    zip_path,
)
from gym_matrixgames.support.files import write_atomically
from gym_matrixgames_agents import Player, StonePlayer

from .presets import SAVABLE, algorithms_of, require_sb3
from .vetting import lost_wrapper, trained_config

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm


def policy_bytes(model: BaseAlgorithm, env: object = None) -> bytes:
    config = trained_config(model, env)
    from .loading import full_name
    from .networks import check_predict
    from .pickles import tables_for

    algorithms = list(algorithms_of(model))
    if not algorithms:
        names = [algorithm.class_name for algorithm in SAVABLE.values()]
        raise ValueError(
            f"{type(model).__name__} cannot be saved. Make it a subclass of one of {names}."
        )
    for deterministic in (True, False):
        check_predict(model, deterministic)
    model.save(archive := io.BytesIO())
    files = unzipped(archive)
    data = json.loads(files["data"])
    tables = tables_for(model, data)
    return with_record(
        files | {"data": json.dumps(data | tables).encode()},
        algorithms[0],
        config,
        subclass=None if is_from_library(type(model)) else full_name(type(model)),
        schedules={name: data[name] for name in tables},
    )


def save_model(model: BaseAlgorithm, path: str | os.PathLike[str], env: object = None) -> None:
    """Save a model with its game and observation. SB3's own `load` can open the file too.

    Args:
        model: The SB3 model.
        path: The file to write. A name with no ending gets `.zip`. An existing file is replaced.
        env: An env made as it was for training. By default, the model's own env.

    Raises:
        ValueError: `as_player` would refuse the model, or its algorithm is not supported.
        OSError: The file cannot be written.
        ImportError: The extra `sb3` is not installed.

    Example:
        >>> import gymnasium as gym
        >>> from stable_baselines3 import PPO
        >>> import gym_matrixgames as mg
        >>> from gym_matrixgames import sb3
        >>> sb3.save_model(PPO("MlpPolicy", gym.make("MatrixGame-v0"), device="cpu"), "agent.zip")
        >>> player = mg.make_player("policy('agent.zip')")
    """
    write_atomically(zip_path(path), policy_bytes(model, env))


def load_policy(
    path: str | os.PathLike[str], *, deterministic: bool = False, trust: bool = False
) -> Player | StonePlayer:
    """A policy saved by save_model or the benchmark. Only with trust=True may its code run."""
    path, files, record = open_policy(path, list(SAVABLE))
    if record["algorithm"] == LEARNER:
        return learner_player(path, files, record, deterministic, trust)
    require_sb3()
    from .loading import model_to_play
    from .networks import network_player

    model = model_to_play(path, files, record, trust)
    config = config_from_data(record["env"])
    # A file of version 2 was checked when it was saved.
    if record["version"] == 1 and (fault := lost_wrapper(model, config)):
        raise ValueError(f"{path}: {fault}")
    return network_player(model, config, deterministic)


def load_model(
    path: str | os.PathLike[str], env: object, *, trust: bool = False, shaped: bool | None = None
) -> BaseAlgorithm:
    """Open a saved policy as an SB3 model, for example to train it further.

    A model from `train` or the benchmark goes on with the scale of rewards that it had, and with
    as many steps between updates, however many envs it now gets.

    Args:
        path: A file from `save_model` or from the benchmark.
        env: The env to go on with, or None. Its game and observation must be those that the
            model was trained with. The opponent may differ.
        trust: Let the file run code, for the classes and functions that only it holds.
        shaped: Whether to centre and scale a matrix game's rewards. By default, as in training.

    Returns:
        The SB3 model.

    Raises:
        ValueError: The file is missing, is damaged, comes from a newer release, does not fit
            `env`, or needs `trust`.
        ImportError: The extra `sb3` is not installed.

    Example:
        >>> import gymnasium as gym
        >>> from stable_baselines3 import PPO
        >>> from gym_matrixgames import sb3
        >>> sb3.save_model(PPO("MlpPolicy", gym.make("MatrixGame-v0"), device="cpu"), "agent.zip")
        >>> model = sb3.load_model("agent.zip", gym.make("MatrixGame-v0", opponent="mb1"))
        >>> type(model).__name__
        'PPO'
    """
    require_sb3()
    path, files, record = open_policy(path, list(SAVABLE))
    if record["algorithm"] == LEARNER:
        raise ValueError(f"{path} holds a PolicyLearner, and no SB3 model. Play it with policy().")
    config = config_from_data(record["env"])
    if env is not None:
        saved, wanted = _essentials(config), _essentials(configs_of(env)[0])
        if different := [name for name in saved if saved[name] != wanted.get(name)]:
            shown = ", ".join(f"{name}={str(saved[name])[:80]}" for name in different)
            raise ValueError(f"{path} was trained with {shown}. Make the env with those.")
    from .loading import model_to_train

    model: BaseAlgorithm = model_to_train(path, files, record, env, trust, shaped)
    fault = lost_wrapper(model, config) if record["version"] == 1 else ""
    if not fault:
        model._last_original_obs = None  # Or it would later seem to have lost a VecNormalize.
    elif model.get_vec_normalize_env() is None:
        warnings.warn(f"{path}: {fault}", stacklevel=2)
    if model.env is not None:
        model.set_env(model.env)  # So that learning starts with a reset.
    return model


def _essentials(config: Config) -> dict[str, Any]:
    """What a network depends on. Names, labels and who starts are not among it."""
    described = config_as_data(config)
    game = described.pop("game", {})
    if "payoffs" in described["observe"]:
        described["shape"] = np.shape(game["payoffs"])
    else:
        described |= {key: game.get(key) for key in ("payoffs", "opponent_payoffs")}
    described.pop("first", None)
    if "clock" not in described["observe"]:
        described.pop("rounds", None)
    return described

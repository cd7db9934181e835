"""Saving SB3 models as policy files, and opening them."""

from __future__ import annotations

import inspect
import io
import json
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gym_matrixgames.envs.config import (
    Config,
    MatrixConfig,
    StoneConfig,
    config_as_data,
    config_from_data,
    configs_of,
)
from gym_matrixgames.envs.wrapper_check import is_from_library
from gym_matrixgames.policies.policy_files import (
    LEARNER,
    Files,
    Record,
    learner_player,
    open_policy,
    unzipped,
    with_record,
    zip_path,
)
from gym_matrixgames.support.files import write_atomically
from gym_matrixgames_agents import Player, StonePlayer, checks

from .presets import SAVABLE, algorithms_of, require_sb3
from .vetting import as_trained, lost_wrapper, refuse_wrappers

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm

    from .normalising import Statistics

_OWN_OPTIONS = "deterministic", "trust", "vec_normalize"


def policy_bytes(model: BaseAlgorithm, env: object = None) -> bytes:
    """The content of a model's policy file: SB3's own archive, with our record added."""
    config, statistics = as_trained(model, env)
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
        **({"vec_normalize": statistics._asdict()} if statistics else {}),
    )


def save_model(model: BaseAlgorithm, path: str | os.PathLike[str], env: object = None) -> None:
    """Save a model with its game, its observation and the statistics of any `VecNormalize`.

    SB3's own `load` can open the file too.

    Args:
        model: The SB3 model.
        path: The file to write. A name with no ending gets `.zip`. An existing file is replaced.
        env: An env made as it was for training. By default, the model's own env. Leave out a
            wrapper that cannot be tried, if you know that it changes no observation or action.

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
    path: str | os.PathLike[str],
    *,
    deterministic: bool = False,
    trust: bool = False,
    vec_normalize: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Player | StonePlayer:
    """A policy saved by SB3, save_model or the benchmark. Only with trust=True may its code run."""
    given = _config_for(options)
    path, files, record = _open(path, given, has_env=False)
    if record["algorithm"] == LEARNER:
        return learner_player(path, files, record, deterministic, trust)
    require_sb3()
    from .loading import model_to_play
    from .networks import network_player

    model, config = model_to_play(path, files, record, trust), config_from_data(record["env"])
    statistics = _statistics(record, vec_normalize)
    if fault := _fault(model, record, statistics):
        raise ValueError(f"{path}: {fault}")
    return network_player(model, config, statistics, deterministic)


def _config_for(options: dict[str, Any]) -> Config | None:
    """The config that an env's options give, or None if there are none.

    The opponent is ignored, since it makes no difference to a network.
    """
    if not options:
        return None
    for_stones = options.keys() & {"stones", "takes", "first", "misere", "games"}
    kind = StoneConfig if for_stones else MatrixConfig
    for name in options:
        checks.one_of(
            "option", name, [*inspect.signature(kind).parameters, "opponent", *_OWN_OPTIONS]
        )
    return kind(**{name: value for name, value in options.items() if name != "opponent"})


def _open(
    name: str | os.PathLike[str], given: Config | None, has_env: bool
) -> tuple[Path, Files, Record]:
    """Open a file of ours or of SB3's, which must fit the `given` game and observation."""
    path, files, record = open_policy(name, list(SAVABLE))
    if record is None:
        require_sb3()
        from .own_files import record_of

        record = record_of(path, files, given)
        refuse_wrappers(record["wrappers"], str(path), has_env)
    if given is not None:
        saved, wanted = _essentials(config_from_data(record["env"])), _essentials(given)
        if different := [name for name in saved if saved[name] != wanted.get(name)]:
            shown = ", ".join(f"{name}={str(saved[name])[:80]}" for name in different)
            raise ValueError(f"{path} was trained with {shown}. Make the env with those.")
    return path, files, record


def _statistics(record: Record, file: str | os.PathLike[str] | None) -> Statistics | None:
    from .normalising import Statistics, read_statistics

    if file is not None:
        return read_statistics(file, config_from_data(record["env"]).layout.size)
    return Statistics(**record["vec_normalize"]) if "vec_normalize" in record else None


def _fault(model: Any, record: Record, statistics: Statistics | None) -> str:
    """The message that says how a loaded model was parted from its wrappers, or "".

    From version 2 on, a file of ours was checked when it was saved.
    """
    if record["version"] not in (None, 1):
        return ""
    config = config_from_data(record["env"])
    return lost_wrapper(model, config, statistics, record.get("wrappers", {}))


def load_model(
    path: str | os.PathLike[str],
    env: object,
    *,
    trust: bool = False,
    shaped: bool | None = None,
    vec_normalize: str | os.PathLike[str] | None = None,
) -> BaseAlgorithm:
    """Open a saved policy as an SB3 model, for example to train it further.

    A model from `train` or the benchmark goes on with the scale of rewards that it had, and with
    as many steps between updates, however many envs it now gets. A model from under
    `VecNormalize` gets one around `env`, which goes on from the saved statistics.

    Args:
        path: A file from SB3, `save_model` or the benchmark.
        env: The env to go on with, or None. Its game and observation must be those that the
            model was trained with. The opponent may differ.
        trust: Let the file run code, for the classes and functions that only it holds.
        shaped: Whether to centre and scale a matrix game's rewards. By default, as in training.
        vec_normalize: The file that `VecNormalize.save` wrote, if `path` lacks the statistics.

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
    path, files, record = _open(
        path, None if env is None else configs_of(env)[0], has_env=env is not None
    )
    if record["algorithm"] == LEARNER:
        raise ValueError(f"{path} holds a PolicyLearner, and no SB3 model. Play it with policy().")
    from .loading import model_to_train
    from .normalising import statistics_of

    model: BaseAlgorithm = model_to_train(path, files, record, env, trust, shaped)
    statistics = _statistics(record, vec_normalize)
    if fault := _fault(model, record, statistics or statistics_of(model.env)):
        if record["version"] is None:
            raise ValueError(f"{path}: {fault}")
        if model.get_vec_normalize_env() is None:
            warnings.warn(f"{path}: {fault}", stacklevel=2)
    else:
        model._last_original_obs = None  # Or it would later seem to have lost a VecNormalize.
    if statistics and model.env is None and statistics.settings["norm_obs"]:
        raise ValueError(f"{path} needs an env, to put its VecNormalize around. Pass one.")
    if model.env is not None:
        # The space of the env itself, so that SB3 records that env when it saves again.
        model.observation_space = model.env.unwrapped.observation_space
        model.env = statistics.around(model.env) if statistics else model.env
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
    if config.kind == "stones":
        described["games"] = "2 or more" if config.layout.games > 1 else 1
    if "clock" not in described["observe"]:
        described.pop("rounds", None)
    return described

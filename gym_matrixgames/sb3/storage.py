"""Policy files: SB3's own zip, plus a record of the game and observation that it was trained on."""

from __future__ import annotations

import io
import json
import os
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gym_matrixgames.envs.config import Config, config_as_data, config_from_data, configs_of
from gym_matrixgames.policies.wrapper_check import is_from_library
from gym_matrixgames.support.files import parse_versioned, stamp, write_atomically
from gym_matrixgames_agents import Player, StonePlayer

from .presets import SAVABLE, algorithms_of, require_sb3
from .vetting import lost_wrapper, trained_config

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm

RECORD = "matrixgames.json"
FORMAT, VERSION = "gym-matrixgames policy", 3
"""Version 2 added three algorithms, "subclass" and "schedules". From version 3, the data of a
model from `train` has "shaped"."""
Files = dict[str, bytes]


def policy_bytes(model: BaseAlgorithm, env: object = None) -> bytes:
    config = trained_config(model, env)
    from .loading import full_name, zipped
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
    files = _unzipped(archive)
    data = json.loads(files["data"])
    tables = tables_for(model, data)
    record = stamp(FORMAT, VERSION) | {
        "algorithm": algorithms[0],
        "subclass": None if is_from_library(type(model)) else full_name(type(model)),
        "env": config_as_data(config),
        "schedules": {name: data[name] for name in tables},
    }
    files |= {"data": json.dumps(data | tables).encode(), RECORD: json.dumps(record).encode()}
    return zipped(files).getvalue()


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
    write_atomically(_zip_path(path), policy_bytes(model, env))


def load_policy(
    path: str | os.PathLike[str], *, deterministic: bool = False, trust: bool = False
) -> Player | StonePlayer:
    """A policy saved by save_model or the benchmark. Only with trust=True may its code run."""
    path, files, record = _open(path)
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
    path, files, record = _open(path)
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


def _zip_path(path: str | os.PathLike[str]) -> Path:
    """Like SB3, add .zip to a name that has no ending."""
    found = Path(path).expanduser()
    return found if found.suffix else found.with_name(f"{found.name}.zip")


def _unzipped(source: Path | io.BytesIO) -> Files:
    with zipfile.ZipFile(source) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def _open(name: str | os.PathLike[str]) -> tuple[Path, Files, dict[str, Any]]:
    require_sb3()
    path = _zip_path(name)
    longer = path.with_name(f"{path.name}.zip")  # The ".5" of "gamma0.5" only looks like an ending.
    if not path.is_file() and longer.is_file():
        path = longer
    try:
        files = _unzipped(path)
    except FileNotFoundError:
        raise ValueError(f"There is no policy file {path} (looking from {Path.cwd()}).") from None
    except (zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(
            f"{path} is damaged or not a policy ({error}). Save or copy it again."
        ) from None
    if RECORD not in files:
        raise ValueError(
            f"{path} does not record its game. Load it with SB3, and save it again with "
            "gym_matrixgames.sb3.save_model(model, path, env)."
        )
    record = parse_versioned(files[RECORD], path, FORMAT, VERSION)
    try:
        config_from_data(record["env"]), SAVABLE[record["algorithm"]]
    except (KeyError, TypeError):
        raise ValueError(f"{path} has a damaged {RECORD}. Save or copy it again.") from None
    return path, files, record


def _essentials(config: Config) -> dict[str, Any]:
    """What a network depends on. Names, labels and who starts are not among it."""
    described = config_as_data(config)
    game = described.pop("game", {})
    described |= {key: game.get(key) for key in ("payoffs", "opponent_payoffs")}
    described.pop("first", None)
    if "clock" not in described["observe"]:
        described.pop("rounds", None)
    return described

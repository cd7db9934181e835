"""Checking that a model would play, as a player, just as it does in its env."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gym_matrixgames.envs import record as env_record
from gym_matrixgames.envs.config import Config, config_from_data, configs_of
from gym_matrixgames.envs.wrapper_check import Effect, check_wrappers
from gym_matrixgames.support.files import parse_versioned

from .presets import algorithms_of, require_sb3, uses_masks

if TYPE_CHECKING:
    from .normalising import Statistics

LACKS_STATISTICS = (
    "Normalised observations need the statistics of their VecNormalize, which SB3's file does not "
    "hold. Name the file that VecNormalize.save wrote, as in policy('model.zip', "
    "vec_normalize='vecnormalize.pkl'), or pass env=VecNormalize.load('vecnormalize.pkl', envs)."
)


def as_trained(model: Any, env: object) -> tuple[Config, Statistics | None]:
    """The game, observation and statistics of `env`, or else of the model's own env."""
    require_sb3()
    from .networks import keeping_global_generators
    from .normalising import statistics_of

    if not hasattr(model, "policy"):
        raise ValueError(f"model must be an SB3 model, such as PPO(...), not {model!r}.")
    envs = [each for each in (env, model.get_env()) if each is not None]
    # A model that SB3 has loaded has the record that was in its file.
    text = getattr(model.observation_space, env_record.ATTRIBUTE, None)
    record = read_env_record(text, model.start_time, "It")
    wrappers = record["wrappers"] if record else {}
    if envs:
        config = configs_of(envs[0])[0]
    elif record:
        config = config_from_data(record["env"])
    else:
        raise ValueError("This model has no env. Pass env=, made as it was for training.")
    refuse_wrappers(wrappers, "It", has_env=bool(envs))
    with keeping_global_generators():
        for each in envs:
            # Whoever passes another env says that the model plays the same in it.
            is_replaced = each is not envs[0]
            check_wrappers(each, uses_masks(model), may_normalise=True, vouched_for=is_replaced)
    spaces = config.observation_space(), config.action_space()
    if (model.observation_space, model.action_space) != spaces:
        raise ValueError(
            f"The model takes {model.observation_space} and gives {model.action_space}, but the "
            f"env has {spaces[0]} and {spaces[1]}. Use the options that it was trained with."
        )

    given, own = statistics_of(env), statistics_of(model.get_env())
    statistics = given if given and (given.has_observed or not own) else own
    if statistics and statistics.settings["norm_obs"] and not own and model.get_env() is not None:
        raise ValueError("Normalised observations are not what this model's own env gives it.")
    if fault := lost_wrapper(model, config, statistics, wrappers):
        raise ValueError(fault)
    return config, statistics


def read_env_record(text: object, start_time: object, source: Path | str) -> dict[str, Any] | None:
    """Parse what an `EnvRecord` was pickled as, if it is for the training begun at `start_time`."""
    if not text or not isinstance(text, str):
        return None
    record = parse_versioned(text.encode(), Path(source), env_record.FORMAT, env_record.VERSION)
    return record if record.get("start_time") == start_time else None


def refuse_wrappers(wrappers: dict[str, str], subject: str, has_env: bool) -> None:
    """Raise for recorded wrappers that change the play, or are unknown and cannot be tried."""
    for name, effect in wrappers.items():
        if effect == Effect.CHANGES.name:
            raise ValueError(
                f"{subject} was trained under {name}, which changes the observations or actions. "
                "Train without it, and choose what is seen with observe= and history=."
            )
        if effect == Effect.UNKNOWN.name and not has_env:
            raise ValueError(
                f"{subject} was trained under {name}, which may change the observations or "
                "actions. To have it tried, load the model with SB3, and call "
                "sb3.save_model(model, path, env) with the env wrapped as it was."
            )


def lost_wrapper(
    model: Any, config: Config, statistics: Statistics | None, wrappers: dict[str, str]
) -> str:
    """What shows that a model was parted from its wrappers, or "". SB3's files keep few traces."""
    normalises = statistics is not None and statistics.settings["norm_obs"]
    if statistics is not None and normalises:
        if model.num_timesteps and not statistics.has_observed:
            return LACKS_STATISTICS
        if np.any(model._last_obs) and all(map(config.could_show, model._last_obs)):
            return "This model last saw the env's own observations, so it needs no statistics."
    elif Effect.NORMALISES.name in wrappers.values():
        return LACKS_STATISTICS
    last = model._last_original_obs if normalises else model._last_obs
    if last is not None and not all(map(config.could_show, last)):
        original = model._last_original_obs
        if original is not None and all(map(config.could_show, original)):
            return LACKS_STATISTICS
        return (
            "This model last saw an observation that the env cannot give, so it was trained with "
            "an observation wrapper, or with other options. Of such wrappers, only VecNormalize "
            "is supported."
        )
    # Off-policy algorithms always keep an original observation, and the rest under VecNormalize.
    had_normaliser = model._last_original_obs is not None and not hasattr(model, "train_freq")
    # Normalising leaves the zeros of a very first observation alone, so those prove nothing.
    is_recent = all(each.keeps_last_observation for each in algorithms_of(model).values())
    cleared = last is not None and (np.any(last) or is_recent)
    return LACKS_STATISTICS if had_normaliser and not cleared and statistics is None else ""

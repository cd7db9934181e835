"""Checking that a model would play, as a player, just as it does in its env."""

from typing import Any

import numpy as np

from gym_matrixgames.envs.config import Config, configs_of
from gym_matrixgames.envs.wrapper_check import check_wrappers

from .presets import algorithms_of, require_sb3, uses_masks


def trained_config(model: Any, env: object) -> Config:
    """The game and observation of `env`, or else of the env that the model was trained on."""
    require_sb3()
    from .networks import keeping_global_generators

    if not hasattr(model, "policy"):
        raise ValueError(f"model must be an SB3 model, such as PPO(...), not {model!r}.")
    envs = [each for each in (env, model.get_env()) if each is not None]
    if not envs:
        raise ValueError("This model has no env. Pass env=, made as it was for training.")
    config = configs_of(envs[0])[0]
    with keeping_global_generators():
        for each in envs:
            check_wrappers(each, masks=uses_masks(model))
    spaces = config.observation_space(), config.action_space()
    if (model.observation_space, model.action_space) != spaces:
        raise ValueError(
            f"The model takes {model.observation_space} and gives {model.action_space}, but the "
            f"env has {spaces[0]} and {spaces[1]}. Use the options that it was trained with."
        )
    if fault := lost_wrapper(model, config):
        raise ValueError(fault)
    return config


def lost_wrapper(model: Any, config: Config) -> str:
    """What shows that a model was parted from its wrappers, or "". SB3's files keep few traces."""
    last = model._last_obs
    if last is not None and not all(map(config.could_show, last)):
        return (
            "This model last saw an observation that the env cannot give, so it was trained with "
            "VecNormalize, another observation wrapper, or other options. Normalised and "
            "transformed observations are not supported: train without, or with norm_obs=False."
        )
    # Off-policy algorithms always keep an original observation, and the rest under VecNormalize.
    had_normaliser = model._last_original_obs is not None and not hasattr(model, "train_freq")
    # Normalising leaves the zeros of a very first observation alone, so those prove nothing.
    is_recent = all(each.keeps_last_observation for each in algorithms_of(model).values())
    cleared = last is not None and (np.any(last) or is_recent)
    if had_normaliser and not cleared and model.get_vec_normalize_env() is None:
        return (
            "This model was trained under VecNormalize, and loaded without it. Normalised "
            "observations are not supported. If only its rewards were normalised, say so: "
            "load it with env=VecNormalize(..., norm_obs=False)."
        )
    return ""

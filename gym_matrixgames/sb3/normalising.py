"""The statistics of a `VecNormalize`, without which its model cannot play."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecEnv, VecNormalize, unwrap_vec_normalize

from gym_matrixgames.support.files import read_bytes
from gym_matrixgames.support.types import Observations

from .pickles import NeedsCode, attributes_in

SETTINGS = ("norm_obs", "norm_reward", "clip_obs", "clip_reward", "gamma", "epsilon")
MOMENTS = ("mean", "var", "count")


class Statistics(NamedTuple):
    """A frozen copy of a `VecNormalize`'s statistics, in lists and numbers that JSON can hold."""

    settings: dict[str, Any]
    moments: dict[str, dict[str, Any]]
    """The mean, variance and count of the returns, and of the observations if normalised."""

    @classmethod
    def of(cls, attributes: dict[str, Any]) -> Statistics:
        """Copy the statistics from the attributes of a `VecNormalize`."""
        names = ["ret_rms", "obs_rms"] if attributes["norm_obs"] else ["ret_rms"]
        return cls(
            {name: np.asarray(attributes[name]).item() for name in SETTINGS},
            {
                name: {key: np.asarray(getattr(attributes[name], key)).tolist() for key in MOMENTS}
                for name in names
            },
        )

    @property
    def has_observed(self) -> bool:
        return "obs_rms" in self.moments and self.moments["obs_rms"]["count"] >= 1

    def normalised(self, observations: Observations) -> Observations:
        if not self.settings["norm_obs"]:
            return observations
        seen, clip = self.moments["obs_rms"], self.settings["clip_obs"]
        spread = np.sqrt(np.add(seen["var"], self.settings["epsilon"]))
        scaled: Observations = ((observations - np.array(seen["mean"])) / spread).clip(-clip, clip)
        return scaled.astype(np.float32)

    def around(self, env: VecEnv) -> VecEnv:
        """Put the statistics into the env's `VecNormalize`, or into a new one around it."""
        if (normaliser := unwrap_vec_normalize(env)) is None:
            env = normaliser = VecNormalize(env, **self.settings)
        vars(normaliser).update({k: self.settings[k] for k in ("norm_obs", "clip_obs", "epsilon")})
        for name, moments in self.moments.items():
            running = RunningMeanStd()
            running.mean, running.var = np.array(moments["mean"]), np.array(moments["var"])
            running.count = moments["count"]
            setattr(normaliser, name, running)
        return env


def statistics_of(env: object) -> Statistics | None:
    normaliser = unwrap_vec_normalize(env) if isinstance(env, VecEnv) else None
    return None if normaliser is None else Statistics.of(vars(normaliser))


def read_statistics(path: str | os.PathLike[str], size: int) -> Statistics:
    """Read what `VecNormalize.save` wrote, without running any of it."""
    try:
        found = Statistics.of(
            attributes_in(read_bytes(Path(path)), (*SETTINGS, "obs_rms", "ret_rms"))
        )
    except (NeedsCode, KeyError, AttributeError):
        raise ValueError(f"{path} is not a file of VecNormalize.save. Name that one.") from None
    if found.settings["norm_obs"] and np.shape(found.moments["obs_rms"]["mean"]) != (size,):
        raise ValueError(f"{path} is for another observation. Name the model's own statistics.")
    return found

"""Keeping a model on the scale of rewards that it was trained on, in whichever env it goes on."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize, is_vecenv_wrapped

from gym_matrixgames.envs.settings import setting_of
from gym_matrixgames.games.solver import Floats

from .vec_env import NativeVecEnv


class ShapedRewards(VecEnvWrapper):
    def __init__(self, venv: VecEnv) -> None:
        super().__init__(venv)
        shaped = setting_of(venv).shaped
        self.pay: Callable[[Floats, Any], Floats] = lambda rewards, infos: shaped(rewards)
        """The rewards that the learner sees, from the real ones and the infos."""

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        step = self.venv.exact_step if isinstance(self.venv, NativeVecEnv) else self.venv.step_wait
        observations, rewards, ended, infos = step()
        paid = self.pay(rewards.astype(np.float64), infos)
        return observations, paid.astype(np.float32), ended, infos


def keep_shaping(model: Any) -> None:
    """Make `set_env` shape the new env's rewards. The model stays of SB3's own class."""
    model.set_env = functools.partial(_set_shaped_env, model)
    model._excluded_save_params = functools.partial(_left_out_of_files, model)


def _set_shaped_env(model: Any, env: Any, force_reset: bool = True) -> None:
    env = model._wrap_env(env, model.verbose)
    if not any(is_vecenv_wrapped(env, kind) for kind in (ShapedRewards, VecNormalize)):
        env = ShapedRewards(env)
    type(model).set_env(model, env, force_reset)


def _left_out_of_files(model: Any) -> list[str]:
    return [*type(model)._excluded_save_params(model), "set_env", "_excluded_save_params"]

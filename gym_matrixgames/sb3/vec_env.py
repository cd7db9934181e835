"""A native SB3 `VecEnv` for both games, and the wrapper that centres and scales its rewards."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize, is_vecenv_wrapped
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from gym_matrixgames.engine.streams import checked_seed, lane_seeds
from gym_matrixgames.envs.base import OpponentEnv, reset_needed
from gym_matrixgames.envs.lane_games import ONE_OPPONENT, LaneGames
from gym_matrixgames.envs.options import FixedOptions, refuse_opponent, warn_of_unknown
from gym_matrixgames.envs.settings import setting_of
from gym_matrixgames.support.types import Floats


class NativeVecEnv(FixedOptions, VecEnv):
    def __init__(self, env: OpponentEnv, n_envs: int) -> None:
        if env.render_mode is not None:
            raise ValueError("The native VecEnv does not render. Use gym.make or gym.make_vec.")
        self._env, self._setting, self._lanes = env, env._setting, LaneGames(env, n_envs)
        self._returns, self._lengths = np.zeros(n_envs), np.zeros(n_envs, dtype=np.int64)
        self._steps = 0
        super().__init__(n_envs, env.observation_space, env.action_space)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. SB3's own `seed + i` would make seeds 0 and 1 share streams."""
        seed = checked_seed(seed)
        self._seeds = lane_seeds(seed, self.num_envs)
        return self._seeds

    def reset(self) -> Any:
        given = self._options
        self._reset_options()  # First, so that a refused option does not block the next reset.
        for options in given:
            refuse_opponent(options, ONE_OPPONENT + "use SB3's make_vec_env.")
            warn_of_unknown(options)
        self._lanes.restart(np.ones(self.num_envs, dtype=np.bool_), self._seeds)
        self._reset_seeds()
        self._returns[:], self._lengths[:] = 0.0, self._steps
        self._note_resets(np.ones(self.num_envs, dtype=np.bool_))
        return self._lanes.observations.copy()

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, infos = self.exact_step()
        return observations, rewards.astype(np.float32), ended, infos

    def exact_step(self) -> VecEnvStepReturn:
        """With rewards in double precision, which keeps those of any units apart."""
        lanes = self._lanes
        if not lanes.started:
            raise reset_needed(False)
        rewards = lanes.step(self._actions)
        self._returns += rewards
        self._steps += 1
        ended, infos = lanes.ended.copy(), self._infos()
        if ended.any():
            for lane in np.flatnonzero(ended).tolist():
                infos[lane]["terminal_observation"] = lanes.observations[lane].copy()
                infos[lane]["TimeLimit.truncated"] = self._setting.truncates
                # What SB3's Monitor would add, for its logs.
                length = self._steps - int(self._lengths[lane])
                infos[lane]["episode"] = {"r": float(self._returns[lane]), "l": length}
            self._returns[ended], self._lengths[ended] = 0.0, self._steps
            lanes.restart(ended)
            self._note_resets(ended)
        return lanes.observations.copy(), rewards, ended, infos

    def _note_resets(self, chosen: Any) -> None:
        columns = self._lanes.info()
        for lane in np.flatnonzero(chosen).tolist():
            self.reset_infos[lane] = {name: int(values[lane]) for name, values in columns.items()}

    def _infos(self) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        for name, values in self._lanes.info().items():
            for info, value in zip(infos, values.tolist(), strict=True):
                info[name] = value
        return infos

    def action_masks(self) -> Any:
        return self._lanes.action_masks()

    def close(self) -> None:
        pass

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        owner = self if attr_name == "action_masks" else self._env
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError("A native VecEnv has no sub-envs to change. Make a new one.")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"A native VecEnv offers action_masks, but not {method_name}.")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        # It reports episodes as Monitor does, and `evaluate_policy` asks before it trusts them.
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]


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

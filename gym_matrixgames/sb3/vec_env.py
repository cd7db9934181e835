"""A native SB3 `VecEnv` for both games, and the wrapper that centres and scales its rewards."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize, is_vecenv_wrapped
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from gym_matrixgames.engine.streams import checked_seed, lane_seeds
from gym_matrixgames.envs.base import OpponentEnv, reset_needed
from gym_matrixgames.envs.config import configs_of
from gym_matrixgames.envs.episodes import AS_MADE, Episodes
from gym_matrixgames.envs.options import FixedOptions, refuse_choices, warn_of_unknown
from gym_matrixgames.support.types import Floats, Ints, Mask, Observations

from .presets import shaped_rewards

Infos = list[dict[str, Any]]


class NativeVecEnv(FixedOptions, VecEnv):
    def __init__(self, env: OpponentEnv[Any], n_envs: int) -> None:
        if env.render_mode is not None:
            raise ValueError("The native VecEnv does not render. Use gym.make or gym.make_vec.")
        self._env, self.game_config, self.episodes = env, env.game_config, Episodes(env, n_envs)
        self._returns, self._lengths = np.zeros(n_envs), np.zeros(n_envs, dtype=np.int64)
        self._steps = 0
        super().__init__(n_envs, env.observation_space, env.action_space)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. SB3's own `seed + i` would make seeds 0 and 1 share streams."""
        seed = checked_seed(seed)
        self._seeds = lane_seeds(seed, self.num_envs)
        return self._seeds

    def reset(self) -> Observations:
        given = self._options
        self._reset_options()  # First, so that a refused option does not block the next reset.
        for options in given:
            refuse_choices(options, AS_MADE.format("use SB3's make_vec_env"))
            warn_of_unknown(options)
        self.episodes.restart(np.ones(self.num_envs, dtype=np.bool_), self._seeds)
        self._reset_seeds()
        self._returns[:], self._lengths[:] = 0.0, self._steps
        self._note_resets(np.ones(self.num_envs, dtype=np.bool_))
        return self.episodes.observations.copy()

    def step_async(self, actions: Ints) -> None:
        self.pending_actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, infos = self.exact_step()
        return observations, rewards.astype(np.float32), ended, infos

    def exact_step(self) -> VecEnvStepReturn:
        """Step every env, as `step_wait` does, but return the rewards in double precision.

        That keeps different rewards apart, whatever the game's units.
        """
        episodes = self.episodes
        if not episodes.started:
            raise reset_needed(False)
        rewards = episodes.step(self.pending_actions)
        self._returns += rewards
        self._steps += 1
        ended, infos = episodes.ended.copy(), self._infos()
        if ended.any():
            for lane in np.flatnonzero(ended).tolist():
                infos[lane]["terminal_observation"] = episodes.observations[lane].copy()
                infos[lane]["TimeLimit.truncated"] = episodes.truncates
                # For SB3's logs. Its VecMonitor would sum these in 32-bit floats.
                length = self._steps - int(self._lengths[lane])
                infos[lane]["episode"] = {"r": float(self._returns[lane]), "l": length}
            self._returns[ended], self._lengths[ended] = 0.0, self._steps
            episodes.restart(ended)
            self._note_resets(ended)
        return episodes.observations.copy(), rewards, ended, infos

    def _note_resets(self, chosen: Mask) -> None:
        columns = self.episodes.info()
        for lane in np.flatnonzero(chosen).tolist():
            self.reset_infos[lane] = {name: int(values[lane]) for name, values in columns.items()}

    def _infos(self) -> Infos:
        infos: Infos = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        for name, values in self.episodes.info().items():
            for info, value in zip(infos, values.tolist(), strict=True):
                info[name] = value
        return infos

    def action_masks(self) -> Mask:
        return self.episodes.action_masks()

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
        self._configs = configs_of(venv)
        self.pay: Callable[[Floats, Infos], Floats] = self._shaped
        """The rewards that the learner sees, from the real ones and the infos."""

    def _shaped(self, rewards: Floats, infos: Infos) -> Floats:
        if len(set(self._configs)) == 1:
            return shaped_rewards(self._configs[0], rewards)
        return np.array(list(map(shaped_rewards, self._configs, rewards)))

    def reset(self) -> Any:
        observations = self.venv.reset()
        self._configs = configs_of(self.venv, now=True)
        return observations

    def step_wait(self) -> VecEnvStepReturn:
        step = self.venv.exact_step if isinstance(self.venv, NativeVecEnv) else self.venv.step_wait
        observations, rewards, ended, infos = step()
        paid = self.pay(rewards.astype(np.float64), infos)
        if ended.any():  # The next episode may be of another game.
            self._configs = configs_of(self.venv, now=True)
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

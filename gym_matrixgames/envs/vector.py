"""Native Gymnasium vector envs, which `gym.make_vec` uses by default."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gym_matrixgames.support.types import Floats, Mask, Observations
from gym_matrixgames_agents import checks

from .base import reset_needed
from .episodes import AS_MADE, Episodes
from .matrix import MatrixGameEnv
from .options import FixedOptions, refuse_choices, warn_of_unknown
from .rendering import METADATA
from .stones import StoneGameEnv

VectorStep = tuple[Observations, Floats, Mask, Mask, dict[str, Any]]
SHARED = ("observation_space", "action_space", "observation_slices", "render_mode", "metadata")
"""What all the sub-envs have in common, besides their options."""


class NativeVectorEnv(FixedOptions, VectorEnv[Observations, Any, Any]):
    """A vector env that steps all its episodes in one loop, with no sub-env objects.

    It agrees step for step with a `SyncVectorEnv` of single envs, whose arguments it takes.
    """

    single_env: type[MatrixGameEnv | StoneGameEnv]
    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(checks.one_of("autoreset_mode", autoreset_mode, names))
        limit = options.pop("max_episode_steps", None)  # -1 means no limit.
        env = self.single_env(**options)
        if limit not in (None, -1) and limit < env.game_config.step_limit:
            raise ValueError('To cut episodes short, also pass vectorization_mode="sync".')
        self.episodes, self.game_config = Episodes(env, num_envs), env.game_config
        self.num_envs = self.episodes.count
        self.autoreset_mode = autoreset_mode
        self.metadata = self.metadata | {"autoreset_mode": autoreset_mode}
        self.render_mode = env.render_mode
        self.observation_slices = env.observation_slices
        self.single_observation_space = env.observation_space
        self.single_action_space = env.action_space
        self.observation_space = batch_space(env.observation_space, self.num_envs)
        self.action_space = batch_space(env.action_space, self.num_envs)
        self._renderers = [
            copy.copy(env._renderer) for _ in range(num_envs if env.render_mode else 0)
        ]
        self._shared = self._fixed_options() | {name: getattr(env, name) for name in SHARED}
        self._assigned: dict[str, tuple[Any, ...]] = {}

    @property
    def np_random(self) -> np.random.Generator:
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        """Seed every episode that starts from now on from `generator`."""
        self._np_random, self._np_random_seed = generator, -1
        self._reseed(generator)

    def _reseed(self, generator: np.random.Generator) -> None:
        self.episodes.seeds[:] = [(key, 0) for key in generator.integers(2**63, size=self.num_envs)]

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        refuse_choices(options, AS_MADE.format('pass vectorization_mode="sync" to make_vec'))
        warn_of_unknown(options, known=["reset_mask"])
        seeds: Any = seed
        if seed is not None and not np.iterable(seed):
            first = checks.whole("seed", seed)
            super().reset(seed=first)
            seeds = range(first, first + self.num_envs)
        if seeds is not None and len(seeds) != self.num_envs:
            raise ValueError(f"Give one seed, or one for each of the {self.num_envs} envs.")
        chosen = np.array((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, one for each env.")
        self._restart(chosen, seeds)
        return self.episodes.observations.copy(), self._info(chosen)

    def step(self, actions: Any) -> VectorStep:
        episodes = self.episodes
        waiting = episodes.ended.copy()
        anyone_waiting = waiting.any()
        if not episodes.started or (
            anyone_waiting and self.autoreset_mode is AutoresetMode.DISABLED
        ):
            raise reset_needed(episodes.started)
        rewards = episodes.step(actions)
        if self.render_mode:
            for lane in np.flatnonzero(~waiting):
                step = int(actions[lane]), float(rewards[lane]), self._lane_info(lane)
                self._renderers[lane].note(*step, self.render_mode)
        if anyone_waiting:
            self._restart(waiting)

        ended = episodes.ended.copy()
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            last = np.full(self.num_envs, None, dtype=object)
            for lane in np.flatnonzero(ended):
                last[lane] = episodes.observations[lane].copy()
            final = {"final_obs": last, "final_info": self._info(ended)}
            final |= {"_final_obs": ended.copy(), "_final_info": ended.copy()}
            self._restart(ended)
        never = np.zeros(self.num_envs, dtype=np.bool_)
        terminated, truncated = (never, ended) if episodes.truncates else (ended, never)
        return episodes.observations.copy(), rewards, terminated, truncated, self._info() | final

    def action_masks(self) -> Mask:
        """Which actions are legal, with one row for each env."""
        return self.episodes.action_masks()

    def render(self) -> tuple[Any, ...] | None:
        return tuple(renderer.render(self.render_mode) for renderer in self._renderers) or None

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each sub-env's attribute, or the result of calling it, as `SyncVectorEnv` gives."""
        if name == "action_masks":
            return tuple(self.action_masks())
        if name == "render":
            return self.render() or (None,) * self.num_envs
        if name in self._assigned:
            values = self._assigned[name]
            return tuple(each(*args, **kwargs) if callable(each) else each for each in values)
        shared = self._shared | {"spec": self.spec}
        if name not in shared:
            raise AttributeError(
                f"The sub-envs of a native vector env have no {name!r}. They offer action_masks, "
                f'render, {", ".join(shared)}. For real sub-envs, pass vectorization_mode="sync".'
            )
        return (shared[name],) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give the sub-envs an attribute of your own: one value for all, or a list of one each."""
        if hasattr(self.single_env, name) or name in self._shared or name.startswith("_"):
            raise AttributeError(
                f"An env's {name} is fixed when it is made. Make a new env to change it."
            )
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise ValueError(f"Give one value, or one for each of the {self.num_envs} envs.")
        self._assigned[name] = tuple(values)

    def _restart(self, chosen: Mask, seeds: Sequence[int | None] | None = None) -> None:
        self.episodes.restart(chosen, seeds)
        if self.render_mode:
            for lane in np.flatnonzero(chosen):
                self._renderers[lane].start(self._lane_info(lane), self.render_mode)

    def _lane_info(self, lane: int | np.integer) -> dict[str, int]:
        return {name: int(values[lane]) for name, values in self.episodes.info().items()}

    def _info(self, chosen: Mask | None = None) -> dict[str, Any]:
        info: dict[str, Any] = {}
        for name, values in self.episodes.info().items():
            info[name] = values if chosen is None else np.where(chosen, values, 0)
            info[f"_{name}"] = np.ones(self.num_envs, np.bool_) if chosen is None else chosen.copy()
        return info


class MatrixGameVectorEnv(NativeVectorEnv):
    single_env = MatrixGameEnv


class StoneGameVectorEnv(NativeVectorEnv):
    single_env = StoneGameEnv

"""A handwritten player with SB3's `predict`, so that it can be driven through an env."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import Autoreset

from gym_matrixgames.engine.streams import checked_seed
from gym_matrixgames.players.registry import PlayerLike, own_player

from .followers import Follower, not_the_envs
from .settings import settings_of
from .wrappers import check_wrappers, layers


def _resets_a_step_late(env: Any) -> bool:
    mode = getattr(env.unwrapped, "autoreset_mode", None)
    if mode is None:
        return any(isinstance(layer, Autoreset) for layer in layers(env))
    return mode is AutoresetMode.NEXT_STEP


class PlayerPolicy:
    """What `as_policy` returns."""

    def __init__(self, player: PlayerLike, env: Any, seed: int | None) -> None:
        self._settings, self._seed = settings_of(env), checked_seed(seed)
        self._setting = self._settings[0]
        check_wrappers(env)
        self._sees_endings = _resets_a_step_late(env)
        self._kind = self._setting.follower_class
        self._player = own_player(player, self._kind.player_class)
        for setting in self._settings:
            self._player.reset(setting.game, np.random.default_rng(0))
            for part in self._kind.needed_parts(self._player, setting):
                if part not in setting.slices:
                    raise ValueError(
                        f"A player follows this game through {part!r}. Add it to observe=, and "
                        "keep history above 0."
                    )
        self._followers: list[Follower] = []

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
    ) -> tuple[Any, None]:
        """Choose the next action. Call this once for every step.

        Args:
            observation: One observation, or a batch with one row for each env.
            state: Ignored. The player keeps its own memory.
            episode_start: Whether an episode has just started, for each env.
            deterministic: Ignored. A player's mixing is part of its rule.

        Returns:
            The action, or the actions for a batch, and then None in place of SB3's state.

        Raises:
            ValueError: The observation is not one that the env could give.
        """
        batch = np.atleast_2d(observation)
        if batch.shape[1:] != (self._setting.layout.size,):
            raise ValueError(
                f"This policy expects observations of {self._setting.layout.size} numbers, not of "
                f"shape {np.shape(observation)}. Call as_policy with the env that it will play."
            )
        while len(self._followers) < len(batch):
            index = len(self._followers)
            setting, seed = self._settings[index % len(self._settings)], self._seed + index
            self._followers.append(self._kind(self._player, setting, seed, self._sees_endings))
        if not all(
            f.setting.could_show(row) for f, row in zip(self._followers, batch, strict=False)
        ):
            raise not_the_envs()
        starts = np.broadcast_to(episode_start, len(batch))
        actions = np.array([self._followers[i].act(row, starts[i]) for i, row in enumerate(batch)])
        return actions.reshape(np.shape(observation)[:-1]), None


def as_policy(player: PlayerLike, env: Any, *, seed: int | None = None) -> PlayerPolicy:
    """Give a player SB3's `predict`, so that `evaluate_policy` can score it on an env.

    Args:
        player: A player or a spec. It is copied.
        env: The env or vector env in which it will play. The player follows the game through
            the observations, so they must not be transformed.
        seed: For the player's random draws. By default, a new one.

    Returns:
        An object with the method `predict`. Call that once for every step.

    Raises:
        ValueError: The player does not fit the game, the observation lacks a part that it needs,
            or a wrapper of `env` is not supported.

    Example:
        >>> import gymnasium as gym
        >>> import gym_matrixgames as mg
        >>> env = gym.make("MatrixGame-v0", game="rps", opponent="sequence([0])")
        >>> policy = mg.as_policy("beat_last", env, seed=0)
        >>> observation, info = env.reset(seed=0)
        >>> for _ in range(3):
        ...     action, _ = policy.predict(observation)
        ...     observation, reward, *_ = env.step(action)
        >>> reward
        1.0
    """
    return PlayerPolicy(player, env, seed)

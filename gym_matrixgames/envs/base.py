"""What the two Gymnasium envs share: spaces, seeding and rendering."""

import operator
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.support.types import Mask, Observations

from .config import Config
from .observations import STATE_SIZE
from .opponents import ONLY_LANE, SingleOpponent
from .options import FixedOptions, SpecWithLength, shown_options
from .record import ATTRIBUTE, EnvRecord
from .rendering import METADATA, checked_render_mode, renderer_for

Step = tuple[Observations, float, bool, bool, dict[str, Any]]
Opponent = TypeVar("Opponent", bound=SingleOpponent[Any])


def no_next_game(rules: object, opponents: object, lane: int, state: object, games: int) -> bool:
    return False


class Dynamics(NamedTuple):
    """An env's rules in the form that `Episodes` compiles."""

    rules: tuple[object, ...]
    start: Callable[..., None]
    play: Callable[..., float]
    info: dict[str, int]
    """The keys of `info`, and their places in an episode's state."""
    in_rounds: bool
    """Both sides move at once, the start shows nothing, and the end is a truncation."""
    next_game: Callable[..., bool] = no_next_game
    """Once a game is over, it opens the episode's next one, and says whether there was one."""


class OpponentEnv(FixedOptions, gym.Env[Observations, Any], Generic[Opponent]):
    """An env in which the agent plays against an opponent. Its subclasses have the rules."""

    metadata = METADATA
    _spec: EnvSpec | None = None

    def __init__(self, config: Config, opponent: Opponent, render_mode: str | None) -> None:
        self.game_config = self.episode_config = config
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = config.observation_space()
        setattr(self.observation_space, ATTRIBUTE, EnvRecord())
        self.action_space = config.action_space()
        self.observation_slices = dict(config.slices)
        self._opponent = self._usual_opponent = opponent
        self._observer, self._renderer = config.observer(), renderer_for(config)
        self._state = [0] * STATE_SIZE
        # An episode's draws depend on the key of the last seed, and on the episodes since then.
        self._key: int | None = None
        self._episode = 0

    def _seed_episode(self, seed: int | None) -> tuple[int, int]:
        """Count a new episode, and return the key and the number that decide its draws."""
        super().reset(seed=seed)
        self._episode += 1
        if seed is not None or self._key is None:
            self._key = key_of(self.np_random.integers(2**63) if seed is None else seed)
            self._episode = 0
        return self._key, self._episode

    def _dynamics(self) -> Dynamics:
        """Return the rules, for a vector env to compile."""
        raise NotImplementedError

    def render(self) -> Any:
        return self._renderer.render(self.render_mode)

    def action_masks(self) -> Mask:
        """Return which actions are legal."""
        return np.asarray(self.game_config.legal(np.array([self._state]))[0])

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec and SpecWithLength.of(spec, self.game_config.step_limit)

    @property
    def np_random(self) -> np.random.Generator:
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        """Draw the rest of this episode from `generator`, and treat the next reset as seeded."""
        self._np_random, self._np_random_seed = generator, -1
        self._reseed(generator)

    def _reseed(self, generator: np.random.Generator) -> None:
        self._key, self._episode = key_of(generator.integers(2**63)), -1
        self._opponent.reseed(ONLY_LANE, key_of("rest", self._key))

    def _fixed_options(self) -> dict[str, Any]:
        return shown_options(self.episode_config) | {
            "opponent": self._opponent.bare_player(ONLY_LANE)
        }


def checked_action(action: Any, moves: int) -> int:
    try:
        index = operator.index(action)
    except TypeError:
        hint = (
            " For an array of one, pass action.item()." if getattr(action, "size", 0) == 1 else ""
        )
        raise ValueError(
            f"action {action!r} is not one whole number. Pass a number from 0 to {moves - 1}.{hint}"
        ) from None
    if not 0 <= index < moves:
        raise ValueError(
            f"action {action!r} is out of range. Pass one whole number from 0 to {moves - 1}."
        )
    return index


def reset_needed(started: bool) -> gym.error.ResetNeeded:
    when = "after the end of the episode" if started else "before the first reset"
    return gym.error.ResetNeeded(f"step() was called {when}. Call reset() first.")

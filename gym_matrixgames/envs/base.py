"""What the two Gymnasium envs share: seeding, resetting, choosing the opponent, and rendering."""

import operator
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.support.types import Mask, Observations
from gym_matrixgames_agents import Population, StonePopulation

from .config import Config
from .observations import STATE_SIZE
from .options import FixedOptions, SpecWithLength, refuse_choices, warn_of_unknown
from .record import ATTRIBUTE, EnvRecord
from .rendering import METADATA, checked_render_mode, renderer_for

Step = tuple[Observations, float, bool, bool, dict[str, Any]]
Opponent = TypeVar("Opponent", bound=PlainLanes[Any])
POPULATIONS = Population, StonePopulation


class Dynamics(NamedTuple):
    """An env's rules in the form that `Episodes` compiles."""

    rules: tuple[object, ...]
    start: Callable[..., None]
    play: Callable[..., float]
    info: dict[str, int]
    """The keys of `info`, and their places in an episode's state."""
    in_rounds: bool
    """Both sides move at once, the start shows nothing, and the end is a truncation."""


class OpponentEnv(FixedOptions, gym.Env[Observations, Any], Generic[Opponent]):
    metadata = METADATA
    _spec: EnvSpec | None = None

    def __init__(
        self,
        config: Config,
        make_opponent: Callable[[PlayerLike], Opponent],
        opponent: PlayerLike,
        render_mode: str | None,
    ) -> None:
        self.game_config, self.render_mode = config, checked_render_mode(render_mode)
        self.observation_space = config.observation_space()
        setattr(self.observation_space, ATTRIBUTE, EnvRecord())
        self.action_space = config.action_space()
        self.observation_slices = dict(config.slices)
        self._make_opponent = make_opponent
        self._opponent = self._usual_opponent = make_opponent(opponent)
        self._member: int | None = None
        self._play_by(config)
        self._state = [0] * STATE_SIZE
        # An episode's draws depend on the key of the last seed, and on the episodes since then.
        self._key: int | None = None
        self._episode = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        warn_of_unknown(options, known=["opponent", "game"])
        config, opponent = self._chosen(options or {})  # First, so that a refusal changes nothing.
        super().reset(seed=seed)
        self._episode += 1
        if seed is not None or self._key is None:
            self._key = key_of(self.np_random.integers(2**63) if seed is None else seed)
            self._episode = 0
        if config is not self.episode_config:
            self._play_by(config)
        self._observer.clear()
        info = self._with_member(self._start(opponent, self._key))
        if self.render_mode:
            self._renderer.start(info, self.render_mode)
        return self._observer.observation.copy(), info

    def _chosen(self, options: dict[str, Any]) -> tuple[Config, Opponent]:
        """For one episode."""
        refuse_choices({"game": options.get("game")}, "Make a new env with the other rules.")
        spec = options.get("opponent")
        return self.game_config, self._usual_opponent if spec is None else self._make_opponent(spec)

    def _play_by(self, config: Config) -> None:
        self.episode_config = config
        self._observer, self._renderer = config.observer(), renderer_for(config)

    def _start(self, opponent: Opponent, key: int) -> dict[str, int]:
        raise NotImplementedError

    def _dynamics(self) -> Dynamics:
        raise NotImplementedError

    def _face(self, opponent: Opponent) -> None:
        """The member is read now, since a stone population moves on as soon as a game is over."""
        self._opponent, player = opponent, opponent.bare_player(0)
        self._member = player.chosen if isinstance(player, POPULATIONS) else None

    def _with_member(self, info: dict[str, int]) -> dict[str, int]:
        return info if self._member is None else info | {"member": self._member}

    def render(self) -> Any:
        return self._renderer.render(self.render_mode)

    def action_masks(self) -> Mask:
        """Which actions are legal."""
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
        """It decides the rest of this episode, and the next reset is as one with a seed."""
        self._np_random, self._np_random_seed = generator, -1
        self._reseed(generator)

    def _reseed(self, generator: np.random.Generator) -> None:
        self._key, self._episode = key_of(generator.integers(2**63)), -1
        self._opponent.reseed(0, key_of("rest", self._key))

    def _fixed_options(self) -> dict[str, Any]:
        return self.episode_config.options() | {"opponent": self._opponent.bare_player(0)}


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

"""What the two Gymnasium envs share."""

import operator
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.streams import OPPONENT, key_of
from gym_matrixgames.players.registry import PlayerLike, own_player
from gym_matrixgames_agents import Population, StonePopulation

from .base_setting import Setting
from .observations import Observer
from .options import FixedOptions, SpecWithLength
from .scenes import RENDER_MODES, checked_render_mode
from .state import STATE_SIZE

Observation = NDArray[np.float32]
POPULATIONS = Population, StonePopulation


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


class OpponentEnv(FixedOptions, gym.Env[Observation, Any]):
    """A game against a built-in opponent, whose draws are those that `simulate` would make."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 4}  # noqa: RUF012
    _player_class: ClassVar[type[Any]]
    _setting: Setting
    _spec: EnvSpec | None = None

    def __init__(self, setting: Setting, opponent: PlayerLike, render_mode: str | None):
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = setting.observation_space()
        self.action_space = setting.action_space()
        self.observation_slices = dict(setting.slices)
        self._setting, self._layout, self._scene = setting, setting.layout, setting.scene()
        self._opponents = self._usual_opponents = self._lanes_for(self._checked(opponent))
        self._member: int | None = None
        self._observer = Observer(setting.parts, setting.layout)
        self._state = [0] * STATE_SIZE
        self._key: int | None = None
        self._episode = 0

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec and SpecWithLength.of(spec, self._setting.step_limit)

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
        self._opponents.reseed(0, key_of("rest", self._key))

    def _fixed_options(self) -> dict[str, Any]:
        return super()._fixed_options() | {"opponent": self._opponents.player(0)}

    def _checked(self, spec: PlayerLike) -> Any:
        """A private copy. An opponent that does not fit the game fails now, and not in training."""
        opponent = own_player(spec, self._player_class)
        opponent.reset(self._setting.opponent_game, np.random.default_rng(0))
        return opponent

    def _lanes_for(self, opponent: Any) -> PlainLanes:
        return PlainLanes(opponent, self._setting.opponent_game, OPPONENT)

    def _opponents_in(self, options: dict[str, Any] | None) -> PlainLanes:
        """Whom the options of `reset` ask for. Call it first, so that a refusal changes nothing."""
        spec = options.get("opponent") if options else None
        return self._usual_opponents if spec is None else self._lanes_for(self._checked(spec))

    def _note_member(self) -> None:
        """Read at the start, since a stone population moves on as soon as a game is over."""
        opponent = self._opponents.player(0)
        self._member = opponent.chosen if isinstance(opponent, POPULATIONS) else None

    def _with_member(self, info: dict[str, Any]) -> dict[str, Any]:
        return info if self._member is None else info | {"member": self._member}

    def _next_episode(self, seed: int | None) -> int:
        """Count episodes from the last seed, and return that seed's key."""
        super().reset(seed=seed)
        self._episode += 1
        if seed is not None or self._key is None:
            self._key = key_of(self.np_random.integers(2**63) if seed is None else seed)
            self._episode = 0
        return self._key

    def render(self) -> Any:
        return self._scene.render(self.render_mode)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal."""
        return np.asarray(self._setting.legal(np.array([self._state]))[0])

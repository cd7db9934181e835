"""Keeping an env's options fixed once it is made. An attempt to change one is never ignored."""

import dataclasses
import inspect
import warnings
from collections.abc import Collection, Mapping
from typing import Any

from gymnasium.envs.registration import EnvSpec

from .config import Config


def refuse_choices(options: Mapping[str, Any] | None, why: str) -> None:
    """Raise if the options of `reset` choose an opponent or a game.

    Ignoring them would train an agent on something other than the user thinks.
    """
    for name in ("opponent", "game"):
        if options and options.get(name) is not None:
            raise ValueError(f"reset cannot choose the {name} here. {why}")


def warn_of_unknown(options: Mapping[str, Any] | None, known: Collection[str] = ()) -> None:
    """Warn of the options of `reset` that are not `known`.

    It is only a warning, since PettingZoo's own tests pass unknown options to `reset`.
    """
    if unknown := [name for name in options or () if name not in known]:
        warnings.warn(
            f"reset ignores the options {unknown}. The rules and the observation are "
            "chosen when the env is made, so make a new env to change them.",
            stacklevel=3,
        )


class _Option:
    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.own_name = name, f"_own_{name}"

    def __get__(self, env: Any, owner: type) -> Any:
        if env is None:
            return self
        if hasattr(env, self.own_name):
            return getattr(env, self.own_name)
        if self.name not in (options := env._fixed_options()):
            raise AttributeError(f"{owner.__name__} has no attribute {self.name!r}.")
        return options[self.name]

    def __set__(self, env: Any, value: Any) -> None:
        # A user's subclass may have a `history` or `rounds` of its own.
        if self.name == "game" or type(env).__module__.startswith("gym_matrixgames."):
            raise AttributeError(
                f"An env's {self.name} is fixed when it is made. Make a new env to change it."
            )
        setattr(env, self.own_name, value)


def shown_options(config: Config) -> dict[str, Any]:
    return config.options() | ({"games": config.layout.games} if config.kind == "stones" else {})


class FixedOptions:
    """Shows an env's options as attributes that can be read, but not assigned to."""

    game_config: Config

    game = _Option()
    opponent = _Option()
    rounds = _Option()
    history = _Option()
    observe: Any = _Option()
    seat = _Option()
    stones = _Option()
    takes = _Option()
    first = _Option()
    misere = _Option()
    games = _Option()

    def _fixed_options(self) -> dict[str, Any]:
        return shown_options(self.game_config)


_COPIERS = ("gymnasium.envs.registration", "dataclasses")


class SpecWithLength(EnvSpec):
    """An `EnvSpec` whose `max_episode_steps` depends on which module reads it.

    Gymnasium has that one field for two things.
    `TimeAwareObservation` reads `max_episode_steps` as the length of an episode. `gym.make` and
    `to_json` read it as a `TimeLimit` for the next env, which may have other `rounds`.
    """

    _length: int | None = None
    _limit: int | None = None

    @classmethod
    def of(cls, spec: EnvSpec, length: int) -> EnvSpec:
        made = cls(**_arguments(spec))
        made._length = length
        return made

    @property
    def max_episode_steps(self) -> int | None:
        frame = inspect.currentframe()
        asker = frame and frame.f_back and frame.f_back.f_globals.get("__name__")
        return self._limit if self._limit or asker in (*_COPIERS, __name__) else self._length

    @max_episode_steps.setter
    def max_episode_steps(self, limit: int | None) -> None:
        self._limit = limit

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EnvSpec) and _arguments(self) == _arguments(other)


def _arguments(spec: EnvSpec) -> dict[str, Any]:
    return {f.name: getattr(spec, f.name) for f in dataclasses.fields(spec) if f.init}

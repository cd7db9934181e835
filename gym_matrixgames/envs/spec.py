"""An env's spec, which tells wrappers the episode's length without passing it on as a limit."""

import dataclasses
import inspect
from typing import Any

from gymnasium.envs.registration import EnvSpec

_COPIERS = ("gymnasium.envs.registration", "dataclasses")


class SpecWithLength(EnvSpec):
    """Gymnasium has one field for two things, so the answer depends on who asks.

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

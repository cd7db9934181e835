"""The record of an env's options and wrappers, which SB3 saves in a model's file unasked.

SB3 pickles a model's observation space, so the record is an attribute of that. It is pickled as
plain text, and the file still opens where this package is not installed. A model that SB3 has
loaded keeps that text whatever it trains on next, so the text names the training that it is for.
"""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.reduction import ForkingPickler
from typing import Any

import gymnasium as gym

from gym_matrixgames.support.files import stamp

from .config import config_as_data, configs_of
from .wrapper_check import Effect, effects

ATTRIBUTE = "matrixgames"
FORMAT, VERSION = "gym-matrixgames env", 1


@dataclass(eq=False)
class EnvRecord:
    """A placeholder on an observation space, which is pickled as the record's JSON text."""

    from_worker: dict[str, Any] | None = None
    """The description of an env in a subprocess, which may be closed when the model is saved."""

    def __repr__(self) -> str:
        return f"<{FORMAT}>"

    def __deepcopy__(self, memo: dict[int, object]) -> "EnvRecord":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        model = self._holder("self", lambda held: hasattr(type(held), "get_env"))
        found = model and _describe(model.get_env(), masks="Maskable" in str(type(model).__mro__))
        if not found:
            return str, ()  # Without the wrappers, a record could vouch for a wrong score.
        return str, (json.dumps(stamp(FORMAT, VERSION) | found | {"start_time": model.start_time}),)

    def _reduce_for_another_process(self) -> tuple[Any, ...]:
        """Send a live record from a `SubprocVecEnv`'s worker, so that outer wrappers are seen."""
        env = self._holder("env", lambda held: isinstance(held, gym.Env))
        return EnvRecord, (self.from_worker or _describe(env, masks=True),)

    def _holder(self, variable: str, is_wanted: Callable[[object], bool]) -> Any:
        """Find, among the callers' variables, the model or env whose space is being pickled.

        An env cannot see what wraps it, but whoever is pickling its space holds the whole.
        """
        frame = inspect.currentframe()
        while frame := frame and frame.f_back:
            held = frame.f_locals.get(variable)
            space = getattr(held, "observation_space", None) if is_wanted(held) else None
            if getattr(space, ATTRIBUTE, None) is self:
                return held
        return None


ForkingPickler.register(EnvRecord, EnvRecord._reduce_for_another_process)


def _describe(env: Any, masks: bool) -> dict[str, Any] | None:
    """The options of `env` and those of its wrappers that matter, or None if they are not known."""
    try:
        if hasattr(env.unwrapped, "remotes"):
            inner = getattr(env.unwrapped.observation_space, ATTRIBUTE).from_worker
        else:
            inner = {"env": config_as_data(configs_of(env)[0]), "wrappers": {}}
        found = effects(env, masks, only_look=True)
        wrappers = {name: each.name for name, each in found if each is not Effect.PASSES_ON}
        return {"env": inner["env"], "wrappers": inner["wrappers"] | wrappers}
    except Exception:  # Such as a model with no env. Saving must never fail for our sake.
        return None

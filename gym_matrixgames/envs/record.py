"""The record of an env's options and wrappers, which SB3 saves in a model's file unasked.

SB3 pickles a model's observation space, so the record is an attribute of that. It is pickled as
plain text, and the file still opens where this package is not installed.
"""

import inspect
import json
from typing import Any

import gymnasium as gym

from gym_matrixgames.engine.global_generators import call_seeded
from gym_matrixgames.support.files import stamp

from .config import Config, config_as_data
from .wrapper_check import Verdict, verdicts

ATTRIBUTE = "matrixgames"
FORMAT, VERSION = "gym-matrixgames env", 1


class EnvRecord:
    def __init__(self, config: Config) -> None:
        self.config = config

    def __repr__(self) -> str:
        return f"<{FORMAT}>"

    def __deepcopy__(self, memo: dict[int, object]) -> "EnvRecord":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        owner = self._being_saved()
        if owner is None:
            return str, ()  # Without the wrappers, a record could vouch for a wrong score.
        env = owner if isinstance(owner, gym.Env) else owner.get_env()
        masks = "Maskable" in str(type(owner).__mro__)
        # Trying a wrapper runs it, which must not change the draws of the user's training.
        try:
            found = call_seeded(0, lambda: list(verdicts(env, masks)))
        except Exception:  # Such as closed subprocesses. Saving must never fail for our sake.
            return str, ()
        wrappers = {name: verdict.name for name, verdict in found if verdict != Verdict.PASSES_ON}
        record = stamp(FORMAT, VERSION) | {"env": config_as_data(self.config), "wrappers": wrappers}
        return str, (json.dumps(record),)

    def _being_saved(self) -> Any:
        """Find the model that is being saved, or the env whose space a subprocess is sending.

        An env cannot see what wraps it, but whoever is pickling its space holds the whole.
        """
        frame = inspect.currentframe()
        while frame := frame and frame.f_back:
            held = frame.f_locals
            for candidate in (held.get("self"), held.get("env")):
                if isinstance(candidate, gym.Env) or hasattr(type(candidate), "get_env"):
                    space = getattr(candidate, "observation_space", None)
                    if getattr(space, ATTRIBUTE, None) is self:
                        return candidate
        return None

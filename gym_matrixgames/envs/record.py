"""The record of an env's options and wrappers, which SB3 saves in a model's file unasked.

SB3 pickles a model's observation space, so the record is an attribute of that. It is pickled as
plain text, and the file still opens where this package is not installed.
"""

import inspect
import json
from typing import Any

import gymnasium as gym

from gym_matrixgames.support.files import stamp

from .config import config_as_data, configs_of
from .wrapper_check import Verdict, verdicts

ATTRIBUTE = "matrixgames"
FORMAT, VERSION = "gym-matrixgames env", 1


class EnvRecord:
    """A placeholder on an observation space, which is pickled as the record's JSON text."""

    def __repr__(self) -> str:
        return f"<{FORMAT}>"

    def __deepcopy__(self, memo: dict[int, object]) -> "EnvRecord":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        owner = self._being_saved()
        if owner is None:
            return str, ()  # Without the wrappers, a record could vouch for a wrong score.
        masks = "Maskable" in str(type(owner).__mro__)
        try:
            env = owner.get_env() if hasattr(type(owner), "get_env") else owner
            config, found = configs_of(env)[0], list(verdicts(env, masks, run_users_code=False))
        except Exception:  # Such as closed subprocesses. Saving must never fail for our sake.
            return str, ()
        record = stamp(FORMAT, VERSION) | {
            "env": config_as_data(config),
            "wrappers": {name: each.name for name, each in found if each is not Verdict.PASSES_ON},
            "start_time": vars(owner).get("start_time"),  # Of a model's last training.
        }
        return str, (json.dumps(record),)

    def _being_saved(self) -> Any:
        """Find the model or normaliser that is being saved, or the env of a subprocess.

        An env cannot see what wraps it, but whoever is pickling its space holds the whole.
        """
        frame = inspect.currentframe()
        while frame := frame and frame.f_back:
            held = frame.f_locals
            for candidate in (held.get("self"), held.get("env")):
                is_sb3s = any(hasattr(type(candidate), name) for name in ("get_env", "step_wait"))
                if is_sb3s or isinstance(candidate, gym.Env):
                    space = getattr(candidate, "observation_space", None)
                    if getattr(space, ATTRIBUTE, None) is self:
                        return candidate
        return None

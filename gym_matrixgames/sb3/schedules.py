"""Schedules in a policy file, whose "data" is SB3's JSON of the model's attributes.

SB3 pickles a lambda as bytecode, which crashes any other version of Python, and which
`load_model` will not run unless it is trusted.
"""

import base64
import contextlib
import functools
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np

from .unpickling import PICKLED, NeedsCode, is_pickled, read_entry

TABLE_POINTS = 1001


def is_schedule(name: str) -> bool:
    settings = "learning_rate", "clip_range", "clip_range_vf", "delta_std"
    return name in settings or name.endswith("schedule")


def holds_bytecode(entry: Any) -> bool:
    return is_pickled(entry) and b"CodeType" in base64.b64decode(entry[PICKLED])


def _needs_code(entry: Any) -> bool:
    try:
        return is_pickled(entry) and read_entry(entry) is None
    except NeedsCode:
        return True


def was_annealed(data: dict[str, Any]) -> bool:
    """Release 1.1.0's `train` left this on a model, where SB3 has a class of its own."""
    return bool(data.get("lr_schedule", {}).get(":type:") == "<class 'functools.partial'>")


def tables_for(model: Any, data: dict[str, Any]) -> dict[str, Any]:
    """Entries that any Python can load, for those schedules in `data` that need code."""
    return {
        name: {PICKLED: base64.b64encode(pickle.dumps(_table(getattr(model, name)))).decode()}
        for name, entry in data.items()
        if is_schedule(name) and _needs_code(entry) and callable(getattr(model, name))
    }


def _table(schedule: Callable[[float], float]) -> Callable[[float], Any]:
    """Made of NumPy's parts alone, so that SB3 can load it without this package."""
    values = {}
    for remaining in np.linspace(0, 1, TABLE_POINTS).tolist():
        with contextlib.suppress(ArithmeticError, ValueError):  # Such as 1 / 0 at one end.
            values[remaining] = float(schedule(remaining))
    return functools.partial(np.interp, xp=list(values), fp=list(values.values()))

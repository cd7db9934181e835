"""Reading the pickled entries of an SB3 file without running anything that they name.

A pickle is first read into inert stand-ins. Those that stand for arrays, paths, schedules and
network classes are then rebuilt by the code below, and anything else raises `NeedsCode`.

SB3 pickles a lambda as bytecode, which also crashes any other version of Python. So a schedule that
needs code is saved as a table too.
"""

import base64
import collections
import contextlib
import functools
import importlib
import io
import operator
import pickle
import sys
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from stable_baselines3.common import utils
from stable_baselines3.common.buffers import BaseBuffer
from stable_baselines3.common.type_aliases import TrainFreq, TrainFrequencyUnit

from gym_matrixgames.support.ownership import is_users_module

PICKLED = ":serialized:"
_LIBRARIES = ("torch.nn.modules.", "torch.optim.", "stable_baselines3.", "sb3_contrib.")
_NETWORK_PARTS = (torch.nn.Module, torch.optim.Optimizer, BaseBuffer)
_SCHEDULES = ("FloatSchedule", "ConstantSchedule", "LinearSchedule")
_FUNCTIONS: dict[str, Any] = {"interp": np.interp, "mul": operator.mul}


class NeedsCode(Exception):
    pass


def is_pickled(entry: object) -> bool:
    return isinstance(entry, dict) and PICKLED in entry


def read_entry(entry: dict[str, str]) -> object:
    try:
        return _rebuilt(_Inert(io.BytesIO(base64.b64decode(entry[PICKLED]))).load())
    except Exception as error:  # A pickle can fail in any way.
        raise NeedsCode from error


def attributes_in(pickled: bytes, names: Iterable[str]) -> dict[str, Any]:
    """Those of the named attributes that a pickled object has."""
    try:
        state = _Inert(io.BytesIO(pickled)).load().state
        return {name: _rebuilt(state[name]) for name in names if name in state}
    except Exception as error:  # A pickle can fail in any way.
        raise NeedsCode from error


class _StandIn:
    """An inert substitute for a class or function that a pickle names.

    Each name becomes a subclass, and calling it only notes the arguments.
    """

    origin: tuple[str, str]
    arguments: tuple[Any, ...]
    items: list[Any]
    state: Any = None

    def __new__(cls, *arguments: Any) -> "_StandIn":
        made = super().__new__(cls)
        made.arguments, made.items = arguments, []
        return made

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def append(self, item: Any) -> None:
        self.items.append(item)


class _Inert(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[_StandIn]:
        return type("StandIn", (_StandIn,), {"origin": (module, name)})


def _rebuilt(value: Any) -> Any:
    if isinstance(value, type) and issubclass(value, _StandIn):
        return _named(*value.origin)
    if isinstance(value, _StandIn):
        return _made(value)
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(map(_rebuilt, value))
    if isinstance(value, dict):
        return {_rebuilt(key): _rebuilt(item) for key, item in value.items()}
    return value


def _named(module: str, name: str) -> type:
    """A network class of the libraries, or one that this program has already imported."""
    if module.startswith(_LIBRARIES):
        found = vars(importlib.import_module(module))[name]
    elif is_users_module(module):
        found = vars(sys.modules[module])[name]
    else:
        raise NeedsCode
    defined_there = found.__module__.startswith(_LIBRARIES) or found.__module__ == module
    if not (issubclass(found, _NETWORK_PARTS) and defined_there):
        raise NeedsCode
    return found  # type: ignore[no-any-return]


def _made(thing: _StandIn) -> Any:
    """Rebuild the object that `thing` stands for, or raise `NeedsCode` if its kind is unknown."""
    (module, name), arguments, state = thing.origin, thing.arguments, thing.state
    match module.partition(".")[0], name:
        case "numpy", "dtype":
            return np.dtype(state[1] + arguments[0])
        case "numpy", "scalar":
            return np.frombuffer(arguments[1], _made(arguments[0]))[0]
        case "numpy", "_frombuffer":
            content, kind, shape, order = arguments[:4]
            return np.frombuffer(content, _made(kind)).reshape(shape, order=order).copy()
        case "numpy", "_reconstruct":
            _, shape, kind, by_columns, content = state
            flat = np.frombuffer(content, _made(kind))
            return flat.reshape(shape, order="F" if by_columns else "C").copy()
        case "collections", "deque":
            return collections.deque(_rebuilt(thing.items), *arguments[1:])
        case "builtins", "str":
            return "".join(arguments)
        case "stable_baselines3", "RunningMeanStd":
            return SimpleNamespace(**_rebuilt(state))
        case "pathlib", _:
            flavour = PureWindowsPath if "Windows" in name else PurePosixPath
            return Path(flavour(*arguments).as_posix())
        case "functools", "partial":
            function, positional, named, _ = state
            known = _FUNCTIONS.get(function.origin[1]) or _named(*function.origin)
            return functools.partial(known, *_rebuilt(positional), **_rebuilt(named or {}))
        case "stable_baselines3", "TrainFreq":
            return TrainFreq(arguments[0], TrainFrequencyUnit(arguments[1].arguments[-1].lower()))
        case "stable_baselines3", _ if name in _SCHEDULES:
            # Their attributes have the names of their arguments.
            return getattr(utils, name)(**_rebuilt(state))
    raise NeedsCode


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
    """Whether the learning rate's schedule is a `functools.partial`.

    Release 1.1.0's `train` left this on a model, where SB3 has a class of its own.
    """
    return bool(data.get("lr_schedule", {}).get(":type:") == "<class 'functools.partial'>")


def tables_for(model: Any, data: dict[str, Any]) -> dict[str, Any]:
    """Entries that any Python can load, for those schedules in `data` that need code."""
    return {
        name: {PICKLED: base64.b64encode(pickle.dumps(_table(getattr(model, name)))).decode()}
        for name, entry in data.items()
        if is_schedule(name) and _needs_code(entry) and callable(getattr(model, name))
    }


def _table(schedule: Callable[[float], float]) -> Callable[[float], Any]:
    """The schedule as a function that interpolates in a table of its values.

    It is made of NumPy's parts alone, so that SB3 can load it without this package.
    """
    values = {}
    for remaining in np.linspace(0, 1, TABLE_POINTS).tolist():
        with contextlib.suppress(ArithmeticError, ValueError):  # Such as 1 / 0 at one end.
            values[remaining] = float(schedule(remaining))
    return functools.partial(np.interp, xp=list(values), fp=list(values.values()))

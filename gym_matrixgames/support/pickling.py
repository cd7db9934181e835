"""Pickles that hold the user's own code, for a process that cannot import it.

Saved learners may name the functions of this module, so they must not move.
"""

import contextlib
import functools
import io
import random
import sys
from collections.abc import Callable
from operator import methodcaller
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from .errors import is_users_file


def is_users_module(name: str) -> bool:
    """Whether it is a script, a notebook or a Python file that is not installed."""
    if name == "__main__" or name not in sys.modules:
        return True
    about = getattr(sys.modules[name], "__dict__", {})
    place = about.get("__file__") or next(iter(about.get("__path__", ())), None)
    return place is not None and _is_users_source(place)


@functools.cache
def _is_users_source(place: str) -> bool:
    path = Path(place)
    return (path.is_dir() or (path.is_file() and path.suffix == ".py")) and is_users_file(path)


class ByValue(cloudpickle.Pickler):  # type: ignore[misc]
    met_users_code = False

    def dump(self, thing: object) -> None:
        self._registered: set[ModuleType] = set()
        try:
            super().dump(thing)
        finally:
            for module in self._registered:
                with contextlib.suppress(ValueError):  # Another thread was first.
                    cloudpickle.unregister_pickle_by_value(module)

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType) and thing.co_filename:
            # cloudpickle drops the file's name, without which an error has no line.
            name_it = methodcaller("replace", co_filename=thing.co_filename)
            return name_it, (thing.replace(co_filename=""),)
        for of_random in (True, False):
            if thing is _global_generator(of_random):  # `from random import choice` needs no copy.
                return _global_generator, (of_random,)
        if isinstance(thing, ModuleType) and is_users_module(thing.__name__):
            names = {key: value for key, value in vars(thing).items() if not key.startswith("__")}
            return ModuleType, (thing.__name__,), names
        if is_users_code(thing):
            self.met_users_code = True
            if isinstance(thing, _CACHED):
                return _cached, (thing.__wrapped__, thing.cache_parameters())
            if module := sys.modules.get(thing.__module__):
                cloudpickle.register_pickle_by_value(module)
                self._registered.add(module)
        return super().reducer_override(thing)


_CACHED: Any = type(_is_users_source)


def _global_generator(of_random: bool) -> object:
    function: Any = random.random if of_random else np.random.rand
    return function.__self__


def _cached(function: Callable[..., object], options: dict[str, Any]) -> object:
    return functools.lru_cache(**options)(function)


def is_users_code(thing: object) -> bool:
    is_code = isinstance(thing, (type, FunctionType, _CACHED))
    return is_code and is_users_module(str(thing.__module__))


def by_value(thing: object, pickler: type[ByValue] = ByValue) -> bytes:
    pickler(content := io.BytesIO()).dump(thing)
    return content.getvalue()

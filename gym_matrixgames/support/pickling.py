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
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from .ownership import CACHED_FUNCTION, is_users_code, is_users_module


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
            if isinstance(thing, CACHED_FUNCTION):
                return _cached, (thing.__wrapped__, thing.cache_parameters())
            if module := sys.modules.get(thing.__module__):
                cloudpickle.register_pickle_by_value(module)
                self._registered.add(module)
        return super().reducer_override(thing)


def _global_generator(of_random: bool) -> object:
    function: Any = random.random if of_random else np.random.rand
    return function.__self__


def _cached(function: Callable[..., object], options: dict[str, Any]) -> object:
    return functools.lru_cache(**options)(function)


def by_value(thing: object, pickler: type[ByValue] = ByValue) -> bytes:
    pickler(content := io.BytesIO()).dump(thing)
    return content.getvalue()

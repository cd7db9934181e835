"""The state that all copies of a user's object share: class attributes, globals and closures."""

import collections
import contextlib
import dis
import functools
import gc
import hashlib
import io
import itertools
import operator
import pickle
import queue
import random
import sys
from collections.abc import Collection, Iterator
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from .ownership import is_users_module

_CONSTANTS = (type(None), int, float, complex, str, bytes, range, np.generic)
_CONTAINERS = (list, dict, set, collections.deque, bytearray)
_WITHOUT_HISTORY = (random.Random, np.random.Generator, np.random.RandomState, io.IOBase)
"""Types whose changes are ignored, since they tell one match nothing about another."""
_FUNCTION_WRAPPERS = (property, classmethod, functools.partial, functools.cached_property)
_WRAPPED = ("__self__", "__func__", "__wrapped__", "fget", "func", "args", "keywords")
_UNSET = object()

Named = tuple[str, Any]
"""An object, with the name under which it is shared, or with "" if each copy has its own."""


class SharedState:
    """A record of the shared state as it is now, which can say what has changed, and undo it."""

    def __init__(self, thing: object, packages: Collection[str] = (), shared_as: str = "") -> None:
        """Search the user's own code, and that of the named `packages`, but no other library's.

        With `shared_as`, the object is never copied, so its own attributes are shared too.
        """
        self._packages = packages
        self._records: list[_Record] = []
        self._namespaces: dict[type | ModuleType, None] = {}
        self._assigned_attributes: set[str] = set()
        self._read = {"strategy"}
        self.libraries: set[str] = set()
        """The modules that the searched code can reach, but that were not searched."""
        self.names: set[str] = set()
        """Every name and text in the searched code."""
        waiting: list[Named] = [(shared_as, thing)]
        seen = set()
        for name, found in waiting:
            if not isinstance(found, _CONSTANTS) and (key := (id(found), name)) not in seen:
                seen.add(key)
                waiting += self._visit(name, found)
        for owner in self._namespaces:
            for attribute in sorted(self._assigned_attributes):
                self._records.append(_Variable(_full_name(owner, attribute), owner, attribute))
        written = self.names - self._read
        self.never_read = {r.name for r in self._records if r.name.rpartition(".")[2] in written}
        """What the code only adds to, as it does to a log or a counter."""
        self.size = sum(record.size for record in self._records)
        """Roughly how many values `changed` compares."""

    def changed(self) -> list[str]:
        """Name what is no longer as it was recorded."""
        return [record.name for record in self._records if record.has_changed()]

    def restore(self) -> None:
        """Undo the changes, apart from those within a library's object."""
        for record in self._records:
            if record.has_changed():
                record.restore()

    def _is_searched(self, module: str) -> bool:
        return is_users_module(module) or module.partition(".")[0] in self._packages

    def _visit(self, name: str, thing: Any) -> Iterator[Named]:
        """Record `thing` if it is shared and can change, and yield what it leads to."""
        module = _module_of(thing)
        if not (is_searched := self._is_searched(module)):
            self.libraries.add(module)
        if isinstance(thing, type | ModuleType):
            yield from self._visit_namespace(thing) if is_searched else ()
        elif isinstance(thing, FunctionType) and is_searched:
            yield from self._visit_function(thing)
        elif isinstance(thing, (*_CONTAINERS, tuple, frozenset)):
            if name and isinstance(thing, _CONTAINERS):
                self._records.append(_Container(name, thing))
            items = thing.values() if isinstance(thing, dict) else thing
            yield from ((name, item) for item in items if not isinstance(item, _CONSTANTS))
            if is_searched and hasattr(thing, "__dict__"):
                yield from (("", type(thing)), (name, vars(thing)))
        elif isinstance(thing, _FUNCTION_WRAPPERS) or (
            callable(thing) and hasattr(thing, "__name__")
        ):
            yield from ((name, getattr(thing, part, None)) for part in _WRAPPED)
            for held in gc.get_referents(thing) if hasattr(thing, "cache_info") else ():
                results = held.values() if isinstance(held, dict) else [held]
                yield from ((name, result) for result in results)
        elif hasattr(thing, "__dict__") and (
            module.startswith("gym_matrixgames")
            or is_searched
            or isinstance(thing, SimpleNamespace | queue.Queue)
        ):
            yield from (("", type(thing)), (name, vars(thing)))
        elif name and not isinstance(thing, _WITHOUT_HISTORY):
            self._records.append(
                (_Array if isinstance(thing, np.ndarray) else _Opaque)(name, thing)
            )

    def _visit_namespace(self, owner: type | ModuleType) -> Iterator[Named]:
        self._namespaces[owner] = None
        yield from (("", base) for base in getattr(owner, "__bases__", ()))
        for attribute, value in vars(owner).items():
            if not attribute.startswith("__") or isinstance(value, FunctionType):
                yield _full_name(owner, attribute), value

    def _visit_function(self, function: FunctionType) -> Iterator[Named]:
        names = collections.defaultdict(set)
        steps = list(_instructions(function.__code__))
        self._read |= _names_read(steps)
        for step in steps:
            if isinstance(step.argval, str):
                names[step.opname].add(step.argval)
        self.names.update(*names.values())
        self.libraries |= names["IMPORT_NAME"]
        self._assigned_attributes |= names["STORE_ATTR"]
        if "setattr" in names["LOAD_GLOBAL"]:
            self._assigned_attributes |= names["LOAD_CONST"]
        for name in sorted(names["STORE_GLOBAL"]):
            self._records.append(_Variable(name, function.__globals__, name))
        for name in sorted(names["LOAD_GLOBAL"]):
            yield name, function.__globals__.get(name)
        yield from (("", sys.modules.get(name)) for name in sorted(names["IMPORT_NAME"]))
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            if name in names["STORE_DEREF"]:
                self._records.append(_Variable(name, cell, "cell_contents"))
            with contextlib.suppress(ValueError):  # It has no value yet.
                yield name, cell.cell_contents
        defaults = function.__defaults__, *(function.__kwdefaults__ or {}).values()
        yield f"a default argument of {function.__name__}", defaults
        yield f"an attribute of {function.__name__}", vars(function) or None


def _module_of(thing: object) -> str:
    if isinstance(thing, ModuleType):
        return thing.__name__
    return str((thing if isinstance(thing, type | FunctionType) else type(thing)).__module__)


def _full_name(owner: type | ModuleType, attribute: str) -> str:
    return f"{owner.__name__.rpartition('.')[2]}.{attribute}"


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _names_read(steps: list[dis.Instruction]) -> set[str]:
    """The names whose values are used, other than as in `name += 1` or `name.append(x)`."""
    # Both halves of += are at the same place in the source.
    stores = {(step.argval, step.positions) for step in steps if step.opname.startswith("STORE_")}
    return {
        step.argval
        for step, following in itertools.pairwise(steps)
        if step.opname.startswith("LOAD_")
        and isinstance(step.argval, str)
        and (step.argval, step.positions) not in stores
        and following.argval not in ("append", "extend", "clear")
    }


class _Record:
    name: str
    size = 1

    def has_changed(self) -> bool:
        raise NotImplementedError

    def restore(self) -> None:
        """Put back what was recorded, if that can be done."""


class _Variable(_Record):
    """What a name stands for, in a class, a module, a function's globals or a closure."""

    def __init__(self, name: str, owner: Any, key: str) -> None:
        self.name, self.key = name, key
        self.owner = vars(owner) if isinstance(owner, ModuleType) else owner
        self.value = self._read()

    def _read(self) -> object:
        if isinstance(self.owner, CellType):
            with contextlib.suppress(ValueError):
                return self.owner.cell_contents
            return _UNSET
        return (vars(self.owner) if isinstance(self.owner, type) else self.owner).get(
            self.key, _UNSET
        )

    def has_changed(self) -> bool:
        return self._read() is not self.value

    def restore(self) -> None:
        is_dict = isinstance(self.owner, dict)
        if self.value is _UNSET:
            (operator.delitem if is_dict else delattr)(self.owner, self.key)
        else:
            (operator.setitem if is_dict else setattr)(self.owner, self.key, self.value)


class _Container(_Record):
    """Which objects a list, dict or the like holds. Those objects have records of their own."""

    def __init__(self, name: str, container: Any) -> None:
        self.name, self.container, self.size = name, container, len(container) + 1
        self.items = list(container)
        self.values = list(container.values()) if isinstance(container, dict) else None

    def has_changed(self) -> bool:
        now = self.container
        if len(now) != len(self.items) or any(map(operator.is_not, now, self.items)):
            return True
        return self.values is not None and any(map(operator.is_not, now.values(), self.values))

    def restore(self) -> None:
        self.container.clear()
        if self.values is not None:
            for key, value in zip(self.items, self.values, strict=True):
                self.container[key] = value
        elif isinstance(self.container, set):
            self.container.update(self.items)
        else:
            self.container.extend(self.items)


class _Array(_Record):
    def __init__(self, name: str, array: Any) -> None:
        self.name, self.array, self.size = name, array, array.size + 1
        self.copy = array.copy()

    def has_changed(self) -> bool:
        return bool(self.array.tobytes() != self.copy.tobytes())

    def restore(self) -> None:
        self.array[...] = self.copy


class _Opaque(_Record):
    """A library's object, such as a network. Only its pickle shows whether it has changed."""

    def __init__(self, name: str, thing: object) -> None:
        self.name, self.thing = name, thing
        self.digest = self._digest()

    def _digest(self) -> bytes:
        if isinstance(self.thing, Iterator):  # Such as itertools.cycle: each use changes it.
            return b""
        try:
            pickled = pickle.dumps(self.thing)
        except Exception:  # Such as a lock or a connection.
            pickled = b""
        self.size = 1000 + len(pickled)
        return hashlib.sha1(pickled).digest()

    def has_changed(self) -> bool:
        return not self.digest or self._digest() != self.digest

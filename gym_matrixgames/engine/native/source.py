"""Which code a function can reach, and a digest of all of it.

The digest reads bytecode and values, not files, so it is also right for a notebook's classes.
"""

import hashlib
import linecache
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

LIBRARIES = {"numpy", "numba", "scipy", *sys.stdlib_module_names} - {"__main__"}


def plain_function(value: object) -> FunctionType | None:
    """The Python function to compile in place of `value`, if it is one of ours or the user's."""
    value = getattr(value, "py_func", value)
    value = getattr(value, "compiled_as", value)
    if not isinstance(value, FunctionType):
        return None
    package = str(value.__module__).partition(".")[0]
    return None if package in LIBRARIES else value


def describe_line(filename: str, line: int) -> str:
    text = linecache.getline(filename, line).strip()
    return f"{filename}, line {line}" + (f" ({text})" if text else "")


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def references(function: FunctionType) -> dict[str, Any]:
    """The globals and closure variables that a function mentions."""
    found = {
        n: function.__globals__[n] for n in names_in(function.__code__) if n in function.__globals__
    }
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return found | {name: cell.cell_contents for name, cell in cells}


def reachable(roots: Iterable[FunctionType], owner: type | None = None) -> list[FunctionType]:
    """The roots, the helpers that they call, and the methods of `owner` that any of them names."""
    found = list(dict.fromkeys(roots))
    for function in found:
        candidates = list(references(function).values())
        if owner is not None:
            candidates += [getattr(owner, name, None) for name in names_in(function.__code__)]
        for helper in map(plain_function, candidates):
            if helper is not None and helper not in found:
                found.append(helper)
    return found


def digest(functions: list[FunctionType], *more: object) -> str:
    parts: list[object] = list(more)
    for function in functions:
        names = list(names_in(function.__code__))
        parts += [
            function.__qualname__,
            _describe(function.__code__),
            _describe(function.__defaults__),
        ]
        for name, value in references(function).items():
            helper = plain_function(value)
            parts += [name, _describe(value, names) if helper is None else functions.index(helper)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _describe(value: Any, names: Iterable[str] = (), depth: int = 0) -> object:
    if isinstance(value, CodeType):
        constants = _describe(value.co_consts)
        return value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable, constants
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), [_describe(item) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, ModuleType):
        # Numba freezes `settings.RATE` into the code just as it does a global.
        used = [(n, vars(value)[n]) for n in names if n in vars(value) and depth < 6]
        # By its file, since the modules of a user's agent get a new name each time that they run.
        return vars(value).get("__file__", value.__name__), [
            (n, _describe(item, names, depth + 1)) for n, item in used
        ]
    if callable(value):
        return getattr(value, "__module__", ""), getattr(value, "__name__", None) or repr(value)
    return repr(value)

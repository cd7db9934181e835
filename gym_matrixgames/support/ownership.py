"""Whether code is the user's. `is_users_file` decides, and the rest find the file to ask about."""

import functools
import os
import re
import sys
import sysconfig
from pathlib import Path
from types import FunctionType
from typing import Any

import gym_matrixgames_agents


def is_users_file(path: Path) -> bool:
    """Whether a file is neither ours nor an installed library's, by whichever link reaches it."""
    ours = Path(__file__).parents[1], Path(gym_matrixgames_agents.__file__).parent
    pythons = Path(os.__file__).parent, Path(sysconfig.get_path("scripts"))
    libraries = [folder.resolve() for folder in (*ours, *pythons)]
    return not any(
        _is_installed(place) or any(map(place.is_relative_to, libraries))
        for place in (path, path.resolve())
    )


def _is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts) or any(
        part.name in _installed_in(part.parent) for part in (path, *path.parents)
    )


@functools.cache
def _installed_in(folder: Path) -> set[str]:
    """The packages and modules that `pip install --target` has put there."""
    records = (file.read_text(encoding="utf-8") for file in folder.glob("*.dist-info/RECORD"))
    return {name for record in records for name in re.findall(r"^[^/,\n]+", record, re.MULTILINE)}


def is_users_module(name: str) -> bool:
    """Whether a module is a script, a notebook or a Python file that is not installed."""
    if name == "__main__" or name not in sys.modules:
        return True
    about = getattr(sys.modules[name], "__dict__", {})
    place = about.get("__file__") or next(iter(about.get("__path__", ())), None)
    return place is not None and _is_users_source(place)


@functools.cache
def _is_users_source(place: str) -> bool:
    path = Path(place)
    return (path.is_dir() or (path.is_file() and path.suffix == ".py")) and is_users_file(path)


CACHED_FUNCTION: Any = type(_is_users_source)
"""The type of what `functools.cache` returns."""


def is_users_code(thing: object) -> bool:
    """Whether it is a class or a function from a module of the user's."""
    is_code = isinstance(thing, (type, FunctionType, CACHED_FUNCTION))
    return is_code and is_users_module(str(thing.__module__))

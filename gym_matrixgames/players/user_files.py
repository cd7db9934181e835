"""Finding a user's class from `module:Class`, `file.py:Class` or `file.py`.

A file is run afresh each time. Each run makes its folder a new package, and `import helpers` then
means that package's `helpers`. So two agents share no module, and no edit is hidden.
"""

import ast
import collections
import contextlib
import functools
import importlib
import importlib.util
import os
import re
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from gym_matrixgames.support.ownership import is_users_file, is_users_module
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.player import BasePlayer

from .policy_learner import PolicyLearner


def is_reference(name: str) -> bool:
    return ":" in name or name.endswith(".py")


def _split(reference: str) -> tuple[str, str]:
    source, _, name = reference.rpartition(":")
    return (reference, "") if reference.endswith(".py") else (source, name)


def with_its_folder(reference: str) -> AbstractContextManager[None]:
    """A context in which a player from a file can import the files beside it by any means."""
    source = _split(reference)[0]
    is_file = source.endswith(".py")
    return importable(Path(source).expanduser().resolve().parent) if is_file else nullcontext()


def _players_in(module: ModuleType) -> list[str]:
    """Name the players that a module defines, each once, and without their base classes."""
    names = {
        found: key
        for key, found in reversed(vars(module).items())
        if isinstance(found, type)
        and issubclass(found, BasePlayer | PolicyLearner)
        and found.__module__ == module.__name__
    }
    bases = {base for cls in names for base in cls.__mro__[1:]}
    return [names[cls] for cls in reversed(names) if cls not in bases]


def check_exists(reference: str) -> None:
    source = _split(reference)[0]
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise ValueError(f"There is no file {source} (looking from {Path.cwd()}).")


def import_reference(reference: str) -> Any:
    source, name = _split(reference)
    module = _from_file(Path(source)) if source.endswith(".py") else _from_name(source)
    players = _players_in(module)
    if not name:
        if not players:
            raise ValueError(
                f"{source} has no player. Derive a class from Player, StonePlayer or PolicyLearner."
            )
        if len(players) > 1:
            raise ValueError(
                f"{source} has the players {players}. Name one: {source}:{players[0]}."
            )
        name = players[0]
    if not callable(getattr(module, name, None)):
        close = [key for key in players if key.lower() == name.lower()]
        hint = f"Did you mean {close[0]!r}?" if close else checks.suggestion(name, players)
        raise ValueError(f"{source} has no class {name!r}. {hint}")
    return getattr(module, name)


def _from_name(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise ValueError(
            f"There is no module {name!r}. Install it, or give its file: path/to/{name}.py:Class."
        ) from None


def _from_file(path: Path) -> ModuleType:
    check_exists(str(path))
    return run_file(path.expanduser().resolve())


# The name holds the folder, so that another process can find the files too.
_PACKAGE = re.compile(r"_agent_[0-9a-f]{8}_in_([0-9a-f]+)")
_KEPT_RUNS = 100
_FIRST_RUN = secrets.randbits(31)
"""Runs are numbered from here, so that a pickle from another process names none of ours."""
_runs: collections.deque[tuple[int, str]] = collections.deque()


def run_file(path: Path) -> ModuleType:
    """Run a file as a module of a new package that stands for its folder."""
    number = _runs[-1][0] + 1 if _runs else _FIRST_RUN
    package = f"_agent_{number:08x}_in_{os.fsencode(path.parent).hex()}"
    _runs.append((number, package))
    if len(_runs) > _KEPT_RUNS:
        _, oldest = _runs.popleft()
        for name in [name for name in list(sys.modules) if name.startswith(oldest)]:
            del sys.modules[name]
    importlib.invalidate_caches()
    importlib.import_module(package)
    name = f"{package}.{path.stem.replace('.', '_')}"
    loader = _Loader(name, str(path))
    spec = ModuleSpec(name, loader, origin=str(path))
    spec.has_location = True
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def lasting_name(module: str) -> str:
    """The name of a module from an agent's folder, without what differs from run to run."""
    return _PACKAGE.sub(r"\1", module)


@contextlib.contextmanager
def importable(folder: Path) -> Iterator[None]:
    """Put `folder` on the import path for a while, and then drop the user's new modules.

    This serves imports that are no statement, such as those of `torch.load`.
    """
    names = {path.stem for path in folder.glob("*.py")}
    hidden = {n: sys.modules.pop(n) for n in names if n in sys.modules and _is_users_own_import(n)}
    path, known = list(sys.path), set(sys.modules)
    sys.path[:] = _path_with(path, [folder])
    try:
        yield
    finally:
        # A folder that the file added to the path would serve the next agent too.
        added = [entry for entry in sys.path if entry not in path]
        sys.path[:] = path + [entry for entry in added if not is_users_file(Path(entry).resolve())]
        for name in [name for name in set(sys.modules) - known if _is_users_own_import(name)]:
            del sys.modules[name]
        sys.modules.update(hidden)


class UsersModules:
    """Lets a process that serves one player import from `folders`, and start afresh."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._path = _path_with([str(Path(entry).absolute()) for entry in sys.path], folders)
        self._kept = set(sys.modules)
        _Loader.has_plain_names = True

    def forget(self) -> None:
        """Drop the user's modules, so that the next import runs them again. Libraries stay."""
        new = set(sys.modules) - self._kept
        users = set(filter(is_users_module, new))
        for name in users:
            del sys.modules[name]
        self._kept |= new - users
        sys.path[:] = self._path
        _runs.clear()  # The next run has the same name, so its code need not be compiled again.


def _path_with(path: list[str], folders: Sequence[Path]) -> list[str]:
    """`path` with `folders` after the installed libraries, and before the user's other folders."""
    libraries = [entry for entry in path if not is_users_file(Path(entry).resolve())]
    return [*libraries, *map(str, folders), *path]


def _is_users_own_import(name: str) -> bool:
    """Whether it is a module of the user's that Python imported, and not our loader."""
    return name != "__main__" and not _PACKAGE.match(name) and is_users_module(name)


def _places(spec: ModuleSpec | None) -> list[Path]:
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return [Path(place) for place in places if place]


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if found := _PACKAGE.fullmatch(name):
            package = ModuleSpec(name, None, is_package=True)
            package.submodule_search_locations = [os.fsdecode(bytes.fromhex(found[1]))]
            return package
        spec = PathFinder.find_spec(name, path) if _PACKAGE.match(name) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


sys.meta_path.insert(0, _Finder)


class _Loader(SourceFileLoader):
    has_plain_names = False
    """Whether `helpers` is also known by that name, so that a pickle finds the same classes."""

    def exec_module(self, module: ModuleType) -> None:
        package, _, name = self.name.partition(".")
        if self.has_plain_names and _is_beside(package, name):
            sys.modules.setdefault(name, module)
        super().exec_module(module)

    def get_code(self, fullname: str) -> CodeType:
        """Compile the file's present text. Python's cache misses an edit within the same second."""
        return _compile(self.get_data(self.path), self.path, fullname.partition(".")[0])


@functools.lru_cache(maxsize=100)
def _compile(source: bytes, path: str, package: str) -> CodeType:
    """Compile a file so that it imports the files beside it from `package`."""
    tree = ast.parse(source, path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            node.names = [new for alias in node.names for new in _within(package, alias)]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            beside = _is_beside(package, str(node.module))
            node.module = f"{package}.{node.module}" if beside else node.module
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)


def _within(package: str, alias: ast.alias) -> list[ast.alias]:
    """Rewrite one name of an `import` statement to come from `package`, if it lies there.

    `import a.b` loads `a.b` and binds `a`, so it becomes two names.
    """
    if not _is_beside(package, alias.name):
        return [alias]
    top = alias.name.partition(".")[0]
    names = [alias.name] if alias.asname else [alias.name, top]
    return [ast.alias(f"{package}.{name}", alias.asname or top) for name in names]


def _is_beside(package: str, name: str) -> bool:
    """Whether `import name` means a module in the agent's folder.

    An installed library wins, so that an agent may be called random.py or torch.py.
    """
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or top == "__main__":
        return False
    beside = PathFinder.find_spec(top, sys.modules[package].__path__)
    if beside is None:
        return False
    elsewhere = importlib.util.find_spec(top)
    if beside.origin is None and elsewhere and elsewhere.origin:
        return False  # A mere folder of the same name as a package.
    return all(map(is_users_file, _places(elsewhere)))

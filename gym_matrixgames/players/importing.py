"""Finding a user's class from `module:Class`, `file.py:Class` or `file.py`."""

import importlib
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

from gym_matrixgames_agents import checks
from gym_matrixgames_agents.player import BasePlayer

from .agent_files import importable, run_file
from .policy_learner import PolicyLearner


def is_reference(name: str) -> bool:
    return ":" in name or name.endswith(".py")


def _split(reference: str) -> tuple[str, str]:
    source, _, name = reference.rpartition(":")
    return (reference, "") if reference.endswith(".py") else (source, name)


def with_its_folder(reference: str) -> AbstractContextManager[None]:
    """Within this, a player from a file can import the files beside it by any means."""
    source = _split(reference)[0]
    is_file = source.endswith(".py")
    return importable(Path(source).expanduser().resolve().parent) if is_file else nullcontext()


def import_reference(reference: str) -> Any:
    source, name = _split(reference)
    module = _from_file(Path(source)) if source.endswith(".py") else _from_name(source)
    players = [
        key
        for key, found in vars(module).items()
        if isinstance(found, type)
        and issubclass(found, BasePlayer | PolicyLearner)
        and found.__module__ == module.__name__
    ]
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
    path = path.expanduser()
    if not path.is_file():
        raise ValueError(f"There is no file {path} (looking from {Path.cwd()}).")
    return run_file(path.resolve())

"""Agents and opponents as the benchmark holds them: ready to be sent to another process."""

import contextlib
import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle

from gym_matrixgames.engine.registry import BUILT_IN, factory_of, make_player, player_names
from gym_matrixgames.games import calls
from gym_matrixgames.sb3.presets import ALGORITHMS, settings_for
from gym_matrixgames_agents import StonePlayer, checks

Q_TABLE = "q_table"


@dataclass(frozen=True)
class Entrant:
    spec: str
    algorithm: str = ""
    """For an agent that is trained through the env; empty for a player."""
    options: dict[str, Any] = field(default_factory=dict)
    kind: str = ""
    """The kind of game that a player plays. A trained agent plays both."""
    fingerprint: str = ""
    """Changes when a user's file that the spec depends on does."""
    pickled: bytes = b""

    def player(self) -> Any:
        return pickle.loads(self.pickled)

    def settings(self, kind: str, protocol: str) -> dict[str, Any]:
        """A trained agent's hyperparameters."""
        options = dict(self.options)
        if self.algorithm in ALGORITHMS:
            preset = options.pop("preset", protocol)
            settings = settings_for(self.algorithm, kind == "stones", preset) | options
            return settings | {"n_envs": 1} if protocol == "online" else settings
        return options


def enter(spec: str) -> Entrant:
    call = calls.parse(spec)
    if call.name in ALGORITHMS or call.name == Q_TABLE:
        if call.args or any(True for _ in _calls_in(list(call.kwargs.values()))):
            raise ValueError(
                f"{spec}: give each setting a name and a literal value, as in "
                "ppo(learning_rate=1e-3) or ppo(preset='defaults')."
            )
        return Entrant(spec, call.name, call.kwargs)
    if call.name.isidentifier():
        checks.one_of("player", call.name, [*player_names(), *ALGORITHMS, Q_TABLE])
    player = make_player(spec)
    files, modules = _dependencies(call)
    fingerprint = hashlib.sha256(b"".join(files)).hexdigest()[:16] if files else ""
    kind = "stones" if isinstance(player, StonePlayer) else "matrix"
    return Entrant(
        spec, kind=kind, fingerprint=fingerprint, pickled=_pickled(spec, player, modules)
    )


def _calls_in(value: Any) -> Iterator[calls.Call]:
    if isinstance(value, calls.Call):
        yield value
        value = [*value.args, *value.kwargs.values()]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _calls_in(item)


def _dependencies(spec: calls.Call) -> tuple[list[bytes], list[Any]]:
    """The contents of the user's files behind a spec, and the user's modules."""
    files, modules = [], []
    for call in _calls_in(spec):
        if call.name not in BUILT_IN:
            factory = factory_of(call.name)
            modules.append(sys.modules[factory.__module__])
            with contextlib.suppress(OSError, TypeError):
                files.append(Path(inspect.getfile(factory)).read_bytes())
        for argument in (*call.args, *call.kwargs.values()):
            with contextlib.suppress(OSError, TypeError, ValueError):
                files.append(Path(argument).read_bytes())
    return files, modules


def _pickled(spec: str, player: Any, modules: list[Any]) -> bytes:
    """A user's class travels by value, since a worker may not have its file."""
    loose = {m for m in modules if not m.__name__.startswith(("gym_matrixgames", "__main__"))}
    for module in loose:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(player))
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(
            f"{spec} cannot be sent to a worker ({error}). Open files and the like in reset."
        ) from None
    finally:
        for module in loose:
            cloudpickle.unregister_pickle_by_value(module)

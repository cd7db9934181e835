"""The process of one user's player. It builds the player afresh for each match, and calls it.

This protects against mistakes. It is no sandbox.
"""

import contextlib
import faulthandler
import gc
import importlib.util
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gym_matrixgames.engine.drawing import BAD_STRATEGY, bad_strategy, choose
from gym_matrixgames.engine.global_generators import seed_for_match, seed_globals
from gym_matrixgames.engine.streams import StreamSeed, key_of, stream
from gym_matrixgames.players.registry import Factory, make_player, register_player
from gym_matrixgames.players.user_files import UsersModules, run_file
from gym_matrixgames.support.errors import describe_error, line_that_sets
from gym_matrixgames.support.ownership import is_users_file
from gym_matrixgames.support.processes import Failure
from gym_matrixgames_agents import StonePlayer
from gym_matrixgames_agents.mixes import read_strategy
from gym_matrixgames_agents.player import AnyPlayer

Request = tuple[Any, ...]
"""The name of a method of `Host`, and its arguments."""
SHOW_LINE = getattr(signal, "SIGUSR1", None)
"""The signal on which the process notes where it is. Windows has none."""


@dataclass(frozen=True)
class Recipe:
    """How to build a player."""

    name: str
    build: bytes
    """A pickled function. Each unpickling gives the classes in it their first state again."""
    folders: tuple[Path, ...]
    """Where a submission imports from. It runs in the first."""


@dataclass(frozen=True)
class Conditions:
    """The limits under which a user's player runs."""

    seconds: float
    """The time limit for loading the player, and for each match."""
    gigabytes: float | None
    may_print: bool = False


def from_file(file: Path, name: str) -> object:
    return getattr(run_file(file), name)()


def from_spec(spec: str, registered: dict[str, Factory]) -> object:
    for name, factory in registered.items():
        register_player(name, factory)
    return make_player(spec)


def as_given(player: object) -> object:
    return player


def serve(end: socket.socket, recipe: Recipe, conditions: Conditions, trace: Path) -> None:
    """Answer each list of requests with the result of the last one, or with a `Failure`."""
    if hasattr(os, "setsid"):
        os.setsid()  # Whatever it starts can then be stopped as a group.
    end.setblocking(True)
    with trace.open("wb") as notes, end.makefile("rb") as incoming:
        faulthandler.enable(notes, all_threads=False)
        if SHOW_LINE:
            faulthandler.register(SHOW_LINE, notes, all_threads=False)
        if conditions.may_print:
            sys.stdout = sys.stderr  # Which has no buffer to lose when the process is killed.
        else:
            _discard_output()
        host, answer = Host(recipe), None
        _limit_memory(conditions.gigabytes)
        while True:
            end.sendall(pickle.dumps(answer))
            requests = pickle.load(incoming)
            try:
                for method, *arguments in requests:
                    answer = getattr(host, method)(*arguments)
            except BaseException as error:
                _limit_memory(None)  # Describing the error needs some.
                answer = Failure(_reason(error, conditions))


def _discard_output() -> None:
    # A console on Windows fails once its descriptor has changed, so the objects are replaced too.
    sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8", errors="ignore")  # noqa: SIM115
    for descriptor in (1, 2):
        os.dup2(sys.stdout.fileno(), descriptor)


def _limit_memory(gigabytes: float | None) -> None:
    """Limit this process's data memory, or lift the limit for None.

    Only Linux enforces this. Unlike a limit on addresses, it does not count libraries' code.
    """
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        soft = hard if gigabytes is None else int(gigabytes * 1e9)
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _reason(error: BaseException, conditions: Conditions) -> str:
    reason = describe_error(error)
    if isinstance(error, MemoryError) and conditions.gigabytes:
        limit = f"It passed the memory limit of {conditions.gigabytes:g} GB"
        return f"{limit}. If it needs more, raise --memory-limit. {reason}"
    return reason


class Host:
    """Holds a user's player in its own process, and carries out the referee's requests."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.modules = recipe, UsersModules(recipe.folders)
        self.folder = recipe.folders[0] if recipe.folders else Path.cwd()
        self.player: Any = None
        self.opened: dict[str, bool] = {}
        """Each file's path, and whether it was read."""
        sys.dont_write_bytecode = True
        sys.addaudithook(self._note_file)

    def build(self, seed: StreamSeed) -> None:
        """Run the player's code anew, with nothing left of the last match."""
        self.player = None
        self.modules.forget()
        gc.collect()
        gc.freeze()  # What is left is libraries', and later collections need not look at it.
        os.chdir(self.folder)
        seed_globals(key_of("build", seed.key, seed.purpose), seed.index)
        self.player = make_player(pickle.loads(self.recipe.build)())

    def examine(self, function: Callable[[AnyPlayer], object]) -> object:
        return function(self.player)

    def reset(self, game: bytes, seed: StreamSeed) -> list[float]:
        self.game, self.round = pickle.loads(game), 0
        self.is_stones = isinstance(self.player, StonePlayer)
        self.moves = len(self.game.takes) if self.is_stones else self.game.moves
        seed_for_match(seed)
        return self.call("reset", stream(seed.key, seed.index, seed.purpose))

    def call(self, method: str, *arguments: object) -> list[float]:
        """Call a method of the player, and return its strategy, or [] if none is due.

        The strategy is checked here, where the line that set it can be found.
        """
        getattr(self.player, method)(self.game, *arguments)
        if self.is_stones and method != "plan":
            return []
        self.round += 1
        strategy = read_strategy(getattr(self.player, "strategy", None))
        if choose(strategy, self.moves, 0.5) == BAD_STRATEGY:
            when = method if self.is_stones else f"round {self.round}"
            place = line_that_sets("strategy", getattr(self.player, method))
            raise ValueError(f"{bad_strategy(self.player, self.moves, when)} {place}".strip())
        return strategy

    def _note_file(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
            self.opened[path] = self.opened.get(path, False) or not arguments[2] & os.O_WRONLY

    def files(self) -> dict[Path, bool]:
        """The user's files that it has opened since last asked, and whether it read each."""
        opened, self.opened, found = self.opened, {}, {}
        for name, was_read in opened.items():
            with contextlib.suppress(ValueError):  # It is no file of bytecode.
                name = importlib.util.source_from_cache(name)
            if not name.startswith(("/proc/", "/sys/", "/dev/")) and is_users_file(Path(name)):
                found[Path(name)] = was_read
        return found

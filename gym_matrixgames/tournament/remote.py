"""The referee's end of a user's player: it passes on the calls, and keeps the clock."""

import contextlib
import math
import os
import pickle
import re
import secrets
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from numpy.random import Generator

from gym_matrixgames.engine.lanes import SequentialPlayer
from gym_matrixgames.engine.streams import SETUP, StreamSeed
from gym_matrixgames.support.errors import users_place
from gym_matrixgames.support.processes import Child, Failure
from gym_matrixgames_agents import Player, Seat, StonePlayer, Stones
from gym_matrixgames_agents.player import AnyPlayer

from .host import SHOW_LINE, Conditions, Recipe, Request, serve

Result = TypeVar("Result")
CALLS_IN_A_STRETCH = 1000
"""The time limit is for a match, or for this many calls of a longer one."""
OUR_OWN_SECONDS = 120
"""The time limit for what is not the player's work, such as starting Python."""


class Fault(ValueError):
    """A user's player has failed."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


class ProcessPool:
    """Keeps the processes that were used last, since starting one costs more than many matches."""

    def __init__(self, conditions: Conditions, size: int, folder: Path) -> None:
        self.conditions, self.size, self.folder = conditions, size, folder
        self._running: dict[tuple[str, bool], PlayerProcess] = {}

    def get(self, recipe: Recipe, twin: bool = False) -> "PlayerProcess":
        """A player's process. One that meets itself has a second, for its `twin`."""
        process = self._running.pop((recipe.name, twin), None)
        if process is None:
            if len(self._running) == self.size:
                self._running.pop(next(iter(self._running))).close()
            process = PlayerProcess(recipe, self.conditions, self.folder / secrets.token_hex(8))
        self._running[recipe.name, twin] = process
        return process

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1].close()


@contextlib.contextmanager
def process_pool(conditions: Conditions, size: int = 1) -> Iterator[ProcessPool]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.closing(ProcessPool(conditions, size, Path(folder))) as pool,
    ):
        yield pool


class PlayerProcess:
    """The referee's handle on the process of one user's player.

    Calls wait here until a strategy is wanted, so that each move takes one message.
    """

    def __init__(self, recipe: Recipe, conditions: Conditions, trace: Path) -> None:
        self.recipe, self.conditions, self._trace = recipe, conditions, trace
        # Every move is a message, and a pipe of multiprocessing takes longer over each.
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(True)
        self._incoming = self._socket.makefile("rb")
        with theirs:
            self._child = Child(serve, theirs, recipe, conditions, trace)
        self._is_ready = self._timed_out = False
        self._deadline, self._closed = math.inf, threading.Event()
        self._guard = threading.Thread(target=self._run_watchdog, daemon=True)
        self._guard.start()
        self._waiting: list[Request] = []
        self._strategy: list[float] = []
        self._spent, self._calls = 0.0, 0

    def __deepcopy__(self, memo: dict[int, object]) -> "PlayerProcess":
        return self

    def close(self) -> None:
        self._closed.set()
        self._guard.join()
        self._child.stop()
        self._incoming.close()
        self._socket.close()

    def examine(self, function: Callable[[AnyPlayer], Result]) -> Result:
        """Build the player, and apply one of our functions to it."""
        self._ask([("build", StreamSeed(0, 0, SETUP))], self.conditions.seconds)
        result: Result = self._ask([("examine", function)], OUR_OWN_SECONDS)
        return result

    def files(self) -> dict[Path, bool]:
        """The user's files that it has opened since last asked, and whether it read each."""
        self._finish_match()
        files: dict[Path, bool] = self._ask([("files",)], OUR_OWN_SECONDS)
        return files

    def reset(self, game: Seat | Stones, rng: Generator) -> None:
        self._finish_match()
        self._waiting = [("reset", pickle.dumps(game), rng.bit_generator.seed_seq)]
        self._spent, self._calls = 0.0, 0

    def call(self, method: str, *arguments: int) -> None:
        self._waiting.append(("call", method, *arguments))

    def strategy(self) -> list[float]:
        if requests := self._waiting:
            self._waiting = []
            if requests[0][0] == "reset":
                self._ask([("build", requests[0][2])], self.conditions.seconds)
            began = time.monotonic()
            self._strategy = self._ask(requests, self.conditions.seconds - self._spent)
            self._spent += time.monotonic() - began
            self._calls += len(requests)
            if self._calls >= CALLS_IN_A_STRETCH:
                self._spent, self._calls = 0.0, 0
        return self._strategy

    def _finish_match(self) -> None:
        """Pass on a match's last calls. A player that was only reset need not even be built."""
        if self._waiting and self._waiting[0][0] != "reset":
            self.strategy()

    def _ask(self, requests: list[Request], seconds: float) -> Any:
        try:
            if not self._is_ready:
                self._deadline = time.monotonic() + OUR_OWN_SECONDS
                pickle.load(self._incoming)
                self._is_ready = True
            self._deadline = deadline = time.monotonic() + seconds
            self._socket.sendall(pickle.dumps(requests))
            answer = pickle.load(self._incoming)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise self._fault() from None
        finally:
            self._deadline = math.inf
        if time.monotonic() > deadline or self._timed_out:
            self._timed_out = True
            raise self._fault()
        if isinstance(answer, Failure):
            raise Fault(self.recipe.name, str(answer))
        return answer

    def _run_watchdog(self) -> None:
        """Kill a late process, and the children of a dead one, which hold its socket open."""
        process = self._child.process
        while not self._closed.wait(0.1):
            if not process.is_alive() or time.monotonic() > self._deadline:
                self._timed_out |= process.is_alive()
                if self._timed_out and SHOW_LINE and process.pid:
                    with contextlib.suppress(OSError):
                        os.kill(process.pid, SHOW_LINE)
                    time.sleep(0.2)
                self._child.kill()
                return

    def _fault(self) -> Fault:
        reason = "It ended or crashed its process."
        if self._timed_out:
            limit = f"It passed the limit of {self.conditions.seconds:g} s."
            reason = f"{limit} If it is only slow, raise --time-limit."
        place = self._last_place()
        return Fault(self.recipe.name, f"{reason} ({place})" if place else reason)

    def _last_place(self) -> str:
        """Read the user's line from the trace that the process has left, if it has left one."""
        trace = self._trace.read_text(encoding="ascii") if self._trace.exists() else ""
        frames = re.findall(r'File "(.*)", line (\d+) in (.*)', trace)
        return users_place((_unescaped(file), line, function) for file, line, function in frames)


def _unescaped(file: str) -> str:
    r"""Find the file that a trace names. It writes é as \xe9, and leaves C:\xenia as it is."""

    def leads_there(path: Path) -> bool:
        escaped = str(path).encode("ascii", "backslashreplace").decode()
        return (file + os.sep).startswith(escaped + os.sep)

    found = Path(Path(file).anchor)
    with contextlib.suppress(OSError, StopIteration):
        while found.is_dir():
            found = next(filter(leads_there, found.iterdir()))
        return str(found)
    return file


class _Remote(SequentialPlayer):
    """Stands for a player that runs in a process of its own."""

    def __init__(self, process: PlayerProcess) -> None:
        self.process = process

    @property
    def strategy(self) -> list[float]:  # type: ignore[override]
        return self.process.strategy()


class RemotePlayer(_Remote, Player):
    def reset(self, game: Seat, rng: Generator) -> None:
        game.maximin  # noqa: B018  # Solved once here, and not on the player's clock in each match.
        self.process.reset(game, rng)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.process.call("observe", mine, theirs)


class RemoteStonePlayer(_Remote, StonePlayer):
    def reset(self, game: Stones, rng: Generator) -> None:
        self.process.reset(game, rng)

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.process.call("plan", stones, turn)

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        self.process.call("observe", stones, action, mine)

    def finish(self, game: Stones, won: bool) -> None:
        self.process.call("finish", won)


def remote_player(process: PlayerProcess, kind: str) -> RemotePlayer | RemoteStonePlayer:
    return RemoteStonePlayer(process) if kind == "stones" else RemotePlayer(process)

"""Running players that may crash or never return, so that each fault has one culprit.

This protects against mistakes. It is no sandbox.
"""

import contextlib
import copy
import faulthandler
import functools
import math
import mmap
import os
import pickle
import random
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from gym_matrixgames.engine.drawing import BAD_STRATEGY, bad_strategy, draw_move
from gym_matrixgames.engine.global_generators import seed_globals
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.support.errors import describe_error, line_that_sets, users_place
from gym_matrixgames.support.processes import Failure, kill_family, run_tasks
from gym_matrixgames_agents import Player, Seat, StonePlayer, Stones

Task = TypeVar("Task")
Result = TypeVar("Result")

CALLS_IN_A_STRETCH = 1000
"""The time limit is for a match, or for this many calls of a longer one."""
NOBODY = 255


class Fault(NamedTuple):
    side: int | None
    """Whose code was running, if any supervised player's was."""
    reason: str


def run_supervised(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    processes: int,
    time_limit: float,
    is_risky: Callable[[Task], bool],
    is_wanted: Callable[[Task], bool] = lambda task: True,
) -> Iterator[tuple[Task, Result | Fault]]:
    """Like `run_tasks`. A risky task gets a process of its own, and calls players by `timed`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        cases = [
            (task, Path(folder, str(number)) if is_risky(task) else None)
            for number, task in enumerate(tasks)
        ]
        results = run_tasks(
            functools.partial(_run_case, function, time_limit),
            cases,
            processes,
            alone=lambda case: case[1] is not None,
            wanted=lambda case: is_wanted(case[0]),
        )
        with contextlib.closing(results):
            for (task, notes), result in results:
                if isinstance(result, Failure):
                    yield task, _post_mortem(notes, result, time_limit)
                else:
                    yield task, result


def _run_case(function: Callable[[Any], Any], limit: float, case: tuple[Any, Path | None]) -> Any:
    task, notes = case
    if notes is None:
        return function(task)
    _WATCH.start(notes, limit)
    try:
        return function(task)
    except BaseException as error:
        _WATCH.deadline = math.inf
        return Fault(_side(_WATCH.running[0]), describe_error(error))


def _side(byte: int) -> int | None:
    return None if byte == NOBODY else byte


def _post_mortem(notes: Path | None, failure: str, limit: float) -> Fault:
    """From the files that a dead process left."""
    if notes is None or not notes.with_suffix(".trace").exists():
        return Fault(None, failure)
    trace = notes.with_suffix(".trace").read_text(encoding="ascii")
    trace = re.sub(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4})", lambda sign: chr(int(sign[1][1:], 16)), trace)
    reason = "It ended or crashed its process."
    if trace.startswith("Timeout"):
        reason = f"It passed the limit of {limit:g} s. If it is only slow, raise --time-limit."
    place = users_place(re.findall(r'File "(.*)", line (\d+) in (.*)', trace))
    return Fault(_side(notes.read_bytes()[0]), f"{reason} ({place})" if place else reason)


class _Watch:
    """Keeps in files who is running and where it got stuck, since the process may die."""

    def start(self, notes: Path, limit: float) -> None:
        self.limit, self.deadline = limit, math.inf
        notes.write_bytes(bytes([NOBODY]))
        with notes.open("r+b") as file:
            self.running = mmap.mmap(file.fileno(), 1)
        self.trace = notes.with_suffix(".trace").open("wb", buffering=0)
        faulthandler.enable(self.trace)
        if hasattr(os, "setsid"):
            os.setsid()  # Whatever it starts can then be stopped as a group.
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        _share_the_generators()
        threading.Thread(target=self._guard, daemon=True).start()

    def _guard(self) -> None:
        while time.monotonic() < self.deadline:
            # A loop inside a C function would keep this thread from running, but not this timer.
            faulthandler.dump_traceback_later(self.limit + 5, file=self.trace, exit=True)
            time.sleep(0.1)
        self.trace.write(b"Timeout\n")
        faulthandler.dump_traceback(self.trace)
        kill_family(os.getpid())


_WATCH = _Watch()


def timed(side: int, spent: float, call: Callable[..., Result], *arguments: object) -> Result:
    """If the call fails, or `spent` and its time pass the limit, the fault is that side's."""
    _WATCH.running[0], _WATCH.deadline = side, time.monotonic() + _WATCH.limit - spent
    result = call(*arguments)
    _WATCH.deadline, _WATCH.running[0] = math.inf, NOBODY
    return result


class _MatchGenerator(Generator):
    def __reduce__(self) -> Any:
        return "_MATCH_GENERATOR"  # Every copy is this one.


_MATCH_GENERATOR = _MatchGenerator(np.random.get_bit_generator())  # type: ignore[attr-defined]
_DEFAULT_RNG = np.random.default_rng


def _default_rng(seed: Any = None) -> Generator:
    return _MATCH_GENERATOR if seed is None else _DEFAULT_RNG(seed)


def _keep_the_seed(*_: object, **__: object) -> None:
    """Both players draw from the global generators, so one could fix the other's draws."""


def _share_the_generators() -> None:
    vars(random).update(seed=_keep_the_seed)
    vars(np.random).update(seed=_keep_the_seed, default_rng=_default_rng)
    seed_globals(0)


class _Supervised:
    """Stands for a pickled player, which starts each match just as it was handed in."""

    def __init__(self, pickled: bytes, side: int) -> None:
        self.pickled, self.side = pickled, side

    def __deepcopy__(self, memo: dict[int, object]) -> "_Supervised":
        return copy.copy(self)

    def begin(self, game: Seat | Stones, rng: Generator, moves: int) -> None:
        seed_globals(key_of(rng.bit_generator.state))  # Without taking a draw from the player.
        # Out of sight of the engine, which looks for players in attributes.
        self.hidden = {"player": timed(self.side, 0, pickle.loads, self.pickled)}
        self.spent, self.calls = 0.0, 0
        self.call("reset", moves, game, rng)

    def call(self, method: str, moves: int, *arguments: object) -> None:
        """With `moves`, the player must then have a strategy for that many."""
        began = time.monotonic()
        timed(self.side, self.spent, self._call, method, moves, arguments)
        self.calls += 1
        self.spent += time.monotonic() - began
        self.spent *= self.calls % CALLS_IN_A_STRETCH > 0

    def _call(self, method: str, moves: int, arguments: tuple[object, ...]) -> None:
        player = self.hidden["player"]
        getattr(player, method)(*arguments)
        if moves:
            if draw_move(player, moves, 0.5) == BAD_STRATEGY:
                when = f"round {self.calls + 1}" if isinstance(player, Player) else method
                place = line_that_sets("strategy", getattr(player, method))
                raise ValueError(f"{bad_strategy(player, moves, when)} {place}".strip())
            self.strategy = [float(share) for share in player.strategy]


class SupervisedPlayer(_Supervised, Player):
    def reset(self, game: Seat, rng: Generator) -> None:
        self.begin(game, rng, game.moves)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.call("observe", game.moves, game, mine, theirs)


class SupervisedStonePlayer(_Supervised, StonePlayer):
    def reset(self, game: Stones, rng: Generator) -> None:
        super(_Supervised, self).reset(game, rng)
        self.begin(game, rng, 0)

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.call("plan", len(game.takes), game, stones, turn)

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        self.call("observe", 0, game, stones, action, mine)

    def finish(self, game: Stones, won: bool) -> None:
        self.call("finish", 0, game, won)


SUPERVISED: dict[str, Callable[[bytes, int], Player | StonePlayer]] = {
    "matrix": SupervisedPlayer,
    "stones": SupervisedStonePlayer,
}

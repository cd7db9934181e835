"""Playing many matches: in blocks, on several threads, and in slices short enough for Ctrl-C."""

import copy
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import numpy as np

from gym_matrixgames.games.stones import POSITION_SIZE
from gym_matrixgames.support.limits import check_fits
from gym_matrixgames_agents import checks

from .drawing import bad_strategy
from .inspecting import all_players_in
from .lanes import Loop, PlainLanes
from .streams import AGENT, OPPONENT

# A lane's row of progress: a stone position, then these.
STARTED, PLAYED, FAULTY_SIDE = range(POSITION_SIZE, POSITION_SIZE + 3)
PROGRESS_SIZE = POSITION_SIZE + 3
FAULT = -1
"""What a loop returns after a bad strategy. Otherwise it returns how many lanes are unfinished."""

WORTH_LOADING, WORTH_COMPILING = 50_000, 2_000
"""In plain moves of a simple player: the cost of loading Numba, and of using it once loaded."""
SLICE_SECONDS = 0.05
BLOCK_BYTES, BATCH_BYTES = 2**15, 2**27
"""A block of players should fit the processor's cache, unless a network wants large batches."""
MOST_LANES = 1024


@dataclass
class Work:
    """`count` matches between two players, of about `length` moves each."""

    loop: Loop
    players: tuple[Any, Any]
    games: tuple[Any, Any]
    arguments: Callable[[bool], tuple[Any, ...]]
    """The loop's own arguments, in the form for compiled (True) or plain code."""
    count: int
    length: int
    moves: tuple[int, int]
    unit: str


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run(work: Work, compiled: bool | None, threads: int, keep_players: bool) -> list[Any]:
    """Do the work. With `keep_players`, return the first player as each match left it."""
    threads = usable_cores() if threads == -1 else checks.whole("threads (or -1)", threads, 1, 1024)
    for player, game in zip(work.players, work.games, strict=True):
        player.reset(game, np.random.default_rng(0))  # A bad option is reported before any work.
    kept: list[Any] = []
    if keep_players:
        size = work.count * _size_of(work.players[0])
        check_fits(size, f"Keeping {work.count:,} players", "Leave keep_players off.")
        kept = [None] * work.count

    insist = compiled is not None and checks.flag("compiled", compiled)
    if not (insist or (compiled is None and _worth_compiling(work))):
        lanes = [PlainLanes(work.players[r], work.games[r], r) for r in (AGENT, OPPONENT)]
        _Worker(work, lanes, work.loop, False, kept).play(iter(range(work.count)))
        return kept

    from .native.jit import kernel
    from .native.lanes import NativeLanes, Recipe

    recipes = [Recipe(work.players[r], work.games[r], r, insist) for r in (AGENT, OPPONENT)]
    if any(recipe.calls_python for recipe in recipes):
        threads = 1
    if any(recipe.batched for recipe in recipes):
        width = min(MOST_LANES, BATCH_BYTES // max(recipe.size for recipe in recipes))
    elif any(recipe.layout is None for recipe in recipes):
        width = 1  # One Python object serves match after match.
    else:
        width = min(MOST_LANES, BLOCK_BYTES // max(recipe.size for recipe in recipes))
    width = max(min(width, -(-work.count // threads)), 1)
    starts = iter(range(0, work.count, width))
    workers = [
        _Worker(work, [NativeLanes(r, width) for r in recipes], kernel(work.loop), True, kept)
        for _ in range(min(threads, -(-work.count // width)))
    ]
    if len(workers) == 1:
        workers[0].play(starts)
    else:
        _play_together(workers, starts)
    return kept


def _worth_compiling(work: Work) -> bool:
    # A heavy player, such as a neural network, states its `_cost` in moves of a simple one.
    cost = max(getattr(p, "_cost", 1) for player in work.players for p in all_players_in(player))
    size = max(work.moves[0] * work.moves[1] // 9, 1)
    useful = any(vars(type(p)).get("compiled") or hasattr(p, "_batch") for p in work.players)
    loaded = f"{__package__}.native.lanes" in sys.modules
    moves = work.count * (work.length + 10) * cost * size
    enabled = os.environ.get("NUMBA_DISABLE_JIT", "0") == "0"
    return useful and enabled and moves >= (WORTH_COMPILING if loaded else WORTH_LOADING)


def _size_of(player: Any) -> int:
    import tracemalloc

    tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    before = tracemalloc.get_traced_memory()[0]
    sample = copy.deepcopy(player)
    size = tracemalloc.get_traced_memory()[0] - before
    del sample
    if not tracing:
        tracemalloc.stop()
    return size


def _play_together(workers: list["_Worker"], starts: Iterator[int]) -> None:
    lock = threading.Lock()

    def shared() -> Iterator[int]:
        while True:
            with lock:
                start = next(starts, None)
            if start is None:
                return
            yield start

    with ThreadPoolExecutor(len(workers)) as pool:
        try:
            waiting = {pool.submit(worker.play, shared()) for worker in workers}
            while waiting:
                # Without a timeout, Windows would not deliver Ctrl-C.
                done, waiting = wait(waiting, 0.2, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            for worker in workers:
                worker.stopped = True


class _Worker:
    """Plays one block of matches after another on its own pair of lanes."""

    def __init__(
        self, work: Work, lanes: list[Any], loop: Loop, native: bool, kept: list[Any]
    ) -> None:
        self.work, self.lanes, self.loop, self.native, self.kept = work, lanes, loop, native, kept
        self.arguments = work.arguments(native)
        self.batched = any(side.batched for side in lanes)
        self.allowance = 1 if self.batched else 4
        self.stopped = False

    def play(self, starts: Iterator[int]) -> None:
        for first in starts:
            used = min(self.lanes[0].count, self.work.count - first)
            progress: Any = (
                np.zeros((used, PROGRESS_SIZE), np.int64) if self.native else [[0] * PROGRESS_SIZE]
            )
            if self.batched:
                self._slice(progress, first, 0)
            while not self.stopped and self._slice(progress, first, self.allowance):
                pass
            if self.stopped:
                return
            if self.kept:
                self.kept[first : first + used] = map(self.lanes[0].snapshot, range(used))

    def _slice(self, progress: Any, first: int, allowance: int) -> int:
        agents, opponents = self.lanes
        began = time.perf_counter()
        arguments = agents.view, opponents.view, progress, first, allowance, *self.arguments
        if self.native:
            from .native.lanes import explaining_failure

            with explaining_failure(self.lanes, lambda: self._replay(progress, first)):
                unfinished = self.loop(*arguments)
        else:
            unfinished = self.loop(*arguments)
        if unfinished == FAULT:
            raise self._fault(progress)
        agents.prepare()
        opponents.prepare()
        if not self.batched:
            took = time.perf_counter() - began
            if took > 4 * SLICE_SECONDS:
                self.allowance = max(self.allowance // 4, 1)
            elif unfinished and took < SLICE_SECONDS:
                self.allowance *= 4
        return unfinished

    def _fault(self, progress: Any) -> ValueError:
        lane = next(i for i, row in enumerate(progress) if row[FAULTY_SIDE])
        role = progress[lane][FAULTY_SIDE] - 1
        when = f"{self.work.unit} {progress[lane][PLAYED] + 1}"
        return bad_strategy(self.lanes[role].snapshot(lane), self.work.moves[role], when)

    def _replay(self, progress: Any, first: int) -> None:
        """Play a failed block again as plain Python, which can say where the player went wrong."""
        work = self.work
        lanes = [PlainLanes(copy.deepcopy(work.players[r]), work.games[r], r) for r in (0, 1)]
        _Worker(work, lanes, work.loop, False, []).play(iter(range(first, first + len(progress))))

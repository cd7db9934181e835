"""Playing matches as plain Python or compiled, whichever is quicker.

Both paths give the same results, so the clock may decide.
"""

import contextlib
import functools
import importlib
import itertools
import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from gym_matrixgames.support.limits import check_fits
from gym_matrixgames.support.processes import usable_cores
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.copying import rough_copy_of
from gym_matrixgames_agents.player import AnyPlayer, Seat, Stones

from .clock import cpu_clock
from .escort import escorted, try_reset
from .global_generators import generators_lent
from .inspecting import can_compile
from .lanes import BatchedPlayer, Lanes, Loop, NotCompiledWarning, PlainLanes
from .rehearsal import random_calls
from .streams import AGENT, OPPONENT
from .workers import MOST_LANES, Side, Work, Worker


def run(work: Work, compiled: bool | None, threads: int, keep_players: bool) -> list[AnyPlayer]:
    """Do the work. With `keep_players`, return the first player as each match left it."""
    with generators_lent() if work.has_users_code else contextlib.nullcontext():
        return _run(work, compiled, threads, keep_players)


def _run(work: Work, compiled: bool | None, threads: int, keep_players: bool) -> list[AnyPlayer]:
    threads = usable_cores() if threads == -1 else checks.whole("threads (or -1)", threads, 1, 1024)
    # A bad option is reported before any work.
    tried = [try_reset(player, game) for player, game in work.sides]
    kept: list[Any] = []
    if keep_players:
        size = work.count * _size_of(tried[0])
        check_fits(size, f"Keeping {work.count:,} players", "Leave keep_players off.")
        kept = [None] * work.count

    wanted = worth_compiling(work) if compiled is None else checks.flag("compiled", compiled)
    if wanted and numba_works():
        from .native.blocks import run_compiled

        run_compiled(work, threads, kept)
    else:
        began = time.perf_counter()
        width = min(work.count, MOST_LANES) if _is_batched(work) and not work.is_sequential else 1
        lanes: list[Lanes] = [
            PlainLanes(*work.sides[role], role, width, True) for role in (AGENT, OPPONENT)
        ]
        Worker(work, lanes, False, kept).play(iter(range(0, work.count, width)))
        note_plain_time(work.sides, time.perf_counter() - began)
    return kept


def _is_batched(work: Work) -> bool:
    return any(isinstance(player, BatchedPlayer) for player in work.players)


def _size_of(player: AnyPlayer) -> int:
    import tracemalloc

    tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    before = tracemalloc.get_traced_memory()[0]
    sample = rough_copy_of(player)
    size = tracemalloc.get_traced_memory()[0] - before
    del sample
    if not tracing:
        tracemalloc.stop()
    return size


@functools.cache
def numba_problem() -> str:
    """What keeps Numba from being used, or an empty string."""
    try:
        with cpu_clock.paused():
            from .native import internals

            if internals.jit_is_disabled():
                return "Numba is switched off. Unset NUMBA_DISABLE_JIT."
            importlib.import_module(".native.lanes", __package__)
            internals.around_compiling(cpu_clock.pause, cpu_clock.resume)
    except Exception as error:
        return f"Numba cannot be used ({error}). Try: pip install --upgrade numba"
    return ""


@functools.cache
def numba_works() -> bool:
    """Warns once if it does not."""
    if problem := numba_problem():
        warning = f"Everything runs as plain Python, which is slower. {problem}"
        warnings.warn(warning, NotCompiledWarning, stacklevel=2)
    return not problem


def open_lanes(
    player: AnyPlayer, game: Seat | Stones, role: int, count: int, batch: bool = True
) -> Lanes:
    """Copies of a player that stay in their matches from one call of `run` to the next."""
    if not numba_works():
        return PlainLanes(player, game, role, count, batch)
    from .native.lanes import long_lived_lanes

    return long_lived_lanes(player, game, role, count, batch)


# In seconds, on the machine of docs/speed.md.
LOAD_NUMBA, START_COMPILED_JOB = 0.5, 0.02
COMPILE_LOOP, COMPILE_CLASS, COMPILE_BYTE = 3.0, 0.7, 6e-4
PLAIN_MOVE, PLAIN_MATCH = 3e-6, 5e-5
"""What the plain loop adds to one player's own time."""

_plain_time: defaultdict[type, float] = defaultdict(float)
"""The seconds that each class has played as Python in this process, since it last ran compiled."""


def seconds_per_call(player: AnyPlayer, game: Seat | Stones, calls: int = 12) -> float:
    """Time a copy of the player. The best of three leaves out warming up and other programs."""
    times: list[float] = []
    with contextlib.suppress(Exception):  # The real match reports a player's errors.
        (player,) = escorted(rough_copy_of(player))
        coming = random_calls(game, np.random.default_rng(0))
        while len(times) < 3 and sum(times[1:]) < 0.01:
            batch, began = list(itertools.islice(coming, calls)), time.perf_counter()
            for method, *arguments in batch:
                getattr(player, method)(game, *arguments)
            times.append((time.perf_counter() - began) / calls)
            calls = 1 if times[-1] > 1e-3 else calls
    return min(times, default=0.0)


def worth_compiling(work: Work) -> bool:
    moves = work.count * work.length
    if _is_batched(work):  # Compiling speeds up only the observation, so the size decides.
        size = max(work.moves[0] * work.moves[1] // 9, 1)
        return (moves + 10 * work.count) * size >= (40 if _numba_is_loaded() else 1000)
    calls = min(moves // 200 + 1, 12)  # Timing must not slow a small job.
    seconds = sum(
        moves * (seconds_per_call(player, game, calls) + PLAIN_MOVE) + work.count * PLAIN_MATCH
        for player, game in work.sides
        if can_compile(player)
    )
    return compiling_pays(work.sides, seconds, work.loop)


def _numba_is_loaded() -> bool:
    return f"{__package__}.native.lanes" in sys.modules


def note_plain_time(sides: Sequence[Side], seconds: float) -> None:
    for player, _ in sides:
        _plain_time[type(player)] += seconds / len(sides)


def compiling_pays(sides: Sequence[Side], seconds: float, loop: Loop | None = None) -> bool:
    """Whether `seconds` more in Python, with those already spent there, would cost more.

    Counting the past lets many middling jobs compile in the end, and so fill the cache.
    """
    classes = {type(player) for player, _ in sides}
    budget = seconds + sum(_plain_time[cls] for cls in classes)
    if not _numba_is_loaded():
        budget -= LOAD_NUMBA
    if seconds < START_COMPILED_JOB or budget < 0 or not numba_works():
        return False
    from .native.jit import is_loop_compiled
    from .native.plans import uncompiled_classes

    price = COMPILE_LOOP if loop and not is_loop_compiled(loop) else 0.0
    for functions in uncompiled_classes(sides):
        price += COMPILE_CLASS + COMPILE_BYTE * sum(len(f.__code__.co_code) for f in functions)
    if budget >= price:
        _plain_time.update(dict.fromkeys(classes, 0.0))
    return budget >= price

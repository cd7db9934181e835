"""Playing matches as plain Python or compiled. Both paths give the same results."""

import contextlib
import functools
import importlib
import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

from gym_matrixgames.games.matrix import GameSeat
from gym_matrixgames.support.limits import check_fits
from gym_matrixgames.support.processes import usable_cores
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.copying import rough_copy_of
from gym_matrixgames_agents.player import AnyPlayer, Seat, Stones

from .clock import cpu_clock
from .global_generators import generators_lent
from .inspecting import can_compile, has_long_run_time
from .lanes import BatchedPlayer, Lanes, Loop, NotCompiledWarning, PlainLanes
from .proxy import try_reset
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

    if compiled is None:
        compiled = should_compile(work.sides, work.count * work.length, work.loop)
    if checks.flag("compiled", compiled) and numba_works():
        from .native.blocks import run_compiled

        run_compiled(work, threads, kept)
    else:
        width = min(work.count, MOST_LANES) if _is_batched(work) and not work.is_sequential else 1
        lanes: list[Lanes] = [
            PlainLanes(*work.sides[role], role, width, True) for role in (AGENT, OPPONENT)
        ]
        Worker(work, lanes, False, kept).play(iter(range(0, work.count, width)))
    return kept


def _is_batched(work: Work) -> bool:
    return any(isinstance(player, BatchedPlayer) for player in work.players)


def _size_of(player: AnyPlayer) -> int:
    """The bytes that one copy of the player takes."""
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
    """Whether Numba can be used. Warns once if it cannot."""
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


# Play is counted in the moves of a simple player in a 3×3 game.
SMALLEST_JOB = 4_000
"""A smaller job is over before compiled code has started."""
LOAD_FROM, COMPILE_FROM = 100_000, 1_000_000
"""So many moves take about as long in Python as it takes to load Numba, and to compile."""
LONG_RUN_TIME = 300
"""What one move counts as, if the player's class sets `long_run_time`."""

_plain_moves: Counter[type] = Counter()
"""The moves that each class has played in this process since it last ran compiled."""


def should_compile(sides: Sequence[Side], rounds: int, loop: Loop | None = None) -> bool:
    """Count `rounds` more of these players, and say whether to play them compiled.

    Earlier jobs count too, so that many middling ones compile in the end and fill the cache.
    """
    job: Counter[type] = Counter()
    for player, game in sides:
        job[type(player)] += rounds * _move_cost(player, game)
    _plain_moves.update(job)
    if job.total() < SMALLEST_JOB:
        return False
    played = sum(_plain_moves[cls] for cls in job)
    may_load = played >= LOAD_FROM or f"{__package__}.native.lanes" in sys.modules
    if not (may_load and numba_works()):
        return False
    from .native.plans import is_in_cache

    if played < COMPILE_FROM and not is_in_cache(sides, loop):
        return False
    for cls in job:
        del _plain_moves[cls]
    return True


def _move_cost(player: AnyPlayer, game: Seat | Stones) -> int:
    """What one of its moves counts as. That is nothing, if compiling would not speed it up."""
    if not (can_compile(player) or isinstance(player, BatchedPlayer)):
        return 0
    size = max(sum(game.payoffs.shape) // 6, 1) if isinstance(game, GameSeat) else 1
    return size * (LONG_RUN_TIME if has_long_run_time(player) else 1)

"""Doing a job on the compiled path: in blocks of lanes, and on several threads."""

import warnings
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from gym_matrixgames_agents.player import AnyPlayer

from ..lanes import NotCompiledWarning
from ..streams import AGENT, OPPONENT
from ..workers import MOST_LANES, Work, Worker
from .lanes import NativeLanes
from .layout import NotCompilable
from .plans import LanePlan

BLOCK_BYTES, BATCH_BYTES = 2**15, 2**27
"""The most memory for one side's block of players, without and with a batched player.

A block should fit the processor's cache, unless a network wants large batches.
"""


def run_compiled(work: Work, threads: int, kept: list[AnyPlayer]) -> None:
    plans = [LanePlan(*work.sides[role], role) for role in (AGENT, OPPONENT)]
    warned = {""}
    while True:
        for warning in dict.fromkeys(plan.warning for plan in plans if plan.warning not in warned):
            warnings.warn(warning, NotCompiledWarning, stacklevel=4)
            warned.add(warning)
        try:
            _play_blocks(work, plans, threads, kept)
            # A player that runs as Python may have changed what a compiled one reads.
            if changed := "".join({plan.changed_constant() for plan in plans}):
                raise NotCompilable(changed)
            return
        except NotCompilable as error:
            # Seeded matches can be played again, and Python either goes on or says what is wrong.
            suspects = [p for p in plans if p.guarded] or [p for p in plans if p.layout]
            if not suspects:
                raise
            for plan in suspects:
                plan.run_as_python(str(error))


def _play_blocks(work: Work, plans: list[LanePlan], threads: int, kept: list[AnyPlayer]) -> None:
    if any(plan.calls_python for plan in plans):
        threads = 1
    size = max(plan.size for plan in plans)
    if any(plan.batched for plan in plans) and not work.is_sequential:
        width = min(MOST_LANES, BATCH_BYTES // size)
    elif any(plan.layout is None for plan in plans):
        width = 1  # One Python object serves match after match.
    else:
        width = min(MOST_LANES, BLOCK_BYTES // size)
    width = max(min(width, -(-work.count // threads)), 1)
    starts = iter(range(0, work.count, width))
    workers = [
        Worker(work, [NativeLanes(plan, width) for plan in plans], True, kept)
        for _ in range(min(threads, -(-work.count // width)))
    ]
    if len(workers) == 1:
        workers[0].play(starts)
    else:
        _play_in_threads(workers, starts)


def _play_in_threads(workers: list[Worker], starts: Iterator[int]) -> None:
    """Run each worker on a thread of its own, until all are done or one fails.

    The workers share `starts`: the GIL lets only one at a time step a range.
    """
    with ThreadPoolExecutor(len(workers)) as pool:
        try:
            waiting = {pool.submit(worker.play, starts) for worker in workers}
            while waiting:
                # Without a timeout, Windows would not deliver Ctrl-C.
                done, waiting = wait(waiting, 0.2, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            for worker in workers:
                worker.stopped = True

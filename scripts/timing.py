"""What speed.py and first_minute.py share: timing side by side, and a table of the results."""

import os
import platform
import sys
import time
from collections.abc import Callable

import numpy as np

Work = Callable[[], object]


def start_table() -> None:
    """All that is timed from here on runs on one core."""
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"Python {platform.python_version()} on {platform.machine()}\n")
    print("| Work | Ours | Peer | Result |\n|---|---|---|---|")


def best_times(*works: Work, repeats: int) -> list[float]:
    """The works take turns, so that a busy moment slows them all alike."""
    times = np.zeros((repeats, len(works)))
    for row, column in np.ndindex(times.shape):
        began = time.perf_counter()
        works[column]()
        times[row, column] = time.perf_counter() - began
    return list(times.min(axis=0))


def report(work: str, ours: str, peer: str, result: str) -> None:
    print(f"| {work} | {ours} | {peer} | {result} |", flush=True)


def compared(ours: float, peer: float) -> str:
    """For two times."""
    ratio = max(ours, peer) / min(ours, peer)
    return f"{ratio:,.{int(ratio < 100)}f}× {'faster' if ours < peer else 'slower'}"

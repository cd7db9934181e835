"""Showing how a benchmark is going, on standard error."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from gym_matrixgames.benchmark.verdicts import Verdict
from gym_matrixgames.display.terminal import make_console, printable

from .findings import verdict_text


@contextlib.contextmanager
def progress_bar(what: str) -> Iterator[Callable[[float, float], None]]:
    """A bar with the time left on a terminal; in a log, a line for every tenth."""
    console = make_console(stderr=True)
    columns = what, BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left"
    bar = Progress(*columns, console=console, transient=True, speed_estimate_period=3600)
    with bar if console.is_terminal else contextlib.nullcontext():
        task, tenths = bar.add_task(what, total=None), {0}

        def show(done: float, total: float) -> None:
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and (tenth := int(10.001 * done / total)) not in tenths:
                tenths.add(tenth)
                print(f"{what}: {10 * tenth}%", file=sys.stderr)

        yield show


def show_verdicts(verdicts: list[Verdict]) -> None:
    """Print verdicts on standard error while the benchmark runs, if that is a terminal."""
    for verdict in verdicts if make_console(stderr=True).is_terminal else ():
        where = f"{verdict.table.game}, {verdict.table.protocol}"
        # A running bar redirects sys.stderr, so that lines appear above it.
        print(printable(f"{where}: {verdict_text(verdict)}"), file=sys.stderr)

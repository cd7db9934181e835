"""CPU time that does not depend on what is in the compile cache."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator


class _Children:
    """The CPU time of the processes that this one starts.

    The system adds up only those that have ended and were waited for, and Windows not even those.
    So a thread looks at them while they run.
    """

    def __init__(self) -> None:
        self.seen: dict[object, float] = {}
        self.cost = 0.0
        """The CPU time of that thread."""
        threading.Thread(target=self._keep_looking, daemon=True).start()

    def _keep_looking(self) -> None:
        while True:
            self._look()
            took, self.cost = time.thread_time() - self.cost, time.thread_time()
            time.sleep(min(max(20 * took, 0.05), 0.25))  # Looking must not slow the job.

    def _look(self) -> float:
        """Return the time of those that are running, with that of their own ended children."""
        import psutil

        running = 0.0
        for child in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                times = child.cpu_times()
                self.seen = self.seen | {child: times.user + times.system}
                running += sum(times[:4])
        return running

    def seconds(self) -> float:
        running, ended = self._look(), os.times()
        # Each of these can only miss some time.
        return max(running + ended.children_user + ended.children_system, sum(self.seen.values()))


class _Clock:
    """Call it for the CPU seconds spent so far, less those spent while it was paused."""

    def __init__(self) -> None:
        self.pauses, self.paused_at, self.left_out = 0, 0.0, 0.0
        self.children: _Children | None = None

    def __call__(self) -> float:
        return self._spent() - self.left_out

    def count_children(self) -> None:
        """Count child processes' CPU time from now on, since a user's code may hand them work."""
        self.children = self.children or _Children()

    def _spent(self) -> float:
        others = self.children.seconds() - self.children.cost if self.children else 0.0
        return time.process_time() + others

    def pause(self) -> None:
        """Stop counting, as is done while code is compiled or loaded. Pauses may be nested."""
        if self.pauses == 0:
            self.paused_at = self._spent()
        self.pauses += 1

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self.pause()
        try:
            yield
        finally:
            self.resume()

    def resume(self) -> None:
        self.pauses -= 1
        if self.pauses == 0:
            self.left_out += self._spent() - self.paused_at


cpu_clock = _Clock()

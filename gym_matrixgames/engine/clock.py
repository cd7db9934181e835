"""CPU time that does not depend on what is in the compile cache."""

import contextlib
import multiprocessing
import os
import time


def _spent() -> float:
    """By this process and its children, since a user's learner may hand its work to them."""
    running = 0.0
    if children := multiprocessing.active_children():
        import psutil

        for child in children:
            with contextlib.suppress(psutil.Error):
                running += sum(psutil.Process(child.pid).cpu_times()[:2])
    ended = os.times()
    return time.process_time() + running + ended.children_user + ended.children_system


class _Clock:
    def __init__(self) -> None:
        self.pauses, self.paused_at, self.left_out = 0, 0.0, 0.0

    def __call__(self) -> float:
        return _spent() - self.left_out

    def pause(self) -> None:
        """While code is compiled or loaded. Pauses may be nested."""
        if self.pauses == 0:
            self.paused_at = _spent()
        self.pauses += 1

    def resume(self) -> None:
        self.pauses -= 1
        if self.pauses == 0:
            self.left_out += _spent() - self.paused_at


cpu_clock = _Clock()

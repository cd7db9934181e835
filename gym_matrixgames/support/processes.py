"""Running tasks in local processes. Unlike a process pool, this loses only a task that crashes."""

import contextlib
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.reduction import ForkingPickler
from types import ModuleType
from typing import Any, TypeVar

from gym_matrixgames_agents import checks

from .errors import describe_error
from .ownership import is_users_code
from .pickling import by_value

Task = TypeVar("Task")
Result = TypeVar("Result")


class Failure(str):
    """What a task gives in place of its result: one line that says what went wrong."""


_DIED = Failure("Its worker process died. Was memory short?")
_SET_TO_ONE = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONHASHSEED")
"""The environment variables that are set to 1 in every worker.

The last gives a set of words the same order in all of them.
"""
_STARTING = threading.Lock()
_SPAWN = multiprocessing.get_context("spawn")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def attempt(function: Callable[[Task], Result], task: Task) -> Result | Failure:
    try:
        return function(task)
    except (Exception, SystemExit) as error:
        return Failure(describe_error(error))


def worker_count(jobs: int | None) -> int:
    return min(usable_cores(), 8) if jobs is None else checks.whole("jobs", jobs, 1, 1024)


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    processes: int,
    group: Callable[[Task], object] = id,
    alone: Callable[[Task], bool] = lambda task: False,
    wanted: Callable[[Task], bool] = lambda task: True,
) -> Generator[tuple[Task, Result | Failure], None, None]:
    """Each task with its result, as they finish. With one process, that is this one.

    Tasks start in order, except that one goes first if no other of its `group` is running.
    A task that must run `alone` always gets a new process, which ends with it. One that is no
    longer `wanted` when its turn comes is passed over.
    """
    if processes > 1:
        yield from _in_workers(function, list(tasks), processes, group, alone, wanted)
        return
    for task in filter(wanted, tasks):
        if alone(task):
            yield from _in_workers(function, [task], 1, group, alone, wanted)
        else:
            yield task, attempt(function, task)


def _in_workers(
    function: Callable[[Task], Result],
    waiting: list[Task],
    processes: int,
    group: Callable[[Task], object],
    alone: Callable[[Task], bool],
    wanted: Callable[[Task], bool],
) -> Generator[tuple[Task, Result | Failure], None, None]:
    busy: dict[_Worker, Task] = {}
    idle: list[_Worker] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < processes:
                running = set(map(group, busy.values()))
                free = (i for i, task in enumerate(waiting) if group(task) not in running)
                if not wanted(task := waiting.pop(next(free, 0))):
                    continue
                worker = idle.pop() if idle and not alone(task) else _Worker(function)
                busy[worker] = task
                worker.send(task)
            # Without a timeout, Windows would not deliver Ctrl-C.
            wait([worker.pipe for worker in busy], timeout=0.5 if busy else 0)
            for worker in [worker for worker in busy if worker.is_done()]:
                result, task = worker.receive(), busy.pop(worker)
                if alone(task) or result is _DIED:
                    worker.stop()
                else:
                    idle.append(worker)
                yield task, result
    finally:
        for worker in (*busy, *idle):
            worker.stop()


class Child:
    """A new Python process that runs `serve(*arguments)`, and ends with this one."""

    def __init__(self, serve: Callable[..., None], *arguments: object) -> None:
        start = multiprocessing.get_start_method(allow_none=True), serve, *arguments
        self.process = _SPAWN.Process(target=_start_child, args=start, daemon=True)
        with _STARTING, _worker_environment():
            self.process.start()

    def kill(self) -> None:
        """End it, and whatever it has started."""
        if self.process.is_alive():
            kill_family(self.process.pid)
        _kill_group(self.process.pid)

    def stop(self) -> None:
        self.kill()
        self.process.join()


class _Worker(Child):
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.pipe, theirs = _SPAWN.Pipe()
        with theirs:
            super().__init__(_serve, theirs, function)

    def stop(self) -> None:
        super().stop()
        self.pipe.close()

    def send(self, task: object) -> None:
        with contextlib.suppress(OSError):  # `receive` reports a worker's death.
            self.pipe.send(task)

    def is_done(self) -> bool:
        try:
            # A dead worker's children may hold its pipe open.
            return not self.process.is_alive() or self.pipe.poll()
        except OSError:  # Windows says so when the other end has closed.
            return True

    def receive(self) -> Any:
        with contextlib.suppress(EOFError, OSError):
            if self.process.is_alive() or self.pipe.poll():
                return self.pipe.recv()
        return _DIED


@contextlib.contextmanager
def _worker_environment() -> Iterator[None]:
    """Set up what a new worker inherits: the variables in `_SET_TO_ONE`, and no main module.

    With no main module to see, a worker does not run the user's script a second time.
    """
    this, main = multiprocessing.current_process(), sys.modules["__main__"]
    was_daemon, before = this.daemon, {name: os.environ.get(name) for name in _SET_TO_ONE}
    sys.modules["__main__"] = ModuleType("__main__")
    this.daemon = False  # Dask's workers are daemons, which may start no process.
    os.environ.update(dict.fromkeys(_SET_TO_ONE, "1"))
    try:
        yield
    finally:
        sys.modules["__main__"], this.daemon = main, was_daemon
        for name, value in before.items():
            os.environ.pop(name)
            os.environ.update({} if value is None else {name: value})


def _start_child(start_method: str | None, serve: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    gc.set_threshold(100_000)  # PyTorch and Numba hold so many objects that collecting is slow.
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # A user's learner may start processes, as it can in a script, and send them its own code.
    multiprocessing.current_process().daemon = False
    multiprocessing.set_start_method(start_method, force=True)
    ForkingPickler.reducer_override = _with_users_code  # type: ignore[method-assign]
    serve(*arguments)


def _serve(pipe: Connection, function: Callable[[Any], Any]) -> None:
    while True:
        try:
            task = pipe.recv()
        except EOFError:
            return
        result = attempt(function, task)
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        pipe.send(result)


def _with_users_code(pickler: object, thing: object) -> Any:
    return (pickle.loads, (by_value(thing),)) if is_users_code(thing) else NotImplemented


def _die_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        kill_family(os.getpid())


def kill_family(pid: int | None) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        head = psutil.Process(pid)
        for process in (*head.children(recursive=True), head):
            _kill_group(process.pid)
            with contextlib.suppress(psutil.Error):
                process.kill()


def _kill_group(leader: int | None) -> None:
    """Kill the process group that `leader` led, if there is one.

    That group holds even the children that have lost their parent.
    """
    if sys.platform != "win32" and leader:
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)

"""Where jobs run: in this process, in local worker processes, or on a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Generator
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from gym_matrixgames.support.extras import require

from .job import Job
from .store import changed_versions, versions
from .worker import Outcome, run_job

Outcomes = Generator[tuple[Job, Outcome], None, None]
CONNECT_SECONDS = 10


def run_here(jobs: list[Job]) -> Outcomes:
    for job in jobs:
        yield job, run_job(job)


def run_in_processes(jobs: list[Job], count: int) -> Outcomes:
    """Unlike a process pool, this loses only the job whose worker died."""
    context = multiprocessing.get_context("spawn")
    waiting = jobs[::-1]
    busy: dict[Any, Job] = {}
    idle: list[Any] = []
    processes = []
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                if not idle:
                    ours, theirs = context.Pipe()
                    processes.append(context.Process(target=_serve, args=(theirs,), daemon=True))
                    processes[-1].start()
                    theirs.close()
                    idle.append(ours)
                pipe = idle.pop()
                busy[pipe] = waiting.pop()
                pipe.send(busy[pipe])
            for ready in wait(list(busy), timeout=0.5):
                pipe = cast(Any, ready)
                try:
                    outcome = pipe.recv()
                    idle.append(pipe)
                except (EOFError, OSError):
                    outcome = Outcome({}, error="Its worker process died. Was memory short?")
                yield busy.pop(pipe), outcome
    finally:
        for process in processes:
            process.kill()
            process.join()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
    threading.Thread(target=_die_with_parent, daemon=True).start()
    while True:
        try:
            job = pipe.recv()
        except EOFError:
            return
        pipe.send(run_job(job))


def _die_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def connect_to_dask(address: str) -> Any:
    require("distributed", "dask", "--dask")
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None


def run_on_dask(jobs: list[Job], client: Any) -> Outcomes:
    """Dask sends a lost worker's job to another. Results come back through the scheduler."""
    from distributed import as_completed

    ours = versions()
    # As bytes, or Dask would take the dataclass apart looking for futures.
    futures = {
        client.submit(_run_pickled, pickle.dumps(job), ours, pure=False): job for job in jobs
    }
    try:
        for future in as_completed(list(futures), loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:
                if client.status != "running":
                    raise ConnectionError("The Dask scheduler went away.") from None
                outcome = Outcome({}, error=f"{type(error).__name__} on the cluster: {error}")
            yield futures.pop(future), outcome
            future.release()
    finally:
        for future in futures:
            future.release()


def _run_pickled(job: bytes, expected: dict[str, str]) -> Outcome:
    if changed := changed_versions(expected):
        return Outcome({}, error=f"A Dask worker lacks {', '.join(changed)}. Install those on it.")
    return run_job(pickle.loads(job))

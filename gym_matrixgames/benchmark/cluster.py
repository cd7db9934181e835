"""Running jobs on a Dask cluster, which needs no shared disk."""

from __future__ import annotations

import pickle
import time
import warnings
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from gym_matrixgames.support.errors import require
from gym_matrixgames.support.processes import Failure, run_tasks

from .job import Job, own_code
from .protocols import run_job
from .records import Outcome
from .store import versions

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 3


def connect_to_dask(address: str) -> Client:
    require("distributed", "dask", "--dask")
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None


def run_on_dask(
    jobs: list[Job], client: Client
) -> Generator[tuple[Job, Outcome | Failure], None, None]:
    """Run the jobs on the cluster, and yield each with its outcome or failure as it finishes.

    Dask sends a lost worker's job to another. Results come back through the scheduler.
    """
    from distributed import KilledWorker

    suspects = []
    for job, outcome in _submit(jobs, client):
        if isinstance(outcome, KilledWorker):
            suspects.append(job)
        else:
            yield job, _described(outcome)
    # Dask blames every task that a dying worker held, so only a job that dies alone has failed.
    for job in suspects:
        for _, outcome in _submit([job], client):
            yield job, _described(outcome)


def _described(outcome: Any) -> Any:
    """Turn an exception into a `Failure`, and return any other outcome as it is."""
    if isinstance(outcome, BaseException):
        return Failure(f"{type(outcome).__name__} on the cluster: {outcome}")
    return outcome


def _submit(jobs: list[Job], client: Client) -> Generator[tuple[Job, Any], None, None]:
    """Each job with its outcome, or with the exception that Dask raised for it."""
    from distributed import as_completed

    ours = versions(), own_code()
    # As bytes, or Dask would take the dataclass apart looking for futures.
    futures = {
        client.submit(_run_pickled, pickle.dumps(job), *ours, pure=False): job for job in jobs
    }
    try:
        finished = as_completed(list(futures), loop=client.loop)
        while futures:
            future = _next_of(finished, client)
            try:
                outcome = future.result()
            except Exception as error:
                if client.status != "running":
                    raise ConnectionError("The Dask scheduler went away.") from None
                outcome = error
            yield futures.pop(future), outcome
            future.release()
    finally:
        for future in futures:
            future.release()


def _next_of(finished: Any, client: Client) -> Any:
    """Wait for the next future to finish, and warn if the cluster has no workers.

    Having no workers is not an error, since a cluster may start them only on demand.
    """
    look_at = time.monotonic() + PATIENCE_SECONDS
    while not finished.has_ready():
        time.sleep(0.02)
        if time.monotonic() > look_at and client.status == "running":
            if not client.nthreads():
                address = client.scheduler_info()["address"]
                warnings.warn(
                    f"The Dask cluster at {address} has no workers, so the jobs are waiting. "
                    f"Start some with `dask worker {address} --nworkers -1 --nthreads 1`, or "
                    "stop with Ctrl-C.",
                    stacklevel=1,
                )
                break
            look_at = time.monotonic() + PATIENCE_SECONDS
    return next(finished)


def _minor(version: str) -> str:
    """A version cut down to major.minor.

    Patch releases, and builds such as PyTorch's "+cpu", differ freely within a cluster.
    """
    return ".".join(version.partition("+")[0].split(".")[:2])


def _run_pickled(job: bytes, expected: dict[str, str], code: str) -> Outcome | Failure:
    here = versions()
    if lacking := [
        f"{name} {_minor(version)}"
        for name, version in expected.items()
        if _minor(here.get(name, version)) != _minor(version)
    ]:
        return Failure(f"A Dask worker lacks {', '.join(lacking)}. Install those on it.")
    if code != own_code():
        return Failure(
            "A Dask worker has other gym-matrixgames source than this machine. "
            "Install the same on it, and restart it."
        )
    ((_, outcome),) = run_tasks(run_job, [pickle.loads(job)], 1, alone=lambda job: job.runs_alone)
    return outcome

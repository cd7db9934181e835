"""Running what is left of a plan."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from .executors import connect_to_dask, run_here, run_in_processes, run_on_dask
from .job import Job
from .plan import Plan
from .store import Store

Progress = Callable[[int, int], None]


def run_plan(
    plan: Plan,
    store: Store,
    *,
    jobs: int = 1,
    dask: str | None = None,
    reuse: Path | None = None,
    progress: Progress = lambda done, total: None,
    then: Callable[[], None] = lambda: None,
) -> list[tuple[Job, str]]:
    """Return the jobs that failed, with their errors. `then` runs before the folder is freed."""
    earlier = None if reuse is None else Store(reuse)
    if earlier is not None:
        earlier.check_versions()
    failures = []
    with contextlib.ExitStack() as stack:
        client = None if dask is None else stack.enter_context(connect_to_dask(dask))
        stack.enter_context(store.claimed(plan))
        left = []
        for job in plan.jobs:
            if store.result(job.name) is None:
                if earlier is not None and (outcome := earlier.outcome(job.name)):
                    store.save(job.name, outcome)
                else:
                    left.append(job)
        # Seed by seed, so that workers start on different agents and the bar moves evenly.
        left.sort(key=lambda job: job.seed)
        done = len(plan.jobs) - len(left)
        progress(done, len(plan.jobs))

        if client is not None:
            outcomes = run_on_dask(left, client)
        else:
            outcomes = run_here(left) if jobs == 1 else run_in_processes(left, jobs)
        for job, outcome in stack.enter_context(contextlib.closing(outcomes)):
            if outcome.error:
                failures.append((job, outcome.error))
            else:
                store.save(job.name, outcome)
            done += 1
            progress(done, len(plan.jobs))
        then()
    return failures

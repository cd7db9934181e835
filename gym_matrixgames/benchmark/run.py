"""Running what is left of a plan."""

import contextlib
from collections.abc import Callable

from gym_matrixgames.support.processes import Failure, run_tasks

from .cluster import connect_to_dask, run_on_dask
from .job import Job
from .plan import Plan
from .protocols import PROTOCOLS
from .store import Store
from .verdicts import Verdict, verdicts_of
from .worker import run_job


class Watcher:
    """Is told how a run is going."""

    def start(self, left: list[Job]) -> None:
        pass

    def finished(self, job: Job) -> None:
        pass

    def decided(self, verdicts: list[Verdict]) -> None:
        pass


def run_plan(
    plan: Plan,
    store: Store,
    *,
    jobs: int = 1,
    dask: str | None = None,
    earlier: Store | None = None,
    resume: bool = False,
    watcher: Watcher | None = None,
    then: Callable[[], None] = lambda: None,
) -> list[tuple[Job, str]]:
    """Return the jobs that failed, with their errors. `then` runs before the folder is freed.

    Finished jobs, here or in `earlier`, are kept. Those of a user's players need `resume`.
    """
    if earlier is not None:
        earlier.check_versions()
    failures: list[tuple[Job, str]] = []
    with contextlib.ExitStack() as stack:
        client = None if dask is None else stack.enter_context(connect_to_dask(dask))
        stack.enter_context(store.claimed(plan, resume))
        left = []
        for job in plan.jobs:
            if not store.has_finished(job.name):
                reusable = resume or not job.from_user
                if reusable and earlier is not None and (same := earlier.outcome(job.name)):
                    store.save(job.name, same)
                else:
                    store.forget(job.name)
                    left.append(job)
        # Protocol by protocol, so that verdicts come early.
        left.sort(key=lambda job: (list(PROTOCOLS).index(job.protocol), job.seed, -job.seconds))
        waiting, watcher = {job.name for job in left}, watcher or Watcher()
        questions = sum(len(table.questions) for table in plan.tables)
        watcher.start(left)

        if client is None:
            # Workers that are on different games do not compile the same code at once.
            outcomes = run_tasks(
                run_job, left, jobs, lambda job: job.task.name, lambda job: job.runs_alone
            )
        else:
            outcomes = run_on_dask(left, client)
        for job, outcome in stack.enter_context(contextlib.closing(outcomes)):
            if isinstance(outcome, Failure):
                failures.append((job, outcome))
            else:
                store.save(job.name, outcome)
            waiting.remove(job.name)
            watcher.finished(job)
            table = next(table for table in plan.tables if job.name in table.jobs)
            if waiting.isdisjoint(table.jobs):
                watcher.decided(verdicts_of(store.leaderboard(table), questions))
        then()
    return failures

"""Running what is left of a plan."""

import contextlib
from collections.abc import Callable

from gym_matrixgames.support.processes import Failure, run_tasks

from .cluster import connect_to_dask, run_on_dask
from .job import Job
from .plan import Plan
from .protocols import PROTOCOLS, run_job
from .store import Store
from .verdicts import Verdict, verdicts_of


def run_plan(
    plan: Plan,
    store: Store,
    *,
    processes: int = 1,
    dask: str | None = None,
    earlier: Store | None = None,
    resume: bool = False,
    show_progress: Callable[[int, int], None],
    show_verdicts: Callable[[list[Verdict]], None],
    write_report: Callable[[], None],
) -> list[tuple[Job, str]]:
    """Return the jobs that failed, with their errors. The folder is locked throughout.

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
        # Protocol by protocol, so that verdicts come early. Networks are slow, so they go first.
        order = list(PROTOCOLS)
        left.sort(key=lambda job: (order.index(job.protocol), job.seed, bool(job.agent.packed)))
        waiting = {job.name for job in left}
        questions = sum(len(table.questions) for table in plan.tables)

        if client is None:
            # Workers that are on different games do not compile the same code at once.
            outcomes = run_tasks(
                run_job, left, processes, lambda job: job.task.name, lambda job: job.runs_alone
            )
        else:
            outcomes = run_on_dask(left, client)
        for job, outcome in stack.enter_context(contextlib.closing(outcomes)):
            if isinstance(outcome, Failure):
                failures.append((job, outcome))
            else:
                store.save(job.name, outcome)
            waiting.remove(job.name)
            show_progress(len(left) - len(waiting), len(left))
            table = next(table for table in plan.tables if job.name in table.jobs)
            if waiting.isdisjoint(table.jobs):
                show_verdicts(verdicts_of(store.leaderboard(table), questions))
        write_report()
    return failures

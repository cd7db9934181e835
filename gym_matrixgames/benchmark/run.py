"""Running what is left of a plan."""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from gym_matrixgames.support.processes import Failure, run_tasks

from .cluster import run_on_dask
from .job import Job
from .plan import Plan
from .protocols import PROTOCOLS, run_job
from .store import Store
from .verdicts import Verdict, verdicts_of

if TYPE_CHECKING:
    from distributed import Client


def run_jobs(
    plan: Plan,
    left: list[Job],
    store: Store,
    show_progress: Callable[[int, int], None],
    processes: int,
    client: "Client | None",
    show_verdicts: Callable[[list[Verdict]], None],
) -> list[tuple[Job, str]]:
    """Run the jobs in `left` and store their results. Return those that failed, with the errors."""
    failures: list[tuple[Job, str]] = []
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
    with contextlib.closing(outcomes):
        for job, outcome in outcomes:
            if isinstance(outcome, Failure):
                failures.append((job, outcome))
            else:
                store.save(job.name, outcome)
            waiting.remove(job.name)
            show_progress(len(left) - len(waiting), len(left))
            table = next(table for table in plan.tables if job.name in table.jobs)
            if waiting.isdisjoint(table.jobs):
                show_verdicts(verdicts_of(store.leaderboard(table), questions))
    return failures

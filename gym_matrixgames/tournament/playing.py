"""Refereeing each pair of players. A faulty player is left out, and the others play on."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from gym_matrixgames.benchmark.job import Job, Packed
from gym_matrixgames.benchmark.protocols import run_job
from gym_matrixgames.benchmark.records import Outcome
from gym_matrixgames.support.files import file_digests
from gym_matrixgames.support.processes import Failure, run_tasks

from .host import Conditions, Recipe
from .remote import Fault, PlayerProcess, remote_player, started

if TYPE_CHECKING:  # These load pandas, which would double the time that a worker takes to start.
    from gym_matrixgames.benchmark.plan import Plan
    from gym_matrixgames.benchmark.store import Store


class Pairing(NamedTuple):
    """All the jobs between two players."""

    number: int
    names: tuple[str, str]
    jobs: list[Job]
    recipes: dict[str, Recipe]


class Played(NamedTuple):
    outcomes: list[Outcome]
    files: dict[str, list[str]]
    """Those that each user's player has read."""


def play_tournament(
    plan: Plan,
    jobs: list[Job],
    store: Store,
    show_progress: Callable[[int, int], None],
    recipes: dict[str, Recipe],
    processes: int,
    conditions: Conditions,
) -> list[tuple[Job, str]]:
    """Play `jobs`, and add to the table's `left_out`. Return the failures that have no culprit."""
    (table,) = plan.tables
    pairings = _pairings(jobs, recipes)
    faults: dict[int, tuple[str, str]] = {}

    def out_before(end: int) -> dict[str, str]:
        """Who would be out if the pairings were played one by one, whatever the workers' pace."""
        out: dict[str, str] = {}
        for number, (name, reason) in sorted(faults.items()):
            if number < end and out.keys().isdisjoint(pairings[number].names):
                out[name] = reason
        return out

    def is_wanted(pairing: Pairing) -> bool:
        return out_before(pairing.number).keys().isdisjoint(pairing.names)

    waiting, failures = dict(enumerate(pairings)), []
    while wanted := list(filter(is_wanted, waiting.values())):
        results = run_tasks(
            functools.partial(_referee, conditions), wanted, processes, wanted=is_wanted
        )
        with contextlib.closing(results):
            for pairing, found in results:
                del waiting[pairing.number]
                if isinstance(found, Failure):
                    failures += [(job, str(found)) for job in pairing.jobs]
                elif isinstance(found, Fault):
                    other = pairing.names[pairing.names[0] == found.name]
                    reason = f"{found.reason} It was playing {table.labels.get(other, other)}."
                    faults[pairing.number] = found.name, reason
                else:
                    _save(pairing, found, plan, store)
                show_progress(len(pairings) - sum(map(is_wanted, waiting.values())), len(pairings))
    table.left_out |= out_before(len(pairings))
    return failures


def _pairings(jobs: list[Job], recipes: dict[str, Recipe]) -> list[Pairing]:
    by_names: dict[tuple[str, str], list[Job]] = {}
    for job in jobs:
        first, second = sorted(each.spec for each in job.players)
        by_names.setdefault((first, second), []).append(job)
    return [
        Pairing(number, names, jobs, {name: recipes[name] for name in names if name in recipes})
        for number, (names, jobs) in enumerate(by_names.items())
    ]


def _save(pairing: Pairing, played: Played, plan: Plan, store: Store) -> None:
    for name, read in played.files.items():
        known = plan.tables[0].files[name]
        if new := [file for file in read if file not in known]:
            known |= file_digests(new)
            store.describe(plan, store.manifest())
    for job, outcome in zip(pairing.jobs, played.outcomes, strict=True):
        store.save(job.name, outcome)


def _referee(conditions: Conditions, pairing: Pairing) -> Played | Fault:
    """Play a pairing's jobs. A player that meets itself gets two processes."""
    with contextlib.ExitStack() as stack:
        processes = {
            side: stack.enter_context(started(pairing.recipes[name], conditions))
            for side, name in enumerate(pairing.names)
            if name in pairing.recipes
        }
        try:
            outcomes = [
                run_job(_with_remote_players(job, pairing, processes)) for job in pairing.jobs
            ]
            files = {
                each.recipe.name: [str(path) for path, was_read in each.files().items() if was_read]
                for each in processes.values()
            }
        except Fault as fault:
            return fault
    return Played(outcomes, files)


def _with_remote_players(job: Job, pairing: Pairing, processes: dict[int, PlayerProcess]) -> Job:
    players = job.players
    sides = (0, 1) if job.agent.spec == pairing.names[0] else (1, 0)
    for seat, side in enumerate(sides):
        if side in processes:
            remote = remote_player(processes[side], job.task.kind)
            players[seat] = Packed(players[seat].spec, False, False, b"", remote)
    return replace(job, agent=replace(job.agent, packed=players[0]), opponents=(players[1],))

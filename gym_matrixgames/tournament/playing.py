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
from .remote import Fault, PlayerProcess, ProcessPool, process_pool, remote_player

if TYPE_CHECKING:  # These load pandas, which would double the time that a worker takes to start.
    from gym_matrixgames.benchmark.plan import Plan
    from gym_matrixgames.benchmark.store import Store


BLOCK = 3
"""How many players meet each opponent in turn. Their processes then serve many pairs."""


class Pairing(NamedTuple):
    """All the jobs between two players."""

    number: int
    block: int
    names: tuple[str, str]
    jobs: list[Job]
    recipes: dict[str, Recipe]


class Played(NamedTuple):
    outcomes: list[Outcome]
    read: list[tuple[str, str]]
    """Each file that a user's player has read, after that player's name."""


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
    pairings = _pairings(list(table.agents), jobs, recipes)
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
    with process_pool(conditions, size=BLOCK + 2) as pool:
        play = functools.partial(_play, pool)  # Each worker gets a copy of the empty pool.
        while wanted := list(filter(is_wanted, waiting.values())):
            # Each worker stays with one block, whose processes it has started.
            results = run_tasks(play, wanted, processes, lambda each: each.block, wanted=is_wanted)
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
                    out = out_before(len(pairings)).keys()
                    left = sum(out.isdisjoint(each.names) for each in waiting.values())
                    show_progress(len(pairings) - left, len(pairings))
    table.left_out |= out_before(len(pairings))
    return failures


def _pairings(names: list[str], jobs: list[Job], recipes: dict[str, Recipe]) -> list[Pairing]:
    by_players: dict[tuple[int, int], list[Job]] = {}
    for job in jobs:
        first, second = sorted(names.index(each.spec) for each in job.players)
        by_players.setdefault((first, second), []).append(job)
    pairings: list[Pairing] = []
    for first, second in sorted(by_players, key=lambda pair: (pair[0] // BLOCK, pair[1], pair[0])):
        pair = names[first], names[second]
        own = {name: recipes[name] for name in pair if name in recipes}
        pairings.append(
            Pairing(len(pairings), first // BLOCK, pair, by_players[first, second], own)
        )
    return pairings


def _save(pairing: Pairing, played: Played, plan: Plan, store: Store) -> None:
    (table,) = plan.tables
    if new := [(name, file) for name, file in played.read if file not in table.files[name]]:
        for name, file in new:
            table.files[name] |= file_digests([file])
        store.write_manifest(plan, store.manifest())
    for job, outcome in zip(pairing.jobs, played.outcomes, strict=True):
        store.save(job.name, outcome)


def _play(pool: ProcessPool, pairing: Pairing) -> Played | Fault:
    is_twin = pairing.names[0] == pairing.names[1]
    processes = {
        side: pool.get(pairing.recipes[name], twin=is_twin and side == 1)
        for side, name in enumerate(pairing.names)
        if name in pairing.recipes
    }
    try:
        outcomes = [run_job(_with_remote_players(job, pairing, processes)) for job in pairing.jobs]
        read = [
            (each.recipe.name, str(path))
            for each in processes.values()
            for path, was_read in each.files().items()
            if was_read
        ]
    except Exception as error:
        pool.close()  # A process may be dead, or in the middle of a match.
        if isinstance(error, Fault):
            return error
        raise
    return Played(outcomes, read)


def _with_remote_players(job: Job, pairing: Pairing, processes: dict[int, PlayerProcess]) -> Job:
    players = job.players
    sides = (0, 1) if job.agent.spec == pairing.names[0] else (1, 0)
    for seat, side in enumerate(sides):
        if side in processes:
            remote = remote_player(processes[side], job.task.kind)
            players[seat] = Packed(players[seat].spec, False, False, b"", remote)
    return replace(job, agent=replace(job.agent, packed=players[0]), opponents=(players[1],))

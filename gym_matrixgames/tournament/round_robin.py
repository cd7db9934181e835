"""A round robin, from which a faulty player is left out while the others play on."""

from __future__ import annotations

import functools
import itertools
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import mode
from typing import TYPE_CHECKING, Any

from gym_matrixgames.benchmark import lineups
from gym_matrixgames.benchmark.experiment import Experiment, make_experiment
from gym_matrixgames.benchmark.job import Agent, Job, Packed, TableSettings
from gym_matrixgames.benchmark.learners import LEARNERS, make_agent
from gym_matrixgames.benchmark.protocols import run_job
from gym_matrixgames.benchmark.records import Budget, Ceiling, Column, Outcome, TablePlan
from gym_matrixgames.benchmark.tasks import Task, make_task
from gym_matrixgames.engine.inspecting import all_players_in, is_built_in
from gym_matrixgames.games.loading import GameLike, sizes_for
from gym_matrixgames.players.checking import check_repeatable, missing_method
from gym_matrixgames.players.user_files import check_exists, is_reference
from gym_matrixgames.support import specs
from gym_matrixgames.support.limits import check_fits
from gym_matrixgames.support.types import File
from gym_matrixgames_agents.player import AnyPlayer

from .submissions import Submission, with_submissions
from .supervision import SUPERVISED, Fault, run_supervised, timed

if TYPE_CHECKING:  # These load pandas, which would double the time that a worker takes to start.
    from gym_matrixgames.benchmark.plan import Plan
    from gym_matrixgames.benchmark.store import Store

SIZES = {"rounds": 200, "matches": 200, "games": 1000, "runs": 10}
CLASS_SIZES = SIZES | {"matches": 5, "runs": 1}
"""With a folder of submissions: there are hundreds of pairs, and they play as plain Python."""
Pairing = list[Job]
"""All the jobs between two players. They share a process."""


@dataclass
class Entrant:
    agent: Agent
    task: Task
    column: Column
    note: str = ""


def plan_tournament(
    players: Sequence[object] | Mapping[str, object] | File,
    sizes: dict[str, int | None],
    settings: dict[str, Any],
    processes: int,
    time_limit: float,
) -> Plan:
    """Users' code is loaded and tried out in other processes, and never runs in this one."""
    settings = settings | {"protocols": "tournament", "agents": with_submissions(players)}
    experiment = make_experiment(settings | {"rounds": sizes["rounds"] or SIZES["rounds"]})
    if len(experiment.agents) < 2 or len(experiment.games) > 1:
        raise ValueError(
            "A tournament needs one game, and two different players or more, as in: mb1 mb2."
        )
    tasks = [_task(experiment, name) for name in experiment.games or lineups.GAMES]
    sources = {name: _source(experiment, name) for name in experiment.agents}
    has_submissions = any(isinstance(source, Submission) for source in sources.values())
    defaults = CLASS_SIZES if has_submissions else SIZES
    entrants = {}
    for name, source in sources.items():
        if isinstance(source, Agent) and not _is_risky(source):
            entrants[name] = _admit(source, tasks)
            tasks = [entrants[name].task]
    if len(tasks) == 1:
        sizes_for(tasks[0].game, defaults, **sizes)  # A wrong flag is reported before any trial.

    risky, left_out = [item for item in sources.items() if item[0] not in entrants], {}
    trial = functools.partial(_try_out, tasks)
    for (name, _), found in run_supervised(trial, risky, processes, time_limit, lambda _: True):
        if isinstance(found, Fault):
            left_out[name] = found.reason
        else:
            entrants[name] = found
    kinds = [entrants[name].task.kind for name in sources if name in entrants]
    task = next(each for each in tasks if not kinds or each.kind == mode(kinds))
    for name, entrant in entrants.items():
        if entrant.task.kind != task.kind:
            left_out[name] = f"It does not play {task.name}, as most of the others do."
    left_out = {name: left_out[name] for name in sources if name in left_out}
    if len(sources) - len(left_out) < 2:
        reasons = "".join(f"\n{name}: {reason}" for name, reason in left_out.items())
        raise ValueError(f"Fewer than two players can play.{reasons}")

    for name in sources:
        if name not in left_out and entrants[name].note:
            warnings.warn(f"{name}: {entrants[name].note}", stacklevel=3)

    length, repeats = sizes_for(task.game, defaults, **sizes)
    check_fits(200 * repeats, f"Scoring {repeats:,} matches", "Ask for fewer.")
    experiment = replace(experiment, opponents=experiment.agents, rounds=length, matches=repeats)
    everyone = [entrants.get(name) or _absent(name, task) for name in sources]
    return _plan(experiment, task, everyone, left_out)


def _task(experiment: Experiment, name: str) -> Task:
    game: GameLike = experiment.objects.get(("games", name), name)
    return make_task(name, game, experiment.rounds, lineups.HISTORY, dict(experiment.reading))


def _source(experiment: Experiment, name: str) -> Agent | Submission | None:
    """None for a spec that names a user's file or module."""
    given = experiment.objects.get(("agents", name))
    if isinstance(given, Submission):
        return given
    if given is None and is_reference(reference := specs.parse(name).name):
        check_exists(reference)
        return None
    return _playable(make_agent(name, given))


def _playable(agent: Agent) -> Agent:
    if agent.packed is None or not isinstance(agent.packed.original, AnyPlayer):
        raise ValueError(
            f"{agent.spec} must be trained before it can play. Name a saved one instead: "
            "policy('file.zip')."
        )
    return agent


def _is_risky(agent: Agent) -> bool:
    assert agent.packed is not None
    ours = all(is_built_in(type(part)) for part in all_players_in(agent.packed.original))
    return agent.packed.holds_code or not ours


def _task_of(agent: Agent, tasks: list[Task]) -> Task:
    player = agent.unpack()
    task = next((each for each in tasks if isinstance(player, each.player_class)), tasks[0])
    if not isinstance(player, task.player_class):
        raise ValueError(f"{agent.spec} cannot play {task.name}, which is another kind of game.")
    return task


def _admit(agent: Agent, tasks: list[Task]) -> Entrant:
    task = _task_of(agent, tasks)
    try:
        task.check(agent.unpack(), 1)
        agent = agent.learner.prepare(agent, task, TableSettings("online", Budget(), (), None))
    except ValueError as error:
        raise ValueError(f"{agent.spec} on {task.name}: {error}") from error
    return Entrant(agent, task, task.column(agent.unpack(), agent.spec, ""))


def _try_out(tasks: list[Task], entry: tuple[str, Agent | Submission | None]) -> Entrant:
    name, source = entry
    if not isinstance(source, Agent):
        source = _playable(timed(0, 0, source.load if source else make_agent, name))
    assert source.packed is not None
    task, packed = timed(0, 0, _task_of, source, tasks), replace(source.packed, holds_code=True)
    for seat in (0, 1):
        stand_in, rules = SUPERVISED[task.kind](packed.pickled, 0), task.simulate_options(seat)
        check_repeatable(stand_in, rules)
    return replace(
        timed(0, 0, _admit, replace(source, packed=packed), [task]),
        note=missing_method(source.unpack()),
    )


def _absent(name: str, task: Task) -> Entrant:
    """It keeps its jobs in the plan, so that the folder takes the run after it is mended."""
    agent = Agent(name, LEARNERS["handwritten"], Packed(name, True, True, b""))
    return Entrant(agent, task, Column(name, Ceiling(None, False, "none")))


def _plan(
    experiment: Experiment, task: Task, entrants: list[Entrant], left_out: dict[str, str]
) -> Plan:
    from gym_matrixgames.benchmark.plan import Plan

    budget = task.tournament_budget(experiment.matches, experiment.rounds)
    agents, labels = [entrant.agent for entrant in entrants], dict(experiment.labels)
    seeds = list(range(experiment.seeds))
    jobs = [
        Job(task, "tournament", agent, budget, seed, experiment.seed, (opponent.packed,))
        for agent, seed, opponent in itertools.product(agents, seeds, agents)
        if opponent.packed
    ]
    table = TablePlan(
        game=task.name,
        kind=task.kind,
        protocol="tournament",
        value=task.value,
        span=task.span,
        budget=budget,
        seeds=seeds,
        agents={agent.spec: {} for agent in agents},
        labels=labels,
        population=[],
        opponents={
            agent.spec: replace(
                each.column, label=labels.get(agent.spec, agent.spec), in_means=True
            )
            for agent, each in zip(agents, entrants, strict=True)
        },
        jobs=[job.name for job in jobs],
        questions=[],
        left_out=left_out,
    )
    return Plan(experiment, [table], jobs)


def play_tournament(
    plan: Plan,
    jobs: list[Job],
    store: Store,
    show_progress: Callable[[int, int], None],
    processes: int,
    time_limit: float,
) -> list[tuple[Job, str]]:
    """Play `jobs`, and add to the table's `left_out`. Return the failures that have no culprit."""
    (table,) = plan.tables
    by_players: dict[frozenset[str], Pairing] = {}
    for job in jobs:
        by_players.setdefault(frozenset(each.spec for each in job.players), []).append(job)
    pairs = [pair for pair in by_players if pair.isdisjoint(table.left_out)]
    faults: dict[int, tuple[str, str]] = {}

    def out_before(end: int) -> dict[str, str]:
        """As if the pairings had been played one by one, whatever the workers' pace."""
        out: dict[str, str] = {}
        for number, (name, reason) in sorted(faults.items()):
            if number < end and pairs[number].isdisjoint(out):
                out[name] = reason
        return out

    def is_wanted(numbered: tuple[int, Pairing]) -> bool:
        return pairs[numbered[0]].isdisjoint(out_before(numbered[0]))

    waiting, failures = dict(enumerate(map(by_players.__getitem__, pairs))), []
    while wanted := list(filter(is_wanted, waiting.items())):
        for (number, pairing), found in run_supervised(
            _play, wanted, processes, time_limit, lambda each: each[1][0].runs_alone, is_wanted
        ):
            del waiting[number]
            if not isinstance(found, Fault):
                for job, outcome in zip(pairing, found, strict=True):
                    store.save(job.name, outcome)
            elif found.side is None:
                failures += [(job, found.reason) for job in pairing]
            else:
                names = sorted(pairs[number])
                other = table.labels.get(names[-1 - found.side], names[-1 - found.side])
                faults[number] = names[found.side], f"{found.reason} It was playing {other}."
            show_progress(len(pairs) - sum(map(is_wanted, waiting.items())), len(pairs))
    table.left_out |= out_before(len(pairs))
    return failures


def _play(numbered: tuple[int, Pairing]) -> list[Outcome]:
    _, jobs = numbered
    names, kind = sorted({each.spec for each in jobs[0].players}), jobs[0].task.kind

    def supervised(packed: Packed) -> Packed:
        if not packed.holds_code:
            return packed
        stand_in = SUPERVISED[kind](packed.pickled, names.index(packed.spec))
        return Packed(packed.spec, False, False, b"", stand_in)

    outcomes = []
    for job in jobs:
        agent, opponent = map(supervised, job.players)
        outcomes.append(
            run_job(replace(job, agent=replace(job.agent, packed=agent), opponents=(opponent,)))
        )
    return outcomes

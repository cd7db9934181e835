"""From a tournament's players to its jobs. Each user's player is first tried out by itself."""

from __future__ import annotations

import functools
import itertools
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import mode
from typing import TYPE_CHECKING, Any, NamedTuple

from gym_matrixgames.benchmark import lineups
from gym_matrixgames.benchmark.experiment import Experiment, make_experiment
from gym_matrixgames.benchmark.job import Agent, Job, Packed, TableSettings, own_code
from gym_matrixgames.benchmark.learners import agent_that_plays
from gym_matrixgames.benchmark.records import Budget, Column, TablePlan
from gym_matrixgames.benchmark.tasks import Task, make_task
from gym_matrixgames.engine.inspecting import all_players_in, is_repeatable, refuse_mind_readers
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.games.loading import GameLike, sizes_for
from gym_matrixgames.players.checking import missing_method, repeats
from gym_matrixgames.support.errors import describe_error
from gym_matrixgames.support.files import digest_of, file_digests
from gym_matrixgames.support.processes import Failure, run_tasks
from gym_matrixgames.support.types import File
from gym_matrixgames_agents import StonePlayer
from gym_matrixgames_agents.player import AnyPlayer

from .entries import Submission, source_of, with_submissions
from .host import Conditions, Recipe
from .remote import Fault, PlayerProcess, process_pool, remote_player
from .submissions import files_of

if TYPE_CHECKING:  # This loads pandas, which would double the time that a worker takes to start.
    from gym_matrixgames.benchmark.plan import Plan

SIZES = {"rounds": 200, "matches": 200, "games": 1000, "runs": 10}
CLASS_SIZES = SIZES | {"matches": 5, "runs": 1}
"""The default sizes with a folder of submissions, whose hundreds of pairs play as plain Python."""
DOES_NOT_REPEAT = "It does not repeat from the seed, so another run would give other scores."
ITSELF = "(the player)"
"""Stands among a player's files for what it is built from."""


@dataclass
class Entrant:
    """A player that has passed its checks, with the game that it plays."""

    agent: Agent
    task: Task
    column: Column
    files: dict[str, str] = field(default_factory=dict)
    """The digest of each file that its play rests on."""
    note: str = ""


class _Entries:
    """Sorts a tournament's players into entrants, and those that are left out with a reason."""

    def __init__(self, tasks: list[Task], sources: dict[str, Agent | Recipe | Submission]) -> None:
        """Admit the built-in players, and find how to build each of the others."""
        self.tasks, self.names = tasks, list(sources)
        self.entrants: dict[str, Entrant] = {}
        self.recipes: dict[str, Recipe] = {}
        self.left_out: dict[str, str] = {}
        for name, source in sources.items():
            if isinstance(source, Agent):
                self.entrants[name] = _admit(source, self.tasks)
                self.tasks = [self.entrants[name].task]
            elif isinstance(source, Recipe):
                self.recipes[name] = source
            else:
                try:
                    self.recipes[name] = source.recipe(name)
                except (ValueError, SyntaxError) as error:
                    self.left_out[name] = describe_error(error)

    def try_out(
        self, submissions: dict[str, Submission], conditions: Conditions, processes: int
    ) -> None:
        """Admit each user's player that gets through its trial."""
        trials = [(recipe, submissions.get(name)) for name, recipe in self.recipes.items()]
        run_trial = functools.partial(_try_out, self.tasks, conditions)
        for (recipe, _), found in run_tasks(run_trial, trials, processes):
            if isinstance(found, Failure):
                self.left_out[recipe.name] = str(found)
            else:
                self.entrants[recipe.name] = found

    def choose_task(self) -> Task:
        """Return the game that most entrants play, and leave out the rest."""
        kinds = [self.entrants[name].task.kind for name in self.names if name in self.entrants]
        task = next(each for each in self.tasks if not kinds or each.kind == mode(kinds))
        for name, entrant in self.entrants.items():
            if entrant.task.kind != task.kind:
                self.left_out[name] = f"It does not play {task.name}, as most of the others do."
        return task


def plan_tournament(
    players: Sequence[object] | Mapping[str, object] | File,
    sizes: dict[str, int | None],
    settings: dict[str, Any],
    processes: int,
    conditions: Conditions,
) -> tuple[Plan, dict[str, Recipe]]:
    """Return the plan, and how to build each player that needs a process of its own."""
    from gym_matrixgames.benchmark.plan import Plan, check_scores_fit

    settings = settings | {"protocols": "tournament", "agents": with_submissions(players)}
    experiment = make_experiment(settings | {"rounds": sizes["rounds"] or SIZES["rounds"]})
    if len(experiment.agents) < 2 or len(experiment.games) > 1:
        raise ValueError(
            "A tournament needs one game, and two different players or more, as in: mb1 mb2."
        )
    tasks = [_task(experiment, name) for name in experiment.games or lineups.GAMES]
    sources = {n: source_of(n, experiment.objects.get(("agents", n))) for n in experiment.agents}
    submissions = {name: each for name, each in sources.items() if isinstance(each, Submission)}
    defaults = CLASS_SIZES if submissions else SIZES
    entries = _Entries(tasks, sources)
    if len(entries.tasks) == 1:  # A wrong flag is reported before any trial.
        sizes_for(entries.tasks[0].game, defaults, **sizes)
    entries.try_out(submissions, conditions, processes)
    task = entries.choose_task()
    entrants, recipes, left_out = entries.entrants, entries.recipes, entries.left_out

    # A data file, helper or log that some player opens is no submission.
    in_use = {file for entrant in entrants.values() for file in entrant.files}
    helpers = [n for n, each in submissions.items() if str(each.path.absolute()) in in_use]
    names = [name for name in sources if name in recipes or name not in helpers]
    left_out = {name: left_out[name] for name in names if name in left_out}
    if len(names) - len(left_out) < 2:
        reasons = "".join(f"\n{name}: {reason}" for name, reason in left_out.items())
        raise ValueError(f"Fewer than two players can play.{reasons}")

    length, count = sizes_for(task.game, defaults, **sizes)
    check_scores_fit(count)
    experiment = replace(
        experiment, agents=tuple(names), opponents=tuple(names), rounds=length, matches=count
    )
    playing = {name: entrants[name] for name in names if name not in left_out}
    table, jobs = _table_and_jobs(experiment, task, playing, left_out)
    # A late submission must not change the name of the results folder.
    named = (submissions[name].path.parent if name in submissions else name for name in sources)
    plan = Plan(experiment, [table], jobs, key_of(table.setup, *dict.fromkeys(named)))
    for name, note in plan.tables[0].notes.items():
        warnings.warn(f"{name}: {note}", stacklevel=3)
    return plan, recipes


def _task(experiment: Experiment, name: str) -> Task:
    game: GameLike = experiment.objects.get(("games", name), name)
    return make_task(name, game, experiment.rounds, lineups.HISTORY, dict(experiment.reading))


def _kind_of_game(player: AnyPlayer) -> str:
    return "stones" if isinstance(player, StonePlayer) else "matrix"


def _task_of(name: str, kind: str, tasks: list[Task]) -> Task:
    for task in tasks:
        if task.kind == kind:
            return task
    raise ValueError(f"{name} cannot play {tasks[0].name}, which is another kind of game.")


def _admit(agent: Agent, tasks: list[Task]) -> Entrant:
    """Check a player that the referee will play itself."""
    assert agent.packed is not None
    player = agent.unpack()
    task = _task_of(agent.spec, _kind_of_game(player), tasks)
    files = {ITSELF: digest_of(agent.packed.pickled)} if agent.packed.from_user else {}
    try:
        task.check(player, 1)
        agent = agent.learner.prepare(agent, task, TableSettings("online", Budget(), (), 0))
    except ValueError as error:
        raise ValueError(f"{agent.spec} on {task.name}: {error}") from error
    return Entrant(agent, task, task.column(player, agent.spec), files)


class Description(NamedTuple):
    """What a user's player says of itself."""

    agent: Agent
    kind: str
    stationary: bool
    repeatable: bool
    missing_method: str


def describe(player: AnyPlayer) -> Description:
    """Look at a player, in its own process."""
    refuse_mind_readers(all_players_in(player))
    stationary = isinstance(player, StonePlayer) and bool(player.stationary)
    facts = _kind_of_game(player), stationary, is_repeatable(player), missing_method(player)
    return Description(agent_that_plays(player), *facts)


def _try_out(
    tasks: list[Task], conditions: Conditions, trial: tuple[Recipe, Submission | None]
) -> Entrant | Failure:
    """Play a few matches in both seats, to find its faults, and whether it repeats."""
    recipe, submission = trial
    try:
        with process_pool(conditions) as pool:
            process = pool.get(recipe)
            about = process.examine(describe)
            task = _task_of(recipe.name, about.kind, tasks)
            player = remote_player(process, about.kind)
            if isinstance(player, StonePlayer):
                player.stationary = about.stationary
            repeated = [repeats(player, task.simulate_options(seat)) for seat in (0, 1)]
            column = task.column(player, recipe.name)
            files = _files(process, submission)
    except Fault as fault:
        return Failure(fault.reason)
    notes = about.missing_method, "" if about.repeatable and all(repeated) else DOES_NOT_REPEAT
    packed = Packed(recipe.name, from_user=True, holds_code=True, pickled=b"")
    agent = replace(about.agent, spec=recipe.name, packed=packed)
    return Entrant(agent, task, column, files, " ".join(filter(None, notes)))


def _files(process: PlayerProcess, submission: Submission | None) -> dict[str, str]:
    """What was handed in and what it has opened. A file that it only writes needs no digest."""
    handed_in = files_of(submission.path.absolute()) if submission else []
    was_read = dict.fromkeys(handed_in, True) | process.files()
    files = dict.fromkeys(map(str, was_read), "a log")
    files |= file_digests(str(path) for path in was_read if was_read[path])
    return files | {ITSELF: digest_of(process.recipe.build)}


def _table_and_jobs(
    experiment: Experiment, task: Task, playing: dict[str, Entrant], left_out: dict[str, str]
) -> tuple[TablePlan, list[Job]]:
    budget = task.tournament_budget(experiment.matches, experiment.rounds)
    labels, seeds = dict(experiment.labels), list(range(experiment.seeds))
    agents = [each.agent for each in playing.values()]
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
        agents={name: {} for name in playing},
        labels=labels,
        population=[],
        opponents={
            name: replace(each.column, label=labels.get(name, name), in_means=True)
            for name, each in playing.items()
        },
        jobs=[job.name for job in jobs],
        questions=[],
        left_out=left_out,
        notes={name: each.note for name, each in playing.items() if each.note},
        files={name: each.files for name, each in playing.items() if each.files},
        setup=key_of(task.name, task.fingerprint, budget, seeds, experiment.seed, own_code()),
    )
    return table, jobs

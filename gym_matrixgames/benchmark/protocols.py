"""How agents are trained and scored. To add a protocol, write its `run`, and enter it below."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gym_matrixgames.engine.clock import cpu_clock

from . import lineups
from .curve import Curve, checkpoints_of
from .experiment import Experiment
from .exploiter import against_mind_reader, exploiter_columns, train_then_exploit
from .job import Agent, Job, TrainingSetup
from .matrix_task import MatrixTask
from .ready import ready_for
from .records import MANY_OPPONENTS, PAYOFF, SAMPLED, Budget, Column, Outcome, Point, Score
from .tasks import Task

CROSS_PLAY_MATCHES = 32
ONLINE_POINTS = 10


def source_opponents(task: Task) -> dict[str, tuple[str, ...]]:
    return dict.fromkeys(task.source_opponents(), ())


@dataclass(frozen=True)
class Protocol:
    """A way to train and score agents: who plays whom, for how long, and how a job is run."""

    in_short: str
    about: str
    """The protocol's description in the report. `in_short` goes in brackets after its name."""
    run: Callable[[Job], Outcome]
    budget: Callable[[Task, Experiment], Budget]
    """How much each job trains and plays."""
    tuned_for: str
    """Whose tuned settings and champions it uses: "online", "specialist" or "generalist"."""
    split: Callable[[Job], list[Job]] = lambda job: [job]
    """The jobs that one agent and seed take, from a job with all the opponents."""
    seeds: tuple[int, int, int] = (5, 5, 10)
    """The default seed counts: for a matrix game, for the stone game, and in the full preset."""
    standard_in: tuple[str, ...] = ()
    """The presets of the benchmark that run it without being asked."""
    kinds: tuple[str, ...] = ("matrix", "stones")
    """The kinds of game that it is for."""
    task_for: Callable[[Task], Task] = lambda task: task
    """What it plays, if that is not the game as it was given."""
    more_games: tuple[str, ...] = ()
    """The games that the full preset adds."""
    extra: str = ""
    """The extra of this package that it cannot run without."""
    agents: Callable[[Task], tuple[str, ...]] = lambda task: ()
    """Its standard agents, if they are not those of the game's line-up."""
    admits: Callable[[Agent, Task], bool] = lambda agent, task: True
    opponents: Callable[[Task], dict[str, tuple[str, ...]]] = source_opponents
    """Its standard opponents, with their groups. With none, it takes none from the user."""
    population: Callable[[Task], dict[str, float]] = lambda task: {}
    """Its standard training opponents, with their weights. With none, it takes none either."""
    own_columns: Callable[[Task], dict[str, Column]] = lambda task: {}
    """The columns for opponents that `run` makes itself."""
    limits: str = ""
    """What it leaves out, for error messages."""


def run_job(job: Job) -> Outcome:
    """Train and score one agent on one seed, in the calling process."""
    with ready_for(job):
        return PROTOCOLS[job.protocol].run(job)


def train_then_score(job: Job, curve_halvings: int, with_worst_case: bool = False) -> Outcome:
    """Train the agent, and score it in each of its modes against each opponent."""
    result, checkpoints = job.empty_result(), checkpoints_of(job, curve_halvings)
    tuned = job.task.lineup.tuned[PROTOCOLS[job.protocol].tuned_for]
    curve = Curve(job, checkpoints, tuned.deep_mode)
    setup = replace(job.training_setup(), checkpoints=tuple(checkpoints), watch=curve.watch)
    trained = job.agent.learner.train(job.agent, setup)
    if job.agent.learner.trains:
        result.training_steps = trained.steps
    result.training_seconds = curve.seconds()
    result.idle = [] if trained.updated else [each.spec for each in job.opponents]

    for mode, player in trained.players.items():
        for opponent in job.opponents:
            began = cpu_clock()
            metrics = job.measure(player, opponent, job.budget.scored)
            result.scores.append(Score(opponent.spec, mode, metrics, cpu_clock() - began))
        if with_worst_case and isinstance(job.task, MatrixTask):
            result.worst_case[mode] = against_mind_reader(job, player)[PAYOFF.name]
    for other in job.cross_play:
        metrics = job.measure(trained.players[SAMPLED], other, CROSS_PLAY_MATCHES)
        result.cross_play[other.spec] = metrics[job.task.metrics[0].name]
    if job.agent.learner.trains:
        curve.finish(result, trained)
    return Outcome(result, trained.policy)


def score_online(job: Job) -> Outcome:
    result, play = job.empty_result(), job.agent.learner.play_online
    assert play is not None
    for opponent in job.opponents:
        began, runs = cpu_clock(), []
        for match in range(job.budget.matches or 1):
            seed = job.seed_for("online", opponent.spec, match)
            name = job.run_name(opponent.spec)
            setup = TrainingSetup(job.task, opponent.unpack(), job.budget, seed, name)
            runs.append(play(job.agent, setup))
        means = {name: float(np.mean([r.metrics[name] for r in runs])) for name in runs[0].metrics}
        result.scores.append(Score(opponent.spec, SAMPLED, means, cpu_clock() - began))
        result.idle += [] if all(run.updated for run in runs) else [opponent.spec]

        rewards = np.mean([run.rewards for run in runs], axis=0)
        parts = np.array_split(rewards, min(ONLINE_POINTS, len(rewards)))
        ends = np.cumsum([len(part) for part in parts]).tolist()
        result.curves[opponent.spec] = list(map(Point, ends, (float(p.mean()) for p in parts)))
    return Outcome(result)


def score_pairing(job: Job) -> Outcome:
    """Score both sides of one pairing of a tournament. Nobody is trained first."""
    (opponent,), result, began = job.opponents, job.empty_result(), cpu_clock()
    seed = job.seed_for("score", opponent.spec)
    metrics = job.task.measure_both(job.agent.unpack(), opponent.unpack(), job.budget, seed)
    result.scores.append(Score(opponent.spec, SAMPLED, metrics, cpu_clock() - began))
    return Outcome(result)


def training_budget(steps: int, games: int) -> Callable[[Task, Experiment], Budget]:
    """Make a protocol's `budget`, which defaults to `steps`, or to `games` in the stone game."""
    return lambda task, experiment: task.training_budget(
        Budget(
            experiment.steps_budget or steps, experiment.train_games or games, experiment.matches
        )
    )


def online_budget(task: Task, experiment: Experiment) -> Budget:
    matches, games = experiment.online_matches, experiment.online_games
    repeats = 1 if matches else 50
    return task.online_budget(Budget(matches=matches or 1, games=games or 100, repeats=repeats))


def tournament_budget(task: Task, experiment: Experiment) -> Budget:
    raise ValueError("A tournament has a command of its own: matrixgames tournament.")


def one_training_per_opponent(job: Job) -> list[Job]:
    if not job.agent.learner.trains:
        return [job]
    has_cross_play = isinstance(job.task, MatrixTask) and len(job.opponents) <= MANY_OPPONENTS
    others = job.opponents if has_cross_play else ()
    return [
        replace(
            job,
            opponents=(own,),
            trained_on=(own,),
            cross_play=tuple(o for o in others if o is not own),
        )
        for own in job.opponents
    ]


# In the order of the reports.
PROTOCOLS = {
    "generalist": Protocol(
        in_short="opponents held out from training",
        about="One policy is trained on a population, and scored on other opponents.",
        run=functools.partial(train_then_score, curve_halvings=5, with_worst_case=True),
        budget=training_budget(steps=204_800, games=16_000),
        tuned_for="generalist",
        standard_in=("default", "full"),
        seeds=(8, 5, 8),  # Fewer could not rule out failures that would undo a network's lead.
        task_for=lambda task: task.in_matches(),
        more_games=lineups.MORE_GAMES,
        opponents=lambda task: task.lineup.held_out,
        population=lambda task: task.lineup.population,
    ),
    "specialist": Protocol(
        in_short="trained against each opponent",
        about="A policy is trained against each opponent, and scored on it. A row with no training "
        "steps starts every match from nothing.",
        run=functools.partial(train_then_score, curve_halvings=2),
        budget=training_budget(steps=51_200, games=4000),
        tuned_for="specialist",
        standard_in=("default", "full"),
        split=one_training_per_opponent,
    ),
    "online": Protocol(
        in_short="no training first",
        about="Everyone starts from nothing, and every round or game counts.",
        run=score_online,
        budget=online_budget,
        tuned_for="online",
        standard_in=("default", "full"),
        # One match is noisy, and more seeds narrow an interval faster than more matches would.
        seeds=(12, 12, 20),
        admits=lambda agent, task: agent.learner.plays_online(task),
        limits="online is for agents that start from nothing; q_table only in matrix games.",
    ),
    "exploiter": Protocol(
        in_short="an upper bound on the worst case",
        about="Each agent is frozen; a network is first trained as a generalist. Two opponents "
        "then try to lower its payoff: a fresh PPO that trains against it, and mind_reader, which "
        "sees its mixed strategy in each round. The score, under exploiter, is the lower of the "
        "two. It is an upper bound on the agent's true worst case, since a better exploiter may "
        "exist.",
        run=train_then_exploit,
        budget=training_budget(steps=204_800, games=0),
        tuned_for="generalist",
        standard_in=("full",),
        kinds=("matrix",),
        extra="sb3",
        agents=lambda task: task.lineup.exploited(),
        opponents=lambda task: {},
        population=lambda task: task.lineup.population,
        own_columns=exploiter_columns,
        limits="exploiter is only for matrix games.",
    ),
    "tournament": Protocol(
        in_short="a round robin",
        about="Every player meets every player, itself included, in both seats.",
        run=score_pairing,
        budget=tournament_budget,
        tuned_for="online",
    ),
}

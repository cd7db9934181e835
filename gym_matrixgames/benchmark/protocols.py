"""How agents are trained and scored. To add a protocol, write its `run`, and enter it below."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from gym_matrixgames.engine.clock import cpu_clock
from gym_matrixgames.engine.global_generators import seed_globals
from gym_matrixgames.players.checking import check_repeatable
from gym_matrixgames.support import pytorch
from gym_matrixgames_agents.player import AnyPlayer

from . import lineups
from .experiment import Experiment
from .exploiter import against_mind_reader, exploiter_columns, train_then_exploit
from .job import Agent, Job, Packed, Players, Trained, TrainingSetup
from .learners import LEARNERS, warm_up_sb3
from .matrix_task import MatrixTask
from .records import MANY_OPPONENTS, PAYOFF, SAMPLED, Budget, Column, Outcome, Point, Result, Score
from .tasks import Task

CURVE_MATCHES, CROSS_PLAY_MATCHES = 32, 32
ONLINE_POINTS = 10
LONG_TRAINING = 2**18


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


# SB3 draws from global generators, so two jobs in one process would disturb each other.
_ONE_AT_A_TIME = threading.Lock()
_CHECKED: set[object] = set()


def run_job(job: Job) -> Outcome:
    """Train and score one agent on one seed, in the calling process."""
    with ready_for(job):
        return PROTOCOLS[job.protocol].run(job)


@contextlib.contextmanager
def ready_for(job: Job) -> Iterator[None]:
    """Give the job this process to itself, with its libraries loaded and its players checked."""
    with _ONE_AT_A_TIME, pytorch.one_thread():
        agent = job.agent
        if job.runs_alone:
            seed_globals(job.seed_for("globals"))  # For a learner that calls `random`.
            cpu_clock.count_children()
        if agent.learner == LEARNERS["network"]:
            warm_up_sb3()
        elif agent.learner.trained_by_user and agent.packed and b"torch" in agent.packed.pickled:
            pytorch.warm_up()
        _check_users_player(agent.packed, job.task, 0)
        for opponent in (*job.trained_on, *job.opponents):
            _check_users_player(opponent, job.task, 1)
        yield


def _check_users_player(packed: Packed | None, task: Task, seat: int) -> None:
    if packed and packed.from_user and (key := (task.fingerprint, packed, seat)) not in _CHECKED:
        if isinstance(player := packed.unpack(), AnyPlayer):
            check_repeatable(player, task.simulate_options(seat))
        _CHECKED.add(key)


def train_then_score(job: Job, curve_halvings: int, with_worst_case: bool = False) -> Outcome:
    """Train the agent, and score it in each of its modes against each opponent.

    The learning curve has a point at 0, at half the budget, at a quarter, and so on.
    """
    result = job.empty_result()
    # A long training gets more points, so that its curve starts as early as the others.
    halvings = curve_halvings + (job.budget.train_steps // LONG_TRAINING).bit_length()
    curve = _Curve(
        job, halvings, job.task.lineup.tuned[PROTOCOLS[job.protocol].tuned_for].deep_mode
    )
    setup = replace(job.training_setup(), checkpoints=tuple(curve.checkpoints), watch=curve.watch)
    trained = job.agent.learner.train(job.agent, setup)
    if job.agent.learner.trains:
        result.training_steps = trained.steps
    result.training_seconds = curve.seconds()
    result.idle = [] if trained.updated else [each.spec for each in job.opponents]

    for mode, player in trained.players.items():
        for opponent in job.opponents:
            began = cpu_clock()
            metrics = _measure(job, player, opponent, job.budget.scored)
            result.scores.append(Score(opponent.spec, mode, metrics, cpu_clock() - began))
        if with_worst_case and isinstance(job.task, MatrixTask):
            result.worst_case[mode] = against_mind_reader(job, player)[PAYOFF.name]
    for other in job.cross_play:
        metrics = _measure(job, trained.players[SAMPLED], other, CROSS_PLAY_MATCHES)
        result.cross_play[other.spec] = metrics[job.task.metrics[0].name]
    if job.agent.learner.trains:
        curve.finish(result, trained)
    return Outcome(result, trained.policy)


def _measure(job: Job, player: AnyPlayer, opponent: Packed, most: int) -> dict[str, float]:
    count, seed = min(job.budget.scored, most), job.seed_for("score", opponent.spec)
    return job.task.measure(player, opponent.unpack(), count, seed)


class _Curve:
    """Records a learning curve, by scoring the agent on the first few of the scored matches."""

    def __init__(self, job: Job, curve_halvings: int, mode: str) -> None:
        self.job, self.mode, self.metric = job, mode, job.task.metrics[0].name
        self.checkpoints = sorted(
            {0, *(job.budget.training >> n for n in range(1, curve_halvings + 1))}
        )
        if len(job.opponents) > MANY_OPPONENTS:  # Each point would take longer than the training.
            self.checkpoints = []
        self.points: dict[str, list[Point]] = {each.spec: [] for each in job.opponents}
        self.began = cpu_clock()

    def seconds(self) -> float:
        """The CPU seconds spent on training so far."""
        return cpu_clock() - self.began

    def watch(self, done: int, players: Callable[[], Players]) -> None:
        if self.checkpoints and done >= self.checkpoints[0]:
            due = [checkpoint for checkpoint in self.checkpoints if checkpoint <= done]
            del self.checkpoints[: len(due)]
            before = self.seconds()
            now = players()  # Some learners train afresh for each point, which counts for it alone.
            seconds = self.seconds()
            player = now.get(self.mode, now[SAMPLED])
            for opponent in self.job.opponents:
                score = _measure(self.job, player, opponent, CURVE_MATCHES)[self.metric]
                self.points[opponent.spec] += [
                    Point(checkpoint, score, seconds) for checkpoint in due
                ]
            self.began = cpu_clock() - before

    def finish(self, result: Result, trained: Trained) -> None:
        """Complete the curves and put them in `result`. Each ends at the score in the table."""
        self.watch(self.job.budget.training, lambda: trained.players)  # It may have stopped early.
        result.curves = self.points
        result.curve_mode = self.mode if self.mode in trained.players else SAMPLED
        for score in result.scores:
            if score.mode == result.curve_mode:
                last = self.job.budget.training, score.metrics[self.metric], result.training_seconds
                self.points[score.opponent].append(Point(*last))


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

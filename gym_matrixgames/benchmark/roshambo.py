"""The three scores of Lanctot et al. (2023), for agents that the benchmark plans and trains."""

import contextlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.players.roshambo import THROWS
from gym_matrixgames.players.simulation import simulate
from gym_matrixgames.support.processes import Failure, run_tasks
from gym_matrixgames.support.statistics import ALPHA, Estimate, estimate
from gym_matrixgames.support.types import Floats

from .job import Job, Packed, Trained, pack
from .ready import ready_for
from .records import SAMPLED


class Scores(NamedTuple):
    population_return: Estimate
    exploitability: Estimate
    aggregate: Estimate
    worst_bot: str


def scores(totals: dict[str, Floats]) -> Scores:
    """An agent's population return, exploitability and aggregate score, and its worst bot.

    `totals` has its match totals against each bot. The bots are the whole population, so only
    matches vary.
    """
    mean_totals = np.mean(list(totals.values()), axis=0)

    def worst_loss(alpha: float) -> Estimate:
        # Intervals that hold for all the bots together also hold for their maximum.
        losses = [estimate(-won, alpha / len(totals)) for won in totals.values()]
        return Estimate(*map(float, np.clip(np.max(losses, axis=0), -THROWS, THROWS)))

    gain, loss = estimate(mean_totals, ALPHA / 2).within(-THROWS, THROWS), worst_loss(ALPHA / 2)
    aggregate = Estimate(gain.mean - loss.mean, gain.low - loss.high, gain.high - loss.low)
    worst_bot = min(totals, key=lambda bot: totals[bot].mean())
    return Scores(
        estimate(mean_totals).within(-THROWS, THROWS), worst_loss(ALPHA), aggregate, worst_bot
    )


def train(job: Job) -> Trained:
    with ready_for(job):
        return job.agent.learner.train(job.agent, job.training_setup())


def _totals(task: tuple[Packed, Packed, int, int]) -> Floats:
    agent, bot, matches, seed = task
    run = simulate(agent.unpack(), bot.unpack(), "rps", rounds=THROWS, matches=matches, seed=seed)
    return np.round(run.mean_payoffs * THROWS)


def play_the_bots(
    trained: Sequence[tuple[Job, Trained]], processes: int, progress: Callable[[int, int], None]
) -> dict[str, dict[str, Floats]]:
    """Each agent's total in every match against every bot, by their specs. A network samples."""
    tasks = []
    for job, result in trained:
        agent = pack(job.agent.spec, result.players[SAMPLED], from_user=True)
        for bot in job.opponents:
            seed = key_of("roshambo", job.root_seed, bot.original.name)
            tasks.append((agent, bot, job.budget.matches, seed))
    found: dict[tuple[str, str], Floats] = {}
    with contextlib.closing(run_tasks(_totals, tasks, processes)) as results:
        for (agent, bot, *_), totals in results:
            if isinstance(totals, Failure):
                raise ValueError(f"{agent.spec} failed against {bot.spec}. {totals}")
            found[agent.spec, bot.spec] = totals
            progress(len(found), len(tasks))
    return {
        job.agent.spec: {bot.spec: found[job.agent.spec, bot.spec] for bot in job.opponents}
        for job, _ in trained
    }

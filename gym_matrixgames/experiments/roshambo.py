"""The repeated rock-paper-scissors benchmark of Lanctot et al. (2023)."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from gym_matrixgames.engine.registry import own_player
from gym_matrixgames.engine.roshambo import THROWS, RoshamboBot, bot_names
from gym_matrixgames.engine.simulation import simulate
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.games.loading import load_game
from gym_matrixgames.games.solver import Floats
from gym_matrixgames_agents import Player, checks

from .benchmark.entrants import Entrant, enter
from .statistics import ALPHA, Estimate, estimate


class Scores(NamedTuple):
    population_return: Estimate
    exploitability: Estimate
    aggregate: Estimate
    worst_bot: str


def development_bots() -> list[str]:
    """The half that `ensemble` was developed on: every other name in alphabetical order."""
    return bot_names()[::2]


def scores(totals: dict[str, Floats]) -> Scores:
    """From each bot's match totals. The bots are the whole population, so only matches vary."""
    mean_totals = np.mean(list(totals.values()), axis=0)

    def worst_loss(alpha: float) -> Estimate:
        # Intervals that hold for all the bots together also hold for their maximum.
        losses = [estimate(-won, alpha / len(totals)) for won in totals.values()]
        return Estimate(*map(float, np.max(losses, axis=0)))

    gain, loss = estimate(mean_totals, ALPHA / 2), worst_loss(ALPHA / 2)
    aggregate = Estimate(gain.mean - loss.mean, gain.low - loss.high, gain.high - loss.low)
    worst_bot = min(totals, key=lambda bot: totals[bot].mean())
    return Scores(estimate(mean_totals), worst_loss(ALPHA), aggregate, worst_bot)


def _totals(task: tuple[Entrant, str, int, int]) -> Floats:
    agent, bot, matches, seed = task
    players = agent.player(), RoshamboBot(bot)
    run = simulate(
        *players, "rps", rounds=THROWS, matches=matches, seed=key_of("roshambo", seed, bot)
    )
    return np.round(run.mean_payoffs * THROWS)


def play_the_bots(
    specs: Sequence[str],
    matches: int,
    seed: int,
    jobs: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, dict[str, Floats]]:
    """Each agent's total in every match against every bot."""
    matches, seed = checks.whole("matches", matches, 2), checks.whole("seed", seed)
    bots, specs = bot_names(), list(dict.fromkeys(specs))
    for spec in specs:
        own_player(spec, Player).reset(load_game("rps").seat(0), np.random.default_rng(0))
    tasks = [(agent, bot, matches, seed) for agent in map(enter, specs) for bot in bots]
    found: dict[str, dict[str, Floats]] = {spec: {} for spec in specs}
    for done, (task, totals) in enumerate(zip(tasks, _run(tasks, jobs), strict=True), start=1):
        found[task[0].spec][task[1]] = totals
        progress(done, len(tasks))
    return found


def _run(tasks: list[tuple[Entrant, str, int, int]], jobs: int) -> Iterator[Floats]:
    if jobs == 1:
        yield from map(_totals, tasks)
        return
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, context, signal.signal, (signal.SIGINT, signal.SIG_DFL)) as pool:
        yield from pool.map(_totals, tasks)

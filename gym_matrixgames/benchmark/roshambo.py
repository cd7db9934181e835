"""The repeated rock-paper-scissors benchmark of Lanctot et al. (2023)."""

import contextlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gym_matrixgames import sb3
from gym_matrixgames.engine.proxy import try_reset
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.games.loading import load_game
from gym_matrixgames.players.registry import PlayerLike, own_player
from gym_matrixgames.players.roshambo import THROWS, RoshamboBot, bot_names
from gym_matrixgames.players.simulation import simulate
from gym_matrixgames.support.processes import Failure, run_tasks
from gym_matrixgames.support.statistics import ALPHA, Estimate, estimate
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import Player, checks

from .job import Packed, pack

if TYPE_CHECKING:
    from gym_matrixgames.sb3.api import BaseAlgorithm

TRAIN_STEPS = 2_048_000
POPULATION = (
    "population(procedural, mb2, mb1(c=8), hedge, ngram(1), ngram(2), ensemble, "
    "weights=[8, 2, 1, 1, 2, 2, 4])"
)
"""The training opponents. None is a bot, and the learners teach the policy to defend itself."""
ENV: dict[str, Any] = {
    "game": "rps",
    "rounds": THROWS,
    "history": 2,
    "observe": ("reward", "blend"),
}
HYPERPARAMETERS: dict[str, float] = {"n_envs": 512, "n_steps": 8, "batch_size": 1024, "n_epochs": 2}
HYPERPARAMETERS |= {"gamma": 0.3, "ent_coef": 0.01, "learning_rate": 0.005}
"""The settings of PPO. The recipe was chosen on half A of the bots."""


def train_policy(steps: int, seed: int) -> "BaseAlgorithm":
    how: dict[str, Any] = {"preset": "generalist", "hyperparameters": HYPERPARAMETERS}
    return sb3.train("ppo", opponent=POPULATION, train_steps=steps, seed=seed, **how, **ENV)


class Scores(NamedTuple):
    population_return: Estimate
    exploitability: Estimate
    aggregate: Estimate
    worst_bot: str


def development_bots() -> list[str]:
    """The half that `ensemble` was developed on: every other name in alphabetical order."""
    return bot_names()[::2]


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


def _totals(task: tuple[Packed, str, int, int]) -> Floats:
    agent, bot, matches, seed = task
    players = agent.unpack(), RoshamboBot(bot)
    run = simulate(
        *players, "rps", rounds=THROWS, matches=matches, seed=key_of("roshambo", seed, bot)
    )
    return np.round(run.mean_payoffs * THROWS)


def check_agent(agent: PlayerLike) -> Player:
    try_reset(own_player(agent, Player), load_game("rps").seat(0))
    return own_player(agent, Player)


def play_the_bots(
    agents: Mapping[str, PlayerLike],
    matches: int,
    seed: int,
    jobs: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, dict[str, Floats]]:
    """Each agent's total in every match against every bot."""
    matches, seed = checks.whole("matches", matches, 2), checks.whole("seed", seed)
    bots = bot_names()
    packed = [pack(name, check_agent(agent), from_user=True) for name, agent in agents.items()]
    tasks = [(agent, bot, matches, seed) for agent in packed for bot in bots]
    found: dict[tuple[str, str], Floats] = {}
    with contextlib.closing(run_tasks(_totals, tasks, jobs)) as results:
        for (agent, bot, *_), totals in results:
            if isinstance(totals, Failure):
                raise ValueError(f"{agent.spec} failed against {bot}. {totals}")
            found[agent.spec, bot] = totals
            progress(len(found), len(tasks))
    return {spec: {bot: found[spec, bot] for bot in bots} for spec in agents}

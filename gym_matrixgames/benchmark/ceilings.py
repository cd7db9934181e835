"""The best payoff that any agent can expect against an opponent in a matrix game."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

import gym_matrixgames_agents as agents
from gym_matrixgames.engine.proxy import try_reset
from gym_matrixgames.games.matrix import Game
from gym_matrixgames.players.simulation import simulate
from gym_matrixgames_agents.player import AnyPlayer

from .records import Ceiling

MOST_COUNTS = 5_000_000

FIXED = (agents.Minimax, agents.Uniform, agents.Mixed)
KNOWN = (*FIXED, agents.Blocks, agents.MoveSequence)
HIDDEN = (agents.RandomMix, agents.RandomBlocks, agents.Switching, agents.Drifting, agents.Markov)


def ceiling(game: Game, rounds: int, opponent: AnyPlayer) -> Ceiling:
    if type(opponent) in KNOWN:
        # Any player's payoff plus regret will do, unless a penalty in both rounds their sum away.
        player = "minimax" if np.ptp(game.payoffs) > game.seat(0).span else "uniform"
        run = simulate(player, opponent, game, rounds=rounds, matches=1, seed=0, exact=True)
        return Ceiling(float(run.expected_payoffs[0] + run.regrets[0]), True, "best reply")
    if has_bayes_ceiling(game, rounds, opponent):
        return Ceiling(bayes_optimal(game, rounds), True, "Bayes-optimal")
    if type(opponent) in HIDDEN:
        # These ignore the agent, so payoff plus regret bounds every agent on the scored matches.
        return Ceiling(None, False, "foresight")
    return Ceiling(float(game.payoffs.max()), False, "largest payoff")


def pays_all_alike(game: Game, opponent: AnyPlayer) -> bool:
    """Whether every agent earns the same against it, as in Test 2."""
    if type(opponent) not in FIXED:
        return False
    try_reset(opponent, game.seat(1))
    return bool(np.ptp(game.payoffs @ opponent.strategy) < 1e-9 * game.seat(0).span)


def has_bayes_ceiling(game: Game, rounds: int, opponent: AnyPlayer) -> bool:
    """Whether the opponent is `random_mix`, and `bayes_optimal` is small enough to compute."""
    rows, columns = game.payoffs.shape
    if type(opponent) is not agents.RandomMix:
        return False
    return bool(math.comb(rounds - 1 + columns, columns) * (rows + columns) <= 6 * MOST_COUNTS)


def bayes_optimal(game: Game, rounds: int) -> float:
    """The best mean payoff against a hidden mix that is uniform on the simplex.

    After n moves every vector of counts is equally likely, the next move has the probabilities
    (counts + 1) / (n + k), and the agent's choice changes nothing that it will see.
    """
    return _bayes_optimal(tuple(map(tuple, game.payoffs)), rounds)


@functools.cache
def _bayes_optimal(rows: tuple[tuple[float, ...], ...], rounds: int) -> float:
    payoffs, columns = np.array(rows), len(rows[0])
    counts = np.zeros((1, 0), dtype=np.int32)
    for _ in range(columns):
        room = rounds - counts.sum(axis=1)
        last = np.arange(room.sum()) - np.repeat(room.cumsum() - room, room)
        counts = np.column_stack([np.repeat(counts, room, axis=0), last.astype(np.int32)])
    n = counts.sum(axis=1)
    best = ((counts + 1) @ payoffs.T).max(axis=1) / (n + columns)
    return float((np.bincount(n, best) / np.bincount(n)).mean())


def payoff_without_luck(game: Game, mine: NDArray[np.int32], theirs: NDArray[np.int32]) -> float:
    """Estimate the payoff against `random_mix`, as the ceiling less the Bayesian regret.

    That regret is what each move lost against the Bayes-optimal one.
    This has the mean of the payoff, but not the luck of the mixes that were drawn, and it cannot
    pass the ceiling. The moves have the shape (matches, rounds).
    """
    (matches, rounds), columns = mine.shape, game.payoffs.shape[1]
    each, counts, regret = np.arange(matches), np.ones((matches, columns)), 0.0
    for n in range(rounds):
        expected = counts @ game.payoffs.T / (n + columns)
        regret += float((expected.max(axis=1) - expected[each, mine[:, n]]).mean())
        counts[each, theirs[:, n]] += 1
    return bayes_optimal(game, rounds) - regret / int(rounds)

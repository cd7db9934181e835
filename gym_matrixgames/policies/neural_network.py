"""The network of `neural`, written once for both NumPy and PyTorch.

Every array has a move on its first axis, and channels on its last. All moves share the weights, so
one network fits games of any shape. In between come the matches, and in training also the rounds.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from gym_matrixgames.support.types import Observations
from gym_matrixgames_agents import Seat

Array = Any
"""NumPy's or PyTorch's."""
Weights = Mapping[str, Array]

LAGS = 8
"""A context is this many last moves of each side."""
LAYERS = 2
DECAYS = 0.7, 0.94, 0.992
SHARPNESS = 20.0
"""A softmax of scaled payoffs times this is close to a best reply."""


class Past(Protocol):
    """The network's view of earlier rounds: a memory in play, and whole matches in training."""

    xp: ModuleType
    """`numpy` or `torch`."""
    theirs: Array
    mine: Array
    """The last moves, one-hot, with a channel for each lag."""

    def count(self, costs: Array) -> tuple[Array, Array]:
        """Attention: each head counts both sides' earlier moves, with a weight for each round.

        weight = exp(−costs · [where its context differs from the present one, its age])
        """

    def before(self, layer: int, values: Array) -> Array:
        """The values of one round ago, or zeros."""

    def fading_sums(self, layer: int, values: Array) -> Array:
        """sum ← fade · sum + value, with the channels repeated for each of DECAYS."""

    def softmax(self, values: Array) -> Array:
        """The softmax over the axis of moves."""


def tables_of(game: Seat) -> Observations:
    """Three tables, indexed by the opponent's move and ours.

    They hold its payoff and our payoff, both centred, and whether the two are the same move.
    """
    payoffs = np.array([game.opponent_scaled, game.scaled]).transpose(0, 2, 1)
    same = np.eye(game.opponent_moves, game.moves) * (game.moves == game.opponent_moves)
    return np.array([*(payoffs - payoffs.mean(axis=(1, 2), keepdims=True)), same], np.float32)


def mapped(table: Array, mixes: Array) -> Array:
    """table @ mixes, along the axis of moves."""
    return (table @ mixes.reshape(len(mixes), -1)).reshape(len(table), *mixes.shape[1:])


def log_odds(weights: Weights, tables: Array, past: Past) -> list[Array]:
    """The log-odds of the opponent's next move, before the first layer and after each one.

    Each layer improves on the last.
    """
    state = _embedding(weights, tables, past)
    found = [state @ weights["forecast"]]
    for layer in range(LAYERS):
        own = {name[2:]: array for name, array in weights.items() if name.startswith(f"{layer}.")}
        state = state + _trust_what_has_worked(own, past, layer, state, found[-1])
        state = state + _compare_moves(own, state)
        found.append(state @ own["forecast"])
    return [each[..., 0] for each in found]


def _embedding(weights: Weights, tables: Array, past: Past) -> Array:
    """The input embedding: a vector of features for each of the opponent's moves.

    It holds what followed contexts like this one, and what that and the last moves are worth to the
    opponent.
    """
    xp = past.xp
    theirs, mine = past.count(xp.exp(weights["log_costs"]))
    seen = theirs.sum(0)
    total = seen + xp.exp(weights["log_priors"])
    its_habits = (theirs - theirs.mean(0)) / total
    its_payoffs = mapped(tables[0], (mine - mine.mean(0)) / total)
    its_replies = past.softmax(SHARPNESS * its_payoffs)
    last_moves = [past.theirs, *(mapped(table, past.mine) for table in tables)]
    by_move = xp.concatenate([its_habits, its_payoffs, its_replies, *last_moves], -1)
    sureness = xp.concatenate([seen / total, xp.log1p(seen) / 4], -1)
    hidden = by_move @ weights["by_move"] + (sureness @ weights["sureness"] + weights["bias"])
    return by_move @ weights["direct"] + hidden.clip(min=0) @ weights["out"]


def _trust_what_has_worked(
    weights: Weights, past: Past, layer: int, state: Array, forecast: Array
) -> Array:
    """Make guesses, and weigh each by how well it would have mended the earlier forecasts."""
    xp = past.xp
    guesses = _normalised(state) @ weights["guess"]
    earlier = past.before(layer, xp.concatenate([past.softmax(forecast), guesses], -1))
    surprise = past.theirs[..., :1] - earlier[..., :1]
    hits = (earlier[..., 1:] * surprise).sum(0)
    record = past.fading_sums(layer, hits)
    spread = past.fading_sums(LAYERS + layer, hits * hits)
    record = record / (spread + 0.5) ** 0.5
    hidden = (record @ weights["record"] + weights["record_bias"]).clip(min=0)
    trust = record @ weights["record_direct"] + hidden @ weights["trust"]
    return (guesses * trust) @ weights["trusted"] + hidden @ weights["mood"]


def _compare_moves(weights: Weights, state: Array) -> Array:
    """A hidden layer for each move, which also hears the mean of all the moves."""
    hidden = (_normalised(state) @ weights["by_move"] + weights["bias"]).clip(min=0)
    return hidden @ weights["out"] + hidden.mean(0) @ weights["overall"]


def _normalised(state: Array) -> Array:
    return state * ((state * state).mean(-1)[..., None] + 1e-3) ** -0.5

"""The player `neural`: a trained network forecasts the opponent, and the player replies best."""

import functools
import io
import os
import zipfile
import zlib
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gym_matrixgames.envs.config import MatrixConfig
from gym_matrixgames.games.matrix import Game
from gym_matrixgames.support.files import read_bytes
from gym_matrixgames.support.types import Floats, Mask, Observations
from gym_matrixgames_agents import Ensemble, Seat

from .as_player import AnyGamePolicy, Policy
from .neural_network import DECAYS, LAGS, LAYERS, Weights, log_odds, tables_of

OUR_WEIGHTS = Path(__file__).with_name("neural.npz")
WEIGHTS_VERSION = 1
FEWEST_MOVES, MOST_MOVES = 2, 6
WINDOW = 1000
"""How many rounds back the attention looks."""
TIE = 1e-4
"""Replies this close share the play, so that float32's rounding does not choose among them."""


class Neural(AnyGamePolicy):
    """Reply best to a trained network's forecast; or play maximin, while such replies lose.

    Args:
        weights: A file from `scripts/train_neural.py`. The default is in the package.
    """

    def __init__(self, weights: str | os.PathLike[str] | None = None) -> None:
        super().__init__()
        weights = OUR_WEIGHTS if weights is None else weights
        if not isinstance(weights, str | os.PathLike):
            raise ValueError(f"weights must be a file's name, such as 'my.npz', not {weights!r}.")
        self.saved = read_bytes(Path(weights))
        try:
            self.training_rounds = int(_weights_in(self.saved)["rounds"])
        except ValueError as error:
            raise ValueError(f"{weights} {error}") from None

    def fit(self, game: Game) -> tuple[Policy, MatrixConfig]:
        config = MatrixConfig(game, history=1, observe=["history", "own_history"])
        moves, opponent_moves = sizes = config.game.payoffs.shape
        if min(sizes) < FEWEST_MOVES or max(sizes) > MOST_MOVES:
            raise ValueError(
                f"neural plays games with {FEWEST_MOVES} to {MOST_MOVES} moves a side, and here it "
                f"has {moves} against {opponent_moves}. Use ensemble, which plays any."
            )
        return NeuralPolicy(config.game, _weights_in(self.saved)), config


@functools.lru_cache(maxsize=4)
def _weights_in(saved: bytes) -> Weights:
    try:
        weights = dict(np.lib.npyio.NpzFile(io.BytesIO(saved), allow_pickle=False))
        version = int(weights.pop("version"))
        if version == WEIGHTS_VERSION:  # One round shows whether every array is there, and fits.
            policy = NeuralPolicy(Game(np.eye(2)).seat(0), weights)
            policy.forecast(np.zeros((1, 4), "f4"), np.zeros((1, policy.memory_size), "f4"))
            for array in (int(weights["rounds"]), *weights.values()):
                np.asarray_chkfinite(array)
    except (zipfile.BadZipFile, zlib.error, LookupError, TypeError, ValueError, EOFError):
        raise ValueError("is damaged, or not from train_neural.py. Copy it again.") from None
    if version != WEIGHTS_VERSION:
        raise ValueError(
            f"has format version {version}, but this release reads up to {WEIGHTS_VERSION}. "
            "Upgrade gym-matrixgames."
        )
    return weights


class NeuralPolicy(Policy):
    """The policy of `neural`: it replies best to the network's forecast, or plays maximin.

    It observes the last move of each side, and keeps the rest in its memory.
    """

    def __init__(self, game: Seat, weights: Weights) -> None:
        self.game, self.weights, self.tables = game, weights, tables_of(game)
        k, guesses = game.opponent_moves, weights["0.guess"].shape[1]
        self.fields = np.dtype(
            [
                ("moves", "f4", (2, WINDOW + LAGS)),
                ("before", "f4", (LAYERS, k, 1 + guesses)),
                ("sums", "f4", (2 * LAYERS, len(DECAYS), len(weights["0.record"]) // len(DECAYS))),
                ("gains", "f4", 2),
                ("at_stake", "f4", (2, k)),
            ]
        )
        self.memory_size = self.fields.itemsize // 4

    def forecast(self, observations: Observations, memory: Observations) -> Floats:
        past = _Remembered(self.game, observations, memory.view(self.fields)[:, 0])
        return past.softmax(log_odds(self.weights, self.tables, past)[-1]).T.astype(np.float64)

    def evaluate(
        self, observations: Observations, legal: Mask, memory: Observations
    ) -> tuple[Floats, Floats]:
        game, kept = self.game, memory.view(self.fields)[:, 0]
        payoffs = self.forecast(observations, memory) @ np.transpose(game.relative)
        best = payoffs >= payoffs.max(axis=1, keepdims=True) - TIE
        replies = best / best.sum(axis=1, keepdims=True)
        # The fallback of `ensemble`: the replies' recent gain over maximin, and the true total.
        gained = (kept["at_stake"] * observations[:, None, : game.opponent_moves]).sum(axis=2)
        kept["gains"] = kept["gains"] * (Ensemble.record_decay, 1) + gained
        losing = kept["gains"].sum(axis=1, keepdims=True) < -Ensemble.patience
        strategies = np.where(losing, game.maximin, replies)
        kept["at_stake"] = (np.stack([replies, strategies], axis=1) - game.maximin) @ game.scaled
        return strategies, strategies


class _Remembered:
    """The `Past` of one round of many matches. It brings their memory up to date."""

    xp: ModuleType = np

    def __init__(self, game: Seat, observations: Observations, memory: np.ndarray) -> None:
        self.memory, self.moves = memory, memory["moves"]
        """Theirs and ours, newest first. They count from 1, so that 0 is no move."""
        self.numbers = [np.arange(1, n + 1, dtype="f4") for n in (game.opponent_moves, game.moves)]
        self.rounds = rounds = min(int(self.moves[:, 0].any(axis=0).sum()) + 1, WINDOW)
        self.moves[..., 1 : rounds + LAGS] = self.moves[..., : rounds + LAGS - 1]
        for side, last in enumerate(np.split(observations, [game.opponent_moves], axis=1)):
            self.moves[:, side, 0] = last @ self.numbers[side]
        self.theirs, self.mine = self._one_hot(0, LAGS), self._one_hot(1, LAGS)

    def _one_hot(self, side: int, rounds: int) -> Observations:
        return np.asarray(self.moves[:, side, :rounds] == self.numbers[side][:, None, None], "f4")

    def count(self, costs: Observations) -> tuple[Observations, Observations]:
        matches, rounds = len(self.moves), self.rounds
        contexts = sliding_window_view(self.moves[..., 1 : rounds + LAGS], rounds, axis=2)
        distances = np.empty((matches, 2 * LAGS + 1, rounds), np.float32)
        distances[:, :-1] = (contexts != self.moves[..., :LAGS, None]).reshape(matches, -1, rounds)
        distances[:, -1] = np.arange(rounds)
        # Smaller weights would count for nothing, and are many times slower to multiply.
        weights = np.exp((-costs @ distances).clip(min=-60))
        theirs, mine = (weights @ self._one_hot(s, rounds).transpose(1, 2, 0) for s in (0, 1))
        return theirs.transpose(2, 0, 1), mine.transpose(2, 0, 1)

    def before(self, layer: int, values: Observations) -> Observations:
        kept = self.memory["before"][:, layer].transpose(1, 0, 2)
        earlier, kept[:] = kept.copy(), values
        return earlier

    def fading_sums(self, layer: int, values: Observations) -> Observations:
        sums = self.memory["sums"][:, layer]
        sums[:] = np.array(DECAYS, np.float32)[:, None] * sums + values[:, None]
        return sums.reshape(len(sums), -1)

    def softmax(self, values: Observations) -> Observations:
        powers = np.exp((values - values.max(axis=0)).clip(min=-60))
        return np.asarray(powers / powers.sum(axis=0))

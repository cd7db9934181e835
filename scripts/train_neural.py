"""Train the network of the player `neural` from nothing, on random games and generated opponents.

It is supervised learning, and not RL: the network plays some matches, and then learns to forecast
what the opponent played in them.
"""

import argparse
import math
import time
from collections import deque
from types import ModuleType
from typing import NamedTuple

import numpy as np
import torch
from generated_opponents import Generated, random_game
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import one_hot, pad

from gym_matrixgames.policies.as_player import best_replies
from gym_matrixgames.policies.neural import WEIGHTS_VERSION, NeuralPolicy
from gym_matrixgames.policies.neural_network import DECAYS, LAGS, LAYERS, log_odds, tables_of

HEADS, WIDTH, HIDDEN, GUESSES = 24, 48, 64, 32
ROUNDS, LONG_ROUNDS, LONG_SHARE = 256, 1024, 0.2
PLAYED_AT_ONCE = 16_384
"""The rounds that are played in each random game."""
BATCH, REPLAYS, BATCHES_KEPT = 1024, 3, 1500
LEARNING_RATE, DECAY = 0.012, 0.02
CHUNK = 64
"""Training takes this many rounds at a time, wherever a round looks back at all earlier ones."""


def first_weights(rng: Generator) -> dict[str, Tensor]:
    by_move, record = 3 * HEADS + 4 * LAGS, len(DECAYS) * GUESSES
    shapes: dict[str, tuple[int, ...]] = {
        "by_move": (by_move, HIDDEN),
        "sureness": (2 * HEADS, HIDDEN),
        "bias": (HIDDEN,),
        "out": (HIDDEN, WIDTH),
        "direct": (by_move, WIDTH),
        "forecast": (WIDTH, 1),
    }
    each_layer = {
        "guess": (WIDTH, GUESSES),
        "record": (record, HIDDEN),
        "record_bias": (HIDDEN,),
        "record_direct": (record, GUESSES),
        "trust": (HIDDEN, GUESSES),
        "trusted": (GUESSES, WIDTH),
        "mood": (HIDDEN, WIDTH),
        "by_move": (WIDTH, HIDDEN),
        "bias": (HIDDEN,),
        "out": (HIDDEN, WIDTH),
        "overall": (HIDDEN, WIDTH),
        "forecast": (WIDTH, 1),
    }
    shapes |= {f"{n}.{name}": shape for n in range(LAYERS) for name, shape in each_layer.items()}
    weights = {name: rng.normal(0, 0.5 / shape[0] ** 0.5, shape) for name, shape in shapes.items()}
    for n in range(LAYERS):
        weights[f"{n}.record_direct"] = 0.1 * np.tile(np.eye(GUESSES), (len(DECAYS), 1))

    # Each head starts by minding a random number of each side's last moves.
    orders = rng.choice([0, 0, 0, 1, 1, 2, 3, LAGS], (HEADS, 2, 1))
    costs = np.where(np.arange(LAGS) < orders, 3 * 0.85 ** np.arange(LAGS), 0.05).reshape(HEADS, -1)
    ageing = rng.permutation(np.geomspace(0.001, 0.3, HEADS))
    weights["log_costs"] = np.log(np.column_stack([costs, ageing]))
    weights["log_priors"] = -orders.sum(axis=(1, 2)) / 2
    return {
        name: torch.tensor(w, dtype=torch.float32).requires_grad_() for name, w in weights.items()
    }


def untrained_weights(rng: Generator) -> dict[str, Tensor]:
    """The control: the heads as they are first drawn, with their counts added up, and no more."""
    first = first_weights(rng)
    weights = {name: torch.zeros(w.shape) for name, w in first.items()}
    weights |= {name: first[name] for name in ("log_costs", "log_priors")}
    weights["direct"][:HEADS, 0] = 1
    for name in ("forecast", *(f"{n}.forecast" for n in range(LAYERS))):
        weights[name][0] = 1
    return weights


class Matches(NamedTuple):
    """Of one game."""

    tables: Tensor
    moves: Tensor
    """By match, round and side, the opponent's first."""
    strategies: Tensor
    """The opponent's. They teach the same as its moves would, with less noise."""


def play(weights: dict[str, Tensor], rounds: int, rng: Generator) -> Matches:
    game, count = random_game(rng), PLAYED_AT_ONCE // rounds
    seat, their_seat = game.seat(0), game.seat(1)
    policy = NeuralPolicy(seat, {name: w.detach().numpy() for name, w in weights.items()})
    opponents = [Generated() for _ in range(count)]
    for opponent in opponents:
        opponent.reset(their_seat, rng)
    # Random moves show what the opponent does off our own path.
    wandering = rng.choice([0, 0, 0.05, 0.1, 0.3, 1], count, p=[0.3, 0.3, 0.12, 0.12, 0.1, 0.06])

    moves = np.zeros((count, rounds, 2), np.int64)
    strategies = np.zeros((count, rounds, seat.opponent_moves), np.float32)
    last = np.zeros((count, seat.opponent_moves + seat.moves), np.float32)
    memory = np.zeros((count, policy.memory_size), np.float32)
    for now in range(rounds):
        replies = best_replies(seat, policy.forecast(last, memory)).argmax(axis=1)
        mine = np.where(
            rng.random(count) < wandering, rng.integers(seat.moves, size=count), replies
        )
        strategies[:, now] = [opponent.strategy for opponent in opponents]
        theirs = (strategies[:, now, :-1].cumsum(axis=1) < rng.random((count, 1))).sum(axis=1)
        for opponent, own, other in zip(opponents, theirs.tolist(), mine.tolist(), strict=True):
            opponent.observe(their_seat, own, other)
        moves[:, now, 0], moves[:, now, 1] = theirs, mine
        last[:] = np.hstack([np.eye(seat.opponent_moves)[theirs], np.eye(seat.moves)[mine]])
    return Matches(*map(torch.as_tensor, (tables_of(seat), moves, strategies)))


class WholeMatches:
    """The network's `Past` for all the rounds at once."""

    xp: ModuleType = torch

    def __init__(self, tables: Tensor, moves: Tensor) -> None:
        self.sizes = tables.shape[1:]
        self.played = torch.cat(
            [one_hot(moves[..., s], n) for s, n in enumerate(self.sizes)], -1
        ).float()
        lagged = pad(self.played, (0, 0, LAGS, -1)).unfold(1, LAGS, 1).flip(-1)
        self.theirs, self.mine = lagged.permute(2, 0, 1, 3).contiguous().split(self.sizes)
        self.contexts = pad(moves + 1.0, (0, 0, LAGS, -1)).unfold(1, LAGS, 1).flip(-1).flatten(2)

    def count(self, costs: Tensor) -> tuple[Tensor, Tensor]:
        (matches, rounds, size), counts = self.contexts.shape, []
        earlier = self.contexts.mT.contiguous()[:, None]
        for end in range(CHUNK, rounds + 1, CHUNK):  # Chunks skip most of the later rounds.
            now = self.contexts[:, end - CHUNK : end, :, None]
            distances = torch.empty(matches, CHUNK, size + 1, end)
            torch.ne(now, earlier[..., :end], out=distances[:, :, :-1])
            ages = torch.arange(end - CHUNK, end)[:, None] - 1 - torch.arange(end)
            distances[:, :, -1] = ages.where(ages >= 0, 1e9)
            scores = torch.bmm(
                (-costs / math.log(2)).expand(matches * CHUNK, -1, -1), distances.flatten(0, 1)
            )
            weights = scores.exp2_()
            counted = weights.view(matches, -1, end) @ self.played[:, :end]
            counts.append(counted.view(matches, CHUNK, HEADS, -1))
        theirs, mine = torch.cat(counts, 1).permute(3, 0, 1, 2).contiguous().split(self.sizes)
        return theirs, mine

    def before(self, layer: int, values: Tensor) -> Tensor:
        return pad(values, (0, 0, 1, -1))

    def fading_sums(self, layer: int, values: Tensor) -> Tensor:
        matches, _, size = values.shape
        chunks = values.view(matches, -1, CHUNK, size)
        within = (WITHIN @ chunks).view(matches, -1, CHUNK, len(DECAYS), size)
        sums = [within[:, 0]]
        for part in within.unbind(1)[1:]:
            sums.append(torch.addcmul(part, CARRY, sums[-1][:, -1:]))
        return torch.cat(sums, 1).flatten(2)

    def softmax(self, values: Tensor) -> Tensor:
        return values.softmax(0)


_ages = torch.arange(CHUNK)[:, None, None] - torch.arange(CHUNK)
WITHIN = (torch.tensor(DECAYS)[:, None] ** _ages.clip(min=0) * (_ages >= 0)).flatten(0, 1)
CARRY = torch.tensor(DECAYS)[:, None] ** (_ages[..., :1] + 1)


def losses(weights: dict[str, Tensor], matches: Matches) -> Tensor:
    """The cross-entropy of each layer's forecast."""
    found = log_odds(weights, matches.tables, WholeMatches(matches.tables, matches.moves))
    truth = matches.strategies.permute(2, 0, 1)
    return -(torch.stack(found).log_softmax(1) * truth).sum(1).mean((1, 2))


class Optimiser:
    """Muon for the matrices that mix channels, and Adam for the rest."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        self.all = list(weights.values())
        attention = [weights["log_costs"], weights["log_priors"]]
        others = [w for name, w in weights.items() if not name.startswith("log_")]
        self.matrices = [w for w in others if w.numel() > max(w.shape)]
        vectors = [w for w in others if w.numel() == max(w.shape)]
        self.momenta = [torch.zeros_like(w) for w in self.matrices]
        self.adam = torch.optim.Adam(
            [{"params": attention}, {"params": vectors}], betas=(0.9, 0.98)
        )

    @torch.no_grad()
    def step(self, rate: float) -> None:
        torch.nn.utils.clip_grad_norm_(self.all, 1.0)
        self.adam.param_groups[0]["lr"], self.adam.param_groups[1]["lr"] = 2 * rate, rate / 3
        self.adam.step()
        for weight, momentum in zip(self.matrices, self.momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 0.05)
            weight -= rate * (orthogonal(weight.grad.lerp(momentum, 0.95)) + DECAY * weight)
        for weight in self.all:
            weight.grad = None


def orthogonal(matrix: Tensor) -> Tensor:
    """Newton and Schulz's iteration, which takes every singular value close to 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix


def batches_of(matches: Matches, rng: Generator) -> list[Matches]:
    count, rounds, _ = matches.moves.shape
    groups = rng.permutation(count).reshape(-1, max(BATCH // rounds, 1))
    return [Matches(matches.tables, matches.moves[g], matches.strategies[g]) for g in groups]


def train(games: int, seed: int) -> dict[str, Tensor]:
    rng = np.random.default_rng(seed)
    if not games:
        return untrained_weights(rng)
    weights, began = first_weights(rng), time.process_time()
    optimiser = Optimiser(weights)
    kept: deque[Matches] = deque(maxlen=BATCHES_KEPT)
    fresh_losses = []
    for game in range(games):
        rounds = LONG_ROUNDS if rng.random() < LONG_SHARE else ROUNDS
        batches = batches_of(play(weights, rounds, rng), rng)
        with torch.no_grad():
            fresh_losses.append(losses(weights, batches[0])[-1].item())
        kept += batches
        # At first there are too few games to learn much from.
        for index in rng.integers(len(kept), size=min(REPLAYS * len(batches), 1 + game)):
            by_layer = losses(weights, kept[index])
            (by_layer[-1] + 0.3 * by_layer[:-1].sum()).backward()
            optimiser.step(LEARNING_RATE * (1 - game / games))
        if (game + 1) % 50 == 0:
            minutes, loss = (time.process_time() - began) / 60, np.mean(fresh_losses[-50:])
            print(f"{game + 1} games, {minutes:.1f} CPU-minutes, loss {loss:.3f}", flush=True)
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=600, help="0 makes the untrained control")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=argparse.FileType("xb"), default="neural.npz")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # Attention makes many tiny numbers, which are very slow.
    trained = {name: w.detach().numpy() for name, w in train(args.games, args.seed).items()}
    rounds = args.games * PLAYED_AT_ONCE
    with args.out:
        np.savez(args.out, allow_pickle=False, version=WEIGHTS_VERSION, rounds=rounds, **trained)
    print(f"Saved. It plays as the player neural({args.out.name!r}).")

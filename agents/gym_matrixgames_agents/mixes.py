"""Arithmetic on mixed strategies.

These are loops, not NumPy calls, so that they round alike in Python and when compiled.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Vector = list[float] | NDArray[np.float64]
Numbers = Sequence[float] | NDArray[np.float64]
Table = Sequence[Sequence[float]] | NDArray[np.float64]

TIE = 1e-9
"""Scaled payoffs this close count as equal, so that rounding never picks a move."""


def uniform(moves: int) -> list[float]:
    return [1 / moves] * moves


def fill(values: Vector, value: float) -> None:
    for i in range(len(values)):
        values[i] = value


def copy_into(target: Vector, source: Numbers) -> None:
    for i in range(len(target)):
        target[i] = source[i]


def read_strategy(stated: Any) -> list[float]:
    """Read whatever a player has made of its `strategy`. The list is empty if it cannot be read.

    A dict must have exactly the moves 0, 1, ... as its keys. The engine checks the numbers.
    """
    try:
        if hasattr(stated, "keys"):
            if set(stated.keys()) != set(range(len(stated))):
                return []
        elif hasattr(stated, "tolist"):
            stated = stated.tolist()
        # Adding keeps text such as "1" from counting as a number.
        return [float(0.0 + stated[move]) for move in range(len(stated))]
    except (TypeError, ValueError, LookupError, OverflowError):
        return []


def copy_strategy(target: Vector, strategy: Numbers) -> None:
    """Copy an inner player's strategy. A wrong length becomes NaN, which the engine reports."""
    _copy_numbers(target, read_strategy(strategy))


def _copy_numbers(target: Vector, strategy: Numbers) -> None:
    for i in range(len(target)):
        target[i] = strategy[i] if len(strategy) == len(target) else math.nan


copy_strategy.compiled_as = _copy_numbers  # type: ignore[attr-defined]


def play_pure(strategy: Vector, move: int) -> None:
    for i in range(len(strategy)):
        strategy[i] = 1.0 if i == move else 0.0


def step_towards(mix: Vector, move: int, gain: float) -> None:
    """mix ← mix + gain · (e(move) − mix)"""
    for i in range(len(mix)):
        mix[i] += gain * ((1.0 if i == move else 0.0) - mix[i])


def add_noise(mix: Vector, noise: float) -> None:
    """mix ← (1 − noise) · mix + noise · uniform"""
    even = noise / len(mix)
    for i in range(len(mix)):
        mix[i] = (1 - noise) * mix[i] + even


def normalise(target: Vector, weights: Numbers) -> None:
    """Make `target` proportional to the positive weights, or uniform if there are none."""
    total = 0.0
    for i in range(len(target)):
        total += max(weights[i], 0.0)
    for i in range(len(target)):
        target[i] = max(weights[i], 0.0) / total if total > 0 else 1 / len(target)


def dot(row: Numbers, mix: Numbers) -> float:
    total = 0.0
    for j in range(len(mix)):
        total += row[j] * mix[j]
    return total


def best_reply(scaled: Table, mix: Numbers) -> int:
    """The first move that does best against `mix`."""
    best, best_payoff = 0, -math.inf
    for i in range(len(scaled)):
        payoff = dot(scaled[i], mix)
        if payoff > best_payoff + TIE:
            best, best_payoff = i, payoff
    return best


def best_reply_to_move(scaled: Table, move: int) -> int:
    """The first move that does best against one move."""
    best = 0
    for i in range(len(scaled)):
        if scaled[i][move] > scaled[best][move] + TIE:
            best = i
    return best


def draw_mix(mix: Vector, rng: Generator) -> None:
    """Draw uniformly from the simplex: normalised exponentials are Dirichlet(1, …, 1)."""
    for i in range(len(mix)):
        mix[i] = -math.log(1.0 - rng.random())
    normalise(mix, mix)


def draw_between(low: int, high: int, rng: Generator) -> int:
    """Draw a whole number from `low` to `high`, both included."""
    return low + int(rng.random() * (high - low + 1))


def softmax(target: Vector, scores: Numbers, sharpness: float) -> None:
    """target ∝ exp(sharpness · scores). Taking the largest score away first prevents overflow."""
    largest = scores[0]
    for i in range(len(target)):
        largest = max(largest, scores[i])
    for i in range(len(target)):
        target[i] = math.exp(sharpness * (scores[i] - largest))
    normalise(target, target)


def best_replies(target: Vector, scaled: Table, mix: Numbers) -> None:
    """Share `target` evenly among the best replies to `mix`, so that their order plays no part."""
    best = -math.inf
    for i in range(len(scaled)):
        target[i] = 0.0
        for j in range(len(scaled[0])):
            target[i] += scaled[i][j] * mix[j]
        best = max(best, target[i])
    ties = 0
    for i in range(len(scaled)):
        ties += 1 if target[i] >= best - TIE else 0
    for i in range(len(scaled)):
        target[i] = 1 / ties if target[i] >= best - TIE else 0.0

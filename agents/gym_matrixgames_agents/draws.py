"""Stand-ins for NumPy's `choice` and `dirichlet`: compiled code has `rng.random()` alone."""

import math

from numpy.random import Generator

from .mixes import Numbers, Vector, draw_between, normalise


def draw_from(choices: Numbers, rng: Generator) -> float:
    return float(choices[draw_between(0, len(choices) - 1, rng)])


def draw_weighted(weights: Numbers, rng: Generator) -> int:
    """Draw an index in proportion to its weight."""
    return pick_weighted(weights, rng.random())


def pick_weighted(weights: Numbers, chance: float) -> int:
    """The index in whose share of [0, 1) `chance` lies."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    point, reached = chance * total, 0.0
    for i in range(len(weights) - 1):
        reached += weights[i]
        if point < reached:
            return i
    return len(weights) - 1


def draw_dirichlet(mix: Vector, alpha: float, rng: Generator) -> None:
    """Fill `mix` with a draw from Dirichlet(α, …, α), for α ≤ 1, by normalising Gamma(α) draws."""
    for i in range(len(mix)):
        mix[i] = draw_gamma(alpha, rng)
    normalise(mix, mix)


def draw_gamma(alpha: float, rng: Generator) -> float:
    """Draw from the density ∝ x^(α−1) · e^(−x), for α ≤ 1, by rejection.

    Up to x = 1, the first factor proposes and the second accepts. Beyond it, they swap.
    """
    area = 1 + alpha / math.e  # Under both proposals, if the first has area 1.
    while True:
        point = area * rng.random()
        if point <= 1:
            x = math.pow(point, 1 / alpha)
            acceptance = math.exp(-x)
        else:
            x = -math.log((area - point) / alpha)
            acceptance = math.pow(x, alpha - 1)
        if rng.random() < acceptance:
            return x

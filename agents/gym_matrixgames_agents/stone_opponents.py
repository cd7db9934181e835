"""Stone players that do not learn."""

from collections.abc import Sequence

from numpy.random import Generator

from . import checks
from .mixes import normalise, play_pure
from .player import StonePlayer, Stones


class Take(StonePlayer):
    """Always take n stones, or the largest legal take when fewer are left."""

    compiled = True
    stationary = True
    knows_payoffs = False

    def __init__(self, n: int) -> None:
        self.n = checks.whole("n", n, 1)

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        if self.n not in game.takes:
            raise ValueError(f"take({self.n}) is not allowed: the takes are {tuple(game.takes)}.")
        play_pure(self.strategy, list(game.takes).index(self.n))


class RandomTake(StonePlayer):
    """Pick a legal take at random: evenly, or in proportion to p."""

    compiled = True
    stationary = True
    knows_payoffs = False

    def __init__(self, p: Sequence[float] | None = None) -> None:
        self.p = None if p is None else checks.mix("the mix", p)

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        self.weights = checks.one_each("random(p)", self.p or self.strategy, len(game.takes))

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        for action in range(len(game.takes)):
            self.strategy[action] = self.weights[action] if game.takes[action] <= stones else 0.0
        normalise(self.strategy, self.strategy)


class Perfect(StonePlayer):
    """Pick a winning take; pick at random when there is none, or with probability `mistakes`."""

    compiled = True
    stationary = True

    def __init__(self, mistakes: float = 0.0) -> None:
        self.mistakes = checks.number("mistakes", mistakes, 0, 1)

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        legal, winning = 0, 0
        for take in game.takes:
            if take <= stones:
                legal += 1
                winning += 0 if game.winning[stones - take] else 1
        careless = self.mistakes if winning else 1.0
        for action in range(len(game.takes)):
            left = stones - game.takes[action]
            self.strategy[action] = careless / legal if left >= 0 else 0.0
            if left >= 0 and not game.winning[left]:
                self.strategy[action] += (1 - careless) / winning

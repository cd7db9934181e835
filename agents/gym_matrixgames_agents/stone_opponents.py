"""Stone players that do not learn."""

from collections.abc import Sequence

from numpy.random import Generator

from . import checks
from .mixes import normalise, play_pure
from .player import StonePlayer, Stones


def action_for(game: Stones, take: int) -> int:
    if take not in game.takes:
        raise ValueError(f"take({take}) is not allowed: the takes are {tuple(game.takes)}.")
    return list(game.takes).index(take)


class Take(StonePlayer):
    """Always take n stones, or the largest legal take when fewer are left."""

    compiled = True
    stationary = True
    knows_payoffs = False

    def __init__(self, n: int) -> None:
        self.n = checks.whole("n", n, 1)

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        play_pure(self.strategy, action_for(game, self.n))


class TakeSequence(StonePlayer):
    """Make the given takes in order, from one game into the next, then start again."""

    compiled = True
    knows_payoffs = False

    def __init__(self, takes: Sequence[int]) -> None:
        self.order = [checks.whole("A take", take, 1) for take in checks.listed("takes", takes)]

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        self.actions = [action_for(game, take) for take in self.order]
        self.made = 0

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        play_pure(self.strategy, self.actions[self.made % len(self.actions)])
        self.made += 1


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
        play_perfectly(self.strategy, game, stones, self.mistakes)


def play_perfectly(strategy: list[float], game: Stones, stones: int, mistakes: float) -> None:
    legal, winning = 0, 0
    for take in game.takes:
        if take <= stones:
            legal += 1
            winning += 0 if game.winning[stones - take] else 1
    careless = mistakes if winning else 1.0
    for action in range(len(game.takes)):
        left = stones - game.takes[action]
        strategy[action] = careless / legal if left >= 0 else 0.0
        if left >= 0 and not game.winning[left]:
            strategy[action] += (1 - careless) / winning

"""Players that keep one mix for a whole match."""

from collections.abc import Sequence

from numpy.random import Generator

from . import checks
from .mixes import draw_mix, uniform
from .player import Player, Seat


class Minimax(Player):
    """Play the maximin strategy, which guarantees the game's value."""

    compiled = True


class Uniform(Player):
    """Play every move equally often."""

    compiled = True
    knows_payoffs = False

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)


class Mixed(Player):
    """Play move i with probability p[i]."""

    compiled = True
    knows_payoffs = False

    def __init__(self, p: Sequence[float]) -> None:
        self.p = checks.mix("the mix", p)

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = checks.one_each(f"mixed({self.p})", self.p, game.moves)


class RandomMix(Player):
    """Play a hidden mix, drawn uniformly from the simplex for each match."""

    compiled = True
    knows_payoffs = False

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)
        self.redraw(game, rng)

    def redraw(self, game: Seat, rng: Generator) -> None:
        draw_mix(self.strategy, rng)

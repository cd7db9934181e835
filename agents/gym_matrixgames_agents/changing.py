"""Opponents whose hidden mix changes during the match."""

from numpy.random import Generator

from . import checks
from .mixes import copy_into, draw_mix, uniform
from .player import Player, Seat

HIDDEN_MIXES = 32


class Tour(Player):
    """Visit 32 mixes drawn for each match, one every `period` rounds, then start again."""

    knows_payoffs = False

    def __init__(self, period: int = 50) -> None:
        self.period = checks.whole("period", period, 1, 10**12)

    def reset(self, game: Seat, rng: Generator) -> None:
        self.n = 0
        self.strategy = uniform(game.moves)
        self.mixes = [uniform(game.moves) for _ in range(HIDDEN_MIXES)]
        self.redraw(game, rng)

    def redraw(self, game: Seat, rng: Generator) -> None:
        for stop in range(HIDDEN_MIXES):
            draw_mix(self.mixes[stop], rng)
        copy_into(self.strategy, self.mixes[0])


class Switching(Tour):
    """Jump to a new random mix every `period` rounds."""

    compiled = True

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.n += 1
        copy_into(self.strategy, self.mixes[self.n // self.period % HIDDEN_MIXES])


class Drifting(Tour):
    """Glide in a straight line to a new random mix every `period` rounds."""

    compiled = True

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.n += 1
        leg = self.n // self.period
        start, end = self.mixes[leg % HIDDEN_MIXES], self.mixes[(leg + 1) % HIDDEN_MIXES]
        share = self.n % self.period / self.period
        for i in range(game.moves):
            self.strategy[i] = (1 - share) * start[i] + share * end[i]


class Markov(Player):
    """Follow a Markov chain over its own moves, with transitions drawn for each match."""

    compiled = True
    knows_payoffs = False

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)
        self.transitions = [uniform(game.moves) for _ in range(game.moves)]
        self.redraw(game, rng)

    def redraw(self, game: Seat, rng: Generator) -> None:
        for move in range(game.moves):
            draw_mix(self.transitions[move], rng)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        copy_into(self.strategy, self.transitions[mine])

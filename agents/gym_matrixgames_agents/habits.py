"""Two habits that are common in rock, paper, scissors, each drawn afresh for every match."""

import numpy as np
from numpy.random import Generator

from .draws import draw_dirichlet, draw_from
from .mixes import TIE, add_noise, best_reply_to_move, draw_between, fill, normalise, uniform
from .player import Player, Seat
from .procedural import MOST_ENTRIES

SLIPS = (0.0, 0.0, 0.1, 0.4)
DECAYS = (1.0, 1.0, 1.0, 0.98, 0.9, 0.5)
CONCENTRATIONS = (0.1, 0.5, 1.5)


class Tally(Player):
    """Count one side's moves, and act on the most frequent, or on the rarest.

    It replies best to that move if it counts the other side's, and plays it if it counts its own.
    For each match it draws which of these it does, how fast its counts fade, whether it keeps them
    apart by the last moves, how it breaks ties, whether it misses by some moves, and how often it
    slips into a random one.
    """

    compiled = True

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)
        contexts, width = game.moves * game.opponent_moves, max(game.moves, game.opponent_moves)
        self.counts = np.zeros((contexts if contexts * width <= MOST_ENTRIES else 1, width))
        self.context = 0
        self.redraw(game, rng)

    def redraw(self, game: Seat, rng: Generator) -> None:
        self.counts_own = rng.random() < 0.25
        self.sign = -1.0 if rng.random() < (0.6 if self.counts_own else 0.15) else 1.0
        """With −1, the rarest move counts as the top one."""
        self.decay = draw_from(DECAYS, rng)
        has_contexts = rng.random() < 2 / 3 and len(self.counts) > 1
        self.minds_own = rng.random() < 0.5 and has_contexts
        self.minds_theirs = rng.random() < 0.5 and has_contexts
        self.shares_ties = rng.random() < 1 / 3
        self.shift = draw_between(0, game.moves - 1, rng) if rng.random() < 0.2 else 0
        self.slip = draw_from(SLIPS, rng)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        moves = game.moves if self.counts_own else game.opponent_moves
        for move in range(moves):
            self.counts[self.context][move] *= self.decay
        self.counts[self.context][mine if self.counts_own else theirs] += 1.0
        self.context = mine * game.opponent_moves if self.minds_own else 0
        self.context += theirs if self.minds_theirs else 0

        top = self.sign * self.counts[self.context][0]
        for move in range(moves):
            top = max(top, self.sign * self.counts[self.context][move])
        fill(self.strategy, 0.0)
        for move in range(moves):
            if self.sign * self.counts[self.context][move] > top - TIE:
                answer = move if self.counts_own else best_reply_to_move(game.relative, move)
                self.strategy[(answer + self.shift) % game.moves] += 1.0
                if not self.shares_ties:
                    break
        normalise(self.strategy, self.strategy)
        add_noise(self.strategy, self.slip)


class Rotator(Player):
    """Play the move that lies a random number of places after the last one.

    For each match it draws the chance of each number, whether it counts from its own last move or
    the other side's, and whether the chances depend on how far apart those two were.
    """

    compiled = True
    knows_payoffs = False

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)
        self.chances = np.zeros((game.moves if game.moves**2 <= MOST_ENTRIES else 1, game.moves))
        self.redraw(game, rng)

    def redraw(self, game: Seat, rng: Generator) -> None:
        self.from_own = rng.random() < 2 / 3
        self.rows = len(self.chances) if rng.random() < 1 / 3 else 1
        concentration = draw_from(CONCENTRATIONS, rng)
        for row in range(len(self.chances)):
            draw_dirichlet(self.chances[row], concentration, rng)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        start, row = mine if self.from_own else theirs, (mine - theirs) % self.rows
        for places in range(game.moves):
            self.strategy[(start + places) % game.moves] = self.chances[row][places]

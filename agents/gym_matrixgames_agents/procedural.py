"""An opponent with a new rule in every match, so that a learner cannot memorise it."""

import numpy as np
from numpy.random import Generator

from . import checks
from .draws import draw_dirichlet, draw_from, draw_weighted
from .mixes import TIE, add_noise, copy_into, draw_between, fill, play_pure, uniform
from .player import Player, Seat

TABLE, CYCLE, BLOCKS, BEST_REPLY = range(4)
SLIPS = (0.0, 0.1, 0.3)

CONTEXTS = ((0, 0), (1, 0), (2, 0), (0, 1), (0, 2), (1, 1))
"""How many of its own last moves, and of the other side's, a table may look at."""
MOST_ENTRIES = 4096
"""A context whose table would be larger is never drawn."""
CONCENTRATIONS = (0.05, 0.3, 1.0)
"""Dirichlet's α for a table's rows: from nearly pure moves to any mix at all."""

SHORTEST_CYCLE, LONGEST_CYCLE = 2, 8
SHORTEST_MEAN_BLOCK, LONGEST_MEAN_BLOCK = 4, 40
MOST_BLOCKS = 32

DECAYS = (0.0, 0.5, 0.8, 0.95, 1.0)
"""What is left, after a round, of the counts that a best reply is made to."""


class Procedural(Player):
    """Draw a new rule for each match: a table, a cycle, blocks or a best reply.

    Whatever the rule, it slips into a random move with a probability of 0, 0.1 or 0.3, which is
    also drawn for the match. Each argument is a family's weight in the draw; 0 leaves it out.

    Args:
        table: A random mix for each context. The context is nothing, its own last move or two,
            the other side's last move or two, or both last moves.
        cycle: 2 to 8 random moves, over and over.
        blocks: Blocks of one move, with random lengths whose mean is from 4 to 40.
        best_reply: The best reply to fading counts of the other side's moves.
    """

    compiled = True

    def __init__(
        self, *, table: float = 3, cycle: float = 1, blocks: float = 1, best_reply: float = 1
    ) -> None:
        self.weights = checks.weights(
            {"table": table, "cycle": cycle, "blocks": blocks, "best_reply": best_reply}
        )
        self.knows_payoffs = self.weights[BEST_REPLY] > 0

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)
        # For each context that fits, how many different pasts it tells apart on each side.
        self.own_pasts, self.their_pasts = [], []
        rows = 1
        for own_order, their_order in CONTEXTS:
            own, theirs = game.moves**own_order, game.opponent_moves**their_order
            if own * theirs == 1 or own * theirs * game.moves <= MOST_ENTRIES:
                self.own_pasts.append(own)
                self.their_pasts.append(theirs)
                rows = max(rows, own * theirs)
        self.table = np.zeros((rows, game.moves))
        self.own_past = self.their_past = 0
        """Each side's last moves, read as the digits of one number. They start as move 0."""

        self.block_moves = [0] * MOST_BLOCKS
        self.block_lengths = [0] * MOST_BLOCKS
        self.block = self.played = 0

        self.scores = [0.0] * game.moves
        """What each move earns against the fading counts."""
        self.redraw(game, rng)

    def redraw(self, game: Seat, rng: Generator) -> None:
        # Every family's part is set afresh, so that nothing is left of an earlier rule.
        self.family = draw_weighted(self.weights, rng)
        self.slip = draw_from(SLIPS, rng)
        self.decay = draw_from(DECAYS, rng)
        self.draw_table(rng)
        self.draw_schedule(game, rng)
        if self.family == TABLE:
            copy_into(self.strategy, self.table[0])
        elif self.family == BEST_REPLY:
            copy_into(self.strategy, game.maximin)
        else:
            play_pure(self.strategy, self.block_moves[0])
        add_noise(self.strategy, self.slip)

    def draw_table(self, rng: Generator) -> None:
        self.context = draw_between(0, len(self.own_pasts) - 1, rng)
        concentration = draw_from(CONCENTRATIONS, rng)
        rows = self.own_pasts[self.context] * self.their_pasts[self.context]
        for row in range(len(self.table)):
            if self.family == TABLE and row < rows:
                draw_dirichlet(self.table[row], concentration, rng)
            else:
                fill(self.table[row], 0.0)

    def draw_schedule(self, game: Seat, rng: Generator) -> None:
        """Draw the blocks' moves and lengths. A cycle is a short schedule of one-round blocks."""
        cycle_length = draw_between(SHORTEST_CYCLE, LONGEST_CYCLE, rng)
        mean_length = draw_between(SHORTEST_MEAN_BLOCK, LONGEST_MEAN_BLOCK, rng)
        self.blocks = cycle_length if self.family == CYCLE else MOST_BLOCKS
        move = draw_between(0, game.moves - 1, rng)
        for block in range(MOST_BLOCKS):
            self.block_moves[block] = move
            self.block_lengths[block] = 1
            if self.family == BLOCKS:
                self.block_lengths[block] = draw_between(1, 2 * mean_length - 1, rng)
                move = (move + draw_between(1, game.moves - 1, rng)) % game.moves
            elif self.family == CYCLE:
                move = draw_between(0, game.moves - 1, rng)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        if self.family == TABLE:
            self.follow_table(game, mine, theirs)
        elif self.family == BEST_REPLY:
            self.reply_best(game, theirs)
        else:
            self.follow_schedule()
        add_noise(self.strategy, self.slip)

    def follow_table(self, game: Seat, mine: int, theirs: int) -> None:
        own_pasts, their_pasts = self.own_pasts[self.context], self.their_pasts[self.context]
        self.own_past = (self.own_past * game.moves + mine) % own_pasts
        self.their_past = (self.their_past * game.opponent_moves + theirs) % their_pasts
        copy_into(self.strategy, self.table[self.own_past * their_pasts + self.their_past])

    def reply_best(self, game: Seat, theirs: int) -> None:
        best = 0
        for i in range(game.moves):
            self.scores[i] = self.decay * self.scores[i] + game.relative[i][theirs]
            best = i if self.scores[i] > self.scores[best] + TIE else best
        play_pure(self.strategy, best)

    def follow_schedule(self) -> None:
        self.played += 1
        if self.played == self.block_lengths[self.block]:
            self.played = 0
            self.block = (self.block + 1) % self.blocks
        play_pure(self.strategy, self.block_moves[self.block])

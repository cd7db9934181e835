"""Players that follow a schedule, whatever the other side does."""

from collections.abc import Sequence

from numpy.random import Generator

from . import checks
from .mixes import draw_between, play_pure
from .player import Player, Seat

TEST_3 = ((0, 8), (1, 18), (2, 47), (1, 20), (0, 17), (1, 18), (2, 22), (1, 18), (0, 9), (2, 23))
"""Chaves does not print the schedule of Test 3. This one is reconstructed from Table 3."""

LONGEST_BLOCK = 10**12
RANDOM_BLOCKS = 128


class Blocks(Player):
    """Play each (move, rounds) of a schedule in turn, then start again. Test 3 by default."""

    compiled = True
    knows_payoffs = False

    def __init__(self, schedule: Sequence[tuple[int, int]] = TEST_3) -> None:
        blocks = [checks.listed("A block", block) for block in checks.listed("schedule", schedule)]
        if any(len(block) != 2 for block in blocks):
            raise ValueError("schedule must list pairs of (move, rounds), as in [(0, 8), (1, 18)].")
        self.moves = [checks.whole("A move", move) for move, _ in blocks]
        self.lengths = [checks.whole("A block's length", n, 1, LONGEST_BLOCK) for _, n in blocks]

    def reset(self, game: Seat, rng: Generator) -> None:
        self.block = 0
        self.played = 0
        self.strategy = [0.0] * game.moves
        self.redraw(game, rng)
        checks.legal_moves("The schedule", self.moves, game.moves)
        play_pure(self.strategy, self.moves[0])

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.played += 1
        if self.played == self.lengths[self.block]:
            self.played = 0
            self.block = (self.block + 1) % len(self.moves)
            play_pure(self.strategy, self.moves[self.block])


class MoveSequence(Blocks):
    """Play the given moves in order, then start again."""

    compiled = True

    def __init__(self, moves: Sequence[int]) -> None:
        super().__init__([(move, 1) for move in checks.listed("moves", moves)])


class RandomBlocks(Blocks):
    """Play a schedule of 128 blocks drawn for each match; each block changes the move."""

    compiled = True

    def __init__(self, shortest: int = 5, longest: int = 40) -> None:
        super().__init__([(0, 1)] * RANDOM_BLOCKS)
        self.shortest = checks.whole("shortest", shortest, 1, LONGEST_BLOCK)
        self.longest = checks.whole("longest", longest, self.shortest, LONGEST_BLOCK)

    def redraw(self, game: Seat, rng: Generator) -> None:
        move = draw_between(0, game.moves - 1, rng)
        play_pure(self.strategy, move)
        for block in range(len(self.moves)):
            self.moves[block] = move
            self.lengths[block] = draw_between(self.shortest, self.longest, rng)
            move = (move + draw_between(1, game.moves - 1, rng)) % game.moves

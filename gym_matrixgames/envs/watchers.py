"""Players that do nothing but keep the observation that an env would give in their place."""

import numpy as np
from numpy.random import Generator

from gym_matrixgames_agents import Player, Seat, StonePlayer, Stones
from gym_matrixgames_agents.mixes import uniform

from .observations import Layout, clear, note_position, note_round, note_take


class Watcher:
    def __init__(self, layout: Layout) -> None:
        vars(self).update(layout._asdict())  # Compiled code reads `self` as the layout.
        self.layout = layout

    def start_watching(self) -> None:
        self.strategy = uniform(self.layout.moves)
        self.observation = np.zeros(self.layout.size, dtype=np.float32)
        self.counts = [0] * self.layout.opponent_moves
        self.turn = 0
        self.stones = 0
        self.due = True
        """Whether the observation has changed since somebody last set `strategy` from it."""


class MatrixWatcher(Watcher, Player):
    compiled = True

    def reset(self, game: Seat, rng: Generator) -> None:
        self.start_watching()

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.turn += 1
        note_round(self, self.observation, self.counts, self.turn, mine, theirs)
        self.due = True


class StoneWatcher(Watcher, StonePlayer):
    compiled = True

    def reset(self, game: Stones, rng: Generator) -> None:
        self.start_watching()
        self.due = False

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.stones, self.turn, self.due = stones, turn, True
        note_position(self, self.observation, stones, turn)

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        note_take(self, self.observation, action, mine)

    def finish(self, game: Stones, won: bool) -> None:
        clear(self.observation)

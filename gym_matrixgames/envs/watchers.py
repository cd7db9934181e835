"""Players that do nothing but keep the observation that an env would give in their place."""

import functools
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from gym_matrixgames.games.stones import PILE
from gym_matrixgames_agents import Player, Seat, StonePlayer, Stones
from gym_matrixgames_agents.mixes import uniform

from .observations import Layout, Part, clear, joined_update
from .parts import MATRIX_PARTS, STONE_PARTS
from .state import MINE, NO_ACTION, STATE_SIZE, THEIRS, TURNS


class Watcher:
    parts: ClassVar[tuple[Part, ...]]

    def __init__(self, layout: Layout) -> None:
        vars(self).update(layout._asdict())  # Compiled code reads `self` as the layout.
        self.layout = layout

    def note(self, view: Any, memory: Any, state: Any, reward: float) -> None:
        joined_update(self.parts, self.layout.observed)(self, view, memory, state, reward)

    def start_watching(self) -> None:
        self.strategy = uniform(self.layout.moves)
        self.observation = np.zeros(self.layout.size, dtype=np.float32)
        self.memory = np.zeros(self.layout.memory_size)
        self.state = [0] * STATE_SIZE
        self.state[MINE] = self.state[THEIRS] = NO_ACTION
        self.due = True
        """Whether the observation has changed since somebody last set `strategy` from it."""


class MatrixWatcher(Watcher, Player):
    parts = MATRIX_PARTS

    def reset(self, game: Seat, rng: Generator) -> None:
        self.start_watching()

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.state[TURNS] += 1
        self.state[MINE], self.state[THEIRS] = mine, theirs
        self.note(self.observation, self.memory, self.state, game.payoffs[mine, theirs])
        self.due = True


class StoneWatcher(Watcher, StonePlayer):
    parts = STONE_PARTS

    def reset(self, game: Stones, rng: Generator) -> None:
        self.start_watching()
        self.due = False

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.state[PILE], self.state[TURNS], self.due = stones, turn, True
        self.note(self.observation, self.memory, self.state, 0.0)

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        self.state[MINE if mine else THEIRS] = action

    def finish(self, game: Stones, won: bool) -> None:
        self.abandon(game)

    def abandon(self, game: Stones) -> None:
        clear(self.observation)
        clear(self.memory)
        self.state[MINE] = self.state[THEIRS] = NO_ACTION


def compiled_watcher(kind: Any, layout: Layout) -> Watcher:
    """A watcher that compiles, since its class has the update of just these parts as a method."""
    return _compiled_class(kind, layout.observed)(layout)


@functools.cache
def _compiled_class(kind: type[Watcher], observed: tuple[int, ...]) -> type[Watcher]:
    def reduce(self: Watcher) -> tuple[Any, ...]:  # Pickle cannot find this class by name.
        return compiled_watcher, (kind, self.layout), vars(self)

    members = {"compiled": True, "note": joined_update(kind.parts, observed), "__reduce__": reduce}
    return type(kind.__name__, (kind,), members)

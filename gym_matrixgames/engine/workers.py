"""Playing blocks of matches, in slices short enough for Ctrl-C."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gym_matrixgames.games.stones import POSITION_SIZE
from gym_matrixgames_agents.player import AnyPlayer, Seat, Stones

from .drawing import bad_strategy
from .inspecting import users_parts
from .lanes import Lanes, Loop, SequentialPlayer, decide_batch

# A lane's row of progress: a stone position, then these.
STARTED, PLAYED, FAULTY_SIDE = range(POSITION_SIZE, POSITION_SIZE + 3)
PROGRESS_SIZE = POSITION_SIZE + 3
FAULT = -1
"""What a loop returns after a bad strategy. Otherwise it returns how many lanes are unfinished."""

SLICE_SECONDS = 0.05
MOST_LANES = 1024
Side = tuple[AnyPlayer, Seat | Stones]
"""A player, and the game as it sees it."""


@dataclass
class Work:
    """`count` matches between two players, of about `length` moves each."""

    loop: Loop
    players: tuple[AnyPlayer, AnyPlayer]
    games: tuple[Seat | Stones, Seat | Stones]
    arguments: Callable[[bool], tuple[object, ...]]
    """The loop's own arguments, in the form for compiled (True) or plain code."""
    count: int
    length: int
    moves: tuple[int, int]
    unit: str

    @cached_property
    def has_users_code(self) -> bool:
        return any(map(users_parts, self.players))

    @property
    def is_sequential(self) -> bool:
        """Whether its matches must not be played side by side."""
        return any(isinstance(player, SequentialPlayer) for player in self.players)

    @property
    def sides(self) -> list[Side]:
        return list(zip(self.players, self.games, strict=True))


class Worker:
    """Plays one block of matches after another on its own pair of lanes."""

    def __init__(self, work: Work, lanes: list[Lanes], native: bool, kept: list[AnyPlayer]) -> None:
        self.work, self.lanes, self.native, self.kept = work, lanes, native, kept
        self.arguments = work.arguments(native)
        self.batched = any(side.batch for side in lanes)
        self.most_moves = 1 if self.batched else 4
        self.stopped = False

    def play(self, starts: Iterator[int]) -> None:
        for first in starts:
            used = min(self.lanes[0].count, self.work.count - first)
            progress: Any = (
                np.zeros((used, PROGRESS_SIZE), np.int64)
                if self.native
                else [[0] * PROGRESS_SIZE for _ in range(used)]
            )
            if self.batched:
                self._slice(progress, first, 0)
            while not self.stopped and self._slice(progress, first, self.most_moves):
                pass
            if self.stopped:
                return
            if self.kept:
                self.kept[first : first + used] = map(self.lanes[0].snapshot, range(used))

    def _slice(self, progress: Any, first: int, most_moves: int) -> int:
        """Play up to `most_moves` more moves in each lane, and return how many are unfinished."""
        agents, opponents = self.lanes
        began = time.perf_counter()
        unfinished: int = agents.play(
            self.work.loop, opponents, progress, first, most_moves, *self.arguments
        )
        if unfinished == FAULT:
            raise self._fault(progress)
        decide_batch(agents)
        decide_batch(opponents)
        if not self.batched:
            took = time.perf_counter() - began
            if took > 4 * SLICE_SECONDS:
                self.most_moves = max(self.most_moves // 4, 1)
            elif unfinished and took < SLICE_SECONDS:
                self.most_moves *= 4
        return unfinished

    def _fault(self, progress: Any) -> ValueError:
        lane = next(i for i, row in enumerate(progress) if row[FAULTY_SIDE])
        role = progress[lane][FAULTY_SIDE] - 1
        when = f"{self.work.unit} {progress[lane][PLAYED] + 1}"
        return bad_strategy(self.lanes[role].snapshot(lane), self.work.moves[role], when)

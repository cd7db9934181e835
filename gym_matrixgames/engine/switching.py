"""A single env's heavy opponent, which goes over to compiled code once that pays."""

import time
from typing import Any

from numpy.random import Generator

from gym_matrixgames_agents.player import Player, Seat

from . import running
from .inspecting import can_compile, own_methods

HEAVY_SECONDS = 1e-4
"""A quicker `observe` gains too little from a compiled call to be worth loading Numba."""
SECONDS_BETWEEN_CHECKS = 0.25


def is_heavy(player: Player, game: Seat) -> bool:
    learns = can_compile(player) and "observe" in own_methods(player)
    return learns and running.seconds_per_call(player, game, 2) > HEAVY_SECONDS


class SwitchingPlayer(Player):
    """Plays exactly as `player` does. Resets are always plain Python."""

    def __init__(self, player: Player) -> None:
        self._player, self._seconds = player, 0.0
        self._compiled: Any = None

    @property
    def player(self) -> Player:
        """The player itself, with its attributes up to date."""
        if self._compiled:
            self._compiled.hand_back()
        return self._player

    def reset(self, game: Seat, rng: Generator) -> None:
        if self._compiled:
            self._compiled.borrowed = False  # A reset undoes whatever a match has changed.
        self._player.reset(game, rng)
        self.strategy = self._player.strategy

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        if self._compiled and self._compiled.observe(mine, theirs):
            self.strategy = self._compiled.strategy.tolist()
            return
        began = time.perf_counter()
        self._player.observe(game, mine, theirs)
        self.strategy = self._player.strategy
        self._seconds += time.perf_counter() - began
        if self._seconds > SECONDS_BETWEEN_CHECKS and not self._compiled:
            self._consider_compiling(game)

    def _consider_compiling(self, game: Seat) -> None:
        sides, seconds, self._seconds = [(self._player, game)], self._seconds, 0.0
        if running.compiling_pays(sides, seconds):
            from .native.single import CompiledPlayer

            self._compiled = CompiledPlayer(self._player, game)
        else:
            running.note_plain_time(sides, seconds)

    def __getstate__(self) -> dict[str, Any]:
        # Addresses hold in this process only, so a copy starts in Python.
        return vars(self) | {"_player": self.player, "_compiled": None}

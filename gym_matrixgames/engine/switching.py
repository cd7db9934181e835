"""A single env's slow opponent, which goes over to compiled code once it has played enough."""

from typing import Any

from numpy.random import Generator

from gym_matrixgames_agents.player import Player, Seat

from .inspecting import can_compile, has_long_run_time

ROUNDS_BETWEEN_CHECKS = 50


def gains_from_switching(player: Player) -> bool:
    """Whether its `observe` takes longer in Python than a call of compiled code does."""
    return has_long_run_time(player) and can_compile(player)


class SwitchingPlayer(Player):
    """Plays exactly as `player` does. Resets are always plain Python."""

    def __init__(self, player: Player) -> None:
        self._player, self._plain_rounds = player, 0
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
        self._player.observe(game, mine, theirs)
        self.strategy = self._player.strategy
        self._plain_rounds += 1
        if not self._compiled and self._plain_rounds % ROUNDS_BETWEEN_CHECKS == 0:
            self._compile_if_worthwhile(game)

    def _compile_if_worthwhile(self, game: Seat) -> None:
        from .running import should_compile  # Most envs have no slow opponent.

        if should_compile([(self._player, game)], ROUNDS_BETWEEN_CHECKS):
            from .native.single import CompiledPlayer

            self._compiled = CompiledPlayer(self._player, game)

    def __getstate__(self) -> dict[str, Any]:
        # Addresses hold in this process only, so a copy starts in Python.
        return vars(self) | {"_player": self.player, "_compiled": None}

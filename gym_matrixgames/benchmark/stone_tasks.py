"""The stone game as the benchmark sees it, in single games and in matches."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from gym_matrixgames.engine.inspecting import keep_members
from gym_matrixgames.engine.proxy import try_reset
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.envs.config import StoneConfig, config_as_data
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.players.best_replies import best_win_rate
from gym_matrixgames.players.paper import STONE_OPPONENTS
from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.players.simulation import simulate_stones
from gym_matrixgames.support.types import Mask
from gym_matrixgames_agents import StonePlayer, StonePopulation
from gym_matrixgames_agents.flawed import piles_that_matter
from gym_matrixgames_agents.player import AnyPlayer

from . import lineups
from .frozen import Frozen
from .records import COMPILE_FROM, WIN_RATE, Budget, Ceiling, Column, Metrics, OnlineRun

if TYPE_CHECKING:
    from gym_matrixgames.sb3.training import Training

GAMES_IN_A_MATCH = 20


class StoneTask:
    kind, lineup = "stones", lineups.STONES
    player_class, population_class = StonePlayer, StonePopulation
    metrics = (WIN_RATE,)
    seat_metric, seats = WIN_RATE, ("As the agent", "As the opponent")
    training_unit, online_unit, online_metric = "games", "games", WIN_RATE.name
    value, span, rules = None, 1.0, ""

    def __init__(self, name: str, game: StoneGame, games: int = 1) -> None:
        self.name, self.game, self.config = name, game, StoneConfig(**game.options(), games=games)
        self.fingerprint = key_of(config_as_data(self.config))

    def in_matches(self) -> StoneMatchTask:
        return StoneMatchTask(self.name, self.game)

    def simulate_options(self, seat: int = 0) -> dict[str, Any]:
        return self.game.options()

    def check(self, player: AnyPlayer, seat: int) -> None:
        try_reset(player, self.game)

    def source_opponents(self) -> dict[str, str]:
        return {spec: spec for spec in STONE_OPPONENTS}

    def column(self, opponent: AnyPlayer, label: str, groups: tuple[str, ...] = ()) -> Column:
        ceiling = Ceiling(1.0, False, "every game won")
        if _is_stationary(opponent):
            ceiling = Ceiling(
                best_win_rate(opponent, **self.simulate_options()), True, "dynamic programming"
            )
        return Column(label, ceiling, groups=groups)

    def training_budget(self, sizes: Budget) -> Budget:
        return Budget(train_games=sizes.train_games, games=sizes.matches)

    def online_budget(self, sizes: Budget) -> Budget:
        return Budget(games=sizes.games, repeats=sizes.repeats)

    def tournament_budget(self, repeats: int, length: int) -> Budget:
        return Budget(runs=repeats, games=length)

    def _wins(
        self, player: PlayerLike, opponent: AnyPlayer, runs: int, games: int, seed: int
    ) -> Mask:
        how: dict[str, Any] = {"seed": seed, "compiled": runs >= COMPILE_FROM or None}
        return simulate_stones(
            player, opponent, **self.simulate_options(), runs=runs, games=games, **how
        ).wins

    def measure(self, player: PlayerLike, opponent: AnyPlayer, count: int, seed: int) -> Metrics:
        # Games go side by side, for the networks' batches, unless the opponent learns across them.
        if _is_stationary(opponent):
            return {WIN_RATE.name: float(self._wins(player, opponent, count, 1, seed).mean())}
        player = player.through_a_run() if isinstance(player, Frozen) else player
        return {WIN_RATE.name: float(self._wins(player, opponent, 1, count, seed).mean())}

    def measure_both(
        self, player: PlayerLike, opponent: AnyPlayer, budget: Budget, seed: int
    ) -> Metrics:
        wins = self._wins(player, opponent, budget.runs, budget.games, seed)
        return {WIN_RATE.name: float(wins.mean())}

    def play_online(
        self, player: PlayerLike, opponent: AnyPlayer, budget: Budget, seed: int
    ) -> OnlineRun:
        wins = self._wins(player, opponent, budget.repeats, budget.games, seed)
        return OnlineRun({WIN_RATE.name: float(wins.mean())}, wins.mean(axis=0))

    def train_online(
        self, training: Training, opponent: AnyPlayer, budget: Budget, seed: int
    ) -> OnlineRun:
        played = training.run_first_match(seed, games=budget.games)
        wins = np.array([float(step.reward > 0) for step in played if step.reward])
        return OnlineRun({WIN_RATE.name: float(wins.mean())}, wins, training.has_learned)


class StoneMatchTask(StoneTask):
    """Matches of several games from a lost position, so that only the opponent's flaws can win."""

    def __init__(self, name: str, game: StoneGame) -> None:
        super().__init__(name, lost := _from_a_lost_position(game), GAMES_IN_A_MATCH)
        self.rules = f"matches of {GAMES_IN_A_MATCH} games from {lost.largest_pile} stones"
        if lost.winning[lost.largest_pile] != (lost.first == "opponent"):
            self.rules += ", a won position, since none is lost"
        elif not piles_that_matter(lost):
            self.rules += ", which nobody can win, since no take matters"

    def training_budget(self, sizes: Budget) -> Budget:
        return Budget(train_games=sizes.train_games, runs=sizes.matches, games=GAMES_IN_A_MATCH)

    def measure(self, player: PlayerLike, opponent: AnyPlayer, count: int, seed: int) -> Metrics:
        keep_members(opponent)
        wins = self._wins(player, opponent, count, GAMES_IN_A_MATCH, seed)
        return {WIN_RATE.name: float(wins.mean())}


def _from_a_lost_position(game: StoneGame) -> StoneGame:
    """The game from the largest pile, up to its own, that the agent loses to perfect play.

    If every such pile is too small for a take, it is the game's own largest.
    """
    first = "opponent" if game.first == "opponent" else "agent"
    piles = range(game.smallest_take, game.largest_pile + 1)
    lost = [pile for pile in piles if game.winning[pile] == (first == "opponent")]
    return StoneGame(max(lost, default=game.largest_pile), game.takes, first, game.misere)


def _is_stationary(opponent: AnyPlayer) -> bool:
    return isinstance(opponent, StonePlayer) and opponent.stationary

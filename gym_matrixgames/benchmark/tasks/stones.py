"""The stone game in the benchmark."""

from typing import Any

import numpy as np

from gym_matrixgames.envs.settings import StoneSetting
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.players.best_replies import solve_against
from gym_matrixgames.players.paper import STONE_OPPONENTS
from gym_matrixgames.players.simulation import simulate_stones
from gym_matrixgames_agents import StonePlayer, StonePopulation

from ..metrics import WIN_RATE
from ..records import Budget, Ceiling, Column, Metrics
from . import lineups
from .base import MANY, OnlineRun, Task


class StoneTask(Task):
    kind = "stones"
    player_class, population_class = StonePlayer, StonePopulation
    lineup = lineups.STONES
    metrics, seat_metric = (WIN_RATE,), WIN_RATE
    seats = ("As the agent", "As the opponent")
    training_unit, online_unit, online_metric = "games", "games", WIN_RATE.name
    shows_cross_play = False

    def __init__(self, name: str, game: StoneGame) -> None:
        super().__init__(name, StoneSetting(**game.options()))
        self.game = game

    def rules(self, seat: int = 0) -> dict[str, Any]:
        return self.game.options()

    def check(self, player: Any, seat: int) -> None:
        player.reset(self.game, np.random.default_rng(0))

    def source_opponents(self) -> dict[str, str]:
        return {spec: spec for spec in STONE_OPPONENTS}

    def column(self, opponent: Any, label: str, group: str) -> Column:
        ceiling = Ceiling(1.0, False, "every game won")
        if opponent.stationary:
            ceiling = Ceiling(solve_against(self.game, opponent), True, "dynamic programming")
        return Column(label, ceiling, group=group)

    def training_budget(self, sizes: Budget) -> Budget:
        return Budget(train_games=sizes.train_games, games=sizes.matches)

    def online_budget(self, sizes: Budget) -> Budget:
        return Budget(games=sizes.games, repeats=sizes.repeats)

    def tournament_budget(self, repeats: int, length: int) -> Budget:
        return Budget(runs=repeats, games=length)

    def _wins(self, player: Any, opponent: Any, runs: int, games: int, seed: int) -> Any:
        how: dict[str, Any] = {"seed": seed, "compiled": runs >= MANY or None}
        return simulate_stones(player, opponent, **self.rules(), runs=runs, games=games, **how).wins

    def measure(self, player: Any, opponent: Any, count: int, seed: int) -> Metrics:
        # Games go side by side, for the networks' batches, unless the opponent learns across them.
        if opponent.stationary:
            return {WIN_RATE.name: float(self._wins(player, opponent, count, 1, seed).mean())}
        player = getattr(player, "through_a_run", player)
        return {WIN_RATE.name: float(self._wins(player, opponent, 1, count, seed).mean())}

    def measure_both(self, player: Any, opponent: Any, budget: Budget, seed: int) -> Metrics:
        wins = self._wins(player, opponent, budget.runs, budget.games, seed)
        return {WIN_RATE.name: float(wins.mean())}

    @staticmethod
    def second_seat(metrics: Metrics) -> float:
        return 1 - metrics[WIN_RATE.name]

    def play_online(self, player: Any, opponent: Any, budget: Budget, seed: int) -> OnlineRun:
        wins = self._wins(player, opponent, budget.repeats, budget.games, seed)
        return OnlineRun({WIN_RATE.name: float(wins.mean())}, wins.mean(axis=0))

    def train_online(self, training: Any, opponent: Any, budget: Budget, seed: int) -> OnlineRun:
        rewards = training.run_first_match(seed, games=budget.games)
        wins = np.array([float(reward > 0) for reward in rewards if reward])
        return OnlineRun({WIN_RATE.name: float(wins.mean())}, wins, training.has_learned)

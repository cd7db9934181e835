"""Matrix games in the benchmark."""

from typing import Any

import numpy as np

from gym_matrixgames.engine.drawing import bad_strategy, strategy_fault
from gym_matrixgames.engine.results import Matches
from gym_matrixgames.envs.settings import MatrixSetting
from gym_matrixgames.games.catalogue import chaves
from gym_matrixgames.games.matrix import Game
from gym_matrixgames.players.paper import TESTS
from gym_matrixgames.players.simulation import simulate
from gym_matrixgames_agents import Player, Population

from ..metrics import EXPLOITABILITY, GAIN, OPPONENT_GAIN, PAYOFF, REGRET
from ..records import Budget, Column, Metrics
from . import ceilings, lineups
from .base import MANY, OnlineRun, Task

RAW_PARTS = ("history", "frequencies", "own_history")
MOST_RECORDED = 20_000_000
"""Rounds. Beyond this there is too little luck left to be worth the memory."""


class MatrixTask(Task):
    kind = "matrix"
    player_class, population_class = Player, Population
    lineup = lineups.MATRIX
    metrics, seat_metric = (PAYOFF, GAIN, REGRET, EXPLOITABILITY), GAIN
    seats = ("Choosing rows", "Choosing columns")
    training_unit, online_unit, online_metric = "steps", "rounds", "reward"
    shows_cross_play = True

    def __init__(self, name: str, game: Game, rounds: int, history: int) -> None:
        super().__init__(name, MatrixSetting(game, rounds, history, RAW_PARTS))
        self.game, self.rounds = game, rounds
        self.value, self.span = game.value, game.seat(0).span

    def rules(self, seat: int = 0) -> dict[str, Any]:
        return {"game": self.game, "rounds": self.rounds, "seat": seat}

    def check(self, player: Any, seat: int) -> None:
        seen = self.game.seat(seat)
        player.reset(seen, np.random.default_rng(0))
        if strategy_fault(getattr(player, "strategy", None), seen.moves):
            raise bad_strategy(player, seen.moves, "round 1")

    def source_opponents(self) -> dict[str, str]:
        scripted = {"minimax": "minimax", "random_blocks": "random_blocks"}
        ours, papers = self.game.seat(0).relative, chaves().seat(0).relative
        if np.shape(ours) == np.shape(papers) and np.allclose(ours, papers):
            scripted = {spec: f"Test {test}" for test, spec in TESTS.items()}
        return scripted | {"random_mix": "random_mix", "fictitious_play": "fictitious_play"}

    def column(self, opponent: Any, label: str, group: str) -> Column:
        ceiling = ceilings.ceiling(self.game, self.rounds, opponent)
        return Column(label, ceiling, not ceilings.pays_all_alike(self.game, opponent), group)

    def training_budget(self, sizes: Budget) -> Budget:
        return Budget(train_steps=sizes.train_steps, matches=sizes.matches, rounds=self.rounds)

    def online_budget(self, sizes: Budget) -> Budget:
        return Budget(matches=sizes.matches, rounds=self.rounds, repeats=sizes.repeats)

    def tournament_budget(self, repeats: int, length: int) -> Budget:
        return Budget(matches=repeats, rounds=length)

    def _simulate(self, player: Any, opponent: Any, count: int, seed: int, record: bool) -> Matches:
        how: dict[str, Any] = {"exact": True, "record": record, "compiled": count >= MANY or None}
        return simulate(player, opponent, **self.rules(), matches=count, seed=seed, **how)

    def _metrics(self, run: Matches, opponent: Any) -> Metrics:
        payoff = float(run.expected_payoffs.mean())
        same_every_match = len(run.regrets) > 1 and np.ptp(run.expected_payoffs) < 1e-9 * self.span
        if hasattr(run, "actions") and self._is_bayesian(opponent) and not same_every_match:
            payoff = ceilings.payoff_without_luck(self.game, run.actions, run.opponent_actions)
        return {
            PAYOFF.name: payoff,
            GAIN.name: payoff - self.game.value,
            REGRET.name: float(run.regrets.mean()),
            EXPLOITABILITY.name: float(run.exploitabilities.mean()),
        }

    def _is_bayesian(self, opponent: Any) -> bool:
        return ceilings.has_bayes_ceiling(self.game, self.rounds, opponent)

    def measure(self, player: Any, opponent: Any, count: int, seed: int) -> Metrics:
        record = self._is_bayesian(opponent) and count * self.rounds <= MOST_RECORDED
        return self._metrics(self._simulate(player, opponent, count, seed, record), opponent)

    def measure_both(self, player: Any, opponent: Any, budget: Budget, seed: int) -> Metrics:
        run = self._simulate(player, opponent, budget.matches, seed, False)
        gain = float(run.opponent_expected_payoffs.mean()) - self.game.seat(1).value
        return self._metrics(run, opponent) | {OPPONENT_GAIN.name: gain}

    @staticmethod
    def second_seat(metrics: Metrics) -> float:
        return metrics[OPPONENT_GAIN.name]

    def play_online(self, player: Any, opponent: Any, budget: Budget, seed: int) -> OnlineRun:
        run = self._simulate(player, opponent, budget.repeats, seed, True)
        return OnlineRun(self._metrics(run, opponent), run.rewards.mean(axis=0))

    def train_online(self, training: Any, opponent: Any, budget: Budget, seed: int) -> OnlineRun:
        xs, ys, mine, theirs = [], [], [], []

        def note_round() -> None:
            lanes = training.env._lanes
            xs.append(training.last_strategy())
            ys.append(lanes.opponents.strategy(0))
            mine.append(training.env._actions[0])
            theirs.append(lanes.info()["opponent_action"][0])

        training.counter.before_step = note_round
        rewards = training.run_first_match(seed, steps=self.rounds)
        payoffs, x, y = self.game.payoffs, np.array(xs), np.array(ys)
        expected = ((x @ payoffs) * y).sum(axis=1).mean(keepdims=True)
        run = Matches(
            expected_payoffs=expected,
            regrets=np.maximum((y @ payoffs.T).max(axis=1).mean() - expected, 0.0),
            exploitabilities=np.maximum(self.game.value - (x @ payoffs).min(axis=1), 0.0),
            actions=np.array([mine]),
            # Each is seen a round late, and the last is not needed.
            opponent_actions=np.roll([theirs], -1),
        )
        found = OnlineRun(self._metrics(run, opponent), np.array(rewards))
        if (
            budget.repeats > 1
            and type(opponent) in ceilings.HIDDEN
            and not self._is_bayesian(opponent)
        ):
            # Its one match may be kinder than the many of the cheap agents. Regret is not.
            many = self.play_online("minimax", opponent, budget, seed).metrics
            payoff = many[PAYOFF.name] + many[REGRET.name] - found.metrics[REGRET.name]
            found.metrics.update({PAYOFF.name: payoff, GAIN.name: payoff - self.game.value})
        return found._replace(updated=training.has_learned)

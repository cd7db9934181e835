"""A matrix game as the benchmark sees it: its opponents, its budgets, and how it is scored."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from gym_matrixgames.engine.drawing import bad_strategy, strategy_fault
from gym_matrixgames.engine.matrix_loop import measure_rounds
from gym_matrixgames.engine.proxy import try_reset
from gym_matrixgames.engine.streams import key_of
from gym_matrixgames.envs.config import MatrixConfig, config_as_data
from gym_matrixgames.games.catalogue import chaves
from gym_matrixgames.games.matrix import Game, is_general_sum
from gym_matrixgames.players.paper import TESTS
from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.players.results import Matches
from gym_matrixgames.players.simulation import simulate
from gym_matrixgames_agents import Player, Population
from gym_matrixgames_agents.player import AnyPlayer

from . import ceilings, lineups
from .records import (
    COMPILE_FROM,
    EXPLOITABILITY,
    GAIN,
    OPPONENT_GAIN,
    PAYOFF,
    REGRET,
    Budget,
    Column,
    Metrics,
    OnlineRun,
)

if TYPE_CHECKING:
    from gym_matrixgames.sb3.training import Training

MOST_RECORDED = 20_000_000
"""The most rounds that `measure` records. Beyond it, too little luck is left to be worth memory."""


class MatrixTask:
    kind, lineup = "matrix", lineups.MATRIX
    player_class, population_class = Player, Population
    metrics = PAYOFF, GAIN, REGRET, EXPLOITABILITY
    """The metrics that are scored. The first ranks the agents."""
    seat_metric, seats = GAIN, ("Choosing rows", "Choosing columns")
    """What ranks the players of a tournament, and the names of its two seats."""
    training_unit, online_unit, online_metric = "steps", "rounds", "reward"
    rules = ""

    def __init__(
        self, name: str, game: Game, rounds: int, history: int, lineup: lineups.Lineup | None
    ) -> None:
        self.name, self.game, self.rounds = name, game, rounds
        self.config = MatrixConfig(game, rounds, history, lineups.RAW_MOVES)
        self.fingerprint = key_of(config_as_data(self.config))
        self.value, self.span = game.value, game.seat(0).span
        usual = lineups.GENERAL_SUM if is_general_sum(game.seat(0)) else lineups.MATRIX
        self.lineup = lineup or usual

    def in_matches(self) -> MatrixTask:
        """The task in which an episode is long enough to show what the opponent is like."""
        return self

    def simulate_options(self, seat: int = 0) -> dict[str, Any]:
        """The arguments that give `simulate` this game."""
        return {"game": self.game, "rounds": self.rounds, "seat": seat}

    def check(self, player: AnyPlayer, seat: int) -> None:
        """Raise ValueError if the player does not fit the game."""
        seen = self.game.seat(seat)
        player = try_reset(player, seen)
        if strategy_fault(getattr(player, "strategy", None), seen.moves):
            raise bad_strategy(player, seen.moves, "round 1")

    def source_opponents(self) -> dict[str, str]:
        """The opponents of the 1974 paper, or their like in another game, each with its label."""
        scripted = {"minimax": "minimax", "random_blocks": "random_blocks"}
        ours, papers = self.game.seat(0).relative, chaves().seat(0).relative
        if np.shape(ours) == np.shape(papers) and np.allclose(ours, papers):
            scripted = {spec: f"Test {test}" for test, spec in TESTS.items()}
        others = "random_mix", "fictitious_play", *self.lineup.familiar
        return scripted | {spec: lineups.SHORT_NAMES.get(spec, spec) for spec in others}

    def column(self, opponent: AnyPlayer, label: str, groups: tuple[str, ...] = ()) -> Column:
        ceiling = ceilings.ceiling(self.game, self.rounds, opponent)
        return Column(label, ceiling, not ceilings.pays_all_alike(self.game, opponent), groups)

    def training_budget(self, sizes: Budget) -> Budget:
        return Budget(train_steps=sizes.train_steps, matches=sizes.matches, rounds=self.rounds)

    def online_budget(self, sizes: Budget) -> Budget:
        return Budget(matches=sizes.matches, rounds=self.rounds, repeats=sizes.repeats)

    def tournament_budget(self, repeats: int, length: int) -> Budget:
        return Budget(matches=repeats, rounds=length)

    def _simulate(
        self, player: PlayerLike, opponent: AnyPlayer, count: int, seed: int, record: bool
    ) -> Matches:
        how: dict[str, Any] = {
            "exact": True,
            "record": record,
            "compiled": count >= COMPILE_FROM or None,
        }
        return simulate(
            player, opponent, **self.simulate_options(), matches=count, seed=seed, **how
        )

    def _metrics(self, run: Matches, opponent: AnyPlayer, recorded: bool) -> Metrics:
        payoff = float(run.expected_payoffs.mean())
        # The expected payoff of each round's strategies. Against random_mix, even the luck of the
        # hidden mixes is taken out, unless there is none, as for minimax.
        same_every_match = len(run.regrets) > 1 and np.ptp(run.expected_payoffs) < 1e-9 * self.span
        if recorded and self._has_bayes_ceiling(opponent) and not same_every_match:
            payoff = ceilings.payoff_without_luck(self.game, run.actions, run.opponent_actions)
        return {
            PAYOFF.name: payoff,
            GAIN.name: payoff - self.game.value,
            REGRET.name: float(run.regrets.mean()),
            EXPLOITABILITY.name: float(run.exploitabilities.mean()),
        }

    def _has_bayes_ceiling(self, opponent: AnyPlayer) -> bool:
        return ceilings.has_bayes_ceiling(self.game, self.rounds, opponent)

    def measure(self, player: PlayerLike, opponent: AnyPlayer, count: int, seed: int) -> Metrics:
        """Score `count` matches, each of which starts from the same player."""
        record = self._has_bayes_ceiling(opponent) and count * self.rounds <= MOST_RECORDED
        return self._metrics(
            self._simulate(player, opponent, count, seed, record), opponent, record
        )

    def measure_both(
        self, player: PlayerLike, opponent: AnyPlayer, budget: Budget, seed: int
    ) -> Metrics:
        """Score a pairing of a tournament."""
        run = self._simulate(player, opponent, budget.matches, seed, False)
        gain = float(run.opponent_expected_payoffs.mean()) - self.game.seat(1).value
        return self._metrics(run, opponent, False) | {OPPONENT_GAIN.name: gain}

    def play_online(
        self, player: PlayerLike, opponent: AnyPlayer, budget: Budget, seed: int
    ) -> OnlineRun:
        run = self._simulate(player, opponent, budget.repeats, seed, True)
        return OnlineRun(self._metrics(run, opponent, True), run.rewards.mean(axis=0))

    def train_online(
        self, training: Training, opponent: AnyPlayer, budget: Budget, seed: int
    ) -> OnlineRun:
        """Train a network on one match, and score all that it plays."""
        played = training.run_first_match(seed, steps=self.rounds)
        rewards, mine, theirs, x, y = map(np.array, zip(*played, strict=True))
        expected, regrets, conceded = measure_rounds(self.game.payoffs, x.T, y.T)
        run = Matches(
            *(["network", "opponent"], self.game, 0, self.rounds),
            expected_payoffs=expected.mean(keepdims=True),
            regrets=np.maximum(regrets.mean(keepdims=True), 0.0),
            exploitabilities=np.maximum(self.value + conceded, 0.0),
            actions=mine[None],
            opponent_actions=theirs[None],
        )
        metrics, hidden = self._metrics(run, opponent, True), type(opponent) in ceilings.HIDDEN
        if budget.repeats > 1 and hidden and not self._has_bayes_ceiling(opponent):
            # Its one match may be kinder than the many of the cheap agents. Regret is not.
            many = self.play_online("minimax", opponent, budget, seed).metrics
            payoff = many[PAYOFF.name] + many[REGRET.name] - metrics[REGRET.name]
            metrics |= {PAYOFF.name: payoff, GAIN.name: payoff - self.value}
        return OnlineRun(metrics, rewards, training.has_learned)

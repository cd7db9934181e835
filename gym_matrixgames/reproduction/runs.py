"""Everything that the reproduction computes. No printed value is read here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.running import open_lanes
from gym_matrixgames.engine.streams import AGENT, key_of
from gym_matrixgames.games.loading import load_game
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.players.best_replies import best_win_rate
from gym_matrixgames.players.paper import TESTS, model_spec
from gym_matrixgames.players.registry import PlayerLike, own_player
from gym_matrixgames.players.results import Matches, StoneRuns
from gym_matrixgames.players.simulation import simulate, simulate_stones
from gym_matrixgames.support.types import Floats, Ints
from gym_matrixgames_agents import Player, Seat, checks

from .self_play import SelfPlay, self_play

ROUNDS, GAMES, BLOCK = 200, 1000, 100
CHECKPOINTS = (10, 20, 40, 60, 80, 100, 150, 200)
LONG_RUN = 2000
OPENINGS = {"mb1": 0, "mb2": 0, "mb3": 2}
DEFAULT, TEXT = "default", "text"

# The text gives no α, so this one is ours.
_TEXT_MODIFICATIONS = {"none": "", "m1": "reply_window=10", "m2": "alpha=0.5"}
_TEXT_LEARNERS = {
    "move_number": "move_number(credit_forced=False)",
    "stones_left": "stones_left(credit='last')",
}


def spec_of(model: str, modification: str, reading: str) -> str:
    if reading == DEFAULT or model == "minimax":
        return model_spec(model, modification)
    text = "play='mixed'", "estimate='frequency'", _TEXT_MODIFICATIONS[modification]
    return model_spec(model, "none", *text)


@dataclass(frozen=True)
class Trajectory:
    """Many matches of one model in one test."""

    averages: Floats
    """The average payoff so far, with shape (matches, rounds)."""
    estimates: Floats
    """Y(n) at the checkpoints, with shape (checkpoints, matches, 3)."""


class Runs:
    """The simulations of both sources, with `runs` matches or stone runs in each.

    Each result is made when first asked for, and kept. Models in one test share its draws.
    """

    def __init__(self, runs: int, seed: int) -> None:
        self.runs = checks.whole("runs", runs, 10, 20_000)
        self.seed = checks.whole("seed", seed)
        self.game, self.stone_game = load_game("chaves"), StoneGame()
        self.course = cache(self._trajectory)
        self.self_play = cache(self._self_play)
        self.win_rates = cache(self._win_rates)
        self.ceiling = cache(self._ceiling)
        self.apparent_strategies = cache(self._apparent_strategies)

    def _matches(self, spec: str, test: int, rounds: int) -> Matches:
        options: dict[str, Any] = {"rounds": rounds, "matches": self.runs, "record": True}
        return simulate(spec, TESTS[test], seed=key_of(self.seed, test), compiled=True, **options)

    def _trajectory(
        self, test: int, model: str, modification: str, reading: str = DEFAULT
    ) -> Trajectory:
        spec = spec_of(model, modification, reading)
        run = self._matches(spec, test, ROUNDS)
        averages = run.rewards.cumsum(axis=1) / np.arange(1, ROUNDS + 1)
        if model == "minimax":
            return Trajectory(averages, np.empty(0))
        seen = trace(spec, self.game.seat(0), run, ["estimate"], CHECKPOINTS)
        return Trajectory(averages, seen["estimate"])

    def _apparent_strategies(self, model: str, modification: str) -> dict[int, Floats]:
        """X(n) in Test 2, also well past the paper's last round."""
        spec, rounds = model_spec(model, modification), (*CHECKPOINTS, LONG_RUN)
        seen = trace(
            spec, self.game.seat(0), self._matches(spec, 2, LONG_RUN), ["apparent"], rounds
        )
        return dict(zip(rounds, seen["apparent"], strict=True))

    def _self_play(self, model: str, modification: str) -> SelfPlay:
        return self_play(model_spec(model, modification), opening=OPENINGS[model])

    def _stone_runs(self, spec: str, opponent: str, keep_players: bool = False) -> StoneRuns:
        options: dict[str, Any] = {"games": GAMES, "runs": self.runs, "keep_players": keep_players}
        return simulate_stones(
            spec, opponent, seed=key_of(self.seed, opponent), compiled=True, **options
        )

    def _win_rates(self, learner: str, opponent: str, reading: str = DEFAULT) -> Floats:
        """The share won in each 100 games, with shape (runs, 10)."""
        spec = learner if reading == DEFAULT else _TEXT_LEARNERS[learner]
        wins: NDArray[np.bool_] = self._stone_runs(spec, opponent).wins
        return np.asarray(wins.reshape(self.runs, -1, BLOCK).mean(axis=2))

    def _ceiling(self, opponent: str, turn_only: bool) -> float:
        return best_win_rate(opponent, turn_only=turn_only)

    def learned_table(self, opponent: str) -> Floats:
        """The chance that `stones_left` takes 1 after its last game, with shape (runs, piles)."""
        players = self._stone_runs("stones_left", opponent, keep_players=True).players
        return np.array([player.table for player in players])[:, :, 0]


def _feed(
    lanes: PlainLanes[Player], key: int, mine: Ints, theirs: Ints, start: int, stop: int
) -> int:
    """Show each lane's player the recorded rounds from `start` up to `stop`."""
    for lane in range(len(mine)):
        if start == 0:
            lanes.begin(lane, key, lane)
        for n in range(start, stop):
            lanes.player(lane).observe(lanes.game, mine[lane, n], theirs[lane, n])
    return stop


def trace(
    player: PlayerLike, game: Seat, run: Matches, names: Sequence[str], rounds: Sequence[int]
) -> dict[str, Floats]:
    """The named attributes after each of `rounds`, with shape (rounds, matches, ...)."""
    lanes = open_lanes(own_player(player, Player), game, AGENT, len(run.actions))
    seen: dict[str, list[Floats]] = {name: [] for name in names}
    for start, stop in zip([0, *rounds], rounds, strict=False):
        lanes.run(_feed, key_of(run.seed), run.actions, run.opponent_actions, start, stop)
        for name in names:
            seen[name].append(lanes.field(name).copy())
    return {name: np.array(values) for name, values in seen.items()}

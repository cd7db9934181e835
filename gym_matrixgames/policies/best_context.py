"""The control for networks that observe our forecasts: what those give with no training at all."""

import numpy as np

from gym_matrixgames.envs.config import MatrixConfig
from gym_matrixgames.envs.forecasts import CONTEXTS, EVIDENCE_DECAYS, HIT_DECAYS, forecast_count
from gym_matrixgames.games.matrix import Game, GameSeat
from gym_matrixgames.support.types import Floats, Mask, Observations
from gym_matrixgames_agents import checks

from .as_player import AnyGamePolicy, Policy, best_replies


class BestContext(AnyGamePolicy):
    """Play the best reply to the top-scored forecast in an observation. It is never trained.

    Args:
        observe: "contexts" or "blend".
    """

    def __init__(self, observe: str = "contexts") -> None:
        super().__init__()
        self.part = checks.one_of("part with forecasts", observe, ("contexts", "blend"))

    def fit(self, game: Game) -> tuple[Policy, MatrixConfig]:
        seat = game.seat(0)
        if self.part == "blend":
            policy = _TopForecast(seat, len(EVIDENCE_DECAYS), len(HIT_DECAYS))
        else:
            policy = _TopForecast(
                seat, forecast_count(CONTEXTS, seat.opponent_moves, seat.moves), 1
            )
        return policy, MatrixConfig(game, observe=[self.part])


class _TopForecast(Policy):
    """Replies best to the forecast whose last score is highest.

    The observation starts with `count` forecasts, each followed by its `scores`.
    """

    def __init__(self, game: GameSeat, count: int, scores: int) -> None:
        self.game, self.count, self.width = game, count, game.opponent_moves + scores

    def evaluate(
        self, observations: Observations, legal: Mask, memory: Observations
    ) -> tuple[Floats, Floats]:
        shown = observations[:, : self.count * self.width].reshape(-1, self.count, self.width)
        top = shown[np.arange(len(shown)), shown[:, :, -1].argmax(axis=1)]
        forecasts = top[:, : self.game.opponent_moves].astype(np.float64)
        forecasts[~forecasts.any(axis=1)] = 1.0  # Before the first round there is none.
        strategies = best_replies(self.game, forecasts)
        return strategies, strategies

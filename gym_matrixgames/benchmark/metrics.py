"""What is measured."""

from dataclasses import dataclass

from gym_matrixgames.support.statistics import Estimate, estimate, win_rate
from gym_matrixgames.support.types import Floats


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    higher_is_better: bool = True
    margin: float = 0.01
    """Differences below this share of the range of scores count as level."""
    percent: bool = False

    def interval(self, seeds: Floats, games: int) -> Estimate:
        """From one score for each seed. `games` is how many stone games are behind a score."""
        return estimate(seeds)

    def worst(self, scores: Floats) -> Floats:
        """Of each column."""
        worst: Floats = scores.min(axis=0) if self.higher_is_better else scores.max(axis=0)
        return worst


class WinRate(Metric):
    def interval(self, seeds: Floats, games: int) -> Estimate:
        return win_rate(seeds, games)


PAYOFF = Metric("payoff", "mean payoff per round")
GAIN = Metric("gain", "gain over the value per round")
REGRET = Metric("regret", "regret per round", higher_is_better=False)
EXPLOITABILITY = Metric("exploitability", "exploitability per round", higher_is_better=False)
OPPONENT_GAIN = Metric("opponent_gain", "the opponent's gain over its value per round")
WIN_RATE = WinRate("win_rate", "percent of games won", margin=0.02, percent=True)

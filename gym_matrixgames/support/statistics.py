"""Intervals and paired tests over independent units, such as seeds."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

ALPHA = 0.05
Name = TypeVar("Name")


class Estimate(NamedTuple):
    """A mean with its interval, whose ends are NaN when there was only one unit."""

    mean: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    def within(self, lowest: float, highest: float) -> "Estimate":
        """Cut to the values that the truth can have, which loses no coverage."""
        low, high = np.clip([self.low, self.high], lowest, highest).tolist()
        return Estimate(self.mean, low, high)


class Difference(NamedTuple, Generic[Name]):
    first: Name
    second: Name
    estimate: Estimate
    """The mean of first − second. Its interval is not corrected for many comparisons; `p` is."""
    p: float

    @property
    def significant(self) -> bool:
        return self.p < ALPHA


def estimate(units: ArrayLike, alpha: float = ALPHA, least_error: float = 0.0) -> Estimate:
    """Student's t interval."""
    from scipy.special import stdtrit

    values = np.asarray(units, dtype=np.float64)
    mean, n = float(values.mean()), len(values)
    if n < 2:
        return Estimate(mean, math.nan, math.nan)
    error = max(values.std(ddof=1) / math.sqrt(n), least_error)
    margin = float(stdtrit(n - 1, 1 - alpha / 2) * error)
    return Estimate(mean, mean - margin, mean + margin)


def paired_p(differences: ArrayLike, resolution: float = 0.0, least_error: float = 0.0) -> float:
    """The two-sided paired t test. Differences up to `resolution` are rounding, not evidence."""
    from scipy.special import stdtr

    values = np.asarray(differences, dtype=np.float64)
    if len(values) < 2 or abs(values.mean()) <= resolution:
        return 1.0
    error = max(values.std(ddof=1) / math.sqrt(len(values)), least_error)
    return float(2 * stdtr(len(values) - 1, -abs(values.mean()) / error)) if error else 0.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which holds the chance of any false finding to the nominal level."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min((len(p_values) - rank) * p_values[index], 1.0))
        corrected[index] = highest
    return corrected


def binomial_error(rates: ArrayLike, games: int) -> float:
    """The standard error of a mean win rate, with a win and a loss added so that it is never 0.

    Where each unit is a share of `games`, a few can agree by chance, so this is the least error.
    """
    if not games:
        return 0.0
    played = np.size(rates) * games
    rate = (float(np.mean(np.asarray(rates))) * played + 1) / (played + 2)
    return math.sqrt(rate * (1 - rate) / played)


def win_rate(rates: ArrayLike, games: int) -> Estimate:
    """The mean win rate with its interval, from each unit's share of `games` won.

    Near 0 or 1 the interval is not symmetric.

    Student's t covers too little when losses or wins are rare, so it is widened to hold the exact
    binomial interval, Clopper and Pearson's, of all the games together.
    """
    from scipy.special import betaincinv

    found = estimate(rates, least_error=binomial_error(rates, games))
    if math.isnan(found.low):
        return found
    played = np.size(rates) * games
    won, lost = found.mean * played, (1 - found.mean) * played
    low = float(betaincinv(won, lost + 1, ALPHA / 2)) if won else 0.0
    high = float(betaincinv(won + 1, lost, 1 - ALPHA / 2)) if lost else 1.0
    return Estimate(found.mean, min(found.low, low), max(found.high, high)).within(0, 1)


def all_pairs(
    units: Mapping[Name, ArrayLike], resolution: float = 0.0, games: int = 0
) -> list[Difference[Name]]:
    """Every paired difference, better one first, corrected over all the pairs."""
    errors = {name: binomial_error(units[name], games) for name in units}
    ranked = sorted(units, key=lambda name: -float(np.mean(np.asarray(units[name]))))
    pairs = list(itertools.combinations(ranked, 2))
    gaps = [np.subtract(units[first], units[second]) for first, second in pairs]
    floors = [math.hypot(errors[first], errors[second]) for first, second in pairs]
    # A score with a huge penalty in it is rounded more coarsely than the others.
    sizes = {name: float(np.abs(np.asarray(units[name])).max()) for name in units}
    rounding = [max(resolution, 1e-14 * sizes[a], 1e-14 * sizes[b]) for a, b in pairs]
    corrected = holm(list(map(paired_p, gaps, rounding, floors)))
    widest = 1 if games else math.inf
    return [
        Difference(*pair, estimate(gap, least_error=least).within(-widest, widest), p)
        for pair, gap, least, p in zip(pairs, gaps, floors, corrected, strict=True)
    ]

"""The unit that learners and reports work in: the range of a player's payoffs.

A penalty such as −9999 is left out of the range, or all the other payoffs would look alike. Every
rule here compares differences with differences, so a·A + b has the same scaled payoffs as A.
"""

from typing import NamedTuple

import numpy as np

from gym_matrixgames.support.types import Floats, Mask

FORBIDDEN, OUTSIZED = 5, 100
"""How many times more than anything else it costs: a forbidden move, or one outsized loss."""
MARGIN = 0.25
"""The widths kept free below the range, so that a penalty stays worse than any other payoff."""


class Scale(NamedTuple):
    origin: float
    span: float
    relative: Floats
    """The payoffs in that unit. None is above 1, and only a penalty is below 0."""
    worst: float
    """The lowest payoff while neither side makes a forbidden move."""


def scale_of(payoffs: Floats, opponent_payoffs: Floats) -> Scale:
    """The scale of the player who chooses the row."""
    rows, columns = _allowed_rows(payoffs), _allowed_rows(opponent_payoffs.T)
    allowed = payoffs[np.ix_(rows, columns)]
    top, worst = float(allowed.max()), float(allowed.min())
    # What the opponent's forbidden move hands over says nothing about which reply to it is best.
    below_top = payoffs - np.where(columns, top, payoffs.max(axis=0))
    width = _ordinary_width(below_top[rows], top)
    if not _dwarfs(np.ptp(payoffs), FORBIDDEN, width, top):
        origin, span = float(payoffs.min()), float(np.ptp(payoffs)) or 1.0
        return Scale(origin, span, (payoffs - origin) / span, worst)
    span = width * (1 + MARGIN * bool(below_top.min() < -width))
    return Scale(top - span, span, 1 + below_top / span, worst)


def _allowed_rows(payoffs: Floats) -> Mask:
    """A mask of the rows that are not forbidden.

    Rows are forbidden if they lose far more than the rest, in each column that has a choice.
    """
    regrets = (payoffs.max(axis=0) - payoffs)[:, np.ptp(payoffs, axis=0) > 0]
    most, least = regrets.max(axis=1, initial=0), regrets.min(axis=1, initial=np.inf)
    order = np.argsort(most)
    best, ranked = payoffs[order[0]], most[order]
    # A row that is always best has no regret to compare with, so its range stands in.
    usual = np.where(ranked > 0, ranked, np.ptp(best))
    rest = np.minimum.accumulate(least[order][::-1])[::-1]
    cuts = _dwarfs(rest[1:], FORBIDDEN, usual[:-1], best.min())
    return np.asarray(most <= ranked[:-1][cuts].min(initial=np.inf))


def _ordinary_width(below_top: Floats, top: float) -> float:
    """How far down the payoffs reach, without outsized losses that some row is sure to avoid."""
    depths, unavoidable = np.unique(-below_top), -below_top.min(axis=1).max()
    cuts = _dwarfs(np.diff(depths), OUTSIZED, depths[:-1], top) & (depths[:-1] >= unavoidable)
    return float(depths[:-1][cuts].min(initial=depths[-1]))


def _dwarfs(large: Floats | float, times: int, small: Floats | float, payoff: float) -> Mask:
    """Whether `large` is more than `times` times `small`, where `small` is a real difference.

    The rounding of a `payoff` is no difference, and never decides a ratio of just `times`.
    """
    return np.asarray((small > 2 * np.spacing(abs(payoff))) & (large > (times + 1e-6) * small))

"""What it means to cooperate, to cheat and to punish in any matrix game.

An *agreement* is a pair of moves that pays each side more than it can guarantee alone. Among
those it has the largest product of the two gains, as in Nash's (1950) bargaining solution. So it
depends neither on the order of the moves nor on either side's units.
"""

import numpy as np
from numpy.typing import NDArray

from .mixes import TIE
from .player import Seat

Mask = NDArray[np.bool_]


def gains(game: Seat) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """What each pair of moves pays this player and the other, beyond their guarantees."""
    other = game.other_seat()
    return (game.payoffs - game.value) / game.span, (other.payoffs.T - other.value) / other.span


def agreements(game: Seat) -> Mask:
    """Mark the agreements, as `[mine, theirs]`. A zero-sum game has none."""
    mine, theirs = gains(game)
    product = np.where((mine > TIE) & (theirs > TIE), mine * theirs, 0.0)
    return np.asarray((product > 0) & (product >= product.max() * (1 - TIE)))


def fairest_pairs(game: Seat) -> Mask:
    """Mark the agreements or, if there are none, the pairs with the largest lesser gain."""
    if (agreed := agreements(game)).any():
        return agreed
    lesser = np.minimum(*gains(game))
    return np.asarray(lesser >= lesser.max() - TIE)


def parts_in(pairs: Mask) -> tuple[Mask, Mask]:
    """Mark this player's moves that are in any of the marked pairs, and the other's."""
    return np.asarray(pairs.any(axis=1)), np.asarray(pairs.any(axis=0))


def punishments(game: Seat) -> Mask:
    """Mark this player's moves that leave the other side the least, if it replies best.

    A move that risks a huge penalty of its own is no threat, unless all of them do.
    """
    safe = np.min(game.relative, axis=1) >= 0
    left = np.where(safe | ~safe.any(), np.max(game.other_seat().relative, axis=0), np.inf)
    return np.asarray(left <= left.min() + TIE)


def evenly(marked: Mask) -> list[float]:
    """The mix that gives each marked move the same chance."""
    return [float(share) for share in marked / marked.sum()]

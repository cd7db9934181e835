"""A stone player with a hidden weakness, which only its history gives away."""

from numpy.random import Generator

from . import checks
from .mixes import draw_between
from .player import StonePlayer, Stones
from .stone_opponents import play_perfectly


class Flawed(StonePlayer):
    """Play perfectly, except at a few piles, at which it makes a losing take.

    It draws those piles for each match or run, from all that a game can reach and that have both
    a winning and a losing take.

    Args:
        spots: How many such piles it has, as far as the game has so many.
        chance: How likely it is to go wrong at one of them.
        mends: After every so many games lost, it mends its oldest flaw and gets a new one. With 0,
            it never does.
        provoked: It goes wrong only in games that the other side has begun with one particular
            take, which it also draws.
    """

    compiled = True

    def __init__(
        self, spots: int = 1, *, chance: float = 1.0, mends: int = 0, provoked: bool = False
    ) -> None:
        self.spots = checks.whole("spots", spots, 0, 10**9)
        self.chance = checks.number("chance", chance, 0, 1)
        self.mends = checks.whole("mends", mends, 0, 10**9)
        self.provoked = checks.flag("provoked", provoked)

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        # Nobody plays from 0, and compiled code needs an entry.
        self.candidates = piles_that_matter(game) or [0]
        self.piles = list(self.candidates)
        """The candidates, shuffled. The first `spots` are the flaws, until it mends one."""
        self.losses, self.others_first = 0, -1
        self.redraw(game, rng)

    def redraw(self, game: Stones, rng: Generator) -> None:
        for i in range(len(self.piles)):
            self.piles[i] = self.candidates[i]
        for i in range(len(self.piles) - 1):  # Fisher and Yates's shuffle.
            j = draw_between(i, len(self.piles) - 1, rng)
            self.piles[i], self.piles[j] = self.piles[j], self.piles[i]
        self.provocation = draw_between(0, len(game.takes) - 1, rng)

    def is_flaw(self, stones: int) -> bool:
        mended = self.losses // self.mends if self.mends else 0
        for i in range(mended, mended + min(self.spots, len(self.piles))):
            if self.piles[i % len(self.piles)] == stones:
                return not self.provoked or self.others_first == self.provocation
        return False

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        play_perfectly(self.strategy, game, stones, 0.0)
        if self.is_flaw(stones):
            losing = 0
            for take in game.takes:
                losing += 1 if take <= stones and game.winning[stones - take] else 0
            for action in range(len(game.takes)):
                left = stones - game.takes[action]
                self.strategy[action] *= 1 - self.chance
                if left >= 0 and game.winning[left]:
                    self.strategy[action] += self.chance / losing

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        if not mine and self.others_first < 0:
            self.others_first = action

    def finish(self, game: Stones, won: bool) -> None:
        self.losses += 0 if won else 1
        self.others_first = -1

    def abandon(self, game: Stones) -> None:
        self.others_first = -1


def piles_that_matter(game: Stones) -> list[int]:
    """The piles that a game can reach, and that have both a winning take and a losing one."""
    reached, found = set(range(game.smallest_pile, game.largest_pile + 1)), []
    for pile in range(game.largest_pile, 0, -1):
        if pile in reached:
            left = [pile - take for take in game.takes if take <= pile]
            reached.update(left)
            if len({game.winning[stones] for stones in left}) == 2:
                found.append(pile)
    return sorted(found)

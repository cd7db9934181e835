"""The classic strategies of the repeated prisoner's dilemma, and of other 2×2 games like it."""

from collections.abc import Sequence

from numpy.random import Generator

from . import checks
from .mixes import play_pure
from .player import Player, Seat


def cooperative_moves(game: Seat) -> tuple[int, int]:
    """The pair of moves that both sides prefer to the opposite pair, or (0, 0) if there is none."""
    for mine, theirs in ((0, 0), (1, 1), (0, 1), (1, 0)):
        tables = game.payoffs, game.opponent_payoffs
        gains = [table[mine, theirs] - table[1 - mine, 1 - theirs] for table in tables]
        if min(gains) >= 0 and max(gains) > 0:
            return mine, theirs
    return 0, 0


class Cooperator(Player):
    """The base of the dilemma strategies: it finds the cooperative move, and opens with it."""

    def reset(self, game: Seat, rng: Generator) -> None:
        if (game.moves, game.opponent_moves) != (2, 2):
            raise ValueError(
                "This strategy needs a 2x2 game, such as prisoners_dilemma. Here the "
                f"player has {game.moves} moves and the other side has {game.opponent_moves}."
            )
        self.my_cooperation, self.their_cooperation = cooperative_moves(game)
        self.strategy = [0.0, 0.0]
        self.cooperate_if(True)

    def cooperate_if(self, willing: bool) -> None:
        play_pure(self.strategy, self.my_cooperation if willing else 1 - self.my_cooperation)


class TitForTat(Cooperator):
    """Cooperate at first, and whenever the other side has just done so. 2x2 games only."""

    compiled = True

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.cooperate_if(theirs == self.their_cooperation)


class Grim(Cooperator):
    """Cooperate until the other side defects, then defect for ever. 2x2 games only."""

    compiled = True

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        if theirs != self.their_cooperation:
            self.cooperate_if(False)


class Pavlov(Cooperator):
    """Cooperate at first, and after both sides have cooperated or both defected. 2x2 games only."""

    compiled = True

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.cooperate_if((mine == self.my_cooperation) == (theirs == self.their_cooperation))


class AlwaysDefect(Cooperator):
    """Never cooperate. 2x2 games only."""

    compiled = True

    def reset(self, game: Seat, rng: Generator) -> None:
        super().reset(game, rng)
        self.cooperate_if(False)


class MemoryOne(Cooperator):
    """Cooperate with a chance that depends on the last pair of moves. 2x2 games only.

    Args:
        chances: `[p_cc, p_cd, p_dc, p_dd]`, with this player's own last move first.
        first: The chance of cooperating in the first round.
    """

    compiled = True

    def __init__(self, chances: Sequence[float], first: float = 1) -> None:
        self.chances = [
            checks.number("Each chance", p, 0, 1) for p in checks.listed("chances", chances)
        ]
        if len(self.chances) != 4:
            raise ValueError(f"Give four chances, [p_cc, p_cd, p_dc, p_dd], not {self.chances}.")
        self.first = checks.number("first", first, 0, 1)

    def reset(self, game: Seat, rng: Generator) -> None:
        super().reset(game, rng)
        self.cooperate_with(self.first)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        i_defected = 0 if mine == self.my_cooperation else 1
        they_defected = 0 if theirs == self.their_cooperation else 1
        self.cooperate_with(self.chances[2 * i_defected + they_defected])

    def cooperate_with(self, chance: float) -> None:
        self.strategy[self.my_cooperation] = chance
        self.strategy[1 - self.my_cooperation] = 1 - chance

"""Opponents that react to the last few rounds."""

from numpy.random import Generator

from . import checks
from .agreements import agreements, evenly, parts_in
from .mixes import TIE, best_reply_to_move, play_pure, uniform
from .player import Player, Seat


class BeatLast(Player):
    """Reply best to the other side's last move."""

    compiled = True

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        play_pure(self.strategy, best_reply_to_move(game.relative, theirs))


class WinStayLoseShift(Player):
    """Repeat a move that paid more than the game's value; otherwise go on to the next move.

    It opens with its part of an outcome that suits both, if there is one, and else with maximin.
    """

    compiled = True

    def reset(self, game: Seat, rng: Generator) -> None:
        super().reset(game, rng)
        parts, _ = parts_in(agreements(game))
        if parts.any():
            self.strategy = evenly(parts)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        won = game.payoffs[mine][theirs] - game.value > TIE * game.span
        play_pure(self.strategy, mine if won else (mine + 1) % game.moves)


class Copycat(Player):
    """Start with move 0, then copy the other side's last move: tit for tat. Square games only."""

    compiled = True
    knows_payoffs = False

    def reset(self, game: Seat, rng: Generator) -> None:
        if game.moves != game.opponent_moves:
            raise ValueError(
                f"copycat needs a square game, but it has {game.moves} moves here and the other "
                f"side has {game.opponent_moves}. Try beat_last."
            )
        self.strategy = uniform(game.moves)
        play_pure(self.strategy, 0)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        play_pure(self.strategy, theirs)


class Gullible(Player):
    """Play maximin until a move is repeated `bait` times, then counter it for `commit` rounds.

    A one-round view finds nothing to gain. A planner pays for the bait and then collects.
    """

    compiled = True

    def __init__(self, bait: int = 3, commit: int = 6) -> None:
        self.bait = checks.whole("bait", bait, 1, 10**12)
        self.commit = checks.whole("commit", commit, 1, 10**12)

    def reset(self, game: Seat, rng: Generator) -> None:
        super().reset(game, rng)
        self.last = 0
        self.streak = 0
        self.committed = 0

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        if self.committed:
            self.committed -= 1
            if not self.committed:
                for i in range(game.moves):
                    self.strategy[i] = game.maximin[i]
            return
        self.streak = self.streak + 1 if theirs == self.last else 1
        self.last = theirs
        if self.streak == self.bait:
            self.streak = 0
            self.committed = self.commit
            play_pure(self.strategy, best_reply_to_move(game.relative, theirs))

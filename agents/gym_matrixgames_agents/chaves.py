"""MB1, MB2 and MB3, with their modifications M1 and M2.

R. N. M. Chaves, The Use of Learning Algorithms in Non-Minimax Solution of Games, PUC-Rio
Monographs in Computer Science and Computer Applications 2/74, 1974.
"""

from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from . import checks
from .mixes import TIE, best_reply, copy_into, fill, normalise, play_pure, step_towards, uniform
from .player import Player, Seat

LONGEST_WINDOW = 10_000
SHORTEST_RING = 10
"""Rings of one size let the paper's variants share their compiled code."""


class ChavesModel(Player):
    """Estimate the opponent's mix and reply best to it. The models differ only in γ(n).

    After the opponent's n-th move j:

        Y(n) = Y(n−1) + γ(n) · (e(j) − Y(n−1))      `estimate`, with Y(1) = e(j)
        U    = the best pure reply to Y(n)
        X(n) = X(n−1) + γ(n) · (U − X(n−1))         `apparent`, with X(0) = X*

    The defaults reproduce the paper's tables; the last four options follow its text instead.

    Args:
        window: M1. Estimate from this many last moves only. A function of n is allowed too.
        aitken: M2. Extrapolate the estimate in every odd round.
        play: "pure" plays U; "mixed" draws from X(n).
        estimate: "weighted" updates Y with γ(n); "frequency" with 1/n.
        reply_window: M1 as in §6. Replace U by the mean of this many last replies.
        alpha: M2 as in §4.1. Step from (1−α)·X(n−1) + α·X(n−2), as far as X stays a strategy.
    """

    def __init__(
        self,
        *,
        window: int | Callable[[int], int] | None = None,
        aitken: bool = False,
        play: str = "pure",
        estimate: str = "weighted",
        reply_window: int = 1,
        alpha: float = 0.0,
    ) -> None:
        self.window = 0
        if callable(window):
            self.window_at = window
            self.compiled = False
            self.observe = self._observe_with_changing_window  # type: ignore[method-assign]
        elif window is not None:
            self.window = checks.whole("window", window, 1, LONGEST_WINDOW)
        self.aitken = checks.flag("aitken", aitken)
        self.plays_pure = checks.one_of("play", play, ("pure", "mixed")) == "pure"
        self.weighted = checks.one_of("estimate", estimate, ("weighted", "frequency")) == "weighted"
        self.reply_window = checks.whole("reply_window", reply_window, 1, LONGEST_WINDOW)
        self.alpha = checks.number("alpha", alpha, -1, 1)

    def gain(self, n: int, repeats: int, all_repeats: int) -> float:
        """Return the step size γ(n).

        `repeats` is r(n), the number of times that the opponent has made its n-th move so far.
        `all_repeats` is r(1) + … + r(n).
        """
        raise NotImplementedError

    def reset(self, game: Seat, rng: Generator) -> None:
        super().reset(game, rng)
        self.n = 0
        self.counts = [0] * game.opponent_moves
        self.all_repeats = 0
        self.estimate = uniform(game.opponent_moves)
        self.apparent = list(self.strategy)
        # What the options remember. The two `last_` lists are ring buffers.
        self.reply = list(self.strategy)
        self.last_moves = [0] * max(self.window, SHORTEST_RING)
        self.window_counts = [0] * game.opponent_moves
        self.last_replies = [0] * max(self.reply_window, SHORTEST_RING)
        self.estimate_before = list(self.estimate)
        self.estimate_two_before = list(self.estimate)
        self.apparent_before = list(self.apparent)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.n += 1
        self.counts[theirs] += 1
        self.all_repeats += self.counts[theirs]
        gain = self.gain(self.n, self.counts[theirs], self.all_repeats)
        if self.has_options():
            self.update_with_options(game, theirs, gain)
        else:
            self.update(game, theirs, gain)

    def update(self, game: Seat, theirs: int, gain: float) -> None:
        """Apply the three formulas above, and play U."""
        step_towards(self.estimate, theirs, gain if self.n > 1 else 1.0)  # Y
        reply = best_reply(game.relative, self.estimate)  # U
        step_towards(self.apparent, reply, gain)  # X
        play_pure(self.strategy, reply)

    # The rest of the class serves the options.

    def has_options(self) -> bool:
        modified = self.window > 0 or self.aitken or self.reply_window > 1 or self.alpha != 0
        return modified or not self.plays_pure or not self.weighted

    def update_with_options(self, game: Seat, theirs: int, gain: float) -> None:
        """Take the same three steps as `update`, each as the options change it."""
        if self.aitken:
            copy_into(self.estimate_two_before, self.estimate_before)
            copy_into(self.estimate_before, self.estimate)
        if self.window:
            self.estimate_from_window(theirs)
        else:
            self.update_estimate(theirs, self.n, gain)
        if self.aitken and self.n >= 3 and self.n % 2 == 1:
            extrapolate(self.estimate, self.estimate_before, self.estimate_two_before)

        best = best_reply(game.relative, self.estimate)
        if self.reply_window > 1:
            self.average_replies(best)
        else:
            play_pure(self.reply, best)

        if self.alpha:
            self.step_with_alpha(gain)
        else:
            for i in range(len(self.apparent)):
                self.apparent[i] += gain * (self.reply[i] - self.apparent[i])
        for i in range(len(self.strategy)):
            self.strategy[i] = self.reply[i] if self.plays_pure else self.apparent[i]

    def update_estimate(self, move: int, n: int, gain: float) -> None:
        step_towards(self.estimate, move, gain if self.weighted and n > 1 else 1 / n)

    def estimate_from_window(self, newest: int) -> None:
        """M1: estimate afresh from the last moves, their counts and step sizes included."""
        ring = len(self.last_moves)
        self.last_moves[(self.n - 1) % ring] = newest
        for j in range(len(self.window_counts)):
            self.window_counts[j] = 0
        fill(self.estimate, 0.0)
        length = min(self.window, self.n)
        all_repeats = 0
        for s in range(1, length + 1):
            move = self.last_moves[(self.n - length + s - 1) % ring]
            self.window_counts[move] += 1
            all_repeats += self.window_counts[move]
            self.update_estimate(move, s, self.gain(s, self.window_counts[move], all_repeats))

    def average_replies(self, newest: int) -> None:
        self.last_replies[(self.n - 1) % self.reply_window] = newest
        length = min(self.reply_window, self.n)
        fill(self.reply, 0.0)
        for s in range(length):
            self.reply[self.last_replies[s]] += 1 / length

    def step_with_alpha(self, gain: float) -> None:
        """Update X by M2 of §4.1, shrinking α until the step's origin and X(n) are strategies."""
        share = 1.0
        for i in range(len(self.apparent)):
            now = self.apparent[i]
            shift = self.alpha * (self.apparent_before[i] - now)
            if shift < 0:
                share = min(share, now / -shift)
            elif gain * shift > 0:
                share = min(share, (now + gain * (self.reply[i] - now)) / (gain * shift))
        for i in range(len(self.apparent)):
            now = self.apparent[i]
            origin = now + share * self.alpha * (self.apparent_before[i] - now)
            self.apparent[i] = max(now + gain * (self.reply[i] - origin), 0.0)
            self.apparent_before[i] = now

    def _observe_with_changing_window(self, game: Seat, mine: int, theirs: int) -> None:
        self.last_moves.append(0)  # A ring that keeps growing forgets nothing.
        self.window = checks.whole(f"window({self.n + 1})", self.window_at(self.n + 1), 1)
        type(self).observe(self, game, mine, theirs)


def aitken(newest: float, before: float, two_before: float) -> float:
    """Aitken's Δ² guess at the limit of three successive values."""
    curvature = newest - 2 * before + two_before
    if abs(curvature) <= TIE:
        return newest
    return newest - (newest - before) * (newest - before) / curvature


def extrapolate(newest: list[float], before: list[float], two_before: list[float]) -> None:
    """M2: replace a mix by its Aitken extrapolation, unless that has a negative part."""
    total = 0.0
    for j in range(len(newest)):
        limit = aitken(newest[j], before[j], two_before[j])
        if limit < -TIE:
            return
        total += limit
    if total <= TIE:
        return
    for j in range(len(newest)):
        newest[j] = aitken(newest[j], before[j], two_before[j])
    normalise(newest, newest)


class MB1(ChavesModel):
    """Chaves's model with the constant step size 1/c, which forgets quickly."""

    compiled = True

    def __init__(self, c: float = 2, **options: Any) -> None:
        super().__init__(**options)
        self.constant_gain = 1 / checks.number("c", c, 1)

    def gain(self, n: int, repeats: int, all_repeats: int) -> float:
        return self.constant_gain


class MB2(ChavesModel):
    """Chaves's model with the step size 1/n, which is Brown's fictitious play."""

    compiled = True

    def gain(self, n: int, repeats: int, all_repeats: int) -> float:
        return 1 / n


class MB3(ChavesModel):
    """Chaves's model with the step size r(n) / (r(1) + … + r(n)), which favours frequent moves.

    Chaves credits this step size to Amvrosienko.
    """

    compiled = True

    def gain(self, n: int, repeats: int, all_repeats: int) -> float:
        return repeats / all_repeats

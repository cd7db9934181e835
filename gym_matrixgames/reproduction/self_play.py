"""Chaves's Test 1: one model on both sides, as a way of solving a zero-sum game."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gym_matrixgames.games.loading import GameLike, load_game
from gym_matrixgames.players.registry import PlayerLike, make_player
from gym_matrixgames.support.limits import check_fits
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.chaves import ChavesModel, extrapolate
from gym_matrixgames_agents.mixes import best_reply, play_pure, step_towards


class SelfPlay(NamedTuple):
    """What `self_play` returns. Row n − 1 of each array is the state after round n.

    Attributes:
        x: The row player's strategies, with shape (rounds, rows).
        y: The column player's strategies, with shape (rounds, columns).
        upper: max(Ay) for the payoffs A. The value is never above it.
        lower: min(xA). The value is never below it.
    """

    x: Floats
    y: Floats
    upper: Floats
    lower: Floats


class _Side:
    def __init__(self, model: ChavesModel, moves: int, opening: int, lag: int) -> None:
        self.model, self.lag = model, lag
        self.plays = [opening]
        self.mixes = [[float(move == opening) for move in range(moves)]]
        self.gains = _Gains(model)

    def play(self, move: int, other_plays: list[int]) -> None:
        """Step towards `move`, by the step size that the other side's plays so far give."""
        self.plays.append(move)
        n, model = len(self.plays), self.model
        window = model.window_at(n) if hasattr(model, "window_at") else model.window
        mix = list(self.mixes[-1])
        if window:
            first, gains = max(n - window, 0), _Gains(model)
            play_pure(mix, self.plays[first])
            for s in range(first + 1, n):
                step_towards(mix, self.plays[s], gains.after(other_plays, first, s + 1 - self.lag))
        else:
            step_towards(mix, move, self.gains.after(other_plays, 0, n - self.lag))
        if model.aitken and n >= 3 and n % 2 == 1:
            extrapolate(mix, self.mixes[-1], self.mixes[-2])
        self.mixes.append(mix)


class _Gains:
    """A model's step size after a stretch of plays that only ever grows."""

    def __init__(self, model: ChavesModel) -> None:
        self.model = model
        self.counts: dict[int, int] = {}
        self.n = self.all_repeats = 0

    def after(self, plays: list[int], start: int, stop: int) -> float:
        for move in plays[start + self.n : stop]:
            self.counts[move] = self.counts.get(move, 0) + 1
            self.n += 1
            self.all_repeats += self.counts[move]
        return self.model.gain(self.n, self.counts[plays[stop - 1]], self.all_repeats)


def self_play(
    player: PlayerLike,
    game: GameLike = "chaves",
    *,
    rounds: int = 200,
    opening: int = 0,
    simultaneous: bool = False,
) -> SelfPlay:
    """Let MB1, MB2 or MB3 reply to itself, as a way of solving a zero-sum game. No move is drawn.

    In each round the row strategy x steps towards the best reply to the column strategy y. Then
    y steps towards the best reply to the new x.

    Args:
        player: "mb1", "mb2" or "mb3", as a spec or a player. It may have the options `c`,
            `window` and `aitken`.
        game: A zero-sum game.
        rounds: How many rounds, with the opening.
        opening: The move with which both sides open.
        simultaneous: Let y reply to the old x, as the text of the 1974 paper says.

    Returns:
        Both strategies after each round, and the bounds that they put on the value.

    Raises:
        ValueError: The player is of another kind, the game is not zero-sum, or a number is out
            of range.
        MemoryError: The result would not fit in the memory.

    Example:
        >>> import gym_matrixgames as mg
        >>> result = mg.self_play("mb2", "rps", rounds=50)
        >>> result.x.shape, bool(result.lower[-1] <= 0 <= result.upper[-1])
        ((50, 3), True)
    """
    model, game = make_player(player), load_game(game)
    if (
        not isinstance(model, ChavesModel)
        or model.alpha
        or model.reply_window > 1
        or not model.weighted
    ):
        raise ValueError(
            "self_play takes mb1, mb2 or mb3, with the options c, window and aitken. "
            "For any other player, use simulate(player, player)."
        )
    if not game.zero_sum:
        raise ValueError(f"self_play needs a zero-sum game, and {game.name} is not. Use simulate.")
    rows, columns = game.seat(0), game.seat(1)
    rounds = checks.whole("rounds", rounds, 1)
    opening = checks.whole("opening", opening, 0, min(rows.moves, columns.moves) - 1)
    check_fits(
        rounds * (rows.moves + columns.moves + 4) * 48, f"{rounds:,} rounds", "Ask for fewer."
    )
    lag = int(checks.flag("simultaneous", simultaneous))
    x, y = _Side(model, rows.moves, opening, 1), _Side(model, columns.moves, opening, lag)
    for _ in range(rounds - 1):
        x.play(best_reply(rows.relative, y.mixes[-1]), y.plays)
        y.play(best_reply(columns.relative, x.mixes[-1 - lag]), x.plays)
    xs, ys = np.array(x.mixes), np.array(y.mixes)
    return SelfPlay(xs, ys, (ys @ game.payoffs.T).max(axis=1), (xs @ game.payoffs).min(axis=1))

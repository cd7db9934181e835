"""The best possible win rate against a known stone player, by dynamic programming."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from gym_matrixgames.engine.drawing import bad_strategy, strategy_fault
from gym_matrixgames.engine.proxy import behind_proxy, with_proxies
from gym_matrixgames.engine.streams import SETUP, stream
from gym_matrixgames.games.stones import StoneGame, playable
from gym_matrixgames_agents import StonePlayer, checks

from .registry import PlayerLike, own_player


def best_win_rate(
    opponent: PlayerLike,
    *,
    stones: int | Sequence[int] = 20,
    takes: Sequence[int] = (1, 2),
    first: str = "agent",
    misere: bool = False,
    turn_only: bool = False,
) -> float:
    """Compute the best chance of beating a known stone player that does not learn.

    Args:
        opponent: A stone player or a spec. It must have `stationary = True`.
        stones: The starting pile, or `(smallest, largest)` to draw it for each stone game.
        takes: The numbers of stones that a move may take.
        first: Who moves first: "agent", "opponent" or "random".
        misere: Whether the player who moves last loses.
        turn_only: Solve for an agent that sees nothing but how many moves it has made.

    Returns:
        The exact probability that the best agent wins one stone game.

    Raises:
        ValueError: A rule is wrong, the opponent is not a stationary stone player, or `turn_only`
            leaves too many plans to search.

    Example:
        >>> import gym_matrixgames as mg
        >>> mg.best_win_rate("perfect", stones=20), mg.best_win_rate("perfect", stones=21)
        (1.0, 0.0)
    """
    game, player = StoneGame(stones, takes, first, misere), own_player(opponent, StonePlayer)
    return _solve(game, player, turn_only=checks.flag("turn_only", turn_only))


MOST_PLANS = 2**16


def _solve(game: StoneGame, opponent: StonePlayer, *, turn_only: bool = False) -> float:
    """The best win rate of any agent; with `turn_only`, of one that sees only its turn number."""
    replies = _replies(game, opponent)
    if not turn_only:
        return _from_the_start(game, replies, _closed_loop_chances(game, replies))
    # The chance is linear in each turn's mix, so some plan of pure takes is among the best.
    if len(game.takes) ** game.most_turns > MOST_PLANS:
        raise ValueError(
            f"A player that sees only its turn has more than {MOST_PLANS:,} plans here, "
            "too many to search. Use a smaller pile."
        )
    plans = itertools.product(range(len(game.takes)), repeat=game.most_turns)
    return max(_from_the_start(game, replies, _open_loop_chances(game, replies, p)) for p in plans)


Replies = list[list[tuple[int, float]]]
"""For each pile, the piles that the opponent may leave, with their probabilities."""


def _replies(game: StoneGame, opponent: StonePlayer) -> Replies:
    if not opponent.stationary:
        raise ValueError(
            f"{type(opponent).__name__} is not stationary, so there is no exact best reply to it. "
            "Use take(n), random, perfect, or a class that sets stationary = True."
        )
    (opponent,) = with_proxies(opponent)
    opponent.reset(game, stream(0, 0, SETUP))
    replies: Replies = [[] for _ in range(game.largest_pile + 1)]
    for pile in range(min(game.takes), game.largest_pile + 1):
        opponent.plan(game, pile, 0)
        if strategy_fault(opponent.strategy, len(game.takes)):
            raise bad_strategy(behind_proxy(opponent), len(game.takes), f"a pile of {pile}")
        for action, chance in enumerate(opponent.strategy):
            if chance > 0:
                replies[pile].append((pile - game.takes[playable(game, pile, action)], chance))
    return replies


def _afterstate_chance(game: StoneGame, replies: Replies, chances: list[float], pile: int) -> float:
    """The agent's chance when the opponent is to move, given its `chances` when it is to move."""
    if not replies[pile]:
        return float(not game.misere)
    return sum(chance * chances[left] for left, chance in replies[pile])


def _closed_loop_chances(game: StoneGame, replies: Replies) -> list[float]:
    """For each pile, the best chance of winning for an agent that is to move and sees the pile."""
    chances: list[float] = []
    for pile in range(game.largest_pile + 1):
        options = [
            _afterstate_chance(game, replies, chances, pile - t) for t in game.takes if t <= pile
        ]
        chances.append(max(options, default=float(game.misere)))
    return chances


def _open_loop_chances(game: StoneGame, replies: Replies, plan: tuple[int, ...]) -> list[float]:
    """For each pile, the chance of winning by moving first, with action `plan[t]` in turn t."""
    chances = [float(game.misere)] * (game.largest_pile + 1)
    for action in reversed(plan):
        later = list(chances)
        for pile in range(min(game.takes), game.largest_pile + 1):
            left = pile - game.takes[playable(game, pile, action)]
            chances[pile] = _afterstate_chance(game, replies, later, left)
    return chances


def _from_the_start(game: StoneGame, replies: Replies, chances: list[float]) -> float:
    """The agent's chance of winning, averaged over the starting piles and who moves first."""
    piles = range(game.smallest_pile, game.largest_pile + 1)
    first = sum(chances[pile] for pile in piles) / len(piles)
    second = sum(_afterstate_chance(game, replies, chances, pile) for pile in piles) / len(piles)
    return {"agent": first, "opponent": second, "random": (first + second) / 2}[game.first]

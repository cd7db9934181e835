"""Drawing a move from a strategy, and saying what is wrong with one that is not a strategy."""

import reprlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames_agents.checks import MIX_TOLERANCE
from gym_matrixgames_agents.mixes import read_strategy
from gym_matrixgames_agents.player import BasePlayer

from .inspecting import all_players_in

BAD_STRATEGY = -1
ROUNDING = 1e-12


def choose(strategy: Sequence[float], moves: int, chance: float) -> int:
    """The move on which a uniform `chance` falls, or BAD_STRATEGY."""
    if len(strategy) != moves:
        return BAD_STRATEGY
    total, least, move = 0.0, 0.0, 0
    for i in range(len(strategy)):
        share = strategy[i]
        total += share
        least = share if share < least else least
        move += 1 if total <= chance else 0
    if not abs(total - 1.0) <= MIX_TOLERANCE:
        return BAD_STRATEGY
    if move < moves and least == 0.0:
        return move
    if least < -ROUNDING:
        return BAD_STRATEGY
    # Rounding may leave the total just below `chance`; a move of probability 0 is never played.
    while move == moves or strategy[move] <= 0.0:
        move = move - 1 if move > 0 else moves - 1
    return move


def choose_many(strategy: Sequence[float], chances: NDArray[np.float64]) -> list[int]:
    """`choose` for many chances at once, from a strategy that is known to be good."""
    moves = np.cumsum(strategy, dtype=np.float64).searchsorted(chances, side="right")
    if moves.max() == len(strategy) or min(strategy) < 0:
        return [choose(strategy, len(strategy), chance) for chance in chances]
    return list(moves.tolist())


def strategy_fault(strategy: object, moves: int) -> str:
    """What keeps `strategy` from being one, or an empty string."""
    if strategy is None:
        return "it is missing; set self.strategy in reset"
    shares = read_strategy(strategy)
    if len(shares) != moves and hasattr(strategy, "keys"):
        return f"{reprlib.repr(strategy)} does not have exactly the keys 0 to {moves - 1}"
    if not shares:
        return f"{reprlib.repr(strategy)} is not a list of numbers"
    shown = str(shares) if len(shares) <= 12 else "it"
    if len(shares) != moves:
        return f"{shown} has {len(shares)} entries"
    if any(share < -ROUNDING for share in shares):
        return f"{shown} has a negative entry"
    return f"{shown} sums to {sum(shares):.7g}" if choose(shares, moves, 0.0) < 0 else ""


def bad_strategy(player: BasePlayer, moves: int, when: str) -> ValueError:
    """The error to raise for a bad strategy. It blames an inner player if one is at fault."""
    for inner in list(all_players_in(player))[1:]:
        if strategy_fault(getattr(inner, "strategy", None), moves):
            return bad_strategy(inner, moves, when)
    fault = strategy_fault(getattr(player, "strategy", None), moves)
    return ValueError(
        f"{type(player).__name__} has a bad strategy in {when}: {fault}. "
        f"self.strategy must be a list of {moves} probabilities that sum to 1."
    )


def draw_move(player: BasePlayer, moves: int, chance: float) -> int:
    """Draw from a built-in player or an `Proxy`, whose strategy is a list of floats."""
    return choose(player.strategy, moves, chance)

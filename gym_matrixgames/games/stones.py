"""The take-away stone game: its rules, and who wins with perfect play."""

from collections.abc import Sequence
from typing import Any

from numpy.random import Generator

from gym_matrixgames.support.limits import LARGEST_PILE, MOST_TAKES
from gym_matrixgames.support.types import IntVector
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.mixes import draw_between

from .read_only import ReadOnly

FIRST = ("agent", "opponent", "random")

# A game in progress is a list of whole numbers, so that the rules below also compile.
PILE, MOVER, MOVES = range(3)
POSITION_SIZE = 3
NOBODY = -1


class StoneGame(ReadOnly):
    """Two players take stones in turn. One with no legal take loses, or wins in misère play.

    Args:
        stones: The starting pile, or `(smallest, largest)` to draw it evenly for each game.
        takes: The numbers of stones that a move may take.
        first: Who moves first: "agent", "opponent" or "random".
        misere: Whether the player who moves last loses.
    """

    def __init__(
        self,
        stones: int | Sequence[int] = 20,
        takes: Sequence[int] = (1, 2),
        first: str = "agent",
        misere: bool = False,
    ) -> None:
        self.smallest_pile, self.largest_pile = _pile_range(stones)
        self.takes = _distinct_takes(takes)
        self.first = checks.one_of("first player", first, FIRST)
        self.misere = checks.flag("misere", misere)
        self.first_index = FIRST.index(first)
        self.smallest_take = min(self.takes)
        self.most_turns = max((self.largest_pile // self.smallest_take + 1) // 2, 1)
        winning: list[bool] = []
        for pile in range(self.largest_pile + 1):
            after = [winning[pile - take] for take in self.takes if take <= pile]
            winning.append(not all(after) if after else self.misere)
        self.winning = tuple(winning)
        self._made = True

    def options(self) -> dict[str, Any]:
        """The arguments that give `gym.make` or `simulate_stones` this game."""
        piles = [self.smallest_pile, self.largest_pile]
        return {
            "stones": piles if piles[0] != piles[1] else piles[0],
            "takes": list(self.takes),
            "first": self.first,
            "misere": self.misere,
        }


def _pile_range(stones: Any) -> tuple[int, int]:
    if isinstance(stones, range) and stones.step == 1:
        stones = (stones.start, stones.stop - 1)
    ends = list(stones) if isinstance(stones, list | tuple) else [stones, stones]
    if len(ends) != 2:
        raise ValueError(f"stones must be one pile or (smallest, largest), not {stones!r}.")
    smallest = checks.whole("stones", ends[0], 1, LARGEST_PILE)
    return smallest, checks.whole("The largest pile in stones", ends[1], smallest, LARGEST_PILE)


def _distinct_takes(takes: Any) -> tuple[int, ...]:
    given = sorted(takes) if isinstance(takes, set | frozenset) else checks.listed("takes", takes)
    checks.whole("The number of takes", len(given), 1, MOST_TAKES)
    checked = tuple(checks.whole("Each of takes", take, 1, LARGEST_PILE) for take in given)
    if len(set(checked)) != len(checked):
        raise ValueError(f"takes {checked} repeats a number; list each once.")
    return checked


def deal(game: StoneGame, position: IntVector, rng: Generator) -> None:
    """Start a game. Side 0 is the agent and side 1 its opponent."""
    position[PILE] = draw_between(game.smallest_pile, game.largest_pile, rng)
    position[MOVER] = game.first_index if game.first_index < 2 else draw_between(0, 1, rng)
    position[MOVES] = 0


def playable(game: StoneGame, stones: int, action: int) -> int:
    """The action itself, or the largest legal take if it asks for too many."""
    if game.takes[action] <= stones:
        return action
    largest = 0
    for other in range(len(game.takes)):
        if largest < game.takes[other] <= stones:
            action, largest = other, game.takes[other]
    return action


def take_stones(game: StoneGame, position: IntVector, chosen: int) -> int:
    """Make the mover's move, and return the action that was really played."""
    action = playable(game, position[PILE], chosen)
    position[PILE] -= game.takes[action]
    position[MOVER] = 1 - position[MOVER]
    position[MOVES] += 1
    return action


def turn_of_mover(position: IntVector) -> int:
    """How many moves the player to move has made in this game."""
    return position[MOVES] // 2


def winner(game: StoneGame, position: IntVector) -> int:
    """The side that has won, or NOBODY."""
    if position[PILE] >= game.smallest_take:
        return NOBODY
    return position[MOVER] if game.misere else 1 - position[MOVER]

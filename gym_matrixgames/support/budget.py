"""Counting what a learner has played, so that all learners are held to a budget alike."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


def games_ended(rewards: ArrayLike) -> int:
    """How many stone games a step has ended. Nothing else pays a reward in that game."""
    return int(np.count_nonzero(rewards))


@dataclass
class BudgetCounter:
    """The steps and the stone games of one training. Its budget is in one of the two."""

    most_steps: int = 0
    most_games: int = 0
    steps: int = 0
    games: int = 0

    @property
    def budget(self) -> int:
        return self.most_games or self.most_steps

    @property
    def spent(self) -> int:
        """How much has been played, in the budget's unit."""
        return self.games if self.most_games else self.steps

    @property
    def progress(self) -> float:
        """The share of the budget that has been spent. Envs that end at once may pass 1."""
        return self.spent / self.budget

    def allows(self, steps: int) -> bool:
        """Whether so many more steps may be played at once."""
        if self.most_games:
            return self.games < self.most_games
        return self.steps + steps <= self.most_steps

    def add(self, steps: int, games: int) -> None:
        self.steps += steps
        self.games += games

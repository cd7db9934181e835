"""Counting what a learner has played, so that all learners are held to a budget alike."""

from dataclasses import dataclass


@dataclass
class BudgetCounter:
    """The steps and the episodes of one training. Its budget is in one of the two."""

    most_steps: int = 0
    most_episodes: int = 0
    steps: int = 0
    episodes: int = 0

    @property
    def budget(self) -> int:
        return self.most_episodes or self.most_steps

    @property
    def spent(self) -> int:
        """How much has been played, in the budget's unit."""
        return self.episodes if self.most_episodes else self.steps

    @property
    def progress(self) -> float:
        """The share of the budget that has been spent. Envs that end at once may pass 1."""
        return self.spent / self.budget

    def allows(self, steps: int) -> bool:
        """Whether so many more steps may be played at once."""
        if self.most_episodes:
            return self.episodes < self.most_episodes
        return self.steps + steps <= self.most_steps

    def add(self, steps: int, episodes: int) -> None:
        self.steps += steps
        self.episodes += episodes

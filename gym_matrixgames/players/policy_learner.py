"""What a user's learner is, if it is to train as the benchmark's networks do."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray


class PolicyLearner:
    """Subclass this to give your own learner the networks' envs, budget and scoring.

    Define `train` and `policy`, and pass the class, an instance or "file.py:Class(options)" to
    the benchmark as an agent. Each training run gets a fresh copy, in a new process.

    Attributes:
        num_envs: How many envs `train` steps at once.

    Example:
        >>> import numpy as np
        >>> import gym_matrixgames as mg
        >>> class BestOnAverage(mg.PolicyLearner):
        ...     def train(self, envs, steps, rng):
        ...         self.totals = np.zeros(envs.single_action_space.n)
        ...         envs.reset()
        ...         while True:  # The step past the budget ends training.
        ...             actions = rng.integers(len(self.totals), size=envs.num_envs)
        ...             np.add.at(self.totals, actions, envs.step(actions)[1])
        ...
        ...     def policy(self, observations):
        ...         return np.eye(len(self.totals))[[self.totals.argmax()] * len(observations)]
        >>> BestOnAverage().num_envs
        32
    """

    num_envs: int = 32

    def train(self, envs: Any, steps: int, rng: Generator) -> None:
        """Build the model, and learn. Training ends on return, or at a step past the budget.

        Args:
            envs: A Gymnasium vector env with same-step autoreset, which ignores your seeds.
                `envs.progress` is the share of the budget that has been spent.
            steps: The budget, in steps of one env. The stone game's budget is in games, and this
                is then the most steps that they could take.
            rng: This run's own generator. Seed your library from it.
        """
        raise NotImplementedError

    def policy(self, observations: NDArray[np.float32]) -> Any:
        """What the learner would play now. It is also asked during training, from the first step.

        Args:
            observations: One in each row. The result must depend on these alone.

        Returns:
            A NumPy, PyTorch or JAX array, with one row of action probabilities for each.
        """
        raise NotImplementedError

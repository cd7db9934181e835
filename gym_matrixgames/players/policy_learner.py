"""The base class of a user's learner that trains as the benchmark's networks do.

Saved learners name this module, so it must not move.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.random import Generator


class PolicyLearner:
    """Subclass this to give your own learner the networks' envs, budget and scoring.

    Define `train` and `policy`, and pass the class, an instance or "file.py:Class(options)" to
    the benchmark as an agent. Each training run gets a fresh copy, in a new process.

    Attributes:
        num_envs: How many envs `train` steps at once.
        memory_size: How many numbers `policy` carries from one round of a match to the next.
        observe: The parts of its observation. By default, those of the table's networks.
        history: How many last moves it observes. By default, as those networks do.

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
    memory_size: int = 0
    observe: Sequence[str] | None = None
    history: int | None = None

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

    def policy(self, *arguments: Any, **named: Any) -> Any:
        """What the learner would play now. It is also asked during training, from the first step.

        Define it as `policy(observations)`, or with a `memory_size`, as
        `policy(observations, memory)`. The result must depend on these alone.

        Args:
            *arguments: The observations and any memory: float32 arrays with a row for each match.
                The memory is zero at a match's start.
            **named: The same, by name.

        Returns:
            A NumPy, PyTorch or JAX array, with one row of action probabilities for each match.
            With a `memory_size`, the pair of that and the new memory.
        """
        raise NotImplementedError

"""A trained SB3 model as a player."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.distributions import Distribution

from gym_matrixgames.envs.policy_players import Brain
from gym_matrixgames.games.solver import Floats


@contextlib.contextmanager
def small_networks() -> Iterator[None]:
    """Threads make networks this small crawl, and checking each distribution costs a tenth."""
    threads, checking = torch.get_num_threads(), Distribution._validate_args
    torch.set_num_threads(1)
    Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        Distribution.set_default_validate_args(checking)


class NetworkBrain(Brain):
    """Reads probabilities from the network, so that the engine's streams make the draws."""

    def __init__(self, model: Any) -> None:
        self.policy = model.policy
        self.exploration = float(getattr(model, "exploration_rate", 0.0))
        self.masked = any(cls.__name__ == "MaskablePPO" for cls in type(model).__mro__)
        self.lstm = getattr(self.policy, "lstm_actor", None)
        if self.lstm is not None:
            self.memory_size = 2 * self.lstm.num_layers * self.lstm.hidden_size

    def think(
        self, observations: NDArray[np.float32], legal: NDArray[np.bool_], memory: Any
    ) -> tuple[Floats, Floats]:
        policy, was_training = self.policy, self.policy.training
        if was_training:
            policy.set_training_mode(False)
        with torch.no_grad(), small_networks():
            seen = torch.as_tensor(observations, device=policy.device)
            if hasattr(policy, "q_net"):
                scores = policy.q_net(seen).double().cpu().numpy()
                # What DQN's `predict` does when it is not deterministic.
                sampled = np.full(scores.shape, self.exploration / scores.shape[1])
                sampled[np.arange(len(scores)), scores.argmax(axis=1)] += 1 - self.exploration
            else:
                distribution = self._distribution(seen, legal, memory).distribution
                scores = sampled = distribution.probs.double().cpu().numpy()
        if was_training:
            policy.set_training_mode(True)
        return sampled, scores

    def _distribution(self, seen: torch.Tensor, legal: NDArray[np.bool_], memory: Any) -> Any:
        if self.masked:
            return self.policy.get_distribution(seen, legal)
        if self.lstm is None:
            return self.policy.get_distribution(seen)
        shaped = torch.as_tensor(memory, device=seen.device).reshape(
            len(seen), 2, self.lstm.num_layers, -1
        )
        hidden, cell = shaped.permute(1, 2, 0, 3).contiguous()
        starts = torch.zeros(len(seen), device=seen.device)
        distribution, after = self.policy.get_distribution(seen, (hidden, cell), starts)
        memory[:] = torch.stack(after).permute(2, 0, 1, 3).reshape(memory.shape).cpu().numpy()
        return distribution

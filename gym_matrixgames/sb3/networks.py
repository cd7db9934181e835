"""A trained SB3 model as a player."""

import contextlib
import copy
import functools
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor, MlpExtractor
from stable_baselines3.common.utils import get_device
from torch import nn
from torch.distributions import Distribution
from torch.overrides import TorchFunctionMode

from gym_matrixgames.envs.config import Config
from gym_matrixgames.envs.wrapper_check import is_from_library
from gym_matrixgames.policies.as_player import Policy, policy_player
from gym_matrixgames.support.types import Floats, Mask, Observations
from gym_matrixgames_agents import Player, StonePlayer, checks

from .normalising import Statistics
from .presets import library_names, uses_masks

VALUED = {"DQNPolicy", "QRDQNPolicy", "ARSPolicy"}
"""Policies that take the move of the highest value, and have no distribution."""
TRIED_OBSERVATIONS, TRIED_DRAWS = 8, 200
Layer = tuple[Observations, Observations] | type
"""Weights and biases, or the class of an activation."""


@contextlib.contextmanager
def small_networks() -> Iterator[None]:
    """Run PyTorch on one thread, and without its checks of distributions, inside the block.

    Threads make networks this small crawl, and checking each distribution costs a tenth.
    """
    threads, checking = torch.get_num_threads(), Distribution._validate_args
    torch.set_num_threads(1)
    Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        Distribution.set_default_validate_args(checking)


@contextlib.contextmanager
def keeping_global_generators() -> Iterator[None]:
    """Undo SB3's seeding of the global generators."""
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    try:
        with small_networks():
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])


@contextlib.contextmanager
def seeded_generators(seed: int, device: Any) -> Iterator[None]:
    """Seed the global generators inside the block, and restore them after it.

    `torch.manual_seed` seeds every GPU too, so it is used only for a model that is on one.
    """
    kind = get_device(device).type
    on_gpu = kind != "cpu"
    with keeping_global_generators(), torch.random.fork_rng(enabled=on_gpu, device_type=kind):
        random.seed(seed)
        np.random.seed(seed)
        (torch.manual_seed if on_gpu else torch.default_generator.manual_seed)(seed)
        yield


class _WithoutGradients(TorchFunctionMode):
    """Lets `deepcopy` pass the tensors that a network keeps from its last training step."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **kwargs or {})


class NetworkPolicy(Policy):
    """Reads probabilities from the network, so that the engine's streams make the draws."""

    def __init__(self, model: Any, statistics: Statistics | None = None) -> None:
        self.policy, self.statistics = model.policy, statistics
        self.exploration = float(getattr(model, "exploration_rate", 0.0))
        self.masked = uses_masks(model)
        self.by_values = bool(VALUED & set(library_names(self.policy)))
        if not self.by_values and not hasattr(self.policy, "get_distribution"):
            raise ValueError(
                f"{type(self.policy).__name__} does not tell its probabilities. Give it a "
                "get_distribution method, or subclass the policy of one of SB3's algorithms."
            )
        lstm = getattr(self.policy, "lstm_actor", None)
        self.lstm_layers = 0 if lstm is None else lstm.num_layers
        if lstm is not None:
            self.memory_size = 2 * lstm.num_layers * lstm.hidden_size

    def evaluate(
        self, observations: Observations, legal: Mask, memory: Observations
    ) -> tuple[Floats, Floats]:
        if self.statistics:
            observations = self.statistics.normalised(observations)
        if layers := self._layers:
            shares = _forward(layers, observations)
            return shares, shares
        policy, was_training = self.policy, self.policy.training
        if was_training:
            policy.set_training_mode(False)
        with torch.no_grad(), small_networks():
            seen = torch.as_tensor(observations, device=policy.device)
            if self.by_values:
                scores = self._values(seen).cpu().double().numpy()
                # What `predict` does when it is not deterministic. ARS never explores.
                sampled = np.full(scores.shape, self.exploration / scores.shape[1])
                sampled[np.arange(len(scores)), scores.argmax(axis=1)] += 1 - self.exploration
            else:
                distribution = self._distribution(seen, legal, memory).distribution
                scores = sampled = distribution.probs.cpu().double().numpy()
        if was_training:
            policy.set_training_mode(True)
        return sampled, scores

    @functools.cached_property
    def _layers(self) -> list[Layer]:
        """The actor's layers if the policy is SB3's plain MLP on the CPU, or else none.

        NumPy runs them five times as fast as PyTorch does.
        """
        policy = self.policy
        if type(policy) is not ActorCriticPolicy or policy.device.type != "cpu":
            return []
        extractor = policy.pi_features_extractor, policy.mlp_extractor
        if tuple(map(type, extractor)) != (FlattenExtractor, MlpExtractor):
            return []
        layers: list[Layer] = []
        for module in (*policy.mlp_extractor.policy_net, policy.action_net):
            if type(module) is nn.Linear:
                # These are views, and so follow a model that is still training.
                layers.append((module.weight.detach().numpy().T, module.bias.detach().numpy()))
            elif type(module) in (nn.Tanh, nn.ReLU):
                layers.append(type(module))
            else:
                return []
        return layers

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_layers"}

    def _values(self, seen: torch.Tensor) -> Any:
        if hasattr(self.policy, "q_net"):
            return self.policy.q_net(seen)
        if hasattr(self.policy, "quantile_net"):
            return self.policy.quantile_net(seen).mean(dim=1)
        return torch.nn.functional.one_hot(self.policy(seen), int(self.policy.action_space.n))

    def _distribution(self, seen: torch.Tensor, legal: Mask, memory: Observations) -> Any:
        if self.masked:
            return self.policy.get_distribution(seen, legal)
        if not self.lstm_layers:
            return self.policy.get_distribution(seen)
        shaped = torch.as_tensor(memory, device=seen.device).reshape(
            len(seen), 2, self.lstm_layers, -1
        )
        hidden, cell = shaped.permute(1, 2, 0, 3).contiguous()
        starts = torch.zeros(len(seen), device=seen.device)
        distribution, after = self.policy.get_distribution(seen, (hidden, cell), starts)
        memory[:] = torch.stack(after).permute(2, 0, 1, 3).reshape(memory.shape).cpu().numpy()
        return distribution


def _forward(layers: list[Layer], values: Observations) -> Floats:
    for layer in layers:
        if isinstance(layer, tuple):
            values = values @ layer[0] + layer[1]
        else:
            values = np.tanh(values) if layer is nn.Tanh else np.maximum(values, 0)
    weights = np.exp(values.astype(np.float64) - values.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def network_player(
    model: Any, config: Config, statistics: Statistics | None, deterministic: bool
) -> Player | StonePlayer:
    """A player with its own copy of the network, which later training leaves alone."""
    check_predict(model, checks.flag("deterministic", deterministic))
    policy = NetworkPolicy(model, statistics)
    with _WithoutGradients():
        unused = {id(getattr(model.policy, "optimizer", None)): None}
        policy.policy = copy.deepcopy(model.policy, unused)
    return policy_player(policy, config, deterministic)


def check_predict(model: Any, deterministic: bool) -> None:
    """Refuse a subclass whose own `predict` plays differently from its network.

    A player reads the network, and never calls `predict`.
    """
    policy = NetworkPolicy(model)
    classes = *type(model).__mro__, *type(model.policy).__mro__
    if all(is_from_library(cls) or not {"predict", "_predict"} & set(vars(cls)) for cls in classes):
        return
    count, draws = (TRIED_DRAWS, 1) if deterministic else (TRIED_OBSERVATIONS, TRIED_DRAWS)
    moves, size = int(model.action_space.n), model.observation_space.shape[0]
    seen = np.random.default_rng(0).integers(2, size=(count, size)).astype(np.float32)
    memory = np.zeros((count, policy.memory_size), dtype=np.float32)
    sampled, scores = policy.evaluate(seen, np.ones((count, moves), dtype=np.bool_), memory)
    expected = np.eye(moves)[scores.argmax(axis=1)] if deterministic else sampled
    found = np.zeros((count, moves))
    with seeded_generators(0, model.device):
        for row in np.repeat(np.arange(count), draws):
            found[row, model.predict(seen[row], deterministic=deterministic)[0]] += 1 / draws
    allowed = 5 * np.sqrt(expected * np.abs(1 - expected) / draws) + 0.02
    if (np.abs(found - expected) > allowed).any():
        raise ValueError(
            f"This {type(model).__name__} has a predict of its own, which plays differently from "
            "its network. Score it in its env, or put the rule in the policy's get_distribution."
        )

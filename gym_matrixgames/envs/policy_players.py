"""A policy over observations, such as a trained network, as a player in either seat."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import Seat, Stones, checks

from .base_setting import Setting
from .state import TURNS
from .watchers import MatrixWatcher, StoneWatcher, Watcher, compiled_watcher


class BatchPolicy:
    """Maps a batch of observations to strategies. Copies of a player share one."""

    memory_size = 0
    always_batched = False
    """Whether plain Python batches too. A network would round otherwise than in release 1.0.0."""

    def evaluate(
        self, observations: NDArray[np.float32], legal: NDArray[np.bool_], memory: Any
    ) -> tuple[Floats, Floats]:
        """The sampled strategies and the scores whose argmax is greedy. May change `memory`."""
        raise NotImplementedError

    def __deepcopy__(self, memo: dict[int, Any]) -> "BatchPolicy":
        return self


class PolicyPlayer(Watcher):
    knows_payoffs = False
    watcher_class: type[Watcher]
    waits_for_batch = False

    def __init__(self, batch_policy: BatchPolicy, setting: Setting, deterministic: bool) -> None:
        super().__init__(setting.layout)
        self.batch_policy, self.setting, self.deterministic = batch_policy, setting, deterministic
        self.policy_memory = np.zeros((1, batch_policy.memory_size), dtype=np.float32)

    def strategies(self, observations: Any, states: Any, memory: Any) -> Floats:
        memory[states[:, TURNS] == 0] = 0.0
        sampled, scores = self.batch_policy.evaluate(
            observations, self.setting.legal(states), memory
        )
        if self.deterministic:
            return np.asarray(np.eye(self.layout.moves)[scores.argmax(axis=1)])
        return np.asarray(sampled / sampled.sum(axis=1, keepdims=True))

    def decide(self) -> None:
        if not self.waits_for_batch:
            now = self.observation[None], np.array([self.state]), self.policy_memory
            self.strategy = self.strategies(*now)[0].tolist()

    @property
    def batches_in_python(self) -> bool:
        return self.batch_policy.always_batched

    def decide_for(self, players: list["PolicyPlayer"]) -> None:
        """`Batch.fill` in plain Python, for copies of a player that has no memory."""
        if due := [player for player in players if player.due]:
            observations = np.array([player.observation for player in due])
            states, memory = np.array([player.state for player in due]), np.zeros((len(due), 0))
            strategies = self.strategies(observations, states, memory).tolist()
            for player, strategy in zip(due, strategies, strict=True):
                player.strategy, player.due = strategy, False

    def _batch(self) -> "Batch":
        return Batch(self)


class Batch:
    """Sets the strategies of all the lanes that are waiting for one, in a single forward pass."""

    def __init__(self, player: PolicyPlayer) -> None:
        self.player = player
        self.stand_in = compiled_watcher(player.watcher_class, player.layout)
        self.memory: Any = None

    def fill(self, lanes: Any) -> None:
        if self.memory is None:
            self.memory = np.zeros(
                (lanes.count, self.player.batch_policy.memory_size), dtype=np.float32
            )
        due = np.flatnonzero(lanes.field("due"))
        if due.size:
            memory = self.memory[due]
            lanes.field("strategy")[due] = self.player.strategies(
                lanes.field("observation")[due], lanes.field("state")[due], memory
            )
            self.memory[due] = memory
            lanes.field("due")[due] = False


class MatrixPolicy(PolicyPlayer, MatrixWatcher):
    watcher_class = MatrixWatcher

    def reset(self, game: Seat, rng: Generator) -> None:
        self.setting.check_same_game(game)
        super().reset(game, rng)
        self.decide()

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        super().observe(game, mine, theirs)
        self.decide()


class StonePolicy(PolicyPlayer, StoneWatcher):
    watcher_class = StoneWatcher

    def reset(self, game: Stones, rng: Generator) -> None:
        self.setting.check_same_game(game)
        super().reset(game, rng)

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        super().plan(game, stones, turn)
        self.decide()


def policy_player(
    batch_policy: BatchPolicy, setting: Setting, deterministic: bool
) -> MatrixPolicy | StonePolicy:
    deterministic = checks.flag("deterministic", deterministic)
    player: MatrixPolicy | StonePolicy = setting.policy_class(batch_policy, setting, deterministic)
    return player

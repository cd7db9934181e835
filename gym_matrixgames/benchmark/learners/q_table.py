"""The control for the networks: tabular Q-learning on the history that they see."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.engine.streams import lane_seeds
from gym_matrixgames.envs.policy_players import BatchPolicy, policy_player
from gym_matrixgames.envs.settings import Setting
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.mixes import TIE

from ..experiment import LANES
from ..records import SAMPLED, Budget
from ..tasks.base import Task
from .base import Lesson, Named, Players, Trained

LAST_EXPLORATION, EXPLORING_SHARE = 0.05, 0.5


def _greedy(values: Floats) -> Floats:
    """Even between equals, as in a state that has never been seen."""
    return np.asarray(values >= values.max(axis=1, keepdims=True) - TIE, dtype=np.float64)


class QTable(BatchPolicy):
    """Q(s, a) ← Q(s, a) + (r + γ·max Q(s′, ·) − Q(s, a)) / visits(s, a)^0.7, exploring ε-greedily.

    The state is the last `depth` moves of the observation, all of them by default, and the pile.
    """

    def __init__(self, setting: Setting, value: float | None, **options: Any) -> None:
        for name in options:
            checks.one_of("q_table option", name, ("depth", "gamma"))
        # A game with a value per round is only ever cut off, so its last state still has a future.
        layout, self.endless = setting.layout, value is not None
        depth = min(checks.whole("depth", options.get("depth", layout.history)), layout.history)
        self.gamma = checks.number("gamma", options.get("gamma", 0.5 if self.endless else 1), 0, 1)
        widths = {
            "history": depth * layout.opponent_moves,
            "own_history": depth * layout.moves,
            "pile": layout.size,
        }
        places = np.arange(layout.size)
        self.parts = [part for part, width in widths.items() if width and part in setting.slices]
        chosen = [places[setting.slices[part]][: widths[part]] for part in self.parts]
        self.columns = np.concatenate([places[:0], *chosen])
        self.moves = layout.moves
        self.table: dict[bytes, list[float]] = {}
        self.steps = self.episodes = 0

    def states(self, observations: NDArray[np.float32]) -> list[bytes]:
        packed = np.packbits(observations[:, self.columns] > 0, axis=1)
        whole, width = packed.tobytes(), packed.shape[1]
        return [whole[row * width : (row + 1) * width] for row in range(len(packed))]

    def values(self, states: list[bytes]) -> Floats:
        unseen = [0.0] * self.moves
        return np.array([self.table.get(state, unseen) for state in states])

    def evaluate(
        self, observations: NDArray[np.float32], legal: NDArray[np.bool_], memory: Any
    ) -> tuple[Floats, Floats]:
        values = self.values(self.states(observations))
        return _greedy(values), values

    def learn(self, lesson: Lesson, players: Players) -> None:
        from gym_matrixgames.envs.lane_games import LaneGames

        env, seed, budget = lesson.task.setting.env(lesson.opponent), lesson.seed, lesson.budget
        lanes, rng = LaneGames(env, LANES), np.random.default_rng(seed)
        lanes.restart(np.ones(LANES, dtype=np.bool_), lane_seeds(seed, LANES))
        visits: dict[tuple[bytes, int], int] = {}
        while (done := self.episodes if budget.train_games else self.steps) < budget.training:
            lesson.watch(done, lambda: players)
            share = done / budget.training
            before = self.states(lanes.observations)
            best = _greedy(self.values(before))
            exploring = rng.random(LANES) < max(1 - share / EXPLORING_SHARE, LAST_EXPLORATION)
            best[exploring] = 1.0
            actions = (best * rng.uniform(1, 2, best.shape)).argmax(axis=1)
            rewards = lesson.task.setting.shaped(lanes.step(actions))
            future = self.values(self.states(lanes.observations)).max(axis=1)
            targets = rewards + self.gamma * future * (self.endless | ~lanes.ended)
            for state, action, target in zip(
                before, actions.tolist(), targets.tolist(), strict=True
            ):
                visits[state, action] = count = visits.get((state, action), 0) + 1
                row = self.table.setdefault(state, [0.0] * self.moves)
                row[action] += (target - row[action]) / count**0.7
            self.steps += LANES
            self.episodes += int(lanes.ended.sum())
            if lanes.ended.any():
                lanes.restart(lanes.ended.copy())


class TabularLearner(Named):
    rank = 20
    names, family = ("q_table",), "table"

    def prepare(self, task: Task, preset: str, budget: Budget, observe: tuple[str, ...]) -> None:
        self.settings = self.options
        self.observed = " + ".join(QTable(task.setting, task.value, **self.settings).parts)

    def knows_payoffs(self, task: Task) -> str:
        return "no" if task.value is None else "value and range"

    def seconds_for(self, steps: int, online: bool) -> float:
        return steps * 1e-5

    def train(self, lesson: Lesson) -> Trained:
        table = QTable(lesson.task.setting, lesson.task.value, **self.settings)
        players = {SAMPLED: policy_player(table, lesson.task.setting, False)}
        table.learn(lesson, players)
        return Trained(players, table.steps)

"""`q_table` as the control for the networks: trained as they are, and then frozen.

Where nobody trains first, it is the player of that name, which learns within the match.
"""

from dataclasses import replace

import numpy as np

from gym_matrixgames.engine.streams import lane_seeds
from gym_matrixgames.envs.config import Config, MatrixConfig
from gym_matrixgames.envs.episodes import Episodes
from gym_matrixgames.envs.making import make_env
from gym_matrixgames.games.matrix import is_general_sum
from gym_matrixgames.players.registry import build_agent
from gym_matrixgames.policies.as_player import Policy, policy_player
from gym_matrixgames.sb3.presets import shaped_rewards
from gym_matrixgames.support import specs
from gym_matrixgames.support.budget import games_ended
from gym_matrixgames.support.types import Floats, Mask, Observations
from gym_matrixgames_agents import QTable, checks
from gym_matrixgames_agents.mixes import TIE

from .job import Agent, Players, TableSettings, Trained, TrainingSetup, own_budget
from .records import SAMPLED, TRAINING_ENVS, OnlineRun
from .tasks import Task

LAST_EXPLORATION, EXPLORING_SHARE = 0.05, 0.5


def _greedy(values: Floats) -> Floats:
    """Mark each row's best actions with 1. In a state that has never been seen, all are best."""
    return np.asarray(values >= values.max(axis=1, keepdims=True) - TIE, dtype=np.float64)


def _usual_discount(config: Config) -> float:
    if not isinstance(config, MatrixConfig):
        return 1.0
    return 0.9 if is_general_sum(config.game) else 0.5


class TrainedTable(Policy):
    """Tabular Q-learning that explores ε-greedily.

    Q(s, a) ← Q(s, a) + (r + γ·max Q(s′, ·) − Q(s, a)) / visits(s, a)^0.7.
    A `step` replaces that falling rate, and `exploration` is where ε ends.
    The state is the last `depth` moves of the observation, all of them by default, and the pile.
    """

    def __init__(self, config: Config, value: float | None, **options: object) -> None:
        for name in options:
            checks.one_of("q_table option", name, ("depth", "gamma", "step", "exploration"))
        # A game with a value per round is only ever cut off, so its last state still has a future.
        layout, self.endless = config.layout, value is not None
        depth = min(checks.whole("depth", options.get("depth", layout.history)), layout.history)
        self.gamma = checks.number("gamma", options.get("gamma", _usual_discount(config)), 0, 1)
        self.step = checks.number("step", options["step"], 0, 1) if "step" in options else None
        self.last_exploration = checks.number(
            "exploration", options.get("exploration", LAST_EXPLORATION), 0, 1
        )
        widths = {
            "history": depth * layout.opponent_moves,
            "own_history": depth * layout.moves,
            "pile": layout.size,
        }
        places = np.arange(layout.size)
        self.parts = [part for part, width in widths.items() if width and part in config.slices]
        chosen = [places[config.slices[part]][: widths[part]] for part in self.parts]
        self.columns = np.concatenate([places[:0], *chosen])
        self.moves = layout.moves
        self.table: dict[bytes, list[float]] = {}

    def states(self, observations: Observations) -> list[bytes]:
        packed = np.packbits(observations[:, self.columns] > 0, axis=1)
        whole, width = packed.tobytes(), packed.shape[1]
        return [whole[row * width : (row + 1) * width] for row in range(len(packed))]

    def values(self, states: list[bytes]) -> Floats:
        unseen = [0.0] * self.moves
        return np.array([self.table.get(state, unseen) for state in states])

    def evaluate(
        self, observations: Observations, legal: Mask, memory: Observations
    ) -> tuple[Floats, Floats]:
        values = self.values(self.states(observations))
        return _greedy(values), values

    def learn(self, setup: TrainingSetup, players: Players) -> int:
        """Train until the budget is spent, and return the number of steps."""
        env, seed = make_env(setup.task.config, setup.opponent), setup.seed
        counter = setup.budget.counter()
        envs, rng = Episodes(env, TRAINING_ENVS), np.random.default_rng(seed)
        envs.restart(np.ones(TRAINING_ENVS, dtype=np.bool_), lane_seeds(seed, TRAINING_ENVS))
        visits: dict[tuple[bytes, int], int] = {}
        while counter.spent < counter.budget:
            setup.watch(counter.spent, lambda: players)
            before = self.states(envs.observations)
            best = _greedy(self.values(before))
            epsilon = max(1 - counter.progress / EXPLORING_SHARE, self.last_exploration)
            exploring = rng.random(TRAINING_ENVS) < epsilon
            best[exploring] = 1.0
            actions = (best * rng.uniform(1, 2, best.shape)).argmax(axis=1)
            rewards = shaped_rewards(setup.task.config, envs.step(actions))
            future = self.values(self.states(envs.observations)).max(axis=1)
            targets = rewards + self.gamma * future * (self.endless | (rewards == 0))
            for state, action, target in zip(
                before, actions.tolist(), targets.tolist(), strict=True
            ):
                visits[state, action] = count = visits.get((state, action), 0) + 1
                row = self.table.setdefault(state, [0.0] * self.moves)
                error = target - row[action]
                row[action] += error / count**0.7 if self.step is None else self.step * error
            counter.add(TRAINING_ENVS, games_ended(rewards))
            if envs.ended.any():
                envs.restart(envs.ended.copy())
        return counter.steps


def prepare_q_table(agent: Agent, task: Task, table: TableSettings) -> Agent:
    budget = own_budget(table.budget, options := dict(agent.settings))
    if not budget.training:
        build_agent(specs.Call("q_table", (), options))  # To check the options.
        return replace(agent, settings=options)
    observed = " + ".join(TrainedTable(task.config, task.value, **options).parts)
    knows_payoffs = "no" if task.value is None else "value and range"
    return replace(
        agent, settings=options, budget=budget, observed=observed, knows_payoffs=knows_payoffs
    )


def train_q_table(agent: Agent, setup: TrainingSetup) -> Trained:
    table = TrainedTable(setup.task.config, setup.task.value, **agent.settings)
    players = {SAMPLED: policy_player(table, setup.task.config, False)}
    return Trained(players, table.learn(setup, players))


def play_q_table_online(agent: Agent, setup: TrainingSetup) -> OnlineRun:
    return setup.task.play_online(
        QTable(**agent.settings), setup.opponent, setup.budget, setup.seed
    )

"""The algorithms, and the settings that they train with.

Besides SB3's own arguments there are `n_envs`; `shaped`, which centres a matrix game's rewards on
its value and scales them to a range of 6, that of Chaves's game; and `anneal`, which lowers the
learning rate in step with the budget that is left.
"""

import copy
import importlib
import importlib.util
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gym_matrixgames.envs.config import Config, MatrixConfig
from gym_matrixgames.envs.forecasts import sees_forecasts
from gym_matrixgames.envs.wrapper_check import is_from_library
from gym_matrixgames.games.matrix import is_general_sum
from gym_matrixgames.support.errors import require
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import checks
from gym_matrixgames_agents.mixes import TIE

PRESETS = ("online", "specialist", "generalist", "sb3")
GENERAL_SUM = {"gamma": 0.97, "gae_lambda": 0.95, "ent_coef": 0.01}
"""The settings that differ in a general-sum game.

Where both sides can gain, a move pays through the replies to it, so learners must look ahead.
"""
STONE_MATCHES = {"gamma": 0.9, "gae_lambda": 0.2, "ent_coef": 0.1}
"""The settings that differ in a match of stone games, where later games blur a take's credit."""
SHAPED_RANGE = 6.0
"""The range of shaped rewards: that of Chaves's game, on which the presets were tuned."""
DEEPEST_LOSS = 1000 * SHAPED_RANGE
"""The largest shaped loss. More would teach nothing, and could overflow a network's floats."""
FEWEST_ENVS, STEPS_PER_ENV = 32, 200
"""A small budget gets fewer envs, so that each of them plays a whole match."""


@dataclass(frozen=True)
class Algorithm:
    class_name: str
    library: str = "sb3_contrib"
    policy: str = "MlpPolicy"
    masked: bool = False
    """Whether its policy is told which actions are legal."""
    keeps_last_observation: bool = True
    """Whether a model holds the last observation that it saw. If not, it holds the very first."""
    default_envs: int = 1
    """How many envs the "sb3" preset has. Most have one, as `PPO("MlpPolicy", env)` does."""
    network: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The settings by preset. Those for "online" update every few rounds, to learn in one match."""
    tuned: dict[str, dict[str, tuple[float, float]]] = field(default_factory=dict)
    """The discount and learning rate that `scripts/tune.py` picked, by game and preset."""
    overrides: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    """What differs from `settings` for one game and preset."""
    on_raw_moves: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By preset: what differs in a matrix game if none of our forecasts is observed."""
    in_general_sum: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By preset: what differs in a general-sum game, besides `GENERAL_SUM`."""
    in_stone_matches: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By preset: what differs in a match of stone games, besides `STONE_MATCHES`."""
    most_rollouts: int = 1000
    """The most rollouts on raw moves. A longer budget gets longer rollouts and larger batches."""


_WIDE = {"net_arch": {"pi": [128, 128], "vf": [64]}, "activation_fn": "ReLU"}
_RAW = {"gamma": 0.3, "policy_kwargs": _WIDE}
_PPO = {"n_epochs": 3, "gae_lambda": 0.5, "ent_coef": 0.02, "anneal": True}
PPO = Algorithm(
    "PPO",
    "stable_baselines3",
    settings={
        "online": {"n_envs": 1, "n_steps": 10, "batch_size": 10, "n_epochs": 4, "gae_lambda": 0.5},
        "specialist": _PPO | {"n_envs": 64, "n_steps": 16, "batch_size": 512},
        "generalist": _PPO | {"n_envs": 256, "n_steps": 8, "batch_size": 1024},
    },
    tuned={
        "matrix": {"online": (0.3, 0.003), "specialist": (0.6, 0.01), "generalist": (0.6, 0.01)},
        "stones": {"online": (1.0, 0.003), "specialist": (1.0, 0.01), "generalist": (1.0, 0.01)},
    },
    # With the smaller bonus, about one seed in eight settles on a losing take and keeps it.
    overrides={("stones", "generalist"): {"ent_coef": 0.1}},
    on_raw_moves={
        "specialist": {"learning_rate": 0.004, "ent_coef": 0.05},
        "generalist": _RAW
        | {"n_envs": 512, "n_steps": 4, "batch_size": 512}
        | {"learning_rate": 0.006, "ent_coef": 0.1, "clip_range": 0.4},
    },
    # A rollout must be long enough to hold a punishment together with what provoked it. One bad
    # update can flip the policy to defection, and with a smaller entropy bonus it stays there.
    in_general_sum={
        "generalist": {"n_envs": 128, "n_steps": 32, "batch_size": 1024}
        | {"learning_rate": 0.003, "clip_range": 0.2, "ent_coef": 0.05}
    },
    in_stone_matches={"generalist": {"n_envs": 128, "batch_size": 512}},
)
_A2C = {"gae_lambda": 0.5, "ent_coef": 0.05, "anneal": True}
_A2C |= {"use_rms_prop": False, "normalize_advantage": True}
A2C = Algorithm(
    "A2C",
    "stable_baselines3",
    default_envs=4,  # It averages over parallel envs by design.
    settings={
        "online": {"n_envs": 1, "n_steps": 5, "ent_coef": 0.01, "gae_lambda": 0.5},
        "specialist": _A2C | {"n_envs": 64, "n_steps": 4},
        "generalist": _A2C | {"n_envs": 128, "n_steps": 4},
    },
    tuned={
        "matrix": {"online": (0.6, 0.003), "specialist": (0.3, 0.003), "generalist": (0.6, 0.003)},
        "stones": {"online": (0.9, 0.003), "specialist": (0.9, 0.003), "generalist": (0.9, 0.003)},
    },
    on_raw_moves={
        "online": {"gamma": 0.3, "ent_coef": 0.1},
        "generalist": _RAW | {"learning_rate": 0.008, "ent_coef": 0.2},
    },
)
_DQN = {"batch_size": 256, "exploration_fraction": 0.4, "buffer_size": 200_000, "anneal": True}
DQN = Algorithm(
    "DQN",
    "stable_baselines3",
    settings={
        "online": {
            "n_envs": 1,
            "train_freq": 2,
            "batch_size": 32,
            "learning_starts": 10,
            "target_update_interval": 20,
            "exploration_fraction": 0.2,
            "buffer_size": 100_000,
        },
        "specialist": _DQN | {"n_envs": 64, "train_freq": 1, "target_update_interval": 1000},
        "generalist": _DQN | {"n_envs": 128, "train_freq": 1, "target_update_interval": 2000},
    },
    tuned={
        "matrix": {"online": (0.6, 0.003), "specialist": (0.6, 0.003), "generalist": (0.6, 0.003)},
        "stones": {"online": (0.9, 0.001), "specialist": (1.0, 0.003), "generalist": (1.0, 0.003)},
    },
)
_LSTM = {"lstm_hidden_size": 64, "shared_lstm": True, "enable_critic_lstm": False, "net_arch": []}
_RECURRENT = {"n_envs": 512, "n_steps": 4, "batch_size": 512, "gamma": 0.3, "policy_kwargs": _LSTM}
_RECURRENT |= {"learning_rate": 0.006, "ent_coef": 0.25, "clip_range": 0.3}
ALGORITHMS = {
    "ppo": PPO,
    "a2c": A2C,
    "dqn": DQN,
    "recurrent_ppo": replace(
        PPO,
        class_name="RecurrentPPO",
        library="sb3_contrib",
        policy="MlpLstmPolicy",
        network={"lstm_hidden_size": 32},
        # Its memory is trained only as far back as one rollout reaches.
        settings=PPO.settings
        | {"generalist": _PPO | {"n_envs": 64, "n_steps": 50, "batch_size": 1600}},
        on_raw_moves=PPO.on_raw_moves | {"generalist": _RECURRENT},
        most_rollouts=400,
    ),
    "maskable_ppo": replace(PPO, class_name="MaskablePPO", library="sb3_contrib", masked=True),
}
SAVABLE = ALGORITHMS | {
    "trpo": Algorithm("TRPO"),
    "qrdqn": Algorithm("QRDQN"),
    "ars": Algorithm("ARS", keeps_last_observation=False),
}
"""Every algorithm that takes discrete actions. These last ones have no presets."""


def has_sb3() -> bool:
    return importlib.util.find_spec("stable_baselines3") is not None


def require_sb3() -> None:
    require("stable_baselines3", "sb3", "Training or loading a neural policy")


def algorithm_class(name: str) -> Any:
    algorithm = SAVABLE[checks.one_of("algorithm", name, SAVABLE)]
    require(algorithm.library, "sb3", name)
    return getattr(importlib.import_module(algorithm.library), algorithm.class_name)


def library_names(thing: Any) -> list[str]:
    """The names of SB3's classes that `thing` is an instance of, nearest first."""
    return [cls.__name__ for cls in type(thing).__mro__ if is_from_library(cls)]


def algorithms_of(model: Any) -> dict[str, Algorithm]:
    """The algorithms that `model` is an instance of, by name, nearest first."""
    return {
        name: algorithm
        for class_name in library_names(model)
        for name, algorithm in SAVABLE.items()
        if algorithm.class_name == class_name
    }


def uses_masks(model: Any) -> bool:
    return any(algorithm.masked for algorithm in algorithms_of(model).values())


def shaped_rewards(config: Config, rewards: Floats) -> Floats:
    """Centre a matrix game's rewards on its value, and scale them. Leave other rewards alone.

    The payoffs of a forbidden move are clipped or compressed, so that they do not swamp the rest.
    """
    if not isinstance(config, MatrixConfig):
        return rewards
    game = config.game
    origin, span, _, worst = game.scale
    centre, unit = min(max(game.value, origin), origin + span), SHAPED_RANGE / span
    gains = (np.maximum(rewards, min(origin, worst)) - centre) * unit
    # Only the opponent's forbidden move pays more than the top of the range.
    top = (origin + span - centre) * unit
    gains = np.where(gains > top + TIE, top + np.log1p(np.abs(gains - top)), gains)
    # Rounding must not decide whether a reward that equals the value is above or below it.
    return np.where(np.abs(gains) < TIE, 0.0, np.maximum(gains, -DEEPEST_LOSS))


def settings_for(algorithm: str, config: Config, preset: str, steps: int) -> dict[str, Any]:
    """A preset's hyperparameters, fitted to the game and to a budget of about `steps`."""
    chosen = ALGORITHMS[checks.one_of("algorithm", algorithm, ALGORITHMS)]
    if checks.one_of("preset", preset, PRESETS) == "sb3":
        return {"n_envs": chosen.default_envs, "shaped": False}
    gamma, learning_rate = chosen.tuned[config.kind][preset]
    settings: dict[str, Any] = chosen.settings[preset] | {
        "shaped": isinstance(config, MatrixConfig)
    }
    settings |= {"gamma": gamma, "learning_rate": learning_rate}
    settings |= chosen.overrides.get((config.kind, preset), {})
    if chosen.network:
        settings["policy_kwargs"] = chosen.network
    raw = isinstance(config, MatrixConfig) and not sees_forecasts(config.slices)
    settings = copy.deepcopy(settings | chosen.on_raw_moves.get(preset, {}) if raw else settings)
    if isinstance(config, MatrixConfig) and is_general_sum(config.game):
        settings |= {name: value for name, value in GENERAL_SUM.items() if name in settings}
        settings |= chosen.in_general_sum.get(preset, {})
    if config.layout.games > 1:
        settings |= {name: value for name, value in STONE_MATCHES.items() if name in settings}
        settings |= chosen.in_stone_matches.get(preset, {})
    while (envs := settings["n_envs"]) > FEWEST_ENVS and (
        steps % envs or steps < STEPS_PER_ENV * envs
    ):
        settings["n_envs"] //= 2
        if "n_steps" in settings:
            settings["n_steps"] *= 2
    if "n_steps" in settings and envs > 1:
        # A small budget must still hold a few rollouts, or nothing would be learned.
        settings["n_steps"] = min(settings["n_steps"], max(steps // (4 * envs), 1))
        while raw and steps > chosen.most_rollouts * envs * settings["n_steps"]:
            settings |= {
                name: 2 * settings[name] for name in ("n_steps", "batch_size") if name in settings
            }
    return settings

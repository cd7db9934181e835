"""The algorithms, and the settings that they train with.

Besides SB3's own arguments there are `n_envs`, and `shaped`: whether a matrix game's rewards are
centred on its value and scaled to a range of 6, that of Chaves's game.
"""

import importlib
from typing import Any

from gym_matrixgames.games.extras import require
from gym_matrixgames_agents import checks

ALGORITHMS = {
    "ppo": "stable_baselines3:PPO",
    "a2c": "stable_baselines3:A2C",
    "dqn": "stable_baselines3:DQN",
    "recurrent_ppo": "sb3_contrib:RecurrentPPO",
    "maskable_ppo": "sb3_contrib:MaskablePPO",
}
PRESETS = ("online", "specialist", "generalist", "defaults")

_BEFOREHAND: dict[str, dict[str, Any]] = {
    "ppo": {"n_steps": 64, "batch_size": 512, "n_epochs": 4, "learning_rate": 3e-3},
    "a2c": {"n_steps": 8, "learning_rate": 3e-3, "ent_coef": 0.01},
    "dqn": {
        "train_freq": 2,
        "batch_size": 128,
        "learning_rate": 1e-3,
        "target_update_interval": 1000,
        "exploration_fraction": 0.3,
        "buffer_size": 100_000,
    },
}
# These update every few rounds, so that they learn within one match.
_ONLINE: dict[str, dict[str, Any]] = {
    "ppo": {"n_steps": 10, "batch_size": 10, "n_epochs": 4, "learning_rate": 3e-3},
    "a2c": {"n_steps": 5, "learning_rate": 3e-3, "ent_coef": 0.01},
    "dqn": {
        "train_freq": 2,
        "batch_size": 32,
        "learning_rate": 3e-3,
        "learning_starts": 10,
        "target_update_interval": 20,
        "exploration_fraction": 0.2,
        "buffer_size": 100_000,
    },
}

CHOSEN: dict[tuple[str, str, str], dict[str, Any]] = {}
"""What `scripts/tune.py` picked on top of those, by kind of game, protocol and algorithm."""


def require_sb3() -> None:
    require("stable_baselines3", "sb3", "Training or loading a neural policy")


def algorithm_class(algorithm: str) -> Any:
    module, _, name = ALGORITHMS[checks.one_of("algorithm", algorithm, ALGORITHMS)].partition(":")
    require(module, "sb3", algorithm)
    return getattr(importlib.import_module(module), name)


def starting_point(algorithm: str, stones: bool, protocol: str) -> dict[str, Any]:
    """The settings that the search starts from."""
    online = protocol == "online"
    shared = {"n_envs": 1 if online else 32, "gamma": 0.99 if stones else 0.5, "shaped": not stones}
    return shared | (_ONLINE if online else _BEFOREHAND)[algorithm]


def settings_for(algorithm: str, stones: bool, preset: str) -> dict[str, Any]:
    family = checks.one_of("algorithm", algorithm, ALGORITHMS).rpartition("_")[2]
    if checks.one_of("preset", preset, PRESETS) == "defaults":
        # One env, as `PPO("MlpPolicy", env)` has. A2C averages over parallel envs by design.
        return {"n_envs": 4 if family == "a2c" else 1, "shaped": False}
    chosen = CHOSEN.get(("stones" if stones else "matrix", preset, family), {})
    if algorithm == "recurrent_ppo":
        chosen = chosen | {"policy_kwargs": {"lstm_hidden_size": 32}}
    return starting_point(family, stones, preset) | chosen

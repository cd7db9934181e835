"""The public functions for training and using SB3 models."""

import inspect
from collections.abc import Mapping
from typing import Any

from gym_matrixgames.engine.streams import checked_seed
from gym_matrixgames.envs.base import OpponentEnv
from gym_matrixgames.envs.matrix import MatrixGameEnv
from gym_matrixgames.envs.policy_players import policy_player
from gym_matrixgames.envs.settings import MatrixSetting, Setting, setting_of
from gym_matrixgames.envs.stones import StoneGameEnv
from gym_matrixgames_agents import Player, StonePlayer, checks

from .presets import require_sb3, settings_for

ENVS = {"MatrixGame-v0": MatrixGameEnv, "StoneGame-v0": StoneGameEnv}


def _single_env(env_id: str, options: dict[str, Any]) -> OpponentEnv:
    name = checks.one_of("env id", str(env_id).removeprefix("gym_matrixgames:"), ENVS)
    known = list(inspect.signature(ENVS[name]).parameters)
    for option in options:
        if option not in known:
            raise ValueError(
                f"{name} has no option {option!r}. {checks.suggestion(option, known)} In train, "
                "SB3's arguments go in hyperparameters={...}, and the budget is train_steps."
            )
    env: OpponentEnv = ENVS[name](**options)
    return env


def native_vec_env(
    env_id: str, n_envs: int = 32, *, seed: int | None = None, **options: Any
) -> Any:
    """An SB3 `VecEnv` that compiled code steps. `options` are those of `gym.make`."""
    require_sb3()
    from .vec_env import NativeVecEnv

    env = NativeVecEnv(_single_env(env_id, options), checks.whole("n_envs", n_envs, 1))
    env.seed(seed)
    return env


def train(
    algorithm: str = "ppo",
    env_id: str = "MatrixGame-v0",
    *,
    train_steps: int = 51_200,
    seed: int | None = None,
    preset: str = "specialist",
    hyperparameters: Mapping[str, Any] | None = None,
    callback: Any = None,
    **options: Any,
) -> Any:
    """Train an SB3 model with the benchmark's settings, and return it.

    Args:
        algorithm: "ppo", "a2c", "dqn", "recurrent_ppo" or "maskable_ppo".
        preset: Our settings for a protocol ("online", "specialist", "generalist"), or "sb3".
        hyperparameters: Arguments of the SB3 class, or `n_envs`, that override the preset.
        callback: An SB3 callback, or a list of them.
        options: Those of `gym.make`.
    """
    require_sb3()
    from .training import Training

    env = _single_env(env_id, options)
    stones = not isinstance(env._setting, MatrixSetting)
    steps = checks.whole("train_steps", train_steps, 1)
    settings = settings_for(algorithm, stones, preset, steps) | dict(hyperparameters or {})
    training = Training(algorithm, env, settings, checked_seed(seed))
    if steps < (needed := training.steps_to_first_update):
        raise ValueError(
            f"With these settings {algorithm} first learns after {needed:,} steps, so {steps:,} "
            "would leave it untrained. Raise train_steps."
        )
    training.run(steps=steps, callback=callback)
    return training.model


def _normalises(env: Any) -> bool:
    """Whether SB3's or Gymnasium's normalising wrapper is among the env's own."""
    from gymnasium.wrappers import NormalizeObservation

    while env is not None:
        fields = vars(env)
        if fields.get("norm_obs") or isinstance(env, NormalizeObservation):
            return True
        env = fields.get("venv") or fields.get("env") or fields.get("envs", [None])[0]
    return False


def trained_setting(model: Any, env: Any) -> Setting:
    """The game and observation of `env`, or else of the env that the model was trained on."""
    if not hasattr(model, "policy"):
        raise ValueError(f"model must be an SB3 model, such as PPO(...), not {model!r}.")
    env = model.get_env() if env is None else env
    if env is None:
        raise ValueError("This model has no env. Pass env=, made as it was for training.")
    setting = setting_of(env)
    if _normalises(env) or _normalises(model.get_env()):
        raise ValueError("Normalised observations are not supported. Train with norm_obs=False.")
    spaces = setting.observation_space(), setting.action_space()
    if (model.observation_space, model.action_space) != spaces:
        raise ValueError(
            f"The model takes {model.observation_space} and gives {model.action_space}, but the "
            f"env has {spaces[0]} and {spaces[1]}. Use the options that it was trained with."
        )
    return setting


def as_player(model: Any, env: Any = None, *, deterministic: bool = False) -> Player | StonePlayer:
    """A trained model as a player, which samples its policy or takes the argmax."""
    require_sb3()
    from .brains import NetworkBrain

    setting = trained_setting(model, env)
    return policy_player(NetworkBrain(model), setting, checks.flag("deterministic", deterministic))

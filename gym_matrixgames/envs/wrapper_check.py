"""Telling whether an env's wrappers leave its observations and actions as they are.

Players and policies are matched to the bare env, so under any other wrapper their scores would be
wrong. Gymnasium's wrappers, its vector wrappers and SB3's are all judged here, without loading SB3.
"""

import copy
import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorActionWrapper, VectorObservationWrapper, VectorWrapper

LIBRARIES = ("gymnasium", "stable_baselines3", "sb3_contrib", "gym_matrixgames")
HARMLESS = {
    "Autoreset",
    "DictInfoToList",
    "HumanRendering",
    "Monitor",
    "NormalizeReward",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "RewardWrapper",
    "ShapedRewards",
    "TimeLimit",
    "VecCheckNan",
    "VecMonitor",
    "VecNormalize",
    "VecVideoRecorder",
    "VectorRewardWrapper",
    "_TrainingEnv",
}
"""Classes in those libraries whose own `step` and `reset` pass everything on, rewards aside."""
BASES = {"Env", "Wrapper", "VectorEnv", "VectorWrapper", "VecEnv", "VecEnvWrapper"}
TRANSFORMING = (
    gym.ObservationWrapper,
    gym.ActionWrapper,
    VectorObservationWrapper,
    VectorActionWrapper,
)
PLAYING = {"reset", "step", "step_async", "step_wait"}
TRIAL_STEPS = 500


class Effect(enum.Enum):
    PASSES_ON = enum.auto()
    NORMALISES = enum.auto()
    """SB3's own VecNormalize, whose statistics a player can keep."""
    CHANGES = enum.auto()
    UNKNOWN = enum.auto()


def is_from_library(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in LIBRARIES


def check_wrappers(
    env: object, masks: bool = False, may_normalise: bool = False, vouched_for: bool = False
) -> None:
    """Refuse wrappers that change observations or actions, or action masks if `masks`.

    Those that cannot be tried are refused too, unless the user has `vouched_for` them.
    """
    for name, effect in effects(env, masks):
        if effect is Effect.NORMALISES and may_normalise:
            may_normalise = False  # A player keeps the statistics of one.
        elif effect in (Effect.CHANGES, Effect.NORMALISES):
            raise ValueError(
                f"{name} changes the observations, actions or action masks, so scores with and "
                "without it would differ. Leave it out, and choose what is seen with observe= and "
                "history=. Normalised observations are supported only for a model that one "
                "VecNormalize has normalised them for."
            )
        elif effect is Effect.UNKNOWN and not vouched_for:
            raise ValueError(
                f"{name} could not be copied and tried on its own: it may hold a file or a "
                "process, or need another wrapper. Scores would be wrong if it changed "
                "observations or actions. If it changes neither, pass an env without it as env=."
            )


def layers(env: object) -> Iterator[Any]:
    """The env, all that it wraps, and the sub-envs that are in this process."""
    yield env
    inside = _wrapped_env(env)
    for inner in getattr(env, "envs", ()) if inside is None else [inside]:
        yield from layers(inner)


def _wrapped_env(layer: Any) -> Any:
    if isinstance(layer, gym.Wrapper | VectorWrapper):
        return layer.env
    return getattr(layer, "venv", None)


def effects(env: Any, masks: bool, only_look: bool = False) -> Iterator[tuple[str, Effect]]:
    """Name each wrapper, with what it does to the play.

    With `only_look`, no wrapper of the user's is run, and no subprocess is asked.
    """
    for layer in layers(env):
        if _wrapped_env(layer) is not None:
            yield type(layer).__name__, _effect(layer, masks, only_look)
        elif only_look:
            continue
        elif isinstance(layer, gym.vector.AsyncVectorEnv):
            for make in layer.env_fns:
                yield from effects(make(), masks)
        elif hasattr(layer, "remotes"):  # SB3's SubprocVecEnv.
            for effect in (Effect.CHANGES, Effect.UNKNOWN):
                found = layer.env_is_wrapped(_Judged(effect, masks))
                if any(found):
                    yield f"A wrapper in {layer.env_method('__str__')[found.index(True)]}", effect


@dataclass
class _Judged:
    """Stands for a class in `env_is_wrapped`, SB3's one way to visit a worker's wrappers."""

    effect: Effect
    masks: bool

    def __instancecheck__(self, layer: Any) -> bool:
        return _effect(layer, self.masks, only_look=False) is self.effect


def _effect(layer: Any, masks: bool, only_look: bool) -> Effect:
    kind = type(layer)
    if kind in (gym.wrappers.FlattenObservation, gym.wrappers.vector.FlattenObservation):
        return Effect.PASSES_ON  # Ours are flat already.
    if vars(layer).get("norm_obs"):
        return Effect.NORMALISES if is_from_library(kind) else Effect.CHANGES
    if isinstance(layer, TRANSFORMING):
        return Effect.CHANGES
    masks = masks and hasattr(kind, "action_masks")
    authors = [cls for cls in kind.__mro__ if PLAYING & set(vars(cls))]
    known = all(is_from_library(cls) and cls.__name__ in HARMLESS | BASES for cls in authors)
    if known and not masks:
        return Effect.PASSES_ON
    if layer.observation_space != _wrapped_env(layer).observation_space:
        return Effect.CHANGES
    if only_look and not known:
        return Effect.UNKNOWN
    if hasattr(layer.unwrapped, "processes"):  # Copies of its pipes would close the real ones.
        return Effect.UNKNOWN
    try:
        return _trial(layer, masks)
    except Exception:  # It is the user's code, and may hold a file or need the wrappers below it.
        return Effect.UNKNOWN


def _trial(layer: Any, masks: bool) -> Effect:
    """Play a copy of the wrapper around a copy of the bare env, and compare what each sees."""
    inner = copy.deepcopy(layer.unwrapped)
    # SB3's wrappers defeat a plain deepcopy, with their `__getattr__` and `class_attributes`.
    outer = object.__new__(type(layer))
    copies = {id(layer): outer, id(_wrapped_env(layer)): inner, id(layer.unwrapped): inner}
    for name, value in vars(layer).items():
        vars(outer)[name] = value if name == "class_attributes" else copy.deepcopy(value, copies)
    inside, outside = _record(inner), _record(outer)
    moves = getattr(inner, "single_action_space", inner.action_space).n
    rng, count, ended = np.random.default_rng(0), getattr(inner, "num_envs", None), True
    for _ in range(TRIAL_STEPS):
        if ended:
            outer.reset()
        legal = inner.action_masks() if masks else ()
        if np.any(legal) and not np.array_equal(outer.action_masks(), legal):
            return Effect.CHANGES
        _, _, *flags, _ = outer.step(rng.integers(moves, size=count))
        ended = bool(np.any(flags))
        if len(inside) != len(outside) or not all(map(np.array_equal, inside, outside)):
            return Effect.CHANGES
        inside.clear()
        outside.clear()
    return Effect.PASSES_ON


def _record(env: Any) -> list[Any]:
    """A list that will get every action that `env` takes and every observation that it gives."""
    seen: list[Any] = []

    def recording(method: Callable[..., Any]) -> Callable[..., Any]:
        def recorded(*actions: Any, **options: Any) -> Any:
            seen.extend(copy.deepcopy(actions))
            result = method(*actions, **options)
            if result is not None:
                seen.append(copy.deepcopy(result[0] if isinstance(result, tuple) else result))
            return result

        return recorded

    # SB3's `step` only calls the other two.
    for name in PLAYING - {"step"} if hasattr(env, "step_wait") else ("reset", "step"):
        setattr(env, name, recording(getattr(env, name)))
    return seen

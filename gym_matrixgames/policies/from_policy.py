"""A user's function from observations to probabilities, as a player."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gym_matrixgames.envs.config import Config, MatrixConfig, StoneConfig
from gym_matrixgames.games.loading import GameLike, load_either
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.support.shared_state import SharedState
from gym_matrixgames.support.types import Floats, Mask, Observations
from gym_matrixgames_agents import Player, StonePlayer, checks

from .as_player import Policy, policy_player

SUM_TOLERANCE = 0.01
"""Wide enough for a softmax in 16-bit floats. The player scales each row to sum to 1."""
LARGEST_MEMORY = 2**20
WATCHED_CALLS, REPEATS = (2, 3, 5, 9, 17, 65), 10
"""After these calls, a function that has changed anything must give the same answer again."""


class FunctionPolicy(Policy):
    def __init__(self, function: Callable[..., Any], memory_size: int = 0) -> None:
        self.function = function
        self.memory_size = checks.whole("memory_size", memory_size, 0, LARGEST_MEMORY)

    def evaluate(
        self, observations: Observations, legal: Mask, memory: Observations
    ) -> tuple[Floats, Floats]:
        # Copies, since the function may change its arguments.
        if self.memory_size:
            result = self.function(observations.copy(), memory.copy())
            if not isinstance(result, tuple | list) or len(result) != 2:
                raise ValueError("A policy with a memory_size must return (probabilities, memory).")
            memory[:] = _checked_memory(
                _as_array(result[1], "its memory as one array"), memory.shape
            )
            result = result[0]
        else:
            result = self.function(observations.copy())
        shares = _as_array(result, "only the probabilities, such as a distribution's probs")
        _check_probabilities(shares, legal.shape)
        return shares, shares


class WatchedPolicy(FunctionPolicy):
    """Refuses a function that remembers by other means than its `memory`."""

    calls = 0

    def evaluate(
        self, observations: Observations, legal: Mask, memory: Observations
    ) -> tuple[Floats, Floats]:
        self.calls += 1
        evaluate = functools.partial(super().evaluate, observations, legal)
        if self.calls not in WATCHED_CALLS:
            return evaluate(memory)
        before, given = SharedState(self.function, shared_as="self"), memory.copy()
        answer = evaluate(memory)
        if changed := before.changed():
            after = SharedState(self.function, shared_as="self")
            same = all(np.allclose(answer, evaluate(given.copy())) for _ in range(REPEATS))
            after.restore()
            if not same:
                self.calls = 0  # So that a second try is refused too.
                raise ValueError(
                    f"The policy changes {changed[0]}, which all its matches share, so its scores "
                    "would be wrong. Give from_policy a memory_size, and remember in that."
                )
        return answer


def check_arguments(function: Callable[..., object], memory_size: int) -> None:
    """Raise unless `function` can be called with the observations, and any memory.

    A policy takes the memory if it has one, and only then.
    """
    try:
        inspect.signature(function).bind(*[None] * (2 if memory_size else 1))
    except ValueError:
        pass  # Compiled functions may have no signature.
    except TypeError:
        raise ValueError(
            f"With memory_size={memory_size}, a policy is called with "
            + ("(observations, memory). " if memory_size else "the observations alone. ")
            + "memory_size is how many numbers it carries from round to round."
        ) from None


def _as_array(result: Any, wanted: str) -> Floats:
    if hasattr(result, "detach"):  # NumPy takes neither PyTorch's gradients nor its bfloat16.
        result = result.detach().cpu().double().numpy()
    try:
        return np.asarray(result, dtype=np.float64)
    except (TypeError, ValueError, RuntimeError):
        raise ValueError(
            f"The policy returned a {type(result).__name__}, which is not an array of numbers. "
            f"Return {wanted}."
        ) from None


def _checked_memory(memory: Floats, shape: tuple[int, ...]) -> Floats:
    if memory.shape != shape:
        raise ValueError(
            f"The policy returned a memory of shape {memory.shape}, not {shape}. Return one row of "
            "memory_size numbers for each observation. Join an LSTM's two states side by side."
        )
    if not (np.abs(memory) <= np.finfo(np.float32).max).all():
        raise ValueError("The policy's memory has NaN or infinity. Keep it within float32's range.")
    return memory


def _check_probabilities(shares: Floats, shape: tuple[int, ...]) -> None:
    if shares.shape != shape:
        raise ValueError(
            f"The policy returned the shape {shares.shape}, not {shape}. Return one row for each "
            f"observation, with the probability of each of the {shape[1]} actions."
        )
    if not np.isfinite(shares).all():
        raise ValueError(
            "The policy returned NaN or infinity. Check whether its training has diverged, and "
            "whether it can take an observation of all zeros."
        )
    wrong = (shares.min(axis=1) < 0) | (np.abs(shares.sum(axis=1) - 1) > SUM_TOLERANCE)
    if wrong.any():
        raise ValueError(
            f"The policy returned the row {shares[wrong.argmax()].round(4)}, but probabilities are "
            "at least 0 and sum to 1. If these are logits, apply a softmax over the last axis."
        )


def from_policy(
    function: Callable[..., Any],
    game: GameLike = "chaves",
    *,
    observe: Sequence[str] | None = None,
    history: int | None = None,
    seat: int | None = None,
    rounds: int | None = None,
    games: int | None = None,
    deterministic: bool = False,
    memory_size: int = 0,
) -> Player | StonePlayer:
    """Make a player from a function that maps observations to action probabilities.

    The function sees what the env would show it. It is called once per round for up to 1,024
    matches, and must depend on its arguments alone. An option left out has the env's default.

    Args:
        function: Takes a float32 NumPy array with one observation in each row. Returns a NumPy,
            PyTorch or JAX array with one row of probabilities for each.
        game: A matrix game, or a stone game such as "stones" or "stones(30, takes=(1, 3, 4))".
        observe: The parts of the observation.
        history: How many last moves are observed.
        seat: In a matrix game, whether the player chooses rows (0) or columns (1).
        rounds: In a matrix game, the length of the match that the "clock" part measures.
        games: In a stone game, the env's `games`. Above 1, nothing is forgotten within a run.
        deterministic: Play the most probable action, instead of drawing one.
        memory_size: If above 0, `function(observations, memory)` returns `(probabilities, memory)`.
            The memory has a float32 row of this size for each match. It is zero at the start of
            a match, or of each single stone game.

    Returns:
        A `Player`, or a `StonePlayer` for a stone game.

    Raises:
        ValueError: An option is wrong. During play: the function returned a wrong shape, NaN, or
            rows that are not probabilities.

    Example:
        >>> import gym_matrixgames as mg
        >>> def beat_last(seen):  # Paper after rock, and so on. Even odds in the first round.
        ...     return seen[:, [2, 0, 1]] + (1 - seen.sum(axis=1, keepdims=True)) / 3
        >>> player = mg.from_policy(beat_last, "rps", observe=["history"], history=1)
        >>> run = mg.simulate(player, "sequence([0])", "rps", rounds=4, matches=2, exact=True)
        >>> run.expected_payoffs.tolist()
        [0.75, 0.75]
    """
    if not callable(function):
        raise ValueError(
            f"from_policy needs a function of the observations, not {function!r}. "
            "For an SB3 model, use gym_matrixgames.sb3.as_player."
        )
    options = {
        "observe": observe,
        "history": history,
        "seat": seat,
        "rounds": rounds,
        "games": games,
    }
    given = {name: value for name, value in options.items() if value is not None}
    policy = WatchedPolicy(function, memory_size)
    check_arguments(function, policy.memory_size)
    return policy_player(policy, _config_for(game, given), deterministic)


def _config_for(game: GameLike, options: dict[str, Any]) -> Config:
    loaded = load_either(game) if isinstance(game, str) else game
    if not isinstance(loaded, StoneGame):
        if "games" in options:
            raise ValueError("A matrix game has no games. Leave it out.")
        return MatrixConfig(loaded, **options)
    if foreign := [name for name in ("seat", "rounds") if name in options]:
        raise ValueError(f"A stone game has no {foreign[0]}. Leave it out.")
    return StoneConfig(**loaded.options(), **options)

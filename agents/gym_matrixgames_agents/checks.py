"""Checks of options, with messages that name the option and say what it accepts."""

import difflib
import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from .player import BasePlayer

MIX_TOLERANCE = 1e-6
"""How far from 1 a mix may sum: room for single precision, none for a typing mistake."""

Kind = TypeVar("Kind", bound=BasePlayer)


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the closest choice, or else all of them."""
    names = sorted(choices)
    close = difflib.get_close_matches(str(word).lower(), names, n=1)
    if close:
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."


def one_of(name: str, given: object, choices: Iterable[str]) -> str:
    choices = tuple(choices)
    if not isinstance(given, str) or given not in choices:
        raise ValueError(f"Unknown {name} {given!r}. {suggestion(given, choices)}")
    return given


def whole(name: str, given: object, low: int = 0, high: int | None = None) -> int:
    if isinstance(given, numbers.Integral) and not isinstance(given, bool):
        count = int(given)
        if count >= low and (high is None or count <= high):
            return count
    allowed = f"of at least {low}" if high is None else f"from {low} to {high:,}"
    raise ValueError(f"{name} must be a whole number {allowed}, not {given!r}.")


def number(name: str, given: object, low: float = 0, high: float = math.inf) -> float:
    if isinstance(given, numbers.Real) and not isinstance(given, bool):
        real = float(given)
        if math.isfinite(real) and low <= real <= high:
            return real
    allowed = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
    raise ValueError(f"{name} must be a finite number {allowed}, not {given!r}.")


def flag(name: str, given: object) -> bool:
    if not isinstance(given, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {given!r}.")
    return bool(given)


def listed(name: str, given: Any) -> list[Any]:
    """Return `given` as a list, which must not be empty. Text and dicts are refused."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, str | bytes | dict) or not isinstance(given, Iterable):
        raise ValueError(f"{name} must be a list, not {given!r}.")
    items = list(given)
    if not items:
        raise ValueError(f"{name} is empty; give at least one entry.")
    return items


def mix(name: str, given: object) -> list[float]:
    shares = [number(f"Each probability in {name}", p, 0, 1) for p in listed(name, given)]
    total = math.fsum(shares)
    if abs(total - 1) > MIX_TOLERANCE:
        raise ValueError(
            f"{name} must sum to 1, but {shares} sums to {total:.7g}. "
            "In a spec, fractions such as 1/3 are allowed."
        )
    return [p / total for p in shares]


def weights(given: Mapping[str, object]) -> list[float]:
    """Named weights for a draw, scaled so that the largest is 1 and their sum cannot overflow."""
    found = [number(name, weight) for name, weight in given.items()]
    largest = max(found)
    if largest == 0:
        raise ValueError(f"Every weight is 0. Make one of these positive: {', '.join(given)}.")
    return [weight / largest for weight in found]


def one_each(name: str, given: list[float], moves: int) -> list[float]:
    """Return a copy of `given`, which must have one probability for each move."""
    if len(given) != moves:
        raise ValueError(
            f"{name} has {len(given)} probabilities, but this player has {moves} moves. "
            "Give one for each move."
        )
    return list(given)


def legal_moves(name: str, given: Iterable[int], moves: int) -> None:
    highest = max(given)
    if highest >= moves:
        raise ValueError(
            f"{name} uses move {highest}, but this player's moves are 0 to {moves - 1}."
        )


def inner_player(name: str, given: object, kind: type[Kind]) -> Kind:
    if not isinstance(given, kind):
        raise ValueError(
            f"{name} must be a {kind.__name__}, not {given!r}. Use make_player to build one."
        )
    return given

"""Checking that a user's player keeps the promises that the engine relies on."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.engine.inspecting import (
    all_players_in,
    is_repeatable,
    opts_in,
    own_methods,
    users_parts,
)
from gym_matrixgames.engine.lanes import NotCompiledWarning
from gym_matrixgames.engine.running import numba_problem
from gym_matrixgames.games.loading import GameLike
from gym_matrixgames_agents import Player, StonePlayer
from gym_matrixgames_agents.copying import copy_of
from gym_matrixgames_agents.player import AnyPlayer

from .registry import PlayerLike, make_player, own_player
from .simulation import simulate, simulate_stones

MATCHES, ROUNDS, GAMES = 3, 200, 100


@dataclass(frozen=True)
class PlayerCheck:
    """Whether a player compiles, as `check_player` found. Printing it shows the explanation.

    Attributes:
        compiles: Whether the player compiles, and then plays as it does in plain Python.
        explanation: The result in words. If the player does not compile, it says why.
    """

    compiles: bool
    explanation: str

    def __str__(self) -> str:
        return self.explanation


def _trial(
    player: AnyPlayer, rules: dict[str, Any], compiled: bool = False
) -> tuple[NDArray[Any], AnyPlayer]:
    """What the player does in a few seeded matches, and the player as they leave it."""
    how: dict[str, Any] = {"seed": 0, "compiled": compiled, "keep_players": True}
    if isinstance(player, StonePlayer):
        runs = simulate_stones(player, "random", **rules, games=GAMES, runs=MATCHES, **how)
        return runs.wins, runs.players[-1]
    how |= rules | {"rounds": min(rules.get("rounds", ROUNDS), ROUNDS), "matches": MATCHES}
    run = simulate(player, "random_mix", record=True, exact=True, **how)
    return np.column_stack([run.actions, run.expected_payoffs]), run.players[-1]


def repeats(player: AnyPlayer, rules: dict[str, Any]) -> bool:
    """Whether the same seed gives the same trial twice."""
    return np.array_equal(_trial(player, rules)[0], _trial(player, rules)[0])


def check_repeatable(player: AnyPlayer, rules: dict[str, Any]) -> None:
    """Raise unless the player's matches depend on the seed alone, or it says that they cannot."""
    if not is_repeatable(player):
        return
    name = type(next(iter(users_parts(player)), player)).__name__
    played, used = _trial(player, rules)
    if not np.array_equal(played, _trial(player, rules)[0]):
        raise ValueError(
            f"{name} plays differently with the same seed. Draw only from the rng that reset is "
            "given, from random or from np.random. If it cannot repeat, set repeatable = False "
            "on its class."
        )
    try:
        used = copy_of(used)
    except ValueError:
        return  # Its reset has opened a file or the like.
    if not np.array_equal(played, _trial(used, rules)[0]):
        raise ValueError(f"{name} remembers earlier matches. Set all of its state in reset.")


def missing_method(player: AnyPlayer) -> str:
    """A message if a user's class lacks the method by which a player reacts. Otherwise empty."""
    method = "plan" if isinstance(player, StonePlayer) else "observe"
    for part in users_parts(player):
        if method not in own_methods(part):
            return f"{type(part).__name__} has no {method} method, so it never adapts."
    return ""


def check_player(player: PlayerLike, game: GameLike = "chaves", *, seat: int = 0) -> PlayerCheck:
    """Check that a player's matches depend only on the seed and on their index.

    Args:
        player: A player or a spec. A stone player is checked on the default stone game.
        game: The matrix game for the trial matches.
        seat: Whether the player chooses rows (0) or columns (1).

    Returns:
        Whether the player compiles, or why it does not.

    Raises:
        ValueError: The player does not repeat from a seed, remembers an earlier match, shares
            state through its class or a global, gives a strategy that is not probabilities, or
            plays differently when it is compiled.

    Example:
        >>> import gym_matrixgames as mg
        >>> class Rock(mg.Player):
        ...     def reset(self, game, rng):
        ...         self.strategy = [1.0, 0.0, 0.0]
        >>> mg.check_player(Rock(), "rps").compiles  # It works, but does not ask to be compiled.
        False
    """
    stones = isinstance(player := make_player(player), StonePlayer)
    subject = own_player(player, StonePlayer) if stones else own_player(player, Player)
    name, rules = type(subject).__name__, {} if stones else {"game": game, "seat": seat}
    played = _trial(subject, rules)[0]
    check_repeatable(subject, rules)
    unrepeatable = "" if is_repeatable(subject) else "It says that it does not repeat from a seed."
    note = "".join(f" {text}" for text in (missing_method(subject), unrepeatable) if text)

    for part in all_players_in(subject):
        if not opts_in(part):
            reason = f"{type(part).__name__} does not set compiled = True in its own class body."
            return PlayerCheck(False, f"{name} works, as plain Python. {reason}{note}")
    if problem := numba_problem():
        return PlayerCheck(False, f"{name} works, as plain Python. {problem}{note}")
    with warnings.catch_warnings(record=True, action="always") as warned:
        same = np.array_equal(played, _trial(subject, rules, compiled=True)[0])
    for warning in warned or ():
        if warning.category is NotCompiledWarning:
            return PlayerCheck(False, f"{warning.message}{note}")
    if not same and is_repeatable(subject):
        raise ValueError(f"{name} plays differently when compiled. Set compiled = False.")
    return PlayerCheck(True, f"{name} compiles, and plays the same either way.{note}")

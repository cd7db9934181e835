"""Checking that a user's player keeps the promises that the engine relies on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gym_matrixgames.games.loading import GameLike, load_game
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames_agents import Player, StonePlayer

from .inspecting import own_methods
from .registry import PlayerLike, make_player, own_player
from .simulation import simulate, simulate_stones

MATCHES, LENGTH = 3, 100


@dataclass(frozen=True)
class PlayerCheck:
    compiles: bool
    explanation: str

    def __str__(self) -> str:
        return self.explanation


def _trial(player: Any, rules: dict[str, Any], compiled: bool = False) -> tuple[Any, Any]:
    """What the player does in a few seeded matches, and the player as they leave it."""
    how: dict[str, Any] = {"seed": 0, "compiled": compiled, "keep_players": True}
    if isinstance(player, StonePlayer):
        runs = simulate_stones(player, "random", **rules, games=LENGTH, runs=MATCHES, **how)
        return runs.wins, runs.players[-1]
    how |= rules | {"rounds": min(rules.get("rounds", LENGTH), LENGTH), "matches": MATCHES}
    run = simulate(player, "random_mix", record=True, exact=True, **how)
    return np.column_stack([run.actions, run.expected_payoffs]), run.players[-1]


def check_repeatable(player: Any, rules: dict[str, Any]) -> Any:
    """Raise unless the player's matches depend on the seed alone. Return what it did in them."""
    name = type(player).__name__
    played, used = _trial(player, rules)
    if not np.array_equal(played, _trial(player, rules)[0]):
        raise ValueError(
            f"{name} plays differently with the same seed. Draw only from the rng that reset is "
            "given, or just set self.strategy and let the engine draw."
        )
    if not np.array_equal(played, _trial(used, rules)[0]):
        raise ValueError(f"{name} remembers earlier matches. Set all of its state in reset.")
    return played


def check_player(player: PlayerLike, game: GameLike = "chaves", *, seat: int = 0) -> PlayerCheck:
    """Check that a match depends only on the seed and its index, and on nothing else.

    Raises ValueError if it does not. Otherwise, says whether the player compiles, or why not. A
    stone player is checked on the default stone game.
    """
    from .native.games import PackedGame
    from .native.layout import NotCompilable
    from .native.players import PlayerLayout

    stones = isinstance(player := make_player(player), StonePlayer)
    subject: Any = own_player(player, StonePlayer) if stones else own_player(player, Player)
    name, rules = type(subject).__name__, {} if stones else {"game": game, "seat": seat}
    played = check_repeatable(subject, rules)
    idle = not {"observe", "plan"} & set(own_methods(subject))
    note = f" It has no {'plan' if stones else 'observe'} method, so it never adapts." * idle

    seen: Any = StoneGame() if stones else load_game(game).seat(seat)
    subject.reset(seen, np.random.default_rng(0))
    try:
        PlayerLayout(subject, PackedGame(seen))
    except NotCompilable as error:
        return PlayerCheck(False, f"{name} works, as plain Python. {error}{note}")
    if not np.allclose(played, _trial(subject, rules, compiled=True)[0], rtol=1e-9, atol=0):
        raise ValueError(
            f"{name} plays differently when compiled. Look for integers beyond 64 bits, sum() or "
            "np.sum, and changes to anything but self. Or set compiled = False."
        )
    return PlayerCheck(True, f"{name} compiles, and plays the same either way.{note}")

"""Checking that a user's player keeps the promises that the engine relies on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gym_matrixgames.games.loading import GameLike, load_game
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames_agents import Player, StonePlayer

from .registry import PlayerLike, make_player, own_player
from .simulation import simulate, simulate_stones

MATCHES, LENGTH = 4, 150


@dataclass(frozen=True)
class PlayerCheck:
    compiles: bool
    explanation: str

    def __str__(self) -> str:
        return self.explanation


def check_player(player: PlayerLike, game: GameLike = "chaves", *, seat: int = 0) -> PlayerCheck:
    """Check that a match depends only on the seed and its index, and on nothing else.

    Raises ValueError if it does not. Otherwise, says whether the player compiles, or why not. A
    stone player is checked on the default stone game.
    """
    from .native.games import PackedGame
    from .native.layout import NotCompilable
    from .native.players import PlayerLayout

    stones = isinstance(make_player(player), StonePlayer)
    subject: Any = own_player(player, StonePlayer) if stones else own_player(player, Player)
    name = type(subject).__name__
    game = load_game(game)
    seen: Any = StoneGame() if stones else game.seat(seat)

    def play(opponent: str, **how: Any) -> Any:
        if stones:
            return simulate_stones(
                subject, opponent, games=LENGTH, runs=MATCHES, seed=0, **how
            ).wins
        sizes: dict[str, Any] = {"rounds": LENGTH, "matches": MATCHES, "seat": seat}
        run = simulate(subject, opponent, game, seed=0, record=True, exact=True, **sizes, **how)
        return np.column_stack([run.actions, run.expected_payoffs])

    opponents = ("random", "perfect") if stones else ("random_mix", "beat_last")
    plain = {opponent: play(opponent, compiled=False) for opponent in opponents}
    if not np.array_equal(plain[opponents[0]], play(opponents[0], compiled=False)):
        raise ValueError(
            f"{name} plays differently with the same seed. Draw only from the rng that reset is "
            "given, or just set self.strategy and let the engine draw."
        )
    # A player that has already played must start like a fresh one.
    if stones:
        used = simulate_stones(
            subject, "random", games=LENGTH, runs=2, seed=1, compiled=False, keep_players=True
        ).players
    else:
        used = simulate(
            subject,
            "random_mix",
            game,
            seat=seat,
            matches=2,
            seed=1,
            compiled=False,
            keep_players=True,
        ).players
    fresh, subject = subject, used[-1]
    if not all(np.array_equal(plain[o], play(o, compiled=False)) for o in opponents):
        raise ValueError(f"{name} remembers earlier matches. Set all of its state in reset.")
    subject = fresh

    subject.reset(seen, np.random.default_rng(0))
    try:
        PlayerLayout(subject, PackedGame(seen))
    except NotCompilable as error:
        return PlayerCheck(False, f"{name} works, as plain Python. {error}")
    for opponent in opponents:
        if not np.allclose(plain[opponent], play(opponent, compiled=True), rtol=1e-9, atol=0):
            raise ValueError(
                f"{name} plays differently when compiled, against {opponent}. Look for integers "
                "beyond 64 bits, sum() or np.sum, and changes to anything but self. "
                "Or set compiled = False."
            )
    return PlayerCheck(True, f"{name} compiles, and plays the same either way.")

"""The 43 bots of the RoShamBo competitions, as players. OpenSpiel runs them."""

import contextlib
import ctypes
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from gym_matrixgames.games.catalogue import rps
from gym_matrixgames.support.errors import require
from gym_matrixgames_agents import Player, Seat, checks

THROWS = 1000
PURE = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


def _pyspiel() -> Any:
    require("pyspiel", "roshambo", "A RoShamBo bot")
    import pyspiel

    if not hasattr(pyspiel, "make_roshambo_bot") or not hasattr(pyspiel, "roshambo_bot_names"):
        raise ImportError(
            "This build of OpenSpiel has no RoShamBo bots, as is so of its Windows wheel. "
            "Install the roshambo extra on Linux or macOS, or in WSL."
        )
    return pyspiel


def bot_names() -> list[str]:
    return sorted(_pyspiel().roshambo_bot_names())


@functools.cache
def _repeated_game(throws: int) -> Any:
    return _pyspiel().create_repeated_game(
        "matrix_rps", {"num_repetitions": throws, "enable_infostate": False}
    )


@functools.cache
def _seed_libc() -> Callable[[int], object]:
    """Return the C library's `srandom`, or a function that does nothing if there is none.

    The bots all draw from that library's `random()`.
    """
    with contextlib.suppress(OSError, AttributeError, TypeError):
        return ctypes.PyDLL(None).srandom
    return lambda seed: None


class RoshamboBot(Player):
    """A bot of the RoShamBo competitions, for rps and at most `rounds` rounds. Needs an extra.

    A bot shows only its next throw, so its exact exploitability is that of a pure strategy.
    """

    def __init__(self, name: str, rounds: int = THROWS) -> None:
        self.name = checks.one_of("bot", name, bot_names())
        # Some bots abort the process if they are promised fewer throws than this.
        self.rounds = max(checks.whole("rounds", rounds, 1, 100_000), THROWS)

    def reset(self, game: Seat, rng: Generator) -> None:
        if game.payoffs.shape != (3, 3) or not np.allclose(game.scaled, rps().seat(0).scaled):
            raise ValueError(f"{self.name} only plays rock, paper, scissors. Use the game 'rps'.")
        # Seeding every throw keeps a bot's draws its own, whoever else plays in this process. The
        # first draw is nearly linear in the seed, so the seeds must themselves be random.
        self.seeds = rng.integers(1, 2**31, self.rounds + 1).tolist()
        self._start([])

    def _start(self, played: list[tuple[int, int]]) -> None:
        _seed_libc()(self.seeds[-1])
        self._bot = _pyspiel().make_roshambo_bot(0, self.name, self.rounds)
        self._state = _repeated_game(self.rounds).new_initial_state()
        self.played: list[tuple[int, int]] = []
        self._throw()
        for moves in played:
            self._advance(moves)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        if len(self.played) == self.rounds:
            raise ValueError(
                f"{self.name} was promised {self.rounds:,} rounds, and cannot play more. "
                f"Write roshambo({self.name!r}, rounds=...) with the length of the match."
            )
        self._advance((mine, theirs))

    def _advance(self, moves: tuple[int, int]) -> None:
        self.played.append(moves)
        if len(self.played) < self.rounds:
            self._state.apply_actions(moves)
            self._throw()

    def _throw(self) -> None:
        _seed_libc()(self.seeds[len(self.played)])
        self.strategy = list(PURE[self._bot.step(self._state)])

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("_bot", "_state")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Rebuild the bot by replaying the match so far.

        A bot cannot be copied, but a new one that is shown the same match becomes the same.
        """
        vars(self).update(state)
        if "played" in state:
            self._start(state["played"])

"""What `simulate` and `simulate_stones` return."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.support.types import Floats


class _Result:
    seed: int
    """The seed that repeats these results, also when none was given."""
    players: list[Any]
    """With `keep_players`: the first player as each match or run left it."""

    _ON_REQUEST: ClassVar[dict[str, str]] = {"players": "keep_players"}

    def __init__(self, **found: Any) -> None:
        vars(self).update(found)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {', '.join(vars(self))}>"

    def _missing(self, name: str) -> Any:
        if name in self._ON_REQUEST:
            raise AttributeError(f"{name} was not kept. Pass {self._ON_REQUEST[name]}=True.")
        raise AttributeError(f"{type(self).__name__} has no {name!r}. It has {list(vars(self))}.")

    __getattr__ = _missing  # Defined with `def`, it would hide misspelt names from type checkers.


class Matches(_Result):
    """The matches of `simulate`. Each score is an array: one mean per round for each match.

    Each array has a twin for the other side, with `opponent_` before its name. Reading an
    attribute that was not asked for raises `AttributeError`. Below, A is the agent's payoff
    matrix, and x and y are the strategies of the agent and the opponent in one round.

    Attributes:
        mean_payoffs: What the agent earned.
        expected_payoffs: With `exact`: xAy, which is free of the noise of that round's draws.
        regrets: With `exact`: max(Ay) − xAy, what the best reply to y would have added.
        exploitabilities: With `exact`: value − min(xA), what an opponent who saw x could take.
        actions: With `record`: the agent's moves, with shape (matches, rounds).
        rewards: With `record`: its payoffs, with the same shape.
        players: With `keep_players`: the agent as each match left it.
        seed: The seed that repeats these matches, also when none was given.
    """

    mean_payoffs: Floats
    opponent_mean_payoffs: Floats

    expected_payoffs: Floats
    regrets: Floats
    exploitabilities: Floats
    opponent_expected_payoffs: Floats
    opponent_regrets: Floats
    opponent_exploitabilities: Floats

    actions: NDArray[np.int32]
    rewards: Floats
    opponent_actions: NDArray[np.int32]
    opponent_rewards: Floats

    _ON_REQUEST: ClassVar[dict[str, str]] = _Result._ON_REQUEST | {
        side + name: option
        for option, names in [
            ("exact", ["expected_payoffs", "regrets", "exploitabilities"]),
            ("record", ["actions", "rewards"]),
        ]
        for name in names
        for side in ("", "opponent_")
    }


class StoneRuns(_Result):
    """What `simulate_stones` returns.

    Attributes:
        wins: Whether the agent won, with shape (runs, games).
        players: With `keep_players`: the agent as each run left it.
        seed: The seed that repeats these runs, also when none was given.
    """

    wins: NDArray[np.bool_]

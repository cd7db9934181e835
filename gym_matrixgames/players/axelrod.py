"""The strategies of the Axelrod library, as players of symmetric 2×2 games."""

import copy
import difflib
import functools
import numbers
import warnings
from typing import Any

import numpy as np
from numpy.random import Generator

from gym_matrixgames.support.errors import require
from gym_matrixgames_agents import Player, Seat, checks

USUAL_ROUNDS = 200


@functools.cache
def _library() -> Any:
    import axelrod

    return axelrod


@functools.cache
def _strategies() -> dict[str, Any]:
    """Each class by its name in the library's tables, and by its name in Python."""
    classes = _library().all_strategies
    return {cls.__name__: cls for cls in classes} | {cls.name: cls for cls in classes}


def quick_strategies() -> list[str]:
    """The classes with a short run time that play fair, in the order of the library's names."""
    require("axelrod", "axelrod", "A strategy of the Axelrod library")
    classes = sorted(_library().short_run_time_strategies, key=lambda cls: cls.name)
    return [cls.__name__ for cls in classes if _library().Classifiers.obey_axelrod(cls())]


def _known_name(name: object) -> str:
    names = {known.casefold(): known for known in _strategies()}
    if (word := str(name).casefold()) in names:
        return names[word]
    close = difflib.get_close_matches(word, names, n=1)
    hint = f"Did you mean {names[close[0]]!r}? " if close else ""
    raise ValueError(
        f"Unknown strategy {name!r}. {hint}The names are [s.name for s in axelrod.strategies]."
    )


def _checked_parameters(name: str, given: dict[str, Any]) -> dict[str, Any]:
    """Refuse unknown parameters, and read "C" and "D" as the library's actions."""
    defaults, checked = _strategies()[name].init_params(), {}
    for key, value in given.items():
        checks.one_of(f"parameter of {name}", key, [*defaults, "rounds", "cooperate"])
        if isinstance(defaults[key], _library().Action) and not isinstance(
            value, type(defaults[key])
        ):
            checks.one_of(f"action for {key}", value, ("C", "D"))
        elif isinstance(defaults[key], int | float) and not isinstance(value, numbers.Real):
            raise ValueError(f"{key} must be a number, such as {defaults[key]}, not {value!r}.")
        checked[key] = _with_actions(value)
    return checked


def _with_actions(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_with_actions(item) for item in value]
    is_action = isinstance(value, str) and value in ("C", "D")
    return _library().Action.from_char(value) if is_action else value


class AxelrodStrategy(Player):
    """A strategy of the Axelrod library, for symmetric 2x2 games. Needs an extra.

    It shows only its next move, so its exact exploitability is that of a pure strategy.

    Args:
        name: The strategy's name or its class's name, in any letter case.
        rounds: The length of the match, for a strategy that reads it. Default: 200.
        cooperate: The move that means to cooperate. Default: 0.
        **parameters: The strategy's own, such as `p=0.3`. Write an action as "C" or "D".

    Raises:
        ValueError: If the name is unknown, or the game is not a symmetric 2x2 game.
        ImportError: Without the axelrod extra.

    Example:
        >>> import gym_matrixgames as mg
        >>> spec = "axelrod('Tit For 2 Tats')"
        >>> run = mg.simulate(
        ...     spec, "sequence([1])", "prisoners_dilemma", rounds=4, matches=1, record=True
        ... )
        >>> run.actions.tolist()
        [[0, 0, 1, 1]]
    """

    def __init__(
        self, name: str, rounds: int | None = None, cooperate: int | None = None, **parameters: Any
    ) -> None:
        require("axelrod", "axelrod", "A strategy of the Axelrod library")
        self.rounds = USUAL_ROUNDS if rounds is None else checks.whole("rounds", rounds, 1)
        self.cooperate = None if cooperate is None else checks.whole("cooperate", cooperate, 0, 1)
        self.name = _known_name(name)
        self.parameters = _checked_parameters(self.name, parameters)
        sample, classifiers = self._new_strategy(), _library().Classifiers
        if not classifiers.obey_axelrod(sample):
            raise ValueError(
                f"{self.name} breaks the library's own rules of fair play, so its matches would "
                "not be independent. Choose one of axelrod.strategies."
            )
        team = [sample, *getattr(sample, "team", ())]  # Meta Mixer does not declare for its team.
        self.reads_length = any("length" in (classifiers["makes_use_of"](p) or ()) for p in team)
        if self.reads_length and rounds is None:
            warnings.warn(
                f"{self.name} reads the length of the match, and is told {USUAL_ROUNDS} rounds. "
                f"{self._length_advice()}",
                stacklevel=2,
            )

    def _new_strategy(self) -> Any:
        try:
            return _strategies()[self.name](**copy.deepcopy(self.parameters))
        except Exception as error:
            raise ValueError(f"{self.name} does not take {self.parameters}: {error}") from error

    def _length_advice(self) -> str:
        return f"Write axelrod({self.name!r}, rounds=...) with the length of the match."

    def reset(self, game: Seat, rng: Generator) -> None:
        payoffs = game.payoffs
        if payoffs.shape != (2, 2) or not np.array_equal(payoffs, game.opponent_payoffs.T):
            raise ValueError(
                f"{self.name} only plays 2x2 games that are the same from both seats. "
                "Use a game such as 'prisoners_dilemma'."
            )
        if self.cooperate is None and payoffs[1, 1] > payoffs[0, 0]:
            raise ValueError(
                "In this game, both sides earn more with move 1 than with move 0. Say which means "
                f"to cooperate: axelrod({self.name!r}, cooperate=1), or cooperate=0."
            )
        # The library's order: reward, sucker's payoff, temptation, punishment.
        self.payoffs = (np.flip(payoffs) if self.cooperate else payoffs).ravel().tolist()
        self.seed = int(rng.integers(2**32))
        self._start([])

    def _start(self, played: list[tuple[int, int]]) -> None:
        library = _library()
        self._actions = [library.Action.C, library.Action.D][:: -1 if self.cooperate else 1]
        self._player, self._opponent = self._new_strategy(), library.Player()
        try:
            with np.errstate(divide="raise", invalid="raise"):
                self._player.set_match_attributes(self.rounds, library.Game(*self.payoffs))
        except (ValueError, ArithmeticError) as error:
            raise ValueError(
                f"{self.name} is not defined for these payoffs. Choose another strategy or game."
            ) from error
        self._player.set_seed(self.seed)
        self.played: list[tuple[int, int]] = []
        self._choose()
        for moves in played:
            self._advance(*moves)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        if self._is_over():
            raise ValueError(
                f"{self.name} was promised {self.rounds:,} rounds, and cannot play more. "
                f"{self._length_advice()}"
            )
        self._advance(mine, theirs)

    def _is_over(self) -> bool:
        return self.reads_length and len(self.played) == self.rounds

    def _advance(self, mine: int, theirs: int) -> None:
        self.played.append((mine, theirs))
        self._player.update_history(self._actions[mine], self._actions[theirs])
        self._opponent.update_history(self._actions[theirs], self._actions[mine])
        if not self._is_over():
            self._choose()

    def _choose(self) -> None:
        chosen = self._player.strategy(self._opponent)
        self.strategy = [float(action == chosen) for action in self._actions]

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if not key.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Rebuild the library's strategy by replaying the match so far.

        Not every strategy can be copied, but a new one that sees the same match is the same.
        """
        vars(self).update(state)
        if "played" in state:
            self._start(state["played"])

"""What `simulate` and `simulate_stones` return."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gym_matrixgames.display.document import Cell, Table, counted, interval_text, percent_text
from gym_matrixgames.games.matrix import Game
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.support.limits import check_fits
from gym_matrixgames.support.statistics import estimate, win_rate
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import checks

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

SIDES = "", "opponent_"
MEASURES = {
    "Best-reply regret": "regrets",
    "External regret": "external_regrets",
    "Exploitability": "exploitabilities",
}


class _Result:
    seed: int
    """The seed that repeats these results, also when none was given."""
    players: list[Any]
    """With `keep_players`: the first player as each match or run left it."""

    _ON_REQUEST: ClassVar[dict[str, str]] = {"players": "keep_players"}

    def __init__(self, names: Sequence[str], **found: Any) -> None:
        vars(self).update(found)
        self._names = names

    def _table(self) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        from gym_matrixgames.display.terminal import as_text, print_table

        return as_text(lambda console: print_table(console, self._table())).rstrip()

    def _missing(self, name: str) -> Any:
        if name in self._ON_REQUEST:
            raise AttributeError(f"{name} was not kept. Pass {self._ON_REQUEST[name]}=True.")
        kept = [name for name in vars(self) if not name.startswith("_")]
        raise AttributeError(f"{type(self).__name__} has no {name!r}. It has {kept}.")

    __getattr__ = _missing  # Defined with `def`, it would hide misspelt names from type checkers.


class Matches(_Result):
    """The matches of `simulate`. Each score is an array: one mean per round for each match.

    Each side's array has a twin for the other, with `opponent_` before its name. Reading an
    attribute that was not asked for raises `AttributeError`. Below, A is the agent's payoff
    matrix, and x and y are the strategies of the agent and the opponent in one round. Their
    averages over the match are x̄ and ȳ.

    Attributes:
        mean_payoffs: What the agent earned.
        expected_payoffs: With `exact`: xAy, which is free of the noise of that round's draws.
        regrets: With `exact`: the best-reply regret max(Ay) − xAy, what each round's best reply
            to y would have added.
        external_regrets: With `exact`: max(Aȳ) less the expected payoff, what the best single move
            in hindsight would have added. No-regret learners bound it. It can be negative.
        exploitabilities: With `exact`: value − min(xA), what an opponent who saw x could take.
        average_strategies: With `exact`: x̄, with shape (matches, moves).
        nash_convs: With `exact`: what the two sides together would gain by each replying best to
            the other's average strategy. It is 0 if x̄ and ȳ are a Nash equilibrium.
        actions: With `record`: the agent's moves, with shape (matches, rounds).
        rewards: With `record`: its payoffs, with the same shape.
        joint_frequencies: With `record`: the share of rounds with each pair of moves, with shape
            (matches, the agent's moves, the opponent's moves).
        strategies: With `strategies`: x in each round, with shape (matches, rounds, moves).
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
    external_regrets: Floats
    average_strategies: Floats
    opponent_external_regrets: Floats
    opponent_average_strategies: Floats
    nash_convs: Floats

    actions: NDArray[np.int32]
    rewards: Floats
    opponent_actions: NDArray[np.int32]
    opponent_rewards: Floats
    strategies: Floats
    opponent_strategies: Floats

    _ON_REQUEST: ClassVar[dict[str, str]] = _Result._ON_REQUEST | {
        side + name: option
        for option, names in [
            ("exact", ["expected_payoffs", "regrets", "exploitabilities"]),
            ("exact", ["external_regrets", "average_strategies"]),
            ("record", ["actions", "rewards"]),
            ("strategies", ["strategies"]),
        ]
        for name in names
        for side in SIDES
    }
    _ON_REQUEST |= {"nash_convs": "exact", "joint_frequencies": "record"}

    def __init__(
        self, names: Sequence[str], game: Game, seat: int, rounds: int, **found: Any
    ) -> None:
        super().__init__(names, **found)
        self._game, self._seats, self._rounds = game, (game.seat(seat), game.seat(1 - seat)), rounds

    @cached_property
    def joint_frequencies(self) -> Floats:
        """Counted on first use, since in a large game it takes more memory than the moves."""
        matches, seat = len(self.actions), self._seats[0]
        shape = matches, seat.moves, seat.opponent_moves
        check_fits(16 * math.prod(shape), "joint_frequencies", "Ask for fewer matches.")
        places = np.arange(matches)[:, None], self.actions, self.opponent_actions
        counts = np.bincount(np.ravel_multi_index(places, shape).ravel(), None, math.prod(shape))
        return np.asarray(counts.reshape(shape) / self._rounds)

    def to_frame(self) -> pandas.DataFrame:
        """One row for each round of each match. It needs `record` or `strategies`.

        Returns:
            The columns `match`, `round` and `action`, which count from 0, and `reward`. With
            `strategies`, also one for each move's probability, such as `strategy_0`. The other
            side's columns start with `opponent_`.
        """
        import pandas

        columns: dict[str, Any] = dict(
            zip(("match", "round"), np.indices(self.actions.shape), strict=True)
        )
        for name in ("action", "reward"):
            columns |= {side + name: getattr(self, f"{side}{name}s") for side in SIDES}
        for side in SIDES if "strategies" in vars(self) else ():
            by_move = np.moveaxis(getattr(self, f"{side}strategies"), 2, 0)
            columns |= {f"{side}strategy_{move}": shares for move, shares in enumerate(by_move)}
        return pandas.DataFrame({name: array.ravel() for name, array in columns.items()})

    def plot(self, match: int = 0) -> Figure:
        """Draw one match: both sides' strategies, and the running payoff. It needs `strategies`.

        Args:
            match: Which one, counted from 0.

        Returns:
            A Matplotlib figure. A side with three moves also gets its path in the simplex.
        """
        from .result_figures import match_figure

        match = checks.whole("match", match, 0, len(self.strategies) - 1)
        mixes = self.strategies[match], self.opponent_strategies[match]
        title = f"{self._game.name}, match {match}"
        return match_figure(title, self._names, self._seats, mixes, self.rewards[match])

    def _table(self) -> Table:
        exact, rows = "regrets" in vars(self), []
        measures = MEASURES if exact else {}
        for name, side, seat in zip(self._names, SIDES, self._seats, strict=True):
            payoffs = getattr(self, side + ("expected_payoffs" if exact else "mean_payoffs"))
            columns = [payoffs, [seat.value], payoffs - seat.value]
            columns += [getattr(self, side + measure) for measure in measures.values()]
            rows.append([Cell(name), *(_cell(units, seat.span) for units in columns)])
        count = len(self.mean_payoffs)
        note = "Expected means" if exact else "Means"
        note += " per round, with 95% intervals. " if count > 1 else " per round. "
        note += "Value: what the player can guarantee."
        if exact:
            note += (
                " Best-reply regret: what the best reply in each round would have added. External "
                "regret: what the best single move in hindsight would have added. Exploitability: "
                "how far below its value an opponent who saw its strategy could have pushed it."
            )
        return Table(
            f"{self._game.name}: {counted(count, 'match')} of {counted(self._rounds, 'round')}",
            ["Player", "Payoff", "Value", "Gain", *measures],
            rows,
            note,
        )


def _cell(units: ArrayLike, span: float) -> Cell:
    found = estimate(units)
    return Cell(interval_text(found, span), found.mean)


class StoneRuns(_Result):
    """The runs of `simulate_stones`: who won each stone game.

    Attributes:
        wins: Whether the agent won, with shape (runs, games).
        players: With `keep_players`: the agent as each run left it.
        seed: The seed that repeats these runs, also when none was given.
    """

    wins: NDArray[np.bool_]

    def __init__(self, names: Sequence[str], game: StoneGame, **found: Any) -> None:
        super().__init__(names, **found)
        self._game = game

    def to_frame(self) -> pandas.DataFrame:
        """One row for each stone game of each run.

        Returns:
            The columns `run` and `game`, which count from 0, and `won`.
        """
        import pandas

        run, game = np.indices(self.wins.shape)
        return pandas.DataFrame(
            {"run": run.ravel(), "game": game.ravel(), "won": self.wins.ravel()}
        )

    def plot(self, run: int = 0) -> Figure:
        """Draw the learning curve. With `keep_players`, add what was learned, and perfect play.

        Args:
            run: Whose learned table to draw, counted from 0. The curve is the mean of all runs.

        Returns:
            A Matplotlib figure.
        """
        from .result_figures import stones_figure

        run = checks.whole("run", run, 0, len(self.wins) - 1)
        player = self.players[run] if "players" in vars(self) else None
        return stones_figure(self._names, self._game, self.wins, player, run)

    def _table(self) -> Table:
        runs, games = self.wins.shape
        rows = []
        for name, wins in zip(self._names, (self.wins, ~self.wins), strict=True):
            parts = wins, wins[:, -max(games // 10, 1) :]
            rates = [win_rate(part.mean(axis=1), part.shape[1]) for part in parts]
            rows.append([Cell(name), *(Cell(percent_text(r), 100 * r.mean) for r in rates)])
        header = ["Player", "% won", "% won in the last tenth"]
        title = f"Stones: {counted(runs, 'run')} of {counted(games, 'game')}"
        return Table(title, header, rows, "With 95% intervals." if runs > 1 else "")

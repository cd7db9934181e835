"""Two-player matrix games."""

from __future__ import annotations

import numbers
import warnings
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gym_matrixgames.support.limits import LARGEST_PAYOFF, MOST_MOVES
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import checks

from .read_only import ReadOnly, read_only
from .scaling import Scale, scale_of
from .solver import Solution, solve


class Game(ReadOnly):
    """A two-player matrix game. It cannot be changed. Payoffs are indexed `[row, column]`.

    Args:
        payoffs: The row player's payoffs.
        opponent_payoffs: The column player's payoffs. Without them the game is zero-sum: the
            column player pays the row player.
        name: What tables and pictures call the game. By default, its size.
        row_labels: A name for each row.
        column_labels: A name for each column.

    Raises:
        ValueError: The payoffs are not a table of finite numbers, the two tables differ in
            shape, or the labels do not fit them.

    Example:
        >>> import gym_matrixgames as mg
        >>> game = mg.Game([[3, -1], [-1, 1]], name="pennies")
        >>> game.zero_sum, round(game.value, 3), game.maximin.round(3).tolist()
        (True, 0.333, [0.333, 0.667])
    """

    def __init__(
        self,
        payoffs: ArrayLike,
        opponent_payoffs: ArrayLike | None = None,
        *,
        name: str = "",
        row_labels: Sequence[str] | None = None,
        column_labels: Sequence[str] | None = None,
    ) -> None:
        self.payoffs = _payoff_matrix("payoffs", payoffs)
        self.opponent_payoffs = _payoff_matrix(
            "opponent_payoffs", -self.payoffs if opponent_payoffs is None else opponent_payoffs
        )
        if self.payoffs.shape != self.opponent_payoffs.shape:
            raise ValueError(
                f"payoffs has shape {self.payoffs.shape} but opponent_payoffs has shape "
                f"{self.opponent_payoffs.shape}. Index both as [row, column]."
            )
        rows, columns = self.payoffs.shape
        self.name = name or f"{rows}x{columns} game"
        self.row_labels = _labels("row_labels", row_labels, rows)
        self.column_labels = _labels("column_labels", column_labels, columns)
        self._made = True

    def __repr__(self) -> str:
        return f"<Game {self.name!r}, {len(self.row_labels)}x{len(self.column_labels)}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Game:
        return self  # It never changes, and copies would each be solved again.

    @cached_property
    def zero_sum(self) -> bool:
        """Whether one side's gain is exactly the other's loss."""
        return bool(np.array_equal(self.payoffs, -self.opponent_payoffs))

    @property
    def value(self) -> float:
        """The row player's security level: what it can guarantee against any opponent."""
        return self.seat(0).value

    @property
    def maximin(self) -> Floats:
        """A row strategy that guarantees `value`."""
        return self.seat(0).maximin

    def seat(self, index: int) -> GameSeat:
        """The game as one player sees it.

        Args:
            index: 0 for the row player, or 1 for the column player.

        Returns:
            A `Seat`, whose tables are indexed `[mine][theirs]`.

        Raises:
            ValueError: `index` is not 0 or 1.
        """
        return self._seats[checks.whole("seat", index, 0, 1)]

    @cached_property
    def _seats(self) -> tuple[GameSeat, GameSeat]:
        return GameSeat(self, 0), GameSeat(self, 1)


class GameSeat(ReadOnly):
    """One player's view of a game: see `Seat`. The game is solved only if somebody asks."""

    def __init__(self, game: Game, index: int) -> None:
        self._game, self._index = game, index
        self.payoffs, self.opponent_payoffs = game.payoffs, game.opponent_payoffs
        self.labels, self.opponent_labels = game.row_labels, game.column_labels
        if index == 1:
            self.payoffs, self.opponent_payoffs = game.opponent_payoffs.T, game.payoffs.T
            self.labels, self.opponent_labels = game.column_labels, game.row_labels
        self.moves, self.opponent_moves = self.payoffs.shape
        self._made = True

    def __deepcopy__(self, memo: dict[int, Any]) -> GameSeat:
        return self

    @cached_property
    def scale(self) -> Scale:
        return scale_of(self.payoffs, self.opponent_payoffs)

    @cached_property
    def origin(self) -> float:
        return self.scale.origin

    @cached_property
    def span(self) -> float:
        return self.scale.span

    @cached_property
    def relative(self) -> tuple[tuple[float, ...], ...]:
        return _as_tuples(self.scale.relative)

    @cached_property
    def scaled(self) -> tuple[tuple[float, ...], ...]:
        if self.scale.relative.min() >= 0:
            return self.relative
        return _as_tuples(np.maximum(self.scale.relative, 0.0))

    @cached_property
    def opponent_scaled(self) -> tuple[tuple[float, ...], ...]:
        return tuple(zip(*self.other_seat().scaled, strict=True))

    def other_seat(self) -> GameSeat:
        return self._game.seat(1 - self._index)

    @cached_property
    def _solution(self) -> Solution:
        if self._index == 1 and self._game.zero_sum:
            row = self._game.seat(0)._solution
            return Solution(0.0 - row.value, row.minimax, row.maximin, row.gap)
        return solve(self.payoffs)

    @property
    def value(self) -> float:
        return self._solution.value

    @cached_property
    def maximin(self) -> Floats:
        return read_only(self._solution.maximin)

    @property
    def duality_gap(self) -> float:
        return self._solution.gap


def is_general_sum(game: GameSeat) -> bool:
    """Whether the game is anything but zero-sum, in whatever units each side is paid."""
    near = np.unravel_index(np.abs(game.payoffs - game.value).argmin(), game.payoffs.shape)
    gains, losses = game.payoffs, -game.opponent_payoffs
    gains, losses = ((table - table[near]) / (np.ptp(table) or 1) for table in (gains, losses))
    return not np.allclose(gains, losses, rtol=1e-6, atol=0)


def game_data(game: Game) -> dict[str, Any]:
    """Lists and text from which `Game(**data)` makes this game again."""
    data = {"name": game.name, "payoffs": game.payoffs.tolist()}
    if not game.zero_sum:
        data["opponent_payoffs"] = game.opponent_payoffs.tolist()
    return data | {"row_labels": list(game.row_labels), "column_labels": list(game.column_labels)}


def _as_tuples(table: Floats) -> tuple[tuple[float, ...], ...]:
    # Plain Python indexes tuples several times faster than arrays.
    return tuple(map(tuple, table.tolist()))


def check_size(rows: int, columns: int) -> None:
    if max(rows, columns) > MOST_MOVES:
        raise ValueError(
            f"The game is {rows:,}x{columns:,}, but a player may have at most {MOST_MOVES:,} moves."
        )


def _payoff_matrix(name: str, given: Any) -> Floats:
    try:
        cells = np.asarray(given)
    except ValueError:
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in given]
        raise ValueError(
            f"{name} is ragged: its rows have {lengths} entries. "
            "Give every row the same length, and every cell one number or every cell a pair."
        ) from None
    if cells.ndim != 2 or cells.size == 0:
        raise ValueError(
            f"{name} must be a table of rows, such as [[1, -1], [-1, 1]], "
            f"but its shape is {cells.shape}."
        )
    check_size(*cells.shape)
    if cells.dtype.kind not in "biuf":
        for (row, column), cell in np.ndenumerate(np.asarray(given, dtype=object)):
            if not isinstance(cell, numbers.Real | Decimal):
                raise ValueError(f"{name}[{row}][{column}] is {cell!r}; it must be a real number.")
    with np.errstate(invalid="ignore"):
        for row, column in np.argwhere(~(np.abs(cells) <= np.float64(LARGEST_PAYOFF)))[:1]:
            raise ValueError(
                f"{name}[{row}][{column}] is {cells[row, column]}; "
                f"payoffs must be finite, and at most {LARGEST_PAYOFF:g} in size."
            )
    return read_only(np.ascontiguousarray(cells, dtype=np.float64) + 0.0)  # With no −0.


def _labels(name: str, given: Sequence[str] | None, count: int) -> tuple[str, ...]:
    labels = tuple(map(str, range(count) if given is None else checks.listed(name, given)))
    if len(labels) != count:
        raise ValueError(f"{name} has {len(labels)} entries for {count} moves; give one for each.")
    return labels


def from_cells(cells: Any, two_matrices: bool | None = None, **description: Any) -> Game:
    """A game from rows of numbers, from rows of payoff pairs, or from each player's matrix."""
    try:
        shape = np.shape(cells)
    except ValueError:
        shape = ()  # Ragged, which Game explains.
    if two_matrices is None:
        two_matrices = _is_two_matrices(cells, shape)
    if two_matrices:
        if shape and (len(shape) != 3 or shape[0] != 2):
            raise ValueError(f"These are not two matrices: their shape is {shape}. Pass (A, B).")
        return Game(cells[0], cells[1], **description)
    if len(shape) == 3 and shape[2] == 2:
        pairs = np.asarray(cells)
        return Game(pairs[..., 0], pairs[..., 1], **description)
    return Game(cells, **description)


def _is_two_matrices(cells: Any, shape: tuple[int, ...]) -> bool:
    """Whether `cells` is a matrix for each player, as opposed to rows of numbers or pairs.

    Two matrices with two columns each have the same shape as two rows of pairs.
    """
    if isinstance(cells, tuple) and [getattr(part, "ndim", 0) for part in cells] == [2, 2]:
        return True
    if len(shape) != 3 or shape[0] != 2:
        return False
    if shape[2] != 2:
        return True
    table = np.asarray(cells)
    written_as_pairs = type(cells[0]) is list and type(cells[0][0]) is tuple
    if not written_as_pairs and not np.array_equal(table, np.moveaxis(table, 2, 0)):
        warnings.warn(
            "The game was read as two rows of payoff pairs, but could be two matrices. If it is, "
            "pass two_matrices=True (--two-matrices) to load_game; if not, two_matrices=False.",
            stacklevel=4,
        )
    return False

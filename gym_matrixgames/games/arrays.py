"""Games from arrays and nested lists."""

import warnings
from typing import Any

import numpy as np

from .matrix import Game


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
    """Two matrices with two columns each have the same shape as two rows of pairs."""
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

"""Games from pandas DataFrames. The index names the rows, and the columns name the columns."""

import sys
from typing import Any

from ..matrix import Game, from_cells
from .cells import POINT, payoff


def is_frame(thing: object) -> bool:
    """Whether `thing` is a DataFrame. This avoids importing pandas, which is slow."""
    return "pandas" in sys.modules and isinstance(thing, sys.modules["pandas"].DataFrame)


def game_from_frames(*frames: Any) -> Game:
    """Read one frame of payoffs or of pairs, or one frame for each player."""
    first = frames[0]
    if any(str(name).startswith("Unnamed: ") for name in first.columns):
        raise ValueError(
            "The DataFrame has a column with no name, which may hold the rows' labels. Read it "
            "with index_col=0, or give load_game the file itself."
        )
    labels = {"row_labels": _labels(first.index), "column_labels": _labels(first.columns)}
    for other in frames[1:]:
        if not all(map(_agree, first.axes, other.axes)):
            raise ValueError(
                "The two DataFrames have different labels. Give both the row player's moves as "
                "the index, and the other's as the columns, in the same order."
            )
    cells = list(map(_cells, frames))
    return from_cells(cells if frames[1:] else cells[0], two_matrices=bool(frames[1:]), **labels)


def _agree(*axes: Any) -> bool:
    """Whether they have the same labels, apart from pandas's own numbering."""
    named = [_labels(axis) for axis in axes if list(axis) != list(range(len(axis)))]
    return all(labels == named[0] for labels in named)


def _labels(index: Any) -> list[str]:
    return [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in index]


def _cells(frame: Any) -> list[list[Any]]:
    """The frame's cells as rows of numbers or pairs.

    Text is read as in a file, since `read_csv` leaves a pair as text.
    """
    rows: list[list[Any]] = frame.to_numpy().tolist()
    for row in rows:
        for place, cell in enumerate(row):
            if isinstance(cell, str):
                if (found := payoff(cell, POINT)) is None or ("," in cell and cell[0] not in "(["):
                    raise ValueError(
                        f"The DataFrame's column {frame.columns[place]!r} has {cell!r}. Use "
                        "numbers, or pairs such as (3, 0). If that column names the rows, call "
                        f"set_index({frame.columns[place]!r}) first."
                    )
                row[place] = found if len(found) == 2 else found[0]
    return rows

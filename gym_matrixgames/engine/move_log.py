"""Moves as CSV: written by `matrixgames play` as they are made, and read by `replay`."""

import csv
import os
import re
from pathlib import Path
from types import TracebackType

from gym_matrixgames.games.files.delimited import split_rows
from gym_matrixgames.games.files.text import read_text
from gym_matrixgames_agents import MoveSequence, Player, StonePlayer, TakeSequence, checks

VERSION = 1
MATRIX_COLUMNS = ("round", "move", "opponent_move", "payoff")
STONE_COLUMNS = ("game", "stones", "take")


class MoveLog:
    """A new file, which is never an old one overwritten. Each row is on disk before the next."""

    def __init__(self, path: Path, columns: tuple[str, ...]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._file = path.open("x", newline="", encoding="utf-8")
        except FileExistsError:
            raise ValueError(f"{path} already exists. Choose another --out.") from None
        self.path, self.rows = path, 0
        self._writer = csv.writer(self._file, lineterminator="\n")
        self._writer.writerow([*columns, "version"])

    def add(self, *values: float) -> None:
        self._writer.writerow([*values, VERSION])
        self._file.flush()
        os.fsync(self._file.fileno())
        self.rows += 1

    def __enter__(self) -> "MoveLog":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._file.close()
        if not self.rows:
            self.path.unlink()


def replay(path: str | os.PathLike[str], column: str | None = None) -> Player | StonePlayer:
    """Play the moves of a CSV file in order, then start again; its column "move" or "take"."""
    path = Path(path)
    text = read_text(path)
    try:
        name, moves = _read_column(text, column)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return TakeSequence(moves) if name == "take" else MoveSequence(moves)


def _read_column(text: str, column: str | None) -> tuple[str, list[int]]:
    rows = [(line, list(map(str, cells))) for line, cells in split_rows(text)[1] if any(cells)]
    wanted = ["move", "take"] if column is None else [_heading(str(column))]
    for index, (line, cells) in enumerate(rows):
        header = list(map(_heading, cells))
        names = [name for name in header if name in wanted]
        if len(names) > 1:
            raise ValueError(f"line {line} has the columns {names}. Choose one with column=.")
        if names:
            moves = [_move(names[0], header, *row) for row in rows[index + 1 :]]
            return names[0], checks.listed("The list of moves", moves)

    bare = [(line, [cell]) for line, cells in rows for cell in cells if cell]
    if column is not None or not rows or 1 < len(rows) < len(bare):
        raise ValueError(
            f"it has no column called {' or '.join(map(repr, wanted))}. Add that heading, or "
            "pass column=."
        )
    return "move", [_move("move", ["move"], *row) for row in bare]


def _move(name: str, header: list[str], line: int, cells: list[str]) -> int:
    if any(cells[len(header) :]):
        raise ValueError(f"line {line} has more cells than there are headings. Remove the rest.")
    record = dict(zip(header, cells, strict=False))
    version, cell = record.get("version", ""), record.get(name, "")
    if version.isdigit() and version != str(VERSION):
        raise ValueError(f"line {line} has format version {version}. Upgrade gym-matrixgames.")
    if not (found := re.fullmatch(r"\+?(\d{1,9})([.,]0{1,2})?", cell)):
        raise ValueError(f"line {line}: {cell!r} is not a {name}. Use whole numbers, from 0.")
    return int(found[1])


def _heading(text: str) -> str:
    return re.sub(r"[\s_-]+", "_", text.strip().lower())

"""Moves as CSV: written by `matrixgames play` as they are made, and read back for any use."""

import csv
import os
from pathlib import Path
from types import TracebackType

from numpy.random import Generator

from gym_matrixgames.games.files.delimited import COMMENT, DELIMITERS, SPACES
from gym_matrixgames_agents import MoveSequence, Player, Seat, StonePlayer, TakeSequence, checks

from .codes import move_called, whole_number
from .sheets import VERSION, find_sheet, heading, read_log, split_lines

Entry = tuple[int, str]
"""A line's number, and the move that is written on it."""


class MoveLog:
    """Writes moves to a new CSV file, never over an old one.

    Each row is on disk before the next. A file that gets no rows is deleted on exit.
    """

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


class LabelledMoves(MoveSequence):
    """Moves given by their labels, which become numbers once the game is known."""

    def __init__(self, entries: list[Entry], source: str) -> None:
        super().__init__([0] * len(entries))
        self.entries, self.source = tuple(entries), source

    def reset(self, game: Seat, rng: Generator) -> None:
        labels: tuple[str, ...] = getattr(game, "labels", ())
        known: dict[str, int] = {}
        for line, word in self.entries:
            if word not in known:
                known[word] = move_called(word, labels, f"{self.source}: line {line}")
        self.moves = [known[word] for _, word in self.entries]
        super().reset(game, rng)


def replay(
    path: str | os.PathLike[str], column: str | None = None, *, labels: bool = False
) -> Player | StonePlayer:
    """Play the moves of a CSV file or workbook in order, then start again.

    They are in its column "move" or "take": numbers from 0, or labels or their initials in any
    letter case. With `labels`, numbers are labels too.
    """
    path = Path(path)
    content = read_log(path)
    try:
        name, entries = _read_column(content, column)
        checks.listed("The list of moves", entries)
        numbered = any(whole_number(word) is not None for _, word in entries)
        if name != "take" and (checks.flag("labels", labels) or not numbered):
            return LabelledMoves(entries, str(path))
        moves = [_number(name, *entry) for entry in entries]
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return TakeSequence(moves) if name == "take" else MoveSequence(moves)


def _read_column(content: bytes | str, column: str | None) -> tuple[str, list[Entry]]:
    wanted = ["move", "take"] if column is None else [heading(str(column))]
    if sheet := find_sheet(content, lambda headings: any(name in headings for name in wanted)):
        names = [name for name in sheet.headings if name in wanted]
        if len(names) > 1:
            raise ValueError(f"line {sheet.line} has the columns {names}. Choose one with column=.")
        lines = [line for line, _ in sheet.rows]
        return names[0], list(zip(lines, sheet.column(names[0]), strict=True))

    # With no heading, the moves are on a line each or all on one. Labels may hold spaces.
    text = COMMENT.sub("", content) if isinstance(content, str) else ""
    signs = [sign for sign in DELIMITERS if sign in text]
    signs = [sign for sign in signs if sign != SPACES or text.lstrip()[:1].isdigit()]
    rows = split_lines(text, signs[0] if signs else "\t")
    bare = [(line, cell) for line, cells in rows for cell in cells if cell]
    if column is not None or not rows or 1 < len(rows) < len(bare):
        raise ValueError(
            f"it has no column called {' or '.join(map(repr, wanted))}. Add that heading, or "
            "pass column=."
        )
    return "move", bare


def _number(name: str, line: int, word: str) -> int:
    if (number := whole_number(word)) is None:
        labels = "" if name == "take" else " If all the moves are labels, pass labels=True."
        raise ValueError(
            f"line {line}: {word!r} is not a {name}. Use whole numbers, from 0.{labels}"
        )
    return number

"""The lines of a log of moves, as text or as a workbook, under their headings."""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gym_matrixgames.games.files.delimited import DELIMITERS, SPACES
from gym_matrixgames.games.files.spreadsheet import is_workbook, text_sheets
from gym_matrixgames.support.files import decode, read_bytes

VERSION = 1
MATRIX_COLUMNS = ("round", "move", "opponent_move", "payoff")
STONE_COLUMNS = ("game", "stones", "take")
TITLE_LINES = 200
Rows = list[tuple[int, list[str]]]
"""Each line's number, and its cells."""
Fits = Callable[[list[str]], bool]


class Sheet(NamedTuple):
    """A log's table: the line number of its headings, the headings, and the rows below them.

    Every row has a cell for each heading.
    """

    line: int
    headings: list[str]
    rows: Rows

    @property
    def is_ours(self) -> bool:
        """Whether `matrixgames play` wrote it. Any other file's "version" is its author's."""
        ours = (MATRIX_COLUMNS, STONE_COLUMNS)
        return any({*columns, "version"} <= set(self.headings) for columns in ours)

    def column(self, name: str) -> list[str]:
        if self.headings.count(name) > 1:
            raise ValueError(f"line {self.line} has the column {name!r} twice. Remove one.")
        place = self.headings.index(name)
        return [cells[place] for _, cells in self.rows]


def heading(text: str) -> str:
    """A heading in standard form: lower case, with _ between its words."""
    return re.sub(r"[\s_.-]+", "_", text.strip("# ").lower())


def read_log(path: Path) -> bytes | str:
    """A workbook's bytes, or else the text."""
    content = read_bytes(path)
    try:
        return content if is_workbook(content) else decode(content)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def find_sheet(content: bytes | str, fits: Fits) -> Sheet | None:
    """The table below the first line whose headings fit."""
    if isinstance(content, bytes):
        sheets = {title: _below(rows, fits) for title, rows in text_sheets(content).items()}
        found = {title: sheet for title, sheet in sheets.items() if sheet}
        if len(found) > 1:
            raise ValueError(f"the sheets {list(found)} all hold moves. Save each as a file.")
        return next((_checked(sheet, "") for sheet in found.values()), None)
    start = content.split("\n", TITLE_LINES)[:TITLE_LINES]
    for delimiter in DELIMITERS:  # The right one is the one that gives each heading a cell.
        lines = [row for n, text in enumerate(start, 1) for row in split_lines(text, delimiter, n)]
        if top := _below(lines, fits):
            rest = "".join(content.split("\n", top.line)[top.line :])
            return _checked(
                top._replace(rows=split_lines(rest, delimiter, top.line + 1)), delimiter
            )
    return None


def split_lines(text: str, delimiter: str, first: int = 1) -> Rows:
    """Split text into numbered rows of cells, without empty lines or a Markdown table's rule."""
    if delimiter == SPACES:
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], first
    try:
        for cells in reader:
            if delimiter != "|" or not re.fullmatch(r"[:\s]*--[-:+\s]*", "".join(cells)):
                rows.append((line, [cell if "\n" in cell else cell.strip() for cell in cells]))
            line = first + reader.line_num
    except csv.Error:
        raise _open_quote(line) from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _open_quote(line: int) -> ValueError:
    return ValueError(
        f"line {line} opens a quotation that swallows the lines below it. Close it, or remove it."
    )


def _below(rows: Rows, fits: Fits) -> Sheet | None:
    """The sheet below the first row whose headings fit, or None."""
    rows = [row for row in rows if any(row[1])]
    fitting = [i for i, (_, row) in enumerate(rows[:TITLE_LINES]) if fits(list(map(heading, row)))]
    if not fitting:
        return None
    # A comment may list the headings, or be the line of headings itself.
    top = next((i for i in fitting if not rows[i][1][0].startswith("#")), fitting[0])
    return Sheet(rows[top][0], list(map(heading, rows[top][1])), rows[top + 1 :])


def _checked(sheet: Sheet, delimiter: str) -> Sheet:
    """Pad short rows with empty cells, and refuse broken rows or a log of another version."""
    width = len(sheet.headings)
    for line, cells in sheet.rows:
        for cell in cells if delimiter else ():
            if "\n" in cell and any(
                later.count(delimiter) >= min(width - 1, 2) for later in cell.split("\n")[1:]
            ):
                raise _open_quote(line)
        if any(cells[width:]):
            raise ValueError(
                f"line {line} has more cells than there are headings. Remove the rest."
            )
        if len(cells) < width and delimiter == SPACES:
            raise ValueError(
                f"line {line} has too few cells, and spaces cannot show which is empty. "
                "Put commas between the cells."
            )
        cells.extend([""] * (width - len(cells)))
    for version in set(sheet.column("version")) if sheet.is_ours else ():
        if version.isdigit() and version != str(VERSION):
            raise ValueError(
                f"it is a log of format version {version}. Upgrade gym-matrixgames; or, if the "
                "column 'version' is your own, rename it."
            )
    return sheet

"""Finding the table in rows of cells: past titles, labels, margins and notes."""

import re
from dataclasses import dataclass, field

from .cells import POINT, Cell, filled, is_missing, is_payoff, looks_like_label, payoff, text_of
from .delimited import SPACES, Row
from .labels_and_totals import CORNER
from .options import Reading, settle

_NOTE = re.compile(r"\*|(notes?|sources?)\b", re.IGNORECASE)


@dataclass
class Table:
    """Cells that should be payoffs, still unread, with their places in the file."""

    rows: list[list[Cell]]
    lines: list[int]
    columns: list[int]
    row_labels: list[str]
    column_labels: list[str]
    captions: list[int] = field(default_factory=list)
    """Lines of text among the rows, which are allowed only between two matrices."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.lines), len(self.columns)

    def part(self, rows: slice, columns: slice) -> "Table":
        cells = [row[columns] for row in self.rows[rows]]
        labels = self.row_labels[rows], self.column_labels[columns]
        return Table(cells, self.lines[rows], self.columns[columns], *labels)


def find_table(rows: list[Row], reading: Reading) -> Table:
    return _Grid(rows, reading).table()


def _all_labels(cells: list[Cell]) -> bool:
    return all(map(looks_like_label, cells))


def counts_up(cells: list[Cell]) -> bool:
    """Whether the cells are automatic labels, from 0 or from 1, for one matrix or for two."""
    texts = list(map(text_of, cells))
    runs = ([str(first + i) for i in range(len(set(texts)))] for first in (0, 1))
    return any(texts == run or (texts == run * 2 and len(run) > 1) for run in runs)


def _cell(cells: list[Cell], column: int) -> Cell:
    return cells[column] if column < len(cells) else ""


class _Grid:
    """The `body` of the table, the columns that it has `used`, and the `header` line above it."""

    def __init__(self, rows: list[Row], reading: Reading) -> None:
        self.reading, self.options, self.error = reading, reading.options, reading.error
        self.spaced = reading.delimiter == SPACES
        rows = [(line, cells) for line, cells in rows if filled(cells)]
        numeric = [i for i, (_, cells) in enumerate(rows) if any(map(is_payoff, cells))]
        if not numeric:
            raise ValueError("it holds no payoffs. Write one row of numbers for each move.")
        rows, self.below = rows[: numeric[-1] + 1], rows[numeric[-1] + 1 :]
        self.last = filled(rows[-1][1])
        first = next((i for i in numeric if not self._is_title(rows, i)), numeric[-1])
        self.header_line, self.header = rows[first - 1] if first else (0, [])
        self.body, self.captions = [rows[first]], []
        for line, cells in rows[first + 1 :]:
            same_header = cells == rows[first][1] and len(filled(cells)) == len(self.last) - 1
            if same_header or self._is_text(cells):
                self.captions.append((line, filled(cells)))
            else:
                self.body.append((line, cells))
        self.used = sorted({i for _, row in self.body for i, cell in enumerate(row) if cell != ""})

    def _is_text(self, cells: list[Cell]) -> bool:
        cells = filled(cells)
        # Where spaces separate the cells, a sentence with a number in it splits like a row.
        if self.spaced and is_payoff(self.last[0]) and looks_like_label(cells[0]):
            return len(cells) != len(self.last) or not all(map(is_payoff, cells[1:]))
        return _all_labels(cells)

    def _is_title(self, rows: list[Row], index: int) -> bool:
        """Whether the row at `index` is a title.

        A short line such as `Year,2024` is a title if a header comes later.
        """
        cells, width = filled(rows[index][1]), len(self.last)
        later = (filled(row) for _, row in rows[index + 1 :])
        headers = (_all_labels(row) for row in later if len(row) >= max(width - 1, 2))
        short = looks_like_label(cells[0]) and len(cells) < width
        return self._is_text(cells) or (short and any(headers))

    def column(self, index: int) -> list[Cell]:
        return [_cell(cells, index) for _, cells in self.body]

    def table(self) -> Table:
        self._drop_repeated_row_labels()
        if len(self.body) > 1 and self._first_row_is_header():
            self.header_line, self.header = self.body.pop(0)
        row_labels = self._take_row_labels()
        headings = self._column_labels()
        self._check_other_text(row_labels, headings)
        return Table(
            [[_cell(cells, i) for i in self.used] for _, cells in self.body],
            [line for line, _ in self.body],
            self.used,
            row_labels,
            [] if self.options.header is False else headings,
            [line for line, _ in self.captions],
        )

    def _drop_repeated_row_labels(self) -> None:
        """Stop using any column that repeats the row labels, as a matrix beside the first may."""
        side = self.column(self.used[0])
        corners = (i for i in self.used[2:-1] if _cell(self.header, i + 1) and not self.header[i])
        again = corners if is_payoff(side[0]) else self.used[2:-1]
        for index in [i for i in again if self.column(i) == side]:
            self.used.remove(index)

    def _first_row_is_header(self) -> bool:
        """Whether the first row with numbers in it only names the columns."""
        (line, cells), side = self.body[0], self.column(self.used[0])[1:]
        corner, *rest = (_cell(cells, i) for i in self.used)
        if self.options.header is False:
            return False
        if self.spaced and rest[-1:] == [""]:
            corner, rest = "", cells
        named, headings = _all_labels(side), len(filled(self.header))
        alike = rest == side or (counts_up(rest) and counts_up(side))
        if corner == "" and "" not in rest:
            if named or alike or self.options.labels or any(map(looks_like_label, rest)):
                return True
        elif looks_like_label(corner) and (alike or "\\" in str(corner)):
            return True
        if self.options.header:
            return headings < max(len(rest) + (is_payoff(corner) and not named), 2)
        # What pandas writes without an index, or a corner such as Row/Column.
        unindexed = len(side) == len(cells) > 2 and text_of(corner) == "0" and counts_up(cells)
        slashed = named and "/" in str(corner) and len(side) == len(rest)
        if (unindexed or slashed) and headings < len(rest):
            raise self.error(line, f"these could be column numbers. {settle('header')}")
        return False

    def _take_row_labels(self) -> list[str]:
        # A column further left may name the player, in one merged cell.
        while len(self.used) > 2 and "" in (outer := self.column(self.used[0])):
            if any(map(is_payoff, outer + self.column(self.used[1]))):
                break
            self.used.pop(0)
        side, told = self.column(self.used[0]), self.options.labels
        if told and len(self.used) < 2:
            raise ValueError("it has one column, so labels would leave no payoffs. Leave them out.")
        if len(self.used) < 2 or not (self._names_the_rows(side) if told is None else told):
            return []
        self.used.pop(0)
        if self.spaced and len(set(side)) == 1 < len(side):
            problem = f"every row starts with {side[0]!r}. Quote labels that have spaces"
            raise self.error(self.body[0][0], f'{problem}: "{side[0]} 1".')
        return list(map(text_of, side))

    def _names_the_rows(self, side: list[Cell]) -> bool:
        """Whether `side`, the first column, names the rows."""
        corner, *over = (_cell(self.header, i) for i in self.used)
        names, square = filled(self.header), len(side) == len(over)
        if _all_labels(side) or (corner == "" and over == names):
            return True
        if len(names) == len(over) > 1:
            # R, and text lined up with spaces, leave the corner out.
            if counts_up(side) or self.header == side:
                return True
            # A title is told from headings by its capital, and payoffs from labels by their order.
            one_case = len({str(name)[:1].isupper() for name in names}) == 1
            numbers = [payoff(cell, POINT) or () for cell in side]
            if one_case and len(side) > 1 and numbers == sorted(set(numbers)):
                problem = "a heading is missing, so the first column could name the rows."
                self.reading.doubt(self.header_line, f"{problem} {settle('labels')}")
        if len(names) != len(self.used):
            return False
        if names[1:] == side or (CORNER.fullmatch(str(corner)) and (counts_up(side) or square)):
            return True
        if counts_up(side) and square and len(side) > 1:
            problem = f"the column {corner!r} could be row numbers."
            raise self.error(self.header_line, f"{problem} {settle('labels')}")
        return False

    def _column_labels(self) -> list[str]:
        line, header, width = self.header_line, self.header, len(self.used)
        names, placed = filled(header), [_cell(header, i) for i in self.used]
        for index, cell in enumerate(header):
            if not self.spaced and len(names) > 1 and is_missing(cell):
                raise self.error(line, f"{cell!r} is not a number. Give it a payoff.", index)
        no_gap = self.used[-1] - self.used[0] < width
        over_two = width == 2 * len(names) > 2 and (header[0] == "" or self.used[0]) and no_gap
        if over_two and not self.options.two_matrices:
            problem = "each heading has two columns. If they are the two players' payoffs"
            raise self.error(line, f"{problem}, put both in one cell: (3, 0).")
        if self.spaced and self.options.header and len(names) == width + 1:
            names = names[1:]
        if self.spaced or len(names) == len(header) == width:
            return list(map(text_of, names)) if len(names) == width else []
        if "" in placed or (len(names) == 1 and header[0] != ""):
            return []
        for index in set(range(self.used[0], len(header))) - set(self.used):
            if header[index] != "" and not filled(self.column(index)):
                problem = f"there are more headings than the {width} columns of payoffs."
                raise self.error(line, f"{problem} Fill in this column, or delete it.", index)
        return list(map(text_of, placed))

    def _check_other_text(self, row_labels: list[str], headings: list[str]) -> None:
        """Refuse a second header that differs, and a last move that has no payoffs."""
        for line, cells in self.captions:
            second = list(map(text_of, cells[-len(headings) :]))
            if second != headings and sorted(second) == sorted(headings):
                problem = "the headings have changed. Give two matrices the same shape and labels."
                raise self.error(line, problem)
        if not self.below or self.below[0][0] != self.body[-1][0] + 1:
            return
        line, (first, *rest) = self.below[0][0], filled(self.below[0][1])
        one_text = looks_like_label(first) and (not rest or self.spaced)
        short = len(" ".join(map(str, [first, *rest])).split()) < 3
        could_be_a_move = short and (row_labels or len(self.used) == 1)
        if not _NOTE.match(str(first)) and (could_be_a_move or not one_text):
            remedy = "Add them; or, if it is a note, leave an empty row above it."
            raise self.error(line, f"{first!r} has no payoffs. {remedy}")

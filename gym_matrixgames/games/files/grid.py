"""Finding the game in rows of cells: past titles, labels, margins and notes."""

import re

from ..loading import from_cells
from ..matrix import Game, check_size
from .cells import Cell, Payoff, filled, is_payoff, looks_like_label
from .delimited import SPACES, Row
from .payoffs import read_payoffs

_CORNER = re.compile(
    r".*[\\/].*|rows?|id|index|#|moves?|actions?|strateg(y|ies)|players?|unnamed.*", re.IGNORECASE
)
_NOTE = re.compile(r"\*|(notes?|sources?)\b", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(grand |sub|row |col |column )?(totals?|sum|average|mean|min|max|minimum|maximum):?",
    re.IGNORECASE,
)


def game_from_rows(rows: list[Row], name: str, separator: str, unit: str) -> Game:
    """`unit` is what a row is called in messages: a line of text, or a row of a sheet."""
    return _Grid(rows, separator, unit).game(name)


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def _all_labels(cells: list[Cell]) -> bool:
    return all(map(looks_like_label, cells))


def _is_missing_payoff(cell: Cell) -> bool:
    """Such as NaN or #REF!, which has no digits and is no word either."""
    return cell != "" and not (
        looks_like_label(cell) or is_payoff(cell) or re.search(r"\d", str(cell))
    )


def _counts_up(cells: list[Cell]) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …, as automatic labels are."""
    texts = list(map(_text, cells))
    return any(texts == [str(first + i) for i in range(len(texts))] for first in (0, 1))


class _Grid:
    def __init__(self, rows: list[Row], separator: str, unit: str) -> None:
        self.separator, self.unit = separator, unit
        self.rows = [(line, cells) for line, cells in rows if filled(cells)]
        widest = max((len(filled(cells)) for _, cells in self.rows), default=0)
        # Before any slow work, with room for titles and labels. The exact check comes later.
        check_size(max(len(self.rows) - 50, 1), max(widest - 5, 1))
        numeric = [i for i, (_, cells) in enumerate(self.rows) if any(map(is_payoff, cells))]
        if not numeric:
            raise ValueError("it holds no payoffs. Write one row of numbers for each move.")
        first = self._past_titles(numeric)
        self.above, self.body = self.rows[:first], self.rows[first : numeric[-1] + 1]
        self.below = self.rows[numeric[-1] + 1 :]
        self.used = sorted(
            {i for _, cells in self.body for i, cell in enumerate(cells) if cell != ""}
        )

    def error(self, line: int, problem: str, column: int | None = None) -> ValueError:
        place = "" if column is None else f", column {column + 1}"
        return ValueError(f"{self.unit} {line}{place}: {problem}")

    def _past_titles(self, numeric: list[int]) -> int:
        """Where the table starts. A line such as `Year,2024` is a title if a header comes later."""
        last = filled(self.rows[numeric[-1]][1])
        for index in numeric:
            cells = filled(self.rows[index][1])
            between = (filled(later) for _, later in self.rows[index + 1 : numeric[-1]])
            headers = (row for row in between if len(row) >= max(len(last) - 1, 2))
            above_header = len(cells) < len(last) and any(map(_all_labels, headers))
            # Where spaces separate the cells, a sentence with a number in it splits like a row.
            unlike_a_row = len(cells) != len(last) or not all(map(is_payoff, cells[1:]))
            sentence = self.separator == SPACES and is_payoff(last[0]) and unlike_a_row
            if not (looks_like_label(cells[0]) and (sentence or above_header)):
                return index
        return numeric[-1]

    def cell(self, row: Row, column: int) -> Cell:
        return row[1][column] if column < len(row[1]) else ""

    def column(self, index: int) -> list[Cell]:
        return [self.cell(row, index) for row in self.body]

    def game(self, name: str) -> Game:
        self._take_numeric_header()
        labels = self._take_row_labels()
        header = self._column_labels()
        self._refuse_leftovers(labels, header)
        check_size(len(self.body), len(self.used))
        cells = self._payoffs()
        table = cells if len(cells[0][0]) == 2 else [[cell[0] for cell in row] for row in cells]
        return from_cells(table, name=name, row_labels=labels, column_labels=header)

    def _take_numeric_header(self) -> None:
        """Move a first row that only numbers the columns out of the body."""
        if len(self.body) < 2:
            return
        (line, cells), side = self.body[0], self.column(self.used[0])[1:]
        corner, *rest = (self.cell(self.body[0], i) for i in self.used)
        if self.separator == SPACES and rest[-1:] == [""]:
            corner, rest = "", cells
        named = _all_labels(side)
        alike = rest == side or (_counts_up(rest) and _counts_up(side))
        if corner == "":
            is_header = "" not in rest and (named or alike or any(map(looks_like_label, rest)))
        else:
            is_header = looks_like_label(corner) and (alike or "\\" in str(corner))

        if is_header:
            self.above, self.body = [*self.above, self.body[0]], self.body[1:]
        elif not self.above or len(filled(self.above[-1][1])) < len(rest):
            # What pandas writes without an index, or a corner such as Row/Column.
            unindexed = len(side) == len(cells) > 2 and _text(corner) == "0" and _counts_up(cells)
            if unindexed or (named and "/" in str(corner) and len(side) == len(rest)):
                raise self.error(
                    line,
                    "this could be payoffs or column numbers. Delete it, or put a row of names "
                    "above the payoffs.",
                )

    def _take_row_labels(self) -> list[str] | None:
        # A column further left may name the player, in one merged cell.
        while (
            len(self.used) > 2
            and not any(map(is_payoff, self.column(self.used[0])))
            and "" in self.column(self.used[0])
            and not any(map(is_payoff, self.column(self.used[1])))
        ):
            self.used.pop(0)
        side = self.column(self.used[0])
        if len(self.used) < 2 or not self._labels_rows(side):
            return None
        self.used.pop(0)
        if self.separator == SPACES and len(set(side)) == 1 < len(side):
            raise self.error(
                self.body[0][0],
                f'every row starts with {side[0]!r}. Quote labels that have spaces: "{side[0]} 1".',
            )
        return list(map(_text, side))

    def _labels_rows(self, side: list[Cell]) -> bool:
        if _all_labels(side):
            return True
        if not self.above:
            return False
        line, header = self.above[-1]
        corner, names = self.cell(self.above[-1], self.used[0]), filled(header)
        if len(names) == len(self.used) - 1:
            if corner == "" and all(self.cell(self.above[-1], i) != "" for i in self.used[1:]):
                return True
            # R, and text lined up with spaces, leave the corner out.
            return len(names) > 1 and (
                _counts_up(side) or (names == side and len(header) == len(names))
            )
        if len(names) != len(self.used):
            return False
        square = len(side) == len(self.used) - 1
        if _CORNER.fullmatch(_text(corner)) and (_counts_up(side) or square):
            return True
        if names[1:] == side:
            return True
        if _counts_up(side) and square and len(side) > 1:
            raise self.error(
                line,
                f"the column {corner!r} could be payoffs or row numbers. Clear that heading if it "
                "numbers the rows; otherwise add a column of names.",
            )
        return False

    def _column_labels(self) -> list[str] | None:
        if not self.above:
            return None
        line, header = self.above[-1]
        names, placed = filled(header), [self.cell(self.above[-1], i) for i in self.used]
        for index, cell in enumerate(header):
            if self.separator != SPACES and len(names) > 1 and _is_missing_payoff(cell):
                raise self.error(
                    line, f"{cell!r} is not a number. Give every cell a payoff.", index
                )
        if len(names) > 1 and len(placed) == 2 * len(names) and (header[0] == "" or self.used[0]):
            raise self.error(
                line,
                "each heading has two columns. If they are the two players' payoffs, put both in "
                "one cell: (3, 0).",
            )
        if self.separator == SPACES or len(names) == len(header) == len(placed):
            return list(map(_text, names)) if len(names) == len(placed) else None
        if "" in placed or (len(names) == 1 and header[0] != ""):
            return None
        if len(filled(header[self.used[0] :])) > len(placed):
            raise self.error(
                line,
                f"there are more headings than the {len(placed)} columns of payoffs. Fill in the "
                "missing column, or delete its heading.",
            )
        return list(map(_text, placed))

    def _refuse_leftovers(self, labels: list[str] | None, header: list[str] | None) -> None:
        for names, lines in ((labels, self.body), (header, self.above)):
            if (
                names
                and len(names) > 2
                and _SUMMARY.fullmatch(names[-1])
                and not _SUMMARY.fullmatch(names[0])
            ):
                raise self.error(
                    lines[-1][0],
                    f"{names[-1]!r} looks like a summary, not a move. Delete it, or rename the "
                    "move.",
                )
        if self.below and self.below[0][0] == self.body[-1][0] + 1:
            line, (first, *rest) = self.below[0][0], filled(self.below[0][1])
            one_text = looks_like_label(first) and (not rest or self.separator == SPACES)
            short = len(" ".join(map(str, [first, *rest])).split()) < 3
            could_be_a_move = short and (labels or len(self.used) == 1)
            if not _NOTE.match(str(first)) and (could_be_a_move or not one_text):
                raise self.error(
                    line,
                    f"{first!r} has no payoffs. Add them; or, if it is a note, leave an empty "
                    f"{self.unit} above it.",
                )

    def _payoffs(self) -> list[list[Payoff]]:
        def complain(line: int, problem: str, place: int | None) -> ValueError:
            return self.error(line, problem, None if place is None else self.used[place])

        rows = [(row[0], [self.cell(row, i) for i in self.used]) for row in self.body]
        return read_payoffs(rows, self.separator, complain)

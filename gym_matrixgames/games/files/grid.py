"""Finding the game in rows of cells: past titles, labels, margins and notes."""

import re

from ..loading import from_cells
from ..matrix import Game, check_size
from .cells import Cell, Payoff, decimal_mark, is_payoff, looks_like_label, payoff
from .delimited import SPACES, Row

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


def _filled(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell != ""]


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def _counts_up(cells: list[Cell]) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …, as automatic labels are."""
    texts = list(map(_text, cells))
    return any(texts == [str(first + i) for i in range(len(texts))] for first in (0, 1))


class _Grid:
    def __init__(self, rows: list[Row], separator: str, unit: str) -> None:
        self.separator, self.unit = separator, unit
        self.rows = [(line, cells) for line, cells in rows if _filled(cells)]
        check_size(
            max(len(self.rows) - 50, 1), max((len(_filled(c)) - 5 for _, c in self.rows), default=1)
        )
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
        width = len(_filled(self.rows[numeric[-1]][1]))
        for index in numeric:
            cells = _filled(self.rows[index][1])
            wordy = self.separator == SPACES and not all(map(is_payoff, cells[1:]))
            headers = (_filled(later) for _, later in self.rows[index + 1 : numeric[-1]])
            header_follows = any(
                len(c) >= max(width - 1, 2) and all(map(looks_like_label, c)) for c in headers
            )
            unlabelled = is_payoff(_filled(self.rows[numeric[-1]][1])[0])
            sentence = self.separator == SPACES and unlabelled and (wordy or len(cells) != width)
            if not (
                looks_like_label(cells[0]) and (sentence or (len(cells) < width and header_follows))
            ):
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
        named = all(map(looks_like_label, side))
        alike = rest == side or (_counts_up(rest) and _counts_up(side))
        if corner == "":
            is_header = "" not in rest and (named or alike or any(map(looks_like_label, rest)))
        else:
            is_header = looks_like_label(corner) and (alike or "\\" in str(corner))

        if is_header:
            self.above, self.body = [*self.above, self.body[0]], self.body[1:]
        elif not self.above or len(_filled(self.above[-1][1])) < len(rest):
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
        if all(map(looks_like_label, side)):
            return True
        if not self.above:
            return False
        line, header = self.above[-1]
        corner, names = self.cell(self.above[-1], self.used[0]), _filled(header)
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
        names, placed = _filled(header), [self.cell(self.above[-1], i) for i in self.used]
        for index, cell in enumerate(header):
            if (
                self.separator != SPACES
                and len(names) > 1
                and cell != ""
                and not looks_like_label(cell)
                and not is_payoff(cell)
                and not re.search(r"\d", str(cell))
            ):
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
        if len(_filled(header[self.used[0] :])) > len(placed):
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
            line, cells = self.below[0]
            first = _filled(cells)[0]
            wordy = looks_like_label(first) and (
                len(_filled(cells)) == 1 or self.separator == SPACES
            )
            if not _NOTE.match(str(first)) and (
                not wordy
                or ((labels or len(self.used) == 1) and len(" ".join(map(str, cells)).split()) < 3)
            ):
                raise self.error(
                    line,
                    f"{first!r} has no payoffs. Add them; or, if it is a note, leave an empty "
                    f"{self.unit} above it.",
                )

    def _payoffs(self) -> list[list[Payoff]]:
        table = [[self.cell(row, i) for i in self.used] for row in self.body]
        lengths = [
            max((i + 1 for i, cell in enumerate(row) if cell != ""), default=0) for row in table
        ]
        usual = max(lengths, key=lambda length: (lengths.count(length), -lengths.index(length)))
        for (line, _), row, length in zip(self.body, table, lengths, strict=True):
            if not any(map(is_payoff, row)) and all(map(looks_like_label, _filled(row))):
                raise self.error(
                    line,
                    "it has no payoffs. Keep one table, with no text between its rows; for two "
                    "players' payoffs write pairs: (3, 0).",
                )
            if length != usual and all(map(is_payoff, _filled(row))):
                hint = (
                    " Put numbers with a decimal comma in quotes."
                    if self.separator == "," and length > usual
                    else ""
                )
                other = self.body[lengths.index(usual)][0]
                raise self.error(
                    line,
                    f"it has {length} payoffs, but {self.unit} {other} has {usual}. Give every "
                    f"row as many.{hint}",
                )
        mark, unclear = decimal_mark((cell for row in table for cell in row), self.separator)
        found = [[payoff(cell, mark) or () for cell in row] for row in table]
        sizes = [len(cell) for row in found for cell in row]
        size = max((1, 2), key=sizes.count)
        for (line, _), row, parsed in sorted(
            zip(self.body, table, found, strict=True), key=lambda r: len(_filled(r[1])) <= usual
        ):
            for column, cell, value in zip(self.used, row, parsed, strict=True):
                if cell == unclear or (len(value) != size and (not value or 0 not in sizes)):
                    raise self.error(line, _complaint(cell, value, cell == unclear), column)
        return found


def _complaint(cell: Cell, value: Payoff, unclear: bool) -> str:
    shown = repr(cell if len(str(cell)) < 60 else f"{str(cell)[:60]}...")
    if unclear:
        return (
            f"{shown} is ambiguous: it could be one number, in more than one way, or a pair. "
            "Write decimals as 1.5 or 1.2340, thousands as 1234, and pairs as (3, 3)."
        )
    if cell == "":
        return "the cell is empty. Write 0 if that is the payoff."
    if value:
        return (
            f"{shown} mixes single payoffs with pairs. Use one or the other, and one decimal mark."
        )
    if is_payoff(cell):
        return (
            f"{shown} has another decimal mark than the other cells. Use the same one throughout."
        )
    return f"{shown} is not a finite number. Write one such as -2, 0.5 or 1/3, or a pair: (3, 0)."

"""Telling one matrix from two: the row player's, then the column player's below or beside it."""

import dataclasses
import itertools
import re

from .cells import COMMA, filled, payoff, text_of
from .delimited import Row
from .grid import Table, find_table
from .options import Reading, settle

Size = tuple[int, int]
_SIZE = re.compile(r"([2-9]|[1-9]\d{1,3})(?:[ ,]+([2-9]|[1-9]\d{1,3}))?")


def find_matrices(rows: list[Row], reading: Reading) -> tuple[list[Table], Size | None]:
    """One table or two, and the size if a line above them states it."""
    table, size = _below_a_size(rows, reading) or (find_table(rows, reading), None)
    tables = [table] if reading.options.two_matrices is False else _halves(table, size, reading)
    for line in table.captions:
        if not tables[0].lines[-1] < line < tables[-1].lines[0]:
            raise reading.error(
                line,
                "it has no payoffs. Keep one table with no text between its rows, or two with the "
                "same shape and labels.",
            )
    return tables, size


def _below_a_size(rows: list[Row], reading: Reading) -> tuple[Table, Size] | None:
    """The table below a line that states the game's size, and that size; or None.

    The first line that has only numbers is a size if it fits, and is no row of the table.
    """
    rows = [row for row in rows if filled(row[1])]
    rows = list(itertools.dropwhile(lambda row: not _has_only_numbers(row), rows))
    if len(rows) < 3 or reading.options.header is False:
        return None
    (line, cells), (next_line, next_cells), options = rows[0], rows[1], reading.options
    stated = _SIZE.fullmatch(" ".join(map(text_of, filled(cells))))
    if not stated or (cells[0] == "" and next_cells[0] != ""):
        return None
    height, width = int(stated[1]), int(stated[2] or stated[1])
    trial = Reading(dataclasses.replace(options, header=None), reading.delimiter)
    try:
        table = find_table(rows[1:], trial)
    except ValueError:
        return None
    fits = table.shape in ((height, width), (2 * height, width), (height, 2 * width))
    unlike = len(filled(cells)) != len(filled(next_cells)) or not _has_only_numbers(rows[1])
    set_apart = unlike or next_line - line > rows[2][0] - next_line
    if fits and (
        set_apart or _count_blocks(table.lines) == 2 or options.header or options.two_matrices
    ):
        reading.doubts += trial.doubts
        return table, (height, width)
    if not options.header and (fits or (set_apart and table.shape[1] == width)):
        problem = "this row was read as payoffs, but could be the game's size."
        reading.doubt(line, f"{problem} {settle('header')}")
    return None


def _has_only_numbers(row: Row) -> bool:
    return all(re.fullmatch(r"[-+.\d ]+", text_of(cell)) for cell in filled(row[1]))


def _count_blocks(places: list[int]) -> int:
    """Into how many equal blocks the widest gaps cut these rows or columns, or else 1."""
    gaps = [after - before for before, after in itertools.pairwise(places)]
    widest = max(gaps, default=0)
    cuts = [index for index, gap in enumerate(gaps, 1) if gap == widest]
    equal = len(cuts) < len(gaps) and [*cuts, len(places)] == list(
        range(cuts[0], len(places) + 1, cuts[0])
    )
    return len(cuts) + 1 if equal else 1


def _count_matrices(places: list[int], labels: list[str]) -> int:
    """How many matrices lie along one side. Labels show it by repeating, and otherwise gaps do."""
    names = [name for name in labels if name]
    moves = len(set(names))
    if moves > 1 and len(names) > moves and names == names[:moves] * (len(names) // moves):
        return len(names) // moves
    return _count_blocks(places) if 2 * moves <= len(places) else 1


def _halves(table: Table, size: Size | None, reading: Reading) -> list[Table]:
    """Split the table into a matrix for each player, or leave it whole if it seems to be one."""
    (height, width), told = table.shape, reading.options.two_matrices
    down = _count_matrices(table.lines, table.row_labels)
    across = _count_matrices(table.columns, table.column_labels)
    if size:
        down, across = height // size[0], width // size[1]
    elif told and down * across != 2:
        down = 2 if height % 2 == 0 and (width % 2 or height == 2 * width) else 1
        across = 2 if width % 2 == 0 and (height % 2 or width == 2 * height) else 1
    if told and down * across != 2:
        raise ValueError(
            f"its {height}x{width} payoffs do not fall into two matrices. Give both the same "
            "shape and labels, with an empty row or column between them."
        )
    pairs = len(payoff(table.rows[0][0], COMMA) or ()) == 2
    if down * across != 2 or (pairs and not told):
        _doubt_blocks(table, down * across, pairs, reading)
        return [table]
    rows, columns = height // down, width // across
    first = table.part(slice(rows), slice(columns))
    second = table.part(slice(-rows, None), slice(-columns, None))
    # It takes two signs to be sure. Side by side under a size, the numbers could still be pairs.
    gap = _count_blocks(table.lines if down == 2 else table.columns) == 2
    named = table.row_labels or table.column_labels
    if not (told or (size and down == 2) or (gap and (size or named))):
        problem = "a second matrix seems to start here, and was read as the column player's."
        reading.doubt(second.lines[0], f"{problem} {settle('two_matrices')}", second.columns[0])
    return [first, second]


def _doubt_blocks(table: Table, blocks: int, pairs: bool, reading: Reading) -> None:
    """Note a doubt if blocks were read as one matrix: more than two, or two of one row each."""
    first, last = table.lines[0], table.lines[-1]
    labelled = len(set(table.row_labels)) > 1 or (table.column_labels and not table.row_labels)
    if blocks > 1:
        reading.doubt(
            first,
            f"the payoffs fall into {blocks} blocks, which were read as one matrix. If they are "
            "one, pass two_matrices=False (--no-two-matrices); if not, keep one for each player.",
        )
    elif len(table.rows) == 2 and last > first + 1 and not (labelled or pairs):
        problem = "this was read as a second move, but could be the column player's matrix."
        reading.doubt(last, f"{problem} {settle('two_matrices')}")

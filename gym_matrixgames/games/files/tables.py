"""From rows of cells, of a text file or a workbook, to a game."""

import numpy as np

from gym_matrixgames.support.limits import MOST_CELL_LINES, MOST_MOVES
from gym_matrixgames.support.types import Floats

from ..matrix import Game, check_size
from .cell_lines import WIDEST, game_from_cell_lines
from .cells import filled, is_payoff
from .delimited import COMMENT, SAMPLE_CELLS, SAMPLE_LINES, Row, clipped, split_rows, written_lines
from .grid import Table, find_table
from .labels_and_totals import could_be_labels, summary_rows
from .options import Reading, settle
from .payoffs import read_payoffs
from .spreadsheet import FARTHEST
from .two_matrices import find_matrices


def game_from_rows(rows: list[Row], name: str, reading: Reading, text: str = "") -> Game:
    """The game in rows of cells: one matrix, two matrices, or a line for each cell.

    `text` is what the rows were split from, with its comments.
    """
    if game := game_from_cell_lines(rows, name, reading):
        return game
    if len(rows) > FARTHEST and (height := sum(bool(filled(row)) for _, row in rows)) > FARTHEST:
        check_size(height, max(len(filled(row)) for _, row in rows))
    tables, size = find_matrices(rows, reading)
    table = tables[0]
    check_size(*table.shape)
    payoffs = read_payoffs(tables, reading, sized=bool(size))
    _doubt_comments(text, table, reading)
    if not size:
        _doubt_labels(payoffs[..., 0], table, reading)
    labels = []
    for axis, names in enumerate([table.row_labels, table.column_labels]):
        if len(set(names)) > 1 and names[::2] == names[1::2]:
            problem = f"{names[0]!r} labels two moves. If they are the two players' payoffs"
            reading.doubt(table.lines[0], f"{problem}, put both in one cell: (3, 0).")
        summaries = _summaries(payoffs, axis, table, reading)
        labels.append([name for i, name in enumerate(names) if i not in summaries] or None)
        payoffs = np.delete(payoffs, summaries, axis)
    if reading.options.summaries and payoffs.shape[:2] == table.shape:
        problem = "no summary was found, so every row and column is a move. Delete any that is not."
        reading.doubt(table.lines[0], problem)
    matrices = np.moveaxis(payoffs, 2, 0)
    return Game(*matrices, name=name, row_labels=labels[0], column_labels=labels[1])


def _doubt_labels(payoffs: Floats, table: Table, reading: Reading) -> None:
    no_header = reading.options.header is None and not table.column_labels
    if no_header and could_be_labels(payoffs, table.row_labels, across=True):
        problem = "this row was read as payoffs, but could name the columns."
        reading.doubt(table.lines[0], f"{problem} {settle('header')}")
    no_labels = reading.options.labels is None and not table.row_labels
    if no_labels and could_be_labels(payoffs.T, table.column_labels, across=False):
        problem = "this column was read as payoffs, but could name the rows."
        reading.doubt(table.lines[0], f"{problem} {settle('labels')}", table.columns[0])


def _summaries(payoffs: Floats, axis: int, table: Table, reading: Reading) -> list[int]:
    """The rows (axis 0) or columns to leave out. None is left out unless the user says so."""
    told = reading.options.summaries
    names = table.column_labels if axis else table.row_labels
    found, sure = summary_rows(np.swapaxes(payoffs, 0, axis), names)
    if found and told is None:
        line = table.lines[0 if axis else found[0]]
        column = table.columns[found[0]] if axis else None
        what = repr(names[found[0]]) if names else "this"
        problem = f"{what} looks like a summary of the other {'columns' if axis else 'rows'}"
        if sure:
            raise reading.error(line, f"{problem}. {settle('summaries')}", column)
        reading.doubt(line, f"{problem}, but was read as a move. {settle('summaries')}", column)
    return found if told else []


def _doubt_comments(text: str, table: Table, reading: Reading) -> None:
    """Note a doubt for each comment that ends in a full row of payoffs.

    It may be a move whose label starts with #.
    """
    if reading.options.comments is not None or not table.row_labels:
        return
    width = len(table.columns)
    for comment in COMMENT.finditer(text):
        cells = filled(split_rows(comment[0].replace('"', ""), reading.delimiter, False)[0][1])
        if len(cells) > width and all(map(is_payoff, cells[-width:])):
            problem = "this was skipped as a comment, but could be a move."
            line = text.count("\n", 0, comment.start()) + 1
            reading.doubt(line, f"{problem} {settle('comments', if_so=False)}")


def refuse_too_large(text: str, reading: Reading) -> None:
    """Raise if a long text's table has too many moves.

    It is measured by its first and last lines, since splitting them all is slow.
    """
    if len(text) < 200_000:
        return
    lines, delimiter = written_lines(text), reading.delimiter
    edges = lines[:SAMPLE_LINES] + lines[SAMPLE_LINES:][-SAMPLE_LINES:]
    try:
        rows = split_rows("\n".join(map(clipped, edges)), delimiter)
        if (
            len(lines) <= MOST_CELL_LINES + SAMPLE_LINES
            and 2 < max(len(r) for _, r in rows) <= WIDEST
        ):
            return  # It may have a line for each cell.
        corner = [(line, cells[:SAMPLE_CELLS]) for line, cells in rows]
        table = find_table(corner, Reading(reading.options, delimiter))
        _, last_row = split_rows(edges[table.lines[-1] - 1], delimiter)[0]
    except ValueError:
        return  # The full reading will say what is wrong.
    unread = len(lines) - len(edges) if table.lines[0] <= SAMPLE_LINES < table.lines[-1] else 0
    height, width = len(table.lines) + unread, len(filled(last_row[table.columns[0] :]))
    if max(height, width) > 2 * MOST_MOVES + SAMPLE_LINES:
        check_size(height, width)
    if max(height, width) > MOST_MOVES and not reading.options.two_matrices:
        raise ValueError(
            f"the table is {height:,}x{width:,}, but a player may have at most {MOST_MOVES:,} "
            "moves. If it holds a matrix for each player, pass two_matrices=True (--two-matrices)."
        )

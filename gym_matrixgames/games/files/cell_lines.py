"""A game with one line for each cell: the row's move, the column's move, and the payoffs.

GAMUT writes such a line as `[row column] : [ payoff payoff ]`, and counts from 1.
"""

import itertools
import re
import unicodedata

import numpy as np

from gym_matrixgames.support.limits import MOST_CELL_LINES

from ..matrix import Game, check_size, from_cells
from .cells import COMMA, POINT, filled, is_payoff, looks_like_label, number, payoff, text_of
from .delimited import SPACES, Row
from .grid import Table, counts_up
from .options import Reading, settle
from .payoffs import read_payoffs

Cells = list[tuple[str, str]]
WIDEST = 5
"""An index, two moves and two payoffs."""
_ROW, _COLUMN = re.compile("row", re.I), re.compile("col(umn)?", re.I)


def game_from_cell_lines(rows: list[Row], name: str, reading: Reading) -> Game | None:
    """The game in rows that have a line for each cell, or None if they are a table of payoffs."""
    told = reading.options.cell_lines
    if told is False or (told is None and reading.options.two_matrices):
        return None
    headings, body, in_one_cell = _body(rows, reading)
    if not body:
        if told:
            raise ValueError(
                "it has no line for each cell. Give each line a row's move, a column's move, and "
                "one or two payoffs."
            )
        return None
    cells = [(_move(row[0]), _move(row[1])) for _, row in body]
    moves = [_in_order(side) for side in zip(*cells, strict=True)]
    if set(moves[0]) == set(moves[1]):
        moves[1] = moves[0]
    told = told or (any(map(_ROW.fullmatch, headings)) and any(map(_COLUMN.fullmatch, headings)))
    if not told and not _seem_cells(cells, moves, headings, in_one_cell, body[0][0], reading):
        return None
    if len(headings) >= len(body[0][1]):
        _check_order(headings[-len(body[0][1]) :])

    check_size(*map(len, moves))
    places: dict[tuple[str, ...], int] = {}
    for index, cell in enumerate(cells):
        if "" in cell:
            raise reading.error(body[index][0], "a move is missing. Write it, or delete the line.")
        if places.setdefault(cell, index) != index:
            raise reading.error(body[index][0], f"the cell {cell} is listed twice. Keep one.")
    for wanted in itertools.product(*moves):
        if wanted not in places:
            raise ValueError(
                f"the cell {wanted} is missing. List every cell, and spell each move in one way."
            )
    width = max(len(row) for _, row in body)
    written = [(row + [""] * width)[2:width] for _, row in body]
    table = Table(written, [line for line, _ in body], list(range(2, width)), [], [])
    payoffs = read_payoffs([table], reading, sized=False, pairs_fit=width == 3).reshape(
        len(cells), -1
    )
    if payoffs.shape[1] > 2:
        raise ValueError("a line has more than two payoffs. Only two players' games can be read.")
    order = [[places[row, column] for column in moves[1]] for row in moves[0]]
    matrices = np.moveaxis(payoffs[order], 2, 0)
    return Game(*matrices, name=name, row_labels=moves[0], column_labels=moves[1])


def _body(rows: list[Row], reading: Reading) -> tuple[list[str], list[Row], bool]:
    """The headings, the lines of three or four cells, and whether both moves shared a cell."""
    rows = [(line, cells) for line, cells in rows if filled(cells)]
    if (
        not rows
        or len(rows) > MOST_CELL_LINES + 100
        or len(filled(rows[len(rows) // 2][1])) > WIDEST
    ):
        return [], [], False
    data = [i for i, (_, row) in enumerate(rows) if len(filled(row)) > 1 and _has_payoff(row[1:])]
    if not data:
        return [], [], False
    # A first or last line whose payoff has gone wrong still names a move, and is no heading.
    words = {named for i in data for named in enumerate(rows[i][1]) if _is_word(named[1])}
    data += [i for i, (_, row) in enumerate(rows) if words.intersection(enumerate(row))]
    data.sort()
    header = rows[data[0] - 1][1] if data[0] else []
    body = rows[data[0] : data[-1] + 1]
    used = sorted({i for _, row in body for i, cell in enumerate(row) if cell != ""})
    body = [(line, [row[i] if i < len(row) else "" for i in used]) for line, row in body]
    index = [row[0] for _, row in body]
    if len(used) > 3 and len(index) > 3 and len(set(index)) == len(index) and counts_up(index):
        body = [(line, row[1:]) for line, row in body]  # The line numbers of pandas or R.
    in_one_cell = reading.delimiter == SPACES and all(
        len(str(row[0]).split()) == 2 for _, row in body
    )
    if in_one_cell:
        body = [(line, [*str(row[0]).split(), *row[1:]]) for line, row in body]
    width = len(body[0][1])
    if width not in (3, 4) or any(row[0] == "" for _, row in body):
        return [], [], False
    headings = list(map(text_of, filled(header)))
    return (headings if len(headings) > 1 else []), body, in_one_cell


def _check_order(headings: list[str]) -> None:
    """Refuse headings which say that the columns are not in the order that they are read in."""
    first, second, paid, *_ = (set(re.findall(r"[^\W\d_]+|\d+", h.lower())) for h in headings)
    paid_to_second = paid & (second - first) and not paid & (first - second)
    sides = [bool(_ROW.fullmatch(h)) + 2 * bool(_COLUMN.fullmatch(h)) for h in headings]
    if paid_to_second or sides[:2] == [2, 1] or (sum(sides) == 3 and not all(sides[:2])):
        raise ValueError(
            f"the columns are {', '.join(headings)}. Put them in this order: the row player's "
            "move, the column player's move, the row player's payoff, the column player's payoff."
        )


def _move(cell: str | float) -> str:
    return unicodedata.normalize("NFC", text_of(cell))


def _is_word(cell: str | float) -> bool:
    return cell != "" and looks_like_label(cell)


def _has_payoff(cells: list[str | float]) -> bool:
    return any(map(is_payoff, cells))


def _in_order(names: tuple[str, ...]) -> list[str]:
    """The distinct moves: numbers sorted by size, and words in the order of first appearance."""
    moves = list(dict.fromkeys(names))
    if not all(map(is_payoff, moves)):
        return moves
    return sorted(moves, key=lambda move: payoff(move, COMMA) or payoff(move, POINT) or ())


def _seem_cells(
    cells: Cells,
    moves: list[list[str]],
    headings: list[str],
    in_one_cell: bool,
    line: int,
    reading: Reading,
) -> bool:
    """Whether the first two columns name the cells. Only two columns of words leave no doubt."""
    height, width = map(len, moves)
    # Payoff columns that are headed by the second column's moves are a matrix for each player.
    if min(height, width) < 2 or max(height, width) == len(cells) or headings[-width:] == moves[1]:
        return False
    if all(map(looks_like_label, moves[1])) and not in_one_cell:
        return True
    ranks = [{move: rank for rank, move in enumerate(side)} for side in moves]
    by_rows = [(ranks[0][row], ranks[1][column]) for row, column in cells]
    ordered = any(pairs == sorted(pairs) for pairs in (by_rows, [p[::-1] for p in by_rows]))
    whole = len(set(cells)) == len(cells) == height * width
    oblong = bool(headings) and len(headings) != len(cells)
    unlike_a_matrix = oblong or all(map(looks_like_label, moves[0]))
    nearly = ordered and unlike_a_matrix and len(set(cells)) >= 0.75 * height * width
    as_cells = whole and (ordered or bool(headings))
    if as_cells:
        problem = "each line was read as one cell, with its two moves first."
    else:
        problem = (
            "this was read as a matrix, but each line could be one cell, with its moves first."
        )
    if whole or nearly:
        reading.doubt(line, f"{problem} {settle('cell_lines')}")
    return as_cells


_GAMUT_CELL = re.compile(r"\s*\[([\d\s,]+)\]\s*:\s*\[([^\]]*)\]\s*")
_ACTIONS = re.compile(r"#\s*Actions:\s*\[?\s*(\d+)[\s,]+(\d+)")


def is_gamut(text: str) -> bool:
    return any(map(_GAMUT_CELL.fullmatch, text[:10_000].split("\n")))


def game_from_gamut(text: str, name: str) -> Game:
    cells = {}
    for line, written in enumerate(text.split("\n"), 1):
        if not written.strip() or written.lstrip().startswith("#"):
            continue
        found = _GAMUT_CELL.fullmatch(written.replace(", ", " "))
        moves = tuple(map(int, re.findall(r"\d+", found[1]))) if found else ()
        payoffs = [number(word, POINT) for word in found[2].split()] if found else []
        if len(moves) != 2 or 0 in moves or len(payoffs) != 2 or None in payoffs:
            raise ValueError(
                f"line {line}: expected two moves, counted from 1, and two payoffs, as in "
                "[1 2] : [ 0 5 ]. Only games of two players can be read."
            )
        if moves in cells:
            raise ValueError(f"line {line}: the cell {list(moves)} is listed twice. Keep one.")
        cells[moves] = payoffs
    # The stated size shows up a file that was cut off at the end of a row or column.
    stated = [tuple(map(int, size)) for size in _ACTIONS.findall(text)]
    height, width = map(max, zip(*cells, *stated, strict=True))
    check_size(height, width)
    rows, columns = range(1, height + 1), range(1, width + 1)
    for moves in itertools.product(rows, columns):
        if moves not in cells:
            raise ValueError(f"the cell {list(moves)} is missing. List every cell.")
    return from_cells(
        [[cells[row, column] for column in columns] for row in rows], False, name=name
    )

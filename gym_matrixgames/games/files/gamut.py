"""GAMUT's list of cells, one on each line: `[row column] : [ payoff payoff ]`, counted from 1."""

import itertools
import re

from ..arrays import from_cells
from ..matrix import Game, check_size
from .cells import POINT, number

_CELL = re.compile(r"\s*\[([\d\s,]+)\]\s*:\s*\[([^\]]*)\]\s*")
_ACTIONS = re.compile(r"#\s*Actions:\s*\[?\s*(\d+)[\s,]+(\d+)")


def is_cell_list(text: str) -> bool:
    return any(map(_CELL.fullmatch, text[:10_000].split("\n")))


def game_from_cell_list(text: str, name: str) -> Game:
    cells = {}
    for line, written in enumerate(text.split("\n"), 1):
        if not written.strip() or written.lstrip().startswith("#"):
            continue
        found = _CELL.fullmatch(written.replace(", ", " "))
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

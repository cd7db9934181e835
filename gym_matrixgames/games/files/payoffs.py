"""Reading the cells that are left once a table's titles and labels are gone."""

import re

import numpy as np

from gym_matrixgames.support.types import Floats

from .cells import COMMA, FRACTION, GROUPED, POINT, Cell, filled, is_payoff, payoff, tidy
from .grid import Table
from .options import Reading

_SETTLE = "Pass decimal=',' (--decimal ,) for decimals, or decimal='.' (--decimal .) for pairs."


def read_payoffs(
    tables: list[Table], reading: Reading, sized: bool, pairs_fit: bool = True
) -> Floats:
    """Payoffs indexed `[row, column, player]`, with one player if the game is zero-sum."""
    cells = [cell for table in tables for row in table.rows for cell in row]
    mark, unclear = reading.options.decimal, None
    bare = all(re.fullmatch(r"-?\d+,\d+", tidy(str(cell))) for cell in cells)
    # Tested first, because the pair 100,100 would pass for a number with its thousands marked.
    if bare and not all(GROUPED[POINT].fullmatch(tidy(str(cell))) for cell in cells):
        mark = mark or (
            _decimals_or_pairs(cells, tables[0], reading, sized) if pairs_fit else COMMA
        )
        if mark == POINT:
            for row in (row for table in tables for row in table.rows):
                row[:] = [f"({tidy(str(cell))})" for cell in row]
    elif mark is None:
        mark, unclear = (POINT, cells[0]) if bare else _decimal_mark(cells, reading.delimiter)
    found = np.concatenate([_read_table(t, mark, unclear, reading) for t in tables], axis=2)
    if found.shape[2] > 2:
        raise ValueError("the cells are pairs already. Leave out two_matrices (--two-matrices).")
    return found


def _read_table(table: Table, mark: str, unclear: Cell | None, reading: Reading) -> Floats:
    """Read every cell as one number, or every cell as two. Raise at a cell that does not fit."""
    _check_lengths(table, reading)
    found = [[payoff(cell, mark) or () for cell in cells] for cells in table.rows]
    sizes = [len(value) for values in found for value in values]
    size, all_readable = max((1, 2), key=sizes.count), 0 not in sizes
    for row, values in enumerate(found):
        for column, value in enumerate(values):
            cell = table.rows[row][column]
            if cell == unclear or not value or (all_readable and len(value) != size):
                problem = _complaint(cell, bool(value), cell == unclear)
                if not any(is_payoff(cells[column]) for cells in table.rows):
                    problem += " If the whole column is text, put labels first, and delete notes."
                elif row == column == 0 and not (is_payoff(cell) or table.column_labels):
                    problem += " Keep a title in one cell. For a header of numbers, pass "
                    problem += "header=True (--header)."
                raise reading.error(table.lines[row], problem, table.columns[column])
    return np.array(found)


def _check_lengths(table: Table, reading: Reading) -> None:
    lengths = [max((i + 1 for i, c in enumerate(row) if c != ""), default=0) for row in table.rows]
    usual = max(lengths, key=lengths.count)
    for line, cells, length in zip(table.lines, table.rows, lengths, strict=True):
        if length > usual or (length < usual and all(map(is_payoff, filled(cells)))):
            problem = f"it has {length} payoffs, where other rows have {usual}. Give each as many."
            if reading.delimiter == "," and length > usual:
                problem += " Put numbers with a decimal comma in quotes."
            raise reading.error(line, problem)


def _decimal_mark(cells: list[Cell], delimiter: str) -> tuple[str, Cell | None]:
    """The mark that makes sense of all the cells, and a cell that is ambiguous, if there is one."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    # Nobody writes a fraction as 3/3 or 5/1, but some write every pair that way.
    fractions = [found for text in texts if "/" in text and (found := FRACTION.fullmatch(text))]
    if len(fractions) == len(cells) and len({found[4] for found in fractions}) > 1:
        return POINT, next((found[0] for found in fractions if found[4] in ("1", found[3])), None)
    if not any(COMMA in text or "，" in text for text in texts) and delimiter != ";":
        return POINT, None
    readings = {mark: [payoff(cell, mark) for cell in cells] for mark in (POINT, COMMA)}

    def faults(mark: str) -> int:
        sizes = [len(found or ()) for found in readings[mark]]
        return len(sizes) - max(sizes.count(1), sizes.count(2))

    if faults(POINT) or faults(COMMA):
        return min((POINT, COMMA), key=faults), None
    if len(readings[POINT][0] or ()) == 2 and _commas_seem(cells, delimiter) != "pairs":
        return COMMA, None
    pairs = zip(cells, *readings.values(), strict=True)
    return POINT, next((cell for cell, one, other in pairs if one != other), None)


def _decimals_or_pairs(cells: list[Cell], table: Table, reading: Reading, sized: bool) -> str:
    """The decimal mark of a table in which every cell looks like `3,5`."""
    line, column, seem = table.lines[0], table.columns[0], _commas_seem(cells, reading.delimiter)
    if seem == "pairs" and not sized:
        raise reading.error(line, f"{cells[0]!r} is ambiguous. {_SETTLE}", column)
    if seem != "decimals":
        read, other = ("pair", "decimal") if seem == "pairs" else ("decimal", "pair")
        problem = f"{cells[0]!r} was read as a {read}, but every cell could be a {other}."
        reading.doubt(line, f"{problem} {_SETTLE}", column)
    return POINT if seem == "pairs" else COMMA


def _commas_seem(cells: list[Cell], delimiter: str) -> str:
    """What cells such as `3,5` look like: "decimals", "pairs" or "either"."""
    wholes, _, parts = zip(*(tidy(str(cell)).partition(COMMA) for cell in cells), strict=True)
    # Nobody writes a pair as 1,05 or -0,5, or gives one player nothing but zeros.
    padded = any(re.fullmatch(r"0\d+", part) for part in parts)
    if padded or "-0" in wholes or {"0"} in (set(parts), set(wholes)):
        return "decimals"
    # Spreadsheets with decimal commas separate with these two, and drop a final zero unless every
    # cell has as many digits.
    widths = set(map(len, parts))
    final_zero = "0" in parts or (len(widths) > 1 and any(part.endswith("0") for part in parts))
    if delimiter not in (";", "\t") or final_zero:
        return "pairs"
    # Textbook pairs are symmetric, have a constant sum, one digit, or round numbers.
    sums = {sum(payoff(f"({tidy(str(cell))})", POINT) or ()) for cell in cells}
    one_digit = widths == {1} and len(set(parts)) > 1
    round_numbers = all(text.endswith("0") for text in wholes + parts)
    if sorted(wholes) == sorted(parts) or len(sums) == 1 or one_digit or round_numbers:
        return "pairs"
    longer = min(widths) > max(len(whole.lstrip("-")) for whole in wholes)
    return "decimals" if longer or set(parts) <= {"5", "25", "50", "75"} else "either"


def _complaint(cell: Cell, readable: bool, unclear: bool) -> str:
    shown = repr(cell if len(str(cell)) < 60 else f"{str(cell)[:60]}...")
    if unclear:
        return (
            f"{shown} is ambiguous: it could be one number, in more than one way, or a pair. "
            "Name the decimal sign with decimal= (--decimal), or write pairs as (3, 3)."
        )
    if cell == "":
        return "the cell is empty. Write 0 if that is the payoff."
    if readable or is_payoff(cell):
        return f"{shown} is unlike the other cells. Use one decimal mark, and all pairs or none."
    return f"{shown} is not a finite number. Write one such as -2, 0.5 or 1/3, or a pair: (3, 0)."

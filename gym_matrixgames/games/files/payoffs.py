"""Reading the cells that are left once a table's titles and labels are gone."""

from collections.abc import Callable

from .cells import Cell, Payoff, decimal_mark, filled, is_payoff, looks_like_label, payoff
from .delimited import Row

Complain = Callable[[int, str, int | None], ValueError]
"""Makes an error from a line's number, the problem, and the place among the row's cells."""


def read_payoffs(rows: list[Row], separator: str, complain: Complain) -> list[list[Payoff]]:
    """Every cell as one number, or every cell as two."""
    usual = _usual_length(rows, separator, complain)
    mark, unclear = decimal_mark((cell for _, cells in rows for cell in cells), separator)
    found = [[payoff(cell, mark) or () for cell in cells] for _, cells in rows]
    sizes = [len(value) for values in found for value in values]
    size, all_readable = max((1, 2), key=sizes.count), 0 not in sizes
    # A row that is too long leaves empty cells in all the others, so it is looked at first.
    for index in sorted(range(len(rows)), key=lambda i: len(filled(rows[i][1])) <= usual):
        line, cells = rows[index]
        for place, (cell, value) in enumerate(zip(cells, found[index], strict=True)):
            if cell == unclear or not value or (all_readable and len(value) != size):
                problem = _complaint(cell, value, cell == unclear)
                if all(other[place] != "" and looks_like_label(other[place]) for _, other in rows):
                    problem += " The whole column is text: put labels first, and delete notes."
                elif index == place == 0 and cell != "" and looks_like_label(cell):
                    problem += " If this is a title, keep it in one cell."
                raise complain(line, problem, place)
    return found


def _usual_length(rows: list[Row], separator: str, complain: Complain) -> int:
    lengths = [max((i + 1 for i, c in enumerate(cells) if c != ""), default=0) for _, cells in rows]
    usual = max(lengths, key=lengths.count)
    for (line, cells), length in zip(rows, lengths, strict=True):
        if all(map(looks_like_label, filled(cells))):
            problem = (
                "it has no payoffs. Keep one table, with no text between its rows; for two "
                "players' payoffs write pairs: (3, 0)."
            )
            raise complain(line, problem, None)
        if length != usual and all(map(is_payoff, filled(cells))):
            problem = f"it has {length} payoffs, where other rows have {usual}. Give each as many."
            if separator == "," and length > usual:
                problem += " Put numbers with a decimal comma in quotes."
            raise complain(line, problem, None)
    return usual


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

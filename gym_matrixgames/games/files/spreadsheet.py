"""The cells of an .xlsx workbook."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

from gym_matrixgames.support.limits import LARGEST_FILE_BYTES, MOST_CELL_LINES, MOST_MOVES

from .cell_lines import WIDEST
from .cells import Cell, is_payoff, text_of
from .delimited import Row
from .options import Reading, ReadOptions

# A sheet's XML is several times the size of the same numbers as CSV.
LARGEST_UNPACKED = 3 * LARGEST_FILE_BYTES
FARTHEST = 2 * MOST_MOVES + 100
_CALCULATE = "Open the workbook in a spreadsheet program, recalculate it, and save it."


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def text_sheets(content: bytes) -> dict[str, list[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet, however many they are."""
    values, written = _sheets(content, True, list), _sheets(content, False, list)
    for title, rows in values.items():
        _check_formulas(rows, written[title], _awaits_calculation(content), Reading(ReadOptions()))
    return {
        title: [(line, list(map(_text, row))) for line, row in enumerate(rows, 1)]
        for title, rows in values.items()
    }


def _text(value: object) -> str:
    return (
        "" if value is None else text_of(value if isinstance(value, float) else str(value).strip())
    )


def sheet_rows(content: bytes, reading: Reading) -> list[Row]:
    """The rows of the one visible sheet that has numbers in it."""
    values, written = _sheets(content, True, _game_rows), _sheets(content, False, _game_rows)
    sheets = {
        title: [(line, list(map(_cell, row))) for line, row in enumerate(rows, 1)]
        for title, rows in values.items()
    }
    games = [
        title for title, rows in sheets.items() if any(is_payoff(c) for _, row in rows for c in row)
    ]
    if len(games) > 1:
        raise ValueError(f"the sheets {games} all hold numbers. Keep one, or save it as CSV.")
    for title in games or sheets:
        _check_formulas(values[title], written[title], _awaits_calculation(content), reading)
    return sheets[games[0]] if games else []


def _awaits_calculation(content: bytes) -> bool:
    """Whether the workbook asks to be recalculated when it is opened.

    This is read from the XML, because openpyxl reports the request where a workbook makes none.
    """
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = (archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml"))
    return any(re.search(rb"fullCalcOnLoad=.(1|true)", part) for part in parts)


def _check_formulas(values: list[Any], written: list[Any], stale: bool, reading: Reading) -> None:
    """Refuse or doubt formulas whose stored result is empty, or may never have been calculated.

    Libraries that write workbooks calculate nothing. They store no result, or store 0.
    """
    formulas = [
        (line, column, value, formula)
        for line, rows in enumerate(zip(values, written, strict=False), 1)
        for column, (value, formula) in enumerate(zip(*rows, strict=False))
        if value != formula
    ]
    empty = [found for found in formulas if found[2] in (None, "")]
    zeros = [found for found in formulas if stale and found[2] == 0]
    for line, column, value, formula in empty:
        if value is None and '""' not in str(formula):
            raise reading.error(line, f"the formula has no stored result. {_CALCULATE}", column)
    if zeros:
        line, column = zeros[0][:2]
        problem = f"the formula's stored result, 0, may never have been calculated. {_CALCULATE}"
        if len(zeros) + len(empty) == len(formulas):
            raise reading.error(line, problem, column)
        reading.doubt(line, problem, column)
    if empty:
        line, column = empty[0][:2]
        problem = "the formula gives nothing, so it was skipped. Give it a payoff, or delete it."
        reading.doubt(line, problem, column)


def _sheets(
    content: bytes, computed: bool, kept: Callable[[Iterator[Any]], list[Any]]
) -> dict[str, list[Any]]:
    import openpyxl

    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if size > LARGEST_UNPACKED:
            raise OverflowError(f"it unpacks to more than {LARGEST_UNPACKED // 10**6} MB")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # Some programs record them wrongly.
            return {sheet.title: kept(sheet.iter_rows(values_only=True)) for sheet in visible}
    except OverflowError as error:
        raise ValueError(f"{error}, which is over the limit.") from None
    except Exception as error:  # A damaged workbook can raise almost anything.
        raise ValueError(
            f"it is not a readable .xlsx workbook ({error}). Save it as .xlsx or CSV."
        ) from None


def _game_rows(sheet: Iterator[Any]) -> list[Any]:
    rows = []
    for line, row in enumerate(sheet, 1):
        # Only a game with a line for each cell is taller than it could be wide.
        width = FARTHEST if line <= FARTHEST else WIDEST if line <= MOST_CELL_LINES + 100 else 0
        if any(value is not None for value in row[width:]):
            raise OverflowError(f"a player would have more than {MOST_MOVES:,} moves")
        if width:
            rows.append(row[:width])
    return rows


def _cell(value: Any) -> Cell:
    if isinstance(value, datetime.date):
        # It may be a title. Among payoffs, this text becomes the error's explanation.
        return f"a date, {value:%Y-%m-%d}: was a fraction meant? Type =1/2"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return "" if value is None else str(value).strip()

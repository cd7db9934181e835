"""The cells of an .xlsx workbook."""

import datetime
import io
import warnings
import zipfile
from typing import Any

from gym_matrixgames.support.limits import LARGEST_FILE_BYTES, MOST_MOVES

from .cells import Cell, is_payoff
from .delimited import Row

# A sheet's XML is several times the size of the same numbers as CSV.
LARGEST_UNPACKED = 3 * LARGEST_FILE_BYTES
FARTHEST = MOST_MOVES + 100


def sheet_rows(content: bytes) -> list[Row]:
    """The rows of the one visible sheet that has numbers in it."""
    values, formulas = _sheets(content, True), _sheets(content, False)
    sheets = {}
    for title, rows in values.items():
        sheets[title] = [
            (
                line,
                [
                    _cell(value, formula, line, column)
                    for column, (value, formula) in enumerate(zip(row, written, strict=False), 1)
                ],
            )
            for line, (row, written) in enumerate(zip(rows, formulas[title], strict=False), 1)
        ]
    games = [
        title for title, rows in sheets.items() if any(is_payoff(c) for _, row in rows for c in row)
    ]
    if len(games) > 1:
        raise ValueError(f"the sheets {games} all hold numbers. Keep one, or save it as CSV.")
    return sheets[games[0]] if games else []


def _sheets(content: bytes, computed: bool) -> dict[str, list[Any]]:
    import openpyxl

    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if size > LARGEST_UNPACKED:
            raise OverflowError(f"it unpacks to more than {LARGEST_UNPACKED // 10**6} MB")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
            return {
                sheet.title: _rows(sheet)
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            }
    except OverflowError as error:
        raise ValueError(f"{error}, which is over the limit.") from None
    except Exception as error:  # A damaged workbook can raise almost anything.
        raise ValueError(
            f"it is not a readable .xlsx workbook ({error}). Save it as .xlsx or CSV."
        ) from None


def _rows(sheet: Any) -> list[Any]:
    sheet.reset_dimensions()  # Some programs record them wrongly.
    rows = []
    for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if any(value is not None for value in row[0 if line > FARTHEST else FARTHEST :]):
            raise OverflowError(f"a player would have more than {MOST_MOVES:,} moves")
        if line <= FARTHEST:
            rows.append(row[:FARTHEST])
    return rows


def _cell(value: Any, formula: Any, line: int, column: int) -> Cell:
    if value is None and formula is not None and '""' not in str(formula):
        raise ValueError(
            f"row {line}, column {column}: the formula has no stored result. "
            "Open the workbook in a spreadsheet program, and save it."
        )
    if isinstance(value, datetime.date):
        # It may be a title. Among payoffs, this text becomes the error's explanation.
        return f"a date, {value:%Y-%m-%d}: was a fraction meant? Type =1/2"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return "" if value is None else str(value).strip()

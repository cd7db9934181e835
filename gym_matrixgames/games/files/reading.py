"""Reading a game from a file, with the reader that its format needs."""

import warnings
from pathlib import Path

from gym_matrixgames.support.files import decode, read_bytes

from ..matrix import Game
from .cell_lines import game_from_gamut, is_gamut
from .delimited import choose_delimiter, split_rows
from .json_games import game_from_json
from .nfg import game_from_nfg
from .options import Reading, ReadOptions
from .spreadsheet import is_workbook, sheet_rows
from .tables import game_from_rows, refuse_too_large


def read_game(path: Path, options: ReadOptions) -> Game:
    """Read a game, and put the file's name in front of every error and warning."""
    content, reading = read_bytes(path), Reading(options)
    try:
        game = _game_in(content, path, reading)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    for doubt in reading.doubts:
        warnings.warn(f"{path}: {doubt}", stacklevel=3)
    return game


def _game_in(content: bytes, path: Path, reading: Reading) -> Game:
    """Choose the reader by the content, since a file's ending is often wrong."""
    if is_workbook(content):
        return game_from_rows(sheet_rows(content, reading), path.stem, reading)
    text, options = decode(content), reading.options
    start = text.lstrip()[:20]
    if path.suffix.lower() == ".nfg" or start.split()[:2] == ["NFG", "1"]:
        return game_from_nfg(text, path.stem)
    if path.suffix.lower() == ".json" or "".join(start.split()).startswith(("[[", '{"')):
        if options.cell_lines:
            raise ValueError("JSON cannot have a line for each cell. Save the lines as CSV.")
        return game_from_json(text, path.stem, options.two_matrices)
    if is_gamut(text):
        return game_from_gamut(text, path.stem)
    reading.delimiter = options.delimiter or choose_delimiter(text)
    refuse_too_large(text, reading)
    rows = split_rows(text, reading.delimiter, comments=options.comments is not False)
    return game_from_rows(rows, path.stem, reading, text)

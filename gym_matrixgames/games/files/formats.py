"""From a file to a game, in whichever format it is."""

import warnings
from pathlib import Path

from ..matrix import Game
from .delimited import choose_delimiter, split_rows
from .gamut import game_from_cell_list, is_cell_list
from .json_games import game_from_json
from .nfg import game_from_nfg
from .options import Reading, ReadOptions
from .spreadsheet import is_workbook, sheet_rows
from .tables import game_from_rows, refuse_too_large
from .text import decode, read_bytes


def read_game(path: Path, options: ReadOptions) -> Game:
    """Every error and every doubt leaves through here, with the file's name."""
    content, reading = read_bytes(path), Reading(options)
    try:
        game = _game_in(content, path, reading)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    for doubt in reading.doubts:
        warnings.warn(f"{path}: {doubt}", stacklevel=3)
    return game


def _game_in(content: bytes, path: Path, reading: Reading) -> Game:
    """The content decides the format, since a file's ending is often wrong."""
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
    if is_cell_list(text):
        return game_from_cell_list(text, path.stem)
    reading.delimiter = options.delimiter or choose_delimiter(text)
    refuse_too_large(text, reading)
    rows = split_rows(text, reading.delimiter, comments=options.comments is not False)
    return game_from_rows(rows, path.stem, reading, text)

"""Game files. A reader gives the game that was meant, or an error; it never guesses."""

import json
import os
from pathlib import Path

from gym_matrixgames.support.writing import write_atomically

from ..loading import GameLike, load_game
from ..matrix import Game
from .delimited import split_rows
from .grid import game_from_rows
from .json_games import game_as_json, game_from_json
from .nfg import game_as_nfg, game_from_nfg
from .spreadsheet import sheet_rows
from .text import decode, read_bytes


def read_game(path: Path) -> Game:
    """The content decides the format, since a file's ending is often wrong."""
    content = read_bytes(path)
    try:
        if content.startswith(b"PK\x03\x04"):
            return game_from_rows(sheet_rows(content), path.stem, "", "row")
        text = decode(content)
        start = text.lstrip()[:20]
        if path.suffix.lower() == ".nfg" or start.split()[:2] == ["NFG", "1"]:
            return game_from_nfg(text, path.stem)
        if path.suffix.lower() == ".json" or "".join(start.split()).startswith(("[[", '{"')):
            return game_from_json(text, path.stem)
        separator, rows = split_rows(text)
        return game_from_rows(rows, path.stem, separator, "line")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def save_game(game: GameLike, path: str | os.PathLike[str]) -> None:
    """Write a game as Gambit's `.nfg` or as `.json`. Reading it back gives the same payoffs."""
    game, path = load_game(game), Path(path)
    if path.suffix.lower() not in (".nfg", ".json"):
        raise ValueError(f"Cannot tell which format {path} should have. End it in .nfg or .json.")
    as_nfg = path.suffix.lower() == ".nfg"
    write_atomically(path, game_as_nfg(game) if as_nfg else json.dumps(game_as_json(game)) + "\n")

"""Loading a game from any form that it can be given in, and saving one."""

from __future__ import annotations

import functools
import json
import os
import re
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from gym_matrixgames.support import specs
from gym_matrixgames.support.files import write_atomically
from gym_matrixgames.support.limits import LONGEST_MATCH
from gym_matrixgames_agents import checks

from .catalogue import CATALOGUE
from .files.options import ReadOptions
from .matrix import Game, from_cells
from .stones import StoneGame

GameLike = Game | str | os.PathLike[str] | ArrayLike


def load_game(
    game: GameLike,
    *,
    header: bool | None = None,
    labels: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    two_matrices: bool | None = None,
    summaries: bool | None = None,
    comments: bool | None = None,
    cell_lines: bool | None = None,
) -> Game:
    """Make a game from a name, a file or a table.

    A file that could mean something else gives a warning. The options settle such doubts about
    a text file or a workbook. An option that is left out is guessed from the file.

    Args:
        game: A name from `matrixgames list`, a path, a table of payoffs or of pairs, or two
            arrays `(A, B)`. A DataFrame keeps its labels. A `Game` is returned as it is.
        header: Whether the first row of numbers names the columns, or states the size.
        labels: Whether the first column names the rows.
        delimiter: The sign between cells.
        decimal: "," makes `3,5` a number, and "." makes it a pair.
        two_matrices: Whether there is a matrix for each player. It applies to lists too.
        summaries: Whether to leave out rows and columns of totals, means, minima or maxima.
        comments: Whether lines that start with # are skipped.
        cell_lines: Whether each line is one cell: two moves, and then one or two payoffs.

    Returns:
        The game.

    Raises:
        ValueError: The name is unknown, the file or table cannot be read as a game, or an option
            is wrong.

    Example:
        >>> import gym_matrixgames as mg
        >>> mg.load_game("rps")
        <Game 'rps', 3x3>
        >>> mg.load_game([[(3, 3), (0, 5)], [(5, 0), (1, 1)]]).zero_sum
        False
    """
    options = ReadOptions(
        header, labels, delimiter, decimal, two_matrices, summaries, comments, cell_lines
    )
    if isinstance(game, Game):
        return game
    if isinstance(game, str):
        name = game.partition("(")[0].strip()
        if name in CATALOGUE and not re.search(r"\.[a-zA-Z]+$", game):
            return _from_catalogue(game)
        if not os.path.exists(game) and not re.search(r"[./\\]", game):  # noqa: PTH110
            raise ValueError(
                f"There is no game or file called {game!r}. {checks.suggestion(name, CATALOGUE)}"
            )
    from .files.frames import game_from_frames, is_frame  # A game by name needs no reader.

    if isinstance(game, str | os.PathLike):
        from .files.reading import read_game

        return read_game(Path(game), options)
    if unused := set(options.given()) - {"two_matrices"}:
        raise ValueError(f"{min(unused)} applies only to files. Leave it out.")
    if is_frame(game):
        return game_from_frames(game)
    if isinstance(game, list | tuple) and len(game) == 2 and all(map(is_frame, game)):
        return game_from_frames(*game)
    return from_cells(game, two_matrices)


def save_game(game: GameLike, path: str | os.PathLike[str]) -> None:
    """Write a game to a file. Reading it back gives the same payoffs.

    Args:
        game: Anything that `load_game` takes.
        path: A name that ends in `.json`, or in `.nfg` for Gambit. An existing file is replaced.

    Raises:
        ValueError: The game cannot be loaded, or `path` has another ending.
        OSError: The file cannot be written.

    Example:
        >>> import gym_matrixgames as mg
        >>> mg.save_game([[2, -1], [0, 1]], "mine.nfg")
        >>> mg.load_game("mine.nfg").payoffs.tolist()
        [[2.0, -1.0], [0.0, 1.0]]
    """
    from .files.json_games import game_as_json
    from .files.nfg import game_as_nfg

    game, path = load_game(game), Path(path)
    if path.suffix.lower() not in (".nfg", ".json"):
        raise ValueError(f"Cannot tell which format {path} should have. End it in .nfg or .json.")
    as_nfg = path.suffix.lower() == ".nfg"
    write_atomically(path, game_as_nfg(game) if as_nfg else json.dumps(game_as_json(game)) + "\n")


@functools.lru_cache(maxsize=16)
def _from_catalogue(spec: str) -> Game:
    call = specs.parse(spec)
    arguments = specs.bind(call, CATALOGUE[call.name])
    return CATALOGUE[call.name](*arguments.args, **arguments.kwargs)


def load_either(spec: str, **options: Any) -> Game | StoneGame:
    """Load a matrix game or the stone game, for commands that take both.

    The stone game is `stones` or `stones(options)`.
    """
    if re.fullmatch(r"\s*stones\s*(\(.*)?", spec, re.DOTALL) and not re.search(
        r"\.[a-zA-Z]+$", spec
    ):
        arguments = specs.bind(specs.parse(spec), StoneGame)
        return StoneGame(*arguments.args, **arguments.kwargs)
    if spec.isidentifier() and not Path(spec).exists():
        checks.one_of("game", spec, [*CATALOGUE, "stones"])
    return load_game(spec, **options)


def sizes_for(game: Game | StoneGame, defaults: dict[str, int], **given: int | None) -> list[int]:
    """The length of a match or run, and how many. The other game's flags are refused."""
    kind, flags = "a matrix game", {"rounds": "games", "matches": "runs"}
    if isinstance(game, StoneGame):
        kind, flags = "the stone game", {theirs: ours for ours, theirs in flags.items()}
    sizes = []
    for right, wrong in flags.items():
        if given.get(wrong) is not None:
            raise ValueError(f"--{wrong} does not apply to {kind}. Use --{right}.")
        if right in defaults:
            size = defaults[right] if given[right] is None else given[right]
            sizes.append(checks.whole(f"--{right}", size, 1, LONGEST_MATCH))
    return sizes

"""One way in for every form that a game can be given in."""

import functools
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gym_matrixgames.support import specs
from gym_matrixgames_agents import checks

from .catalogue import CATALOGUE
from .matrix import Game
from .stones import StoneGame

GameLike = Game | str | os.PathLike[str] | ArrayLike


def load_game(game: GameLike) -> Game:
    """A game from a catalogue name, a file, or a table of payoffs or of payoff pairs."""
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
    if isinstance(game, str | os.PathLike):
        from .files import read_game

        return read_game(Path(game))
    return from_cells(game)


def from_cells(cells: Any, **description: Any) -> Game:
    """A game from rows whose cells are all numbers, or all pairs of both players' payoffs."""
    try:
        shape = np.shape(cells)
    except ValueError:
        shape = ()  # Ragged, which Game explains.
    if len(shape) == 3 and shape[2] == 2:
        pairs = np.asarray(cells)
        return Game(pairs[..., 0], pairs[..., 1], **description)
    return Game(cells, **description)


@functools.lru_cache(maxsize=16)
def _from_catalogue(spec: str) -> Game:
    call = specs.parse(spec)
    arguments = specs.bind(call, CATALOGUE[call.name])
    return CATALOGUE[call.name](*arguments.args, **arguments.kwargs)


def load_either(spec: str) -> Game | StoneGame:
    """For commands that take both games. The stone game is `stones` or `stones(options)`."""
    if re.fullmatch(r"\s*stones\s*(\(.*)?", spec, re.DOTALL) and not re.search(
        r"\.[a-zA-Z]+$", spec
    ):
        arguments = specs.bind(specs.parse(spec), StoneGame)
        return StoneGame(*arguments.args, **arguments.kwargs)
    if spec.isidentifier() and not Path(spec).exists():
        checks.one_of("game", spec, [*CATALOGUE, "stones"])
    return load_game(spec)

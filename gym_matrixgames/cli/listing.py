"""matrixgames list"""

import inspect
import re
from collections.abc import Callable
from typing import Any

from rich.padding import Padding
from rich.text import Text

from gym_matrixgames.display.terminal import make_console
from gym_matrixgames.games.catalogue import CATALOGUE
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.players.registry import factory_of, player_names
from gym_matrixgames.sb3.presets import ALGORITHMS
from gym_matrixgames.support import specs


def _group(factory: Callable[..., Any]) -> str:
    made = (
        " ".join(c.__name__ for c in factory.__mro__)
        if isinstance(factory, type)
        else str(factory.__annotations__.get("return"))
    )
    matrix, stones = (bool(re.search(rf"\b{kind}\b", made)) for kind in ("Player", "StonePlayer"))
    if matrix == stones:
        return "Players of either game"
    return "Matrix players" if matrix else "Stone players"


def _indented(text: Text | str, spaces: int) -> Padding:
    return Padding(text, (0, 0, 0, spaces), expand=False)


def list_command() -> None:
    """Show the games and players, with their options."""
    groups: dict[str, dict[str, Callable[..., Any]]] = {
        "Games": CATALOGUE | {"stones": StoneGame},
        "Matrix players": {},
        "Stone players": {},
    }
    for name in player_names():
        groups.setdefault(_group(factory_of(name)), {})[name] = factory_of(name)
    console = make_console()
    for title, entries in groups.items():
        console.print(Text(title, style="bold underline"))
        for name, factory in entries.items():
            console.print(_indented(Text(specs.usage(name, factory), style="bold"), 2))
            console.print(_indented((inspect.getdoc(factory) or "").partition("\n")[0], 6))
        console.print()
    console.print(f"The benchmark also trains: {', '.join(ALGORITHMS)}.")
    console.print("Your own player is module:Class or path/to/file.py:Class.")

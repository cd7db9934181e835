"""What a player is made of."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

import numpy as np

from gym_matrixgames_agents import MindReader
from gym_matrixgames_agents.player import AnyPlayer, BasePlayer, Player, Seat, StonePlayer, Stones


def players_in(value: object) -> list[BasePlayer]:
    """The players that a wrapper keeps in one attribute, alone or as a list."""
    if isinstance(value, BasePlayer):
        return [value]
    if isinstance(value, list | tuple) and all(isinstance(p, BasePlayer) for p in value):
        return list(value)
    return []


def all_players_in(player: BasePlayer) -> Iterator[BasePlayer]:
    """A player, and every player inside it at any depth."""
    yield player
    for value in vars(player).values():
        for inner in players_in(value):
            yield from all_players_in(inner)


def own_methods(player: BasePlayer) -> list[str]:
    """The methods that a player really has, beyond the empty ones that it inherits."""
    base = StonePlayer if isinstance(player, StonePlayer) else Player
    return [
        name
        for name in ("redraw", "observe", "plan", "finish", "abandon")
        if hasattr(base, name)
        and (getattr(type(player), name) is not getattr(base, name) or name in vars(player))
    ]


def opts_in(player: BasePlayer) -> bool:
    """Whether the player's own class, and not just a parent, asks to be compiled."""
    return bool(vars(type(player)).get("compiled") and player.compiled)


def can_compile(player: BasePlayer) -> bool:
    return all(map(opts_in, all_players_in(player)))


def is_built_in(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in ("gym_matrixgames", "gym_matrixgames_agents")


def try_reset(player: AnyPlayer, game: Seat | Stones) -> None:
    """Reset a player outside any match. One that does not fit the game raises ValueError."""
    player.reset(cast(Any, game), np.random.default_rng(0))


def refuse_mind_readers(players: Iterable[BasePlayer]) -> None:
    """For places where no strategy would be shown to them."""
    if any(isinstance(player, MindReader) for player in players):
        raise ValueError(
            "mind_reader must be shown the other side's strategy, and here there is none to show. "
            "Use it by itself, in simulate, match or tournament."
        )

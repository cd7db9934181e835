"""What a player is made of."""

from collections.abc import Iterable, Iterator

from gym_matrixgames_agents import MindReader, StonePopulation
from gym_matrixgames_agents.player import BasePlayer, Player, StonePlayer


def players_in(value: object) -> list[BasePlayer]:
    """The players that a wrapper keeps in one attribute, alone or as a list."""
    if isinstance(value, BasePlayer):
        return [value]
    if isinstance(value, list | tuple) and all(isinstance(p, BasePlayer) for p in value):
        return list(value)
    return []


def all_players_in(player: BasePlayer) -> Iterator[BasePlayer]:
    """A player, and every player inside it at any depth."""
    found = {id(player): player}  # An inner player may know its owner.
    waiting = [player]
    while waiting:
        yield (part := waiting.pop())
        inner = [each for value in vars(part).values() for each in players_in(value)]
        waiting += [each for each in reversed(inner) if id(each) not in found]
        found |= {id(each): each for each in inner}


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


def has_long_run_time(player: BasePlayer) -> bool:
    return any(part.long_run_time for part in all_players_in(player))


def is_built_in(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in ("gym_matrixgames", "gym_matrixgames_agents")


def users_parts(player: BasePlayer) -> list[BasePlayer]:
    """The player and those inside it, as far as a user wrote their classes."""
    return [part for part in all_players_in(player) if not is_built_in(type(part))]


def is_repeatable(player: BasePlayer) -> bool:
    return all(part.repeatable for part in all_players_in(player))


def refuse_mind_readers(players: Iterable[BasePlayer]) -> None:
    """Raise ValueError if any player is a `MindReader`.

    It is for places where no strategy would be shown to one.
    """
    if any(isinstance(player, MindReader) for player in players):
        raise ValueError(
            "mind_reader must be shown the other side's strategy, and here there is none to show. "
            "Use it by itself, in simulate, match or tournament."
        )


def keep_members(player: BasePlayer) -> None:
    """Make each stone population in a player keep one member from one reset to the next."""
    for part in all_players_in(player):
        if isinstance(part, StonePopulation):
            part.per_run = True

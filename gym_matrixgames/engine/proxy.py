"""How the engine calls a player that a user wrote. Built-in players are called directly."""

from typing import Any, TypeVar, cast

from numpy.random import Generator

from gym_matrixgames_agents.copying import rough_copy_of
from gym_matrixgames_agents.mixes import read_strategy
from gym_matrixgames_agents.player import AnyPlayer, Player, Seat, StonePlayer, Stones

from .global_generators import GlobalGenerators, may_draw
from .inspecting import can_compile, users_parts
from .rehearsal import Call
from .sharing import SharingWatch, shared_by
from .streams import SETUP, stream

Kind = TypeVar("Kind", bound=AnyPlayer)
MOST_CALLS_KEPT = 20_000


class Proxy:
    """Stands between the engine and a user's player.

    It gives the player global generators of its own, reads its strategy into a list of floats,
    and lets `watch` look for state that its matches share.
    """

    def __init__(self, player: AnyPlayer, watch: SharingWatch, draws: bool) -> None:
        self.player, self.watch = player, watch
        self.generators = GlobalGenerators() if draws else None
        self.calls: list[Call] = []
        self.strategy = read_strategy(vars(player).get("strategy"))

    def reset(self, game: Seat | Stones, rng: Generator) -> None:
        self.calls = []
        if self.generators:
            self.generators.seed(rng)
        self.call("reset", game, rng)

    def call(self, method: str, game: Seat | Stones, *arguments: Any) -> None:
        self.watch.before_call(self.player, self.calls)
        if self.generators:
            self.generators.call(self._call_and_read, method, game, arguments)
        else:
            self._call_and_read(method, game, arguments)
        if method != "reset" and len(self.calls) < MOST_CALLS_KEPT:
            self.calls.append((method, *arguments))
        self.watch.after_call(self.player, game, self.calls)

    def _call_and_read(self, method: str, game: Seat | Stones, arguments: tuple[Any, ...]) -> None:
        getattr(self.player, method)(game, *arguments)
        if method in ("reset", "plan") or isinstance(self, Player):
            self.strategy = read_strategy(getattr(self.player, "strategy", None))


class MatrixProxy(Proxy, Player):
    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.call("observe", game, mine, theirs)


class StoneProxy(Proxy, StonePlayer):
    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.call("plan", game, stones, turn)

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        self.call("observe", game, stones, action, mine)

    def finish(self, game: Stones, won: bool) -> None:
        self.call("finish", game, won)

    def abandon(self, game: Stones) -> None:
        self.call("abandon", game)


def with_proxies(*copies: Kind) -> list[Kind]:
    """Give each copy of one player a proxy, if there is a user's class in it."""
    if not users_parts(copies[0]):
        return list(copies)
    proxy = MatrixProxy if isinstance(copies[0], Player) else StoneProxy
    watch, draws = SharingWatch(), draws_from_globals(copies[0])
    return [cast(Kind, proxy(each, watch, draws)) for each in copies]


def draws_from_globals(player: AnyPlayer) -> bool:
    """Whether a user's code in the player may call `random` or `np.random`."""
    return bool(users_parts(player)) and may_draw(shared_by(player))


def behind_proxy(player: Kind) -> Kind:
    return cast(Kind, player.player) if isinstance(player, Proxy) else player


def try_reset(player: Kind, game: Seat | Stones) -> Kind:
    """Reset a player outside any match, and return it. One that does not fit raises ValueError.

    Of a user's plain class it is a copy, since `reset` may open what cannot be copied later.
    """
    tried = rough_copy_of(player) if users_parts(player) and not can_compile(player) else player
    with_proxies(tried)[0].reset(cast(Any, game), stream(0, 0, SETUP))
    return tried

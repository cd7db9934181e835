"""Lanes: copies of one player, each in a match of its own.

The loops in `matrix_loop` and `stone_loop` are written against the methods of `PlainLanes`.
`native.lanes` offers the same to compiled code, so one loop serves both.
"""

import copy
from collections.abc import Callable
from typing import Any, Generic, Protocol, cast

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gym_matrixgames.support.types import Floats, Ints, IntVector, Observations
from gym_matrixgames_agents.copying import copy_of, rough_copy_of
from gym_matrixgames_agents.player import AnyPlayer, BasePlayer, Seat, Stones

from . import streams
from .drawing import draw_move
from .proxy import Kind, Proxy, behind_proxy, with_proxies

Loop = Callable[..., int]


class NotCompiledWarning(UserWarning):
    """Something that was meant to be compiled runs as Python."""


class Lanes(Protocol):
    """What Python can do with lanes, whether they are plain or compiled."""

    count: int
    batch: "Batch | None"

    def run(self, loop: Loop, *arguments: object) -> int:
        """`loop(lanes, *arguments)`."""

    def play(self, loop: Loop, opponents: Any, *arguments: object) -> int:
        """`loop(lanes, opponents, *arguments)`, for opponents in the same kind of lanes."""

    def field(self, name: str) -> NDArray[Any]:
        """One attribute of the player, across the lanes."""

    def set_strategies(self, lanes: Ints, strategies: Floats) -> None:
        """Set the strategies of the stand-ins in these lanes, which are then no longer due."""

    def snapshot(self, lane: int) -> AnyPlayer:
        """A copy of the player as it is now."""


class BatchedPlayer(BasePlayer):
    """A player, such as a network, that is quicker when it decides for all lanes in one call."""

    long_run_time = True  # Its observation may hold forecasts, and that part of it compiles.

    policy_memory: NDArray[np.float32]
    """What the policy remembers, as one row, which `strategies` keeps up to date."""

    def stand_in(self) -> AnyPlayer:
        """A player that only keeps an `observation` and a `state`, and says when it is `due`."""
        raise NotImplementedError

    def strategies(
        self, observations: Observations, states: Ints, memory: NDArray[np.float32]
    ) -> Floats:
        raise NotImplementedError


class SequentialPlayer(BasePlayer):
    """A player whose copies share one process, so that it plays one match after another."""


class Batch:
    """Decides for the stand-ins of a `BatchedPlayer`."""

    def __init__(self, player: BatchedPlayer, count: int) -> None:
        self.player, self.memory = player, player.policy_memory.repeat(count, axis=0)

    def decide(self, lanes: Lanes) -> None:
        if (due := np.flatnonzero(lanes.field("due"))).size:
            observations, states = lanes.field("observation")[due], lanes.field("state")[due]
            memory = self.memory[due]
            lanes.set_strategies(due, self.player.strategies(observations, states, memory))
            self.memory[due] = memory


def _batch_for(player: BasePlayer, count: int) -> Batch | None:
    return Batch(player, count) if isinstance(player, BatchedPlayer) else None


def field_of(player: AnyPlayer, name: str) -> Any:
    """An attribute of a lane's player. The strategy is as a proxy has read it."""
    return getattr(player if name == "strategy" else behind_proxy(player), name)


def decide_batch(lanes: Lanes) -> None:
    """Bring every lane's strategy up to date. Any player but a stand-in does that by itself."""
    if lanes.batch:
        lanes.batch.decide(lanes)


class PlainLanes(Generic[Kind]):
    """Lanes that run as ordinary Python. Unless it is batched, the first holds `player` itself."""

    def __init__(
        self, player: Kind, game: Seat | Stones, role: int, count: int = 1, batch: bool = False
    ) -> None:
        self.game: Any = game
        self.count, self._role = count, role
        self.batch = _batch_for(player, count) if batch else None
        first: Any = self.batch.player.stand_in() if self.batch else player
        self._players = with_proxies(first, *(copy_of(first) for _ in range(count - 1)))
        self._matches = [(0, 0)] * count
        self._setup: dict[int, Generator] = {}
        self._moves: dict[int, Generator] = {}
        self._dealing: dict[int, Generator] = {}
        self.unmeasured: list[float] = []
        """Strategies, end to end, that wait for `matrix_loop.finish_measuring`."""

    def begin(self, lane: int, key: int, index: int) -> None:
        """Start match number `index` of the seed that gave `key`."""
        self._matches[lane] = int(key), int(index)
        self._moves[lane] = self._stream(lane, streams.MOVES)
        self._dealing.pop(lane, None)
        self._setup[lane] = self._stream(lane, streams.SETUP)
        self._players[lane].reset(self.game, self._setup[lane])

    def reseed(self, lane: int, key: int) -> None:
        """Give the rest of a match other draws, also where the player has kept its generator."""
        for purpose, kept in ((streams.SETUP, self._setup), (streams.MOVES, self._moves)):
            if lane in kept:
                kept[lane].bit_generator.state = streams.stream(key, 0, purpose).bit_generator.state
        if isinstance(player := self._players[lane], Proxy) and player.generators:
            player.generators.seed(streams.stream(key, 0, streams.SETUP))

    def _stream(self, lane: int, purpose: int) -> Generator:
        return streams.stream(*self._matches[lane], purpose + self._role)

    def player(self, lane: int) -> Kind:
        """What to call for this lane: a built-in player, or the proxy of a user's."""
        player: Kind = self._players[lane]
        return player

    def bare_player(self, lane: int) -> Kind:
        """The player itself, to look at."""
        return behind_proxy(self.player(lane))

    def moves(self, lane: int) -> Generator:
        """The stream that this player's moves are drawn from."""
        return self._moves[lane]

    def dealing(self, lane: int) -> Generator:
        """The stream that piles and first players are drawn from."""
        if lane not in self._dealing:
            self._dealing[lane] = self._stream(lane, streams.DEALING)
        return self._dealing[lane]

    def draw_all(self, moves: IntVector, lanes: int) -> None:
        """Draw each lane's next move in a matrix game, or BAD_STRATEGY."""
        for lane in range(lanes):
            moves[lane] = draw_move(
                self._players[lane], self.game.moves, self._moves[lane].random()
            )

    def observe_all(self, mine: IntVector, theirs: IntVector, lanes: int) -> None:
        for lane in range(lanes):
            self._players[lane].observe(self.game, mine[lane], theirs[lane])

    def run(self, loop: Loop, *arguments: object) -> int:
        return loop(self, *arguments)

    def play(self, loop: Loop, opponents: Lanes, *arguments: object) -> int:
        return loop(self, opponents, *arguments)

    def field(self, name: str) -> NDArray[Any]:
        return np.array([field_of(player, name) for player in self._players])

    def set_strategies(self, lanes: Ints, strategies: Floats) -> None:
        for lane, strategy in zip(lanes, strategies.tolist(), strict=True):
            self._players[lane].strategy, self._players[lane].due = strategy, False

    def snapshot(self, lane: int) -> Kind:
        now = rough_copy_of(self.bare_player(lane))
        if self.batch is None:
            return now
        player: Any = copy.copy(self.batch.player)
        vars(player).update(vars(now), policy_memory=self.batch.memory[[lane]])
        return cast(Kind, player)

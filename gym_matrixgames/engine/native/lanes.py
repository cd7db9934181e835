"""Lanes for compiled loops: of compiled players, of Python players, and of batched policies."""

import contextlib
import copy
import ctypes
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from .. import streams
from ..drawing import strategy_fault
from . import abi
from .games import PackedGame
from .jit import drawer
from .layout import Field, NotCompilable, blank
from .players import NotOptedIn, PlayerLayout, abilities_of, write_header

Entry = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * abi.ENTRY_ARGUMENTS)


class Recipe:
    """How to run one player from compiled code.

    A player with a `_batch()` method is replaced by the compiled `stand_in` of what that returns,
    whose `fill(lanes)` then sets the strategies of all lanes at once.
    """

    def __init__(
        self, player: Any, game: Any, role: int, insist: bool = False, batch: bool = True
    ) -> None:
        if vars(numba.config)["DISABLE_JIT"]:
            raise NotCompilable(
                "Vector envs and compiled runs need Numba. Unset NUMBA_DISABLE_JIT."
            )
        self.arguments = player, game, role, insist, batch
        self.original, self.game, self.role = player, game, role
        self.batched = batch and hasattr(player, "_batch")
        player.reset(game, np.random.default_rng(0))
        self.player = player._batch().stand_in if self.batched else copy.deepcopy(player)
        self.packed_game = PackedGame(game)
        self.strategy = Field(abi.STRATEGY, np.dtype(np.float64), (self.packed_game.moves,))
        self.layout = self._compile(insist)
        self.size = self.layout.size if self.layout else self.strategy.end
        self.template = blank(self.size)
        self.resets_in_python = self.layout is None or not self._redraws_alike(self.layout)
        self.calls_python = self.resets_in_python or self.batched

    def __reduce__(self) -> Any:
        return Recipe, self.arguments

    def _compile(self, insist: bool) -> PlayerLayout | None:
        self.player.reset(self.game, np.random.default_rng(0))
        if strategy_fault(getattr(self.player, "strategy", None), self.packed_game.moves):
            return None  # The Python path reports it.
        try:
            return PlayerLayout(self.player, self.packed_game)
        except NotOptedIn:
            return None
        except NotCompilable as error:
            if insist:
                raise
            warnings.warn(f"{error} It runs as plain Python instead.", stacklevel=5)
            return None

    def _redraws_alike(self, layout: PlayerLayout) -> bool:
        """Whether `redraw` on a copy of `template` makes the same draws and player as `reset`."""
        layout.write(self.player, self.template)
        for index in range(2):
            rng = streams.stream(0, index, streams.SETUP)
            words = np.array(rng.bit_generator.state["state"]["state"], dtype=np.uint64)
            expected, redrawn = blank(self.size), self.template.copy()
            self.player.reset(self.game, rng)
            try:
                layout.write(self.player, expected)
            except NotCompilable:
                return False
            if layout.abilities & abi.REDRAW:
                addresses = (m.ctypes.data for m in (redrawn, self.packed_game.memory, words))
                Entry(layout.entry)(abi.REDRAW, *addresses, 0, 0)
                layout.link(self.player, redrawn)
            same_draws = np.array_equal(words, rng.bit_generator.state["state"]["state"])
            if not (same_draws and np.array_equal(expected, redrawn)):
                return False
        return True


class NativeLanes:
    """`count` copies of a player in memory that compiled loops can reach through `view`."""

    def __init__(self, recipe: Recipe, count: int) -> None:
        self.recipe, self.count, self.batched = recipe, count, recipe.batched
        self.memory = blank(count, recipe.size)
        self.streams = blank(count, abi.STREAMS_A_LANE * abi.STREAM_BYTES)
        self.batch = recipe.original._batch() if recipe.batched else None
        self.objects = [copy.deepcopy(recipe.player) for _ in range(1 if recipe.layout else count)]
        self._connect()

    def _connect(self) -> None:
        recipe, layout = self.recipe, self.recipe.layout
        self.error: BaseException | None = None
        self._callback = Entry(self._call_python)
        callback = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self._template = recipe.template.copy()
        self._strategies = recipe.strategy.within(self.memory)
        self._done = self.memory[:, abi.DONE : abi.STRATEGY].view(np.int64)[:, 0]
        if layout is None:
            for memory in (self._template, self.memory):
                write_header(memory, callback, sum(abilities_of(recipe.player).values()))
        else:
            layout.link(recipe.player, self.memory)
        redraw = layout.entry if layout and layout.abilities & abi.REDRAW else 0
        self.view = abi.LaneView(
            memory=self.memory.ctypes.data,
            stride=recipe.size,
            template=self._template.ctypes.data,
            starter=callback if recipe.resets_in_python else redraw,
            drawer=0 if recipe.packed_game.is_stones else drawer(recipe.packed_game.moves).address,
            game=recipe.packed_game.memory.ctypes.data,
            streams=self.streams.ctypes.data,
            size=recipe.packed_game.moves,
            role=recipe.role,
        )

    def __getstate__(self) -> dict[str, Any]:
        kept = "recipe", "count", "batched", "memory", "streams", "batch", "objects"
        return {name: getattr(self, name) for name in kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, memory=state["memory"].copy(), streams=state["streams"].copy())
        self._connect()

    def field(self, name: str) -> NDArray[Any]:
        """One attribute of a compiled player, across the lanes."""
        assert self.recipe.layout is not None
        return self.recipe.layout.fields[name].within(self.memory)

    def strategy(self, lane: int) -> list[float]:
        self.prepare()
        return list(self._strategies[lane].tolist())

    def prepare(self) -> None:
        if self.batch is not None:
            self.batch.fill(self)

    def snapshot(self, lane: int) -> Any:
        if self.batched:
            return copy.deepcopy(self.recipe.original)
        if self.recipe.layout is None:
            return copy.deepcopy(self.objects[lane])
        player = copy.deepcopy(self.objects[0])
        self.recipe.layout.read(self.memory[lane], player)
        return player

    def _call_python(self, method: int, state: int, _: int, a: int, b: int, c: int) -> None:
        try:
            lane = (state - self.view.memory) // self.recipe.size
            if method == abi.OBSERVE and c and not self.recipe.packed_game.is_stones:
                mine, theirs = ((ctypes.c_int64 * c).from_address(moves) for moves in (a, b))
                for each in range(c):
                    self._serve(method, each, mine[each], theirs[each], 0)
            else:
                self._serve(method, lane, a, b, c)
            self._done[lane] = 1
        except BaseException as error:
            self.error = error

    def _serve(self, method: int, lane: int, a: int, b: int, c: int) -> None:
        recipe = self.recipe
        player, game = self.objects[0 if recipe.layout else lane], recipe.game
        if method == abi.REDRAW:
            player.reset(game, streams.stream(b, c, streams.SETUP + recipe.role))
        elif method == abi.PLAN:
            player.plan(game, a, b)
        elif method == abi.FINISH:
            player.finish(game, bool(a))
        elif recipe.packed_game.is_stones:
            player.observe(game, a, b, bool(c))
        else:
            player.observe(game, a, b)
        if recipe.layout:
            recipe.layout.write(player, self.memory[lane])
        else:
            self._publish(player, lane)

    def _publish(self, player: Any, lane: int) -> None:
        try:
            if len(player.strategy) != self.view.size or isinstance(player.strategy[0], str):
                raise ValueError
            self._strategies[lane] = player.strategy
        except (AttributeError, TypeError, ValueError, LookupError):
            self._strategies[lane] = np.nan  # The loop reports it, with the round.


@contextlib.contextmanager
def explaining_failure(
    sides: list[NativeLanes], replay: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Turn a failure inside a compiled loop back into the exception that caused it."""
    try:
        yield
    except abi.PlayerError:
        pass
    else:
        return
    for side in sides:
        if side.error is not None:
            error, side.error = side.error, None
            raise error
    replay()
    suspects = [
        type(s.recipe.player).__name__ for s in sides if s.recipe.layout and s.recipe.layout.entry
    ]
    if not suspects:
        raise KeyboardInterrupt  # Nothing else stops a callback before its `try`.
    raise RuntimeError(
        f"{' or '.join(suspects)} failed while running compiled, as an index out of range or a "
        "division by zero would. Run check_player on it, or pass compiled=False."
    )

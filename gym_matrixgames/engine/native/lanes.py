"""Lanes for compiled loops: of compiled players, of Python players, and of batched policies."""

import ctypes
import warnings
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.support.limits import check_fits
from gym_matrixgames.support.types import Floats, Ints
from gym_matrixgames_agents.copying import copy_of, rough_copy_of
from gym_matrixgames_agents.player import AnyPlayer, Seat, Stones

from .. import streams
from ..lanes import Batch, Loop, NotCompiledWarning, field_of
from ..proxy import behind_proxy, with_proxies
from . import abi
from .checks import guards
from .jit import kernel, move_sampler
from .layout import NotCompilable, blank
from .plans import LanePlan
from .players import method_flags_of, write_header


class NativeLanes:
    """`count` copies of a player in memory that compiled loops can reach through `view`."""

    def __init__(self, plan: LanePlan, count: int) -> None:
        check_fits(count * plan.size, f"{count:,} copies of the player", "Ask for fewer.")
        self.plan, self.count = plan, count
        self.memory = blank(count, plan.size)
        self.streams = blank(count, abi.LANE_STREAM_BYTES)
        self.matches = np.zeros((count, 2), dtype=np.int64)
        self.batch = Batch(plan.batched, count) if plan.batched else None
        model = plan.player if plan.layout else plan.original
        copies = (copy_of(model) for _ in range(1 if plan.layout else count))
        self.objects: list[Any] = with_proxies(*copies)
        self._connect()

    def _connect(self) -> None:
        """Work out the addresses, which hold for this object and this process only."""
        plan, layout, game = self.plan, self.plan.layout, self.plan.packed_game
        self.error: BaseException | None = None
        self._callback = abi.Entry(self._call_python)
        callback = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self._strategies = plan.strategy.within(self.memory)
        self._done = self.memory[:, abi.DONE : abi.ARGUMENTS].view(np.int64)[:, 0]
        self._arguments = self.memory[:, abi.ARGUMENTS : abi.STRATEGY].view(np.int64)
        self._template = plan.template if layout else blank(self.memory.shape[1])
        if layout is None:
            for memory in (self._template, self.memory):
                write_header(memory, callback, method_flags_of(self.objects[0]))
        else:
            layout.link(plan.player, self.memory)
        redraw = layout.entry if layout and layout.method_flags & abi.REDRAW else 0
        self.view = abi.LaneView(
            memory=self.memory.ctypes.data,
            stride=self.memory.shape[1],
            template=self._template.ctypes.data,
            starter=callback if plan.resets_in_python else redraw,
            start_method=abi.RESET if plan.resets_in_python else abi.REDRAW,
            sampler=0 if game.is_stones else move_sampler(game.moves).address,
            game=game.memory.ctypes.data,
            streams=self.streams.ctypes.data,
            matches=self.matches.ctypes.data,
            size=game.moves,
            role=plan.role,
        )

    def __getstate__(self) -> dict[str, Any]:
        kept = "count", "memory", "streams", "matches", "batch", "objects"
        plan = self.plan
        state = {name: getattr(self, name) for name in kept}
        state["plan"] = plan.original, plan.game, plan.role, bool(plan.batched)
        return state | {"compiled": plan.layout is not None, "resets": plan.resets_in_python}

    def __setstate__(self, state: dict[str, Any]) -> None:
        plan = LanePlan(*state["plan"])
        if not state.pop("compiled"):
            plan.run_as_python()
        plan.resets_in_python = state.pop("resets")
        arrays = {name: state[name].copy() for name in ("memory", "streams", "matches")}
        vars(self).update(state, plan=plan, **arrays)
        self._connect()

    def run(self, loop: Loop, *arguments: object) -> int:
        """`loop(lanes, *arguments)`. If a user's class cannot go on compiled, it does as Python."""
        if not self.plan.guarded:
            return call_compiled(loop, [self], *arguments)
        if not (refusal := self.plan.changed_constant()):
            state = self.memory, self.streams, self.matches, *arguments
            saved = [
                (a, a.copy()) for a in state if isinstance(a, np.ndarray) and a.flags.writeable
            ]
            try:
                return call_compiled(loop, [self], *arguments)
            except NotCompilable as error:
                refusal = str(error)
            for array, before in saved:
                array[...] = before
        self.objects = with_proxies(*map(self.snapshot, range(self.count)))
        self.plan.run_as_python(refusal)
        self._connect()
        warnings.warn(self.plan.warning, NotCompiledWarning, stacklevel=2)
        return call_compiled(loop, [self], *arguments)

    def play(self, loop: Loop, opponents: "NativeLanes", *arguments: object) -> int:
        return call_compiled(loop, [self, opponents], *arguments)

    def field(self, name: str) -> NDArray[Any]:
        if self.plan.layout is None:
            return np.array([field_of(player, name) for player in self.objects])
        return self.plan.layout.fields[name].within(self.memory)

    def set_strategies(self, lanes: Ints, strategies: Floats) -> None:
        self._strategies[lanes], self.field("due")[lanes] = strategies, False

    def snapshot(self, lane: int) -> AnyPlayer:
        if self.plan.layout is None:
            return cast(AnyPlayer, rough_copy_of(behind_proxy(self.objects[lane])))
        # `reset` also sets the attributes that compiled code never sees.
        player = copy_of(self.plan.original)
        self._reset(with_proxies(player)[0], lane)
        self.plan.layout.read(self.memory[lane], player)
        if self.batch:
            vars(player)["policy_memory"] = self.batch.memory[[lane]]
        return player

    def _reset(self, player: Any, lane: int) -> None:
        key, index = self.matches[lane].tolist()
        player.reset(self.plan.game, streams.stream(key, index, streams.SETUP + self.plan.role))

    def _call_python(self, method: int, players: int, count: int, game: int) -> None:
        try:
            first = (players - self.view.memory) // self.view.stride
            for lane in range(first, first + count):
                self._serve(method, lane, *self._arguments[lane].tolist())
            self._done[first] = abi.RETURNED
        except BaseException as error:
            self.error = error

    def _serve(self, method: int, lane: int, first: int, second: int, third: int) -> None:
        layout, game = self.plan.layout, self.plan.game
        player = self.objects[0 if layout else lane]
        if method == abi.RESET:
            self._reset(player, lane)
        elif method == abi.PLAN:
            player.plan(game, first, second)
        elif method == abi.FINISH:
            player.finish(game, bool(first))
        elif method == abi.ABANDON:
            player.abandon(game)
        elif self.plan.packed_game.is_stones:
            player.observe(game, first, second, bool(third))
        else:
            player.observe(game, first, second)
        if layout:
            layout.write(behind_proxy(player), self.memory[lane])
        else:
            # The loop reports NaN as a bad strategy, with the round.
            fits = len(player.strategy) == self.view.size
            self._strategies[lane] = player.strategy if fits else np.nan


def long_lived_lanes(
    player: AnyPlayer, game: Seat | Stones, role: int, count: int, batch: bool
) -> NativeLanes:
    """Lanes for an env, between whose steps the user's program may change anything."""
    plan = LanePlan(player, game, role, batch)
    plan.resets_in_python |= bool(plan.guarded)  # `reset` may read a global.
    if plan.warning:
        warnings.warn(plan.warning, NotCompiledWarning, stacklevel=2)
    return NativeLanes(plan, count)


def call_compiled(loop: Loop, sides: list[NativeLanes], *arguments: object) -> int:
    """Run the compiled form of `loop` on these lanes, and return its result.

    Raises what a Python player raised, or NotCompilable if a compiled player stopped.
    """
    try:
        return int(kernel(loop)(*(side.view for side in sides), *arguments))
    except abi.PlayerError:
        filenames = {name for side in sides for name in side.plan.filenames}
        error: BaseException = NotCompilable(guards.last_stop(filenames))
    except abi.Interrupted:
        error = KeyboardInterrupt()
    for side in sides:
        if side.error is not None:
            error, side.error = side.error, None
    raise error

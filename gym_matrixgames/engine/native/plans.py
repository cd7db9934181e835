"""Deciding how compiled loops will run one player: compiled, or through a callback to Python."""

import contextlib
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from gym_matrixgames_agents.copying import copy_of
from gym_matrixgames_agents.player import AnyPlayer, Seat, Stones

from .. import streams
from ..drawing import strategy_fault
from ..lanes import BatchedPlayer, Loop
from ..proxy import Proxy, try_reset, with_proxies
from ..rehearsal import random_calls
from ..workers import Side
from . import abi
from .checks import guards
from .jit import is_loop_compiled
from .layout import Bytes, Field, NotCompilable, PackedGame, blank, refilled
from .players import NotOptedIn, PlayerLayout


class LanePlan:
    """How compiled loops will run one player: compiled, or through a callback to Python.

    If `layout` is None the player runs as Python, and `refusal` says why, if it opted in.

    With `batch`, a `BatchedPlayer` is replaced by its stand-in, which compiles.
    """

    def __init__(
        self, player: AnyPlayer, game: Seat | Stones, role: int, batch: bool = True
    ) -> None:
        self.original, self.game, self.role = player, game, role
        self.packed_game = PackedGame(game)
        self.strategy = Field(abi.STRATEGY, np.dtype(np.float64), (self.packed_game.moves,))
        self.run_as_python()
        self.batched = player if batch and isinstance(player, BatchedPlayer) else None
        self.player = self.batched.stand_in() if self.batched else copy_of(player)
        self.player = try_reset(self.player, game)
        # A bad strategy is left for the Python path to report.
        if not strategy_fault(getattr(self.player, "strategy", None), self.packed_game.moves):
            try:
                self._compile()
            except NotCompilable as error:
                self.run_as_python("" if isinstance(error, NotOptedIn) else str(error))

    def run_as_python(self, refusal: str = "") -> None:
        self.layout: PlayerLayout | None = None
        self.guarded: list[PlayerLayout] = []
        """The layouts of users' classes."""
        self.size, self.resets_in_python, self.batched = self.strategy.end, True, None
        self.refusal = refusal

    def _compile(self) -> None:
        self.layout = layout = PlayerLayout(self.player, self.packed_game)
        self.size, self.template = layout.size, blank(layout.size)
        layout.write(self.player, self.template)
        self.guarded = [
            each for each, _, _ in layout.walk(self.player, self.template) if each.guarded
        ]
        trial = Trial(self.player, layout, self.packed_game)
        if self.guarded:
            trial.check_reset()
            if not trial.check_play():
                raise NotCompilable(guards.last_stop(self.filenames))
        self.resets_in_python = not trial.redraws_as_it_resets(self.template)

    @property
    def filenames(self) -> set[str]:
        functions = (function for layout in self.guarded for function in layout.functions)
        return {function.__code__.co_filename for function in functions}

    def changed_constant(self) -> str:
        """A refusal, if something that is frozen into the code no longer has its value."""
        for layout in self.guarded:
            for name, read, value in layout.check.constants if layout.check else ():
                if read() is not value:
                    return f"{name} has changed since it was compiled. Keep what changes on self."
        return ""

    @property
    def warning(self) -> str:
        name = type(self.original).__name__
        return self.refusal and f"{name} runs as plain Python, which is slower. {self.refusal}"

    @property
    def calls_python(self) -> bool:
        return self.resets_in_python or bool(self.batched)


def is_in_cache(sides: Sequence[Side], loop: Loop | None) -> bool:
    """Whether the loop and these players could run compiled with no wait for the compiler."""
    for player, game in sides:
        if isinstance(player, BatchedPlayer):
            player = try_reset(player.stand_in(), game)
        with contextlib.suppress(NotCompilable):
            if not PlayerLayout(player, PackedGame(game)).is_in_cache():
                return False
    return loop is None or is_loop_compiled(loop)


MATCHES, CALLS = 2, 60
USERS_RESETS = 40
"""How many resets of a user's player are tried.

It is enough that a `reset` that tosses a coin will not give the same player each time.
"""


class Trial:
    """Tries a compiled player beside its plain self, before it is trusted with a match."""

    def __init__(self, player: Any, layout: PlayerLayout, game: PackedGame) -> None:
        self.player, self.layout, self.game = copy_of(player), layout, game
        (self.proxied,) = with_proxies(self.player)

    def _reset(self, index: int) -> tuple[Bytes, Any]:
        """The player at the start of a match, as memory, and the generator that it was given."""
        rng, memory = streams.stream(0, index, streams.SETUP), blank(self.layout.size)
        self.proxied.reset(self.game.game, rng)
        self.layout.write(self.player, memory)
        return memory, rng

    def _differences(self, memory: Bytes) -> list[str]:
        """The attributes in which the plain player and `memory` differ."""
        return [
            f"self.{name}"
            for layout, player, part in self.layout.walk(self.player, memory)
            for name, field in layout.fields.items()
            if not np.array_equal(getattr(player, name), field.within(part), equal_nan=True)
        ]

    def redraws_as_it_resets(self, template: Bytes) -> bool:
        """Whether `redraw` on a copy of `template` makes the same draws and player as `reset`."""
        for index in range(MATCHES if self.proxied is self.player else USERS_RESETS):
            redrawn, words = template.copy(), _state_of(streams.stream(0, index, streams.SETUP))
            _, rng = self._reset(index)
            returned = self.layout.call(redrawn, "redraw", words.ctypes.data)
            if not returned or self._differences(redrawn) or (words != _state_of(rng)).any():
                return False
            generators = self.proxied.generators if isinstance(self.proxied, Proxy) else None
            if generators and generators.were_used(rng):
                return False
        return True

    def check_reset(self) -> None:
        """Raise NotCompilable unless `reset` undoes whatever a match may change.

        Compiled matches share nothing, so they could not carry a change into the next match.
        """
        clean, _ = self._reset(0)
        perturbed = []
        for layout, player, _ in self.layout.walk(self.player, clean):
            for name in layout.check.written if layout.check else ():
                old = getattr(player, name)
                numbers = np.array(old)
                perturbed.append((old, numbers))
                other = ~numbers if numbers.dtype == np.bool_ else numbers + 1
                setattr(player, name, refilled(old, other))
        try:
            self._reset(0)
            remembered = self._differences(clean)
        except Exception:
            remembered = ["its state"]
        for old, numbers in perturbed:  # One of them may be a global.
            refilled(old, numbers)
        if remembered:
            raise NotCompilable(
                f"{remembered[0]} is carried from one match into the next. Set it anew in reset."
            )

    def check_play(self) -> bool:
        """Compare every attribute after each call. Return False if compiled code stopped."""
        for index in range(MATCHES):
            memory, rng = self._reset(index)
            for method, *arguments in itertools.islice(random_calls(self.game.game, rng), CALLS):
                if not self.layout.call(memory, method, *arguments):
                    return False
                try:
                    getattr(self.player, method)(self.game.game, *arguments)
                    different = self._differences(memory)
                except Exception as error:
                    raise NotCompilable(
                        f"In a trial, only plain Python raised {error!r}."
                    ) from None
                if different:
                    raise NotCompilable(f"In a trial, {different[0]} came out differently.")
        return True


def _state_of(rng: Any) -> Any:
    return np.array(rng.bit_generator.state["state"]["state"], dtype=np.uint64)

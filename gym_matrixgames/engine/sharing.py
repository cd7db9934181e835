"""Refusing a user's player whose matches affect each other through its class or a global.

Many players change such state to no effect, as a cache does. So a change to something that the
player also reads leads to a trial, in which it must play the same with and without a twin.
"""

import contextlib
import io
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.support.shared_state import SharedState
from gym_matrixgames_agents.copying import rough_copy_of
from gym_matrixgames_agents.mixes import read_strategy
from gym_matrixgames_agents.player import AnyPlayer, BasePlayer, Seat, Stones

from .clock import cpu_clock
from .global_generators import GlobalGenerators
from .inspecting import is_repeatable, users_parts
from .rehearsal import Call, random_calls
from .streams import SETUP, stream

TRIAL_LENGTHS = 10, 100, 1000
"""How many calls each trial makes. Short ones come first, so a slow player is refused soon."""
VALUES_FOR_A_CALL = 100
"""Larger state is compared less often, which keeps the cost of a call this small."""
Trial = Callable[[BasePlayer, Seat | Stones, SharedState, list[Call]], bool]


class SharingWatch:
    """Looks for changes to the state that the copies of one player share."""

    def __init__(self) -> None:
        self.state: SharedState | None = None
        self.lengths: tuple[int, ...] = TRIAL_LENGTHS
        self.tried: set[str] = set()
        self.own: set[str] = set()
        """What changed in the trials too, so that the player changed it, and not its user."""
        self.calls, self.next_comparison = 0, TRIAL_LENGTHS[-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return SharingWatch, ()  # Its record is of this process's classes.

    def before_call(self, player: AnyPlayer, calls: list[Call]) -> None:
        # A player that cannot repeat would fail any trial, so it may first load what it needs.
        if self.state is None and (len(calls) >= 2 or is_repeatable(player)):
            self.state = shared_by(player)

    def after_call(self, player: AnyPlayer, game: Seat | Stones, calls: list[Call]) -> None:
        """Raise ValueError if there is a change that matters. `calls` are those of this match."""
        if self.state is None:
            return
        self.calls += 1
        is_power_of_two = self.calls.bit_count() == 1
        if self.calls % (1 + self.state.size // VALUES_FOR_A_CALL) and not is_power_of_two:
            return
        changed = set(self.state.changed()) - self.state.never_read
        if changed and len(calls) > self.lengths[-1]:  # The match has outgrown the trial.
            self.lengths, self.tried = (4 * self.lengths[-1],), set()
        if not changed <= self.tried:
            self._refuse_if(self._twin_matters, player, game, calls)
            self.tried |= changed
        elif changed and changed <= self.own and self.calls >= self.next_comparison:
            # A count may matter only once it has grown beyond what the trial reached.
            self.next_comparison = self.calls * 5 // 4
            self._refuse_if(self._past_matters, player, game, calls)

    def _refuse_if(
        self, matters: Trial, player: AnyPlayer, game: Seat | Stones, calls: list[Call]
    ) -> None:
        """Run a trial, and leave no trace of it."""
        assert self.state is not None
        names = " and ".join(sorted(set(self.state.changed()) - self.state.never_read))
        now = shared_by(player)
        for part in users_parts(player):
            with cpu_clock.paused(), contextlib.redirect_stdout(io.StringIO()):
                refused = matters(part, game, self.state, calls)
            self.state.restore()  # Also before a refusal, or a second try could find no change.
            if refused:
                raise ValueError(
                    f"{type(part).__name__} changes {names}, which all its matches share, so its "
                    "scores would be wrong. Keep what changes on self, and set it anew in reset, "
                    "as in: self.seen = []"
                )
            now.restore()

    def _twin_matters(
        self, player: BasePlayer, game: Seat | Stones, start: SharedState, calls: list[Call]
    ) -> bool:
        for length in self.lengths:
            start.restore()
            alone = _play_alone(player, game, length)
            start.restore()
            if alone != _play_beside_twin(player, game, length, calls):
                return True
        self.own.update(start.changed())
        return False

    def _past_matters(
        self, player: BasePlayer, game: Seat | Stones, start: SharedState, calls: list[Call]
    ) -> bool:
        played_now = _play_alone(player, game, TRIAL_LENGTHS[1])
        start.restore()
        return played_now != _play_alone(player, game, TRIAL_LENGTHS[1])


def shared_by(player: AnyPlayer) -> SharedState:
    """A record of the class attributes, globals and closures that the player's copies share."""
    packages = {type(part).__module__.partition(".")[0] for part in users_parts(player)}
    return SharedState(player, packages)


def _play_alone(player: BasePlayer, game: Seat | Stones, length: int) -> list[str]:
    subject = _TrialPlayer(player, game)
    return [subject.reset(0), *map(subject.call, _trial_calls(game, 0, length))]


def _play_beside_twin(
    player: BasePlayer, game: Seat | Stones, length: int, real_calls: list[Call]
) -> list[str]:
    """The player's strategies in a trial match, while a twin of it plays other matches.

    The twin replays the calls that led to the change, before this match and during it.
    """
    subject, twin = _TrialPlayer(player, game), _TrialPlayer(player, game)
    twins_calls = [*real_calls, *_trial_calls(game, 1, length)]
    twin.reset(1)
    for call in twins_calls:
        twin.call(call)
    for match in range(min(length // 10, 100)):
        twin.reset(2 + match)

    strategies = [subject.reset(0)]
    twin.reset(1)
    twin.call(twins_calls[0])
    for n, call in enumerate(_trial_calls(game, 0, length), start=1):
        strategies.append(subject.call(call))
        if n == length // 2:
            twin.reset(2)
        twin.call(twins_calls[n % len(twins_calls)])
    return strategies


def _trial_calls(game: Seat | Stones, seed: int, length: int) -> Iterator[Call]:
    """Random calls. A matrix game's have long runs too, since many rules wait for one."""
    rng = np.random.default_rng(seed)
    calls = random_calls(game, rng)
    if not isinstance(game, StoneGame):
        calls = (call for call in calls for _ in range(20 if rng.random() < 0.05 else 1))
    return itertools.islice(calls, length)


class _TrialPlayer:
    """A copy of a player. Each call returns the strategy that follows, or the error, as text."""

    def __init__(self, player: BasePlayer, game: Seat | Stones) -> None:
        self.player, self.game = rough_copy_of(player), game
        self.generators = GlobalGenerators()

    def reset(self, match: int) -> str:
        self.generators.seed(rng := stream(0, match, SETUP))
        return self.call(("reset", rng))

    def call(self, call: tuple[Any, ...]) -> str:
        method, *arguments = call
        try:
            self.generators.call(getattr(self.player, method), self.game, *arguments)
            return str(read_strategy(self.player.strategy))
        except Exception as error:  # It may not expect these moves, or so many.
            return type(error).__name__

"""Many episodes at once, compiled. Both kinds of vector env are thin shells around this.

Each episode has a lane: a row of every array here, and a copy of the opponent.
"""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gym_matrixgames.engine.drawing import bad_strategy
from gym_matrixgames.engine.global_generators import generators_lent
from gym_matrixgames.engine.lanes import Loop, PlainLanes, decide_batch
from gym_matrixgames.engine.proxy import draws_from_globals
from gym_matrixgames.engine.running import open_lanes
from gym_matrixgames.engine.streams import OPPONENT, checked_seed, key_of
from gym_matrixgames.support.limits import check_fits
from gym_matrixgames.support.types import Floats, Ints, Mask, Observations
from gym_matrixgames_agents import checks

from .base import OpponentEnv
from .observations import (
    FAULTY,
    GAMES,
    MINE,
    OPEN,
    STATE_SIZE,
    THEIRS,
    TURNS,
    Layout,
    clear,
    joined_update,
)
from .opponents import ONLY_LANE, POPULATIONS

FINE = -1
"""What a loop returns, or else the lane whose opponent has a bad strategy."""
AS_MADE = "A native vector env keeps what it was made with. Use a population of opponents, or {}."


class Episodes:
    """`count` copies of a single env. With the same seed, a lane plays just as that env does."""

    def __init__(self, env: OpponentEnv[Any], count: int) -> None:
        self.count = count = checks.whole("The number of envs", count, 1)
        self.config, self.layout = env.game_config, env.game_config.layout
        self._dynamics = dynamics = env._dynamics()
        self.truncates = dynamics.in_rounds
        size = count * (12 * self.layout.size + 8 * (self.layout.memory_size + STATE_SIZE) + 200)
        check_fits(size, f"A vector of {count:,} envs", "Ask for fewer, or a shorter history.")
        # An opponent that moves in the middle of a step cannot wait for a batch.
        opponent, seen = env._opponent.snapshot(ONLY_LANE), self.config.opponent_game
        self.opponents = open_lanes(opponent, seen, OPPONENT, count, dynamics.in_rounds)
        self._draws_from_globals = draws_from_globals(opponent)
        self.states = np.zeros((count, STATE_SIZE), dtype=np.int64)
        self.memories = np.zeros((count, self.layout.memory_size))
        self.observations = np.zeros((count, self.layout.size), dtype=np.float32)
        self.first = self.config.observer().first
        self.ended = np.zeros(count, dtype=np.bool_)
        self.seeds = np.zeros((count, 2), dtype=np.int64)
        self.seeds[:, 0] = np.random.default_rng().integers(2**63, size=count)
        """Each lane's key, and the number of its next episode."""
        self.started = False
        self.members = np.zeros(count, np.int64) if isinstance(opponent, POPULATIONS) else None

    @functools.cached_property
    def _loops(self) -> "_Loops":
        dynamics, update = self._dynamics, joined_update(self.config.parts, self.layout.observed)
        return _loops_of(
            dynamics.start, dynamics.play, dynamics.next_game, update, not dynamics.in_rounds
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_loops"}

    def restart(self, chosen: Mask, seeds: Sequence[int | None] | None = None) -> None:
        """Start the chosen lanes' next episodes, or their first ones where they get a seed."""
        if not self.started and not chosen.all():
            raise ValueError("The first reset must reset every env. Leave out reset_mask.")
        if seeds is not None:
            for lane in np.flatnonzero(chosen).tolist():
                if seeds[lane] is not None:
                    self.seeds[lane] = key_of(checked_seed(seeds[lane])), 0
        self.started = True
        self._run(self._loops.restart, self.first, chosen, self.seeds)
        self.seeds[:, 1] += chosen
        self.ended[chosen] = False
        if self.members is not None:
            np.copyto(self.members, self.opponents.field("_chosen"), where=chosen)

    def step(self, actions: ArrayLike) -> Floats:
        """Step the lanes that have not `ended`, and return the rewards."""
        given = np.asarray(actions)
        if given.shape != (self.count,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"actions must be {self.count} whole numbers, one for each env, "
                f"not {given.dtype} values of shape {given.shape}."
            )
        moves = given.astype(np.int64)  # A copy, so compiled code always gets one kind of array.
        # Seen as unsigned, a negative action is huge, so one pass checks both ends.
        if moves.view(np.uint64).max() >= self.layout.moves:
            lane = int(moves.view(np.uint64).argmax())
            raise ValueError(
                f"action {given[lane]} for env {lane} is out of range. "
                f"Pass whole numbers from 0 to {self.layout.moves - 1}."
            )
        rewards = np.zeros(self.count)
        decide_batch(self.opponents)
        self._run(self._loops.step, self.ended, moves, rewards)
        return rewards

    def info(self) -> dict[str, Ints]:
        info = {name: self.states[:, place].copy() for name, place in self._dynamics.info.items()}
        if self.members is not None:
            info["member"] = self.members.copy()
        return info

    def opponent_strategy(self, lane: int) -> Floats:
        """The strategy from which a lane's opponent will draw its next move."""
        decide_batch(self.opponents)
        return np.array(self.opponents.field("strategy")[lane], dtype=np.float64)

    def action_masks(self) -> Mask:
        return self.config.legal(self.states)

    def _run(self, loop: Loop, *arguments: object) -> None:
        shared = self.layout, self._dynamics.rules, self.states, self.observations, self.memories
        with generators_lent() if self._draws_from_globals else contextlib.nullcontext():
            lane = self.opponents.run(loop, *shared, *arguments)
        if lane != FINE:
            turn, episode = self.states[lane, TURNS] + 1, max(self.seeds[lane, 1], 1)
            game = self.states[lane, GAMES] + 1 if self.layout.games > 1 else episode
            when = f"round {turn}" if self._dynamics.in_rounds else f"game {game}"
            raise bad_strategy(self.opponents.snapshot(lane), self.layout.opponent_moves, when)


class _Loops(NamedTuple):
    restart: Loop
    step: Loop


@functools.cache
def _loops_of(
    start: Callable[..., None],
    play: Callable[..., float],
    next_game: Callable[..., bool],
    update: Callable[..., None],
    shows_start: bool,
) -> _Loops:
    """Build the loops over all lanes from a game's functions for one episode.

    With `shows_start`, an episode's start is observed too.
    """

    def restart(
        opponents: PlainLanes[Any],
        layout: Layout,
        rules: object,
        states: Ints,
        views: Observations,
        memories: Floats,
        first: Observations,
        chosen: Mask,
        seeds: Ints,
    ) -> int:
        for lane in range(len(chosen)):
            if chosen[lane]:
                start(rules, opponents, lane, states[lane], seeds[lane, 0], seeds[lane, 1])
                if states[lane, FAULTY]:
                    return lane
                for i in range(len(first)):
                    views[lane, i] = first[i]
                clear(memories[lane])
                if shows_start:
                    update(layout, views[lane], memories[lane], states[lane], 0.0)
        return FINE

    def step(
        opponents: PlainLanes[Any],
        layout: Layout,
        rules: object,
        states: Ints,
        views: Observations,
        memories: Floats,
        ended: Mask,
        actions: Ints,
        rewards: Floats,
    ) -> int:
        for lane in range(len(actions)):
            if not ended[lane]:
                state = states[lane]
                rewards[lane] = play(rules, opponents, lane, state, int(actions[lane]))
                if state[FAULTY]:
                    return lane
                update(layout, views[lane], memories[lane], state, rewards[lane])
                mine, theirs = state[MINE], state[THEIRS]
                if not state[OPEN] and next_game(rules, opponents, lane, state, layout.games):
                    if state[FAULTY]:
                        return lane
                    update(layout, views[lane], memories[lane], state, 0.0)
                    state[MINE], state[THEIRS] = mine, theirs  # For `info`.
                ended[lane] = not state[OPEN]
        return FINE

    return _Loops(restart, step)

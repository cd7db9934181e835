"""Many episodes at once, compiled. Both kinds of vector env are thin shells around this."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.engine.drawing import bad_strategy
from gym_matrixgames.engine.running import open_lanes
from gym_matrixgames.engine.streams import OPPONENT, checked_seed, key_of
from gym_matrixgames.support.limits import check_fits
from gym_matrixgames_agents import checks

from .base import POPULATIONS, OpponentEnv
from .lane_loops import FINE, LaneLoops
from .state import STATE_SIZE

Mask = NDArray[np.bool_]
ONE_OPPONENT = "A native vector env keeps the one that it was made with. Use a population, or "


class LaneGames:
    """`count` copies of a single env. With the same seed, a lane plays just as that env does."""

    def __init__(self, env: OpponentEnv, count: int) -> None:
        self.count = count = checks.whole("The number of envs", count, 1)
        self.setting, self.layout = env._setting, env._layout
        size = count * (12 * self.layout.size + 8 * (self.layout.memory_size + STATE_SIZE) + 200)
        check_fits(size, f"A vector of {count:,} envs", "Ask for fewer, or a shorter history.")
        # An opponent that moves in the middle of a step cannot wait for a batch.
        opponent, seen = env._opponents.snapshot(0), self.setting.opponent_game
        self.opponents = open_lanes(opponent, seen, OPPONENT, count, self.setting.simultaneous)
        self.rules = self.setting.compiled_rules()
        self.states = np.zeros((count, STATE_SIZE), dtype=np.int64)
        self.memories = np.zeros((count, self.layout.memory_size))
        self.observations = np.zeros((count, self.layout.size), dtype=np.float32)
        self.ended = np.zeros(count, dtype=np.bool_)
        self.seeds = np.zeros((count, 2), dtype=np.int64)
        self.seeds[:, 0] = np.random.default_rng().integers(2**63, size=count)
        """Each lane's key, and the number of its next episode."""
        self.started = False
        self.members = np.zeros(count, np.int64) if isinstance(opponent, POPULATIONS) else None

    @functools.cached_property
    def _loops(self) -> LaneLoops:
        return self.setting.loops()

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
        self._run(self._loops.restart, chosen, self.seeds)
        self.seeds[:, 1] += chosen
        self.ended[chosen] = False
        if self.members is not None:
            np.copyto(self.members, self.opponents.field("_chosen"), where=chosen)

    def step(self, actions: Any) -> NDArray[np.float64]:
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
        self.opponents.prepare()
        self._run(self._loops.step, self.ended, moves, rewards)
        return rewards

    def info(self) -> dict[str, NDArray[np.int64]]:
        info = {name: self.states[:, place].copy() for name, place in self.setting.info.items()}
        if self.members is not None:
            info["member"] = self.members.copy()
        return info

    def action_masks(self) -> Mask:
        return self.setting.legal(self.states)

    def _run(self, loop: Any, *arguments: Any) -> None:
        shared = self.layout, self.rules, self.states, self.observations, self.memories
        lane = self.opponents.run(loop, *shared, *arguments)
        if lane != FINE:
            when = self.setting.moment(self.states[lane], max(self.seeds[lane, 1], 1))
            raise bad_strategy(self.opponents.snapshot(lane), self.layout.opponent_moves, when)

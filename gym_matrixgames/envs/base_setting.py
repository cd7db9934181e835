"""A game together with what an agent observes of it. Every kind of env is built on one."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from gym_matrixgames.players.registry import PlayerLike
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import checks

from .lane_loops import LaneLoops
from .observations import Layout, Part
from .parts import PART_NAMES
from .scenes import Scene


class Setting:
    """Each game's subclass supplies all that is particular to it, so no other code has to ask."""

    kind: ClassVar[str]
    """The game's key in tables of presets."""
    parts: ClassVar[tuple[Part, ...]]
    info: ClassVar[dict[str, int]]
    """The keys of an env's `info`, and their places in an episode's state."""
    truncates: ClassVar[bool]
    """Whether episodes are cut off, as opposed to terminated."""
    simultaneous: ClassVar[bool]
    """Whether the opponent's strategy can be settled before the agent's move is known."""
    shapes_rewards: ClassVar[bool] = False
    policy_class: ClassVar[type[Any]]
    follower_class: ClassVar[type[Any]]

    game: Any
    """What a player in the agent's place is shown."""
    opponent_game: Any
    step_limit: int
    """A time limit that would change nothing."""

    def _arrange(self, observe: Sequence[str], layout: Layout) -> None:
        names = [part.name for part in self.parts]
        asked = [observe] if isinstance(observe, str) else checks.listed("observe", observe)
        if foreign := [name for name in asked if name in PART_NAMES and name not in names]:
            raise ValueError(
                f"{foreign[0]!r} is a part to observe only in the other kind of game. "
                f"Choose from {', '.join(names)}."
            )
        chosen = {checks.one_of("part to observe", name, names) for name in asked}
        sizes = [part.size(layout) if part.name in chosen else 0 for part in self.parts]
        memories = [part.memory_size(layout) if part.name in chosen else 0 for part in self.parts]
        if not any(sizes):
            raise ValueError("With history=0 nothing is left to observe. Add a part to observe=.")
        self.layout = layout._replace(
            starts=(0, *accumulate(sizes)), memory_starts=(0, *accumulate(memories))
        )
        places = zip(names, pairwise(self.layout.starts), strict=True)
        self.slices = {name: slice(start, end) for name, (start, end) in places if start < end}

    def observation_space(self) -> Any:
        return spaces.Box(0.0, 1.0, (self.layout.size,), np.float32)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(self.layout.moves)

    def could_show(self, observation: Any) -> bool:
        """Whether an observation has the form of this setting's own."""
        if np.shape(observation) != (self.layout.size,):
            return False
        shown = [part for part in self.parts if part.name in self.slices]
        in_range = bool(np.min(observation) >= 0 and np.max(observation) <= 1)
        return in_range and all(p.could_show(observation[self.slices[p.name]]) for p in shown)

    def options(self) -> dict[str, Any]:
        """The env's options, less its opponent."""
        return {"history": self.layout.history, "observe": list(self.slices)}

    def describe(self) -> dict[str, Any]:
        """Plain data from which `setting_from` makes an equal setting."""
        return self.options()

    def shaped(self, rewards: Floats) -> Floats:
        """The rewards in the form that networks learn best from."""
        return rewards

    def is_general_sum(self) -> bool:
        """Whether both sides can gain at once."""
        return False

    def env(self, opponent: PlayerLike) -> Any:
        """The Gymnasium env of this setting."""
        raise NotImplementedError

    def scene(self) -> Scene:
        raise NotImplementedError

    def loops(self) -> LaneLoops:
        raise NotImplementedError

    def compiled_rules(self) -> Any:
        """The game as its loops take it."""
        raise NotImplementedError

    def legal(self, states: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Which actions are legal, with a row for each episode's state."""
        raise NotImplementedError

    def moment(self, state: Any, episode: int) -> str:
        """Where play has got to, for an error message."""
        raise NotImplementedError

    def check_same_game(self, game: Any) -> None:
        """Refuse a game that a policy trained in this setting cannot play."""
        raise NotImplementedError

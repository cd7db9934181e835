"""How an observation is put together from parts, in plain Python and in compiled code.

The parts read an episode's state. That is a list of whole numbers, so that the code compiles. It
starts with a stone game's position, which a matrix game leaves at zero.
"""

import functools
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gym_matrixgames.games.stones import POSITION_SIZE
from gym_matrixgames.support.types import FloatVector, IntVector, Observations
from gym_matrixgames_agents import Seat, Stones

TURNS = POSITION_SIZE
"""How many moves the agent has made."""
MINE, THEIRS = TURNS + 1, TURNS + 2
"""The agent's and the opponent's moves in the last step, or NO_ACTION."""
OPEN, FAULTY = TURNS + 3, TURNS + 4
"""Whether the episode awaits a step, and whether its opponent's strategy was bad."""
THEIR_PILE = TURNS + 5
"""The pile from which the opponent took, if it has just done so."""
GAMES = TURNS + 6
"""How many games of a stone match came before this one."""
STATE_SIZE = TURNS + 7
NO_ACTION = -1


def note_round(state: IntVector, mine: int, theirs: int) -> None:
    """Put a round of a matrix game into the state."""
    state[TURNS] += 1
    state[MINE], state[THEIRS] = mine, theirs


class Layout(NamedTuple):
    """The numbers that parts may read, and where each of the game's parts lies."""

    history: int
    moves: int
    opponent_moves: int
    rounds: int = 1
    origin: float = 0.0
    span: float = 1.0
    """The rewards from `origin` to `origin + span` are those that scale to [0, 1]."""
    largest_pile: int = 0
    most_turns: int = 0
    games: int = 1
    """How many stone games an episode has."""
    starts: tuple[int, ...] = ()
    """Where each part begins in the observation, then the end. One not observed is empty."""
    memory_starts: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return self.starts[-1]

    @property
    def memory_size(self) -> int:
        return max(self.memory_starts[-1], 1)  # A compiled player cannot hold an empty array.

    @property
    def observed(self) -> tuple[int, ...]:
        """The indices of the parts that are not empty."""
        return tuple(i for i, (start, end) in enumerate(pairwise(self.starts)) if start < end)


class Part:
    """One part of an observation: some numbers in [0, 1], and a private memory.

    The memory is zero when an episode starts.
    """

    name: str

    def size(self, layout: Layout) -> int:
        raise NotImplementedError

    def memory_size(self, layout: Layout) -> int:
        return 0

    def first(self, game: Any) -> ArrayLike:
        """The numbers when an episode starts."""
        return 0.0

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        """Take in the step that `state` describes. `view` and `memory` are this part's alone.

        This also runs compiled. `view` is float32, so do the arithmetic in `memory`. Read
        only the fields of `layout`, and not its properties.

        A stone game calls it more often for PettingZoo than for Gymnasium, with NO_ACTION for a
        side that has not moved. So a stone part must neither count its calls nor read `reward`.
        """
        raise NotImplementedError

    def could_show(self, values: Observations) -> bool:
        """Whether numbers in [0, 1] have this part's form. If not, a wrapper has changed them."""
        return True


def first_observation(parts: Sequence[Part], layout: Layout, game: Seat | Stones) -> Observations:
    observation = np.zeros(layout.size, dtype=np.float32)
    for part, (start, end) in zip(parts, pairwise(layout.starts), strict=True):
        if start < end:
            observation[start:end] = part.first(game)
    return observation


class _QuickLayout:
    """A `Layout` whose fields are faster to read than those of a named tuple."""

    def __init__(self, layout: Layout) -> None:
        for name, value in layout._asdict().items():
            setattr(self, name, value)


class Observer:
    """One episode's observation in plain Python, where slicing at every step would be slow."""

    def __init__(self, parts: Sequence[Part], layout: Layout, first: Observations) -> None:
        self.parts, self.first = parts, first
        self.layout: Any = _QuickLayout(layout)
        self.observation = first.copy()
        self.memories = [[0.0] * (end - start) for start, end in pairwise(layout.memory_starts)]
        self._slice()

    def _slice(self) -> None:
        view = self.observation.data  # Indexing this is several times faster.
        pieces = zip(self.parts, pairwise(self.layout.starts), self.memories, strict=True)
        self.updates: list[tuple[Callable[..., None], memoryview, list[float]]] = [
            (part.update, view[start:end], memory)
            for part, (start, end), memory in pieces
            if start < end
        ]

    def clear(self) -> None:
        self.observation[:] = self.first
        for _, _, memory in self.updates:
            memory[:] = [0.0] * len(memory)

    def update(self, state: IntVector, reward: float) -> None:
        for update, view, memory in self.updates:
            update(self.layout, view, memory, state, reward)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "updates"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved, observation=saved["observation"].copy())
        self._slice()


@functools.cache
def joined_update(parts: tuple[Part, ...], observed: tuple[int, ...]) -> Callable[..., None]:
    """One `update` for a whole observation, so that only the observed parts get compiled.

    Compiled code cannot loop over functions, so that of each part calls that of the earlier ones.
    """
    if not observed:
        return _update_nothing
    index = observed[-1]
    update_earlier, update_part = joined_update(parts, observed[:-1]), parts[index].update

    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        update_earlier(layout, view, memory, state, reward)
        own_view = view[layout.starts[index] : layout.starts[index + 1]]
        own_memory = memory[layout.memory_starts[index] : layout.memory_starts[index + 1]]
        update_part(layout, own_view, own_memory, state, reward)

    return update


def _update_nothing(
    layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
) -> None:
    pass


def clear(values: FloatVector | IntVector) -> None:
    for i in range(len(values)):
        values[i] = 0

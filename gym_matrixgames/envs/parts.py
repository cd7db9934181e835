"""The parts that an agent can observe. To add one, write its class and list it at the end."""

import numpy as np

from gym_matrixgames.engine.buffers import push_one_hot
from gym_matrixgames.games.stones import PILE
from gym_matrixgames.support.types import Floats, FloatVector, IntVector, Observations
from gym_matrixgames_agents import Seat

from .forecasts import Blend, Contexts
from .observations import MINE, NO_ACTION, THEIR_PILE, THEIRS, TURNS, Layout, Part

REWARD_DECAYS = 0.5, 0.9, 0.98


class OneHot(Part):
    def could_show(self, values: Observations) -> bool:
        return bool(np.isin(values, (0, 1)).all())


class History(OneHot):
    """The opponent's last moves, newest first."""

    name = "history"

    def size(self, layout: Layout) -> int:
        return layout.history * layout.opponent_moves

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        if state[THEIRS] != NO_ACTION:
            push_one_hot(view, layout.opponent_moves, state[THEIRS])


class OwnHistory(OneHot):
    """The agent's last moves, newest first."""

    name = "own_history"

    def size(self, layout: Layout) -> int:
        return layout.history * layout.moves

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        if state[MINE] != NO_ACTION:
            push_one_hot(view, layout.moves, state[MINE])


class Frequencies(Part):
    """Each of the opponent's moves as a share of the rounds so far. The memory counts them."""

    name = "frequencies"

    def size(self, layout: Layout) -> int:
        return layout.opponent_moves

    def memory_size(self, layout: Layout) -> int:
        return layout.opponent_moves

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        memory[state[THEIRS]] += 1.0
        move, rounds = 0, state[TURNS]
        for count in memory:
            view[move] = count / rounds
            move += 1  # noqa: SIM113 (enumerate is slower)

    def could_show(self, values: Observations) -> bool:
        return bool(np.isclose(np.sum(values), (0, 1), atol=1e-3).any())


class Clock(Part):
    """The share of the rounds that has been played."""

    name = "clock"

    def size(self, layout: Layout) -> int:
        return 1

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        view[0] = min(state[TURNS] / layout.rounds, 1.0)


class Reward(Part):
    """The last rewards scaled to [0, 1], newest first, and then their moving averages."""

    name = "reward"

    def size(self, layout: Layout) -> int:
        return layout.history + len(REWARD_DECAYS)

    def memory_size(self, layout: Layout) -> int:
        return len(REWARD_DECAYS)

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        scaled = min(max((reward - layout.origin) / layout.span, 0.0), 1.0)
        if layout.history > 0:
            push_one_hot(view[: layout.history], 1, 0)  # Makes room at the front.
            view[0] = scaled
        for i, decay in enumerate(REWARD_DECAYS):
            memory[i] = decay * memory[i] + (1 - decay) * scaled
            view[layout.history + i] = memory[i]


class Payoffs(Part):
    """The agent's payoffs scaled to [0, 1], with a row for each of its moves."""

    name = "payoffs"

    def size(self, layout: Layout) -> int:
        return layout.moves * layout.opponent_moves

    def first(self, game: Seat) -> Floats:
        return np.ravel(game.scaled)

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        pass


class Counter(OneHot):
    """One whole number, one-hot. The memory holds the last, so only its place needs clearing."""

    def memory_size(self, layout: Layout) -> int:
        return 1


def show_number(view: FloatVector, memory: FloatVector, number: int) -> None:
    view[int(memory[0])] = 0.0
    view[number], memory[0] = 1.0, number


class Pile(Counter):
    """How many stones are left."""

    name = "pile"

    def size(self, layout: Layout) -> int:
        return layout.largest_pile + 1

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        show_number(view, memory, state[PILE])


class Turn(Counter):
    """How many moves the agent has made."""

    name = "turn"

    def size(self, layout: Layout) -> int:
        return layout.most_turns + 1

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        show_number(view, memory, state[TURNS])


class TakeFrequencies(Part):
    """For each pile, each take's share of the opponent's takes there. The memory counts them."""

    name = "frequencies"

    def size(self, layout: Layout) -> int:
        return (layout.largest_pile + 1) * layout.opponent_moves

    def memory_size(self, layout: Layout) -> int:
        return self.size(layout)

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        if state[THEIRS] != NO_ACTION:
            row, total = state[THEIR_PILE] * layout.opponent_moves, 0.0
            memory[row + state[THEIRS]] += 1.0
            for place in range(row, row + layout.opponent_moves):
                total += memory[place]
            for place in range(row, row + layout.opponent_moves):
                view[place] = memory[place] / total


# Saved policies rely on these orders, so a new part goes last.
MATRIX_PARTS = (
    History(),
    Frequencies(),
    OwnHistory(),
    Clock(),
    Contexts(),
    Blend(),
    Reward(),
    Payoffs(),
)
STONE_PARTS = History(), Pile(), Turn(), OwnHistory(), TakeFrequencies()
PART_NAMES = [part.name for part in (*MATRIX_PARTS, *STONE_PARTS)]

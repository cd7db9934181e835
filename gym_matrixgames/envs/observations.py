"""How observations are laid out and kept up to date. The functions also run compiled.

`view` is a flat float32 observation, in which histories run from newest to oldest.
An offset of ABSENT means that the part was not asked for.
"""

from typing import Any, NamedTuple

from gym_matrixgames.engine.buffers import push_one_hot

ABSENT = -1


class Layout(NamedTuple):
    size: int
    history: int
    moves: int
    opponent_moves: int
    rounds: int = 1
    history_at: int = ABSENT
    frequencies_at: int = ABSENT
    own_history_at: int = ABSENT
    clock_at: int = ABSENT
    pile_at: int = ABSENT
    turn_at: int = ABSENT
    largest_pile: int = 0
    most_turns: int = 0


def clear(values: Any) -> None:
    for i in range(len(values)):
        values[i] = 0


def set_one_hot(view: Any, start: int, width: int, index: int) -> None:
    for i in range(start, start + width):
        view[i] = 0.0
    view[start + index] = 1.0


def note_round(layout: Any, view: Any, counts: Any, n: int, mine: int, theirs: int) -> None:
    """Add the n-th round of a matrix game, counted from 1."""
    if layout.history_at != ABSENT:
        push_one_hot(view, layout.history_at, layout.history, layout.opponent_moves, theirs)
    place = layout.frequencies_at
    if place != ABSENT:
        counts[theirs] += 1
        for count in counts:
            view[place] = count / n
            place += 1
    if layout.own_history_at != ABSENT:
        push_one_hot(view, layout.own_history_at, layout.history, layout.moves, mine)
    if layout.clock_at != ABSENT:
        view[layout.clock_at] = min(n / layout.rounds, 1.0)


def note_take(layout: Any, view: Any, action: int, mine: bool) -> None:
    start = layout.own_history_at if mine else layout.history_at
    if start != ABSENT:
        push_one_hot(view, start, layout.history, layout.moves, action)


def note_position(layout: Any, view: Any, stones: int, turn: int) -> None:
    if layout.pile_at != ABSENT:
        set_one_hot(view, layout.pile_at, layout.largest_pile + 1, stones)
    if layout.turn_at != ABSENT:
        set_one_hot(view, layout.turn_at, layout.most_turns + 1, turn)

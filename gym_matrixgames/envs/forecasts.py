"""The observation parts `contexts` and `blend`: hand-made features, which use no payoffs.

`contexts` forecasts the opponent's next move from what has followed the recent moves. `blend`
weighs those forecasts, and those of three longer contexts, by how well each has done. For an
opponent that studies the agent, it also forecasts the agent's own move, and counts what was played
against that favourite.
"""

import math
from collections.abc import Iterable

from gym_matrixgames.engine.buffers import push_one_hot
from gym_matrixgames.support.types import FloatVector, IntVector

from .observations import MINE, THEIRS, TURNS, Layout, Part

CONTEXTS = (0, 0), (1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (1, 1)
"""How many last moves make up a context: of the side that is forecast, and of the other."""
DECAYS = 1.0, 0.7
"""What is left of a context's counts each time that it comes up again."""
PRIOR = 0.5
"""A made-up count, spread evenly over the moves, that smooths each forecast."""
SCORE_DECAY = 0.9
MOST_COUNTS = 4096
"""A context whose table would be larger is left out. It would hardly ever recur."""
DEPTH = 3
RECENT = 5
"""The memory starts with this many last moves of each side: enough for the last round's contexts.

Then comes a block for each context and fade: a score, and a table with a row of counts for each
value of the context. One more row stands for the first rounds, when there are too few moves.
"""


def table_rows(depth: int, other_depth: int, moves: int, other_moves: int) -> int:
    """How many rows a context's table has, or 0 if the context is left out."""
    values: int = moves**depth * other_moves**other_depth
    return values + 1 if values * moves <= MOST_COUNTS else 0


def forecast_count(contexts: tuple[tuple[int, int], ...], moves: int, other_moves: int) -> int:
    count = 0
    for depth, other_depth in contexts:
        count += len(DECAYS) if table_rows(depth, other_depth, moves, other_moves) else 0
    return count


def forecasts_memory(contexts: tuple[tuple[int, int], ...], moves: int, other_moves: int) -> int:
    size = 2 * RECENT
    for depth, other_depth in contexts:
        rows = table_rows(depth, other_depth, moves, other_moves)
        size += len(DECAYS) * (1 + rows * moves) if rows else 0
    return size


def current_row(
    memory: FloatVector, newest: int, rounds: int, context: tuple[int, int], widths: tuple[int, int]
) -> int:
    """The table row of a context after `rounds` rounds, whose last move lies at `newest`."""
    if rounds < max(context):
        return 0
    value = 0
    for side in range(2):
        for back in range(context[side]):
            value = value * widths[side] + int(memory[newest + side * RECENT + back])
    return value + 1


def smoothed_total(memory: FloatVector, start: int, moves: int) -> float:
    total = PRIOR
    for place in range(start, start + moves):
        total += memory[place]
    return total


def update_forecasts(
    contexts: tuple[tuple[int, int], ...],
    view: FloatVector,
    shown: int,
    memory: FloatVector,
    start: int,
    rounds: int,
    played: tuple[int, int],
    widths: tuple[int, int],
) -> None:
    """Score and count a move. Then write each forecast of the next one, followed by its score.

    The forecasts go into `view` from `shown` on, and their memory begins at `start`. In both
    pairs, the side that is forecast comes first: the moves just played, and how many there are.
    """
    for place in range(start + 2 * RECENT - 1, start, -1):
        memory[place] = memory[place - 1]
    memory[start], memory[start + RECENT] = played
    move, moves = played[0], widths[0]

    block, prior = start + 2 * RECENT, PRIOR / moves
    for context in contexts:
        rows = table_rows(context[0], context[1], moves, widths[1])
        if rows == 0:
            continue
        last_row = current_row(memory, start + 1, rounds - 1, context, widths)
        next_row = current_row(memory, start, rounds, context, widths)
        for decay in DECAYS:
            counts = block + 1 + last_row * moves
            chance = (memory[counts + move] + prior) / smoothed_total(memory, counts, moves)
            memory[block] = SCORE_DECAY * memory[block] + (1 - SCORE_DECAY) * chance
            for place in range(counts, counts + moves):
                memory[place] *= decay
            memory[counts + move] += 1.0

            counts = block + 1 + next_row * moves
            total = smoothed_total(memory, counts, moves)
            for each in range(moves):
                view[shown + each] = (memory[counts + each] + prior) / total
            view[shown + moves] = memory[block]
            shown += moves + 1
            block += 1 + rows * moves


class Contexts(Part):
    """Forecasts of the opponent's next move, then its last moves, then the agent's.

    There is a forecast for each of `CONTEXTS` and, within it, each of `DECAYS`. It is the moves'
    probabilities, and then a moving average of the probability that it gave to the actual move.
    """

    name = "contexts"

    def size(self, layout: Layout) -> int:
        last_moves = DEPTH * (layout.opponent_moves + layout.moves)
        count = forecast_count(CONTEXTS, layout.opponent_moves, layout.moves)
        return count * (layout.opponent_moves + 1) + last_moves

    def memory_size(self, layout: Layout) -> int:
        return forecasts_memory(CONTEXTS, layout.opponent_moves, layout.moves)

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        mine, theirs = state[MINE], state[THEIRS]
        moves, their_moves = layout.moves, layout.opponent_moves
        update_forecasts(
            CONTEXTS, view, 0, memory, 0, state[TURNS], (theirs, mine), (their_moves, moves)
        )
        middle = len(view) - DEPTH * moves
        push_one_hot(view[middle - DEPTH * their_moves : middle], their_moves, theirs)
        push_one_hot(view[middle:], moves, mine)


LONGER = (*CONTEXTS, (4, 0), (0, 3), (2, 2))
REACTION_DECAY = 0.98
EVIDENCE_DECAYS = 0.9, 0.99
"""There is one blend for each: a quick one and a slow one."""
HIT_DECAYS = 0.9, 0.99


def reaction_count(moves: int, their_moves: int) -> int:
    return (
        forecast_count(LONGER, moves, their_moves)
        if moves * moves * their_moves <= MOST_COUNTS
        else 0
    )


def sections(moves: int, their_moves: int) -> tuple[int, int, int, int, int, int, int]:
    """Where each section of `blend`'s memory starts, and then where the memory ends.

    The first section, with every forecast of the opponent, starts at 0 and is not listed.
    """
    count = forecast_count(LONGER, their_moves, moves) + reaction_count(moves, their_moves)
    own_forecasts = count * (their_moves + 1)
    evidence = own_forecasts + forecast_count(LONGER, moves, their_moves) * (moves + 1)
    blends = evidence + len(EVIDENCE_DECAYS) * count
    reactions = blends + len(EVIDENCE_DECAYS) * (their_moves + len(HIT_DECAYS))
    their_counts = reactions + reaction_count(moves, their_moves) * (
        1 + moves * moves * their_moves
    )
    own_counts = their_counts + forecasts_memory(LONGER, their_moves, moves)
    end = own_counts + forecasts_memory(LONGER, moves, their_moves)
    return own_forecasts, evidence, blends, reactions, their_counts, own_counts, end


def first_argmax(memory: FloatVector, start: int, length: int) -> int:
    """The first argmax of the `length` numbers from `start`, counted from there."""
    best = 0
    for i in range(length):
        best = i if memory[start + i] > memory[start + best] else best
    return best


def both_argmaxes(memory: FloatVector, start: int, length: int) -> int:
    """The first and the last argmax as one number, since an opponent may break ties either way."""
    first = last = first_argmax(memory, start, length)
    for i in range(first, length):
        last = i if memory[start + i] == memory[start + first] else last
    return first * length + last


def react(
    memory: FloatVector, table: int, forecast: int, theirs: int, expected: int, moves: int
) -> None:
    """Count the opponent's move, and forecast its next from what is `expected` of the agent.

    A table holds what was last expected of the agent, and then a row of counts for each such value.
    """
    row = table + 1 + int(memory[table]) * moves
    for place in range(row, row + moves):
        memory[place] *= REACTION_DECAY
    memory[row + theirs] += 1.0
    memory[table], row = expected, table + 1 + expected * moves
    total = smoothed_total(memory, row, moves)
    for move in range(moves):
        memory[forecast + move] = (memory[row + move] + PRIOR / moves) / total


def blend(memory: FloatVector, target: int, evidence: int, count: int, moves: int) -> None:
    """Average the forecasts into `target` by Bayes's rule, with weights ∝ exp(evidence)."""
    most, total = memory[evidence + first_argmax(memory, evidence, count)], 0.0
    for move in range(moves):
        memory[target + move] = 0.0
    for i in range(count):
        weight = math.exp(memory[evidence + i] - most)
        total += weight
        for move in range(moves):
            memory[target + move] += weight * memory[i * (moves + 1) + move]
    for move in range(moves):
        memory[target + move] /= total


class Blend(Part):
    """Two blended forecasts of the opponent's next move, which forget quickly and slowly.

    Each is the moves' probabilities, and then two moving averages of how often its most probable
    move was played.
    """

    name = "blend"

    def size(self, layout: Layout) -> int:
        return len(EVIDENCE_DECAYS) * (layout.opponent_moves + len(HIT_DECAYS))

    def memory_size(self, layout: Layout) -> int:
        return sections(layout.moves, layout.opponent_moves)[-1]

    @staticmethod
    def update(
        layout: Layout, view: FloatVector, memory: FloatVector, state: IntVector, reward: float
    ) -> None:
        mine, theirs, rounds = state[MINE], state[THEIRS], state[TURNS]
        m, k = layout.moves, layout.opponent_moves
        own_forecasts, evidence, blends, reactions, their_counts, own_counts, _ = sections(m, k)
        habits, width = forecast_count(LONGER, k, m), k + len(HIT_DECAYS)
        count = habits + reaction_count(m, k)

        # Judge the last round's forecasts and blends. In the first round there were none.
        for i in range(count if rounds > 1 else 0):
            fit = math.log(memory[i * (k + 1) + theirs])
            for b, decay in enumerate(EVIDENCE_DECAYS):
                memory[evidence + b * count + i] = decay * memory[evidence + b * count + i] + fit
        for start in range(blends, reactions, width):
            hit = 1.0 if first_argmax(memory, start, k) == theirs else 0.0
            for h, decay in enumerate(HIT_DECAYS):
                old = memory[start + k + h]
                memory[start + k + h] = decay * old + (1 - decay) * hit if rounds > 1 else 1 / k

        update_forecasts(LONGER, memory, 0, memory, their_counts, rounds, (theirs, mine), (k, m))
        update_forecasts(
            LONGER, memory, own_forecasts, memory, own_counts, rounds, (mine, theirs), (m, k)
        )
        for i in range(count - habits):
            expected = both_argmaxes(memory, own_forecasts + i * (m + 1), m)
            react(
                memory, reactions + i * (1 + m * m * k), (habits + i) * (k + 1), theirs, expected, k
            )
        for b in range(len(EVIDENCE_DECAYS)):
            blend(memory, blends + b * width, evidence + b * count, count, k)
        for place in range(len(view)):
            view[place] = memory[blends + place]


def sees_forecasts(parts: Iterable[str]) -> bool:
    """Whether an observation holds more than raw moves, their frequencies and rewards."""
    return not {Contexts.name, Blend.name}.isdisjoint(parts)

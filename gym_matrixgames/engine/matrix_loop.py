"""The rounds of a matrix game. This code runs both as plain Python and compiled."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_matrixgames.support.types import Floats, IntVector
from gym_matrixgames_agents import Player
from gym_matrixgames_agents.mixes import best_reply, play_pure

from .drawing import BAD_STRATEGY
from .lanes import PlainLanes
from .streams import AGENT, OPPONENT
from .workers import FAULT, FAULTY_SIDE, PLAYED, STARTED

# Rows of the totals, with one column per match. Each is followed by the same for the opponent.
PAYOFF, EXPECTED, REGRET, EXPLOITABILITY = 0, 2, 4, 6
MIXES = 8
"""From this row on: the sum of the agent's strategies, and then that of the opponent's."""
MOST_UNMEASURED = 2**15

Table = Sequence[Sequence[float]]
Players = PlainLanes[Player]


def play_rounds(
    agents: Players,
    opponents: Players,
    progress: Sequence[IntVector],
    first: int,
    most_moves: int,
    key: int,
    rounds: int,
    payoffs: Table,
    opponent_payoffs: Table,
    reader: int,
    objective: Table,
    exact: bool,
    totals: Floats,
    actions: NDArray[np.int32],
    strategies: Floats,
    moves: Sequence[IntVector],
) -> int:
    """Play up to `most_moves` more rounds in each lane. Both tables are `[own move][other move]`.

    Each stage is done for all lanes before the next, so a compiled player is called once per round.
    `reader` is the side that is a `MindReader`, if one is, and `objective` what it maximises.
    """
    record, lanes = actions.size > 0, len(progress)
    if not progress[0][STARTED]:
        progress[0][STARTED] = 1
        for lane in range(lanes):
            agents.begin(lane, key, first + lane)
            opponents.begin(lane, key, first + lane)
            for row in range(len(totals)):
                totals[row, first + lane] = 0.0
    earned, conceded = totals[PAYOFF][first:], totals[PAYOFF + 1][first:]
    mine, theirs, tables = moves[0], moves[1], (payoffs, opponent_payoffs)

    stop = min(progress[0][PLAYED] + most_moves, rounds)
    for n in range(progress[0][PLAYED], stop):
        agents.draw_all(mine, lanes)
        opponents.draw_all(theirs, lanes)
        if reader == AGENT:
            read_minds(agents, opponents, objective, mine, theirs, lanes)
        elif reader == OPPONENT:
            read_minds(opponents, agents, objective, theirs, mine, lanes)
        for lane in range(lanes):
            i, j = mine[lane], theirs[lane]
            if i < 0 or j < 0:
                progress[lane][PLAYED] = n
                progress[lane][FAULTY_SIDE] = 1 if i == BAD_STRATEGY else 2
                return FAULT
            earned[lane] += payoffs[i][j]
            conceded[lane] += opponent_payoffs[j][i]
        if record:
            for lane in range(lanes):
                actions[0, first + lane, n], actions[1, first + lane, n] = mine[lane], theirs[lane]
        if strategies.size > 0:
            for lane in range(lanes):
                keep_strategies(agents, opponents, lane, strategies[first + lane, n])
        if exact:
            measure_lanes(agents, opponents, tables, totals, first, lanes)
        agents.observe_all(mine, theirs, lanes)
        opponents.observe_all(theirs, mine, lanes)
    finish_measuring(agents, opponents, totals, first)
    progress[0][PLAYED] = stop
    return lanes if stop < rounds else 0


def read_minds(
    readers: Players,
    others: Players,
    objective: Table,
    moves: IntVector,
    other_moves: IntVector,
    lanes: int,
) -> None:
    """Replace each reader's move with the best reply to the other side's strategy."""
    for lane in range(lanes):
        if other_moves[lane] != BAD_STRATEGY:
            moves[lane] = best_reply(objective, others.player(lane).strategy)
            play_pure(readers.player(lane).strategy, moves[lane])


def keep_strategies(agents: Players, opponents: Players, lane: int, row: Floats) -> None:
    """Copy one lane's two strategies into `row`, end to end, with the agent's first."""
    x, y = agents.player(lane).strategy, opponents.player(lane).strategy
    for i in range(len(x)):
        row[i] = x[i]
    for j in range(len(y)):
        row[len(x) + j] = y[j]


def measure(
    payoffs: Table, x: Sequence[float], y: Sequence[float], totals: Floats, side: int
) -> None:
    """Add one round's xAy, its regret max(Ay) − xAy, and −min(xA), to which the value is added."""
    expected, best = 0.0, -1e308
    for i in range(len(x)):
        earns = 0.0
        for j in range(len(y)):
            earns += payoffs[i][j] * float(y[j])
        expected += float(x[i]) * earns
        best = max(best, earns)
    worst = 1e308
    for j in range(len(y)):
        earns = 0.0
        for i in range(len(x)):
            earns += float(x[i]) * payoffs[i][j]
        worst = min(worst, earns)
    totals[EXPECTED + side] += expected
    totals[REGRET + side] += best - expected
    totals[EXPLOITABILITY + side] -= worst


def measure_rounds(payoffs: Floats, x: Floats, y: Floats) -> Floats:
    """The three terms of `measure`, with a column for each round, as `x` and `y` have.

    Compiled loops cannot allocate, so they need `measure`. In plain Python that would make a match
    1.8 times as slow in a 3×3 game, and 4.4 times in 30×30. Both sum in the same order.
    """
    earns: Any = sum(map(np.multiply.outer, payoffs.T, y))
    concedes: Any = sum(map(np.multiply.outer, payoffs, x))
    expected = sum(x * earns)
    return np.array([expected, earns.max(axis=0) - expected, -concedes.min(axis=0)])


def measure_lanes(
    agents: Players,
    opponents: Players,
    tables: tuple[Table, Table],
    totals: Floats,
    first: int,
    lanes: int,
) -> None:
    """Add this round's strategies, and the terms of `measure`, to each lane's totals.

    With one lane, plain Python only keeps the strategies, for `finish_measuring` to add in bulk.
    """
    if lanes > 1:
        _measure_at_once(agents, opponents, tables, totals, first, lanes)
        return
    agents.unmeasured.extend(agents.player(0).strategy)
    opponents.unmeasured.extend(opponents.player(0).strategy)
    if len(agents.unmeasured) + len(opponents.unmeasured) > MOST_UNMEASURED:
        finish_measuring(agents, opponents, totals, first)


def finish_measuring(agents: Players, opponents: Players, totals: Floats, match: int) -> None:
    """Add the rounds that `measure_lanes` has put off to the match's totals."""
    if not agents.unmeasured:
        return
    mixes = [np.array(s.unmeasured, float).reshape(-1, s.game.moves).T for s in (agents, opponents)]
    agents.unmeasured, opponents.unmeasured = [], []
    for side, lanes in enumerate((agents, opponents)):
        terms = measure_rounds(lanes.game.payoffs, mixes[side], mixes[1 - side])
        _add_in_order(totals[EXPECTED + side : MIXES : 2, match], terms)
    _add_in_order(totals[MIXES:, match], np.vstack(mixes))


def _add_in_order(totals: Floats, terms: Floats) -> None:
    """Add each row of `terms` to its total, term by term, so that it rounds as a loop does."""
    terms[:, 0] += totals
    totals[:] = terms.cumsum(axis=1)[:, -1]


def _measure_at_once(
    agents: Players,
    opponents: Players,
    tables: tuple[Table, Table],
    totals: Floats,
    first: int,
    lanes: int,
) -> None:
    for lane in range(lanes):
        mixes = agents.player(lane).strategy, opponents.player(lane).strategy
        for side in range(2):
            measure(tables[side], mixes[side], mixes[1 - side], totals[:, first + lane], side)
            start = MIXES + side * len(mixes[0])
            for move in range(len(mixes[side])):
                totals[start + move, first + lane] += mixes[side][move]


measure_lanes.compiled_as = _measure_at_once  # type: ignore[attr-defined]
finish_measuring.compiled_as = lambda agents, opponents, totals, match: None  # type: ignore[attr-defined]

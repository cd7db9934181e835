"""The rounds of a matrix game. This code runs both as plain Python and compiled."""

from collections.abc import Sequence
from typing import Any

from .drawing import BAD_STRATEGY, draw_move
from .running import BUSY, FAULT, FAULTY_SIDE, PLAYED, STARTED

# Columns of a match's totals. Each is followed by the same for the opponent.
PAYOFF, EXPECTED, REGRET, EXPLOITABILITY = 0, 2, 4, 6
TOTALS = 8

Table = Sequence[Sequence[float]]


def play_rounds(
    agents: Any,
    opponents: Any,
    progress: Any,
    first: int,
    allowance: int,
    key: int,
    rounds: int,
    payoffs: Table,
    opponent_payoffs: Table,
    exact: bool,
    totals: Any,
    actions: Any,
) -> int:
    """Play up to `allowance` more rounds in each lane. Both tables are `[own move][other move]`."""
    moves, opponent_moves = len(payoffs), len(opponent_payoffs)
    record = actions.size > 0
    unfinished = 0
    for lane in range(len(progress)):
        match, row = first + lane, progress[lane]
        row[BUSY] = 1
        if not row[STARTED]:
            row[STARTED] = 1
            agents.begin(lane, key, match)
            opponents.begin(lane, key, match)
            for column in range(totals.shape[1]):
                totals[match, column] = 0.0
        agent, agent_rng = agents.player(lane), agents.moves(lane)
        opponent, opponent_rng = opponents.player(lane), opponents.moves(lane)
        earned, conceded = float(totals[match, PAYOFF]), float(totals[match, PAYOFF + 1])
        stop = min(row[PLAYED] + allowance, rounds)

        for n in range(row[PLAYED], stop):
            mine = draw_move(agent, moves, agent_rng.random())
            theirs = draw_move(opponent, opponent_moves, opponent_rng.random())
            if mine == BAD_STRATEGY or theirs == BAD_STRATEGY:
                row[PLAYED] = n
                row[FAULTY_SIDE] = 1 if mine == BAD_STRATEGY else 2
                return FAULT
            earned += payoffs[mine][theirs]
            conceded += opponent_payoffs[theirs][mine]
            if exact:
                measure(payoffs, agent.strategy, opponent.strategy, totals[match], 0)
                measure(opponent_payoffs, opponent.strategy, agent.strategy, totals[match], 1)
            if record:
                actions[0, match, n] = mine
                actions[1, match, n] = theirs
            agent.observe(agents.game, mine, theirs)
            opponent.observe(opponents.game, theirs, mine)

        totals[match, PAYOFF], totals[match, PAYOFF + 1] = earned, conceded
        row[PLAYED], row[BUSY] = stop, 0
        unfinished += 1 if stop < rounds else 0
    return unfinished


def measure(
    payoffs: Table, x: Sequence[float], y: Sequence[float], totals: Any, side: int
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

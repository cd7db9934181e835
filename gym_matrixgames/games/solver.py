"""Optimal strategies of a zero-sum game, by linear programming, checked by the duality gap."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from gym_matrixgames.support.types import Floats

ACCEPTED_GAP = 1e-9
"""The largest duality gap accepted, as a share of the payoffs in play."""


class Solution(NamedTuple):
    value: float
    maximin: Floats
    """The row player's optimal strategy."""
    minimax: Floats
    """The column strategy that holds the row player down to `value`."""
    gap: float
    """The true value lies in an interval this wide, which the two strategies prove."""


def solve(payoffs: Floats) -> Solution:
    """Solve the game in which the row player receives `payoffs` and the column player pays."""
    # Subtracting the best worst case removes any offset without rounding the small differences.
    centre = float(payoffs.min(axis=1).max())
    centred = payoffs - centre

    sizes = np.abs(centred)
    smallest = float(sizes[sizes > 0].min(initial=sizes.max()))

    def in_play(rows: Floats, columns: Floats) -> float:
        """What a gap is judged against, so that one huge entry can't hide an error."""
        return max(float(rows @ sizes @ columns), smallest)

    best = None
    for rows, columns in _candidates(centred):
        lower, upper = float((rows @ centred).min()), float((centred @ columns).max())
        if best is None or upper - lower < best.gap:
            best = Solution(centre + lower, rows, columns, max(upper - lower, 0.0))
        if upper - lower <= 1e-12 * in_play(rows, columns):
            break

    assert best is not None
    if best.gap > ACCEPTED_GAP * in_play(best.maximin, best.minimax):
        raise ValueError(
            "This game could not be solved to a verified accuracy. "
            "Round its payoffs, or remove moves whose payoffs dwarf the others."
        )
    if abs(best.value) <= 1e-14 * float(best.maximin @ sizes @ best.minimax):
        best = best._replace(value=0.0)
    return best


def _candidates(payoffs: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Pairs of strategies, from the cheapest way of finding them to the most patient."""
    rows, columns = np.zeros(payoffs.shape[0]), np.zeros(payoffs.shape[1])
    rows[payoffs.min(axis=1).argmax()] = columns[payoffs.max(axis=0).argmin()] = 1.0
    yield rows, columns

    sizes, middle = np.abs(payoffs[payoffs != 0]), np.quantile(payoffs, 0.5, method="lower")
    scales = [(middle, np.abs(payoffs - middle).max()), (0, np.median(sizes)), (0, sizes.min())]
    methods: tuple[Literal["highs-ipm", "highs-ds"], ...] = ("highs-ipm", "highs-ds")
    for method in methods:
        for origin, unit in dict.fromkeys(scales):
            # HiGHS ignores entries below 1e-9 and rejects huge ones.
            scaled = np.clip(payoffs - origin, -1e12 * unit, 1e12 * unit) / unit
            # Rounded, so that of several optimal strategies the same is found in any units.
            found = _linear_program(scaled.round(10), method)
            if found is not None:
                yield _polish(scaled, *found), _polish(-scaled.T, *found[::-1])
                yield found

    if payoffs.size <= MOST_CELLS:
        yield exact_strategies(payoffs)


def _linear_program(
    payoffs: Floats, method: Literal["highs-ipm", "highs-ds"]
) -> tuple[Floats, Floats] | None:
    """Maximise v subject to xA ≥ v and Σx = 1. The duals are the column player's strategy."""
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    result = linprog(
        c=np.append(np.zeros(rows), -1.0),
        A_ub=np.hstack([-payoffs.T, np.ones((columns, 1))]),
        b_ub=np.zeros(columns),
        A_eq=np.append(np.ones(rows), 0.0)[None],
        b_eq=[1.0],
        bounds=[(0, None)] * rows + [(None, None)],
        method=method,
        # The interior-point method can cycle for ever on badly scaled games.
        options={"maxiter": 1000 + 50 * (rows + columns)},
    )
    if result.x is None or not result.success:
        return None
    return _as_mix(result.x[:rows]), _as_mix(-result["ineqlin"]["marginals"])


def _polish(payoffs: Floats, rows: Floats, columns: Floats) -> Floats:
    """Correct `rows` so that the columns in use pay alike to machine precision."""
    used = rows > 0
    block = payoffs[np.ix_(used, columns > 0)].T
    system = np.block([[block, -np.ones((len(block), 1))], [np.ones(used.sum()), 0.0]])
    guess = np.append(rows[used], (block @ rows[used]).mean())
    error = np.append(np.zeros(len(block)), 1.0) - system @ guess
    polished = rows.copy()
    polished[used] += np.linalg.lstsq(system, error)[0][:-1]
    return _as_mix(polished)


def _as_mix(weights: Floats) -> Floats:
    positive = np.where(weights > 0, weights, 0.0)
    return np.asarray(positive / positive.sum())


MOST_CELLS = 1600


def exact_strategies(payoffs: Floats) -> tuple[Floats, Floats]:
    """The simplex method in fractions: slow, but right however much one payoff dwarfs another.

    With A shifted to be positive, maximise Σy subject to Ay ≤ 1. The duals give the rows.
    """
    rows, columns = payoffs.shape
    shift = 1 - Fraction(payoffs.min())
    table = [[Fraction(p) + shift for p in row] + [Fraction(1)] for row in payoffs.tolist()]
    table.append([Fraction(-1)] * columns + [Fraction(0)])
    # Variables are numbered with the columns first, and then each row's slack.
    free, basic = list(range(columns)), list(range(columns, columns + rows))
    while improving := [j for j in range(columns) if table[-1][j] < 0]:
        # The steepest column is quick. Bland's rule, the lowest variable, cannot cycle.
        degenerate = any(row[-1] == 0 for row in table[:rows])
        j = min(improving, key=free.__getitem__ if degenerate else table[-1].__getitem__)
        limits = [(table[i][-1] / table[i][j], basic[i], i) for i in range(rows) if table[i][j] > 0]
        i = min(limits)[2]
        _pivot(table, i, j)
        free[j], basic[i] = basic[i], free[j]

    total, shares = table[-1][-1], np.zeros(columns + rows)
    for i, variable in enumerate(basic):
        if variable < columns:
            shares[variable] = table[i][-1] / total
    for j, variable in enumerate(free):
        if variable >= columns:
            shares[variable] = table[-1][j] / total
    return shares[columns:], shares[:columns]


def _pivot(table: list[list[Fraction]], i: int, j: int) -> None:
    pivot = table[i][j]
    table[i][j] = Fraction(1)
    table[i] = [entry / pivot for entry in table[i]]
    for other, row in enumerate(table):
        if other != i:
            factor, row[j] = row[j], Fraction(0)
            table[other] = [a - factor * b for a, b in zip(row, table[i], strict=True)]

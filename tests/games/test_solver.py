import itertools
from fractions import Fraction

import nashpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import OptimizeResult

import gym_matrixgames as mg

small_games = arrays(
    np.int64, array_shapes(min_dims=2, max_dims=2, max_side=4), elements=st.integers(-3, 3)
)


def determinant(rows):
    if not rows:
        return 1
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return sum((-1) ** j * rows[0][j] * determinant(minor) for j, minor in enumerate(minors))


def exact_value(payoffs):
    """Some optimal strategy equalises a square part of the matrix."""
    table = [[Fraction(cell) for cell in row] for row in payoffs.tolist()]
    m, k = payoffs.shape
    guarantees = []
    for size in range(1, min(m, k) + 1):
        for rows, columns in itertools.product(
            itertools.combinations(range(m), size), itertools.combinations(range(k), size)
        ):
            weights = [
                determinant([[1 if i == left_out else table[i][j] for j in columns] for i in rows])
                for left_out in rows
            ]
            if sum(weights) and min(w / sum(weights) for w in weights) >= 0:
                guarantees.append(
                    min(
                        sum(w * table[i][j] for w, i in zip(weights, rows, strict=True))
                        / Fraction(sum(weights))
                        for j in range(k)
                    )
                )
    return max(guarantees)


@given(small_games, st.sampled_from([1, 2**-40, 2**200]), st.sampled_from([0, 2**40]))
def test_exact_fractions_at_any_scale_and_offset(payoffs, scale, offset):
    game, value = mg.load_game((payoffs + offset) * float(scale)), float(exact_value(payoffs))
    assert (game.maximin @ payoffs).min() == pytest.approx(value, abs=1e-10)
    assert (payoffs @ game.seat(1).maximin).max() == pytest.approx(value, abs=1e-10)
    assert game.value / scale - offset == pytest.approx(value, abs=1e-3 if offset else 1e-10)


@given(small_games, st.sampled_from([1e6, 1e12, -1e12, -1e30]), st.data())
def test_one_huge_entry_does_not_hide_the_rest(payoffs, huge, data):
    payoffs = payoffs.astype(float)
    payoffs.flat[data.draw(st.integers(0, payoffs.size - 1))] = huge
    assert mg.load_game(payoffs).value == pytest.approx(
        float(exact_value(payoffs)), rel=1e-9, abs=1e-6
    )


@pytest.mark.parametrize("seed", range(5))
def test_against_nashpy(seed):
    game = mg.load_game(f"random(12, 17, seed={seed})")
    rows, columns = nashpy.Game(game.payoffs).linear_program()
    assert game.maximin == pytest.approx(rows, abs=1e-7)
    assert game.seat(1).maximin == pytest.approx(columns, abs=1e-7)


@pytest.mark.parametrize(
    ("game", "value", "maximin"),
    [
        ("chaves", 83 / 36, [23, 7, 6]),
        ("rps", 0, [1, 1, 1]),
        ("biased_rps", 0, [1, 2, 1]),
        ("rpsls", 0, [1] * 5),
        ("matching_pennies", 0, [1, 1]),
        ("oneill", -0.2, [2, 1, 1, 1]),
        ("shapley", 1 / 3, [1, 1, 1]),
        ("prisoners_dilemma", 1, [0, 1]),
        ("stag_hunt", 3, [0, 1]),
        ("chicken", -1, [1, 0]),
        ("dominated", 83 / 36, [23, 7, 6]),
        ([[4e-9, 1e-9], [1e-9, 2e-9]], 1.75e-9, [1, 3]),
        ([[113, 65, 112], [141, 93, -56], [120, 73, -76]], 502 / 7, [149, 47, 0]),
        ([[0]], 0, [1]),
    ],
)
def test_known_solutions(game, value, maximin):
    game = mg.load_game(game)
    assert game.value == pytest.approx(value, rel=1e-12, abs=1e-20)
    assert game.maximin == pytest.approx(np.divide(maximin, sum(maximin)), abs=1e-12)


def test_blotto_is_fair_and_degenerate():
    game = mg.load_game("blotto")
    assert game.zero_sum and game.payoffs.shape == (21, 21) and game.value == 0
    assert (game.maximin @ game.payoffs).min() > -1e-12


def test_each_seat_has_its_own_payoffs_and_security_level():
    game = mg.Game([[1, 2, 3], [4, 5, 6]], [[9, 0, 2], [1, 8, 3]])
    assert game.seat(1).payoffs.tolist() == [[9, 1], [0, 8], [2, 3]]
    assert game.seat(1).opponent_payoffs.tolist() == [[1, 4], [2, 5], [3, 6]]
    assert (game.value, game.seat(1).value) == pytest.approx((4, 4.5))


def test_a_wrong_answer_from_the_lp_is_not_passed_on(monkeypatch):
    def first_moves(c, **_):
        first = np.eye(len(c) - 1)[0]
        return OptimizeResult(x=first, success=True, ineqlin={"marginals": -first})

    monkeypatch.setattr("scipy.optimize.linprog", first_moves)
    assert mg.Game(np.eye(2)).maximin.tolist() == [0.5, 0.5]
    with pytest.raises(ValueError, match="verified"):
        mg.Game(np.eye(41)).maximin  # noqa: B018 (too large for exact fractions)


def test_scattered_penalties_are_solved_exactly_where_the_lp_fails(monkeypatch):
    monkeypatch.setattr("scipy.optimize.linprog", lambda **_: OptimizeResult(x=None))
    payoffs = np.array([[-1e18, 3, 1], [2, -1, 0.5], [-1, 2, -1e18]])
    assert mg.Game(payoffs).value == pytest.approx(float(exact_value(payoffs)))

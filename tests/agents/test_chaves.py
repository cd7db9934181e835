from fractions import Fraction

import numpy as np
import pytest
from helpers import TEST_4, replies, started
from hypothesis import given
from hypothesis import strategies as st

import gym_matrixgames as mg
from gym_matrixgames.reproduction import printed

A = [[1, 2, 3], [6, 1, 2], [3, 5, 0]]
moves = st.lists(st.integers(0, 2), min_size=1, max_size=25)


def final(spec, opponent, matches=2000):
    return mg.simulate(spec, opponent, matches=matches, seed=0, exact=True).expected_payoffs.mean()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "test_3", "test_4"),
    [
        ("mb1", 4.042, 2.38),
        ("mb1(window=10)", 4.027, 2.40),
        ("mb1(aitken=True)", 3.932, 2.61),
        ("mb2", 2.282, 2.74),
        ("mb2(window=10)", 3.477, 2.71),
        ("mb2(aitken=True)", 3.782, 2.59),
        ("mb3", 2.347, 2.74),
        ("mb3(window=10)", 3.482, 2.71),
        ("mb3(aitken=True)", 2.072, 2.74),
    ],
)
def test_the_nine_models_earn_their_known_payoffs(spec, test_3, test_4):
    assert final(spec, "blocks") == pytest.approx(test_3, abs=0.0006)
    assert final(spec, TEST_4) == pytest.approx(test_4, abs=0.012)
    assert final(spec, "minimax", 20) == pytest.approx(83 / 36)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("mb1(play='mixed')", 3.89),
        ("mb2(play='mixed')", 2.09),
        ("mb3(play='mixed')", 2.02),
        ("mb1(play='mixed', window=10)", 3.87),
        ("mb2(play='mixed', window=10)", 2.25),
        ("mb3(play='mixed', window=10)", 2.25),
    ],
)
def test_the_texts_reading_earns_its_known_payoffs(spec, expected):
    assert final(spec, "blocks", 20) == pytest.approx(expected, abs=0.01)


# The opponent plays columns 0, 1, 1, 2 of A = [[1, 2, 3], [6, 1, 2], [3, 5, 0]]. Each line of an
# example is a round: the estimate Y, what each row earns against it, and so the reply.
WORKED_EXAMPLES = {
    "mb1": [  # γ = 1/2
        ("1 0 0", "1 6 3", 1),
        ("1/2 1/2 0", "3/2 7/2 4", 2),
        ("1/4 3/4 0", "7/4 9/4 9/2", 2),
        ("1/8 3/8 1/2", "19/8 17/8 9/4", 0),
    ],
    "mb2": [  # γ = 1, 1/2, 1/3, 1/4
        ("1 0 0", "1 6 3", 1),
        ("1/2 1/2 0", "3/2 7/2 4", 2),
        ("1/3 2/3 0", "5/3 8/3 13/3", 2),
        ("1/4 1/2 1/4", "2 5/2 13/4", 2),
    ],
    "mb3": [  # r = 1, 1, 2, 1, so γ = 1, 1/2, 2/4, 1/5
        ("1 0 0", "1 6 3", 1),
        ("1/2 1/2 0", "3/2 7/2 4", 2),
        ("1/4 3/4 0", "7/4 9/4 9/2", 2),
        ("1/5 3/5 1/5", "2 11/5 18/5", 2),
    ],
}


@pytest.mark.parametrize("model", WORKED_EXAMPLES)
def test_a_worked_example(model):
    player, game = started(model)
    for column, (estimate, earnings, reply) in zip(
        [0, 1, 1, 2], WORKED_EXAMPLES[model], strict=True
    ):
        player.observe(game, 0, column)
        assert player.estimate == pytest.approx([Fraction(p) for p in estimate.split()])
        assert np.dot(A, player.estimate) == pytest.approx([Fraction(u) for u in earnings.split()])
        assert player.strategy == [float(row == reply) for row in range(3)]


def exact_estimate(model, seen):
    """The closed forms: a weighted mean of the moves, in fractions."""
    n = len(seen)
    weights = {
        "mb1": [Fraction(2 ** max(s - 1, 0)) for s in range(n)],
        "mb2": [Fraction(1)] * n,
        "mb3": [Fraction(seen[: s + 1].count(seen[s])) for s in range(n)],
    }[model]
    return [
        sum(w for w, move in zip(weights, seen, strict=True) if move == j) / sum(weights)
        for j in range(3)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("model", ["mb1", "mb2", "mb3"])
@given(seen=moves, window=st.sampled_from([None, 1, 4, 12]))
def test_estimate_and_reply_match_exact_fractions(model, seen, window):
    player, game = started(f"{model}(window={window})")
    for move in seen:
        player.observe(game, 0, move)
    estimate = exact_estimate(model, seen[-window:] if window else seen)
    payoffs = [sum(a * y for a, y in zip(row, estimate, strict=True)) for row in A]
    assert player.estimate == pytest.approx([float(y) for y in estimate])
    assert player.strategy[payoffs.index(max(payoffs))] == 1


@given(moves)
def test_mb2s_apparent_strategy_is_the_mean_of_its_replies(seen):
    player, game = started("mb2")
    for move in seen:
        player.observe(game, 0, move)
    assert player.apparent == pytest.approx(np.eye(3)[replies("mb2", seen)].mean(axis=0))


@pytest.mark.slow
@given(moves)
def test_the_other_readings(seen):
    assert replies("mb1(estimate='frequency')", seen) == replies("mb2", seen)
    for window, same in ((lambda n: 3, "mb3(window=3)"), (lambda n: n, "mb3")):
        assert replies(type(mg.make_player("mb3"))(window=window), seen) == replies(same, seen)
    player, game = started("mb1(reply_window=4)")
    for move in seen:
        player.observe(game, 0, move)
    assert player.strategy == pytest.approx(np.eye(3)[replies("mb1", seen)[-4:]].mean(axis=0))


@pytest.mark.slow
def test_a_window_function_plays_beside_compiled_players():
    player = type(mg.make_player("mb2"))(window=lambda n: 10)
    runs = (
        mg.simulate(p, "mb1", matches=3, seed=0, compiled=True) for p in (player, "mb2(window=10)")
    )
    assert np.array_equal(*(run.mean_payoffs for run in runs))


def test_alpha_follows_the_texts_recursion():
    player, game = started("mb1(c=4, alpha=0.25, play='mixed')")
    first, reply = np.array(player.apparent), np.array([0, 1, 0])
    second = first + (reply - first) / 4
    for _ in range(2):
        player.observe(game, 0, 0)
    assert player.apparent == pytest.approx(second - (0.75 * second + 0.25 * first - reply) / 4)


@given(moves, st.floats(-1, 1), st.sampled_from(["mb1", "mb2", "mb3"]))
def test_alpha_keeps_x_a_strategy(seen, alpha, model):
    player, game = started(f"{model}(alpha={alpha}, play='mixed')")
    for move in seen:
        player.observe(game, 0, move)
        assert min(player.apparent) >= 0
        assert sum(player.apparent) == pytest.approx(1)


def test_self_play_gives_table_1_but_for_three_misprints():
    different = {}
    for (model, n), row in printed.self_play_table().items():
        if model != "mb2":
            path = mg.self_play(model, opening=2 if model == "mb3" else 0)
            ours = [*path.x[n - 1], path.upper[n - 1], *path.y[n - 1], path.lower[n - 1]]
            for (name, shown), value in zip(row.items(), ours, strict=True):
                if abs(value - shown) > 0.001:
                    different[model, n, name] = round(value, 3)
    assert different == {
        ("mb1", 20, "lower"): 1.667,
        ("mb1", 200, "lower"): 1.667,
        ("mb3", 200, "y2"): 0.468,
    }


def test_some_outcome_of_mb2s_ties_passes_through_all_eight_printed_rows():
    def steps(counts, scores):
        """Counts are in sixths of a play, so that a tie can be split evenly."""
        best = [i for i in range(3) if scores[i] == max(scores)]
        for share in [[i] for i in best] + [best]:
            yield tuple(c + (6 // len(share) if i in share else 0) for i, c in enumerate(counts))

    payoffs, table = np.array(A), printed.self_play_table()
    # X's first gain is 1, so its opening is forgotten.
    states, rows_passed = {((0, 0, 0), (6, 0, 0))}, 0
    for n in range(2, 201):
        states = {
            (new_x, new_y)
            for x, y in states
            for new_x in steps(x, (payoffs @ y).tolist())
            for new_y in steps(y, (-(new_x @ payoffs)).tolist())
        }
        if row := table.get(("mb2", n)):
            shown = [row[name] for name in ("x0", "x1", "x2", "y0", "y1", "y2")]
            scale = [6 * (n - 1)] * 3 + [6 * n] * 3
            states = {
                s for s in states if np.allclose(np.divide(s[0] + s[1], scale), shown, atol=0.001)
            }
            rows_passed += bool(states)
    assert rows_passed == 8


@pytest.mark.parametrize("model", ["mb2", "mb3", "mb1(window=10)", "mb3(aitken=True)"])
@pytest.mark.parametrize("simultaneous", [False, True])
def test_self_play_brackets_the_value_of_any_zero_sum_game(model, simultaneous):
    game = mg.load_game("random(4, 6, seed=3)")
    path = mg.self_play(model, game, rounds=1500, simultaneous=simultaneous)
    assert path.lower.max() <= game.value + 1e-12 and game.value <= path.upper.min() + 1e-12
    assert np.allclose(path.y.sum(axis=1), 1)
    if "(" not in model:  # A modified model need not converge.
        assert path.upper[-1] - path.lower[-1] < 0.1


def test_a_window_as_long_as_the_match_changes_nothing_in_self_play():
    assert np.allclose(
        mg.self_play("mb3(window=60)", rounds=60).x, mg.self_play("mb3", rounds=60).x
    )

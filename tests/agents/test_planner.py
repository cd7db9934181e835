"""`planner` looks ahead in any matrix game, whatever its order of moves or units."""

import itertools

import numpy as np
import pytest

import gym_matrixgames as mg

DILEMMA = "prisoners_dilemma"
HOW = {"matches": 1, "seed": 0, "record": True, "compiled": False}


def strategies(game, pairs, seat=0):
    player, view = mg.make_player("planner"), game.seat(seat)
    player.reset(view, np.random.default_rng(0))
    found = [list(player.strategy)]
    for mine, theirs in pairs:
        player.observe(view, int(mine), int(theirs))
        found.append(list(player.strategy))
    return np.array(found)


def random_game(seed):
    """Small whole payoffs give ties, and several outcomes that suit both."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 5, 2)
    tables = rng.integers(0, 4, (2, *shape)) if seed % 2 else rng.normal(size=(2, *shape))
    return tables, rng.integers(shape, size=(12, 2)), rng


@pytest.mark.parametrize("seed", range(12))
def test_the_order_of_the_moves_makes_no_difference(seed):
    tables, pairs, rng = random_game(seed)
    rows, columns = map(rng.permutation, tables.shape[1:])
    shuffled = mg.Game(*tables[:, rows][:, :, columns])
    renamed = np.column_stack([rows.argsort()[pairs[:, 0]], columns.argsort()[pairs[:, 1]]])
    expected = strategies(mg.Game(*tables), pairs)[:, rows]
    assert strategies(shuffled, renamed) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_neither_the_seat_nor_either_sides_units_make_a_difference(seed):
    (mine, theirs), pairs, _ = random_game(seed)
    turned = mg.Game(0.01 * theirs.T - 7, 300 * mine.T + 5)
    expected = strategies(mg.Game(mine, theirs), pairs)
    assert strategies(turned, pairs, seat=1) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("game", "best"),
    [
        (DILEMMA, 3),
        ("stag_hunt", 4),
        ("climbing", 11),
        ("chicken", 0),
        ("prisoners_dilemma(5.5)", 3),
        ("prisoners_dilemma(50, 32, 25, 12)", 32),
    ],
)
def test_against_itself_it_keeps_to_the_best_outcome_from_the_start(game, best):
    run = mg.simulate("planner", "planner", game, rounds=60, exact=True, **HOW)
    assert run.expected_payoffs[0] == run.opponent_expected_payoffs[0] == best


@pytest.mark.slow
@pytest.mark.parametrize("game", ["coordination", "battle_of_the_sexes", "penalty(-25)"])
def test_twins_settle_on_one_of_two_good_outcomes(game):
    run = mg.simulate("planner", "planner", game, **HOW | {"matches": 40, "compiled": True})
    late, their_late = run.actions[:, 100:], run.opponent_actions[:, 100:]
    assert (
        (late == their_late) & (run.rewards[:, 100:] != 2 * game.startswith("pen"))
    ).mean() > 0.9


def best_payoff_against(chances):
    """By brute force over the 16 pure rules on the last pair, of which one is a best reply."""
    payoffs = []
    for rule in itertools.product((1e-9, 1 - 1e-9), repeat=4):
        p, q = np.array(rule), np.clip(chances, 1e-9, 1 - 1e-9)[[0, 2, 1, 3]]
        chain = np.column_stack([p * q, p * (1 - q), (1 - p) * q, (1 - p) * (1 - q)])
        payoffs.append(np.linalg.matrix_power((chain + np.eye(4)) / 2, 1000)[0] @ [3, 0, 5, 1])
    return max(payoffs)


@pytest.mark.slow
@pytest.mark.parametrize(
    "chances", [[1, 0, 1, 0], [1, 0, 0, 0], [0.9, 0.1, 0.9, 0.1], [0.5] * 4, [0.8, 0.8, 0.2, 0.2]]
)
def test_it_comes_near_the_best_reply_to_a_memory_one_opponent(chances):
    how = HOW | {"matches": 20, "compiled": True}
    run = mg.simulate("planner", f"memory_one({chances})", DILEMMA, rounds=1000, **how)
    assert run.rewards[:, 500:].mean() == pytest.approx(best_payoff_against(chances), abs=0.15)


@pytest.mark.parametrize("game", [DILEMMA, "chicken", "prisoners_dilemma(5, 3, 2.5, 0)"])
def test_it_is_never_the_first_to_defect(game):
    assert not mg.simulate("planner", "grim", game, rounds=40, **HOW).actions.any()


@pytest.mark.parametrize("spec", ["planner(discount=0)", "planner(prior=False)"])
def test_mending_a_bad_start_takes_both_the_look_ahead_and_the_prior(spec):
    suspicious = "memory_one([1, 0, 1, 0], first=0)"
    assert mg.simulate("planner", suspicious, DILEMMA, **HOW).mean_payoffs[0] > 2.9
    assert mg.simulate(spec, suspicious, DILEMMA, **HOW).mean_payoffs[0] < 2.6


def test_it_does_not_open_with_a_move_that_risks_a_huge_penalty():
    payoffs = np.array([[4, -9999], [3, 3]])
    run = mg.simulate("planner", "sequence([1])", mg.Game(payoffs, payoffs.T), rounds=5, **HOW)
    assert run.rewards.min() == 3


def test_it_soon_gives_up_on_a_defector():
    assert mg.simulate("planner", "always_defect", DILEMMA, **HOW).mean_payoffs[0] > 0.95


@pytest.mark.parametrize("moves", [4, 12, 20])
def test_a_larger_dilemma_still_gets_a_look_ahead(moves):
    # Each gives a share of a gift that costs 1, and is worth 3 to the other.
    shares = np.linspace(0, 1, moves)
    payoffs = 3 * shares[None, :] - shares[:, None]
    other = "reciprocator(suspicion=1, probing=0, forgiveness=0)"
    run = mg.simulate("planner", other, mg.Game(payoffs, payoffs.T), rounds=5, **HOW)
    assert run.rewards[0, 1:].tolist() == [2] * 4


def test_in_a_huge_game_it_learns_the_best_reply():
    game = mg.load_game("random(200, 150)")
    run = mg.simulate("planner", "sequence([7])", game, rounds=12, **HOW)
    assert run.rewards[0, -1] > game.payoffs[:, 7].max() - 0.05

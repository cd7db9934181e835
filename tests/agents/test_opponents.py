import numpy as np
import pytest
from helpers import replies, started, strategies
from scipy import stats

import gym_matrixgames as mg
from gym_matrixgames.games.stones import StoneGame


def moves_of(spec, against="uniform", game="chaves", **sizes):
    sizes = {"rounds": 200, "matches": 1} | sizes
    return mg.simulate(spec, against, game, seed=0, record=True, **sizes).actions


def test_schedules_repeat():
    assert moves_of("sequence([2, 0, 0])", rounds=7)[0].tolist() == [2, 0, 0, 2, 0, 0, 2]
    assert moves_of("blocks([(1, 2), (0, 1)])", rounds=5)[0].tolist() == [1, 1, 0, 1, 1]
    assert np.bincount(moves_of("blocks")[0]).tolist() == [34, 74, 92]


def test_random_blocks_keep_to_their_lengths():
    for moves in moves_of("random_blocks(3, 6)", matches=5):
        assert set(np.diff(np.flatnonzero(np.diff(moves)))) == {3, 4, 5, 6}


def test_random_mix_is_uniform_on_the_simplex():
    run = mg.simulate("random_mix", "uniform", rounds=1, matches=2000, seed=0, keep_players=True)
    mixes = np.array([player.strategy for player in run.players])
    assert min(stats.kstest(shares, stats.beta(1, 2).cdf).pvalue for shares in mixes.T) > 0.01


def test_a_mix_is_drawn_with_its_probabilities():
    counts = np.bincount(moves_of("mixed([1/5, 0, 4/5])", matches=100).ravel())
    assert counts[1] == 0 and stats.binomtest(int(counts[0]), 20_000, 0.2).pvalue > 0.01


def test_switching_jumps_and_drifting_glides():
    jumps = np.abs(np.diff(strategies("switching(5)", [0] * 12), axis=0)).sum(axis=1)
    assert np.flatnonzero(jumps).tolist() == [4, 9]
    glide = strategies("drifting(4)", [0] * 4)
    assert np.allclose(glide, np.linspace(glide[0], glide[4], 5)) and not np.allclose(
        glide[0], glide[4]
    )


def test_markov_depends_on_its_own_last_move_alone():
    seen = strategies("markov", [0, 1, 2], mine=[1, 2, 1])
    assert np.array_equal(seen[1], seen[3]) and not np.allclose(seen[1], seen[2])


def test_reactive_opponents():
    assert replies("beat_last", [0, 1, 2]) == [1, 2, 0]
    assert replies("copycat", [1, 0, 1], "prisoners_dilemma") == [1, 0, 1]
    # Paper beats rock and stays, loses to scissors and shifts; a draw is no win.
    after = strategies("win_stay_lose_shift", [0, 2, 2], "rps", mine=[1, 1, 2])[1:]
    assert after.argmax(axis=1).tolist() == [1, 2, 0]


def test_planning_ahead_pays_against_gullible():
    def payoff(spec):
        return mg.simulate(
            spec, "gullible", "rps", rounds=180, matches=20, seed=0, exact=True
        ).expected_payoffs.mean()

    assert payoff("sequence([0, 0, 0, 2, 2, 2, 2, 2, 2])") == pytest.approx(2 / 3)
    assert payoff("sequence([0, 1])") == pytest.approx(0)


def test_delayed_reply_waits_out_its_lag():
    seen = strategies("delayed_reply", [0, 2, 2, 1, 0, 1, 1, 1], "rps")
    assert np.allclose(seen[:5], 1 / 3) and seen[5:].argmax(axis=1).tolist() == [1, 0, 0, 2]


def test_overdue_favours_the_moves_that_it_has_left_longest():
    seen = strategies("overdue", [0, 0, 0], mine=[0, 1, 1])
    assert np.allclose(seen[1:], np.array([[1, 4, 4], [4, 1, 9], [9, 1, 16]]) / [[9], [14], [26]])


def test_hold_or_cycle_changes_habit_on_its_losses_alone():
    # From rock: a loss, a draw, a win, a second loss; then a draw, a loss, a win, a fourth loss.
    moves = replies("hold_or_cycle(2)", [1, 0, 2, 1, 1, 0, 2, 2, 1], "rps")
    assert moves == [0, 0, 0, 1, 2, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [("tit_for_tat", "CCDCCDDC"), ("grim", "CCDDDDDD"), ("pavlov", "CCDDDCDD")],
)
def test_the_classics_of_the_dilemma(spec, expected):
    moves = moves_of(spec, "sequence([0, 1, 0, 0, 1, 1, 0, 0])", "prisoners_dilemma", rounds=8)
    assert "".join("CD"[move] for move in moves[0]) == expected
    for game in ("rps", "random(2, 3)"):
        with pytest.raises(ValueError, match="needs a 2x2 game"):
            started(spec, game)


def test_a_population_draws_by_weight_and_says_whom():
    spec = "population(sequence([0]), sequence([1]), sequence([2]), weights=[1, 0, 3])"
    run = mg.simulate(
        spec, "uniform", rounds=1, matches=400, seed=0, record=True, keep_players=True
    )
    chosen = [player.chosen for player in run.players]
    assert chosen == run.actions[:, 0].tolist()
    assert 1 not in chosen and chosen.count(2) / 400 == pytest.approx(0.75, abs=0.06)
    with pytest.raises(AttributeError):
        run.players[0].chosen = 1


def test_a_stone_population_draws_by_weight_and_says_whom():
    player, game = mg.make_player("population(take(1), take(2), weights=[1, 3])"), StoneGame()
    player.reset(game, np.random.default_rng(0))
    chosen = []
    for _ in range(256):
        chosen.append(player.chosen)
        player.plan(game, 10, 0)
        assert player.strategy[chosen[-1]] == 1
        player.finish(game, True)
    assert np.mean(chosen) == pytest.approx(0.75, abs=0.08)


@pytest.mark.parametrize(
    ("weights", "message"),
    [("[1]", "one weight for each"), ("[0, 0]", "Every weight is 0"), ("[1, -1]", "at least 0")],
)
def test_a_population_refuses_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        mg.make_player(f"population(uniform, mb1, weights={weights})")


def test_noise_and_population():
    assert started("noisy(sequence([1]), 0.3)")[0].strategy == pytest.approx([0.1, 0.8, 0.1])
    moves = moves_of("population(sequence([0]), sequence([2]))", matches=400, rounds=5)
    assert (moves == moves[:, :1]).all() and np.mean(moves == 2) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(
    "game", ["random(2, 5, zero_sum=False)", [[3]], [[1, 1], [1, 1]], [[1], [2]]]
)
@pytest.mark.parametrize("seat", [0, 1])
def test_players_fit_any_shape_and_seat(game, seat):
    from gym_matrixgames.benchmark.lineups import MATRIX, NINE_MODELS

    others = (
        "random_mix",
        "random_blocks",
        "drifting",
        "switching",
        "markov",
        "beat_last",
        "win_stay_lose_shift",
        "gullible",
        "delayed_reply",
        "overdue",
        "hold_or_cycle",
        "tally",
        "rotator",
    )
    for spec in (
        "minimax",
        *NINE_MODELS,
        *MATRIX.tuned["online"].in_full,
        "safe(mb1, budget=5)",
        *others,
    ):
        run = mg.simulate(
            spec,
            "uniform",
            game,
            seat=seat,
            rounds=12,
            matches=1,
            seed=0,
            record=True,
            compiled=False,
        )
        assert run.actions.max() < mg.load_game(game).payoffs.shape[seat]


@pytest.mark.parametrize("player", ["tit_for_tat", "grim", "pavlov"])
@pytest.mark.parametrize(("rows", "columns"), [(1, -1), (-1, 1), (-1, -1)])
def test_the_order_of_a_dilemmas_moves_changes_no_payoff(player, rows, columns):
    table = np.array([[3, 0], [5, 1]])
    reordered = mg.Game(table[::rows, ::columns], table.T[::rows, ::columns])
    script = [0, 0, 1, 0, 1, 1, 0, 0]
    play = {"rounds": 8, "matches": 1, "record": True}
    usual = mg.simulate(player, f"sequence({script})", "prisoners_dilemma", **play)
    script = [move if columns == 1 else 1 - move for move in script]
    found = mg.simulate(player, f"sequence({script})", reordered, **play)
    assert found.rewards.tolist() == usual.rewards.tolist()
    assert mg.simulate(player, player, reordered, **play).mean_payoffs == [3]

"""The field's games, baselines and measures, for games in which both sides can gain."""

import numpy as np
import pytest

import gym_matrixgames as mg

DILEMMA = "prisoners_dilemma"
TIT_FOR_TAT = {"patience": 0, "punishment": 1, "escalation": 0}
TIT_FOR_TAT |= {"forgiveness": 0, "probing": 0, "suspicion": 0}


def answers(spec, theirs, game=DILEMMA, **how):
    """Its moves against the moves in the text `theirs`, as text."""
    other = f"sequence({list(map(int, theirs))})"
    run = mg.simulate(spec, other, game, rounds=len(theirs), matches=1, seed=0, record=True, **how)
    return "".join(map(str, run.actions[0]))


def reciprocator(**settings):
    return f"reciprocator({', '.join(f'{k}={v}' for k, v in (TIT_FOR_TAT | settings).items())})"


@pytest.mark.parametrize(
    ("spec", "mine", "theirs"),
    [
        ("climbing", [[11, -30, 0], [-30, 7, 6], [0, 0, 5]], None),
        ("penalty(k=-25)", [[10, 0, -25], [0, 2, 0], [-25, 0, 10]], None),
        ("prisoners_dilemma(2, 1, 0, -1)", [[1, -1], [2, 0]], [[1, 2], [-1, 0]]),
        ("prisoners_dilemma(temptation=4)", [[3, 0], [4, 1]], [[3, 4], [0, 1]]),
    ],
)
def test_the_games_have_their_published_payoffs(spec, mine, theirs):
    game = mg.load_game(spec)
    assert (game.payoffs.tolist(), game.opponent_payoffs.tolist()) == (mine, theirs or mine)


@pytest.mark.parametrize(
    ("name", "peer"),
    [("battle_of_the_sexes", "matrix_bos"), ("coordination", "matrix_coordination")],
)
def test_the_games_are_those_of_open_spiel(name, peer):
    import pyspiel

    game, theirs = mg.load_game(name), pyspiel.load_matrix_game(peer)
    assert np.array_equal(game.payoffs, theirs.row_utilities())
    assert np.array_equal(game.opponent_payoffs, theirs.col_utilities())


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("prisoners_dilemma(3, 0, 5, 1)", "temptation >= reward"),
        ("prisoners_dilemma(reward='a')", "reward must be"),
        ("penalty(100)", "k=-100"),
    ],
)
def test_payoffs_that_make_another_game_are_refused(spec, message):
    with pytest.raises(ValueError, match=message):
        mg.load_game(spec)


@pytest.mark.parametrize(
    ("spec", "same"),
    [
        ("memory_one([1, 0, 1, 0])", "tit_for_tat"),
        ("memory_one([1, 0, 0, 0])", "grim"),
        ("memory_one([1, 0, 0, 1])", "pavlov"),
        ("memory_one([0, 0, 0, 0], first=0)", "always_defect"),
        ("win_stay_lose_shift", "pavlov"),
        (reciprocator(), "tit_for_tat"),
        (reciprocator(punishment=1000), "grim"),
    ],
)
@pytest.mark.parametrize("seat", [0, 1])
def test_the_classic_strategies_are_special_cases(spec, same, seat):
    defection_first = mg.Game([[1, 5], [0, 3]], [[1, 0], [5, 3]])
    for game in (DILEMMA, defection_first):
        theirs = "0010110001110100"
        assert answers(spec, theirs, game, seat=seat) == answers(same, theirs, game, seat=seat)


def test_an_extortioner_takes_three_times_the_surplus_from_anybody():
    for other in ("uniform", "pavlov", "q_table"):
        spec = "memory_one([11/13, 1/2, 7/26, 0])"
        run = mg.simulate(spec, other, DILEMMA, rounds=3000, matches=1, seed=0, exact=True)
        surplus = run.opponent_expected_payoffs[0] - 1
        assert run.expected_payoffs[0] - 1 == pytest.approx(3 * surplus, abs=0.2)


@pytest.mark.parametrize("chances", ["[1, 0, 1]", "[1, 0, 1, 2]", "0.5"])
def test_memory_one_needs_four_chances(chances):
    with pytest.raises(ValueError, match="chance"):
        mg.make_player(f"memory_one({chances})")


@pytest.mark.parametrize(
    ("settings", "theirs", "expected"),
    [
        ({"patience": 1}, "0101100", "0000010"),
        ({"punishment": 3}, "0110000", "0011100"),
        ({"escalation": 1}, "1001000100000", "0100110011100"),
        ({"suspicion": 2}, "00000", "11000"),
        ({"forgiveness": 1}, "11111", "00000"),
        ({"probing": 1}, "00000", "11111"),
    ],
)
def test_each_setting_of_the_reciprocator(settings, theirs, expected):
    assert answers(reciprocator(**settings), theirs) == expected


def test_a_reciprocator_punishes_with_the_move_that_leaves_least():
    # Against columns 0, 1 and 2, the other side can get at best 11, 7 and 6.
    assert answers(reciprocator(), "0120", "climbing", seat=1) == "0022"


def test_a_reciprocator_draws_among_outcomes_that_are_equally_fair():
    run = mg.simulate(
        reciprocator(), "uniform", "penalty", rounds=1, matches=40, seed=0, record=True
    )
    assert set(run.actions[:, 0]) == {0, 2}


def test_a_reciprocator_takes_up_the_fair_outcome_that_the_other_side_opens_with():
    assert {answers(reciprocator(), move * 3, "penalty")[1:] for move in "02"} == {"00", "22"}


def test_a_reciprocator_does_not_punish_with_a_forbidden_move():
    game = mg.Game([[3, 0], [5, 1], [-9999, -9999]], [[3, 5], [0, 1], [0, 0]])
    assert answers(reciprocator(), "110", game) == "011"


def test_q_table_learns_the_values_that_bellmans_equation_gives():
    spec = "q_table(gamma=0.8, step=0.5, exploration=1)"
    run = mg.simulate(
        spec, "tit_for_tat", DILEMMA, rounds=3000, matches=1, seed=0, keep_players=True
    )
    # In fifths, cooperating for ever is worth 3 / 0.2 = 15, and 0 + 0.8 * 15 after a defection.
    after_c, after_d = [15, 5 + 0.8 * 12], [12, 1 + 0.8 * 12]
    assert 5 * run.players[0].table == pytest.approx(np.array([after_c, after_c, after_d, after_d]))


def test_q_table_reads_only_its_own_rewards():
    games = mg.Game([[3, 0], [5, 1]]), DILEMMA
    assert len({answers("q_table", "0110100" * 9, game) for game in games}) == 1
    assert not mg.make_player("q_table").knows_payoffs


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("seat", [0, 1])
def test_the_measures_are_what_the_rounds_give(seat, compiled):
    game = mg.load_game("random(2, 3, zero_sum=False)")
    how = {"rounds": 25, "matches": 3, "seat": seat, "seed": 0, "compiled": compiled}
    run = mg.simulate("hedge", "markov", game, exact=True, strategies=True, **how)
    a, b = game.seat(seat).payoffs, game.seat(seat).opponent_payoffs
    for match, (xs, ys) in enumerate(zip(run.strategies, run.opponent_strategies, strict=True)):
        x, y = xs.mean(axis=0), ys.mean(axis=0)
        assert run.average_strategies[match] == pytest.approx(x)
        assert run.opponent_average_strategies[match] == pytest.approx(y)
        earned = [np.mean([p @ t @ q for p, q in zip(xs, ys, strict=True)]) for t in (a, b)]
        assert run.external_regrets[match] == pytest.approx((a @ y).max() - earned[0])
        assert run.opponent_external_regrets[match] == pytest.approx((x @ b).max() - earned[1])
        gaps = (a @ y).max() - x @ a @ y, (x @ b).max() - x @ b @ y
        assert run.nash_convs[match] == pytest.approx(sum(gaps))
        pairs = list(zip(run.actions[match], run.opponent_actions[match], strict=True))
        for pair, share in np.ndenumerate(run.joint_frequencies[match]):
            assert share == pairs.count(pair) / 25


def test_in_a_zero_sum_game_nash_conv_is_the_sum_of_the_external_regrets():
    run = mg.simulate("hedge", "regret_matching", matches=3, seed=0, exact=True)
    assert run.nash_convs == pytest.approx(run.external_regrets + run.opponent_external_regrets)


def test_the_table_tells_the_two_regrets_apart():
    run = mg.simulate("hedge", "blocks", matches=1, seed=0, exact=True)
    assert run.external_regrets[0] < 0.1 < 1 < run.regrets[0]
    assert "Best-reply regret" in str(run) and f"{run.external_regrets[0]:.3f}" in str(run)


@pytest.mark.parametrize(
    ("name", "option"), [("joint_frequencies", "record"), ("nash_convs", "exact")]
)
def test_a_measure_that_was_not_kept_names_its_option(name, option):
    with pytest.raises(AttributeError, match=f"{option}=True"):
        getattr(mg.simulate("mb1", "mb2", rounds=2, matches=1), name)

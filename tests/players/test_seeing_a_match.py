"""What `simulate` and `simulate_stones` record, print and draw."""

import pickle
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import strategies

import gym_matrixgames as mg

WIDE = mg.Game(np.random.default_rng(0).normal(size=(3, 4)))
BOTH_PATHS = [False, pytest.param(True, marks=pytest.mark.slow)]
PAIRINGS = ["mb1 mb2 --matches=2", "move_number random --runs=2"]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def panel(figure, title):
    (found,) = (axes for axes in figure.axes if axes.get_title().startswith(title))
    return found


def lines(axes):
    return {line.get_label(): line.get_xydata() for line in axes.get_lines()}


@pytest.mark.parametrize("compiled", BOTH_PATHS)
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("opponent", ["markov", "mind_reader", "best_context"])
def test_the_strategies_are_those_that_the_moves_came_from(opponent, seat, compiled):
    how = {"rounds": 30, "matches": 5, "seed": 0, "seat": seat, "exact": True, "compiled": compiled}
    run = mg.simulate("hedge", opponent, WIDE, strategies=True, **how)
    x, y, payoffs = run.strategies, run.opponent_strategies, WIDE.seat(seat).payoffs
    assert (x.shape, y.shape) == tuple((5, 30, moves) for moves in payoffs.shape)
    assert np.einsum("mri,ij,mrj->m", x, payoffs, y) / 30 == pytest.approx(run.expected_payoffs)
    assert np.take_along_axis(y, run.opponent_actions[..., None], 2).min() > 0
    assert (run.actions == mg.simulate("hedge", opponent, WIDE, record=True, **how).actions).all()


def test_a_strategy_is_that_of_its_own_round_even_if_it_is_changed_in_place():
    run = mg.simulate("hedge", "sequence([0, 2, 2])", rounds=6, matches=1, strategies=True)
    assert run.strategies[0, 1:] == pytest.approx(
        np.array(strategies("hedge", [0, 2, 2, 0, 2]))[-5:]
    )


def test_the_frame_has_a_row_for_each_round_of_each_match():
    run = mg.simulate("hedge", "markov", WIDE, rounds=7, matches=3, seed=0, strategies=True)
    frame = run.to_frame()
    assert frame.shape == (21, 6 + 3 + 4)
    assert frame.groupby("match").reward.mean().tolist() == pytest.approx(run.mean_payoffs)
    row = frame.set_index(["match", "round"]).loc[2, 5]
    assert row.opponent_strategy_3 == run.opponent_strategies[2, 5, 3]
    assert (row.action, row.opponent_reward) == (run.actions[2, 5], -run.rewards[2, 5])


def test_the_frame_has_no_columns_for_strategies_that_were_not_kept():
    assert mg.simulate("mb1", "mb2", matches=1, record=True).to_frame().shape == (200, 6)


def test_what_was_not_kept_is_asked_for():
    run = mg.simulate("mb1", "mb2", matches=1)
    with pytest.raises(AttributeError, match="record=True"):
        run.to_frame()
    with pytest.raises(AttributeError, match="strategies=True"):
        run.plot()


def test_a_match_that_was_not_played_cannot_be_drawn():
    with pytest.raises(ValueError, match="match"):
        mg.simulate("mb1", "mb2", matches=2, strategies=True).plot(2)


def test_strategies_too_many_for_memory_are_refused():
    with pytest.raises(MemoryError, match="strategies off"):
        mg.simulate("mb1", "mb2", matches=10**5, rounds=10**7, strategies=True)


def test_printing_says_who_earned_what():
    run = mg.simulate("sequence([1])", "sequence([0, 1])", rounds=10, matches=1, seat=1)
    earned = mg.load_game("chaves").payoffs[:2, 1].mean()
    first, second = (line.split()[-3:] for line in str(run).splitlines()[3:5])
    assert (first[:2], second[:2]) == ([f"{-earned:.3f}", "-2.306"], [f"{earned:.3f}", "2.306"])


def test_a_pickled_run_prints_the_same():
    run = mg.simulate("sequence([1])", "sequence([0, 1])", rounds=10, matches=1, seat=1)
    assert str(pickle.loads(pickle.dumps(run))) == str(run)


def test_printing_stone_runs_says_who_won_how_often():
    won = str(mg.simulate_stones("perfect", "random", games=5, runs=1)).splitlines()[3]
    assert won.split()[:2] == ["perfect", "100.0"]


@pytest.fixture(scope="module")
def wide_run():
    return mg.simulate("sequence([0, 1])", "markov", WIDE, matches=2, seed=0, strategies=True)


def test_the_figure_shows_the_payoff_beside_the_games_value(wide_run):
    payoff = lines(panel(wide_run.plot(1), "The payoff"))
    assert payoff["mean so far"][-1] == pytest.approx([200, wide_run.mean_payoffs[1]])
    assert payoff["the game's value"][0, 1] == WIDE.value


def test_the_figure_shows_the_path_in_the_simplex(wide_run):
    path = lines(panel(wide_run.plot(1), "The path"))  # Only one side has three moves.
    assert path["mean so far"][-1] == pytest.approx([0.5, 0])
    _, right, top = WIDE.maximin
    assert path["minimax"][0] == pytest.approx([right + top / 2, top * 3**0.5 / 2])


@pytest.mark.parametrize(("shape", "rounds"), [((1, 1), 1), ((2, 30), 2500)])
def test_any_game_can_be_drawn_and_labels_stay_text(shape, rounds, tmp_path):
    game = mg.Game(np.eye(*shape), name="$a^$", row_labels=["_$x^$", "b"][: shape[0]])
    figure = mg.simulate("hedge", "uniform", game, rounds=rounds, matches=1, strategies=True).plot()
    figure.savefig(tmp_path / "match.png")
    legend = panel(figure, "The strategy of hedge").get_legend()
    assert legend.get_texts()[-1].get_text() == "_$x^$"


def takes_of_one(axes, piles):
    """The height of the lowest layer at each pile."""
    layer = axes.collections[0].get_paths()[0]
    return [layer.contains_point((pile, 0.5)) for pile in piles]


@pytest.fixture(scope="module")
def stone_runs():
    return mg.simulate_stones("stones_left", "perfect", runs=2, seed=0, keep_players=True)


def test_the_stone_figure_puts_the_learned_table_beside_perfect_play(stone_runs):
    figure, piles = stone_runs.plot(), range(2, 21)
    assert takes_of_one(panel(figure, "Perfect"), piles) == [pile % 3 == 1 for pile in piles]
    table = np.array(stone_runs.players[0].table)
    clear = [pile for pile in piles if abs(table[pile, 0] - 0.5) > 0.01]
    assert takes_of_one(panel(figure, "Its play"), clear) == (table[clear, 0] > 0.5).tolist()


def test_the_stone_figures_learning_curve_averages_to_the_win_rate(stone_runs):
    rates, edges, _ = panel(stone_runs.plot(), "Learning").patches[0].get_data()
    assert np.average(rates, weights=np.diff(edges)) == pytest.approx(stone_runs.wins.mean())


def test_the_stone_frame_has_the_wins_of_each_run(stone_runs):
    won = stone_runs.to_frame().groupby("run").won.sum()
    assert won.tolist() == stone_runs.wins.sum(axis=1).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("players", PAIRINGS)
def test_the_command_draws_it(players, cli):
    ran = cli("match", *players.split(), "--figure=seen.png")
    assert ran.out == cli("match", *players.split()).out
    assert plt.imread("seen.png").std() > 0.1


@pytest.mark.slow
@pytest.mark.parametrize("players", PAIRINGS)
def test_the_command_refuses_a_figure_of_an_unknown_format(players, cli):
    ran = cli("match", *players.split(), "--figure=seen.doc")
    assert ran.status == 2 and ".png" in ran.err and not Path("seen.doc").exists()

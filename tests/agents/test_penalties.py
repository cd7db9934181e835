"""One huge penalty must not hide the other payoffs."""

import numpy as np
import pytest
from benchmark_helpers import planned

import gym_matrixgames as mg
from gym_matrixgames.games.solver import exact_strategies
from gym_matrixgames_agents import Safe, Uniform

PENALTIES = [-9999, -1e10, -1e18]
INFORMED = ["mb1", "mb2", "mb3", "ngram", "ensemble", "beat_last", "smooth_fictitious_play"]
INFORMED += ["hedge", "optimistic_hedge", "regret_matching", "regret_matching_plus", "planner"]
PLAIN = {"matches": 2, "seed": 0, "compiled": False}


def forbidden_row(penalty):
    return np.array([[penalty, penalty], [1, -1], [-1, 1]])


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("agent", [*INFORMED, "win_stay_lose_shift", "safe(mb2, budget=5)"])
def test_the_best_move_is_found_in_either_seat(agent, penalty):
    payoffs = forbidden_row(penalty)
    for seat, game in enumerate([mg.Game(payoffs), mg.Game(-payoffs.T)]):
        run = mg.simulate(agent, "mixed([0, 1])", game, rounds=60, seat=seat, **PLAIN)
        assert run.mean_payoffs.min() > 0.7


@pytest.mark.parametrize("agent", INFORMED)
def test_one_windfall_is_soon_forgotten(agent):
    opponent = f"sequence({[0] + [2] * 99})"
    game = mg.Game(forbidden_row(-1e18))
    run = mg.simulate(agent, opponent, game, rounds=100, seat=1, record=True, **PLAIN)
    assert run.rewards[:, 50:].mean() > 0.9


@pytest.mark.parametrize("agent", ["exp3", "wolf_phc", "reward_inaction", "roth_erev"])
@pytest.mark.parametrize("penalty", PENALTIES)
def test_learners_that_see_only_their_rewards(agent, penalty):
    game = mg.Game(forbidden_row(penalty))
    run = mg.simulate(agent, "mixed([0, 1])", game, rounds=500, record=True, **PLAIN)
    assert (run.actions[:, 400:] == 2).mean() > 0.85


@pytest.mark.parametrize(
    "agent", ["mb2", "hedge", "regret_matching_plus", "ensemble", "exp3", "planner"]
)
def test_a_rare_penalty_counts_at_its_true_size(agent):
    game = mg.Game([[-1e9, 3], [0, 1], [0, 2]])
    rounds = 400 if agent == "exp3" else 80
    run = mg.simulate(agent, "mixed([0.1, 0.9])", game, rounds=rounds, record=True, **PLAIN)
    late = run.actions[:, -30:]
    assert (late != 0).all() and (late == 2).mean() > 0.9


@pytest.mark.parametrize("penalty", PENALTIES)
def test_safe_keeps_its_promise_in_real_payoffs(penalty):
    game = mg.Game([[penalty, 3], [1, -1], [-1, 1]])
    view, total, rng = game.seat(0), 0.0, np.random.default_rng(0)
    player = Safe(Uniform(), budget=2)
    player.reset(view, rng)
    for n in range(1, 100):
        earns = player.strategy @ game.payoffs
        theirs = 1 if n % 5 == 0 else int(earns.argmin())  # A gift, and then the worst it can do.
        total += earns[theirs]
        assert total >= n * game.value - 2 - 1e-9
        player.observe(view, 1, theirs)


@pytest.mark.parametrize("penalty", PENALTIES)
def test_forbidden_moves_leave_the_solution_alone(penalty):
    rng = np.random.default_rng(0)
    for forbidden in (1, 2, 5):
        plain = mg.Game(rng.normal(size=(3, 4)))
        game = mg.Game(np.vstack([plain.payoffs, np.full((forbidden, 4), penalty)]))
        assert game.value == pytest.approx(plain.value)
        assert game.maximin[:3] == pytest.approx(plain.maximin) and not game.maximin[3:].any()
        assert exact_strategies(plain.payoffs)[1] == pytest.approx(plain.seat(1).maximin)


def test_the_best_possible_score_survives_a_penalty():
    game = mg.Game(forbidden_row(-1e18))
    cast = {"agents": "mb1", "protocols": "online", "opponents": "mixed([0.25, 0.75])"}
    (column,) = planned(games=[game], **cast)["boards"][0]["opponents"].values()
    assert column["ceiling"]["value"] == pytest.approx(0.5)


def test_ordinary_games_keep_their_whole_range():
    tables = [[[113, 65, 112], [141, 93, -56]], [[0, 0.001], [1, 2]], [[1, 0], [1e-17, 1]], [[0]]]
    for table in [*tables, *np.random.default_rng(0).normal(size=(300, 3, 3))]:
        seat = mg.Game(table).seat(0)
        assert (seat.origin, seat.span) == (np.min(table), np.ptp(table) or 1)


@pytest.mark.parametrize("payoffs", [[[0.12, 0.08], [0.07, 0.11]], [[0.11, 0.11]], [[0.11]]])
def test_small_scores_are_printed(payoffs, cli):
    mg.save_game([*payoffs, [-9999] * len(payoffs[0])], "game.json")
    last = [f"sequence([{move}])" for move in (len(payoffs) - 1, len(payoffs[0]) - 1)]
    rows = cli("match", *last, "--game=game.json", "--rounds=5", "--matches=2").out.splitlines()[
        3:5
    ]
    assert [row.split()[1][:5] for row in rows] == ["0.110", "-0.11"]

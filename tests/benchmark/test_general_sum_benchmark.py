"""Where both sides can gain, the benchmark has opponents and champions to match."""

import pytest
from benchmark_helpers import planned

import gym_matrixgames as mg

CONTROLS = {"tit_for_tat", "always_defect"}


def tables(game, **settings):
    return {table["protocol"]: table for table in planned(games=[game], **settings)["boards"]}


@pytest.mark.parametrize("game", ["prisoners_dilemma", "climbing", "shapley"])
def test_a_general_sum_game_has_reciprocators_and_the_planner(game):
    found = tables(game)
    assert "reciprocator" in found["generalist"]["population"]
    for table in found.values():
        assert any(spec.startswith("reciprocator(") for spec in table["opponents"])
        assert {q[3] for q in table["questions"] if q[0] == "modern"} == {"planner"}
        assert (set(table["agents"]) >= CONTROLS) == (game == "prisoners_dilemma")


def test_a_constant_sum_game_has_none_of_them():
    game = mg.Game([[3, 0], [1, 2]], [[14, 20], [18, 16]])
    for table in tables(game).values():
        named = " ".join([*table["agents"], *table["opponents"], *table["population"]])
        assert not any(name in named for name in ("reciprocator", "planner", *CONTROLS))


@pytest.mark.slow
def test_among_generalists_tit_for_tat_beats_defecting_and_the_planner_beats_both(
    tmp_path, without_figures
):
    agents = ["planner", "tit_for_tat", "always_defect"]
    sizes = {"seeds": 1, "matches": 10, "jobs": 1, "out": tmp_path}
    summary = mg.run_benchmark(
        agents, games="prisoners_dilemma", protocols="generalist", **sizes
    ).summary
    means = summary.query("opponent == '(mean)' and metric == 'payoff'")
    assert list(means.sort_values("mean", ascending=False).agent) == agents


@pytest.mark.slow
def test_q_table_plays_online_and_as_an_opponent(tmp_path, without_figures):
    cast = {"games": "rps", "protocols": "online", "opponents": ["sequence([0])", "q_table"]}
    sizes = {"seeds": 1, "online_matches": 2, "jobs": 1, "out": tmp_path}
    scores = mg.run_benchmark(["q_table"], **cast, **sizes).scores.query("metric == 'payoff'")
    found = dict(zip(scores.opponent, scores.score, strict=True))
    assert found["sequence([0])"] > 0.7 and abs(found["q_table"]) < 0.2
    assert set(scores.knows_payoffs) == {"no"}


def test_q_table_is_left_out_only_of_the_stone_games_online_table():
    found = {(t["kind"], t["protocol"]) for t in planned(agents="q_table")["boards"]}
    assert len(found) == 5 and ("stones", "online") not in found

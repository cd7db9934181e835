"""The stone game's generalists play matches from a lost position."""

import pytest
from benchmark_helpers import planned

import gym_matrixgames as mg
from gym_matrixgames_agents import OpponentModel


@pytest.mark.parametrize(
    ("game", "start"),
    [
        ("stones", "18 stones"),
        ("stones(21)", "21 stones"),
        ("stones(21, misere=True)", "19 stones"),
        ("stones([5, 14], takes=[1, 2, 3], first='random')", "12 stones"),
        ("stones(21, first='opponent')", "20 stones"),
        ("stones(2)", "a won position"),
        ("stones(takes=[1, 3])", "nobody can win"),
    ],
)
def test_only_the_generalists_start_from_the_largest_lost_pile(game, start):
    generalist, *others = planned(games=[game], agents="perfect")["boards"]
    assert start in generalist["rules"] and not any(table["rules"] for table in others)


def test_the_networks_observe_the_history_beside_two_controls():
    (table,) = planned(games="stones", protocols="generalist")["boards"]
    assert {"ppo", "ppo(observe=['pile'])", "perfect", "opponent_model"} <= set(table["agents"])
    assert not set(table["opponents"]) & set(table["population"])
    kinds = {"mends", "provoked"}
    assert not any(kind in " ".join(table["population"]) for kind in kinds)
    assert all(kind in " ".join(table["opponents"]) for kind in kinds)


class WinsFiveGames(mg.StonePlayer):
    """From 3 stones against take(1), it wins only the five games that follow its first 40."""

    def reset(self, game, rng):
        super().reset(game, rng)
        self.games = 0

    def plan(self, game, stones, turn):
        self.strategy = [1.0, 0.0] if 40 <= self.games < 45 else [0.0, 1.0]

    def finish(self, game, won):
        self.games += 1


@pytest.mark.slow
def test_a_learner_starts_each_match_as_it_was_trained_and_learns_on(tmp_path, without_figures):
    cast = {"games": "stones(3)", "protocols": "generalist", "opponents": "take(1)"}
    sizes = {"seeds": 1, "matches": 3, "train_games": 40, "jobs": 1, "out": tmp_path}
    assert mg.run_benchmark([WinsFiveGames], **cast, **sizes).scores.score.tolist() == [5 / 20]


@pytest.mark.slow
def test_a_networks_budget_counts_games_and_not_matches(tmp_path, without_figures):
    cast = {"games": "stones(6)", "protocols": "generalist", "opponents": "flawed"}
    sizes = {"seeds": 1, "matches": 2, "train_games": 400, "jobs": 1, "out": tmp_path}
    steps = mg.run_benchmark(
        ["ppo", "q_table", "stones_left"], **cast, **sizes
    ).scores.training_steps
    assert steps.between(2 * 400, 3 * 400 + 96).all()  # A game takes two or three steps.


class OwnModel(OpponentModel):
    pass


@pytest.mark.slow
def test_a_users_model_of_one_opponent_is_treated_as_ours_is(tmp_path, without_figures):
    cast = {"games": "stones(9)", "protocols": ["generalist", "specialist"], "opponents": "take(1)"}
    sizes = {"seeds": 1, "matches": 2, "train_games": 40, "jobs": 1, "out": tmp_path}
    scores = mg.run_benchmark([OwnModel, "opponent_model"], **cast, **sizes).scores
    assert (scores.groupby(["protocol", "mode"]).score.nunique() == 1).all()
    assert ((scores.training_steps > 0) == (scores.protocol == "specialist")).all()

import copy
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import read_csv

import gym_matrixgames as mg
from gym_matrixgames.benchmark.roshambo import scores


@pytest.mark.slow
@pytest.mark.parametrize(("bot", "published"), [("greenberg", 288.15), ("iocainebot", 255.00)])
def test_the_harness_gives_the_published_returns(cli, bot, published):
    cli("roshambo", f"roshambo('{bot}')", "--matches=3", "--jobs=1", "--out=bots.csv")
    means = [float(row["mean"]) for row in read_csv("bots.csv")]
    # Three matches a bot leave a standard error of about 4.
    assert len(means) == 43 and np.mean(means) == pytest.approx(published, abs=12)


@pytest.mark.slow
def test_the_command_and_the_ensemble(cli):
    ran = cli("roshambo", "ensemble", "--matches", 3, "--jobs", 1, "--out", "bots.csv")
    assert ran.status == 0 and "biased upward" in " ".join(ran.out.split())
    means = {row["bot"]: float(row["mean"]) for row in read_csv("bots.csv")}
    assert np.mean(list(means.values())) > 300 and means["rockbot"] > 990


@pytest.mark.slow
def test_the_command_trains_saves_and_scores_ppo(cli, monkeypatch):
    monkeypatch.setattr("pyspiel.roshambo_bot_names", lambda: ["copybot", "rockbot"])
    small = "--matches", 2, "--jobs", 1
    ran = cli(
        "roshambo", "ppo", "--train-steps", 4096, "--save", "ppo.zip", "--out", "a.csv", *small
    )
    assert "Trained ppo for 4,096 steps" in ran.out
    record = zipfile.ZipFile("ppo.zip").read("matrixgames.json")
    assert b'"own_history"' in record and b'"blend"' not in record
    assert cli("roshambo", "policy('ppo.zip')", "--out", "b.csv", *small).status == 0
    assert [row["mean"] for row in read_csv("a.csv")] == [row["mean"] for row in read_csv("b.csv")]


@pytest.mark.slow
def test_seeding_every_throw_leaves_a_bots_draws_unpredictable():
    # On the C library's own stream Greenberg wins about 25 from this bot, and 100 with poor seeds.
    run = mg.simulate(
        "roshambo('greenberg')", "roshambo('boom')", "rps", rounds=1000, matches=20, seed=0
    )
    assert 10 < 1000 * run.mean_payoffs.mean() < 45


def test_intervals_cover_the_three_scores():
    rng, truth = np.random.default_rng(0), np.array([-8.0, -6, 0, 0, 50, 300])
    found = [
        scores({str(i): rng.normal(mean, 25, 20) for i, mean in enumerate(truth)})[:3]
        for _ in range(300)
    ]
    for estimates, right in zip(zip(*found, strict=True), (56, 8, 48), strict=True):
        assert np.mean([low <= right <= high for _, low, high in estimates]) > 0.92


def test_no_interval_passes_the_most_that_a_match_can_lose():
    assert scores({"a": np.array([-1000.0, -400.0])}).exploitability.high == 1000


def test_bots_repeat_from_a_seed_even_when_interleaved_or_copied():
    options = {"game": "rps", "opponent": "roshambo('switchalot')", "rounds": 30}
    env, pair = gym.make("MatrixGame-v0", **options), gym.make_vec("MatrixGame-v0", 2, **options)
    env.reset(seed=0), pair.reset(seed=0)
    alone = [env.step(0)[1] for _ in range(10)]
    twin = copy.deepcopy(env)
    alone += [env.step(0)[1] for _ in range(20)]
    assert [twin.step(0)[1] for _ in range(20)] == alone[10:]
    assert [pair.step([0, 1])[1][0] for _ in range(30)] == alone


def test_a_bot_is_never_played_past_its_promise():
    with pytest.raises(ValueError, match="rounds="):
        mg.simulate("uniform", "roshambo('iocainebot')", "rps", rounds=1001, matches=1)
    assert (
        mg.simulate(
            "sequence([1])", "roshambo('rockbot', 1001)", "rps", rounds=1001, matches=1
        ).mean_payoffs
        == 1
    )


def test_an_openspiel_without_bots_is_explained(monkeypatch):
    monkeypatch.delattr("pyspiel.make_roshambo_bot")
    with pytest.raises(ImportError, match="no RoShamBo bots"):
        mg.make_player("roshambo('rockbot')")


@pytest.mark.slow
def test_the_command_trains_as_the_benchmark_does(cli, monkeypatch):
    monkeypatch.setattr("pyspiel.roshambo_bot_names", lambda: ["rockbot", "rotatebot"])
    cast = {"opponents": "roshambo", "seeds": 1, "train_steps": 1024, "matches": 2, "jobs": 1}
    mg.run_benchmark(["a2c"], out="out", **cast)
    cli("roshambo", "a2c", "--train-steps=1024", "--matches=2", "--jobs=1", "--save=a2c.zip")
    played = [
        mg.simulate(f"policy({str(path)!r})", "markov", "rps", matches=1, seed=0, strategies=True)
        for path in ("a2c.zip", *Path("out/policies").iterdir())
    ]
    assert np.array_equal(played[0].strategies, played[1].strategies)

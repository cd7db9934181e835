"""A model after `train`: what it goes on with, and what its players and files do not."""

import base64
import functools
import json
import os
import pickle
import zipfile

import gymnasium as gym
import numpy as np
import pytest
import torch
from helpers import FIXTURES
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.sb2_compat.rmsprop_tf_like import RMSpropTFLike
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.utils import LinearSchedule

import gym_matrixgames as mg
from gym_matrixgames import sb3

pytestmark = pytest.mark.slow
# The value is 75 and the range is 300, so the shaped rewards are (payoff - 75) * 6 / 300.
GAME = {"game": [[100, 0], [0, 300]], "opponent": "uniform"}
RAW, SHAPED = {0, 100, 300}, {-1.5, 0.5, 4.5}


def env():
    return gym.make("MatrixGame-v0", **GAME)


class Notes(BaseCallback):
    def __init__(self):
        super().__init__()
        self.rewards, self.rates = set(), []

    def _on_step(self):
        self.rewards |= set(self.locals["rewards"].tolist())
        return True

    def _on_rollout_end(self):
        self.rates.append(self.model.lr_schedule(self.model._current_progress_remaining))


def go_on(model, steps=100):
    model.learn(steps, callback=(notes := Notes()))
    scale = "shaped" if notes.rewards <= SHAPED else "raw" if notes.rewards <= RAW else None
    return scale, model.policy.optimizer.param_groups[0]["lr"], model.num_timesteps


@pytest.mark.parametrize("algorithm", ["ppo", "a2c", "dqn"])
def test_a_model_goes_on_alike_wherever_it_comes_from(algorithm, tmp_path):
    model = sb3.train(algorithm, **GAME, train_steps=512, seed=0)
    sb3.save_model(model, path := tmp_path / "model")
    expected = go_on(model, 256)
    assert expected[:2] == ("shaped", model.learning_rate)
    assert go_on(sb3.load_model(path, env()), 256) == expected

    model.set_env(sb3.native_vec_env("MatrixGame-v0", model.n_envs, **GAME))
    assert go_on(model, 256) == expected
    model.save(path)
    sb3.save_model(type(model).load(path), path, env())
    assert go_on(sb3.load_model(path, env()), 256) == expected


def test_a_model_that_had_raw_rewards_keeps_them(tmp_path):
    unshaped = sb3.train(**GAME, train_steps=256, hyperparameters={"shaped": False})
    for model in (unshaped, PPO("MlpPolicy", env(), n_steps=64)):
        sb3.save_model(model, tmp_path / "model")
        assert go_on(sb3.load_model(tmp_path / "model", env()))[0] == "raw"


def test_a_file_of_release_1_1_0_goes_on_with_shaped_rewards():
    with pytest.warns(UserWarning, match="goes on with shaped=True"):
        model = sb3.load_model(FIXTURES / "policy_1_1_0.zip", env())
    assert go_on(model)[:2] == ("shaped", 0.01)


def test_every_update_of_a_budget_learns():
    settings = {"n_envs": 2, "n_steps": 16, "batch_size": 32, "learning_rate": 0.01}
    for steps, rates in ((32, [0.01]), (128, [0.01, 0.0075, 0.005, 0.0025])):
        sb3.train(train_steps=steps, hyperparameters=settings, callback=(notes := Notes()))
        assert notes.rates == pytest.approx(rates)


def test_a_budget_in_games_is_annealed(cli, without_figures, monkeypatch):
    notes, learn = Notes(), PPO.learn
    monkeypatch.setattr(
        PPO, "learn", lambda model, steps, callback, **how: learn(model, steps, [*callback, notes])
    )
    cast = {"games": "stones", "protocols": "specialist", "opponents": "random", "train_games": 100}
    mg.run_benchmark(["ppo(n_envs=4, n_steps=8, batch_size=32)"], **cast, seeds=1, jobs=1)
    assert notes.rates == sorted(notes.rates, reverse=True)
    assert 0 < notes.rates[-1] < notes.rates[0] / 5


@pytest.mark.parametrize("algorithm", ["ppo", "dqn", "recurrent_ppo"])
def test_a_player_stays_as_it_was_when_its_model_trains_on(algorithm):
    model = sb3.train(algorithm, **GAME, train_steps=256, seed=0)
    before = sb3.as_player(model)
    play = functools.partial(mg.simulate, game=GAME["game"], matches=2, seed=0, exact=True)
    score = play(before, "uniform").expected_payoffs
    model.policy.load_from_vector(-model.policy.parameters_to_vector() * 3)
    assert np.array_equal(play(before, "uniform").expected_payoffs, score)
    assert not np.array_equal(play(sb3.as_player(model), "uniform").expected_payoffs, score)


def test_training_on_the_cpu_seeds_no_gpu(monkeypatch):
    seeded = []
    monkeypatch.setattr(torch.cuda, "manual_seed_all", seeded.append)
    sb3.train(train_steps=256, seed=0)
    assert not seeded
    torch.manual_seed(5)
    assert seeded == [5]


def with_entry(path, name, entry):
    with zipfile.ZipFile(path) as opened:
        files = {each: opened.read(each) for each in opened.namelist()}
    files["data"] = json.dumps(json.loads(files["data"]) | {name: entry})
    with zipfile.ZipFile(changed := path.with_name("changed.zip"), "w") as opened:
        for each, content in files.items():
            opened.writestr(each, content)
    return changed


@pytest.mark.filterwarnings("ignore:.* as code")
def test_no_entry_of_a_file_runs_its_code_unless_it_is_trusted(tmp_path):
    class Marks:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "mark"),)

    sb3.save_model(PPO("MlpPolicy", env()), path := tmp_path / "model.zip")
    with zipfile.ZipFile(path) as opened:
        names = [*json.loads(opened.read("data")), "env", "note"]
    entry = {":serialized:": base64.b64encode(pickle.dumps({"inside": [Marks()]})).decode()}
    for name in names:
        changed = with_entry(path, name, entry)
        for load in (sb3.load_model, lambda file, _: mg.make_player(f"policy({str(file)!r})")):
            try:
                load(changed, None)
            except ValueError as error:
                assert "changed.zip" in str(error)
    assert not (tmp_path / "mark").exists()
    sb3.load_model(changed, None, trust=True)
    assert (tmp_path / "mark").exists()


def test_a_network_that_only_the_file_defines_needs_trust(tmp_path):
    class Doubles(FlattenExtractor):
        def forward(self, observations):
            return 2 * observations

    model = PPO("MlpPolicy", env(), policy_kwargs={"features_extractor_class": Doubles})
    sb3.save_model(model, path := tmp_path / "model.zip")
    with pytest.raises(ValueError, match=r"policy_kwargs.*trust=True"):
        mg.make_player(f"policy({str(path)!r})")
    players = sb3.as_player(model), f"policy({str(path)!r}, trust=True)"
    runs = [mg.simulate(each, "mb1", GAME["game"], matches=2, seed=0) for each in players]
    assert np.array_equal(runs[0].mean_payoffs, runs[1].mean_payoffs)


@pytest.mark.filterwarnings("error")
def test_all_that_is_made_of_library_classes_opens_whole_without_trust(tmp_path):
    network = {"activation_fn": functools.partial(torch.nn.LeakyReLU, 0.3), "net_arch": [8]}
    model = DQN(
        "MlpPolicy",
        env(),
        LinearSchedule(0.01, 0.001, 0.5),
        buffer_size=500,
        train_freq=(1, "episode"),
        policy_kwargs=network | {"optimizer_class": RMSpropTFLike},
    ).learn(200)
    sb3.save_model(model, tmp_path / "model")
    ours, theirs = sb3.load_model(tmp_path / "model", None), DQN.load(tmp_path / "model")
    for name in vars(theirs).keys() - {"replay_buffer", "_last_original_obs"}:
        assert repr(getattr(ours, name)) == repr(getattr(theirs, name)), name

"""Every algorithm as a player and as a file."""

import functools
import json
import zipfile

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO

import gym_matrixgames as mg
from gym_matrixgames import sb3
from gym_matrixgames.sb3.pickles import holds_bytecode

pytestmark = pytest.mark.slow

GAME = {"game": "rps", "rounds": 30}


def rps():
    return gym.make("MatrixGame-v0", **GAME)


class Curious(PPO):
    """Has a network of its own, and a `predict` that changes nothing."""

    def _setup_model(self):
        super()._setup_model()
        self.curiosity = torch.nn.Linear(1, 1)

    def _get_torch_save_params(self):
        return ["policy", "policy.optimizer", "curiosity"], []

    def predict(self, *arguments, **options):
        return super().predict(*arguments, **options)


def rewards_in_env(model):
    env, rewards, state = rps(), [], None
    observation, _ = env.reset(seed=1)
    for _ in range(GAME["rounds"]):
        action, state = model.predict(observation, state, deterministic=True)
        observation, reward, *_ = env.step(action)
        rewards.append(reward)
    return rewards


def rewards_as_player(player):
    run = mg.simulate(player, "random_mix", **GAME, matches=1, seed=1, record=True, compiled=False)
    return run.rewards.ravel().tolist()


def saved(path):
    return f"policy({str(path)!r}, deterministic=True)"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as opened:
        files = {each: opened.read(each) for each in opened.namelist()}
    files[name] = change(files[name].decode())
    with zipfile.ZipFile(path, "w") as opened:
        for each, content in files.items():
            opened.writestr(each, content)


def pretend_another_python(path):
    rewrite(path, "system_info.txt", lambda text: text.replace("Python: 3.", "Python: 2."))


@pytest.mark.parametrize("cls", [A2C, DQN, TRPO, QRDQN, ARS, MaskablePPO, RecurrentPPO, Curious])
def test_any_algorithm_plays_as_its_own_predict_does(cls, tmp_path):
    model = cls("MlpLstmPolicy" if cls is RecurrentPPO else "MlpPolicy", rps(), seed=0)
    size = len(model.policy.parameters_to_vector())
    model.policy.load_from_vector(np.random.default_rng(0).normal(0, 0.3, size))
    expected = rewards_in_env(model)
    sb3.save_model(model, tmp_path / "gamma0.5.zip")
    loaded = sb3.load_model(tmp_path / "gamma0.5", rps())
    assert type(loaded) is cls and rewards_in_env(loaded) == expected
    assert rewards_as_player(sb3.as_player(model, deterministic=True)) == expected
    assert rewards_as_player(saved(tmp_path / "gamma0.5")) == expected


def test_a_subclass_that_is_not_here_loads_as_its_base(tmp_path):
    sb3.save_model(model := Curious("MlpPolicy", rps()), path := tmp_path / "model.zip")
    rewrite(path, "matrixgames.json", lambda text: text.replace("Curious", "Gone"))
    with pytest.warns(UserWarning, match="plain PPO"):
        assert rewards_in_env(sb3.load_model(path, rps())) == rewards_in_env(model)


def test_a_predict_that_plays_otherwise_is_refused(tmp_path):
    class Greedy(PPO):
        def predict(self, observation, deterministic=False):
            return super().predict(observation, deterministic=True)

    model = Greedy("MlpPolicy", rps(), seed=0)
    sb3.as_player(model, deterministic=True)
    for use in (sb3.as_player, lambda model: sb3.save_model(model, tmp_path / "model")):
        with pytest.raises(ValueError, match="predict of its own"):
            use(model)


def scheduled():
    return PPO("MlpPolicy", rps(), lambda left: left**2 / 100, clip_range=lambda left: left / 5)


def test_lambda_schedules_load_on_any_python(tmp_path):
    sb3.save_model(scheduled(), path := tmp_path / "model.zip")
    with zipfile.ZipFile(path) as opened:
        assert json.loads(opened.read("matrixgames.json"))["version"] == 3
        assert not any(map(holds_bytecode, json.loads(opened.read("data")).values()))
    assert sb3.load_model(path, rps(), trust=True).lr_schedule(1 / 3) == (1 / 3) ** 2 / 100
    untrusted = sb3.load_model(path, rps())
    pretend_another_python(path)
    for model in (untrusted, sb3.load_model(path, rps(), trust=True), PPO.load(path)):
        found = model.lr_schedule(1 / 3), model.clip_range(1 / 3)
        assert found == pytest.approx((1 / 900, 1 / 15), rel=1e-5)


def test_lambda_schedules_of_format_1_run_only_if_trusted_and_of_this_python(tmp_path):
    model, path = scheduled(), tmp_path / "model.zip"
    model.save(path)
    record = {"format": "gym-matrixgames policy", "version": 1, "algorithm": "ppo"}
    record["env"] = {
        "game": {"payoffs": mg.load_game("rps").payoffs.tolist()},
        "history": 10,
        "observe": ["history", "frequencies"],
    }
    with zipfile.ZipFile(path, "a") as opened:
        opened.writestr("matrixgames.json", json.dumps(record))
    load = functools.partial(sb3.load_model, path, rps(), shaped=False)
    assert load(trust=True).clip_range(0.5) == 0.1
    with pytest.warns(UserWarning, match=r"learning_rate and clip_range.*trust=True"):
        assert load().clip_range(0.5) == 0.2
    pretend_another_python(path)
    assert rewards_as_player(saved(path)) == rewards_in_env(model)
    with pytest.warns(UserWarning, match="the Python that saved it"):
        assert load(trust=True).clip_range(0.5) == 0.2


def test_loading_leaves_the_envs_seed_alone(tmp_path):
    sb3.save_model(A2C("MlpPolicy", rps(), seed=7).learn(5), tmp_path / "model")
    env = rps()
    env.reset(seed=1)
    model = sb3.load_model(tmp_path / "model", env).learn(5, reset_num_timesteps=False)
    assert (env.np_random_seed, model.seed) == (1, 7)

"""SB3's own files play as the model's `predict` does in its env, or are refused."""

import base64
import json
import pickle
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.callbacks import CheckpointCallback, EvalCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import (
    SubprocVecEnv,
    VecEnvWrapper,
    VecFrameStack,
    VecNormalize,
)

import gym_matrixgames as mg
from gym_matrixgames import sb3

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("cli"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]
# The default observation of another history has the same size.
OPTIONS = {"game": "rps", "rounds": 30, "history": 2, "observe": ["history", "own_history"]}


def rps():
    return gym.make("MatrixGame-v0", **OPTIONS)


def envs(subprocesses=False, env_kwargs=OPTIONS, **how):
    if subprocesses:
        how |= {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": "fork"}}
    return make_vec_env("MatrixGame-v0", 2, seed=0, env_kwargs=env_kwargs, **how)


def shuffled(model):
    """Large random weights make every move depend on the observation."""
    size = len(model.policy.parameters_to_vector())
    model.policy.load_from_vector(np.random.default_rng(0).normal(0, 1, size))
    return model


def assert_plays_as(player, model, normaliser=None):
    env, expected, state = rps(), [], None
    seen, _ = env.reset(seed=1)
    for _ in range(OPTIONS["rounds"]):
        seen = normaliser.normalize_obs(seen) if normaliser else seen
        action, state = model.predict(seen, state, deterministic=True)
        expected.append(int(action))
        seen = env.step(action)[0]
    run = mg.simulate(player, "random_mix", "rps", rounds=30, matches=1, seed=1, record=True)
    assert run.actions[0].tolist() == expected


def saved(options=""):
    return f"policy('model.zip', deterministic=True, {options})"


@pytest.mark.parametrize("cls", [PPO, A2C, DQN, TRPO, QRDQN, ARS, MaskablePPO, RecurrentPPO])
def test_every_algorithms_file_plays_and_loads_as_that_algorithm(cls):
    model = shuffled(cls("MlpLstmPolicy" if cls is RecurrentPPO else "MlpPolicy", rps()))
    model.save("model")
    assert_plays_as(saved(), model)
    assert_plays_as(sb3.as_player(cls.load("model"), deterministic=True), model)
    assert type(sb3.load_model("model", rps())) is cls


@pytest.mark.parametrize("subprocesses", [False, True])
def test_the_files_of_callbacks_are_scored_beside_mb2(subprocesses, cli, without_figures):
    callbacks = [
        CheckpointCallback(10, "."),
        EvalCallback(envs(subprocesses), None, None, 1, 10, best_model_save_path=".", verbose=0),
    ]
    model = A2C("MlpPolicy", env := envs(subprocesses), lambda left: left / 100).learn(
        20, callbacks
    )
    env.close()
    model.save("model")
    agents = [f"--agent=policy('{n}.zip')" for n in ("model", "best_model", "rl_model_20_steps")]
    small = ["--seeds=1", "--matches=1", "--jobs=1", "--opponent=uniform", "--protocol=specialist"]
    ran = cli("benchmark", "--game=rps", "--agent=mb2", *agents, *small, "--out=out")
    assert ran.status == 0 and set(mg.load_results("out").summary.observed) == {
        "moves",
        "history + own_history",
    }


def test_a_stone_models_file_plays():
    PPO("MlpPolicy", gym.make("StoneGame-v0", stones=7, takes=(1, 3))).save("model")
    assert mg.simulate_stones(saved(), "random", stones=7, takes=(1, 3), games=1, runs=1).wins.all()


def test_the_record_needs_no_import_of_this_package():
    A2C("MlpPolicy", rps()).save("model")
    with zipfile.ZipFile("model.zip") as opened:
        pickled = base64.b64decode(
            json.loads(opened.read("data"))["observation_space"][":serialized:"]
        )
    assert b"gym_matrixgames" not in pickled
    assert json.loads(pickle.loads(pickled).matrixgames)["version"] == 1


def test_an_older_file_needs_its_envs_options():
    del (env := rps()).observation_space.matrixgames
    (model := shuffled(A2C("MlpPolicy", env).learn(10))).save("model")
    with pytest.raises(ValueError, match=r"policy\('model.zip', game="):
        mg.make_player(saved())
    with pytest.raises(ValueError, match="Give all the options"):
        mg.make_player(saved("game='rps'"))
    assert_plays_as(saved(", ".join(f"{k}={v!r}" for k, v in OPTIONS.items())), model)
    assert type(sb3.load_model("model", rps())) is A2C


def test_options_that_contradict_the_record_are_refused():
    A2C("MlpPolicy", rps()).save("model")
    with pytest.raises(ValueError, match="was trained with history=2"):
        mg.make_player(saved("game='rps', history=3"))


class Stubborn(gym.ActionWrapper):
    def action(self, action):
        return min(action, 1)


@pytest.mark.parametrize("subprocesses", [False, True])
def test_a_wrapper_that_leaves_no_trace_in_the_observations_is_still_found(subprocesses):
    A2C("MlpPolicy", env := envs(subprocesses, wrapper_class=Stubborn)).learn(10).save("model")
    env.close()
    for use in (
        lambda: mg.make_player(saved()),
        lambda: sb3.load_model("model", rps()),
        lambda: sb3.as_player(A2C.load("model"), rps()),
    ):
        with pytest.raises(ValueError, match="trained under Stubborn"):
            use()


class Turned(VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_async(self, actions):
        self.venv.step_async((actions + 1) % 3)

    def step_wait(self):
        return self.venv.step_wait()


@pytest.mark.parametrize("subprocesses", [False, True])
def test_a_wrapper_around_the_vec_env_is_found(subprocesses):
    model = A2C("MlpPolicy", env := Turned(envs(subprocesses))).learn(10)
    env.close()
    model.save("model")
    with pytest.raises(ValueError, match="trained under Turned"):
        mg.make_player(saved())


@pytest.mark.parametrize("subprocesses", [False, True])
@pytest.mark.parametrize("steps_before", [0, 10])
def test_a_file_is_not_played_by_the_record_of_an_earlier_training(subprocesses, steps_before):
    earlier = envs(subprocesses, env_kwargs=OPTIONS | {"game": "chaves"})
    model = A2C("MlpPolicy", earlier)
    (model.learn(steps_before) if steps_before else model).save("model")
    earlier.close()
    (model := shuffled(A2C.load("model", rps()).learn(10))).save("model")
    with pytest.raises(ValueError, match="after SB3's own load"):
        mg.make_player(saved())
    with pytest.raises(ValueError, match="Pass env="):
        sb3.as_player(A2C.load("model"))
    assert_plays_as(saved(", ".join(f"{k}={v!r}" for k, v in OPTIONS.items())), model)


def test_a_loaded_model_that_has_not_trained_on_keeps_its_record():
    (model := shuffled(A2C("MlpPolicy", rps()).learn(10))).save("first")
    A2C.load("first").save("model")
    assert_plays_as(saved(), model)


def test_after_load_model_the_record_is_of_the_new_training():
    A2C("MlpPolicy", rps()).learn(10).save("first")
    (model := shuffled(sb3.load_model("first", rps()).learn(10))).save("model")
    assert_plays_as(saved(), model)


def test_stacked_observations_are_refused():
    A2C("MlpPolicy", VecFrameStack(envs(), 2)).learn(10).save("model")
    with pytest.raises(ValueError, match="wrapper with a space of its own"):
        mg.make_player(saved())
    with pytest.raises(ValueError, match="Stacked"):
        mg.make_player(saved("game='rps', history=2, observe=['history', 'own_history']"))


def test_an_unknown_wrapper_is_refused_until_it_is_tried_and_saving_never_runs_it():
    steps = []

    class Logs(gym.Wrapper):
        def step(self, action):
            steps.append(action)
            return self.env.step(action)

    (model := shuffled(A2C("MlpPolicy", Logs(rps())))).save("model")
    with pytest.raises(ValueError, match=r"under Logs.*save_model"):
        mg.make_player(saved())
    assert not steps
    sb3.save_model(A2C.load("model"), "model", Logs(rps()))
    assert_plays_as(saved(), model)


def test_known_harmless_wrappers_are_accepted():
    env = ActionMasker(gym.wrappers.ClipReward(Monitor(rps()), 0, 1), lambda env: np.ones(3, bool))
    (model := shuffled(MaskablePPO("MlpPolicy", env))).save("model")
    assert_plays_as(saved(), model)


def test_the_record_is_of_the_env_that_the_model_has_now():
    model = A2C("MlpPolicy", gym.make("MatrixGame-v0", **OPTIONS | {"game": "chaves"}))
    model.set_env(rps())
    shuffled(model).save("model")
    assert_plays_as(saved(), model)


def test_a_model_that_trains_on_without_its_wrapper_is_accepted():
    A2C("MlpPolicy", Stubborn(rps())).learn(10).save("model")
    model = A2C.load("model", rps()).learn(10)
    assert_plays_as(sb3.as_player(model, deterministic=True), model)


@pytest.mark.parametrize("cls", [A2C, DQN])
@pytest.mark.parametrize("subprocesses", [False, True])
def test_a_normalised_model_plays_as_it_does_behind_its_wrapper(cls, subprocesses):
    env = VecNormalize(envs(subprocesses), clip_obs=1.2)
    model = shuffled(cls("MlpPolicy", env, seed=0).learn(90))
    player = sb3.as_player(model, deterministic=True)
    env.save("stats.pkl")
    model.save("model")
    with pytest.raises(ValueError, match="vec_normalize="):
        mg.make_player(saved())
    assert_plays_as(saved("vec_normalize='stats.pkl'"), model, env)
    loaded = sb3.as_player(
        cls.load("model"), VecNormalize.load("stats.pkl", envs()), deterministic=True
    )
    assert_plays_as(loaded, model, env)
    with pytest.raises(ValueError, match="statistics"):
        sb3.as_player(cls.load("model"), VecNormalize(envs()))
    sb3.save_model(model, "model")
    assert_plays_as(saved(), model, env)

    env.obs_rms.mean += 1  # The player's statistics are frozen.
    assert_plays_as(player, model, VecNormalize.load("stats.pkl", envs()))
    env.close()


def test_load_model_trains_on_from_the_statistics():
    model = A2C("MlpPolicy", env := VecNormalize(envs(), gamma=0.5)).learn(100)
    sb3.save_model(model, "ours")
    model.save("model")
    env.save("stats.pkl")
    for loaded in (
        sb3.load_model("ours", rps()),
        sb3.load_model("ours", VecNormalize(envs(), gamma=0.5)),
        sb3.load_model("model", envs(), vec_normalize="stats.pkl"),
        sb3.load_model("model", VecNormalize.load("stats.pkl", envs())),
    ):
        found = loaded.get_vec_normalize_env()
        assert (found.obs_rms.var == env.obs_rms.var).all() and found.gamma == 0.5
        assert found.ret_rms.var == env.ret_rms.var
        loaded.learn(10)
        assert found.obs_rms.count > env.obs_rms.count
        loaded.save("again")
        mg.make_player("policy('again.zip', vec_normalize='stats.pkl')")
    with pytest.raises(ValueError, match="vec_normalize="):
        sb3.load_model("model", rps())


def test_statistics_must_be_the_models_own():
    (env := VecNormalize(envs())).reset()
    env.save("stats.pkl")
    A2C("MlpPolicy", rps()).learn(10).save("model")
    with pytest.raises(ValueError, match="needs no statistics"):
        mg.make_player(saved("vec_normalize='stats.pkl'"))


def test_no_code_in_a_file_of_statistics_is_run():
    class Touches:
        def __reduce__(self):
            return Path.touch, (Path("touched"),)

    A2C("MlpPolicy", rps()).save("model")
    Path("stats.pkl").write_bytes(pickle.dumps(Touches()))
    with pytest.raises(ValueError, match=r"not a file of VecNormalize\.save"):
        mg.make_player(saved("vec_normalize='stats.pkl'"))
    assert not Path("touched").exists()

"""A wrapper either leaves a score as it is, or is refused."""

import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from sb3_contrib import MaskablePPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import A2C, DQN
from stable_baselines3.common import vec_env
from stable_baselines3.common.monitor import Monitor

import gym_matrixgames as mg
from gym_matrixgames import sb3

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def rps():
    return gym.make("MatrixGame-v0", game="rps", history=1)


class Bonus(gym.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation, reward + 1, *rest


class Mirror(gym.Wrapper):
    def step(self, action):
        observation, *rest = self.env.step(action)
        return observation[::-1], *rest


class Stubborn(gym.Wrapper):
    def step(self, action):
        return self.env.step(min(action, 1))


class VecBonus(vec_env.VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        observations, rewards, *rest = self.venv.step_wait()
        return observations, rewards + 1, *rest


class VecStubborn(VecBonus):
    def step_async(self, actions):
        self.venv.step_async(np.minimum(actions, 1))


def dummy(*makers):
    return vec_env.DummyVecEnv(list(makers or [rps]))


HARMLESS = [
    lambda: Monitor(wrappers.TimeLimit(rps(), 50)),
    lambda: wrappers.NormalizeReward(wrappers.ClipReward(rps(), 0, 1)),
    lambda: wrappers.FlattenObservation(rps()),
    lambda: Bonus(Monitor(rps())),
    lambda: VecBonus(vec_env.VecMonitor(vec_env.VecNormalize(dummy(), norm_obs=False))),
]
CHANGING = [
    lambda: wrappers.TransformObservation(rps(), lambda seen: seen[::-1], None),
    lambda: wrappers.StickyAction(rps(), 0.001),
    lambda: wrappers.MaxAndSkipObservation(rps(), 2),
    lambda: Monitor(Mirror(rps())),
    lambda: Stubborn(rps()),
    lambda: dummy(rps, lambda: wrappers.DelayObservation(rps(), 1)),
    lambda: vec_env.VecFrameStack(dummy(), 2),
    lambda: VecStubborn(dummy()),
]


@pytest.mark.slow
@pytest.mark.parametrize("make", HARMLESS)
def test_harmless_wrappers_are_accepted(make):
    env = make()
    model = A2C("MlpPolicy", env).learn(10)
    observations = model.env.reset()
    first = mg.simulate(
        sb3.as_player(model, deterministic=True), "uniform", "rps", matches=1, record=True
    )
    assert first.actions[0, 0] == model.predict(observations, deterministic=True)[0][0]
    assert mg.as_policy("sequence([2])", env).predict(observations)[0][0] == 2


@pytest.mark.parametrize("make", CHANGING)
def test_wrappers_that_change_the_play_are_refused(make, tmp_path):
    model = A2C("MlpPolicy", make())
    for use in (
        lambda: sb3.as_player(model),
        lambda: sb3.as_player(model, rps()),
        lambda: sb3.save_model(model, tmp_path / "model"),
        lambda: mg.as_policy("mb1", make()),
    ):
        with pytest.raises(ValueError, match="changes the observations"):
            use()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_wrappers_are_found_in_other_processes():
    fine = vec_env.SubprocVecEnv([lambda: Bonus(rps())], "fork")
    mirrored = vec_env.SubprocVecEnv([rps, lambda: Monitor(Mirror(rps()))], "fork")
    mg.as_policy("mb1", fine)
    with pytest.raises(ValueError, match="VecBonus could not be copied"):
        mg.as_policy("mb1", VecBonus(fine))
    assert fine.reset().shape == (1, 6)
    with pytest.raises(ValueError, match="Mirror"):
        sb3.as_player(A2C("MlpPolicy", mirrored))
    fine.close(), mirrored.close()


@pytest.mark.slow
def test_gymnasiums_vector_wrappers_are_judged_too():
    native = gym.make_vec("MatrixGame-v0", 2)
    mg.as_policy("mb1", wrappers.vector.RecordEpisodeStatistics(native))
    mg.as_policy("mb1", wrappers.vector.NormalizeReward(native))
    for env in (
        wrappers.vector.TransformAction(native, lambda actions: 2 - actions),
        gym.make_vec("MatrixGame-v0", 1, "sync", wrappers=[Mirror]),
        gym.make_vec("MatrixGame-v0", 1, "async", wrappers=[Mirror]),
    ):
        with pytest.raises(ValueError, match="changes the observations"):
            mg.as_policy("mb1", env)
        env.close()


def test_a_wrapper_that_cannot_be_tried_is_refused_until_an_env_without_it_is_passed(tmp_path):
    env = Bonus(rps())
    env.lock = threading.Lock()
    model = A2C("MlpPolicy", env).learn(5)
    for use in (
        lambda: mg.as_policy("mb1", env),
        lambda: sb3.as_player(model),
        lambda: sb3.as_player(model, env),
    ):
        with pytest.raises(ValueError, match="Bonus could not be copied"):
            use()
    sb3.save_model(model, path := tmp_path / "model.zip", rps())
    scores = [
        mg.simulate(player, "uniform", "rps", matches=1, seed=0).mean_payoffs
        for player in (sb3.as_player(model, rps()), f"policy({str(path)!r})")
    ]
    assert scores[0] == scores[1]


def test_masks_must_be_the_envs_own():
    def masked(masks):
        return MaskablePPO("MlpPolicy", ActionMasker(gym.make("StoneGame-v0"), masks))

    sb3.as_player(masked(lambda env: env.unwrapped.action_masks()))
    with pytest.raises(ValueError, match="ActionMasker"):
        sb3.as_player(masked(lambda env: np.array([True, False])))


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", [A2C, DQN])
def test_a_model_loaded_without_its_normaliser_is_refused(algorithm, tmp_path):
    for norm_obs in (False, True):
        env = vec_env.VecNormalize(dummy(), norm_obs=norm_obs)
        algorithm("MlpPolicy", env, seed=0).learn(20).save(tmp_path / str(norm_obs))
    with pytest.raises(ValueError, match="Normalised"):
        sb3.as_player(algorithm.load(tmp_path / "True"), rps())
    if algorithm is A2C:
        with pytest.raises(ValueError, match="Normalised"):
            sb3.as_player(A2C.load(tmp_path / "True", rps()))
    sb3.save_model(algorithm.load(tmp_path / "False"), tmp_path / "ours", rps())
    sb3.as_player(sb3.load_model(tmp_path / "ours", rps()))

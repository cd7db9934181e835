"""`as_policy` in every autoreset mode, against `simulate`."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import gym_matrixgames as mg

LANES, GAMES = 2, 60
STONES = [
    {},
    {"stones": (1, 9), "takes": (3, 2), "first": "random"},
    {"stones": (1, 9), "misere": True, "first": "random"},
]


def totals(player, envs, episodes, tell_starts):
    """The total reward of each env's first episodes."""
    policy, found = mg.as_policy(player, envs, seed=5), [[0.0] for _ in range(LANES)]
    observations, ended = envs.reset(seed=5)[0], np.ones(LANES, dtype=bool)
    while min(map(len, found)) <= episodes:
        actions, _ = policy.predict(observations, episode_start=ended if tell_starts else None)
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        ended = terminated | truncated
        for lane, lane_totals in enumerate(found):
            lane_totals[-1] += rewards[lane]
            lane_totals += [0.0] * int(ended[lane])
        if envs.autoreset_mode is AutoresetMode.DISABLED and ended.any():
            observations, _ = envs.reset(options={"reset_mask": ended.copy()})
    return np.array([lane_totals[:episodes] for lane_totals in found])


@pytest.fixture(params=[pytest.param("native", marks=pytest.mark.slow), "sync"])
def make(request):
    def made(env_id, mode, **options):
        if request.param == "native":
            return gym.make_vec(env_id, LANES, autoreset_mode=mode, **options)
        return gym.make_vec(env_id, LANES, "sync", {"autoreset_mode": mode}, **options)

    return made


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("tell_starts", [False, True])
def test_a_matrix_player_scores_as_in_simulate(make, mode, tell_starts):
    envs = make("MatrixGame-v0", mode, rounds=10)
    for lane, found in enumerate(totals("exp3", envs, 4, tell_starts)):
        run = mg.simulate("exp3", "random_mix", rounds=10, matches=4, seed=5 + lane, compiled=False)
        assert found / 10 == pytest.approx(run.mean_payoffs)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("game", STONES)
@pytest.mark.parametrize(
    ("seen", "tell_starts"), [({}, False), ({}, True), ({"observe": ("history", "pile")}, True)]
)
def test_a_stone_learner_scores_as_in_simulate(make, mode, game, seen, tell_starts):
    envs = make("StoneGame-v0", mode, **game, **seen)
    for lane, found in enumerate(totals("stones_left", envs, GAMES, tell_starts)):
        run = mg.simulate_stones(
            "stones_left", "random", **game, games=GAMES, runs=1, seed=5 + lane, compiled=False
        )
        assert (found > 0).tolist() == run.wins[0].tolist()


def test_games_that_cannot_be_told_apart_are_refused(make):
    envs = make("StoneGame-v0", AutoresetMode.SAME_STEP, stones=(1, 5), observe=("pile",))
    with pytest.raises(ValueError, match="episode_start"):
        totals("random", envs, GAMES, tell_starts=False)


def test_each_sub_env_is_played_by_its_own_payoffs():
    games = [[1, 1], [0, 0]], [[0, 0], [1, 1]]
    envs = gym.vector.SyncVectorEnv([lambda g=g: gym.make("MatrixGame-v0", game=g) for g in games])
    assert mg.as_policy("minimax", envs).predict(envs.reset()[0])[0].tolist() == [0, 1]


def test_an_observation_that_hides_the_opening_take_is_refused():
    env = gym.make("StoneGame-v0", first="random", observe=("pile", "turn"))
    mg.as_policy("perfect", env)
    with pytest.raises(ValueError, match="'history'"):
        mg.as_policy("stones_left", env)


def test_every_sub_env_must_show_the_moves():
    parts = "history", "own_history"
    envs = gym.vector.SyncVectorEnv(
        [lambda p=p: gym.make("MatrixGame-v0", observe=p) for p in parts]
    )
    with pytest.raises(ValueError, match="'history'"):
        mg.as_policy("mb2", envs)


@pytest.mark.parametrize(
    ("name", "player"), [("MatrixGame-v0", "mb2"), ("StoneGame-v0", "perfect")]
)
@pytest.mark.parametrize("value", [np.nan, 0.5, 1.0, -1.0])
def test_numbers_that_the_env_could_not_give_are_refused(name, player, value):
    env = gym.make(name)
    with pytest.raises(ValueError, match="could not give"):
        mg.as_policy(player, env).predict(np.full(env.observation_space.shape, value))

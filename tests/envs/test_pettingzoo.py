import gymnasium as gym
import numpy as np
import pytest
from pettingzoo import test as checks
from pettingzoo.utils import parallel_to_aec

from gym_matrixgames.pettingzoo import MatrixGameParallelEnv, StoneGameAECEnv

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_api_and_seed_tests():
    checks.parallel_api_test(MatrixGameParallelEnv("dominated", rounds=20), num_cycles=50)
    checks.api_test(parallel_to_aec(MatrixGameParallelEnv(rounds=20)), num_cycles=50)
    checks.parallel_seed_test(MatrixGameParallelEnv)
    checks.api_test(StoneGameAECEnv(), num_cycles=50)
    checks.seed_test(lambda: StoneGameAECEnv((5, 30), (1, 3, 4), first="random"))


@pytest.mark.parametrize("seat", [0, 1])
def test_each_matrix_player_sees_what_the_gymnasium_agent_would(seat):
    game = "random(2, 4, zero_sum=False)"
    single, both = (
        gym.make("MatrixGame-v0", game=game, seat=seat, rounds=9),
        MatrixGameParallelEnv(game, 9),
    )
    single.reset(seed=0), both.reset()
    me, other = f"player_{seat}", f"player_{1 - seat}"
    for n in range(9):
        observation, *rest = single.step(n % 2)
        seen, *parts = (
            part[me] for part in both.step({me: n % 2, other: rest[-1]["opponent_action"]})
        )
        assert np.array_equal(seen, observation) and parts == rest


@pytest.mark.parametrize("seed", range(8))
def test_the_stone_rules_are_the_gymnasium_envs(seed):
    rules = {"stones": (6, 15), "takes": (2, 3), "misere": bool(seed % 2)}
    single, both = gym.make("StoneGame-v0", **rules), StoneGameAECEnv(**rules)
    single.reset(seed=seed), both.reset(seed=seed)
    over = False
    while not over:
        observation, reward, over, _, info = single.step(1)
        both.step(1)
        if info["opponent_action"] >= 0:
            both.step(info["opponent_action"])
        assert np.array_equal(both.observe("player_0")["observation"], observation)
        assert both.rewards == {"player_0": reward, "player_1": -reward}


def test_the_state_is_what_both_players_observe():
    from pettingzoo.test.state_test import test_parallel_env

    env = MatrixGameParallelEnv("random(2, 3)", history=1, observe=["history"])
    env.reset(seed=0)
    env.step({"player_0": 1, "player_1": 2})
    assert env.state().tolist() == [0, 0, 1, 0, 1] and env.state() in env.state_space
    test_parallel_env(env)


@pytest.mark.parametrize("options", [{"observe": ()}, {"observe": ["history"], "history": 0}])
def test_a_stateless_game_always_shows_the_same(options):
    env = MatrixGameParallelEnv("climbing", rounds=3, **options)
    seen = [env.reset(seed=0)[0], *(env.step({"player_0": n, "player_1": 0})[0] for n in range(3))]
    assert {tuple(each[player]) for each in seen for player in each} == {(0,)}
    assert seen[0]["player_0"] in env.observation_space("player_0") and env.observe == []
    checks.parallel_api_test(env)

"""`reset(options={"game": ...})`, and the part `payoffs`."""

import gymnasium as gym
import numpy as np
import pytest

import gym_matrixgames as mg
from gym_matrixgames.pettingzoo import MatrixGameParallelEnv

USUAL, OTHER = [[3, 0, 1], [1, 2, 4]], [[-10, 30, 0], [10, -10, 20]]
SHOWN = {"observe": ["history", "reward", "contexts", "payoffs"], "history": 2, "rounds": 8}


def episode(env, seed=None, **options):
    steps = [env.reset(seed=seed, options=options)[0].tolist()]
    for action in [0, 1, 1, 0, 1, 0, 0, 1]:
        observation, reward, *_ = env.step(action)
        steps += [observation.tolist(), reward, env.render()]
    return steps


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("opponent", ["minimax", "mb1", "ensemble"])
def test_the_episode_is_that_of_an_env_made_for_its_game(opponent, seat):
    def make(game, opponent=opponent):
        return gym.make(
            "MatrixGame-v0", game=game, opponent=opponent, seat=seat, render_mode="ansi", **SHOWN
        )

    env, plain = make(USUAL), make(USUAL)
    assert episode(env, 3, game=OTHER) == episode(make(OTHER), 3) != episode(plain, 3)
    assert env.unwrapped.game.payoffs.tolist() == OTHER
    assert episode(env) == episode(plain)
    assert episode(env, 4, game=OTHER, opponent="mb2") == episode(make(OTHER, "mb2"), 4)


def test_payoffs_shows_the_scaled_matrix_from_the_start_everywhere():
    how = {"game": OTHER, "observe": ["payoffs"], "rounds": 1}
    rows, columns = [0, 1, 0.25, 0.5, 0, 0.75], [1, 0.5, 0, 1, 0.75, 0.25]
    assert gym.make("MatrixGame-v0", **how).reset()[0].tolist() == rows
    envs = gym.make_vec("MatrixGame-v0", 2, seat=1, **how)
    seen = [envs.reset()[0], *(envs.step(np.zeros(2, int))[0] for _ in range(3))]
    assert np.array_equal(seen, [[columns] * 2] * 4)
    both = MatrixGameParallelEnv(**how).reset()[0]
    assert [both["player_0"].tolist(), both["player_1"].tolist()] == [rows, columns]


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_policy_that_sees_the_payoffs_plays_any_game_of_that_shape(compiled):
    seen = []

    def first_row(observations):
        seen.append(observations[0].tolist())
        return np.tile([1, 0], (len(observations), 1))

    player = mg.from_policy(first_row, USUAL, observe=["reward", "payoffs"], history=1)
    mg.simulate(player, "sequence([2])", OTHER, rounds=1, matches=2, compiled=compiled)
    assert seen[-1] == pytest.approx([0.25, 0.125, 0.025, 0.005, 0, 1, 0.25, 0.5, 0, 0.75])
    with pytest.raises(ValueError, match="2 moves against 3"):
        mg.simulate(player, "uniform", "rps")


def test_as_policy_follows_the_game():
    env = gym.make("MatrixGame-v0", game=USUAL, opponent="sequence([0])")
    policy, rewards = mg.as_policy("beat_last", env, seed=0), []
    for options in ({"game": OTHER}, None):
        observation, _ = env.reset(options=options)
        for _ in range(2):
            observation, reward, *_ = env.step(policy.predict(observation)[0])
        rewards.append(reward)
    assert rewards == [10, 3]


def test_a_refusal_changes_nothing():
    env, twin = (gym.make("MatrixGame-v0", game="rps", opponent="mb1") for _ in range(2))
    env.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(ValueError, match=r"shape \(3, 3\), but .* \(2, 3\)"):
        env.reset(options={"game": OTHER})
    assert [env.step(0)[1] for _ in range(9)] == [twin.step(0)[1] for _ in range(9)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: gym.make("StoneGame-v0"),
        lambda: gym.make_vec("MatrixGame-v0", 2),
        MatrixGameParallelEnv,
    ],
)
def test_other_envs_refuse(make):
    with pytest.raises(ValueError, match="cannot choose the game"):
        make().reset(options={"game": "rps"})


@pytest.mark.slow
def test_sb3_trains_across_games():
    from stable_baselines3.common.vec_env import DummyVecEnv

    from gym_matrixgames import sb3

    class TakeTurns(gym.Wrapper):
        episodes = 0

        def reset(self, *, seed=None, options=None):
            self.episodes += 1
            game = np.multiply(USUAL, 100 if self.episodes % 2 else 1)
            return self.env.reset(seed=seed, options={"game": game})

    how = {"game": USUAL, "opponent": "sequence([2])", "observe": ["payoffs"], "rounds": 1}
    model = sb3.train("a2c", train_steps=32, seed=0, **how)
    model.set_env(DummyVecEnv([lambda: TakeTurns(gym.make("MatrixGame-v0", **how))] * model.n_envs))
    envs, rows = model.get_env(), np.arange(model.n_envs) % 2
    envs.reset()
    # Rewards are centred and scaled by each episode's own game, so its units cannot matter.
    np.testing.assert_allclose(envs.step(rows)[1], envs.step(rows)[1], rtol=1e-6)
    assert mg.simulate(sb3.as_player(model), "uniform", OTHER, matches=2).mean_payoffs.shape == (2,)

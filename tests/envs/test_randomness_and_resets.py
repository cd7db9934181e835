"""What decides an env's draws and its length, and what a reset tells the opponent."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from scipy import stats

import gym_matrixgames as mg
from gym_matrixgames.pettingzoo import StoneGameAECEnv

ENVS = [("MatrixGame-v0", {"rounds": 8}), ("StoneGame-v0", {"stones": (5, 30), "first": "random"})]


def played(env, steps=40):
    seen = []
    for _ in range(steps):
        observation, _, *ended, _ = env.step(env.action_space.sample() * 0)
        seen.append(observation.tolist())
        if not hasattr(env, "num_envs") and any(ended):
            env.reset()
    return seen


@pytest.mark.parametrize(("name", "options"), ENVS)
@pytest.mark.parametrize("make", [gym.make, pytest.param(gym.make_vec, marks=pytest.mark.slow)])
def test_an_assigned_generator_decides_the_episodes(name, options, make):
    def after(seed, earlier):
        env = make(name, **options)
        if earlier is not None:
            env.reset(seed=earlier)
            played(env, 3)
        env.np_random = np.random.default_rng(seed)
        env.reset()
        return played(env)

    assert after(1, None) == after(1, None) == after(1, 7) != after(2, 7)


@pytest.mark.parametrize("name", ["MatrixGame-v0", "StoneGame-v0"])
def test_it_decides_the_rest_of_an_episode_too(name):
    env = gym.make(name, **{"stones": 90} if name == "StoneGame-v0" else {})
    env.reset(seed=0)
    env.step(0)
    futures = []
    for seed in (1, 1, 2):
        (twin := copy.deepcopy(env)).np_random = np.random.default_rng(seed)
        futures.append(played(twin, 25))
    assert futures[0] == futures[1] != futures[2]


def test_it_decides_the_piles_of_pettingzoo():
    def piles(seed):
        env = StoneGameAECEnv(stones=(5, 50))
        env.np_random = np.random.default_rng(seed)
        return [env.reset() or env.last()[0]["observation"].tolist() for _ in range(5)]

    assert piles(1) == piles(1) != piles(2)


@pytest.mark.parametrize("carry", [lambda spec: spec, lambda s: EnvSpec.from_json(s.to_json())])
def test_a_spec_tells_the_length_and_passes_on_only_a_limit_that_was_asked_for(carry):
    def length(env):
        env.reset(seed=0)
        return next(steps for steps in range(1, 1000) if env.step(0)[3])

    env = gym.make(carry(gym.make("MatrixGame-v0").spec), rounds=500)
    assert length(env) == env.spec.max_episode_steps == 500
    assert gym.wrappers.TimeAwareObservation(env).max_timesteps == 500
    assert length(gym.make(carry(gym.make("MatrixGame-v0", max_episode_steps=7).spec))) == 7
    stones = gym.make(carry(gym.make("StoneGame-v0").spec), stones=99, opponent="take(1)")
    stones.reset(seed=0)
    assert not any(stones.step(0)[3] for _ in range(50))


@pytest.mark.slow
def test_minus_one_means_no_limit_in_a_vector_env():
    assert gym.make_vec("MatrixGame-v0", 2, max_episode_steps=-1).get_attr("rounds") == (200, 200)


class Counts(mg.StonePlayer):
    compiled = True

    def reset(self, game, rng):
        self.strategy, self.finished, self.abandoned = [1.0, 0.0], 0, 0

    def finish(self, game, won):
        self.finished += 1

    def abandon(self, game):
        self.abandoned += 1


@pytest.mark.parametrize(("stones", "told"), [(9, (0, 3)), (1, (3, 0))])
@pytest.mark.parametrize("make", [gym.make, pytest.param(gym.make_vec, marks=pytest.mark.slow)])
def test_a_game_that_a_reset_cuts_short_is_nobodys_win_unless_it_was_decided(stones, told, make):
    env = make("StoneGame-v0", opponent=Counts(), first="opponent", stones=stones).unwrapped
    for seed in (0, None, None, None):
        env.reset(seed=seed)
    opponent = env.episodes.opponents.snapshot(0) if make is gym.make_vec else env.opponent
    assert (opponent.finished, opponent.abandoned) == told


@pytest.mark.parametrize("learner", ["move_number", "stones_left", "q_learning"])
def test_a_learner_learns_nothing_from_abandoned_games(learner):
    env = gym.make("StoneGame-v0", opponent=f"population({learner})", first="opponent")
    env.reset(seed=0)
    (inner,) = env.unwrapped.opponent.players
    before = copy.deepcopy(inner.table)
    for _ in range(20):
        env.reset()
    assert inner.table == before


def test_a_stone_population_draws_each_game_afresh():
    env = gym.make("StoneGame-v0", opponent="population(random, perfect, weights=[199, 1])")
    rare = [env.reset(seed=0 if game == 0 else None)[1]["member"] for game in range(20_000)]
    assert stats.binomtest(sum(rare), len(rare), 1 / 200).pvalue > 0.01
    assert stats.kstest(np.diff(np.flatnonzero(rare)), stats.expon(scale=200).cdf).pvalue > 0.01


def test_an_array_is_not_called_out_of_range():
    env = gym.make("MatrixGame-v0")
    env.reset()
    with pytest.raises(ValueError, match=r"not one whole number.*action\.item\(\)"):
        env.step(np.array([1]))

"""`reset(options={"opponent": ...})`, and which member of a population plays."""

import gymnasium as gym
import numpy as np
import pytest

import gym_matrixgames as mg
from gym_matrixgames.pettingzoo import MatrixGameParallelEnv, StoneGameAECEnv

MATRIX, STONES = "MatrixGame-v0", "StoneGame-v0"
RULES = {MATRIX: {"rounds": 12}, STONES: {"stones": (10, 30), "first": "random"}}
POPULATIONS = {
    MATRIX: "population(sequence([0]), sequence([1]))",
    STONES: "population(take(1), take(2))",
}


def episode(env, seed=None, **options):
    infos, over = [env.reset(seed=seed, options=options)[1]], False
    while not over:
        *_, terminated, truncated, info = env.step(0)
        infos, over = [*infos, info], terminated or truncated
    return infos


@pytest.mark.parametrize(
    ("env_id", "usual", "chosen"),
    [(MATRIX, "uniform", "mb1"), (MATRIX, "mb1", "random_mix"), (STONES, "take(1)", "random")],
)
def test_an_opponent_is_chosen_for_one_episode(env_id, usual, chosen):
    env, always_usual, always_chosen = (
        gym.make(env_id, opponent=spec, **RULES[env_id]) for spec in (usual, usual, chosen)
    )
    for given in (chosen, mg.make_player(chosen)):
        first = episode(env, 3, opponent=given)
        assert first == episode(always_chosen, 3) != episode(always_usual, 3)
        assert type(env.unwrapped.opponent) is type(mg.make_player(chosen))
        assert episode(env) == episode(always_usual)


@pytest.mark.parametrize(
    ("env_id", "wrong"),
    [(MATRIX, "nobody"), (MATRIX, "perfect"), (MATRIX, "mixed([0.5, 0.5])"), (STONES, "mb1")],
)
def test_a_wrong_opponent_changes_nothing(env_id, wrong):
    env, untouched = gym.make(env_id, **RULES[env_id]), gym.make(env_id, **RULES[env_id])
    env.reset(seed=0), untouched.reset(seed=0)
    with pytest.raises(ValueError):
        env.reset(seed=1, options={"opponent": wrong})
    assert env.step(0)[1:] == untouched.step(0)[1:]
    assert episode(env) == episode(untouched)


class Counts(mg.StonePlayer):
    def reset(self, game, rng):
        self.strategy, self.results = [1.0, 0.0], []

    def finish(self, game, won):
        self.results.append(won)


def test_a_stone_opponent_remembers_only_its_own_games():
    env, guest = gym.make(STONES, stones=5, opponent=Counts()).unwrapped, Counts()
    usual = env.opponent
    episode(env, 0)
    env.reset()
    env.step(0)  # The next reset cuts this game short.
    for _ in range(2):
        episode(env, opponent=guest)
        assert env.opponent.results == [False]
    env.reset()
    assert env.opponent is usual and usual.results == [False]
    assert not vars(guest)
    episode(env, 0, opponent=guest)
    assert usual.results == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "make", [lambda: gym.make_vec(MATRIX, 2), MatrixGameParallelEnv, StoneGameAECEnv]
)
def test_other_envs_refuse_the_option(make):
    with pytest.raises(ValueError, match="cannot choose the opponent"):
        make().reset(options={"opponent": "mb1"})


@pytest.mark.slow
def test_the_sb3_vec_env_refuses_it_and_goes_on():
    from gym_matrixgames import sb3

    envs = sb3.native_vec_env(MATRIX, 2)
    envs.set_options({"opponent": "mb1"})
    with pytest.raises(ValueError, match="make_vec_env"):
        envs.reset()
    assert len(envs.reset()) == 2


@pytest.mark.parametrize("env_id", RULES)
def test_info_names_the_member_that_plays(env_id):
    env, seen = gym.make(env_id, opponent=POPULATIONS[env_id], **RULES[env_id]), set()
    for seed in (0, *[None] * 12):
        infos = episode(env, seed)
        assert {info["member"] for info in infos} == {infos[1]["opponent_action"]}
        seen.add(infos[0]["member"])
    assert seen == {0, 1}
    other = "uniform" if env_id == MATRIX else "random"
    assert all("member" not in info for info in episode(env, opponent=other))


@pytest.mark.slow
@pytest.mark.parametrize("env_id", RULES)
def test_vector_envs_name_the_same_members(env_id):
    options = RULES[env_id] | {"opponent": POPULATIONS[env_id]}
    same_step = {"autoreset_mode": "SameStep"}
    native = gym.make_vec(env_id, 4, **same_step, **options)
    sync = gym.make_vec(env_id, 4, "sync", same_step, **options)
    np.testing.assert_equal(native.reset(seed=0)[1], sync.reset(seed=0)[1])
    for _ in range(50):
        ours, theirs = (envs.step(np.zeros(4, int))[-1] for envs in (native, sync))
        np.testing.assert_equal(ours["member"], theirs["member"])
        np.testing.assert_equal(ours.get("final_info"), theirs.get("final_info"))

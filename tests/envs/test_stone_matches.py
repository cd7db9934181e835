"""StoneGame-v0(games=n): an episode is a match, through which the observation carries over."""

import json
import zipfile
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import gym_matrixgames as mg
from gym_matrixgames import sb3
from gym_matrixgames.pettingzoo import StoneGameAECEnv

EVERYTHING = ["history", "pile", "turn", "own_history", "frequencies"]
RULES = [
    {"stones": 9},
    {"stones": (1, 8), "takes": (2, 3), "first": "random"},  # Some games end before any move.
    {"stones": 7, "takes": (1, 3, 4), "first": "opponent", "misere": True},
]


def make(**options):
    return gym.make("StoneGame-v0", **{"games": 4, "observe": EVERYTHING} | options)


def scrambled(observations, moves):
    """Actions that depend on every number of the observation."""
    weights = np.random.default_rng(0).normal(size=(np.shape(observations)[-1], moves))
    return (np.asarray(observations, np.float64) @ weights).argmax(axis=-1)


def test_a_match_by_hand():
    env = make(stones=4, games=2, opponent="take(1)", history=3, render_mode="ansi")
    env.reset(seed=0)
    steps = [env.step(action) for action in (0, 1, 1, 0)]
    assert [step[1:3] for step in steps] == [(0, False), (1, False), (0, False), (1, True)]
    assert [step[4]["stones"] for step in steps] == [2, 4, 1, 0]
    assert [step[4]["played_action"] for step in steps] == [0, 1, 1, 0]
    seen = {name: steps[2][0][part] for name, part in env.unwrapped.observation_slices.items()}
    assert seen["frequencies"].reshape(5, 2).tolist() == [[0, 0], [0, 0], [1, 0], [1, 0], [0, 0]]
    assert seen["own_history"].tolist() == [0, 1, 0, 1, 1, 0] and seen["turn"].argmax() == 1
    assert "Games won: 2 of 2, in a match of 2" in env.render()
    assert not env.reset()[0][env.unwrapped.observation_slices["frequencies"]].any()


def test_it_passes_gymnasiums_checks():
    check_env(make(opponent="flawed", render_mode="rgb_array").unwrapped)
    assert (make().unwrapped.games, gym.make("StoneGame-v0").unwrapped.games) == (4, 1)


class Logs(mg.StonePlayer):
    def reset(self, game, rng):
        super().reset(game, rng)
        self.takes = []

    def observe(self, game, stones, action, mine):
        if mine:
            self.takes.append((stones, action))


@pytest.mark.parametrize("rules", RULES)
def test_frequencies_are_the_shares_of_the_opponents_takes(rules):
    env = make(opponent=Logs(), games=30, **rules).unwrapped
    seen, over = env.reset(seed=0)[0], False
    while not over:
        counts = np.zeros(env.observation_space.shape)[env.observation_slices["frequencies"]]
        counts = counts.reshape(-1, env.action_space.n)
        for place, count in Counter(env.opponent.takes).items():
            counts[place] = count
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        assert seen[env.observation_slices["frequencies"]] == pytest.approx(shares.ravel())
        seen, _, over, *_ = env.step(0)


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("rules", RULES)
def test_each_episode_is_a_run_of_simulate_stones(rules, compiled):
    env, wins = make(opponent="flawed(chance=0.5)", games=12, **rules), []
    moves = env.action_space.n
    for episode in range(3):
        seen, over = env.reset(seed=None if episode else 5)[0], False
        while not over:
            seen, reward, over, *_ = env.step(scrambled(seen, moves))
            wins += [reward > 0] if reward else []
    spec = f"stones({', '.join(f'{name}={value!r}' for name, value in rules.items())})"
    player = mg.from_policy(
        lambda seen: np.eye(moves)[scrambled(seen, moves)], spec, observe=EVERYTHING, games=12
    )
    how = {"games": 12, "runs": 3, "seed": 5, "compiled": compiled}
    assert (
        mg.simulate_stones(player, "flawed(chance=0.5)", **rules, **how).wins.ravel().tolist()
        == wins
    )


def test_a_policys_memory_lasts_for_the_match():
    def counts(seen, memory):
        steps.append(memory[0, 0])
        return np.tile([1.0, 0.0], (len(seen), 1)), memory + 1

    steps, player = [], mg.from_policy(counts, "stones(4)", games=3, memory_size=1)
    mg.simulate_stones(player, "take(1)", stones=4, games=3, runs=1)
    assert steps[-6:] == [0, 1, 2, 3, 4, 5]


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES)
def test_the_native_vector_env_agrees_with_single_envs(rules):
    options = {"games": 3, "observe": EVERYTHING, "opponent": "population(flawed, random)"} | rules
    native, single = (
        gym.make_vec("StoneGame-v0", 3, mode, **options) for mode in ("vector_entry_point", "sync")
    )
    np.testing.assert_equal(native.reset(seed=0), single.reset(seed=0))
    for actions in np.random.default_rng(0).integers(2, size=(60, 3)):
        np.testing.assert_equal(native.step(actions), single.step(actions))


def test_a_population_keeps_its_member_for_the_match():
    env, members = make(opponent="population(take(1), take(2))", stones=20), set()
    for episode in range(8):
        member, over = env.reset(seed=episode)[1]["member"], False
        while not over:
            *_, over, _, info = env.step(0)
            assert info["opponent_action"] in (member, -1) or info["stones"] in (0, 20)
        members.add(member)
    assert members == {0, 1}


def test_per_run_makes_a_run_of_simulate_stones_such_a_match():
    spec = "population(perfect, take(1), per_run=True)"
    wins = mg.simulate_stones("perfect", spec, stones=30, games=6, runs=12, seed=0).wins
    assert {0, 6} <= set(wins.sum(axis=1)) <= {0, 5, 6}


def test_pettingzoo_shows_each_player_the_others_frequencies():
    env = StoneGameAECEnv(4, observe=["frequencies"])
    env.reset(seed=0)
    for action in (0, 1):
        env.step(action)
    shown = [env.observe(player)["observation"].nonzero()[0].tolist() for player in env.agents]
    assert shown == [[2 * 3 + 1], [2 * 4 + 0]]


def test_as_policy_says_what_to_use_instead():
    with pytest.raises(ValueError, match="simulate_stones"):
        mg.as_policy("perfect", make())


@pytest.mark.slow
def test_ppo_learns_to_use_the_history_and_its_file_keeps_the_match(tmp_path):
    options = {"stones": 9, "games": 20, "opponent": "flawed", "observe": ["pile", "frequencies"]}
    model = sb3.train("ppo", "StoneGame-v0", train_steps=32_768, seed=0, **options)
    sb3.save_model(model, ours := tmp_path / "ours.zip")
    model.save(own := tmp_path / "own.zip")
    for path in (ours, own):
        spec = f"policy({str(path)!r}, deterministic=True)"
        run = mg.simulate_stones(spec, "flawed", stones=9, games=20, runs=40, seed=0)
        assert run.wins.mean() > 0.8  # With the pile alone, the best is 0.6.
    with zipfile.ZipFile(ours) as opened:
        assert json.loads(opened.read("matrixgames.json"))["version"] == 4
    with pytest.raises(ValueError, match="games=2 or more"):
        sb3.load_model(ours, gym.make("StoneGame-v0", **options | {"games": 1}))

import random

import gymnasium as gym
import numpy as np
import pytest
import torch
from helpers import TEST_4
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize

import gym_matrixgames as mg
from gym_matrixgames import sb3

pytestmark = pytest.mark.slow

IDS = ["MatrixGame-v0", "StoneGame-v0"]
SEEN = {"observe": ("history", "frequencies", "own_history", "clock")}


@pytest.mark.parametrize("env_id", IDS)
def test_the_native_vec_env_agrees_with_sb3s_own(env_id):
    options = {"rounds": 6} if env_id == IDS[0] else {"stones": (5, 9)}
    native = sb3.native_vec_env(env_id, 3, **options)
    dummy = DummyVecEnv([lambda: gym.make(env_id, **options)] * 3)
    dummy._seeds = list(native.seed(0))
    assert np.array_equal(native.reset(), dummy.reset())
    for actions in np.random.default_rng(0).integers(2, size=(30, 3)):
        (*ours, infos), (*theirs, expected) = native.step(actions), dummy.step(actions)
        np.testing.assert_equal(ours, theirs)
        assert native.reset_infos == dummy.reset_infos
        np.testing.assert_equal(
            [{k: v for k, v in info.items() if k != "episode"} for info in infos], expected
        )


@pytest.mark.parametrize("env_id", IDS)
def test_native_vec_envs_with_neighbouring_seeds_share_no_envs_seed(env_id):
    first, second = (sb3.native_vec_env(env_id, 3).seed(seed) for seed in (0, 1))
    assert not set(first) & set(second)


def test_sb3s_own_vec_envs_work():
    spawned = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": "spawn"}}
    seen = []
    for how in ({}, spawned):
        env = make_vec_env("gym_matrixgames:StoneGame-v0", 1, seed=0, **how)
        env.reset()
        seen.append([env.step([1])[0] for _ in range(8)])
        env.close()
    assert np.array_equal(*seen)


def test_evaluate_policy_scores_a_handwritten_agent_in_sb3s_own_vec_env():
    env = make_vec_env("MatrixGame-v0", 2, env_kwargs={"opponent": "blocks"})
    assert evaluate_policy(mg.as_policy("mb1", env, seed=0), env, 6)[0] / 200 == pytest.approx(
        4.042, abs=0.02
    )


def test_evaluate_policy_scores_a_stone_player_in_the_native_vec_env():
    env = sb3.native_vec_env("StoneGame-v0", 4, opponent="perfect")
    assert evaluate_policy(mg.as_policy("perfect", env), env, 12) == (1, 0)


def test_the_preset_really_learns_a_matrix_game():
    def payoff(opponent):
        model = sb3.train("ppo", opponent=opponent, seed=0, observe=SEEN["observe"][:3])
        return mg.simulate(
            sb3.as_player(model), opponent, matches=3000, seed=1, exact=True
        ).expected_payoffs.mean()

    assert payoff(TEST_4) >= 2.73
    assert payoff("random_mix") >= 3.45


def test_the_preset_really_learns_the_stone_game():
    model = sb3.train("ppo", "StoneGame-v0", train_steps=20_480, seed=0)
    assert (
        mg.simulate_stones(sb3.as_player(model), "random", games=1, runs=2000, seed=1).wins.mean()
        >= 0.97
    )


def test_the_stone_generalist_finds_the_flaw_within_its_budget(without_figures, tmp_path):
    results = mg.run_benchmark(
        ["ppo"],
        games=["stones(21)"],
        protocols=["generalist"],
        opponents=["flawed"],
        seeds=1,
        jobs=1,
        out=tmp_path,
    )
    assert results.scores.query("mode == 'sampled'").score.item() > 0.93


@pytest.mark.parametrize("algorithm", ["ppo", "a2c", "dqn"])
def test_training_stops_on_the_step_and_leaves_no_trace(algorithm):
    before = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
    models = [
        sb3.train(algorithm, train_steps=203, preset="online", seed=seed) for seed in (0, 0, 1)
    ]
    assert before == (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        torch.get_rng_state().tolist(),
    )
    assert models[0].num_timesteps == 203 and models[0]._n_updates >= 20
    weights = [model.policy.parameters_to_vector() for model in models]
    assert np.array_equal(weights[0], weights[1]) and not np.array_equal(weights[0], weights[2])


@pytest.mark.parametrize(
    ("algorithm", "env_id"),
    [
        ("ppo", IDS[0]),
        ("dqn", IDS[0]),
        ("recurrent_ppo", IDS[0]),
        ("maskable_ppo", IDS[1]),
        ("recurrent_ppo", IDS[1]),
    ],
)
def test_a_policy_plays_as_a_player_just_as_it_does_in_the_env(algorithm, env_id):
    matrix = env_id == IDS[0]
    game = (
        {"game": "dominated", "seat": 1, "rounds": 12}
        if matrix
        else {"stones": (5, 20), "takes": (3, 1)}
    )
    seen = SEEN if matrix else {}
    model = sb3.train(algorithm, env_id, train_steps=40, preset="online", seed=0, **game, **seen)
    env, expected = gym.make(env_id, **game, **seen), []
    for episode in range(3):
        observation, state, over = env.reset(seed=None if episode else 2)[0], None, False
        while not over:
            masks = {"action_masks": env.unwrapped.action_masks()} if "mask" in algorithm else {}
            action, state = model.predict(observation, state, deterministic=True, **masks)
            observation, reward, *ends, _ = env.step(action)
            over = any(ends)
            expected += [reward] if matrix else [reward > 0] * over
    player = sb3.as_player(model, deterministic=True)
    for compiled in (False, True):
        if matrix:
            found = mg.simulate(
                player, "random_mix", **game, matches=3, seed=2, record=True, compiled=compiled
            ).rewards
        else:
            found = mg.simulate_stones(
                player, "random", **game, games=3, runs=2, seed=2, compiled=compiled
            ).wins[0]
        assert found.ravel().tolist() == expected


@pytest.fixture(scope="module")
def model():
    return sb3.train("ppo", game="rps", train_steps=20, preset="online", seed=0)


def run_by_pytorch(model, monkeypatch):
    """The model as a player that PyTorch runs, and the size of each batch that it is given."""
    batches = []

    class Counting(type(model.policy)):  # A subclass is run by PyTorch, and SB3's own by NumPy.
        def get_distribution(self, seen):
            batches.append(len(seen))
            return super().get_distribution(seen)

    monkeypatch.setattr(model.policy, "__class__", Counting)
    return sb3.as_player(model), batches


def test_a_policy_takes_either_seat_and_runs_in_batches(model, monkeypatch):
    player = sb3.as_player(model)
    plain = mg.simulate(player, player, "rps", rounds=10, matches=3, seed=0, compiled=False)
    player, batches = run_by_pytorch(model, monkeypatch)
    batched = mg.simulate(player, player, "rps", rounds=10, matches=500, seed=0)
    assert np.array_equal(batched.mean_payoffs[:3], plain.mean_payoffs)
    assert batches.count(500) == 22 and len(batches) < 30


def test_a_policy_is_the_same_opponent_in_both_kinds_of_vector_env(model, monkeypatch):
    player, _ = run_by_pytorch(model, monkeypatch)
    rewards = []
    for mode in ("vector_entry_point", "sync"):
        env = gym.make_vec("MatrixGame-v0", 2, mode, game="rps", opponent=player, rounds=3)
        env.reset(seed=0)
        rewards.append([env.step(np.array([0, 1]))[1].tolist() for _ in range(10)])
    assert rewards[0] == rewards[1]


@pytest.mark.parametrize("save", [sb3.save_model, PPO.save])
def test_a_saved_policy_plays_as_its_model_does(model, tmp_path, save):
    save(model, path := tmp_path / "policy.zip")
    spec = f"policy({str(path)!r})"
    runs = (
        mg.simulate(p, "mb1", "rps", rounds=9, matches=2, seed=0, exact=True)
        for p in (spec, sb3.as_player(model))
    )
    assert np.array_equal(*(run.expected_payoffs for run in runs))


@pytest.mark.parametrize("save", [sb3.save_model, PPO.save])
def test_a_saved_policy_plays_only_in_its_game(model, tmp_path, save):
    save(model, path := tmp_path / "policy.zip")
    spec = f"policy({str(path)!r})"
    with pytest.raises(ValueError, match="trained in seat 0 of rps"):
        mg.simulate(spec, "mb1", "chaves")


def test_a_saved_model_trains_on(model, tmp_path):
    sb3.save_model(model, path := tmp_path / "policy.zip")
    loaded = sb3.load_model(path, gym.make(IDS[0], game="rps"))
    assert PPO.load(path).num_timesteps == loaded.num_timesteps == 20
    assert loaded.learn(10).num_timesteps == 10


def test_a_saved_model_refuses_an_env_with_another_observation(model, tmp_path):
    sb3.save_model(model, path := tmp_path / "policy.zip")
    with pytest.raises(ValueError, match="observe="):
        sb3.load_model(path, gym.make(IDS[0], game="rps", observe=("frequencies", "own_history")))


def test_a_damaged_or_missing_policy_is_named(model, tmp_path):
    sb3.save_model(model, path := tmp_path / "policy.zip")
    path.write_bytes(path.read_bytes()[:500])
    for name, message in (("policy.zip", "damaged"), ("none.zip", "no policy")):
        with pytest.raises(ValueError, match=message):
            mg.make_player(f"policy({str(tmp_path / name)!r})")


def test_a_small_budget_still_trains_or_is_refused():
    assert sb3.train("ppo", train_steps=256, seed=0)._n_updates > 0
    with pytest.raises(ValueError, match="2,048"):
        sb3.train("ppo", train_steps=256, preset="sb3")
    # DQN waits for 100 steps, and then updates every fourth.
    assert sb3.train("dqn", train_steps=104, preset="sb3")._n_updates == 1
    with pytest.raises(ValueError, match="104"):
        sb3.train("dqn", train_steps=103, preset="sb3")


def test_a_training_frequency_in_episodes_is_refused():
    with pytest.raises(ValueError, match="in steps"):
        sb3.train("dqn", hyperparameters={"train_freq": (1, "episode")})


def test_hyperparameters_are_left_as_they_were_given():
    given = {"policy_kwargs": {"net_arch": [8]}}
    sb3.train("a2c", train_steps=32, hyperparameters=given)
    assert given == {"policy_kwargs": {"net_arch": [8]}}


def test_a_callback_follows_training_without_changing_the_budget():
    curve = EvalCallback(Monitor(gym.make(IDS[0], rounds=5)), eval_freq=10, verbose=0)
    model = sb3.train("a2c", train_steps=20, preset="online", callback=curve, rounds=5)
    assert model.num_timesteps == curve.n_calls == 20 and 0 <= curve.last_mean_reward <= 30


def test_a_callback_that_is_not_sb3s_is_refused():
    with pytest.raises(ValueError, match="SB3 callback"):
        sb3.train(callback=print)


def test_a_callback_that_would_never_act_gets_a_warning():
    curve = EvalCallback(Monitor(gym.make(IDS[0])), eval_freq=100)
    with pytest.warns(UserWarning, match="3,200 steps"):
        sb3.train(train_steps=256, callback=curve)


def test_general_sum_games_look_further_ahead():
    game = {"game": "prisoners_dilemma"}
    model = sb3.train("ppo", opponent="copycat", seed=0, **game)
    run = mg.simulate(sb3.as_player(model), "copycat", **game, matches=2, seed=0, compiled=False)
    assert run.mean_payoffs.mean() >= 2.95


def test_a_constant_sum_game_looks_no_further_ahead_than_a_zero_sum_one():
    shares = np.array([[0.1, 0.7], [0.6, 0.2]])
    constant_sum = mg.Game(shares, 0.9 - shares)
    assert sb3.train("maskable_ppo", game=constant_sum, train_steps=128).gamma == 0.6


def rps():
    return gym.make(IDS[0], game="rps")


def normalised_envs():
    return VecNormalize(DummyVecEnv([rps])), gym.wrappers.NormalizeObservation(rps())


def test_as_player_refuses_an_env_only_if_it_normalises_observations(model):
    for env in normalised_envs():
        with pytest.raises(ValueError, match="Normalised"):
            sb3.as_player(model, env)
    sb3.as_player(model, VecNormalize(DummyVecEnv([rps]), norm_obs=False))


def test_as_policy_refuses_normalised_observations():
    for env in normalised_envs():
        with pytest.raises(ValueError, match="normalise"):
            evaluate_policy(mg.as_policy("mb2", env), env, 1, warn=False)


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="hyperparameters="):
        sb3.train(learning_rate=1)
    with pytest.raises(ValueError, match="Did you mean 'learning_rate'"):
        sb3.train(hyperparameters={"learnig_rate": 1})
    with pytest.raises(ValueError, match="batch_size"):
        sb3.train(hyperparameters={"batch_size": 1})

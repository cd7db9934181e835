"""A function of observations as a player."""

import doctest

import gymnasium as gym
import numpy as np
import pytest

import gym_matrixgames as mg
from gym_matrixgames_agents import Noisy, StonePopulation

PATHS = [False, pytest.param(True, marks=pytest.mark.slow)]


class Logged:
    """Its probabilities depend on the whole observation, and not on the batch around it."""

    def __init__(self, moves=3):
        self.moves, self.batches = moves, []

    def __call__(self, seen):
        self.batches.append(seen.copy())
        number = (seen * np.arange(seen.shape[1])).sum(axis=1, keepdims=True)
        weights = 1 + (number * np.arange(1, self.moves + 1)) % 5
        seen[:] = 7  # This must not reach the player's own observation.
        return weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("compiled", PATHS)
def test_one_call_per_round_gives_what_one_call_per_match_does(compiled):
    how = {"rounds": 2, "matches": 4, "seed": 0, "exact": True, "record": True}
    player = mg.from_policy(function := Logged())
    run = mg.simulate(player, "mb1", compiled=compiled, keep_players=True, **how)
    # One call tries the player out, and one follows the last round.
    assert [len(batch) for batch in function.batches[:4]] == [1, 4, 4, 4]

    alone = mg.simulate(Noisy(player, 0), "mb1", compiled=False, keep_players=True, **how)
    for name in ("actions", "expected_payoffs", "opponent_regrets", "exploitabilities"):
        np.testing.assert_array_equal(getattr(run, name), getattr(alone, name))
    for kept in (run.players[1], alone.players[1]):
        kept.observe(mg.load_game("chaves").seat(0), 0, 1)
    assert run.players[1].strategy == alone.players[1].strategy


def test_stone_games_are_batched_in_plain_python():
    how = {"stones": 9, "games": 6, "runs": 5, "seed": 0, "compiled": False}
    player = mg.from_policy(function := Logged(2), "stones(9)")
    wins = mg.simulate_stones("random", player, **how).wins
    assert len(function.batches[0]) == 5
    alone = mg.simulate_stones("random", StonePopulation(player), **how)
    assert len(function.batches[-1]) == 1
    np.testing.assert_array_equal(wins, alone.wins)


@pytest.mark.parametrize("options", [{}, {"seat": 1, "rounds": 5, "observe": ["clock", "reward"]}])
def test_it_sees_what_the_env_shows(options):
    player, seat = mg.from_policy(function := Logged(), **options), options.get("seat", 0)
    how = {"rounds": 5, "matches": 1, "seed": 0, "record": True, "compiled": False}
    run = mg.simulate(player, "random_mix", seat=seat, **how)
    env = gym.make("MatrixGame-v0", **options)
    shown = [env.reset(seed=0)[0], *(env.step(action)[0] for action in run.actions[0])]
    np.testing.assert_array_equal(np.concatenate(function.batches[1:]), shown)


def test_it_sees_what_the_stone_env_shows():
    function = Logged(2)
    player = mg.from_policy(function, "stones", deterministic=True)
    mg.simulate_stones(player, "random", games=1, runs=1, seed=0, compiled=False)
    env, asked = gym.make("StoneGame-v0"), list(function.batches)
    observation, over = env.reset(seed=0)[0], False
    for batch in asked:
        np.testing.assert_array_equal(batch, [observation])
        observation, _, over, *_ = env.step(function(batch).argmax())
    assert over


def strategy_of(function):
    player = mg.from_policy(function)
    player.reset(mg.load_game("chaves").seat(0), np.random.default_rng(0))
    return player.strategy


@pytest.mark.slow
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_tensor_with_gradients_is_accepted(dtype):
    import torch

    logits = torch.zeros(1, 3, dtype=getattr(torch, dtype), requires_grad=True)
    assert strategy_of(lambda seen: logits.softmax(dim=1)) == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ([1], r"shape \(1,\), not \(1, 3\)"),
        ([[2.0, -1.0, 0.0]], "softmax"),
        ([[0.5, 0.6, 0.1]], "softmax"),
        ([[np.nan, 0.5, 0.5]], "NaN"),
        (([[1, 0, 0]], [0.3]), "tuple.*only the probabilities"),
    ],
)
def test_a_wrong_result_is_explained(result, message):
    with pytest.raises(ValueError, match=message):
        strategy_of(lambda seen: result)


def test_wrong_options_are_explained():
    with pytest.raises(ValueError, match="needs a function"):
        mg.from_policy("ppo")
    with pytest.raises(ValueError, match="no seat"):
        mg.from_policy(Logged(2), "stones", seat=1)


@pytest.mark.parametrize("public", [mg.from_policy, mg.PolicyLearner])
def test_the_docstrings_example(public):
    example = doctest.DocTestParser().get_doctest(public.__doc__, {}, "example", None, 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed

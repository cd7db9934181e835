import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest

import gym_matrixgames as mg
from gym_matrixgames.pettingzoo import MatrixGameParallelEnv

PARTS = ("history", "contexts", "reward", "blend")
PAYOFFS = [[3, -1, 0.3], [-1e9, 2, 5]]
ALL_CONTEXTS = (0, 0), (1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (1, 1)


def play(env, actions, seed=0):
    """The observations after each action, and the opponent's moves."""
    env.reset(seed=seed)
    steps = [env.step(action) for action in actions]
    return np.array([step[0] for step in steps]), [step[4]["opponent_action"] for step in steps]


def forecasts(moves, others, width, contexts):
    """Worked out afresh from the whole history."""

    def context(n, depth, other_depth):
        if n < max(depth, other_depth):
            return None
        return moves[n - depth : n], others[n - other_depth : n]

    def forecast(n, depths, fade):
        followed = [moves[t] for t in range(n) if context(t, *depths) == context(n, *depths)]
        counts = np.full(width, 0.5 / width)
        for age, move in enumerate(reversed(followed)):
            counts[move] += fade**age
        return counts / counts.sum()

    n, found = len(moves), []
    for depths in contexts:
        for fade in (1, 0.7):
            chances = [forecast(t, depths, fade)[moves[t]] for t in range(n)]
            found += [*forecast(n, depths, fade), 0.1 * np.polyval(chances, 0.9)]
    return found


def last_three(moves, width):
    shown = np.zeros((3, width))
    for age, move in enumerate(moves[::-1][:3]):
        shown[age, move] = 1
    return list(shown.ravel())


@pytest.mark.parametrize(
    ("shape", "theirs_kept"),
    [
        ((2, 3), ALL_CONTEXTS),
        ((2, 20), [(0, 0), (1, 0), (0, 1), (0, 2), (1, 1)]),
        ((70, 70), [(0, 0)]),
    ],
)
def test_contexts_equal_a_recount_of_the_history(shape, theirs_kept):
    rng = np.random.default_rng(0)
    env = gym.make("MatrixGame-v0", game=rng.random(shape), history=0, observe="contexts")
    mine = rng.integers(shape[0], size=30).tolist()
    play(env, mine[::-1], seed=1)  # A reset must forget this.
    seen, theirs = play(env, mine)
    for n in (1, 2, 3, 4, 5, 30):
        expected = forecasts(theirs[:n], mine[:n], shape[1], theirs_kept)
        expected += last_three(theirs[:n], shape[1]) + last_three(mine[:n], shape[0])
        np.testing.assert_allclose(seen[n - 1], expected, rtol=1e-6)


@pytest.mark.parametrize(
    "opponent", ["sequence([0, 0, 0, 0, 1])", "beat_last", "fictitious_play", "uniform"]
)
def test_blend_learns_what_can_be_known_and_reports_how_well(opponent):
    env = gym.make("MatrixGame-v0", game="rps", opponent=opponent, rounds=600, observe="blend")
    seen, theirs = play(env, np.random.default_rng(0).integers(3, size=600).tolist())
    slow, reported = seen[:, 5:8], seen[-1, 9]
    hits = slow[:-1].argmax(axis=1) == theirs[1:]
    np.testing.assert_allclose(slow.sum(axis=1), 1, rtol=1e-6)
    assert reported == pytest.approx(0.01 * np.polyval(hits, 0.99) + 0.99**599 / 3)
    assert hits[300:].mean() < 0.42 if opponent == "uniform" else hits[300:].mean() > 0.8


@pytest.mark.parametrize(("seat", "history"), [(0, 4), (1, 1), (0, 0)])
def test_reward_shows_scaled_rewards_and_nothing_else(seat, history):
    env = gym.make("MatrixGame-v0", game=PAYOFFS, seat=seat, history=history, observe="reward")
    mine = [0, 1, 1, 0] * 8
    seen, theirs = play(env, mine)
    scaled = [env.unwrapped.game.seat(seat).scaled[i][j] for i, j in zip(mine, theirs, strict=True)]
    for n, observation in enumerate(seen, 1):
        last = (scaled[:n][::-1] + [0] * history)[:history]
        averages = [(1 - fade) * np.polyval(scaled[:n], fade) for fade in (0.5, 0.9, 0.98)]
        np.testing.assert_allclose(observation, last + averages, rtol=1e-6)
        assert observation in env.observation_space


@pytest.mark.parametrize("part", PARTS[1:])
def test_the_stone_game_refuses_the_matrix_games_parts(part):
    with pytest.raises(ValueError, match=f"'{part}' .* only in the other kind of game"):
        gym.make("StoneGame-v0", observe=["pile", part])


def test_a_copy_and_pettingzoo_show_the_same_bits():
    env = gym.make("MatrixGame-v0", game=PAYOFFS, observe=PARTS)
    mine = [0, 1, 1] * 5
    seen, theirs = play(env, mine)
    both = MatrixGameParallelEnv(PAYOFFS, observe=PARTS)
    both.reset()
    for observation, row, column in zip(seen, mine, theirs, strict=True):
        both = pickle.loads(pickle.dumps(copy.deepcopy(both)))
        shown = both.step({"player_0": row, "player_1": column})[0]
        np.testing.assert_array_equal(shown["player_0"], observation)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "parts"), [(PAYOFFS, PARTS), ("random(70)", ["contexts"])])
def test_the_vector_env_shows_the_same_bits(game, parts):
    options = {"num_envs": 3, "game": game, "rounds": 20, "observe": parts}
    native = gym.make_vec("MatrixGame-v0", **options)
    single = gym.make_vec("MatrixGame-v0", vectorization_mode="sync", **options)
    np.testing.assert_array_equal(native.reset(seed=0)[0], single.reset(seed=0)[0])
    for actions in np.random.default_rng(0).integers(2, size=(50, 3)):
        np.testing.assert_array_equal(native.step(actions)[0], single.step(actions)[0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_policy_sees_the_same_bits_as_a_player(compiled):
    given, seen = [], {"game": PAYOFFS, "rounds": 30, "observe": PARTS}

    def policy(observations):
        given.append(observations[0])
        return np.full((len(observations), 2), 0.5)

    options = {"rounds": 30, "matches": 1, "seed": 0, "record": True, "compiled": compiled}
    run = mg.simulate(mg.from_policy(policy, **seen), "random_mix", PAYOFFS, **options)
    shown, _ = play(gym.make("MatrixGame-v0", **seen), run.actions[0])
    np.testing.assert_array_equal([row for row in given if row.any()][:29], shown[:29])

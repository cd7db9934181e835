"""A policy with memory plays just as a handwritten player with the same rule does."""

import gymnasium as gym
import numpy as np
import pytest

import gym_matrixgames as mg
from gym_matrixgames_agents import Safe

GAME = mg.Game([[3, 0, 1], [1, 2, 4]])


def weights_of(total, rounds, moves):
    """Any call that is missed, repeated or carried over from another match changes these."""
    weights = 1 + (total + rounds * np.arange(moves)) % 5
    return weights / weights.sum(axis=-1, keepdims=True)


class ByHand(mg.Player):
    def reset(self, game, rng):
        self.total, self.rounds = 0, 1
        self.strategy = weights_of(0, 1, game.moves).tolist()

    def observe(self, game, mine, theirs):
        self.total, self.rounds = self.total + theirs, self.rounds + 1
        self.strategy = weights_of(self.total, self.rounds, game.moves).tolist()


def remembering(game=GAME, seat=0):
    moves = mg.load_game(game).seat(seat).moves

    def function(seen, memory):
        assert memory.dtype == np.float32
        memory += np.column_stack([seen.argmax(axis=1), np.ones(len(seen))])
        return weights_of(memory[:, :1], memory[:, 1:], moves), memory

    return mg.from_policy(function, game, observe=["history"], history=1, seat=seat, memory_size=2)


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("seat", [0, 1])
def test_in_either_seat_on_either_side(seat, compiled):
    # With more matches than are played side by side, lanes are used again.
    how = {"rounds": 5, "matches": 1030, "seed": 0, "record": True, "compiled": compiled}
    for play in (
        lambda player, **how: mg.simulate(player, "mb1", GAME, seat=seat, **how).actions,
        lambda player, **how: mg.simulate("mb1", player, GAME, seat=1 - seat, **how).rewards,
    ):
        expected = play(ByHand(), **how | {"compiled": False})
        np.testing.assert_array_equal(play(remembering(seat=seat), **how), expected)


def test_inside_safe_and_against_the_mind_reader():
    how = {"game": GAME, "rounds": 12, "matches": 3, "seed": 0, "exact": True}
    for wrap, opponent in ((lambda p: Safe(p, budget=0.5), "mb2"), (lambda p: p, "mind_reader")):
        found, expected = (mg.simulate(wrap(p), opponent, **how) for p in (remembering(), ByHand()))
        np.testing.assert_allclose(found.expected_payoffs, expected.expected_payoffs)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
@pytest.mark.parametrize("autoreset", ["NextStep", "SameStep"])
def test_as_the_opponent_of_a_vector_env(mode, autoreset):
    def rewards(opponent):
        resets = {"autoreset_mode": gym.vector.AutoresetMode(autoreset)}
        resets = {"vector_kwargs": resets} if mode == "sync" else resets
        envs = gym.make_vec(
            "MatrixGame-v0", 3, mode, game=GAME, opponent=opponent, rounds=4, **resets
        )
        envs.reset(seed=0)
        return [envs.step(np.array([0, 1, step % 2]))[1] for step in range(14)]

    np.testing.assert_array_equal(rewards(remembering(seat=1)), rewards(ByHand()))


def test_on_recorded_people(tmp_path):
    moves = np.random.default_rng(0).integers(3, size=(2, 12, 2))
    path = tmp_path / "moves.csv"
    rows = [f"{m},{n + 1},{a},{b}" for m in range(2) for n, (a, b) in enumerate(moves[m])]
    path.write_text("\n".join(["person,round,move,opponent_move", *rows]))
    found, expected = (mg.score_recorded(p, path) for p in (remembering("rps"), ByHand()))
    np.testing.assert_allclose(found.expected_payoffs, expected.expected_payoffs)


def test_each_stone_game_starts_from_zero():
    def function(seen, memory):  # Takes 2, then 1, then 1...
        return np.column_stack([memory > 0, memory == 0]), memory + 1

    player = mg.from_policy(function, "stones(5)", memory_size=1)
    # It wins 2, 1, 1, 1 only if it forgets: with 1, 1, 1, 1, 1 it would take the last stone.
    assert not mg.simulate_stones(player, "take(1)", stones=5, games=3, runs=2).wins.any()


@pytest.mark.parametrize(
    ("function", "size", "message"),
    [
        (lambda seen: seen, 2, r"called with \(observations, memory\)"),
        (lambda seen, memory: seen, 0, "the observations alone"),
        (lambda seen, memory: seen, -1, "memory_size"),
        (lambda seen, memory: np.ones((len(seen), 3)) / 3, 2, r"return \(probabilities, memory\)"),
        (
            lambda seen, memory: (seen, memory[None]),
            2,
            r"memory of shape \(1, 1, 2\), not \(1, 2\)",
        ),
        (lambda seen, memory: (seen, (memory, memory)), 2, "two states side by side"),
        (lambda seen, memory: (seen, memory + np.inf), 2, "memory has NaN or infinity"),
    ],
)
def test_mistakes_are_named(function, size, message):
    with pytest.raises(ValueError, match=message):
        mg.simulate(mg.from_policy(function, memory_size=size), "mb1", matches=2, rounds=2)

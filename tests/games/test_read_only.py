"""Nobody can change a game, since both players and all their matches are shown the same one."""

import pickle

import gymnasium as gym
import pytest

import gym_matrixgames as mg

CHANGES = [
    "game.payoffs = game.payoffs + 1",
    "game.payoffs += 1",
    "game.payoffs[0, 0] = 9",
    "game.opponent_payoffs.setflags(write=True)",
    "game.maximin[0] = 1",
    "game.maximin.flags.writeable = True",
    "game.value = 9",
    "game.notes = []",
    "del game.payoffs",
]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("pickled", [False, True])
def test_a_matrix_game_and_its_seats_refuse_every_change(change, pickled):
    whole = mg.Game([[3, 0], [5, 1]], [[3, 5], [0, 1]])
    assert whole.maximin.tolist() == whole.seat(1).maximin.tolist() == [0, 1]
    whole = pickle.loads(pickle.dumps(whole, 4)) if pickled else whole
    for game in (whole, whole.seat(0), whole.seat(1)):
        with pytest.raises((AttributeError, ValueError), match=r"cannot|read-only"):
            exec(change, {"game": game})
        assert game.payoffs.tolist() == [[3, 0], [5, 1]] and game.maximin.tolist() == [0, 1]


def test_a_stone_player_that_changes_the_rules_is_told_what_to_write():
    class Greedy(mg.StonePlayer):
        def plan(self, game, stones, turn):
            game.takes = (1, stones)

    with pytest.raises(AttributeError, match=r"self\.takes"):
        mg.simulate_stones(Greedy(), "perfect", games=1, runs=1)
    with pytest.raises(AttributeError, match=r"self\.takes"):
        gym.make("StoneGame-v0", opponent=Greedy(), first="opponent").reset()

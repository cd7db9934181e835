import random
from fractions import Fraction

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import gym_matrixgames as mg
import gym_matrixgames_agents as agents

SOURCE = """
import gym_matrixgames as mg

def pick(theirs):
    return (theirs + SHIFT) % 3

SHIFT = {shift}

class Shifter(mg.Player):
    compiled = True

    def observe(self, game, mine, theirs):
        for i in range(game.moves):
            self.strategy[i] = 1.0 if i == pick(theirs) else 0.0
"""


class BeatLast(mg.Player):
    def observe(self, game, mine, theirs):
        self.strategy = np.eye(game.moves)[game.payoffs[:, theirs].argmax()]


class Breaks(mg.Player):
    def __init__(self, strategy):
        self.later = strategy

    def reset(self, game, rng):
        super().reset(game, rng)
        self.n = 0

    def observe(self, game, mine, theirs):
        self.n += 1
        if self.n == 6:
            self.strategy = self.later


class Remembers(mg.Player):
    matches = 0

    def reset(self, game, rng):
        self.matches += 1
        self.strategy = [1 / self.matches, 1 - 1 / self.matches, 0]


class RollsItsOwnDice(mg.Player):
    def observe(self, game, mine, theirs):
        self.strategy = np.eye(3)[random.SystemRandom().randrange(3)]


def payoffs(player, opponent="mb2", **how):
    return mg.simulate(player, opponent, matches=4, rounds=30, seed=0, **how).mean_payoffs.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [False, True])
def test_every_way_of_naming_a_player(compiled, tmp_path):
    (path := tmp_path / "my agents (new).py").write_text(SOURCE.format(shift=1))
    (tmp_path / "inner.py").write_text(SOURCE.format(shift=1))
    mg.register_player("my_beat_last", BeatLast)
    expected = payoffs("beat_last", compiled=False)
    names = (
        "my_beat_last",
        f"{__name__}:BeatLast",
        f"{path}:Shifter()",
        str(path),
        f"noisy({tmp_path}/inner.py:Shifter, 0)",
        "noisy('my_beat_last', 0)",
    )
    for player in (BeatLast(), *names):
        assert payoffs(player, compiled=compiled) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strategy", "fault"),
    [
        ([0.5, 0.5], "2 entries"),
        ([1.5, -0.5, 0], "negative"),
        ([1, 1, 1], "sums to 3"),
        ([np.nan, 0, 1], "sums to nan"),
        (2, "not a list"),
        (None, "missing"),
        (["1", "0", "0"], "not a list"),
        ({"rock": 1, "paper": 0, "scissors": 0}, "exactly the keys 0 to 2"),
        ({1: 1.0}, "exactly the keys"),
        ({0, 0.25, 0.75}, "not a list"),
    ],
)
def test_a_bad_strategy_is_named_with_its_round(strategy, fault):
    def through(env, action):
        env.reset()
        for _ in range(9):
            env.step(action)

    for play in (
        lambda: payoffs(Breaks(strategy), compiled=False),
        lambda: payoffs("mb2", Breaks(strategy), compiled=True),
        lambda: through(gym.make("MatrixGame-v0", opponent=Breaks(strategy)), 0),
        lambda: through(gym.make_vec("MatrixGame-v0", 2, opponent=Breaks(strategy)), [0, 0]),
    ):
        with pytest.raises(ValueError, match=f"Breaks.*round 7.*{fault}"):
            play()


@pytest.mark.parametrize("inner", ["noisy", "safe", "population"])
@pytest.mark.parametrize("strategy", [[0.5, 0.5], [0.25] * 4, [1, 1, 1]])
def test_a_wrapper_does_not_hide_a_bad_strategy(inner, strategy):
    with pytest.raises(ValueError, match=r"Breaks.*round 7"):
        payoffs(f"{inner}({__name__}:Breaks({strategy}))", compiled=False)


@pytest.mark.parametrize(
    ("player", "fault"), [(Remembers(), "remembers"), (RollsItsOwnDice(), "same seed")]
)
def test_check_player_finds_broken_promises(player, fault):
    with pytest.raises(ValueError, match=fault):
        mg.check_player(player)


class States(mg.Player):
    """Beats the last move, and states its strategy in the given form."""

    def __init__(self, form):
        self.form = form

    def observe(self, game, mine, theirs):
        self.strategy = self.form([float(move == (theirs + 1) % 3) for move in range(3)])


FORMS = {
    "dict": lambda shares: {move: shares[move] for move in (2, 0, 1)},
    "series": lambda shares: pd.Series(shares).sort_values(),
    "float32": np.float32,
    "fractions": lambda shares: tuple(map(Fraction, shares)),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("compiled", [False, True])
def test_every_form_of_a_strategy_is_read_as_the_list_is(form, compiled):
    how = {"matches": 2, "rounds": 9, "seed": 0, "exact": True, "strategies": True}
    for wrap in (lambda player: player, lambda player: agents.Noisy(player, 0.5)):
        for opponent in ("mb2", "mind_reader", "best_context"):
            found, expected = (
                mg.simulate(wrap(States(each)), opponent, "rps", compiled=compiled, **how)
                for each in (FORMS[form], list)
            )
            assert (found.strategies == expected.strategies).all()
            assert (found.expected_payoffs == expected.expected_payoffs).all()
    env = gym.make_vec("MatrixGame-v0", 2, game="rps", opponent=States(FORMS[form]))
    env.reset()
    assert [env.step([0, 2])[1].tolist() for _ in range(2)][1] == [-1, -1]


def test_the_best_reply_to_a_stone_player_reads_its_dict():
    class TakesOne(mg.StonePlayer):
        stationary = True

        def plan(self, game, stones, turn):
            self.strategy = {1: 0.0, 0: 1.0}

    assert mg.best_win_rate(TakesOne(), stones=6) == mg.best_win_rate("take(1)", stones=6) == 1

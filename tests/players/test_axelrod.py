import copy
import doctest
import pickle
import sys

import gymnasium as gym
import numpy as np
import pytest

import gym_matrixgames as mg
from gym_matrixgames.players import axelrod as adapter

pytestmark = pytest.mark.slow  # Importing the library takes many seconds.
DILEMMA, ROUNDS = "prisoners_dilemma", 30
# Other payoffs than the library's own, so that a strategy which reads them must have been told.
GAME = mg.Game([[4, 0], [7, 2]], [[4, 7], [0, 2]])


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    "name",
    ["TitForTat", "Random", "GTFT", "ZDExtort2", "Adaptive", "BackStabber", "Stalker", "CyclerCCD"],
)
def test_it_plays_as_in_the_librarys_own_match(name, seat):
    import axelrod

    theirs = [int(n % 9 == 3) for n in range(ROUNDS)]
    run = mg.simulate(
        f"axelrod({name!r}, rounds={ROUNDS})",
        f"sequence({theirs})",
        GAME,
        rounds=ROUNDS,
        matches=1,
        seat=seat,
        seed=seat,
        record=True,
        keep_players=True,
    )
    players = getattr(axelrod, name)(), axelrod.MockPlayer(list(map(axelrod.Action, theirs)))
    match = axelrod.Match(players, ROUNDS, game=axelrod.Game(r=4, s=0, t=7, p=2))
    match._random.random_seed_int = lambda: run.players[0].seed
    assert run.actions[0].tolist() == [mine.value for mine, _ in match.play()]
    assert run.mean_payoffs[0] == pytest.approx(match.final_score_per_turn()[0])


def test_it_repeats_from_a_seed_in_an_env():
    env = gym.make("MatrixGame-v0", game=DILEMMA, opponent="axelrod('random')")

    def rewards(seed):
        env.reset(seed=seed)
        return [env.step(0)[1] for _ in range(ROUNDS)]

    assert rewards(1) == rewards(1) != rewards(2)


@pytest.mark.parametrize("name", ["Random", "Cycler CCD", "Grudger"])
def test_a_copy_in_mid_match_goes_on_alike(name):
    player, seat = mg.make_player(f"axelrod({name!r})"), mg.load_game(DILEMMA).seat(0)
    player.reset(seat, np.random.default_rng(0))
    player.observe(seat, 0, 1)
    copies = player, copy.deepcopy(player), pickle.loads(pickle.dumps(player))
    for _ in range(ROUNDS):
        for each in copies:
            each.observe(seat, each.strategy.index(1), 0)
    assert copies[0].played == copies[1].played == copies[2].played


def test_move_1_may_mean_to_cooperate():
    turned = mg.Game(np.flip(GAME.payoffs), np.flip(GAME.opponent_payoffs))
    how = {"rounds": ROUNDS, "matches": 2, "seed": 0, "record": True}
    usual = mg.simulate("axelrod('GTFT')", "sequence([0, 1, 1])", GAME, **how)
    other = mg.simulate("axelrod('GTFT', cooperate=1)", "sequence([1, 0, 0])", turned, **how)
    assert np.array_equal(usual.actions, 1 - other.actions)
    with pytest.raises(ValueError, match="cooperate=1"):
        mg.simulate("axelrod('GTFT')", "uniform", turned, **how)


def test_only_a_strategy_that_reads_the_length_is_held_to_it():
    mg.simulate("axelrod('Tit For Tat')", "grim", DILEMMA, rounds=201, matches=1)
    with pytest.warns(UserWarning, match="told 200"), pytest.raises(ValueError, match="rounds="):
        mg.simulate("axelrod('BackStabber')", "grim", DILEMMA, rounds=201, matches=1)


@pytest.mark.parametrize(
    ("name", "game", "message"),
    [
        ("Tit For Tad", DILEMMA, "Did you mean 'Tit For Tat'"),
        ("Darwin", DILEMMA, "fair play"),
        ("Grudger", "rps", "2x2"),
        ("Grudger", "matching_pennies", "same from both seats"),
        ("ZD-Extort-2", "stag_hunt", "not defined for these payoffs"),
    ],
)
def test_mistakes(name, game, message):
    with pytest.raises(ValueError, match=message):
        mg.simulate(f"axelrod({name!r})", "uniform", game, rounds=1, matches=1)


@pytest.mark.parametrize(
    ("strategy", "moves"),
    [
        ("'Random', p=0", [1, 1, 1, 1]),
        ("'NTitsForMTats', N=2, M=1", [0, 1, 1, 0]),
        ("'WinShiftLoseStay', initial='C'", [0, 0, 1, 0]),
        ("'Adaptive', initial_plays=['D', 'D', 'C', 'D']", [1, 1, 0, 1]),
    ],
)
def test_a_strategys_own_parameters_are_passed_on(strategy, moves):
    how = {"rounds": 4, "matches": 2, "record": True}
    run = mg.simulate(f"axelrod({strategy})", "sequence([1, 0, 0, 0])", DILEMMA, **how)
    assert run.actions.tolist() == [moves, moves]


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("'Random', q=0", "Unknown parameter of Random 'q'"),
        ("'Random', p='x'", "p must be a number"),
        ("'WinShiftLoseStay', initial=0", "Choose from: C, D"),
    ],
)
def test_a_wrong_parameter_is_refused(strategy, message):
    with pytest.raises(ValueError, match=message):
        mg.make_player(f"axelrod({strategy})")


def test_without_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "axelrod", None)
    assert 'pip install ".[axelrod]"' in cli("match", "axelrod('Grudger')", "grim").err
    assert "axelrod(name" in cli("list").out


def test_the_example():
    assert doctest.testmod(adapter).failed == 0

"""When compiled code takes over, and that nothing but the time shows it."""

import copy
import pickle
import sys
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest
from test_compiled_players import LATE, odd

import gym_matrixgames as mg
from gym_matrixgames.engine import running, switching
from gym_matrixgames.engine.native import cache

SEAT = mg.load_game("chaves").seat(1)


def ready(player):
    player.reset(SEAT, np.random.default_rng(0))
    return player


@pytest.fixture
def switch_at_once(monkeypatch):
    monkeypatch.setattr(switching, "SECONDS_BETWEEN_CHECKS", 0.0)
    monkeypatch.setattr(running, "compiling_pays", lambda sides, seconds: True)


def test_time_spent_in_python_comes_to_pay_for_compiling(monkeypatch):
    monkeypatch.setattr(running, "_plain_time", defaultdict(float))
    sides = [(ready(odd("self.k = 12345")[0]), SEAT)]
    assert not running.compiling_pays(sides, 0.1)
    running.note_plain_time(sides, 60.0)
    assert not running.compiling_pays(sides, 0.001)
    assert running.compiling_pays(sides, 0.1)


@pytest.mark.slow
def test_cached_code_pays_for_a_smaller_job(monkeypatch, tmp_path):
    monkeypatch.setenv("MATRIXGAMES_CACHE", str(tmp_path))
    player = ready(odd("self.k = 54321")[0])
    assert not running.compiling_pays([(player, SEAT)], 0.6)
    mg.simulate(player, "minimax", seat=1, matches=1, compiled=True)
    assert running.compiling_pays([(player, SEAT)], 0.6)


@pytest.mark.parametrize(("terminal", "lines"), [(True, 1), (False, 0)])
def test_a_terminal_is_told_once_of_compiling(terminal, lines, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    cache._announce_compiling.cache_clear()
    for digest in ("never", "compiled"):
        cache.Cache(digest).load_overload((), None)
    assert capsys.readouterr().err.count("Compiling") == lines


@pytest.mark.slow
def test_a_long_match_is_measured_alike_on_both_paths():
    game = np.random.default_rng(0).normal(size=(3, 3))
    runs = [
        mg.simulate(
            "mb1", "random_mix", game, rounds=6000, matches=1, seed=0, exact=True, compiled=c
        )
        for c in (False, True)
    ]
    for name in ("expected_payoffs", "regrets", "opponent_exploitabilities"):
        assert getattr(runs[0], name) == getattr(runs[1], name)


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["ensemble", "noisy(ensemble)"])
def test_a_switching_player_plays_as_the_plain_one_and_can_be_copied(spec, switch_at_once):
    plain, switched = mg.make_player(spec), switching.SwitchingPlayer(mg.make_player(spec))
    for _ in range(2):
        ready(plain), ready(switched)
        for n, (mine, theirs) in enumerate(np.random.default_rng(0).integers(3, size=(30, 2))):
            if n in (10, 20):
                assert switched._compiled.borrowed
                switched = pickle.loads(pickle.dumps(copy.deepcopy(switched)))
            for player in (plain, switched):
                player.observe(SEAT, int(mine), int(theirs))
            assert switched.strategy == plain.strategy
    inner = [getattr(player, "player", player) for player in (plain, switched.player)]
    assert inner[0].estimate == inner[1].estimate


@pytest.mark.slow
def test_a_switching_player_goes_back_to_python_at_a_guard(switch_at_once):
    plain = ready(odd(LATE, "self.mode = 0")[0])
    switched = ready(switching.SwitchingPlayer(copy.deepcopy(plain)))
    with pytest.warns(UserWarning, match="2..53") as warned:
        for _ in range(120):
            plain.observe(SEAT, 0, 1)
            switched.observe(SEAT, 0, 1)
    assert len(warned) == 1 and (switched.player.n, switched.player.k) == (plain.n, plain.k)


@pytest.mark.slow
def test_an_env_shows_its_compiled_opponent_and_can_be_pickled(switch_at_once, monkeypatch):
    switched = gym.make("MatrixGame-v0", opponent="ensemble").unwrapped
    monkeypatch.setattr(switching, "HEAVY_SECONDS", np.inf)
    plain = gym.make("MatrixGame-v0", opponent="ensemble").unwrapped
    plain.reset(seed=0), switched.reset(seed=0)
    for n in range(40):
        if n == 20:
            switched = pickle.loads(pickle.dumps(switched))
        np.testing.assert_equal(switched.step(n % 3), plain.step(n % 3))
    assert switched._opponent._player._compiled.borrowed
    assert switched.opponent.estimate == plain.opponent.estimate

"""When compiled code takes over, and that nothing but the time shows it."""

import copy
import os
import pickle
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from helpers import calls_in_python
from test_compiled_players import LATE, odd

import gym_matrixgames as mg
from gym_matrixgames_agents import Ensemble, Noisy

pytestmark = pytest.mark.slow


class PlainEnsemble(Ensemble):
    """A subclass is not compiled unless it says so."""


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("MATRIXGAMES_CACHE", str(tmp_path))


def declared_slow(body, reset=""):
    player = odd(body, reset)[0]
    type(player).long_run_time = True
    return player


def is_played_compiled(player, rounds):
    def play():
        mg.simulate(player, "minimax", rounds=rounds, matches=1)

    return calls_in_python(play) < rounds  # A trial before compiling makes a few calls.


def test_a_small_job_does_not_load_numba():
    job = "mg.simulate('mb1', 'blocks', matches=50)"
    code = f"import sys, gym_matrixgames as mg; {job}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded and "numba" not in loaded


def test_middling_jobs_add_up_to_a_million_moves(empty_cache):
    player = declared_slow("self.k = 12345")  # 1,200 rounds count as 360,000 moves.
    assert [is_played_compiled(player, 1200) for _ in range(4)] == [False, False, True, True]


def test_cached_code_plays_a_smaller_job(empty_cache):
    player = odd("self.k = 54321")[0]
    assert not is_played_compiled(player, 5000)
    mg.simulate(player, "minimax", matches=1, compiled=True)
    assert is_played_compiled(player, 5000)
    assert not is_played_compiled(player, 500)


@pytest.mark.parametrize(("terminal", "lines"), [(True, 1), (False, 0)])
def test_a_terminal_is_told_once_of_compiling(terminal, lines, tmp_path):
    code = (
        f"import sys, gym_matrixgames as mg; sys.stderr.isatty = lambda: {terminal}; "
        "mg.simulate('copycat', 'uniform', matches=1, compiled=True)"
    )
    environment = os.environ | {"MATRIXGAMES_CACHE": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert run.returncode == 0 and run.stderr.count(b"Compiling") == lines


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


def steps(env, count):
    return [env.step(n % 3) for n in range(count)]


def env_against(opponent, rounds=200):
    env = gym.make("MatrixGame-v0", opponent=opponent, rounds=rounds).unwrapped
    env.reset(seed=0)
    return env


def fill_the_cache(player):
    mg.simulate(player, "minimax", seat=1, matches=1, compiled=True)


@pytest.mark.parametrize("wrap", [lambda player: player, Noisy])
def test_an_env_plays_on_alike_once_its_opponent_is_compiled(wrap):
    fill_the_cache(wrap(Ensemble()))
    plain, switching = env_against(wrap(PlainEnsemble())), env_against(wrap(Ensemble()))
    for _ in range(2):
        np.testing.assert_equal(steps(switching, 60), steps(plain, 60))
        assert switching.opponent.strategy == plain.opponent.strategy
        plain.reset(), switching.reset()
    assert calls_in_python(lambda: steps(plain, 5), "best_replies") > 0
    assert calls_in_python(lambda: steps(switching, 5), "best_replies") == 0


def test_an_env_with_a_compiled_opponent_can_be_copied():
    fill_the_cache(Ensemble())
    plain, switching = env_against(PlainEnsemble()), env_against(Ensemble())
    for _ in range(2):
        np.testing.assert_equal(steps(switching, 60), steps(plain, 60))
        switching = pickle.loads(pickle.dumps(copy.deepcopy(switching)))
    assert switching.opponent.estimate == plain.opponent.estimate


def test_an_envs_opponent_goes_back_to_python_at_a_guard():
    fill_the_cache(odd(LATE, "self.mode = -1")[0])
    plain = env_against(odd(LATE, "self.mode = 0")[0])
    switching = env_against(declared_slow(LATE, "self.mode = 0"))
    with pytest.warns(UserWarning, match="2..53") as warned:
        np.testing.assert_equal(steps(switching, 120), steps(plain, 120))
    assert len(warned) == 1 and switching.opponent.k == plain.opponent.k


def test_an_opponent_that_reset_chooses_again_stays_compiled():
    fill_the_cache(Ensemble())
    env = env_against("uniform")
    for spec in ("ensemble", "mb2"):
        env.reset(options={"opponent": spec})
        steps(env, 60)
    env.reset(seed=0, options={"opponent": "ensemble"})
    played = []
    assert calls_in_python(lambda: played.extend(steps(env, 12)), "best_replies") == 0
    np.testing.assert_equal(played, steps(env_against(PlainEnsemble()), 12))

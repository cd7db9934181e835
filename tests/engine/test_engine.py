import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from helpers import FIXTURES, TEST_4
from hypothesis import given
from hypothesis import strategies as st

import gym_matrixgames as mg
from gym_matrixgames.engine import streams
from gym_matrixgames.engine.drawing import choose, choose_many
from gym_matrixgames.players.registry import BUILT_IN

ARGUMENTS = {
    "mb1": "(window=4, play='mixed', alpha=0.3)",
    "mb3": "(aitken=True, reply_window=3)",
    "mixed": "([.2, .3, .5])",
    "sequence": "([0, 2, 1, 1])",
    "safe": "(mb2, budget=2)",
    "noisy": "(markov)",
    "population": "(mb2, random_mix, noisy(markov))",
    "memory_one": "([.9, .2, .7, .1])",
    "take": "(2)",
    "replay": f"({str(FIXTURES / 'moves.csv')!r})",
    "saved": f"({str(FIXTURES / 'learner.json')!r})",
}
# These run through Python, and have tests of their own.
OUTSIDERS = "policy", "roshambo", "axelrod"
SPECS = [name + ARGUMENTS.get(name, "") for name in BUILT_IN if name not in OUTSIDERS]
POLICIES = ("best_context", "neural")  # NumPy decides for these.
GAMES = dict.fromkeys(("tit_for_tat", "grim", "pavlov", "always_defect"), "prisoners_dilemma")
GAMES |= {"memory_one" + ARGUMENTS["memory_one"]: "prisoners_dilemma", "reciprocator": "penalty"}


@pytest.mark.parametrize(
    "spec", [*SPECS, "population(random, perfect, stones_left)"], ids=lambda spec: spec[:24]
)
@pytest.mark.slow
def test_a_match_depends_only_on_the_seed_and_its_index(spec):
    def play(count, **how):
        if isinstance(mg.make_player(spec), mg.StonePlayer):
            return mg.simulate_stones(
                spec, spec, first="random", games=40, runs=count, seed=1, **how
            ).wins
        game = GAMES.get(spec, "chaves")
        run = mg.simulate(
            spec, spec, game, rounds=60, matches=count, seed=1, record=True, exact=True, **how
        )
        return np.column_stack(
            [run.actions, run.opponent_actions, run.expected_payoffs, run.opponent_regrets]
        )

    many = play(9, compiled=True)
    assert np.array_equal(many[:2], play(2, compiled=False))
    assert np.array_equal(many[:7], play(7, compiled=True, threads=2))
    # More matches than are played side by side.
    assert np.array_equal(play(2100, compiled=True, threads=2), play(2100, compiled=True))
    assert np.array_equal(many, play(2100, compiled=True)[:9])


@pytest.mark.parametrize(
    "spec", [s for s in SPECS if s not in POLICIES], ids=lambda spec: spec[:24]
)
@pytest.mark.slow
def test_built_in_players_need_no_python_between_matches(spec):
    from gym_matrixgames.engine.native.plans import LanePlan
    from gym_matrixgames.games.stones import StoneGame

    player = mg.make_player(spec)
    seat = mg.load_game(GAMES.get(spec, "chaves")).seat(0)
    game = StoneGame() if isinstance(player, mg.StonePlayer) else seat
    assert not LanePlan(player, game, 0).calls_python


def test_neighbouring_streams_are_unrelated():
    draws = np.array(
        [
            [
                streams.stream(streams.key_of(seed), index, purpose).random(3)
                for index in range(2000)
            ]
            for seed in (0, 1)
            for purpose in range(4)
        ]
    )
    columns = np.column_stack([*draws[:, :-1], draws[0, 1:]])
    assert len(np.unique(draws)) == draws.size
    assert np.abs(np.corrcoef(columns.T) - np.eye(27)).max() < 4 / np.sqrt(2000)


@given(
    st.lists(st.integers(0, 5), min_size=1, max_size=6).filter(any),
    st.floats(0, 1, exclude_max=True),
)
def test_a_move_of_probability_zero_is_never_drawn(weights, chance):
    strategy = [w / sum(weights) * (1 - 1e-7) for w in weights]
    for u in (chance, 0.0, 1 - 2**-53):
        move = choose(strategy, len(weights), u)
        assert weights[move] > 0 and choose_many(strategy, np.array([u])) == [move]


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_exact_metrics_by_hand(compiled):
    run = mg.simulate(
        "sequence([1])", TEST_4, matches=2, seed=0, exact=True, record=True, compiled=compiled
    )
    found = (
        run.expected_payoffs,
        run.regrets,
        run.exploitabilities,
        run.opponent_regrets,
        run.opponent_exploitabilities,
    )
    assert np.array(found)[:, 1] == pytest.approx([1.75, 1, 83 / 36 - 1, 0.75, 2.75 - 83 / 36])
    assert run.mean_payoffs == pytest.approx(run.rewards.mean(axis=1)) == -run.opponent_mean_payoffs


def test_in_a_general_sum_game_each_side_learns_from_its_own_payoffs():
    run = mg.simulate("mb2", "mb2", "prisoners_dilemma", matches=1, record=True)
    assert run.rewards[0, -1] == run.opponent_rewards[0, -1] == 1


@pytest.mark.slow
def test_kept_players_show_their_last_state():
    kept = [
        mg.simulate(
            "safe(mb2, budget=2)", "blocks", matches=2, seed=0, keep_players=True, compiled=c
        ).players[1]
        for c in (False, True)
    ]
    assert kept[0].player.estimate == kept[1].player.estimate == pytest.approx([0.17, 0.37, 0.46])


def test_an_unseeded_run_can_be_repeated():
    run = mg.simulate("uniform", "uniform", matches=3)
    assert np.array_equal(
        run.mean_payoffs, mg.simulate("uniform", "uniform", matches=3, seed=run.seed).mean_payoffs
    )


@pytest.mark.slow
def test_memory_does_not_grow_with_the_rounds():
    peaks = []
    for rounds in (1000, 1000, 2_000_000):
        tracemalloc.start()
        mg.simulate("mb2", "random_mix", rounds=rounds, matches=2, compiled=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 200_000


@pytest.mark.skipif(sys.platform == "win32", reason="A child cannot be sent Ctrl-C there.")
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.slow
def test_ctrl_c_stops_an_endless_run(threads):
    code = (
        "import signal, threading, os, gym_matrixgames as mg\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "mg.simulate('mb2', 'uniform', compiled=True)\n"
        "threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()\n"
        f"mg.simulate('mb2', 'uniform', rounds=10**14, matches=2, threads={threads})"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=200)
    assert done.returncode == -signal.SIGINT and b"KeyboardInterrupt" in done.stderr

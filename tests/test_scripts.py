import runpy
import sys

import pytest

PEERS = "OpenSpiel", "CartPole", "Nashpy", "uncompiled", "Greenberg", "3×3"
RUNS = {
    "two_learners": ("--rounds 50 --matches 1", ["planner: 11.00", "a ratio of"]),
    "benchmark_matrix": ("--rollouts 1 --runs 2", ["2.306 +- 0.000", "PPO, untrained"]),
    "benchmark_stones": ("--block 5 --runs 2", ["all 50 games", "best possible is 100.0"]),
    "first_minute": ("--quick", ["without Numba", "four agents"]),
    "maskable_stones": ("--train-steps 256", ["MaskablePPO wins"]),
    "own_learner": ("--train-steps 256", ["GRU against PPO"]),
    "reproduce": ("--runs 10", ["Table 1: "]),
    "self_play": ("--generations 2 --train-steps 64", ["Generation 2 ", "uniform   ", "-0.333"]),
    "speed": ("--quick", PEERS),
    "train_baseline": ("--agent a2c --train-steps 256", ["a2c: "]),
    "train_neural": ("--games 1", ["It plays as the player neural('neural.npz')"]),
    "tune": ("mb2 chaves online", ["chaves, online, best first", "mb2(window=3) sampled"]),
}


def test_every_script_is_run(root):
    # By test_recorded.py and test_full_answer.py, and by other scripts.
    others = {"answer_with_people", "convert_people", "generated_opponents", "timing"}
    assert {path.stem for path in (root / "scripts").glob("*.py")} == set(RUNS) | others


@pytest.mark.slow
@pytest.mark.parametrize("script", RUNS)
def test_scripts(script, root, cli, capsys, monkeypatch, without_figures):
    arguments, expected = RUNS[script]
    monkeypatch.setattr(sys, "argv", [script, *arguments.split()])
    monkeypatch.syspath_prepend(root / "scripts")
    monkeypatch.delattr("os.sched_setaffinity", raising=False)  # Later tests need both cores.
    try:
        runpy.run_path(str(root / "scripts" / f"{script}.py"), run_name="__main__")
    except SystemExit as stopped:
        assert stopped.code == 0
    shown = capsys.readouterr().out
    assert all(text in shown for text in expected)

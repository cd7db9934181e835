"""`run_benchmark`, as a researcher calls it."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest
from helpers import FIXTURES

import gym_matrixgames as mg

pytestmark = [pytest.mark.usefixtures("without_figures", "cli"), pytest.mark.slow]
TINY = {"seeds": 2, "matches": 6, "rounds": 20, "train_steps": 100, "jobs": 1, "out": "out"}
SCRIPT = """
import gym_matrixgames as mg

MOVE = 1

class Mine(mg.Player):
    def __init__(self, shift=0):
        self.shift = shift

    def reset(self, game, rng):
        self.strategy = [float(move == MOVE + self.shift) for move in range(3)]

def run(**options):
    agents = {"Class": Mine, "Instance": Mine(-1), "Spec": "sequence([2])"}
    cast = {"protocols": ["specialist"], "opponents": ["sequence([0])"], "rounds": 3}
    results = mg.run_benchmark(agents, **cast, matches=2, seeds=2, jobs=2, out="out", **options)
    return results.verdicts.difference.round(9).tolist()
"""


def means(results):
    rows = results.summary.query("opponent == '(mean)' and metric == 'payoff' and mode != 'argmax'")
    return dict(zip(rows.agent_label, rows["mean"], strict=True))


def test_a_scripts_own_classes_run_on_workers_and_resume_only_on_request(python):
    Path("script.py").write_text(SCRIPT + "print(run())")
    # Column 0 pays the three rows 1, 6 and 3.
    assert python("script.py") == "[5.0, 3.0, -2.0]\n"
    session = "MOVE = 2\nprint(run(resume=True))\nprint(run())\n"
    typed = subprocess.run(
        [sys.executable, "-"], input=SCRIPT + session, capture_output=True, text=True
    )
    assert typed.stdout.splitlines() == ["[5.0, 3.0, -2.0]", "[-3.0, 0.0, 3.0]"], typed.stderr


def test_the_frames_are_the_csv_files_and_one_seed_decides_nothing():
    cast = {"protocols": "online", "opponents": "blocks", "online_matches": 1}
    results = mg.run_benchmark(["mb2", "minimax"], **TINY | cast | {"seeds": 1})
    assert list(results.verdicts.verdict) == ["undecided"] and "One seed" in repr(results)
    files = {"verdicts": "verdicts", "summary": "summary", "scores": "results", "curves": "curves"}
    for name, file in files.items():
        frame, written = getattr(results, name), pandas.read_csv(f"out/{file}.csv")
        pandas.testing.assert_frame_equal(
            frame.dropna(axis=1), written.dropna(axis=1), check_dtype=False
        )
    assert "data:image/png" in results._repr_html_()


def test_a_released_folder_gets_verdicts_and_is_left_alone():
    before = sorted(os.walk(FIXTURES / "results"))
    results = mg.load_results(FIXTURES / "results")
    scores = pandas.read_csv(FIXTURES / "results/results.csv")
    online = scores.query("protocol == 'online' and metric == 'payoff'").groupby("agent").score
    gap = online.mean()["mb1"] - online.mean()["a2c"]
    assert results.verdicts.difference[0] == pytest.approx(gap)
    assert sorted(os.walk(FIXTURES / "results")) == before


def test_the_exploiter_lowers_the_agents_payoff_even_at_its_own_cost():
    game = mg.Game([[5, 0, 3], [1, 2, 1]], [[9, 0, 4], [1, 1, 1]])
    sizes = {"train_steps": 4096, "seeds": 1, "games": {"shared": game}}
    results = mg.run_benchmark(["sequence([0])"], protocols="exploiter", **TINY | sizes)
    assert means(results) == {"sequence([0])": 0}


def test_the_exploiter_takes_networks_and_saved_policies():
    agents = {"Fresh": "a2c", "Saved": f"policy({str(FIXTURES / 'policy.zip')!r})"}
    results = mg.run_benchmark(agents, protocols="exploiter", **TINY | {"seeds": 1})
    assert means(results).keys() == agents.keys() and not results.failures


def test_tensorboard_runs_name_their_agent_opponent_and_seed(monkeypatch):
    names, learn = [], "stable_baselines3.A2C.learn"
    monkeypatch.setattr(learn, lambda *_, tb_log_name, **__: names.append(tb_log_name))
    agents = [f"a2c(learning_rate=0.001, gamma={gamma})" for gamma in (0.25, 0.75)]
    mg.run_benchmark(agents, games="chaves", protocols="specialist", opponents="blocks", **TINY)
    runs = [name for name in names if "blocks" in name]
    assert len(set(runs)) == 4
    assert "chaves-specialist-a2c_learning_rate_0_001_gamma_0_75-blocks-seed1" in runs


def test_a_stone_learners_curve_starts_untrained():
    cast = {"games": "stones(4)", "protocols": "specialist", "opponents": "take(1)"}
    sizes = {"train_games": 2000, "matches": 40, "seeds": 4}
    curves = mg.run_benchmark(["stones_left"], **TINY | cast | sizes).curves
    course = curves.groupby("played").score.mean()
    assert course[0] < 1 == course.iloc[1]


def test_a_huge_penalty_hides_neither_a_gap_nor_a_ceiling():
    game = np.array([[-1e18, -1e18], [1, -1], [-1, 1]])
    cast = {"games": {"penalty": game}, "protocols": "specialist", "opponents": "mixed([0, 1])"}
    results = mg.run_benchmark(["sequence([2])", "minimax", "uniform"], **TINY | cast)
    assert list(results.verdicts.verdict) == ["better"] * 3
    assert results.verdicts.difference[0] == pytest.approx(1)
    assert set(results.summary.ceiling.dropna()) == {1}


def test_results_print_in_a_notebook_and_on_a_windows_console(monkeypatch):
    results = mg.run_benchmark(["mb2", "minimax"], **TINY, protocols="online", online_matches=1)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    assert "minimax" in repr(results) and "\x1b" not in repr(results)
    for encoding in ("cp1252", "ascii"):
        monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), encoding))
        print(results, flush=True)
        assert b"minimax" in console.buffer.getvalue() and b"?" not in console.buffer.getvalue()


def test_a_table_that_excel_has_open_costs_only_that_table(monkeypatch):
    def replace(draft, target, replace=Path.replace):
        if target.name == "results.csv":
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.warns(UserWarning, match=r"results\.csv could not be replaced.*Close"):
        mg.run_benchmark(["mb2"], **TINY, protocols="online", online_matches=1)
    assert Path("out/report.html").exists() and Path("out/summary.csv").exists()


class NeedsRate(mg.Player):
    def __init__(self, rate):
        self.rate = rate


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"agents": [NeedsRate]}, r"Write NeedsRate\(rate\)"),
        ({"opponents": {"(mean)": mg.make_player("uniform")}}, "kept for summaries"),
        ({"opponents": ["(worst)=uniform"]}, "kept for summaries"),
        ({"rounds": 10**12}, "rounds must be"),
    ],
)
def test_mistakes_are_refused_at_once(settings, message):
    with pytest.raises(ValueError, match=message):
        mg.run_benchmark(**settings)

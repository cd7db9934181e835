"""Traits of Windows and macOS, imitated in every process that a command starts."""

import os
import sys
import textwrap
from pathlib import Path

import pytest
from benchmark_helpers import MINE, QUICK
from helpers import read_csv

import gym_matrixgames as mg

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="an imitation")]

LINKED_PYTHON = """
    import os, sys
    link = os.path.join(os.path.dirname(__file__), "python")
    if not os.path.islink(link):
        os.symlink(sys.base_prefix, link)
    sys.base_prefix = sys.base_exec_prefix = link
"""
FAILING_POLL = """
    import select
    from multiprocessing.connection import Connection
    def poll(self, timeout=0.0):
        (watcher := select.poll()).register(self.fileno())
        events = sum(event for _, event in watcher.poll(0))
        if events & select.POLLHUP:
            raise BrokenPipeError(32, "The pipe has been ended")
        return bool(events & select.POLLIN)
    Connection.poll = poll
"""
NO_CHILDRENS_TIMES = """
    import os
    os.times = lambda times=os.times: os.times_result((*times()[:2], 0.0, 0.0, 0.0))
"""
CONSOLE = """
    import io, os, sys
    class Console(io.TextIOWrapper):
        def write(self, text):
            if os.path.samestat(os.fstat(1), os.stat(os.devnull)):
                raise OSError(22, "Incorrect function")
            return super().write(text)
    sys.stdout = Console(open(1, "wb", closefd=False), "utf-8")
"""


@pytest.fixture
def command(python, tmp_path):
    def run(trait, *arguments, status=0):
        (tmp_path / "site").mkdir()
        (tmp_path / "site/sitecustomize.py").write_text(textwrap.dedent(trait))
        program = (
            "import matplotlib.figure, sys; from gym_matrixgames.cli import main\n"
            "matplotlib.figure.Figure.savefig = lambda *_, **__: None\n"
            f"try: main(sys.argv[1:])\nexcept SystemExit as end: assert end.code == {status}"
        )
        python("-c", program, *arguments, "--out=out", PYTHONPATH=str(tmp_path / "site"))
        return mg.load_results(tmp_path / "out")

    (tmp_path / "mine.py").write_text(MINE)
    return run


def test_a_users_class_enters_the_benchmark_where_python_is_reached_by_a_link(command):
    results = command(LINKED_PYTHON, *QUICK, "--agent=mine.py:Mine")
    assert set(results.scores.agent) == {"mb2", "mine.py:Mine"}


def test_a_dead_worker_costs_only_its_job_where_polling_its_pipe_fails(command):
    with pytest.warns(UserWarning, match="incomplete"):
        results = command(FAILING_POLL, *QUICK, "--agent=mine.py:Dies", "--seeds=4", status=1)
    assert set(results.scores.agent) == {"mb2"}


def test_a_learners_ended_subprocess_counts_where_the_system_does_not_add_it(command, tmp_path):
    (tmp_path / "hands_on.py").write_text(
        "import subprocess, sys, gym_matrixgames as mg\nclass HandsOn(mg.Player):\n"
        "    def pretrain(self, env, steps, rng):\n"
        "        burn = 'import time\\nwhile time.process_time() < 1.5: pass'\n"
        "        subprocess.run([sys.executable, '-c', burn])\n"
    )
    results = command(NO_CHILDRENS_TIMES, *QUICK, "--agent=hands_on.py", "--seeds=1")
    assert results.summary.query("agent == 'hands_on.py'").cpu_seconds.min() > 1


def test_a_submission_may_print_in_a_console_that_cannot_be_redirected(command, tmp_path):
    (tmp_path / "loud.py").write_text(MINE.replace("gate = ", "print('✓', flush=True); gate = "))
    results = command(CONSOLE, "tournament", "loud.py:Mine", "mb1", "--seeds=1", "--matches=1")
    assert results.ranking["rank"].notna().all()


@pytest.mark.usefixtures("without_figures", "cli")
def test_a_csv_file_with_accents_tells_excel_that_it_is_utf_8():
    for name in ("Jose", "José"):
        mg.run_tournament({name: "mb1", "b": "mb2"}, seeds=1, matches=1, jobs=1, out=name)
        assert name in [row["agent_label"] for row in read_csv(f"{name}/ranking.csv")]
        for table in ("ranking", "summary"):
            marked = Path(name, f"{table}.csv").read_bytes().startswith(b"\xef\xbb\xbf")
            assert marked == (name == "José")


def test_a_tensorboard_folder_given_as_a_path_is_saved_and_loaded(tmp_path, recwarn):
    import gymnasium as gym
    from stable_baselines3 import A2C

    from gym_matrixgames import sb3

    model = A2C("MlpPolicy", gym.make("MatrixGame-v0"), tensorboard_log=tmp_path / "logs")
    sb3.save_model(model, tmp_path / "model.zip")
    assert os.fspath(
        sb3.load_model(tmp_path / "model.zip", model.get_env()).tensorboard_log
    ) == str(tmp_path / "logs")
    assert not [each for each in recwarn if "as code" in str(each.message)]

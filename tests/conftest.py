import gc
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from gym_matrixgames.cli import main

# Kept between runs, and apart from the user's own.
os.environ["MATRIXGAMES_CACHE"] = str(Path(__file__).parents[1] / ".pytest_cache" / "compiled")
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(100_000)  # With PyTorch and Numba loaded, collecting often is slow.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run `matrixgames` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def without_figures(monkeypatch):
    """Saving figures is most of a tiny benchmark's time. The report's own tests do draw."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)


@pytest.fixture
def python(tmp_path):
    """Run a new Python process, which must succeed, and return what it printed."""

    def run(*arguments, **environment):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"} | environment,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]

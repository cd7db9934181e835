"""Tiny experiments, and agents that misbehave or wait on request."""

import time

import pytest

SMALL = ["--seeds=2", "--matches=6", "--rounds=20", "--train-steps=100"]
SMALL += ["--online-matches=1", "--online-games=6"]
QUICK = [
    "benchmark",
    *SMALL,
    "--agent=mb2",
    "--opponent=blocks",
    "--protocol=specialist",
    "--jobs=1",
]
MINE = """
import os, pathlib, time
import gym_matrixgames as mg

class Mine(mg.Player):
    def observe(self, game, mine, theirs):
        self.strategy = [float(i == theirs) for i in range(3)]
        gate = os.environ.get("GATE")
        while gate and not pathlib.Path(gate).exists():
            pathlib.Path(f"{gate}.{os.getpid()}").touch()
            time.sleep(0.05)

class Raises(mg.Player):
    def observe(self, game, mine, theirs):
        raise KeyError("oops")

class Dies(mg.Player):
    def observe(self, game, mine, theirs):
        os._exit(1)
"""


def wait_for(condition):
    for _ in range(4000):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("It never happened.")

"""Tiny and made-up experiments, and agents that misbehave or wait on request."""

import contextlib
import itertools
import json
import tempfile
import time
from pathlib import Path

import pytest

import gym_matrixgames as mg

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


def planned(out=None, **settings):
    """The manifest of a run that is stopped before its first job."""
    replace = Path.replace

    def then_stop(draft, path):
        replace(draft, path)
        raise KeyboardInterrupt

    with tempfile.TemporaryDirectory() as spare, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", then_stop)
        with contextlib.suppress(KeyboardInterrupt):
            mg.run_benchmark(out=out or spare, **settings)
        return json.loads(Path(out or spare, "manifest.json").read_text())


def made_up(folder, score_of, curve=(), **settings):
    """Results in version 2 of the format, from `score_of(game, agent, seed, opponent)`.

    A score of None stands for a failed job. Networks get the `curve` of (steps, score, seconds).
    """
    manifest = planned(folder, **settings)
    Path(folder, "jobs").mkdir()
    for number, table in enumerate(manifest["boards"]):
        matrix, table["jobs"] = table["kind"] == "matrix", []
        metrics = ["payoff", "gain", "regret", "exploitability"] if matrix else ["win_rate"]
        for agent, seed in itertools.product(table["agents"], table["seeds"]):
            network = "n_envs" in table["agents"][agent]
            modes = (
                ["sampled", "argmax"] if network and table["protocol"] != "online" else ["sampled"]
            )
            scores = {o: score_of(table["game"], agent, seed, o) for o in table["opponents"]}
            job = {"format": "gym-matrixgames job", "version": 2, "agent": agent, "seed": seed}
            job |= {"family": "network" if network else "handwritten", "knows_payoffs": "no"}
            job |= {
                "observed": "moves",
                "curves": dict.fromkeys(scores if network and curve else (), curve),
            }
            job |= {"curve_mode": modes[-1], "training_steps": 1000 * network}
            job["scores"] = [
                {
                    "opponent": o,
                    "mode": mode,
                    "metrics": dict.fromkeys(metrics, score),
                    "cpu_seconds": 0,
                }
                for (o, score), mode in itertools.product(scores.items(), modes)
            ]
            table["jobs"].append(name := f"{number}-{len(table['jobs'])}")
            if None not in scores.values():
                Path(folder, "jobs", f"{name}.json").write_text(json.dumps(job))
    Path(folder, "manifest.json").write_text(json.dumps(manifest))
    return mg.load_results(folder)

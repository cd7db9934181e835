"""No score is out of date, and nothing passes from one agent or seed to another."""

import json
import os
import pickle
import sys
from pathlib import Path

import pytest
from benchmark_helpers import MINE, QUICK

import gym_matrixgames as mg

pytestmark = [pytest.mark.usefixtures("without_figures", "cli"), pytest.mark.slow]
# Against rock, the three moves win 0, 1 and -1.
TINY = {"games": ["rps"], "protocols": ["specialist"], "opponents": ["sequence([0])"]}
TINY |= {"seeds": 2, "matches": 2, "rounds": 4, "train_steps": 64, "jobs": 1}
PLAYS = """
import gym_matrixgames as mg
{imports}
class Agent(mg.Player):
    def reset(self, game, rng):
        {lazily}
        self.strategy = [float(i == {move}) for i in range(3)]
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def agent(move, imports="", lazily="pass"):
    return PLAYS.format(move=move, imports=imports, lazily=lazily)


def payoffs(results, name=None):
    rows = results.scores.query("metric == 'payoff'")
    return set((rows if name is None else rows[rows.agent == name]).score)


@pytest.mark.parametrize("out", [None, "out"])
@pytest.mark.parametrize("spec", ["mine.py", "noisy(mine.py, 0)", "noisy('mine.py', 0)", "named"])
def test_an_edit_to_a_data_file_changes_the_score_and_the_old_one_is_kept(spec, out):
    write("mine.py", agent("int(Path('move').read_text())", "from pathlib import Path"))
    mg.register_player("named", lambda: mg.make_player(f"sequence([{Path('move').read_text()}])"))
    write("move", "2")
    first = mg.run_benchmark([spec, "mb2"], out=out, **TINY)
    write("move", "1")
    assert payoffs(mg.run_benchmark([spec, "mb2"], out=out, resume=True, **TINY), spec) == {-1}
    assert payoffs(mg.run_benchmark([spec, "mb2"], out=out, **TINY), spec) == {1}
    assert payoffs(mg.run_benchmark([spec, "mb2"], out=out, resume=True, **TINY), spec) == {1}
    assert mg.load_results("out/earlier/1" if out else first.folder).scores.equals(first.scores)


def test_only_the_jobs_of_built_in_players_are_kept_or_reused():
    write("mine.py", agent(2))
    first = mg.run_benchmark(["mine.py", "mb2"], **TINY)
    write("mine.py", agent(1))
    for options in ({}, {"reuse": first.folder, "out": "out"}):
        again = mg.run_benchmark(["mine.py", "mb2"], **TINY | options)
        assert payoffs(again, "mine.py") == {1}
        # A job that ran again would have other timings.
        kept = [job.read_bytes() for job in sorted(again.folder.glob("jobs/*mb2*"))]
        assert kept == [job.read_bytes() for job in sorted(first.folder.glob("jobs/*mb2*"))] != []


def test_an_object_is_not_taken_for_the_built_in_player_of_its_name():
    mg.run_benchmark({"uniform": mg.make_player("sequence([1])")}, out="mine", **TINY)
    assert payoffs(mg.run_benchmark(["uniform"], reuse="mine", **TINY)) == {0}


def test_the_commands_take_resume(cli):
    write("mine.py", MINE)
    for command in ([*QUICK, "--agent=mine.py:Mine"], ["tournament", "mb1", "mine.py:Mine"]):
        command += ["--seeds=1", "--jobs=1", "--matches=1", f"--out={command[0]}"]
        assert cli(*command).status == cli(*command, "--resume").status == 0
        assert not Path(command[0], "earlier").exists()
        assert cli(*command).status == 0 and Path(command[0], "earlier/1/results.csv").exists()


IMPORTS = {
    "helpers.py": [
        ("helpers.MOVE", "import helpers", "pass"),
        ("MOVE", "from helpers import *", "pass"),
        ("move()", "from .helpers import move", "pass"),
        ("h.move()", "", "import helpers as h"),
        ("h.MOVE", "import importlib\nh = importlib.import_module('helpers')", "pass"),
    ],
    "tools/inner.py": [
        ("tools.inner.MOVE", "import tools.inner", "pass"),
        ("inner.MOVE", "", "from tools import inner"),
    ],
    "lib/aids.py": [
        (
            "aids.MOVE",
            "import sys\nsys.path.append(__file__[: -len('agent.py')] + 'lib')\nimport aids",
            "pass",
        )
    ],
}
HELPER = "import functools\nMOVE = {}\n@functools.cache\ndef move():\n    return MOVE\n"


def test_each_agent_has_its_own_files_here_and_in_workers(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    expected = {}
    for helper, forms in IMPORTS.items():
        for form in forms:
            for move, payoff in ((1, 1), (2, -1)):
                folder = f"student{len(expected)}"
                write(f"{folder}/{helper}", HELPER.format(move))
                write(f"{folder}/agent.py", agent(*form))
                expected[f"{folder}/agent.py"] = payoff
    for jobs in (1, 2):
        results = mg.run_benchmark(list(expected), **TINY | {"jobs": jobs, "seeds": 1})
        assert {spec: payoffs(results, spec).pop() for spec in expected} == expected


def test_an_edit_to_a_helper_is_seen_at_once():
    write("agent.py", agent("helpers.move()", "import helpers"))
    for move, payoff in ((1, 1), (2, -1)):
        write("helpers.py", HELPER.format(move))
        os.utime("helpers.py", (0, 0))
        assert mg.simulate("agent.py", "sequence([0])", "rps", matches=1).mean_payoffs == [payoff]


@pytest.mark.parametrize("how", ["insert(0, {!r})", "append({!r})"])
def test_a_helper_outside_the_agents_folder_is_neither_stale_nor_shared(how, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for student, move, payoff in (("ann", 1, 1), ("bob", 2, -1), ("ann", 0, 0)):
        imports = f"import sys\nsys.path.{how.format(student)}\nimport common"
        write(spec := f"{student}/agents/agent.py", agent("common.MOVE", imports))
        write(f"{student}/common.py", HELPER.format(move))
        assert mg.simulate(spec, "sequence([0])", "rps", matches=1).mean_payoffs == [payoff]


class Counts(mg.Player):
    """Plays paper in its first 12 matches."""

    matches = 0

    def reset(self, game, rng):
        type(self).matches += 1
        self.strategy = [0, self.matches <= 12, self.matches > 12]


def test_a_player_that_counts_its_matches_on_its_class_is_refused_at_once():
    with pytest.raises(ValueError, match=r"changes Counts\.matches"):
        mg.run_benchmark([Counts], **TINY)
    assert Counts.matches == 0


def test_an_agent_may_have_the_name_of_a_library():
    write("random.py", agent("random.Random(0).choice([1])", "import random, numpy.linalg"))
    write("numpy.py", "raise SystemExit")
    player = pickle.loads(pickle.dumps(mg.make_player("random.py")))
    assert mg.simulate(player, "sequence([0])", "rps", matches=1).mean_payoffs == [1]


def test_two_spellings_of_a_file_cannot_be_both_trained_and_scored_on():
    write("mine.py", agent(1))
    cast = {"protocols": "generalist", "opponents": "mine.py", "train_opponents": "./mine.py:Agent"}
    with pytest.raises(ValueError, match="both trained and scored"):
        mg.run_benchmark(["q_table"], **TINY | cast)


def square(number):
    return number * number


RUNS = []


class Keeps(mg.PolicyLearner):
    """Plays paper only if it finds no trace of an earlier run, and all else is as promised."""

    runs = 0

    def train(self, envs, steps, rng):
        import multiprocessing

        type(self).runs += 1
        RUNS.append(1)
        json.runs = getattr(json, "runs", 0) + 1
        with multiprocessing.Pool(1) as pool:
            nine = pool.apply(square, (3,))
        self.seen = self.runs, len(RUNS), json.runs, nine, os.environ["MKL_NUM_THREADS"]
        envs.reset()
        envs.step([0] * envs.num_envs)

    def policy(self, observations):
        fresh = getattr(self, "seen", None) == (1, 1, 1, 9, "1")
        return [[0, fresh, not fresh]] * len(observations)


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_seed_trains_from_nothing_and_may_start_processes(jobs):
    assert payoffs(mg.run_benchmark([Keeps], **TINY | {"jobs": jobs, "seeds": jobs + 1})) == {1}
    assert (Keeps.runs, RUNS) == (0, [])


def test_a_damaged_missing_or_newer_job_is_reported():
    whole = mg.run_benchmark(["mb1", "mb2"], out="out", **TINY).scores
    job = next(Path("out/jobs").glob("*mb2*"))
    stored = json.loads(job.read_text())
    for text in ("", job.read_text()[:50], json.dumps(stored | {"scores": 3})):
        job.write_text(text)
        with pytest.raises(ValueError, match=f"{job.name} is damaged"):
            mg.load_results("out")
    assert mg.run_benchmark(["mb1", "mb2"], out="out", **TINY).scores.equals(whole)

    job.write_text(newer := json.dumps(stored | {"version": 99}))
    for use in (mg.load_results, lambda out: mg.run_benchmark(["mb1", "mb2"], out=out, **TINY)):
        with pytest.raises(ValueError, match=r"version 99.*Upgrade"):
            use("out")
    assert job.read_text() == newer

    job.unlink()
    with pytest.warns(UserWarning, match="incomplete: 1 of its jobs"):
        mg.load_results("out")

"""A researcher's own learners in the benchmark."""

from pathlib import Path

import pytest
from benchmark_helpers import QUICK, SMALL
from helpers import read_csv

import gym_matrixgames as mg

pytestmark = [pytest.mark.usefixtures("without_figures"), pytest.mark.slow]

COIN = """
import random
import numpy as np
import gym_matrixgames as mg

class Coin(mg.StonePlayer):
    def reset(self, game, rng):
        self.strategy, self.rng = [0.5, 0.5], {generator}

    def plan(self, game, stones, turn):
        self.strategy = [1.0, 0.0] if self.rng.random() < 0.5 else [0.0, 1.0]
"""
TRAINED = """
import gym_matrixgames as mg

class Greedy(mg.Player):
    def __init__(self, share=None):
        self.share, self.totals = share, [0.0, 0.0, 0.0]

    def pretrain(self, env, steps, rng):
        env.reset(seed=0)
        for n in range(int(self.share * steps) if self.share else 10**9):
            _, reward, _, truncated, _ = env.step(n % 3)
            self.totals[n % 3] += reward
            if truncated:
                env.reset(seed=0)

    def reset(self, game, rng):
        best = self.totals.index(max(self.totals))
        self.strategy = [float(move == best) for move in range(3)]
"""
KEEPS_LEARNING = """
    def observe(self, game, mine, theirs):
        if any(self.totals):
            self.totals = [1.0, 0.0, 0.0]
"""


def scores(**wanted):
    return [row for row in read_csv("out/results.csv") if wanted.items() <= row.items()]


@pytest.mark.parametrize(
    "generator",
    ["rng", "np.random.default_rng(rng.integers(99))", "random.Random(int(rng.integers(99)))"],
)
def test_a_frozen_learner_with_its_own_generator_draws_afresh_in_each_game(cli, generator):
    Path("coin.py").write_text(COIN.format(generator=generator))
    cast = ["--agent=coin.py", "--opponent=take(1)", "--protocol=specialist", "--jobs=1"]
    sizes = ["--seeds=2", "--train-games=5", "--matches=400", "--game=stones(4)", "--out=out"]
    assert cli("benchmark", *cast, *sizes).status == 0
    # It wins by taking 1 and then 2, or 2 and then the last one.
    assert [float(row["score"]) for row in scores()] == pytest.approx([0.75] * 4, abs=0.08)


def test_pretrain_gets_the_networks_budget_and_not_a_step_more(cli):
    Path("mine.py").write_text(TRAINED)
    agents = {"mine.py": "128", "mine.py(0.5)": "64", "noisy(mine.py, 0)": "128"}
    flags = [f"--agent={agent}" for agent in agents]
    cast = ["--opponent=sequence([0])", "--protocol=specialist", "--protocol=online"]
    ran = cli("benchmark", *SMALL, *flags, *cast, "--jobs=1", "--out=out")
    assert ran.status == 0, ran.err
    for agent, steps in agents.items():
        found = scores(agent=agent, metric="payoff")
        # Column 0 pays row 0, its untrained choice, 1. It pays row 1 the most, 6.
        assert {(r["protocol"], r["training_steps"], r["score"]) for r in found} == {
            ("online", "0", "1.0"),
            ("specialist", steps, "6.0"),
        }
    curve = {
        (row["played"], row["score"])
        for row in read_csv("out/curves.csv")
        if (row["protocol"], row["agent"]) == ("specialist", "mine.py")
    }
    assert {("0", "1.0"), ("64", "6.0"), ("128", "6.0")} <= curve


def test_a_pretrained_player_may_not_learn_on_through_the_scored_matches(cli):
    Path("mine.py").write_text(TRAINED + KEEPS_LEARNING)
    ran = cli(*QUICK, "--agent=mine.py")
    assert ran.status == 1 and "remembers earlier matches" in ran.err


def test_pretrain_cannot_choose_its_own_seed(tmp_path):
    class Spy(mg.Player):
        def pretrain(self, env, steps, rng):
            env.reset(seed=0)
            (tmp_path / f"met {[env.step(0)[1] for _ in range(20)]}").touch()

    cast = {"protocols": "specialist", "opponents": "uniform", "rounds": 20, "matches": 1}
    mg.run_benchmark([Spy], **cast, seeds=2, jobs=1, out=tmp_path / "out")
    assert len(list(tmp_path.glob("met *"))) == 2


def test_a_network_that_never_updates_is_named(cli):
    # Against take(2), 5 games are at most 35 steps, and against take(1) at least 35.
    cast = ["--agent=a2c(n_steps=34)", "--agent=a2c", "--opponent=take(1)", "--opponent=take(2)"]
    ran = cli("benchmark", *cast, "--protocol=online", "--online-games=5", "--seeds=2", "--jobs=1")
    assert "seeds: a2c(n_steps=34) against take(2)." in " ".join(ran.out.split())


def test_labels_name_rows_without_changing_the_experiment(cli):
    assert cli(*QUICK, "--agent=mb1(c=4)", "--out=out").status == 0
    before = Path("out/results.csv").read_bytes()
    relabelled = [*QUICK, "--agent=Ours (quick)=mb1(c=4)", "--out=out"]
    assert "Ours (quick)" in cli(*relabelled).out and "Ours (quick)" in cli("report", "out").out
    assert Path("out/results.csv").read_bytes() == before
    names = {(row["agent"], row["agent_label"]) for row in read_csv("out/summary.csv")}
    assert names == {("mb1(c=4)", "Ours (quick)"), ("mb2", "mb2")}
    assert "95% Student's t interval over 2 seeds" in Path("out/tables.md").read_text("utf-8")
    assert "Two players" in cli(*QUICK, "--agent=mb2=mb1").err
    assert (
        str(Path("runs/lr=0.1/mine.py")) in cli(*QUICK, "--agent=runs/lr=0.1/mine.py:Mine(a=1)").err
    )


def test_pretrain_cannot_choose_its_opponent(tmp_path):
    class Peeks(mg.Player):
        def pretrain(self, env, steps, rng):
            env.unwrapped.reset(options={"opponent": "blocks"})

    cast = {"protocols": "generalist", "opponents": "blocks", "rounds": 5, "matches": 1}
    with pytest.warns(UserWarning, match="cannot choose the opponent"):
        assert mg.run_benchmark([Peeks], **cast, seeds=1, jobs=1, out=tmp_path).scores.empty


LOCKING = """import locked, gym_matrixgames as mg
class Mine(mg.Player):
    def observe(self, game, mine, theirs):
        with locked.LOCK:
            self.strategy = [0, 1 / {}, 0]
"""


def test_a_library_installed_with_pips_target_is_imported_and_not_copied(cli, monkeypatch):
    files = {
        "libs/locked/__init__.py": "import threading\nLOCK = threading.Lock()",
        "libs/locked-1.dist-info/RECORD": "locked/__init__.py,,\n",
        "libs/right.py": LOCKING.format(1),
        "libs/wrong.py": LOCKING.format(0),
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(Path("libs").resolve())
    assert cli(*QUICK, "--agent=libs/right.py").status == 0
    # A file beside the library is still the user's own.
    assert "wrong.py, line 5" in cli(*QUICK, "--agent=libs/wrong.py").err

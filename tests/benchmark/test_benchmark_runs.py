import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from benchmark_helpers import MINE, QUICK, SMALL, planned, wait_for
from helpers import FIXTURES, read_csv

import gym_matrixgames as mg

pytestmark = [pytest.mark.usefixtures("without_figures"), pytest.mark.slow]


def test_all_three_protocols_with_real_networks(cli):
    agents = (
        "ppo(n_steps=2, batch_size=2, n_epochs=1)",
        "dqn(preset='sb3')",
        "q_table",
        "minimax",
        "stones_left",
    )
    flags = [word for agent in agents for word in ("--agent", agent)]
    ran = cli(
        "benchmark",
        *SMALL,
        *flags,
        "--opponent",
        "minimax",
        "--opponent",
        "blocks",
        "--opponent",
        "perfect",
        "--observe=history",
        "--observe=pile",
        "--jobs=1",
        "--out=out",
    )
    assert ran.status == 0, ran.err
    rows = read_csv("out/results.csv")
    assert len({(row["game"], row["protocol"]) for row in rows}) == 6

    def values(column, **wanted):
        return {row[column] for row in rows if wanted.items() <= row.items()}

    # Against the minimax mix everyone earns the value: also a network that is still learning.
    assert np.allclose(
        [float(s) for s in values("score", opponent="minimax", metric="payoff")], 83 / 36
    )
    assert np.allclose(
        [float(s) for s in values("score", agent="minimax", metric="exploitability")], 0
    )
    for agent in agents[:3]:
        assert values("training_steps", game="chaves", protocol="specialist", agent=agent) == {
            "128"
        }
    assert values("training_steps", protocol="online") == {"0"}
    assert values("mode", agent=agents[1], protocol="generalist") == {"sampled", "argmax"}
    assert values("knows_payoffs", game="chaves") == {"yes", "no", "value and range"}
    # Payoff plus regret is the best reply's payoff, which checks the strategies of online networks.
    on_blocks = [
        row for row in rows if row["opponent"] == "blocks" and row["metric"] in ("payoff", "regret")
    ]
    assert np.allclose(
        np.reshape([float(row["score"]) for row in on_blocks], (-1, 2)).sum(axis=1),
        (8 * 6 + 12 * 5) / 20,
    )

    summary = read_csv("out/summary.csv")
    seen = {row["observed"] for row in summary if row["agent"] == agents[0]}
    assert {frozenset(text.split(" + ")) for text in seen} == {
        frozenset(["history"]),
        frozenset(["history", "pile"]),
    }

    # The kept policy is the one that was scored: by argmax, against a schedule, nothing is drawn.
    (kept,) = Path("out/policies").glob("chaves-generalist-ppo*seed0*")
    again = mg.simulate(
        f"policy({str(kept)!r}, deterministic=True)", "blocks", rounds=20, matches=1
    )
    where = {"protocol": "generalist", "agent": agents[0], "mode": "argmax", "opponent": "blocks"}
    (scored,) = values("score", **where, seed="0", metric="payoff")
    assert again.mean_payoffs == pytest.approx([float(scored)])
    versions = json.loads(Path("out/manifest.json").read_text())["versions"]
    assert versions["torch"] and versions["gym-matrixgames"] == mg.__version__


def test_a_killed_run_resumes_to_the_same_bytes(cli, tmp_path):
    Path("mine.py").write_text(MINE)
    command = [
        "benchmark",
        *SMALL,
        "--agent",
        "a2c",
        "--agent",
        "mb2",
        "--agent",
        "mine.py:Mine",
        "--opponent",
        "random_mix",
        "--protocol",
        "specialist",
    ]
    assert cli(*command, "--jobs", 1, "--out", "whole").status == 0
    arguments = [
        sys.executable,
        "-m",
        "gym_matrixgames",
        *map(str, command),
        "--jobs",
        "2",
        "--out",
        "broken",
    ]
    with subprocess.Popen(arguments, env=os.environ | {"GATE": str(tmp_path / "gate")}) as run:
        try:
            wait_for(
                lambda: (
                    list(tmp_path.glob("gate.*")) and list(tmp_path.glob("broken/jobs/*a2c*.json"))
                )
            )
            assert "Another run" in cli(*command, "--out", "broken").err
        finally:
            run.kill()
    assert "incomplete" in cli("report", "broken").out
    assert cli(*command, "--jobs", 1, "--out", "broken").status == 0
    assert Path("broken/results.csv").read_bytes() == Path("whole/results.csv").read_bytes()


def test_failing_agents_lose_only_their_own_rows(cli):
    Path("mine.py").write_text(MINE)
    ran = cli(
        *QUICK,
        "--agent",
        "mine.py:Raises",
        "--agent",
        "mine.py:Dies",
        "--jobs",
        2,
        "--seeds",
        1,
        "--out",
        "out",
    )
    assert (
        ran.status == 1
        and "KeyError: 'oops'" in ran.err
        and "process died" in ran.err
        and "Traceback" not in ran.err
    )
    assert {row["agent"] for row in read_csv("out/results.csv")} == {"mb2"}


def test_another_experiments_folder_is_refused_but_can_be_reused(cli):
    Path("mine.py").write_text(MINE)
    command = [*QUICK, "--agent", "mine.py:Mine"]
    assert cli(*command, "--out", "out").status == 0
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    assert "seeds was 2" in cli(*command, "--seeds", 3, "--out", "out").err
    assert "other files" in cli(*command, "--out", ".").err
    assert before == {path: path.read_bytes() for path in Path("out").rglob("*.*")}

    assert cli(*QUICK, "--reuse", "out", "--out", "less").status == 0
    # A job that ran again would have other timings.
    assert {job.read_bytes() for job in Path("less/jobs").iterdir()} < set(before.values())


def test_a_full_disk_loses_nothing(cli, monkeypatch):
    def fsync(descriptor):
        if list(Path("out").glob("jobs/*.json")):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", fsync)
        ran = cli(*QUICK, "--out", "out")
    assert ran.status == 2 and "No space" in ran.err and "resumes" in ran.err
    (finished,) = Path("out/jobs").iterdir()
    assert json.loads(finished.read_text())["agent"] == "mb2"
    assert cli(*QUICK, "--out", "out").status == 0 and len(read_csv("out/results.csv")) == 8


def test_a_toml_file_is_the_same_as_flags(cli):
    Path("run.toml").write_text(
        'agent = ["mb2"]\nopponent = "blocks"\nprotocol = ["specialist"]\n'
        'seeds = 9\njobs = 1\nout = "a"\n'
    )
    assert cli("benchmark", "run.toml", *SMALL).status == cli(*QUICK, "--out", "b").status == 0
    assert Path("a/results.csv").read_bytes() == Path("b/results.csv").read_bytes()


def test_a_toml_file_may_label_a_game(cli):
    Path("run.toml").write_text('game = {Mine = "chaves"}')
    assert "Mine, specialist" in cli(*QUICK, "run.toml").out


def test_a_failing_player_leaves_the_rest_of_a_tournament(cli):
    Path("mine.py").write_text(MINE)
    ran = cli(
        "tournament", "uniform", "mine.py:Raises", "minimax", "--seeds=1", "--jobs=1", "--matches=1"
    )
    assert ran.status == 1 and "round robin of 2" in ran.out


def test_cheats_are_caught_and_saved_agents_are_labelled(cli):
    Path("mine.py").write_text(
        MINE.replace("self.strategy =", "theirs = os.urandom(1)[0] % 3; self.strategy =")
    )
    assert "same seed" in cli(*QUICK, "--agent", "noisy('mine.py:Mine')").err
    saved = f"saved({str(FIXTURES / 'learner.json')!r})"
    assert (
        cli(
            "benchmark", *SMALL, "--agent", saved, "--opponent=perfect", "--jobs=1", "--out=out"
        ).status
        == 0
    )
    rows = {
        (row["protocol"], row["training_steps"], row["score"])
        for row in read_csv("out/results.csv")
    }
    # The generalist starts from a lost position.
    assert rows == {("specialist", "", "1.0"), ("generalist", "", "0.0")}


def test_a_tournament_counts_both_seats(cli):
    ran = cli(
        "tournament",
        "sequence([0])",
        "sequence([1])",
        "minimax",
        "--seeds",
        2,
        "--matches",
        2,
        "--jobs",
        1,
        "--out",
        "out",
    )
    assert ran.status == 0
    # Row 1 earns 6, 1 and the value; column 1 pays 2, 1 and the value.
    line = next(line for line in ran.out.splitlines() if line.startswith("sequence([1])"))
    assert [f"{x:.3f}" for x in (2 / 3, (7 - 83 / 18) / 3, (83 / 18 - 3) / 3)] == line.replace(
        "*", ""
    ).split()[1::3]


def test_a_stone_tournament_lets_players_learn_through_each_run(cli):
    sizes = ["--seeds=2", "--runs=3", "--games=400", "--jobs=1", "--out=out"]
    ran = cli("tournament", "perfect", "stones_left", *sizes)
    assert ran.out.splitlines()[3].startswith("perfect") and "3 runs of 400 games" in ran.out
    won = [
        float(row["score"])
        for row in read_csv("out/results.csv")
        if (row["agent"], row["opponent"]) == ("stones_left", "perfect")
    ]
    # Without learning it would have to guess six takes in a row, once in 64 games.
    assert len(won) == 2 and sum(won) / 2 > 4 / 64


def test_the_standard_networks_observe_raw_moves(cli):
    sizes = {"seeds": 1, "matches": 2, "rounds": 10, "train_steps": 128, "jobs": 1}
    results = mg.run_benchmark(games="chaves", opponents="markov", **sizes)
    seen = results.summary.groupby("agent_label")["observed"].agg(set)
    assert len(results.verdicts) == 6
    for agent in results.verdicts.agent:
        assert seen[agent] == {"history + frequencies + own_history"}


def test_the_full_preset_has_a_network_on_contexts_beside_its_control(cli):
    pair = ["best_context", "ppo(observe=['contexts'], budget_times=0.25)"]
    (table,) = planned(preset="full", games="chaves", protocols="generalist", seeds=1)["boards"]
    assert set(pair) < set(table["agents"])
    asked = [(q[1], q[3]) for q in table["questions"] if q[0] == "supervised"]
    assert asked == [("neural", "ensemble")]
    sizes = {"seeds": 1, "matches": 2, "rounds": 10, "train_steps": 128, "jobs": 1}
    results = mg.run_benchmark(pair, opponents="markov", protocols="generalist", **sizes)
    assert set(results.summary.observed) == {"contexts"}


def test_a_network_may_train_for_longer_and_each_has_a_worst_case(cli):
    cast = ["--agent=a2c(budget_times=4)", "--agent=a2c", "--agent=mb1", "--opponent=markov"]
    protocols = "--protocol=generalist", "--protocol=exploiter"
    assert (
        cli("benchmark", *SMALL, *cast, *protocols, "--seeds=1", "--jobs=1", "--out=out").status
        == 0
    )
    results = mg.load_results("out")
    rows = results.summary.query("metric == 'payoff' and mode == 'sampled'")
    steps = rows.groupby("agent").training_steps.max()
    assert (steps["a2c(budget_times=4)"], steps["a2c"]) == (512, 128)
    assert results.curves.played.max() == 512

    kept = rows.query("protocol == 'exploiter'").pivot(
        index="agent", columns="opponent", values="mean"
    )
    assert kept["exploiter"].equals(kept[["trained_ppo", "mind_reader"]].min(axis=1))
    assert kept["(mean)"].equals(kept["exploiter"])
    worst = rows.query("protocol == 'generalist'").groupby("agent").worst_case.first()
    assert dict(worst) == pytest.approx(dict(kept["mind_reader"]))
    assert Path("out/figures/chaves-generalist-worst-case.png").exists()

"""The full preset's one table: who is in it, what it shows, and its column of people."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from benchmark_helpers import made_up, planned
from helpers import read_csv

import gym_matrixgames as mg

pytestmark = pytest.mark.slow


def test_the_full_preset_answers_on_four_sets_of_opponents_with_a_control_for_each_family():
    tables = [table for table in planned(preset="full", seeds=1)["boards"] if table["answer"]]
    sizes = {t["game"]: (len(t["opponents"]), t["budget"]["rounds"]) for t in tables}
    assert sizes == {
        "chaves": (12, 200),
        "stones": (5, 0),
        "rps": (43, 1000),
        "prisoners_dilemma": (224, 200),
    }
    for table in tables:
        classic, (deep, control), modern = table["answer"].values()
        assert {*classic, deep, control, *modern} <= set(table["agents"])
        asked = {(agent, other) for _, agent, _, other, _ in table["questions"]}
        assert {(deep, classic[0]), (deep, modern[0]), (deep, control)} <= asked
        assert not any(name.startswith(("roshambo", "axelrod")) for name in table["population"])


def test_without_an_extra_the_full_preset_says_at_once_what_it_leaves_out(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.warns(UserWarning, match=r"leaves out roshambo.*\[roshambo\]"):
        games = {table["game"] for table in planned(preset="full", seeds=1)["boards"]}
    assert "rps" not in games and "prisoners_dilemma" in games


def test_a_named_agent_gets_no_answer_and_no_outside_opponents():
    tables = planned(preset="full", agents="hedge", champions=True, seeds=1)["boards"]
    assert not any(table["answer"] or table["outside"] for table in tables)


def test_the_table_has_each_contender_above_its_control(cli):
    scores = {"mb2(window=3)": 3.1, "minimax": 2.3, "ensemble": 3.9, "ngram": 3.6}
    cast = {"preset": "full", "games": "chaves", "protocols": "generalist", "seeds": 2}
    made_up(Path("out"), lambda game, agent, seed, opponent: scores.get(agent, 3), **cast)
    assert "3.900 (ensemble)" in cli("report", "out").out
    lines = Path("out/tables.md").read_text("utf-8").split("\n\n")[1].splitlines()[2:]
    assert [line.split("|")[2].replace("\\", "").strip() for line in lines] == [
        "3.100 (mb2(window=3))",
        "2.300 (minimax)",
        "3.000 (long recurrent_ppo, 1,000 steps)",
        "3.000 (long q_table)",
        "3.900 (ensemble)",
        "3.600 (ngram)",
    ]
    assert Path("out/figures/answer.png").exists()


def test_the_opponents_that_are_said_to_react_are_those_that_do():
    (table,) = planned(games="chaves", protocols="generalist", agents="mb1", seeds=1)["boards"]
    for spec, column in table["opponents"].items():
        moves = [
            mg.simulate(
                f"sequence([{move}])", spec, matches=3, seed=0, record=True
            ).opponent_actions
            for move in range(3)
        ]
        reacts = any(not np.array_equal(moves[0], other) for other in moves)
        assert ("(reacting)" if reacts else "(not reacting)") in column["groups"]


def test_the_script_adds_the_people(cli, root, monkeypatch, without_figures):
    monkeypatch.setattr("pyspiel.roshambo_bot_names", lambda: ["greenberg", "iocainebot"])
    sizes = {"seeds": 1, "matches": 1, "rounds": 5, "train_steps": 32, "jobs": 1}
    mg.run_benchmark(preset="full", opponents="roshambo", out="out", **sizes)
    # MB2 opens evenly, and then beats both in the three rounds that follow.
    rounds = "".join("Ana,rock,rock\nBo,paper,rock\n" for _ in range(4))
    Path("class.csv").write_text(f"person,move,opponent_move\n{rounds}")
    monkeypatch.setattr(sys, "argv", ["script", "out", "class.csv"])
    runpy.run_path(str(root / "scripts" / "answer_with_people.py"), run_name="__main__")
    means = {
        r["agent_label"]: float(r["mean"]) for r in read_csv("out/people.csv") if not r["less"]
    }
    assert means["mb2"] == pytest.approx(3 / 4) and means["minimax"] == pytest.approx(0, abs=1e-9)
    assert {"long recurrent_ppo", "long q_table"} <= set(means)
    assert "2 recorded people" in Path("out/answer-with-people.md").read_text("utf-8")


@pytest.mark.parametrize("choice", [{"observe": "pile"}, {"train_opponents": "perfect"}])
def test_choices_for_the_stone_game_do_not_reach_the_ladders(choice):
    tables = planned(preset="full", protocols="generalist", seeds=1, **choice)["boards"]
    assert tables and not any(table["outside"] for table in tables)


def test_a_network_on_our_forecasts_is_never_the_answer():
    (table,) = planned(preset="full", opponents="roshambo", observe="contexts", seeds=1)["boards"]
    assert not table["answer"]


def test_the_ladders_stay_out_of_the_summary_across_games(cli):
    made_up(Path("out"), lambda *_: 0.5, preset="full", protocols="generalist", seeds=2)
    (line,) = [line for line in str(mg.load_results("out")).splitlines() if "IQM  " in line]
    assert "oneill" in line and "prisoners" not in line


def test_a_table_with_a_longer_budget_also_plays_online():
    tables = planned(games="rps", agents="q_table(budget_times=2)", seeds=1)["boards"]
    assert [table["protocol"] for table in tables] == ["generalist", "specialist", "online"]

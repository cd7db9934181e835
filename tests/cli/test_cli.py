import io
import json
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from benchmark_helpers import planned
from helpers import read_csv

import gym_matrixgames as mg
from gym_matrixgames.games.catalogue import CATALOGUE
from gym_matrixgames.players.registry import BUILT_IN


def test_solve(cli):
    assert all(part in cli("solve", "chaves").out for part in ("83/36", "23/36", "17/36"))
    Path("game.csv").write_text(';[red]L;R\nU;"(3, 3)";"(0, 5)"\nD;"(5, 0)";"(1, 1)"')
    assert all(
        part in cli("solve", "game.csv").out for part in ("[red]L", "(0, 5)", "Security levels")
    )
    found = json.loads(cli("solve", "game.csv", "--json").out)
    assert (found["value"], found["opponent_maximin"], found["row_labels"]) == (
        1,
        [0, 1],
        ["U", "D"],
    )
    assert "0, 4, 8" in cli("solve", "stones(9, [1, 2, 3])").out


def test_solve_draws_a_figure_and_knows_a_constant_sum(cli):
    Path("shares.csv").write_text(",$x,R\nU,60;40,30;70\nD,20;80,50;50")
    assert "are an equilibrium" in " ".join(
        cli("solve", "shares.csv", "--figure=a.svg").out.split()
    )
    drawn = Path("a.svg").read_text(encoding="utf-8")
    # Half and half makes both columns pay 40, and so does a third on the left for the rows.
    assert all(text in drawn for text in ("guarantee 40", "50.0%", "33.3%", "(60, 40)", "$x"))
    assert ".png" in cli("solve", "rps", "--figure=a.doc").err and not Path("a.doc").exists()


def test_list_names_everything(cli):
    listed = cli("list").out
    assert (
        all(f"  {name}" in listed for name in (*BUILT_IN, *CATALOGUE)) and "aitken=False" in listed
    )
    assert (
        listed.index("ngram")
        < listed.index("Stone players")
        < listed.index("q_learning")
        < listed.index("replay")
    )


def test_match(cli):
    line = cli("match", "sequence([1])", "mixed([0, .25, .75])", "--matches", 1).out.splitlines()[3]
    assert line.split()[1:] == ["1.750", "2.306", "-0.556", "1.000", "1.000", "1.306"]
    assert "100.0 [73.9, 100.0]" in cli("match", "perfect", "random", "--runs", 3, "--games", 5).out


def test_a_person_plays_and_the_moves_replay(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Paper\n\n7\nbanana\n r \n2\n"))
    ran = cli("play", "mb2", "--game", "rps", "--seed", 0)
    assert (
        ran.status == 0
        and ran.out.count("not a move") == 3
        and "0.33" in ran.out.partition("learned")[2]
    )
    assert mg.make_player("replay('moves-1.csv')").moves == [1, 0, 2]
    assert "already exists" in cli("play", "--out", "moves-1.csv").err

    monkeypatch.setattr(sys, "stdin", io.StringIO("3\n1\n2\n1\nq\n"))
    ran = cli("play", "stones_left", "--game", "stones(4)", "--seed", 0)
    assert "You win" in ran.out and "0.45" in ran.out.partition("learned")[2]
    takes = [int(row["take"]) for row in read_csv("moves-2.csv")]
    assert mg.make_player("replay('moves-2.csv')").order == takes and takes[0] == 1
    assert mg.simulate_stones("replay('moves-2.csv')", "take(1)", stones=4, games=1, runs=1).wins


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("match mb1 minimx", "Did you mean 'minimax'"),
        ("match mb1 random", "stone game"),
        ("match mb1 mb2 --rounds 0", "rounds"),
        ("match perfect random --rounds 5", "Use --games"),
        ("match mb1 mb2 --runs 5", "Use --matches"),
        ("tournament perfect random --matches 5", "Use --runs"),
        ("play mb1 --games 5", "Use --rounds"),
        ("play perfect --seat 1", "first='opponent'"),
        ("match bad.py:Bad mb1", "bad.py, line 4"),
        ("match bad:Bad mb1", "ZeroDivisionError"),
        ("match broken.py mb1", "SyntaxError"),
        ("match bad.py:bad mb1", "Did you mean 'Bad'"),
        ("solve stone", "Did you mean 'stones'"),
        ("solve .", "Cannot read"),
        ("report .", "manifest"),
        ("tournament mb1", "two different"),
        ("tournament mb1 ppo", "trained"),
        ("benchmark --agent pp0", "Did you mean 'ppo'"),
        ("benchmark --agent ppo(gama=1)", "Did you mean 'gamma'"),
        ("benchmark --protocol genralist", "generalist"),
        ("benchmark --seeds 0", "seeds"),
        ("benchmark --jobs 0", "jobs"),
        ("benchmark --game rps --agent perfect", "rps"),
        ("benchmark --opponent mixed([1])", "3 moves"),
        ("benchmark bad.py", "TOML"),
        ("benchmark --agent mb1 --out bad.py", "is a file"),
        ("benchmark --agent q_table --game stones --protocol online", "nothing to play"),
        ("reproduce --out bad.py", "bad.py"),
        ("roshambo perfect", "stone game"),
    ],
)
def test_a_mistake_gets_one_message_before_any_work(cli, arguments, message):
    Path("bad.py").write_text(
        "import gym_matrixgames as mg\nclass Bad(mg.Player):\n    def reset(self, game, rng):\n  "
        "      1 / 0\n"
    )
    Path("broken.py").write_text("class (")
    ran = cli(*arguments.split())
    assert (
        ran.status == 2
        and message in ran.err
        and ran.err.count("\n") == 1
        and not Path("results").exists()
    )


@pytest.mark.parametrize(
    ("missing", "arguments", "extra"),
    [
        ("stable_baselines3", "benchmark --agent ppo", "sb3"),
        ("stable_baselines3", "benchmark --protocol exploiter", "sb3"),
        ("pyspiel", "roshambo mb1", "roshambo"),
        ("distributed", "benchmark --agent mb1 --dask tcp://127.0.0.1:1", "dask"),
    ],
)
def test_a_missing_extra_says_what_to_install(cli, monkeypatch, missing, arguments, extra):
    monkeypatch.setitem(sys.modules, missing, None)
    assert f'pip install ".[{extra}]"' in cli(*arguments.split()).err
    assert cli("list").status == 0


@pytest.mark.parametrize("preset", ["default", "full"])
def test_without_sb3_the_benchmark_says_so_and_plans_the_rest(preset, monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.warns(UserWarning, match=r'nothing about deep RL.*pip install "\.\[sb3\]"'):
        tables = planned(preset=preset)["boards"]
    assert {table["protocol"] for table in tables} == {"generalist", "specialist", "online"}
    agents = {agent for table in tables for agent in table["agents"]}
    assert "mb1" in agents and not re.search(r"(\b|_)(ppo|a2c|dqn)", " ".join(agents))
    questions = {question[0] for table in tables for question in table["questions"]}
    assert questions == ({"supervised"} if preset == "full" else set())


def test_a_locale_without_unicode(python, tmp_path):
    game = os.fsdecode("ação.csv".encode())
    (tmp_path / game).write_text(",é,b\nc,1,-1\nd,-2,3\n", encoding="utf-8")
    plain = {"PYTHONIOENCODING": "ascii", "LC_ALL": "C", "PYTHONUTF8": "0"}
    command = ["tournament", "uniform", "minimax", "--seeds=2", "--matches=1", "--jobs=1"]
    shown = python("-m", "gym_matrixgames", *command, "--game", game, "--out=out", **plain)
    assert "0.000 +- 0.000" in shown and "a??o.csv, a round robin" in shown
    assert read_csv(tmp_path / "out" / "results.csv")[0]["game"] == "ação.csv"


YEARS = "Plant,1998,2004\nrye,7,1\noats,2,9"
READ = "Read years.csv: 2x2, zero-sum; rows rye, oats; columns 1998, 2004."


def test_a_doubt_is_one_line_and_json_stays_json(cli):
    Path("years.csv").write_text(YEARS)
    ran = cli("solve", "years.csv", "--json")
    warning, read = ran.err.splitlines()
    assert warning.startswith("Warning: years.csv: line 1") and "--header" in warning
    assert "3x2" in read and len(json.loads(ran.out)["payoffs"]) == 3


@pytest.mark.parametrize(
    "command",
    [
        "solve years.csv --header",
        "match mb1 uniform --matches 1 --game years.csv --header",
        "play --game years.csv --header",
        "tournament mb1 uniform --seeds 1 --matches 1 --jobs 1 --game years.csv --header",
        "benchmark years.toml --seeds 1 --jobs 1 --protocol online --agent mb1 --opponent uniform",
    ],
)
def test_every_command_takes_the_reading_options(cli, command, monkeypatch, without_figures):
    monkeypatch.setattr(sys, "stdin", io.StringIO("q\n"))
    Path("years.csv").write_text(YEARS)
    Path("years.toml").write_text('game = "years.csv"\nheader = true')
    ran = cli(*command.split())
    assert (ran.status, ran.err.count(READ)) == (0, 1) and "Warning" not in ran.err


def test_paths_may_have_apostrophes(cli):
    (folder := Path("O'Brien's students' work")).mkdir()
    (folder / "moves.csv").write_text("move\n0\n")
    (folder / "mine.py").write_text("import gym_matrixgames as mg\nclass Mine(mg.Player): pass\n")
    ran = cli(
        "match", f"{folder}/mine.py", f"noisy(replay('{folder}/moves.csv'), 0)", "--matches=2"
    )
    assert ran.status == 0, ran.err


def test_examples_in_the_help_are_quoted_as_every_shell_needs(cli):
    for command in ("benchmark", "tournament", "match", "play", "solve", "recorded", "roshambo"):
        assert not re.search(r"\s'\w+[(=]", cli(command, "--help").out)


def test_an_endless_match_is_refused(cli):
    for command in (["match", "mb1", "mb2"], ["tournament", "mb1", "mb2"], ["benchmark"]):
        ran = cli(*command, "--rounds", 10**12)
        assert ran.status == 2 and "rounds must be" in ran.err


@pytest.mark.parametrize("seed", range(8))
def test_solve_lists_the_pure_equilibria_of_a_general_sum_game(seed, cli):
    import nashpy

    tables = np.random.default_rng(seed).integers(3, size=(2, 3, 4))
    mg.save_game(mg.Game(*tables), "game.json")
    expected = [
        [i, j]
        for i, j in np.ndindex(3, 4)
        if all(nashpy.Game(*tables).is_best_response(np.eye(3)[i], np.eye(4)[j]))
    ]
    assert json.loads(cli("solve", "game.json", "--json").out)["pure_equilibria"] == expected
    shown = cli("solve", "game.json").out
    listed = re.findall(r"^(\d) +(\d) +\(", shown, re.MULTILINE)
    assert [list(map(int, cell)) for cell in listed] == expected and "Verified" not in shown


def test_solve_says_when_every_equilibrium_is_mixed(cli):
    assert "no Nash equilibrium in pure strategies" in cli("solve", "shapley").out
    assert "Verified" in cli("solve", "chaves").out


def test_the_flags_for_reading_a_game_file_come_last_in_the_help(cli):
    main, reading = cli("match", "--help").out.split("Only if a game file is misread:")
    assert "--figure" in main and "--delimiter" in reading and "--delimiter" not in main

"""A class's tournament, with submissions as beginners write them."""

import random
import re
import sys
import textwrap
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import read_csv

import gym_matrixgames as mg

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cli", "without_figures")]
SMALL = {"seeds": 2, "matches": 2, "rounds": 10, "jobs": 2}
FLAGS = [f"--{name}={value}" for name, value in SMALL.items()]


def hand_in(name, observe, top="", base="Player"):
    """`top` is line 2, and `observe` starts on line 6."""
    method = (
        "observe(self, game, mine, theirs)" if base == "Player" else "plan(self, game, n, turn)"
    )
    path = Path("class", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    head = f"import gym_matrixgames as mg, numpy as np, os, random, time\n{top}\n"
    body = textwrap.indent(observe, 8 * " ")
    path.write_text(
        f"{head}class Mine(mg.{base}):\n    seen = []\n    def {method}:\n{body}\n", "utf-8"
    )


ROCK, PAPER = "self.strategy = [1, 0, 0]", "self.strategy = [0, 1, 0]"
FAULTY = {
    "syntax": (("if True",), "SyntaxError", 6),
    "imports": (("pass", "import no_such_library"), "no_such_library", 2),
    "asks": (("pass", "input()"), "EOFError", 2),
    "loops_at_once": (("pass", "while True: print('noise')"), "limit of 4 s", 2),
    "divides": (("x = 1\nx / 0",), "ZeroDivisionError", 7),
    "quits": (("raise KeyboardInterrupt",), "KeyboardInterrupt", 6),
    "sums": (("x = 1\nself.strategy = [1, 1, 0]",), "sums to 2", 7),
    "José loops": (("x = 1\nwhile x: x += 1",), "limit of 4 s", 7),
    "holds_the_gil": (("sum(range(10**18))",), "limit of 4 s", 6),
    "crashes": (("import ctypes; ctypes.string_at(0)",), "crashed its process", 6),
}


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="its faults are POSIX's")


@posix_only
def test_each_faulty_submission_is_named_with_its_reason_and_line(cli):
    for name, (source, _, _) in FAULTY.items():
        hand_in(f"{name}.py", *source)
    hand_in("ana.py", PAPER)
    hand_in("stones.py", "pass", base="StonePlayer")
    hand_in("clock.py", "self.strategy = np.eye(3)[os.urandom(1)[0] % 3]")
    Path("class/empty.py").touch()
    Path("class/bo.ipynb").touch()
    ran = cli(
        "tournament", "class", "sequence([0])", "--game=rps", "--time-limit=4", "--out=out", *FLAGS
    )
    assert ran.status == 1 and "round robin of 2" in ran.out and "incomplete" not in ran.out
    assert "bo.ipynb" in ran.err

    first, second, *others = read_csv("out/ranking.csv")
    assert [row["agent_label"] for row in (first, second)] == ["ana", "sequence([0])"]
    assert float(first["mean"]) == pytest.approx(0.9 / 2)  # It opens with maximin.
    reasons = {row["agent_label"]: row["left_out"] for row in others}
    for name, (_, reason, line) in FAULTY.items():
        assert reason in reasons[name] and f"{name}.py, line {line}" in reasons[name]
    assert "no player" in reasons["empty"] and "same seed" in reasons["clock"]
    assert "cannot play rps" in reasons["stones"] and len(reasons) == len(FAULTY) + 3
    page = Path("out/report.html").read_text("utf-8")
    assert all(f"{name} is left out" in page for name in reasons)
    assert len(mg.load_results("out").failures) == len(reasons)


AGAINST_ROCKS = "self.seen.append(theirs)\nif self.seen[1:] == [0] * 9:\n    "


@posix_only
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_late_fault_is_blamed_on_its_owner_and_nothing_is_left_running(jobs):
    """No trial match opens with so many rocks."""
    start = "os.system('sleep 987 & echo $! > child'); "
    hand_in("exits.py", f"{AGAINST_ROCKS}{start}os._exit(0)")
    hand_in("loops.py", f"{AGAINST_ROCKS}time.sleep(1000)")
    hand_in("rock.py", ROCK)
    with pytest.warns(UserWarning, match="Left out: exits, loops"):
        results = mg.run_tournament(["class", "mb2"], "rps", time_limit=3, **SMALL | {"jobs": jobs})
    ranking = results.ranking.set_index("agent")
    assert ranking["rank"].dropna().to_dict() == {"mb2": 1, "rock": 2}
    assert (
        "loops.py, line 8" in ranking.left_out["loops"]
        and "playing rock" in ranking.left_out["loops"]
    )
    assert set(results.scores.agent) == set(results.scores.opponent) == {"mb2", "rock"}
    child = int(Path("child").read_text())
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == psutil.STATUS_ZOMBIE
    assert not [p for p in psutil.Process().children() if "spawn_main" in str(p.cmdline())]


def test_a_slow_agent_can_be_given_more_time_and_the_same_folder_takes_the_new_run():
    hand_in("slow.py", "time.sleep(0.1)")
    play = {"seeds": 1, "matches": 1, "rounds": 2, "jobs": 2, "out": "out"}
    with pytest.warns(UserWarning, match="Left out: slow"):
        hurried = mg.run_tournament(["class", "mb1", "mb2"], time_limit=0.1, **play)
    assert "raise --time-limit" in hurried.failures[0]
    patient = mg.run_tournament(["class", "mb1", "mb2"], time_limit=60, **play)
    assert not patient.failures and patient.ranking["rank"].notna().sum() == 3


BEGINNERS = {
    "stdlib": ("i = random.randrange(3)", ""),
    "numpy": ("i = np.random.randint(3)", ""),
    "names": (
        "i = (choice([0, 1]) + randint(3)) % 3",
        "from random import choice; from numpy.random import randint",
    ),
    "generator": ("i = RNG.integers(3)", "RNG = np.random.default_rng()"),
    "words": ("i = 'RPS'.index(next(iter({'R', 'P', 'S'})))", ""),
}


@pytest.mark.parametrize("name", BEGINNERS)
def test_beginners_dice_repeat_from_the_seed(name):
    draw, top = BEGINNERS[name]
    hand_in("ana.py", f"{draw}\nself.strategy = np.eye(3)[i]", top)

    def scores(folder, **how):
        table = mg.run_tournament([folder, "sequence([0, 0, 1])"], **SMALL | how).scores
        return table.query(
            "agent == 'ana' and metric == 'payoff' and opponent != 'ana'"
        ).score.tolist()

    first = scores("class")
    assert first == scores(Path("class").resolve(), jobs=1)
    assert (first[0] != first[1]) is (name != "words")


def test_one_player_cannot_fix_anothers_dice():
    hand_in("fixer.py", f"random.seed(1); np.random.seed(1)\n{ROCK}")
    hand_in(
        "fair.py",
        "self.strategy = np.eye(3)[random.randrange(3) if mine else np.random.randint(3)]",
    )
    scores = mg.run_tournament("class", "rps", seeds=2, matches=1, rounds=2000, jobs=2).scores
    payoffs = scores.query("agent == 'fair' and opponent == 'fixer' and metric == 'payoff'").score
    assert payoffs.abs().max() < 0.1


class Forgets(mg.Player):
    def __init__(self):
        self.rounds = 0

    def observe(self, game, mine, theirs):
        self.rounds += 1
        self.strategy = [float(self.rounds < 5), float(self.rounds >= 5), 0.0]


def test_every_match_starts_from_the_player_as_it_was_handed_in():
    hand_in(
        "ana/agent.py",
        "self.seen.append(0)\nself.strategy = pure(int(len(self.seen) >= 5))",
        "from helpers import pure",
    )
    Path("class/ana/helpers.py").write_text("def pure(i): return [float(i == j) for j in range(3)]")
    hand_in("mb1.py", ROCK)
    results = mg.run_tournament(["class", Forgets, "sequence([0])", "mb1"], "rps", **SMALL)
    assert set(results.ranking.agent) == {
        "ana",
        "Forgets",
        "sequence([0])",
        "mb1",
        str(Path("class/mb1.py")),
    }
    scores = results.scores.query("opponent == 'sequence([0])' and metric == 'payoff'")
    assert scores[scores.agent.isin(["ana", "Forgets"])].score.tolist() == pytest.approx([0.5] * 4)


def test_a_folder_of_stone_players_plays_the_stone_game(cli):
    hand_in("ana.py", "self.strategy = [0, 1] if n % 3 == 2 else [1, 0]", base="StonePlayer")
    hand_in("bo.py", "self.strategy = [1, 0]", base="StonePlayer")
    hand_in("abe.py", ROCK)
    ran = cli("tournament", "class", "--seeds=1", "--runs=1", "--games=4", "--out=out")
    ranking = [(row["agent"], row["mean"]) for row in read_csv("out/ranking.csv")]
    assert ranking == [("ana", "0.75"), ("bo", "0.25"), ("abe", "")] and ran.status == 1


@pytest.mark.parametrize(
    ("players", "length", "size"),
    [
        ("class mb1", "--rounds=2", "5 matches of"),
        ("class/ana.py mb1", "--rounds=2", "200 matches of"),
        ("class/stones random", "--games=2", "1 run of"),
        ("move_number random", "--games=2", "10 runs of"),
    ],
)
def test_a_class_plays_less_by_default(players, length, size, cli):
    hand_in("ana.py", PAPER)
    if "stones" in players:
        hand_in("stones/bo.py", "self.strategy = [1, 0]", base="StonePlayer")
    assert size in cli("tournament", *players.split(), length, "--seeds=1", "--jobs=1").out


@pytest.mark.parametrize(
    ("players", "message"),
    [
        ("clas/ mb1", "no folder clas/"),
        ("class/none.py mb1", "no file class/none.py"),
        (". mb1", "holds no submission"),
        ("class/sub mb1", "Fewer than two.*\nbad: NameError"),
        ("class/sub mb1 --time-limit=0", "time_limit"),
    ],
)
def test_the_lecturers_mistakes_are_errors(players, message, cli):
    hand_in("sub/bad.py", "oops")
    ran = cli("tournament", *players.split())
    assert ran.status == 2 and re.search(message, ran.err)


class Dice(mg.Player):
    def observe(self, game, mine, theirs):
        self.strategy = np.eye(3)[(random.randrange(2) + np.random.randint(2)) % 3]


def test_simulate_seeds_the_global_generators_and_puts_them_back():
    def moves(matches, **how):
        return mg.simulate(Dice(), "mb1", matches=matches, seed=3, record=True, **how).actions

    random.seed(0)
    np.random.seed(0)
    assert (moves(2, compiled=False) == moves(3, compiled=True)[:2]).all()
    assert random.random() == random.Random(0).random()
    assert np.random.rand() == np.random.RandomState(0).rand()
    assert (moves(2)[0] != moves(2)[1]).any() and "works" in str(mg.check_player(Dice()))


def test_a_submission_that_never_sets_its_strategy_plays_with_a_warning():
    hand_in("returns.py", "return [0, 1, 0]")
    hand_in("misspelt.py", "self.stratgy = [0, 1, 0]")
    hand_in("paper.py", PAPER)
    with pytest.warns(UserWarning, match="set self.strategy") as warned:
        results = mg.run_tournament("class", "rps", **SMALL)
    assert [str(each.message).split()[0] for each in warned] == ["misspelt", "returns"]
    assert results.ranking["rank"].notna().all()
    assert "set self.strategy" in str(mg.check_player("class/returns.py"))
    assert "set self.strategy" not in str(mg.check_player("class/paper.py"))

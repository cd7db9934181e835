"""A class's tournament, with submissions as beginners write them."""

import re
import sys
from pathlib import Path

import psutil
import pytest
from class_helpers import PAPER, ROCK, ROCKS, SMALL, hand_in, tournament, write
from helpers import read_csv

import gym_matrixgames as mg

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cli", "without_figures")]
FLAGS = [f"--{name}={value}" for name, value in SMALL.items()]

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
    r"C:\u1234567 é": (("import ctypes; ctypes.string_at(0)",), "crashed its process", 6),
    "cheats": (("game.payoffs = game.payoffs + 1",), "game.payoffs cannot be changed", 6),
    "names_moves": (("self.strategy = {'rock': 1}",), "exactly the keys", 6),
}


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="its faults are POSIX's")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a memory limit")


@posix_only
def test_each_faulty_submission_is_named_with_its_reason_and_line(cli):
    for name, (source, _, _) in FAULTY.items():
        hand_in(f"{name}.py", *source)
    hand_in("ana.py", PAPER)
    hand_in("stones.py", "pass", base="StonePlayer")
    Path("class/empty.py").touch()
    Path("class/bo.ipynb").touch()
    ran = cli(
        "tournament", "class", "sequence([0])", "--game=rps", "--time-limit=4", "--out=out", *FLAGS
    )
    assert ran.status == 1 and "round robin of 2" in ran.out and "incomplete" not in ran.out

    first, second, *others = read_csv("out/ranking.csv")
    assert [row["agent_label"] for row in (first, second)] == ["ana", "sequence([0])"]
    assert float(first["mean"]) == pytest.approx(0.9 / 2)  # It opens with maximin.
    reasons = {row["agent_label"]: row["left_out"] for row in others}
    for name, (_, reason, line) in FAULTY.items():
        assert reason in reasons[name] and f"{name}.py, line {line}" in reasons[name]
    assert "no player" in reasons["empty"] and "notebook" in reasons["bo.ipynb"]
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
    child = int(Path("class/child").read_text())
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


@linux_only
def test_a_submission_may_use_only_so_much_memory():
    hand_in("hoards.py", "while True: self.seen.append([0.0] * 1000)")
    hand_in("large.py", PAPER, "TABLE = np.zeros(40_000_000)")
    with pytest.warns(UserWarning, match="Left out: hoards"):
        results = tournament(ROCKS, memory_limit=0.6)  # Two copies of the table would not fit.
    (reason,) = results.failures
    assert "memory limit of 0.6 GB" in reason and "hoards.py, line 6" in reason


@linux_only
def test_the_default_memory_limit_is_2_gb():
    hand_in("large.py", PAPER, "TABLE = np.zeros(40_000_000)")
    hand_in("hoards.py", PAPER, "TABLE = np.zeros(300_000_000)")
    with pytest.warns(UserWarning, match="Left out: hoards"):
        assert "memory limit of 2 GB" in tournament(ROCKS, out="default").failures[0]


def test_a_player_that_does_not_repeat_is_ranked_with_a_note():
    hand_in("sampled.py", "self.strategy = np.eye(3)[os.urandom(1)[0] % 3]")
    hand_in("dice.py", "self.strategy = np.eye(3)[random.randrange(3)]")
    with pytest.warns(UserWarning, match="sampled: It does not repeat"):
        tournament()
    results = mg.load_results("out")
    assert not results.failures and results.ranking["rank"].notna().all()
    assert list(results.ranking.dropna(subset="note").agent) == ["sampled"]
    for text in (str(results), Path("out/report.html").read_text("utf-8")):
        assert "sampled: It does not repeat" in text


def test_a_misspelt_method_is_named_and_an_honest_defector_is_not_accused():
    write("typo.py", "class Typo(mg.Player):\n    def obverse(self, game, mine, theirs): pass")
    hand_in("defects.py", "self.strategy = [0, 1]")
    with pytest.warns(UserWarning) as warned:
        results = tournament(game="prisoners_dilemma")
    note = "Typo has no observe method, so it never adapts."
    assert [str(each.message) for each in warned] == [f"typo: {note}"]
    assert results.ranking.dropna(subset="note").note.tolist() == [note]
    assert note in str(mg.check_player("class/typo.py"))
    assert "method" not in str(mg.check_player("class/defects.py", "prisoners_dilemma"))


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
        ("class/empty mb1", "holds no submission"),
        ("class/sub mb1", "Fewer than two.*\nbad: NameError"),
        ("class/sub mb1 --time-limit=0", "time_limit"),
        ("class/sub mb1 --memory-limit=0", "memory_limit"),
    ],
)
def test_the_lecturers_mistakes_are_errors(players, message, cli):
    hand_in("sub/bad.py", "oops")
    write("empty/notes.txt", "")
    ran = cli("tournament", *players.split())
    assert ran.status == 2 and re.search(message, ran.err)

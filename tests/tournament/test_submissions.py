"""What students hand in."""

from pathlib import Path

import pytest
from class_helpers import PAPER, ROCK, ROCKS, hand_in, payoffs, tournament, write

import gym_matrixgames as mg

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cli", "without_figures")]


def player(name="A", base="mg.Player", plays=PAPER):
    return f"class {name}({base}):\n    def observe(self, game, mine, theirs): {plays}\n"


READS = player(plays="self.strategy = json.load(open('w.json'))")
SPOILS = "open(os.path.dirname(__file__) + '/w.json', 'w').write('[1, 0, 0]')\n"
# Each of these plays paper.
LAYOUTS = {
    "alias": {"alias.py": player() + "Agent = A\n"},
    "a base class": {"base.py": player("Base", plays=ROCK) + player(base="Base")},
    "a base in another file": {
        "ana/base.py": player(plays=ROCK),
        "ana/mine.py": "from base import A as Old\n" + player(base="Old"),
    },
    "a shared base": {
        "_trajectory.py": player("Base", plays="self.strategy = self.mix"),
        "ana.py": "import _trajectory\nclass A(_trajectory.Base): mix = [0, 1, 0]",
    },
    "a shared package": {
        "_trajectory/base.py": player("Base", plays="self.strategy = self.mix"),
        "ana.py": "from _trajectory.base import Base\nclass A(Base): mix = [0, 1, 0]",
    },
    "a pickle of its own class": {
        "ana/model.py": "class Net: pass",
        "ana/agent.py": "import pickle, model\n"
        + "assert pickle.loads(b'cmodel\\nNet\\n.') is model.Net\n"
        + player(),
    },
    "a log beside it": {"ana.py": "open('log.txt', 'a')\n" + player(), "log.txt": ""},
    "a built-in base": {"ana.py": "from gym_matrixgames_agents import MB2 as B\nclass A(B): pass"},
    "a folder in a folder": {
        "ana/ana/agent.py": READS,
        "ana/ana/w.json": "[0, 1, 0]",
        "ana/__MACOSX/ana/agent.py": player(plays=ROCK),
    },
    "an old copy": {"ana/agent.py": player(), "ana/old/agent.py": player(plays=ROCK)},
    "scripts beside it": {
        "ana/agent.py": READS,
        "ana/w.json": "[0, 1, 0]",
        "ana/fit.py": SPOILS,
        "ana/train.py": "from agent import A\n" + player("Trainer", "A") + SPOILS,
        "ana/plots.py": "if __name__ == '__main__':\n    class Dummy(mg.Player): pass",
        "ana/broken.py": "print 'hello'",
    },
    "a data file beside a file": {"ana.py": READS, "w.json": "[0, 1, 0]", "Thumbs.db": ""},
    "a library's name": {"random.py": player() + "random.Random()"},
    "a lock": {"ana.py": "import threading\nLOCK = threading.Lock()\n" + player()},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_ordinary_layout_plays_and_is_left_as_it_was(layout):
    for name, text in LAYOUTS[layout].items():
        write(name, text)

    def contents():
        return {path: path.read_bytes() for path in Path("class").rglob("*") if path.is_file()}

    before, results = contents(), tournament(ROCKS, seeds=1, jobs=1)
    assert not results.failures and len(results.ranking) == 2
    assert payoffs(results, results.ranking.agent[0]) == [0.9]  # It opens with maximin.
    assert contents() == before


CANNOT_PLAY = {
    "book.ipynb": ({"book.ipynb": "{}"}, "notebook"),
    "folder": ({"folder/book.ipynb": "{}"}, "notebook"),
    "packed.zip": ({"packed.zip": ""}, "Unpack it"),
    "typed.py.txt": ({"typed.py.txt": player()}, "neither a .py file"),
    "script": ({"script.py": SPOILS}, "no player"),
    "two": ({"two/a.py": player(), "two/b.py": player("B")}, "several players"),
    "fits": ({"fits/a.py": player(), "fits/fit.py": player("B", "A") + SPOILS}, "several players"),
    "tries": (
        {"tries/a.py": player(), "tries/old/b.py": "import a\n" + player("B", "a.A")},
        "several players",
    ),
    "spars": (
        {"spars/src/a.py": player(), "spars/spar.py": "import src.a\n" + player("Dummy")},
        "several players",
    ),
    "slip": ({"slip/base.py": player(), "slip/mine.py": "class B(A)"}, "mine.py, line 2"),
    "learner": ({"learner.py": "class A(mg.PolicyLearner): pass"}, "must be trained"),
    "options": ({"options.py": player() + "    def __init__(self, rate): pass"}, "'rate'"),
}


def test_whatever_cannot_play_gets_a_row_with_its_reason():
    for files, _ in CANNOT_PLAY.values():
        for name, text in files.items():
            write(name, text)
    with pytest.warns(UserWarning, match="Left out"):
        reasons = tournament("mb1", "mb2").ranking.set_index("agent_label").left_out.dropna()
    assert set(reasons.index) == set(CANNOT_PLAY) and not list(Path("class").rglob("w.json"))
    for name, (_, reason) in CANNOT_PLAY.items():
        assert reason in reasons[name]


def test_a_submission_with_the_name_of_another_player_goes_by_its_path():
    hand_in("mb1.py", ROCK)
    assert set(tournament("mb1").ranking.agent) == {"mb1", str(Path("class/mb1.py"))}


def test_a_file_with_a_base_class_and_an_alias_is_a_spec():
    write("ana.py", player("Base", plays=ROCK) + player(base="Base") + "Agent = A")
    assert type(mg.make_player("class/ana.py")).__name__ == "A"


def test_match_takes_a_submissions_folder(cli):
    write("ana/ana/agent.py", READS)
    write("ana/ana/w.json", "[0, 1, 0]")
    ran = cli("match", "class/ana", ROCKS, "--game=rps", "--matches=2", "--figure=match.png")
    assert ran.status == 0 and ["class/ana", "0.995"] in [
        line.split()[:2] for line in ran.out.splitlines()
    ]


def test_match_gives_a_folder_the_score_of_its_file(cli):
    hand_in("bo/agent.py", "self.strategy = np.eye(2)[random.randrange(2)]", base="StonePlayer")
    folder, file = (
        cli("match", name, "stones_left", "--runs=2", "--games=50", "--figure=run.png").out.split(
            name
        )[1]
        for name in ("class/bo", "class/bo/agent.py")
    )
    assert folder.split()[:6] == file.split()[:6]


def test_match_says_why_a_folder_cannot_play(cli):
    hand_in("ana/agent.py", "1 / 0")
    ran = cli("match", "class/ana", "mb1")
    assert ran.status == 2 and "ZeroDivisionError" in ran.err and "agent.py, line 6" in ran.err

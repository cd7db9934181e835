"""A resumed tournament plays the pairs of new and changed players, and no others."""

import json
from pathlib import Path

import pytest
from class_helpers import PAPER, ROCK, ROCKS, hand_in, payoffs, tournament, write

import gym_matrixgames as mg

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cli", "without_figures")]
READS = "self.strategy = json.load(open('{}'))"


def resumed(*others, **options):
    """The results, and the pairs that were played for them."""
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("jobs/*.json")}
    results = tournament(*others or [ROCKS], resume=True, seeds=1, **options)
    files = (p for p in results.folder.glob("jobs/*.json") if before.get(p) != p.stat().st_mtime_ns)
    jobs = (json.loads(file.read_text()) for file in files)
    return results, {frozenset([job["agent"], job["scores"][0]["opponent"]]) for job in jobs}


def pairs_of(name, *others):
    return {frozenset([name, other]) for other in (name, *others)}


@pytest.mark.parametrize("out", ["out", None, "class/out"])
def test_a_late_submission_plays_only_its_own_pairs(out):
    hand_in("ana/agent.py", f"print(mine, file=open('log.txt', 'a'))\n{ROCK}")
    first, _ = resumed(out=out)
    hand_in("abe.py", READS.format("abe.json"))
    write("abe.json", "[0, 1, 0]")
    results, played = resumed(out=out)
    assert played == pairs_of("abe", "ana", ROCKS) and not results.failures
    assert results.scores.equals(tournament(ROCKS, seeds=1, out="whole").scores)
    assert mg.load_results(results.folder / "earlier/1").scores.equals(first.scores)


# Each plays rock, until the last of its files is edited.
EDITS = {
    "its code": ("ana.py", ROCK, "", "ana.py"),
    "its data": ("ana/agent.py", READS.format("w.json"), "", "ana/w.json"),
    "data beside it": ("ana.py", READS.format("_w.json"), "", "_w.json"),
    "a shared helper": ("ana.py", "self.strategy = _mix.MIX", "import _mix", "_mix.py"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_submission_whose_files_have_changed_plays_again(edit):
    *source, edited = EDITS[edit]
    write(edited, "MIX = " * edited.endswith(".py") + "[1, 0, 0]")
    hand_in(*source)
    hand_in("bo.py", ROCK)
    assert payoffs(resumed()[0], "ana") == [0]
    path = Path("class", edited)
    path.write_text(path.read_text().replace("[1, 0, 0]", "[0, 1, 0]"))
    results, played = resumed()
    assert payoffs(results, "ana") == [0.9] and played == pairs_of("ana", "bo", ROCKS)


def test_a_file_that_only_a_real_match_reads_counts_too():
    hand_in("ana.py", f"self.seen.append(0)\nif len(self.seen) == 250: {READS.format('_w.json')}")
    write("_w.json", "[1, 0, 0]")
    assert payoffs(resumed(rounds=500)[0], "ana") == [0] and not resumed(rounds=500)[1]
    write("_w.json", "[0, 1, 0]")
    assert payoffs(resumed(rounds=500)[0], "ana") == [0.5]


def test_a_mended_submission_loses_the_jobs_that_it_had_finished():
    hand_in("ana.py", f"self.seen.append(theirs)\nassert self.seen != [2] * 9\n{ROCK}")
    others = "sequence([1])", "sequence([2])"
    with pytest.warns(UserWarning, match="Left out: ana"):
        resumed(*others)
    hand_in("ana.py", PAPER)
    assert payoffs(resumed(*others)[0], "ana", others[0]) == [0]


def test_a_change_while_an_opponent_was_away_is_not_missed():
    hand_in("ana.py", ROCK)
    resumed(ROCKS, "mb1")
    hand_in("ana.py", PAPER)
    resumed("mb1")
    assert payoffs(resumed(ROCKS, "mb1")[0], "ana") == [0.9]


def test_a_replaced_file_of_moves_plays_again():
    hand_in("ana.py", ROCK)
    for move, payoff in ((0, 0), (1, 1)):
        Path("moves.csv").write_text(f"move\n{move}\n")
        assert payoffs(resumed("replay('moves.csv')", ROCKS)[0], "replay('moves.csv')") == [payoff]


def test_other_settings_need_another_folder():
    hand_in("ana.py", ROCK)
    resumed()
    with pytest.raises(ValueError, match="rounds was 10"):
        resumed(rounds=11)

import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import FIXTURES, calls_in_python

import gym_matrixgames as mg

# beat_last opens evenly, then wins twice against Ana, and draws and wins against Bo.
CLASS = """Person,Group,Round,Move,Opponent move
Ana,early,10,rock,paper
Bo,late,2,Paper,rock
Ana,early,1,ROCK,scissors
Bo,late,1,rock,rock
Ana,early,3,none,rock
Bo,late,4,paper,rock
Ana,early,2,rock,paper
Bo,late,3,scissors
"""
pytestmark = pytest.mark.filterwarnings("ignore:.*If they mean other moves")


@pytest.fixture
def file(tmp_path):
    def write(text, name="moves.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def log_of(run, file):
    """Matches of `simulate`, with the opponent as the person, and match i cut i rounds short."""
    lines = [
        f"p{i},{theirs[n]},{mine[n]}"
        for i, (mine, theirs) in enumerate(zip(run.actions, run.opponent_actions, strict=True))
        for n in range(len(mine) - i)
    ]
    return file("\n".join(["person,move,opponent_move", *lines]))


@pytest.mark.parametrize("sign", [",", ";", "\t"])
def test_interleaved_and_unsorted_people(file, sign):
    scores = mg.score_recorded("beat_last", file(CLASS.replace(",", sign)))
    assert (scores.people, scores.groups) == (["Ana", "Bo"], ["early", "late"])
    assert scores.expected_payoffs == pytest.approx([2 / 3, 1 / 3])
    assert scores.real_payoffs == pytest.approx([1 / 3, -2 / 3])
    assert (scores.rounds.tolist(), scores.left_out.tolist()) == ([3, 3], [1, 1])


def same_scores(path, **options):
    found = mg.score_recorded("beat_last", path, **options)
    assert found.expected_payoffs == pytest.approx([2 / 3, 1 / 3])
    assert found.real_payoffs == pytest.approx([1 / 3, -2 / 3])
    return found


def edited(**changes):
    text = CLASS.lower()
    for old, new in changes.items():
        text = text.replace(old, new)
    return text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "changes",
    [
        {"rock": "R", "paper": "p", "scissors": "S"},
        {"person": "Subject", "round": "Period"},
        {"person": "participant id", "round": "trial"},
        {"person": "ID"},
        {"person": "# person", "ana": "#A7", "bo": "//b"},
        {"group": "version", "early": "2", "late": "3"},
    ],
)
def test_logs_as_people_keep_them(file, changes, tmp_path):
    same_scores(path := file(edited(**changes)))
    pd.read_csv(path).to_excel(tmp_path / "class.xlsx", index=False, startrow=2)
    same_scores(tmp_path / "class.xlsx")


CODED = edited(person="student", rock="3", paper="1", scissors="x", none="9")
CODES = {3: "rock", 1: "paper", "X": 2, 9: None}


@pytest.mark.filterwarnings("error")
def test_options_name_any_columns_and_codes(file):
    notes = same_scores(file(CODED), columns={"person": "Student"}, codes=CODES).notes
    assert "In move, read 3 as rock, 1 as paper, x as scissors, 9 as no move." in notes


@pytest.mark.filterwarnings("error")
def test_flags_name_any_columns_and_codes(cli, file):
    flags = [f"--code={code}={move}" for code, move in CODES.items()]
    ran = cli("recorded", file(CODED), "--agent=beat_last", "--column=person=student", *flags)
    assert "Everybody 2 -0.167" in (shown := " ".join(ran.out.split())) and "3 as rock" in shown


@pytest.mark.filterwarnings("error")
def test_a_number_without_a_code_is_refused_if_others_have_one(file):
    with pytest.raises(ValueError, match="other numbers have codes, but 1 has none"):
        same_scores(file(CODED), columns={"person": "student"}, codes={3: "rock", "x": 2})


def test_it_says_what_it_ignored_and_what_numbers_were_read_as(file):
    with pytest.warns(UserWarning) as told:
        mg.score_recorded("mb1", file("pupil,move,opponent_move\na,1,0"), "prisoners_dilemma")
    said = " ".join(str(warning.message) for warning in told)
    assert "Ignored the columns: pupil" in said and "1 as defect" in said


def test_a_file_without_names_is_one_person(file):
    paths = [file(f"move,opponent_move\n0,0\n{n},0", f"{n}.csv") for n in range(3)]
    scores = mg.score_recorded("beat_last", paths)
    assert scores.people == list(map(str, paths))
    assert scores.expected_payoffs == pytest.approx([0.5, 0, -0.5])


def test_a_file_given_twice_is_refused(file):
    paths = [file(f"move,opponent_move\n0,0\n{n},0", f"{n}.csv") for n in range(3)]
    with pytest.raises(ValueError, match="given twice"):
        mg.score_recorded("mb1", paths * 2)


def test_a_person_in_two_files_is_refused(file):
    with pytest.raises(ValueError, match="'Ana' is in both"):
        mg.score_recorded("mb1", [file(CLASS), file(CLASS, "more.csv")])


@pytest.mark.parametrize("seat", [0, 1])
def test_an_agent_scores_on_its_own_match_what_it_scored_in_it(file, seat):
    how = {"rounds": 30, "matches": 1, "seat": 1 - seat, "seed": 4, "record": True, "exact": True}
    for agent in ("mb1", "random_mix", "win_stay_lose_shift"):
        run = mg.simulate(agent, "sequence([0, 2, 2, 1])", "dominated", **how)
        scores = mg.score_recorded(agent, log_of(run, file), "dominated", person_seat=seat, seed=4)
        assert scores.expected_payoffs == pytest.approx(run.expected_payoffs)
        assert scores.real_payoffs == pytest.approx(run.mean_payoffs)


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["ensemble", f"policy({str(FIXTURES / 'policy.zip')!r})"])
def test_a_large_log_is_compiled_and_scores_as_its_parts_do(file, agent):
    def log(people):
        lines = (f"{p},{n % 3},{n * n % 7 % 3}" for p in range(people) for n in range(9))
        return file("person,move,opponent move\n" + "\n".join(lines))

    how = {"game": "chaves", "person_seat": 1, "seed": 0}
    plain = mg.score_recorded(agent, log(1), **how)
    found, path = [], log(400)
    work = lambda: found.append(mg.score_recorded(agent, path, **how))  # noqa: E731
    assert calls_in_python(work) < 400
    assert found[0].expected_payoffs == pytest.approx(plain.expected_payoffs[0], abs=1e-5)


def test_a_log_of_play_gives_away_a_wrong_game_or_seat():
    log = FIXTURES / "moves.csv"
    assert mg.score_recorded("mb1", log, "chaves").real_payoffs == [-9 / 4]
    for wrong in ({}, {"game": "chaves", "person_seat": 1}):
        with pytest.raises(ValueError, match=r"line 2 has the payoff 2\.0.*--person-seat"):
            mg.score_recorded("mb1", log, **wrong)


def test_labels_that_are_numbers(file):
    game = mg.Game(np.arange(9).reshape(3, 3), row_labels=["1", "2", "3"])

    def real(text):
        return mg.score_recorded("uniform", file(text), game).real_payoffs

    assert real("move,opponent_move\n3,1") == [-7]
    assert real("round,move,opponent_move,payoff,version\n1,2,1,7,1") == [-7]
    with pytest.raises(ValueError, match="could be a label"):
        real("move,opponent_move\n2,1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("move\n1", "needs the columns"),
        ("move,move,opponent_move\n1,1,1", "twice"),
        ("move,opponent_move\n", "no round"),
        ("move,opponent_move\n1,1\n3,1", "line 3, move: there is no move 3"),
        ("move,opponent_move\nrock,papre", "line 2, opponent_move.*Did you mean 'paper'"),
        ("round,move,opponent_move\n1,0,0\n1,1,1", "lines 2 and 3 both have round 1"),
        ("round,move,opponent_move\n,0,0", "not a round"),
        ("round move opponent_move\n1 0 0\n2 1", "line 3 has too few cells"),
        ("person,move,opponent_move\nAna,0,0\n,1,1", "line 3 has no person"),
        ("group,move,opponent_move\na,0,0\nb,1,1", "in the groups 'a' and 'b'"),
        ("round,move,opponent_move,payoff,version\n1,0,0,0,2", "version 2"),
        ('person,move,opponent_move,note\nA,R,P,"slow\nB,R,P,', "line 2 opens a quotation"),
        ('person,move,opponent_move,note\nA,R,P,"\nA,R,P,"\nB,R,P,', "line 2 opens a quotation"),
        ("subject,participant,move,opponent_move\na,b,R,P", "--column person=subject"),
        ("move,opponent_move\nstone,paper", r"rock \(0\), paper \(1\), scissors \(2\)"),
        ("move,opponent_move\n1,3", "--code 1=rock --code 2=paper --code 3=scissors"),
    ],
)
def test_doubt_is_refused(file, text, message):
    with pytest.raises(ValueError, match=f"moves.csv: .*{message}"):
        mg.score_recorded("mb1", file(text))


@pytest.mark.parametrize("line", ["ana,early,11,0,0", "Cy,Late,1,0,0"])
def test_a_name_has_one_spelling(file, line):
    with pytest.raises(ValueError, match="is also written"):
        mg.score_recorded("mb1", file(CLASS + line))


def test_an_agent_that_learns_from_its_own_moves_gets_a_warning(file):
    with pytest.warns(UserWarning, match="as if it had chosen"):
        mg.score_recorded("noisy(exp3)", file(CLASS))


def test_a_person_with_no_round_to_score_is_left_out_with_a_warning(file):
    with pytest.warns(UserWarning, match="'Cy' has no round"):
        assert len(mg.score_recorded("mb1", file(CLASS + "Cy,late,1,NA,rock")).people) == 2


def test_a_bad_strategy_is_not_scored(file):
    class Careless(mg.Player):
        def observe(self, game, mine, theirs):
            self.strategy = [1.0, 1.0, 0.0]

    with pytest.raises(ValueError, match="bad strategy in round 2 of 'Ana'"):
        mg.score_recorded(Careless(), file(CLASS))


def test_the_command_prints_the_scores_with_their_notes(cli, file):
    ran = cli("recorded", file(CLASS), "--agent", "beat_last", "--agent", "exp3")
    shown = " ".join(ran.out.split())
    assert "early 1 0.333 0.667" in shown and "Everybody 2 -0.167 ± 6.353 0.500 ± 2.118" in shown
    assert "6 rounds scored, and 2 left out" in shown and "exp3 learns as if" in shown


def test_the_command_refuses_the_stone_game(cli):
    assert "matrix games" in cli("recorded", "moves.csv", "--agent=mb1", "--game=stones").err


def test_the_converter(root, tmp_path, monkeypatch):
    moves = [(1, 1, "paper"), (1, 0, "rock"), (2, 0, "none"), (2, 1, "rock"), (3, 0, "rock")]
    table = pd.DataFrame(moves, columns=["round_index", "is_bot", "player_move"])
    table = table.astype({"round_index": float, "is_bot": float, "player_move": "category"})
    table["game_id"], table["bot_strategy"] = "a", pd.Categorical(["x"] * 5, ["x", "unused"])
    monkeypatch.setitem(
        sys.modules, "pyreadr", SimpleNamespace(read_r=lambda _: {"bot_data": table})
    )
    monkeypatch.setattr(sys, "argv", ["convert_people", "data.RData", str(tmp_path / "people.csv")])
    runpy.run_path(str(root / "scripts" / "convert_people.py"), run_name="__main__")
    scores = mg.score_recorded("uniform", tmp_path / "people.csv")
    assert (scores.groups, scores.real_payoffs, scores.left_out) == (["x"], [1], [2])

"""Files that hold two matrices, or that could be read in two ways."""

import io
import zipfile

import numpy as np
import openpyxl
import pytest

import gym_matrixgames as mg
from gym_matrixgames.games.catalogue import CATALOGUE

pytestmark = pytest.mark.filterwarnings("error")

A, B = [[7, 1], [2, 9], [4, 3]], [[5, 8], [6, 0], [1, 3]]
WIDE = [[7, 1, 4], [2, 9, 3]]


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "game.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return mg.load_game(path, **options)

    return load


def both(game):
    return game.payoffs.tolist(), game.opponent_payoffs.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "3 2\n\n7 1\n2 9\n4 3\n\n5 8\n6 0\n1 3",
        "3 2\n7 1\n2 9\n4 3\n\n5 8\n6 0\n1 3",
        "A duel\n3 2\n7,1\n2,9\n4,3\n5,8\n6,0\n1,3",
        "3;2\n7;1;;5;8\n2;9;;6;0\n4;3;;1;3",
        "3 2\n(7,5) (1,8)\n(2,6) (9,0)\n(4,1) (3,3)",
        ",L,R\nU,7,1\nM,2,9\nD,4,3\n\nU,5,8\nM,6,0\nD,1,3",
        "Ann\n,L,R\nU,7,1\nM,2,9\nD,4,3\nBob\n,L,R\nU,5,8\nM,6,0\nD,1,3",
        ",0,1\n0,7,1\n1,2,9\n2,4,3\n,0,1\n0,5,8\n1,6,0\n2,1,3",
        ",L,R,,,L,R\nU,7,1,,U,5,8\nM,2,9,,M,6,0\nD,4,3,,D,1,3",
        "# Actions: 3 2\n[1 1] : [ 7 5 ]\n[2 1] : [ 2 6 ]\n[3 1] : [ 4 1 ]\n"
        "[1 2] : [ 1 8 ]\n[2 2] : [ 9 0 ]\n[3 2] : [ 3 3 ]",
    ],
)
def test_both_players_payoffs(load, text):
    assert both(load(text)) == (A, B)


@pytest.mark.parametrize(
    "text",
    [
        "7 1\n2 9\n4 3\n\n5 8\n6 0\n1 3",
        "Player 1\n7 1\n2 9\n4 3\nPlayer 2\n5 8\n6 0\n1 3",
        "7,1,,5,8\n2,9,,6,0\n4,3,,1,3",
        "7 1    5 8\n2 9    6 0\n4 3    1 3",
        "7 1 | 5 8\n2 9 | 6 0\n4 3 | 1 3",
        ",L,R,L,R\nU,7,1,5,8\nM,2,9,6,0\nD,4,3,1,3",
        "U,7,1\nM,2,9\nD,4,3\nU,5,8\nM,6,0\nD,1,3",
    ],
)
def test_two_matrices_with_only_one_sign_of_it(load, text):
    with pytest.warns(UserWarning, match="two_matrices=False"):
        assert both(load(text)) == (A, B)
    assert both(load(text, two_matrices=True)) == (A, B)


@pytest.mark.parametrize(
    ("text", "option", "shape", "meant"),
    [
        ("0,1\n7,1\n2,9\n4,3", "header", (4, 2), A),
        ("3,2\n7,1\n2,9\n4,3", "header", (4, 2), A),
        ("Move;1;2;3\nup;7;1;4\ndown;2;9;3", "header", (3, 3), WIDE),
        ("Plant,1998,2004,2011\nRye,7,1,4\nOats,2,9,3", "header", (3, 3), WIDE),
        ("Price 10 15 25\nLow 7 1 4\nHigh 2 9 3", "header", (3, 3), WIDE),
        ("Offer,Left,Mid,Right\n5,7,1,4\n15,2,9,3", "labels", (2, 4), WIDE),
        ("0,7,1\n1,2,9\n2,4,3", "labels", (3, 3), A),
        (",L,M,R\nup,7,1,4\ndown,2,9,3\nyhteensä,9,10,7", "summaries", (3, 3), WIDE),
        (",left,right,floor\nU,7,1,1\nM,2,9,2\nD,4,3,3", "summaries", (3, 3), A),
        (",L,M,R\nU,7,1,4\nD,2,9,3\n,9,10,7", "summaries", (3, 3), WIDE),
        (",L,R,Sum,Snitt\nU,7,1,8,4\nM,2,9,11,5.5\nD,4,3,7,3.5", "summaries", (3, 4), A),
        ("Offer,Left,Right\n30,7,1\n20,2,9\n10,4,3", "labels", (3, 3), A),
        ("7,1,4\n2,9,3\n9,10,7", "summaries", (3, 3), WIDE),
    ],
)
def test_numbers_that_may_be_no_payoffs_are_kept_with_a_warning(load, text, option, shape, meant):
    with pytest.warns(UserWarning, match=f"game.csv: line .*{option}=True"):
        assert load(text).payoffs.shape == shape
    assert load(text, **{option: False}).payoffs.shape == shape
    assert load(text, **{option: True}).payoffs.tolist() == meant


def test_named_summaries_are_refused_or_left_out(load):
    text = ",L,M,R,Min,Maxima\nU,7,1,4,1,7\nD,2,9,3,2,9\nSomme,9,10,7,3,16"
    with pytest.raises(ValueError, match=r"line 4: 'Somme'.*summaries=True"):
        load(text)
    game = load(text, summaries=True)
    assert (game.payoffs.tolist(), game.column_labels) == (WIDE, ("L", "M", "R"))


def test_decimals_that_could_be_pairs_leave_a_doubt_that_the_decimal_mark_settles(load):
    text = "7,2;1,14\n13,6;9,4"
    with pytest.warns(UserWarning, match="could be a pair"):
        assert load(text).payoffs.tolist() == [[7.2, 1.14], [13.6, 9.4]]
    assert load(text, decimal=",").zero_sum
    assert both(load(text, decimal=".")) == ([[7, 1], [13, 9]], [[2, 14], [6, 4]])
    assert both(load("100,100;0,150", decimal=".")) == ([[100, 0]], [[100, 150]])


def test_the_delimiter_settles_which_sign_joins_a_pair(load):
    assert both(load("3;3,0;5", delimiter=",")) == ([[3, 0]], [[3, 5]])


def test_cells_with_commas_under_a_size_are_pairs_with_a_warning(load):
    with pytest.warns(UserWarning, match="read as a pair"):
        assert both(load("3 2\n7,5 1,8\n2,6 9,0\n4,1 3,3")) == (A, B)


def test_a_label_that_looks_like_a_comment(load):
    text = ",L,R\nup,7,1\n# sent,2,9\ndown,4,3"
    with pytest.warns(UserWarning, match="line 3.*comments=False"):
        assert load(text).row_labels == ("up", "down")
    assert load(text, comments=False).payoffs.tolist() == A


@pytest.mark.parametrize("name", [name for name in CATALOGUE if name != "random"])
@pytest.mark.parametrize(("header", "labels"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_ordinary_games_get_no_warning(load, name, header, labels):
    game = mg.load_game(name)
    lines = [[""] * labels + [f"to {label}" for label in game.column_labels]] * header
    for label, row in zip(game.row_labels, game.payoffs, strict=True):
        lines.append([f"to {label}"] * labels + [f"{cell:g}" for cell in row])
    assert np.array_equal(load("\n".join(map(",".join, lines))).payoffs, game.payoffs)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("[1 1] : [ 1 2 ]\n[2 2] : [ 3 4 ]", {}, r"\[1, 2\] is missing"),
        ("# Actions: 1 2\n[1 1] : [ 1 2 ]", {}, r"\[1, 2\] is missing"),
        ("[1 1] : [ 1 2 ]\n[1 1] : [ 3 4 ]", {}, "twice"),
        ("[1 1 1] : [ 1 2 3 ]", {}, "two players"),
        (",L,R\nU,7,1\nD,2,9\n\n,R,L\nU,5,8\nD,6,0", {}, "same shape and labels"),
        ("1,2,3\n4,5,6\n7,8,9", {"two_matrices": True}, "two matrices"),
        ("1,2", {"header": "yes"}, "True or False"),
        ("1,2", {"delimiter": "::"}, "one sign"),
    ],
)
def test_refusals(load, text, options, message):
    with pytest.raises(ValueError, match=message):
        load(text, **options)


def test_two_arrays_are_the_two_players_payoffs():
    assert both(mg.load_game((np.array(A), np.array(B)))) == (A, B)
    assert both(mg.load_game([np.array(WIDE), np.array(WIDE)])) == (WIDE, WIDE)
    assert both(mg.load_game([A, B], two_matrices=True)) == (A, B)


def test_two_matrices_that_could_be_pairs_are_read_as_pairs_with_a_warning():
    as_pairs = ([[7, 2, 4], [5, 6, 1]], [[1, 9, 3], [8, 0, 3]])
    for doubtful in ([A, B], (A, B), np.array([A, B])):
        with pytest.warns(UserWarning, match="two_matrices=True"):
            assert both(mg.load_game(doubtful)) == as_pairs


def with_stored_results(rows, stored, calculated):
    """A workbook in which every formula has the stored result given."""
    book, saved, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.calculation.fullCalcOnLoad = None if calculated else True
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            part = source.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            target.writestr(name, part.replace(b"<v></v>", f"<v>{stored}</v>".encode()))
    return edited.getvalue()


def test_a_formula_gives_its_stored_result_only_if_it_was_calculated(load):
    rows = [[7, "=A1-7"], [2, 9]]
    assert load(with_stored_results(rows, 0, True)).payoffs.tolist() == [[7, 0], [2, 9]]
    with pytest.raises(ValueError, match=r"row 1, column 2.*recalculate"):
        load(with_stored_results(rows, 0, False))


def test_a_row_of_formulas_that_give_nothing_gets_a_warning(load):
    with pytest.warns(UserWarning, match="row 2.*gives nothing"):
        load(with_stored_results([[7, 1], ['=""', '=""'], [2, 9], [4, 3]], "", True))


@pytest.mark.parametrize(("rows", "columns"), [(2001, 30), (30, 2001), (100_000, 1), (2, 50_000)])
def test_a_large_file_is_refused_unread_and_by_its_true_size(load, monkeypatch, rows, columns):
    monkeypatch.delattr("gym_matrixgames.games.files.reading.game_from_rows")
    text = "Title\n" + ",to" * columns + "\n" + ("go" + ",1.5" * columns + "\n") * rows
    with pytest.raises(ValueError, match=f"is {rows:,}x{columns:,},"):
        load(text)


def test_the_limit_applies_to_each_of_two_matrices(load):
    block = ("1.500000000000," * 3 + "2\n") * 1200
    assert load(f"1200 4\n{block}\n{block}").payoffs.shape == (1200, 4)


def test_backslashes_in_nfg_labels(tmp_path):
    labels = ("a\\b", "end\\", '\\"', "\\\\n")
    mg.save_game(mg.Game(np.eye(4), row_labels=labels), path := tmp_path / "game.nfg")
    assert mg.load_game(path).row_labels == labels
    assert '"a\\b"' in path.read_text()

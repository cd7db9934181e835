"""Games with one line for each cell, and nested lists that could be read in two ways."""

import itertools

import numpy as np
import pandas as pd
import pytest

import gym_matrixgames as mg

pytestmark = pytest.mark.filterwarnings("error")
MINE = np.array([[40.5, 15, 7], [55, 25, -2]])
THEIRS = np.array([[41, 56, 3], [16, 26.5, 9]])
ROWS, COLUMNS = ["dear", "cheap"], ["high", "mid", "low"]


def frame(rows=ROWS, columns=COLUMNS):
    cells = itertools.product(range(2), range(3))
    lines = [(rows[i], columns[j], MINE[i, j], THEIRS[i, j]) for i, j in cells]
    return pd.DataFrame(lines, columns=["shop_1", "shop_2", "profit_1", "profit_2"])


def is_right(game):
    return np.array_equal(game.payoffs, MINE) and np.array_equal(game.opponent_payoffs, THEIRS)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("form", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}, "workbook"])
def test_moves_that_are_words(tmp_path, form, header, index):
    path = tmp_path / ("game.xlsx" if form == "workbook" else "game.csv")
    if form == "workbook":
        frame().to_excel(path, header=header, index=index)
    else:
        frame().to_csv(path, header=header, index=index, **form)
    game = mg.load_game(path)
    assert is_right(game) and [list(game.row_labels), list(game.column_labels)] == [ROWS, COLUMNS]


@pytest.mark.parametrize("form", [{}, {"header": False}, {"sep": " "}])
def test_moves_that_are_numbers_leave_a_doubt_that_an_option_settles(tmp_path, form):
    frame([1, 2], [5, 10, 20]).to_csv(path := tmp_path / "game.csv", index=False, **form)
    with pytest.warns(UserWarning, match=r"read as one cell.*--cell-lines"):
        assert is_right(mg.load_game(path))
    assert is_right(mg.load_game(path, cell_lines=True))
    assert mg.load_game(path, cell_lines=False, labels=False).payoffs.shape == (6, 4)


def test_the_lines_may_come_in_any_order_and_be_many(tmp_path):
    table = np.random.default_rng(0).normal(size=(120, 110))
    lines = pd.DataFrame(table).stack().sample(frac=1, random_state=0)
    lines.to_csv(path := tmp_path / "game.csv", header=["gain"], index_label=["a", "b"])
    game = mg.load_game(path, cell_lines=True)
    assert game.zero_sum and np.array_equal(game.payoffs, table)


@pytest.mark.parametrize(
    ("kept", "message"),
    [([0, 1, 2, 3, 4], "'low'.* is missing"), ([*range(6), 0], "line 8.*twice")],
)
def test_a_missing_or_repeated_cell_is_named(tmp_path, kept, message):
    frame().iloc[kept].to_csv(path := tmp_path / "game.csv", index=False)
    with pytest.raises(ValueError, match=message):
        mg.load_game(path)


def test_numbered_lines_with_one_missing_are_not_silently_a_matrix(tmp_path):
    frame([1, 2], [1, 2, 3]).iloc[:5].to_csv(path := tmp_path / "game.csv", index=False)
    with pytest.warns(UserWarning, match="could be one cell"):
        mg.load_game(path)


def test_nested_lists_with_two_readings_leave_a_doubt_that_an_option_settles(tmp_path):
    both = [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]
    (path := tmp_path / "game.json").write_text(str(both))
    for given in (both, np.array(both), path):
        with pytest.warns(UserWarning, match="two_matrices=True"):
            mg.load_game(given)
        assert mg.load_game(given, two_matrices=True).payoffs.tolist() == both[0]
        assert mg.load_game(given, two_matrices=False).payoffs.tolist() == [[3, 5], [3, 0]]


def test_nested_lists_with_only_one_reading_get_no_warning():
    assert is_right(mg.load_game([MINE.tolist(), THEIRS.tolist()]))
    assert mg.load_game([[(3, 3), (0, 5)], [(5, 0), (1, 1)]]).payoffs.tolist() == [[3, 0], [5, 1]]


@pytest.mark.parametrize(("lines", "named"), [([0], 2), ([6, 7, 8], 8)])
@pytest.mark.parametrize("payoff", ["NaN", "", "#DIV/0!"])
def test_a_bad_payoff_at_either_end_drops_no_move(tmp_path, lines, named, payoff):
    cells = enumerate(itertools.product([*ROWS, "free"], COLUMNS))
    text = "".join(f"{a},{b},{payoff if i in lines else i}\n" for i, (a, b) in cells)
    (path := tmp_path / "game.csv").write_text(f"row,column,payoff\n{text}")
    with pytest.raises(ValueError, match=f"line {named}"):
        mg.load_game(path)


def test_a_line_of_totals_is_named(tmp_path):
    (path := tmp_path / "game.csv").write_text(frame().to_csv(index=False) + "Total,,140,151\n")
    with pytest.raises(ValueError, match="line 8: a move is missing"):
        mg.load_game(path)


def test_both_sides_list_the_same_moves_in_the_same_order(tmp_path):
    (path := tmp_path / "game.csv").write_text("C,D,0,5\nC,C,3,3\nD,D,1,1\nD,C,5,0\n")
    assert mg.load_game(path).payoffs.tolist() == [[3, 0], [5, 1]]


@pytest.mark.parametrize(
    "headings", ["row,col,col_payoff,row_payoff", "column,row,a,b", "p1,p2,gain 2,gain 1"]
)
def test_headings_in_another_order_are_refused(tmp_path, headings):
    frame().to_csv(path := tmp_path / "game.csv", index=False, header=headings.split(","))
    with pytest.raises(ValueError, match="Put them in this order"):
        mg.load_game(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("row,column,payoff 1,1,3 1,2,0 2,1,5", "is missing"),
        ("payoff,row,col 3,1,1 0,1,2 5,2,1 1,2,2", "in this order"),
        ("price,rival,profit low,10,3 low,20,0 high,10,5", "could be one cell"),
    ],
)
def test_small_files_of_cells_are_not_silently_matrices(tmp_path, text, message):
    (path := tmp_path / "game.csv").write_text(text.replace(" ", "\n"))
    with pytest.raises((ValueError, UserWarning), match=message):
        mg.load_game(path)

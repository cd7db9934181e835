"""A DataFrame, and the files that pandas saves it to, give the game with its labels."""

import numpy as np
import pandas as pd
import pytest

import gym_matrixgames as mg

pytestmark = pytest.mark.filterwarnings("error")
A, B = np.array([[2, -10, 0], [1, 4, 7]]), np.array([[2, 1, 100], [6, 4, -3]])
LABELS = {"index": ["low", "high"], "columns": ["left", "middle", "right"]}
CELLS = {
    "numbers": lambda a, b: a,
    "tuples": lambda a, b: (int(a), int(b)),
    "NumPy's numbers": lambda a, b: (a, np.float64(b)),
    "lists": lambda a, b: [a, b],
    "arrays": lambda a, b: np.array([a, b], float),
}


def frame(cell):
    rows = [pd.Series(list(map(cell, a, b))) for a, b in zip(A, B, strict=True)]
    return pd.DataFrame(rows).set_axis(LABELS["index"]).set_axis(LABELS["columns"], axis=1)


def assert_is_the_game(game, theirs=B):
    assert (game.payoffs.tolist(), game.opponent_payoffs.tolist()) == (A.tolist(), theirs.tolist())
    assert [list(game.row_labels), list(game.column_labels)] == list(LABELS.values())


@pytest.mark.parametrize("kind", CELLS)
def test_a_frame_and_its_files(kind, tmp_path):
    table = frame(CELLS[kind])
    table.to_csv(tmp_path / "game.csv")
    table.rename_axis("row").to_csv(tmp_path / "named.csv", sep=";")
    table.to_excel(tmp_path / "game.xlsx")
    table.to_json(tmp_path / "game.json", orient="split")
    for given in (table, *tmp_path.iterdir(), pd.read_csv(tmp_path / "game.csv", index_col=0)):
        assert_is_the_game(mg.load_game(given), -A if kind == "numbers" else B)


def test_a_frame_for_each_player_must_have_the_same_labels():
    mine, theirs = pd.DataFrame(A, **LABELS), pd.DataFrame(B, **LABELS)
    assert_is_the_game(mg.load_game((mine, theirs)))
    with pytest.raises(ValueError, match="different labels"):
        mg.load_game((mine, theirs[::-1]))


def test_labels_that_are_still_a_column_are_never_payoffs(tmp_path):
    pd.DataFrame(A).to_csv(tmp_path / "game.csv")
    with pytest.raises(ValueError, match="index_col=0"):
        mg.load_game(pd.read_csv(tmp_path / "game.csv"))
    with pytest.raises(ValueError, match=r"set_index\('index'\)"):
        mg.load_game(pd.DataFrame(A, **LABELS).reset_index())


@pytest.mark.parametrize("orient", ["columns", "index", "records"])
def test_json_that_could_be_transposed_is_refused(orient, tmp_path):
    pd.DataFrame(A, **LABELS).to_json(tmp_path / "game.json", orient=orient)
    with pytest.raises(ValueError, match='orient="split"'):
        mg.load_game(tmp_path / "game.json")

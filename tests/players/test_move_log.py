import pytest

import gym_matrixgames as mg


@pytest.mark.parametrize(
    "text",
    [
        "2\n0\n1\n",
        "2,0,1",
        "2 0 1",
        "# a; b\n2, 0, 1",
        '"round","move"\n1,2\n2,0\n3,1',
        "round move\n1 2\n2 0\n3 1",
        "2,\n0,\n1,",
        "My moves\nRound;Move\n1;2\n\n2;0\n3;1,0",
        "\ufeffmove\r\n2\r\n0\r\n1",
    ],
)
def test_replay_reads_moves(tmp_path, text):
    (path := tmp_path / "moves.csv").write_bytes(text.encode())
    run = mg.simulate(f"replay({str(path)!r})", "uniform", rounds=4, matches=1, record=True)
    assert run.actions.tolist() == [[2, 0, 1, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("move\n1\nrock", "line 3"),
        ("1,2\n3,4", "no column"),
        ("game,stones,take,version\n1,5,1,2", "version 2"),
        ("move\n", "empty"),
    ],
)
def test_replay_refuses_doubt(tmp_path, text, message):
    (path := tmp_path / "moves.csv").write_text(text)
    with pytest.raises(ValueError, match=f"moves.csv.*{message}"):
        mg.make_player(f"replay({str(path)!r})")


@pytest.mark.parametrize(
    "text",
    [
        "round,move\n1,Scissors\n2,ROCK\n3,paper",
        "move;reply\nscissors;rock\nrock;rock\npaper;rock",
        "scissors\nrock\nPaper\n",
        "scissors, rock, paper",
    ],
)
def test_replay_reads_labels_in_any_case(tmp_path, text):
    (path := tmp_path / "moves.csv").write_text(text)
    run = mg.simulate(f"replay({str(path)!r})", "uniform", "rps", rounds=4, matches=1, record=True)
    assert run.actions.tolist() == [[2, 0, 1, 2]]


def test_replay_uses_the_labels_of_its_own_seat(tmp_path):
    (path := tmp_path / "moves.csv").write_text("move\n20\n10")
    game = mg.Game([[1, 2], [3, 4]], row_labels=["a", "b"], column_labels=["10", "20"])
    spec = f"replay({str(path)!r}, labels=True)"
    assert mg.simulate("sequence([0])", spec, game, rounds=3, matches=1).mean_payoffs == [5 / 3]
    with pytest.raises(ValueError, match="line 2: '20' names none"):
        mg.simulate(spec, "uniform", game, rounds=3, matches=1)

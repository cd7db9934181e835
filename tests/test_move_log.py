import pytest

import gym_matrixgames as mg


@pytest.mark.parametrize(
    "text",
    ["2\n0\n1\n", "2,0,1", "My moves\nRound;Move\n1;2\n\n2;0\n3;1,0", "\ufeffmove\r\n2\r\n0\r\n1"],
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
        ("move,version\n1,2", "version 2"),
        ("move\n", "empty"),
    ],
)
def test_replay_refuses_doubt(tmp_path, text, message):
    (path := tmp_path / "moves.csv").write_text(text)
    with pytest.raises(ValueError, match=f"moves.csv.*{message}"):
        mg.make_player(f"replay({str(path)!r})")

import contextlib

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gym_matrixgames as mg
from gym_matrixgames.support.specs import parse


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "minmax"}, "Did you mean 'minimax'"),
        ({"opponent": "mb1(windw=3)"}, "Did you mean 'window'"),
        ({"opponent": "mb2(c=3)"}, "no option 'c'"),
        ({"opponent": "mb1(play=mixed)"}, "write 'mixed'"),
        ({"opponent": "mb1(window=0)"}, "window"),
        ({"opponent": "mb1("}, "Cannot read"),
        ({"opponent": "mixed"}, r"Write mixed\(p\)"),
        ({"opponent": "mixed([-0.5, 0.5, 1])"}, "-0.5"),
        ({"opponent": "mixed([0.5, 0.5])"}, "3 moves"),
        ({"opponent": "mixed([0.3, 0.3, 0.3])"}, "sums to 0.9"),
        ({"opponent": "sequence([3])"}, "move 3"),
        ({"opponent": "sequence([])"}, "empty"),
        ({"opponent": "random"}, "only plays the stone game"),
        ({"opponent": 3}, "spec"),
        ({"opponent": "noisy(" * 30 + "mb1" + ")" * 30}, "nested"),
        ({"opponent": "mixed(__import__('os').getcwd())"}, "not a literal"),
        ({"opponent": mg.Player}, "instance"),
        ({"opponent": "nowhere:Thing"}, "no module"),
        ({"opponent": "nowhere.py:Thing"}, "no file"),
        ({"opponent": "safe(perfect)"}, "must be a Player"),
        ({"opponent": "copycat", "game": "dominated"}, "square"),
        ({"opponent": "roshambo('rockbot')"}, "rps"),
        ({"game": "chavez"}, "Did you mean 'chaves'"),
        ({"game": "missing.csv"}, "no file"),
        ({"game": [[1, 2], [3]]}, "ragged"),
        ({"game": [[1, np.nan]]}, r"\[0\]\[1\] is nan"),
        ({"game": [[1, "2"]]}, "real number"),
        ({"game": [[10**400]]}, "finite"),
        ({"game": [1, 2]}, "table of rows"),
        ({"game": "random(5000)"}, "2,000"),
        ({"rounds": 0}, "rounds"),
        ({"rounds": 2.5}, "rounds"),
        ({"history": -1}, "history"),
        ({"seat": 2}, "seat"),
        ({"observe": ["frequency"]}, "Did you mean 'frequencies'"),
        ({"observe": "history", "history": 0}, "nothing"),
    ],
)
def test_a_matrix_env_refuses_at_construction(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make("MatrixGame-v0", **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stones": 0}, "stones"),
        ({"stones": 10**9}, "100,000"),
        ({"stones": (9, 3)}, "largest"),
        ({"takes": (1, 1)}, "repeats"),
        ({"takes": ()}, "empty"),
        ({"takes": (0, 1)}, "takes"),
        ({"first": "oponent"}, "Did you mean 'opponent'"),
        ({"misere": "no"}, "True or False"),
        ({"opponent": "take(3)"}, "not allowed"),
        ({"opponent": "mb1"}, "only plays matrix games"),
    ],
)
def test_a_stone_env_refuses_at_construction(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make("StoneGame-v0", **options)


@pytest.mark.parametrize("env_id", ["MatrixGame-v0", "StoneGame-v0"])
def test_bad_steps_are_refused_and_change_nothing(env_id):
    env, twin = gym.make(env_id), gym.make(env_id)
    with pytest.raises(gym.error.ResetNeeded, match="before the first reset"):
        env.step(0)
    env.reset(seed=0), twin.reset(seed=0)
    for action in (-1, 3, 0.5, "0", None, [0, 1]):
        with pytest.raises(ValueError, match="number from 0 to"):
            env.step(action)
    assert np.array_equal(env.step(np.array(1))[0], twin.step(1)[0])
    while not any(env.step(0)[2:4]):
        pass
    with pytest.raises(gym.error.ResetNeeded, match="after the end"):
        env.step(0)


@given(
    st.lists(
        st.sampled_from(
            [
                *"()[]{},=:'/-. 019",
                "mb1",
                "mixed",
                "safe",
                "blocks",
                "window",
                "None",
                "1e999",
                "population",
            ]
        ),
        max_size=12,
    )
)
def test_any_text_is_a_player_or_a_value_error(pieces):
    with contextlib.suppress(ValueError):
        assert isinstance(mg.make_player("".join(pieces)), mg.Player)


@pytest.mark.parametrize("path", [r"C:\Users\new\x.csv", r"\\server\share\a.csv", r"data\1.csv"])
def test_a_windows_path_in_a_spec_is_read_as_typed_or_as_repr_writes_it(path):
    assert parse(f"replay('{path}')").args == parse(f"replay({path!r})").args == (path,)
    assert parse(f"{path}.py:Mine(2)") == (f"{path}.py:Mine", (2,), {})


def test_a_request_that_cannot_fit_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"24,000,0.* GB"):
        mg.simulate("mb1", "uniform", rounds=10**9, matches=10**6, record=True)
    with pytest.raises(MemoryError, match="GB"):
        mg.simulate_stones("random", "random", games=10**7, runs=10**7)
    with pytest.raises(MemoryError, match="GB"):
        gym.make_vec("MatrixGame-v0", 10**11)


def test_what_was_not_kept_says_how_to_get_it():
    with pytest.raises(AttributeError, match="record=True"):
        _ = mg.simulate("mb1", "uniform", matches=1).actions

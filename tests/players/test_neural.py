"""The trained network that comes in the package."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from benchmark_helpers import planned
from helpers import started

import gym_matrixgames as mg

SHAPES = list(itertools.product(range(2, 7), repeat=2))


@pytest.fixture
def weights_file(root):
    return root / "gym_matrixgames" / "policies" / "neural.npz"


def strategies_along(moves, game):
    """What it would play after each round of these (mine, theirs)."""
    player, seat = started("neural", game)
    found = []
    for mine, theirs in moves:
        player.observe(seat, mine, theirs)
        found.append(player.strategy)
    return np.array(found)


@pytest.mark.parametrize("shape", SHAPES)
def test_it_learns_a_cycle_in_any_game_from_either_seat(shape):
    rng = np.random.default_rng(shape)
    game, seat = mg.Game(*rng.normal(size=(2, *shape))), sum(shape) % 2
    payoffs = game.seat(seat).payoffs
    cycle = f"sequence({rng.integers(payoffs.shape[1], size=5).tolist()})"
    how = {"rounds": 60, "matches": 1, "seed": 0, "record": True, "compiled": False}
    run = mg.simulate("neural", cycle, game, seat=seat, **how)
    best = payoffs.argmax(axis=0)[run.opponent_actions]
    assert (run.actions == best)[:, 40:].all()


def test_it_still_adapts_when_a_match_outlasts_its_window():
    opponent = "blocks([(0, 1100), (1, 50)])"
    run = mg.simulate("neural", opponent, "rps", rounds=1150, matches=1, seed=0, record=True)
    assert run.rewards[0, 10:1100].min() == run.rewards[0, 1120:].min() == 1


def test_the_order_of_the_moves_does_not_matter():
    rng = np.random.default_rng(0)
    tables, moves = (
        rng.normal(size=(2, 4, 5)) + 9 * np.eye(4, 5),
        rng.integers((4, 5), size=(40, 2)),
    )
    rows, columns = rng.permutation(4), rng.permutation(5)
    renamed = np.column_stack([rows.argsort()[moves[:, 0]], columns.argsort()[moves[:, 1]]])
    plain = strategies_along(moves, mg.Game(*tables))
    shuffled = strategies_along(renamed, mg.Game(*tables[:, rows][:, :, columns]))
    assert len(np.unique(plain, axis=0)) > 1
    np.testing.assert_allclose(shuffled, plain[:, rows], atol=1e-6)


def test_it_knows_nothing_at_first_and_so_favours_no_move():
    assert started("neural", "rps")[0].strategy == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize(
    "use",
    [
        lambda game: mg.simulate("neural", "uniform", game),
        lambda game: mg.simulate("uniform", "neural", game),
        lambda game: gym.make("MatrixGame-v0", game=game, opponent="neural").reset(),
        lambda game: planned(games={"mine": game}, agents="neural", opponents="uniform"),
    ],
)
@pytest.mark.parametrize("shape", [(7, 3), (3, 7), (1, 3)])
def test_other_sizes_are_refused(use, shape):
    with pytest.raises(ValueError, match=r"2 to 6 moves a side.*Use ensemble"):
        use(mg.Game(np.random.default_rng(0).normal(size=shape)))


@pytest.mark.parametrize(("moves", "plays"), [(6, True), (7, False)])
def test_the_full_benchmark_has_it_wherever_it_can_play(moves, plays):
    (table,) = planned(
        games={"mine": mg.Game(np.eye(moves))}, protocols="generalist", preset="full"
    )["boards"]
    assert ("neural" in table["agents"]) is plays and "ensemble" in table["agents"]


def test_the_report_never_calls_it_deep_rl(cli, without_figures):
    how = {"games": "rps", "opponents": "markov", "protocols": "generalist", "jobs": 1}
    results = mg.run_benchmark(["neural", "ensemble"], seeds=2, matches=2, rounds=20, **how)
    row = results.summary.query("agent == 'neural'").iloc[0]
    assert (row.knows_payoffs, row.training_steps) == ("yes", 9_830_400)
    assert results.verdicts[["agent", "other_agent"]].to_numpy().tolist() == [
        ["neural", "ensemble"]
    ]
    assert "neural is supervised, and not RL" in str(results) and "deep RL" not in str(results)


@pytest.mark.slow
def test_it_needs_no_extra(python):
    lines = (
        "import sys; sys.modules.update(torch=None, numba=None, pandas=None)",
        "import gym_matrixgames as mg",
        "print(mg.simulate('neural', 'sequence([0])', 'rps', matches=2).mean_payoffs.min())",
    )
    assert float(python("-c", "\n".join(lines))) > 0.9


def test_the_file_of_weights_is_small(weights_file):
    assert weights_file.stat().st_size < 2e6


def test_the_weights_are_plain_arrays_of_format_1(weights_file):
    with np.load(weights_file, allow_pickle=False) as saved:
        assert saved["version"] == 1 and all(a.dtype.kind in "if" for a in saved.values())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2.*Upgrade"),
        ({"out": np.zeros((3, 3))}, "damaged"),
        ({"bias": np.full(64, np.nan)}, "damaged"),
        ({"bias": np.array([print], object)}, "damaged"),
    ],
)
def test_bad_weights_are_named(change, message, weights_file, tmp_path):
    with np.load(weights_file) as saved:
        np.savez(tmp_path / "mine.npz", **dict(saved) | change)
    with pytest.raises(ValueError, match=f"mine.npz .*{message}"):
        mg.make_player(f"neural({str(tmp_path / 'mine.npz')!r})")


@pytest.mark.parametrize("size", [0, 10, 100_000])
def test_a_file_cut_short_is_named(size, weights_file, tmp_path):
    (tmp_path / "mine.npz").write_bytes(weights_file.read_bytes()[:size])
    with pytest.raises(ValueError, match=r"mine\.npz"):
        mg.make_player(f"neural({str(tmp_path / 'mine.npz')!r})")


@pytest.mark.slow
def test_it_plays_the_best_reply_to_the_forecast_that_training_computes(
    root, weights_file, monkeypatch
):
    """Training takes whole matches in PyTorch, and play takes a round at a time in NumPy."""
    monkeypatch.syspath_prepend(root / "scripts")
    import torch
    import train_neural as script

    game = mg.Game(np.random.default_rng(0).normal(size=(4, 3)) + 3 * np.eye(4, 3))
    run = mg.simulate("neural", "markov", game, rounds=192, matches=3, seed=0, record=True)
    moves = torch.as_tensor(np.stack([run.opponent_actions, run.actions], axis=2)).long()
    tables = torch.as_tensor(script.tables_of(game.seat(0)))
    with np.load(weights_file) as saved:
        weights = {name: torch.as_tensor(array) for name, array in saved.items()}
    forecasts = script.log_odds(weights, tables, script.WholeMatches(tables, moves))[-1].softmax(0)
    replies = np.tensordot(game.payoffs, forecasts.numpy(), 1).argmax(axis=0)
    assert len(np.unique(replies)) > 1 and (replies == run.actions).mean() > 0.995


@pytest.mark.slow
def test_with_no_training_the_attention_alone_follows_a_cycle(root, python, cli):
    python(root / "scripts" / "train_neural.py", "--games", "0", "--out", "untrained.npz")
    player = mg.make_player("neural('untrained.npz')")
    run = mg.simulate(player, "sequence([0, 1, 2, 2, 1])", "rps", matches=2, seed=0, record=True)
    assert player.training_rounds == 0 and (run.rewards[:, 100:] == 1).all()

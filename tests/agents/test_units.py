"""For any a > 0 and b, every agent plays a·A + b as it plays A."""

import numpy as np
import pytest

import gym_matrixgames as mg
from gym_matrixgames import sb3
from gym_matrixgames.players.registry import BUILT_IN

F = -9999
DIAGONAL = [[200, 1, 1], [1, 500, 1], [1, 1, 900]]
TABLES = [
    DIAGONAL,
    [*DIAGONAL, [F, F, F]],
    [[1, 2, 3], [6, 1, 2], [3, 5, 0]],
    [[0, -1, 1, -F], [1, 0, -1, -F], [-1, 1, 0, -F], [F, F, F, 0]],
    [[F, 3], [0, 1], [0, 2]],
    [[1, 0], [0, 1], [-100, 1]],  # At the very ratio that makes a loss outsized.
    [[1000, 1001], [1001, 1000.5]],
    [[3, 0], [5, 1]],
    [[1, 1], [1, 1]],
    # Small whole numbers give ties, and several optimal strategies.
    *np.random.default_rng(0).integers(-2, 3, (5, 3, 3)),
]
UNITS = [(1, -1), (0.1, 0.7), (37.3, -1e4), (1e-9, 0), (1e9, 3e9)]
WITH_OPTIONS = ["safe(mb2)", "noisy(mb1)", "population(hedge, procedural)", "mb3(aitken=True)"]


def agents_for(game):
    for spec in (*BUILT_IN, *WITH_OPTIONS):
        try:
            mg.simulate(spec, "uniform", game, rounds=1, matches=1, compiled=False)
        except ValueError:
            continue  # It needs options, or plays another kind of game.
        yield spec


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("number", range(len(TABLES)))
def test_every_player_makes_the_same_moves(number, seat):
    table = np.array(TABLES[number], dtype=float)
    how = {"rounds": 30, "matches": 1, "seed": number, "record": True, "compiled": False}
    games = [mg.Game(a * table + b) for a, b in [(1, 0), *UNITS]]
    agents = list(agents_for(mg.Game(-table.T if seat else table)))
    assert len(agents) > 30
    for agent in agents:
        first, *others = (mg.simulate(agent, "markov", g, seat=seat, **how).actions for g in games)
        assert all(np.array_equal(first, other) for other in others), agent


def test_the_same_optimal_strategy_is_chosen_among_several():
    rng = np.random.default_rng(1)
    for table in [mg.load_game("blotto").payoffs, *rng.integers(-1, 2, (40, 4, 5))]:
        for a, b in UNITS[1:3]:
            assert mg.Game(a * table + b).maximin == pytest.approx(mg.Game(table).maximin, abs=1e-9)


@pytest.mark.parametrize(
    "game",
    [
        mg.Game(DIAGONAL),
        mg.Game([[1e6, 0, 1], [0, 1, 0]]),
        mg.Game([[999, -1], [1000, 0]], [[999, 1000], [-1, 0]]),
        mg.Game(TABLES[1]),
    ],
)
def test_no_payoff_worth_seeking_is_clipped(game):
    seat = game.seat(0)
    sought = game.payoffs >= game.payoffs.min(axis=1).max()
    restored = seat.origin + seat.span * np.array(seat.scaled)
    assert restored[sought] == pytest.approx(game.payoffs[sought], abs=1e-6)


@pytest.mark.parametrize("agent", ["hedge", "smooth_fictitious_play", "exp3", "reward_inaction"])
@pytest.mark.parametrize(
    "game",
    [
        mg.Game(TABLES[3]),
        mg.Game([[0, 900, 0], [900, 0, 0], [0, 0, 900], [F, F, F]]),
        mg.Game(*(np.pad(t, (0, 1), constant_values=F) for t in (np.eye(3)[[1, 0, 2]], np.eye(3)))),
    ],
)
def test_a_forbidden_move_of_either_side_blinds_nobody(agent, game):
    run = mg.simulate(agent, "sequence([0])", game, rounds=300, matches=4, seed=0, record=True)
    assert (run.actions[:, 200:] == 1).mean() > 0.85


def trained_moves(game, opponent, algorithm="ppo", steps=4096, argmax=False):
    model = sb3.train(algorithm, game=game, opponent=opponent, train_steps=steps, seed=0)
    how = {"rounds": 20, "matches": 4, "seed": 0, "record": True}
    return mg.simulate(sb3.as_player(model, deterministic=argmax), opponent, game, **how).actions


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["ppo", "a2c", "dqn"])
def test_networks_learn_the_same(algorithm):
    table = np.array(DIAGONAL, dtype=float)
    # The opponent's own unit is no reason to take the game for a general-sum one.
    games = [mg.Game(table), mg.Game(table - 1), mg.Game(0.1 * table + 7, -table)]
    first, *others = (trained_moves(game, "mixed([.4, .3, .3])", algorithm) for game in games)
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "opponent", "best"),
    [
        (TABLES[1], "mixed([.4, .3, .3])", 2),
        ([[F, F], [1, -1], [-1, 1]], "mixed([0, 1])", 2),
        ([[1, -1, 1e50], [-1, 1, 1e50]], "mixed([0, .9, .1])", 1),
        ([[F, 3], [0, 1]], "mixed([.01, .99])", 1),
    ],
)
def test_ppo_finds_the_best_move(table, opponent, best):
    assert (trained_moves(table, opponent, steps=25_600, argmax=True) == best).mean() > 0.95


@pytest.mark.slow
def test_the_benchmark_scores_the_same(tmp_path, without_figures):
    table = mg.load_game("chaves").payoffs
    games = {"plain": mg.Game(table), "other": mg.Game(0.3 * table - 5)}
    sizes = {"seeds": 1, "matches": 4, "rounds": 20, "train_steps": 640, "jobs": 1}
    scores = mg.run_benchmark(
        ["q_table(depth=2)", "mb1"], games=games, protocols=["specialist"], out=tmp_path, **sizes
    ).scores.query("metric == 'payoff'")
    plain, other = (
        scores[scores.game == name].sort_values(["agent", "opponent"]) for name in games
    )
    assert other.score.tolist() == pytest.approx((0.3 * plain.score - 5).tolist())

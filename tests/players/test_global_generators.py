"""A player that calls `random` or `np.random` has draws of its own in each match."""

import copy
import random

import gymnasium as gym
import numpy as np
import pytest

import gym_matrixgames as mg

pytestmark = pytest.mark.slow


class Dice(mg.Player):
    def observe(self, game, mine, theirs):
        self.strategy = np.eye(3)[(random.randrange(2) + (np.random.normal() > 0)) % 3]


class Fixer(mg.Player):
    def observe(self, game, mine, theirs):
        random.seed(1)
        np.random.seed(1)


def moves(opponent, matches, **how):
    run = mg.simulate(Dice(), opponent, matches=matches, rounds=30, seed=3, record=True, **how)
    return run.actions


@pytest.mark.parametrize("opponent", ["mb1", "best_context", Dice(), Fixer()])
@pytest.mark.parametrize("compiled", [False, True])
def test_its_draws_depend_on_the_seed_and_the_match_alone(opponent, compiled):
    found = moves(opponent, 3, compiled=compiled)
    assert (found[:2] == moves("uniform", 2)).all() and (found[:1] == moves(opponent, 1)).all()
    assert (found[0] != found[1]).any()


@pytest.mark.parametrize(
    ("imports", "draw"),
    [
        ("from random import uniform as u", "u(0, 1)"),
        ("from numpy.random import rand", "rand()"),
        ("from numpy import random as r", "r.rand()"),
        ("from scipy.stats import uniform", "uniform.rvs()"),
        ("import pandas", "pandas.Series(range(100)).sample().item() / 100"),
        ("def draw():\n    from random import uniform\n    return uniform(0, 1)", "draw()"),
    ],
)
def test_every_way_to_the_generators_follows_the_seed(imports, draw, tmp_path):
    (tmp_path / "mine.py").write_text(
        f"import gym_matrixgames as mg\n{imports}\nclass Mine(mg.Player):\n"
        f"    def observe(self, game, mine, theirs): self.strategy = [p := {draw}, 1 - p, 0]\n"
    )
    how = {"matches": 1, "rounds": 5, "seed": 0, "strategies": True}
    first, again = (mg.simulate(str(tmp_path / "mine.py"), "mb1", **how) for _ in range(2))
    assert (first.strategies == again.strategies).all()


def test_twins_draw_differently():
    run = mg.simulate(Dice(), Dice(), matches=1, seed=0, record=True)
    assert (run.actions == run.opponent_actions).mean() == pytest.approx(3 / 8, abs=0.1)


def opponents_moves(env, action):
    env.reset(seed=3)
    return np.array([env.step(action)[-1]["opponent_action"] for _ in range(30)]).T


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_each_env_of_a_vector_plays_the_match_that_simulate_does(mode):
    env = gym.make_vec("MatrixGame-v0", 2, opponent=Dice(), vectorization_mode=mode)
    for seed, found in enumerate(opponents_moves(env, [0, 0]), start=3):
        run = mg.simulate("uniform", Dice(), matches=1, rounds=30, seed=seed, record=True)
        assert (found == run.opponent_actions[0]).all()


def test_a_copy_of_an_env_goes_on_as_the_env_does():
    env = gym.make("MatrixGame-v0", opponent=Dice())
    opponents_moves(env, 0)
    both = env, copy.deepcopy(env)
    first, second = ([each.step(0)[1] for _ in range(30)] for each in both)
    assert first == second


def test_a_persons_score_does_not_depend_on_who_else_is_in_the_log(tmp_path):
    def first_score(people):
        lines = "".join(f"{person},rock,paper\n" for person in people) * 30
        (tmp_path / "log.csv").write_text("person,move,opponent_move\n" + lines)
        return mg.score_recorded(Dice(), tmp_path / "log.csv", seed=0).expected_payoffs[0]

    assert first_score("a") == first_score("abc")


def test_the_callers_own_draws_are_left_alone():
    random.seed(0)
    np.random.seed(0)
    moves(Fixer(), 2)
    opponents_moves(gym.make("MatrixGame-v0", opponent=Fixer()), 0)
    opponents_moves(gym.make_vec("MatrixGame-v0", 2, opponent=Dice()), [0, 0])
    assert random.random() == random.Random(0).random()
    assert np.random.rand() == np.random.RandomState(0).rand()


def test_a_draw_in_a_files_init_follows_the_seed(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import random, gym_matrixgames as mg\nclass Mine(mg.Player):\n"
        "    def __init__(self): self.p = random.random()\n"
        "    def reset(self, game, rng): self.strategy = [self.p, 1 - self.p, 0]\n"
    )
    runs = (
        mg.simulate(str(tmp_path / "mine.py"), "uniform", matches=1, seed=seed, exact=True)
        for seed in (0, 0, 1)
    )
    first, again, other = (run.expected_payoffs[0] for run in runs)
    assert first == again != other


class RarelyPaper(mg.Player):
    compiled = True

    def reset(self, game, rng):
        self.strategy = [0.0, 1.0, 0.0] if random.random() < 0.002 else [1.0, 0.0, 0.0]


def test_a_rare_draw_in_a_compiled_reset_is_made_in_every_match():
    plain, compiled = (
        mg.simulate(
            RarelyPaper(), "sequence([0])", "rps", rounds=1, matches=3000, seed=0, compiled=how
        )
        for how in (False, True)
    )
    assert plain.mean_payoffs.any() and (plain.mean_payoffs == compiled.mean_payoffs).all()


def test_a_players_generator_can_spawn():
    class Spawns(mg.Player):
        def reset(self, game, rng):
            self.draws = [child.random() for child in (*rng.spawn(2), *rng.spawn(1))]
            super().reset(game, rng)

    first, again = (
        [
            p.draws
            for p in mg.simulate(Spawns(), "mb1", matches=2, seed=0, keep_players=True).players
        ]
        for _ in range(2)
    )
    assert first == again and len(np.unique(first)) == 6

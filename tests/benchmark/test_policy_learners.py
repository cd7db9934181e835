"""A user's `PolicyLearner` gets what the networks get, and no more."""

from pathlib import Path

import numpy as np
import pytest
from benchmark_helpers import planned

import gym_matrixgames as mg

SOURCE = """
import numpy as np
import gym_matrixgames as mg

class Bandit(mg.PolicyLearner):
    def __init__(self, num_envs=32, noise=0.0):
        self.num_envs, self.noise = num_envs, noise

    def train(self, envs, steps, rng):
        self.totals = np.zeros(envs.single_action_space.n)
        envs.reset(seed=0)
        while True:
            actions = rng.integers(len(self.totals), size=envs.num_envs)
            np.add.at(self.totals, actions, envs.unwrapped.step(actions)[1])

    def policy(self, observations):
        weights = 1 + (self.totals == self.totals.max()) + self.noise * np.random.rand()
        return np.tile(weights / weights.sum(), (len(observations), 1))

class Notes(Bandit):
    def train(self, envs, steps, rng):
        self.totals, notes = np.zeros(envs.single_action_space.n), [envs.reset(seed=123)[0]]
        try:
            while True:
                observations, rewards, *_ = envs.step(np.ones(4, int))
                notes.append(np.column_stack([observations, rewards]))
        finally:
            np.savez("notes", *notes)

class CutsShort(Bandit):
    def train(self, envs, steps, rng):
        self.totals, ones = np.zeros(2), np.ones(4, int)
        envs.reset(), envs.step(ones), envs.reset(), envs.reset()
        notes = [envs.progress, 0]
        while True:
            notes[1] += envs.step(ones)[2].sum()
            np.save("notes", notes)

"""
SMALL = {"games": ["rps"], "opponents": ["sequence([0])"], "protocols": ["specialist"]}
SMALL |= {"seeds": 1, "matches": 2, "rounds": 5, "train_steps": 320}
SMALL |= {"observe": ["history", "frequencies"]}


@pytest.fixture(autouse=True)
def users_file(cli, without_figures):
    Path("mine.py").write_text(SOURCE)


def run(*agents, **settings):
    return mg.run_benchmark(agents, **SMALL | {"jobs": 1} | settings)


@pytest.mark.slow
def test_it_gets_a_counted_budget_a_curve_and_two_rows():
    results = run("mine.py:Bandit(num_envs=50)")
    rows = results.scores.query("metric == 'payoff'").set_index("mode")
    assert set(rows.training_steps) == {300}  # One more step would pass the budget.
    assert dict(rows.score) == pytest.approx({"sampled": 0.25, "argmax": 1})
    curve = results.curves.query("opponent == '(mean)'").set_index("played").score
    assert curve[0] < curve[80] == pytest.approx(curve[320])
    with pytest.warns(UserWarning, match="different results"):
        run("mine.py:Bandit(noise=1)")


@pytest.mark.slow
def test_it_meets_the_networks_envs_and_sees_what_they_see(monkeypatch):
    from stable_baselines3.common.vec_env import VecEnvWrapper

    theirs = []

    def step(env, actions):  # The network is made to play the learner's moves.
        env.step_async(np.ones_like(actions))
        found = env.step_wait()
        theirs.extend([np.column_stack(found[:2])] if env.num_envs == 4 else [])
        return found

    monkeypatch.setattr(VecEnvWrapper, "step", step)
    cast = {"games": "chaves", "opponents": "random_mix", "train_steps": 64}
    summary = run("mine.py:Notes(4)", "a2c(n_envs=4)", **cast).summary
    _, *ours = np.load("notes.npz").values()
    assert len(ours) == 16 and np.array_equal(np.float32(ours), theirs)
    assert len(summary[["observed", "knows_payoffs"]].drop_duplicates()) == 1


@pytest.mark.slow
def test_stone_games_count_whether_finished_or_cut_short():
    run("mine.py:CutsShort(4)", games="stones", opponents="random", train_games=16, observe="pile")
    progress, finished = np.load("notes.npy")
    assert progress == 4 / 16 and 12 <= finished < 16


@pytest.mark.parametrize(
    ("agent", "settings", "message"),
    [
        (mg.PolicyLearner, {}, "no train method"),
        ("mine.py:Bandit(999)", {}, "Lower num_envs"),
        ("mb1", {"opponents": ["mine.py:Bandit"]}, "must be trained"),
        ("safe(mine.py:Bandit)", {}, "must be trained"),
        ("mine.py:Bandit", {"protocols": ["online"]}, "nothing to play"),
    ],
)
def test_mistakes_are_found_before_training(agent, settings, message):
    with pytest.raises(ValueError, match=message):
        planned(agents=[agent], **SMALL | settings)


REMEMBERS = """
class Remembers(Bandit):
    observe, history, memory_size = ["own_history"], 2, 1

    def train(self, envs, steps, rng):
        self.envs, self.first = envs, rng.integers(1, 2)  # The envs are left out of the file.
        envs.reset(), envs.step(np.zeros(envs.num_envs, int))

    def policy(self, observations, memory):
        assert observations.shape[1] == 6
        return np.eye(3)[(self.first + memory[:, 0].astype(int)) % 3], memory + 1

class Unsavable(Remembers):
    def train(self, envs, steps, rng):
        super().train(envs, steps, rng)
        self.stream = (n for n in range(3))

class Buffered(Bandit):
    memory_size = 10_000
"""


@pytest.mark.slow
def test_it_may_have_a_memory_and_its_own_observation_and_is_saved():
    Path("mine.py").write_text(SOURCE + REMEMBERS)
    cycle = "sequence([0, 1, 2])"
    results = run("mine.py:Remembers", "mine.py:Unsavable", opponents=[cycle])
    assert set(results.scores.query("metric == 'payoff'").score) == {1}
    assert set(results.summary.observed) == {"own_history (last 2)"}

    Path("mine.py").unlink()
    (file,) = (results.folder / "policies").iterdir()
    with pytest.raises(ValueError, match="add trust=True"):
        mg.make_player(f"policy({str(file)!r})")
    again = mg.simulate(f"policy({str(file)!r}, trust=True)", cycle, "rps", matches=2)
    assert again.mean_payoffs.tolist() == [1, 1]


def test_a_memory_size_that_means_something_else_is_named():
    Path("mine.py").write_text(SOURCE + REMEMBERS)
    with pytest.raises(ValueError, match="memory_size is how many numbers it carries"):
        run("mine.py:Buffered")

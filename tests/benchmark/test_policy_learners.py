"""A user's `PolicyLearner` gets what the networks get, and no more."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import gym_matrixgames as mg
from gym_matrixgames.benchmark.experiment import make_experiment
from gym_matrixgames.benchmark.learners import make_learner
from gym_matrixgames.benchmark.learners.base import Lesson
from gym_matrixgames.benchmark.learners.own_policy import TrainingEnvs
from gym_matrixgames.benchmark.learners.pretrained import BudgetSpent
from gym_matrixgames.benchmark.plan import make_plan
from gym_matrixgames.benchmark.records import Budget
from gym_matrixgames.benchmark.tasks import make_task
from gym_matrixgames.benchmark.worker import run_job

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

def paper(observations):
    return np.tile([0, 1, 0], (len(observations), 1))

def player():
    return mg.from_policy(paper)
"""
SMALL = {"games": ["rps"], "opponents": ["sequence([0])"], "protocols": ["specialist"]}
SMALL |= {"seeds": 1, "matches": 2, "rounds": 5, "train_steps": 320}
SMALL |= {"observe": ["history", "frequencies"]}


@pytest.fixture(autouse=True)
def users_file(cli):
    Path("mine.py").write_text(SOURCE)


def jobs(*agents, **settings):
    return make_plan(make_experiment(SMALL | {"agents": agents} | settings)).jobs


def training_envs(game, opponent, budget):
    task = make_task(game, game, 5, 10, {})
    setting = task.observing(["history", "frequencies"]) if task.value else task.setting
    return TrainingEnvs(setting, Lesson(task, opponent, budget, 7, ""), 4, lambda done: None)


@pytest.mark.slow
def test_it_gets_a_counted_budget_a_curve_and_two_rows():
    result = run_job(jobs("mine.py:Bandit(num_envs=50)")[0]).result
    assert result.training_steps == 300  # One more step would pass the budget.
    payoffs = {score.mode: score.metrics["payoff"] for score in result.scores}
    assert payoffs == pytest.approx({"sampled": 0.25, "argmax": 1})
    first, *later = result.curves["sequence([0])"]
    assert first[0] == 0 and later[-1][0] == 320
    assert first[1] < later[0][1] == pytest.approx(later[-1][1])
    with pytest.raises(ValueError, match="different results"):
        run_job(jobs("mine.py:Bandit(noise=1)")[0])


@pytest.mark.slow
def test_its_envs_are_those_of_the_networks():
    from gym_matrixgames.sb3.training import Training

    envs = training_envs("chaves", "random_mix", Budget(train_steps=48))
    settings = {"n_envs": 4, "shaped": True}
    theirs = Training("a2c", envs._setting.env("random_mix"), settings, 7).counter
    np.testing.assert_array_equal(envs.reset(seed=123)[0], theirs.reset())
    for _ in range(12):
        actions = envs.action_space.sample()
        for found, wanted in zip(envs.step(actions)[:2], theirs.step(actions)[:2], strict=True):
            np.testing.assert_array_equal(found.astype(np.float32), wanted)
    with pytest.raises(BudgetSpent):
        envs.step(actions)


@pytest.mark.slow
def test_stone_games_count_whether_finished_or_cut_short():
    envs, ones = training_envs("stones", "random", Budget(train_games=16)), np.ones(4, int)
    envs.reset(), envs.step(ones), envs.reset(), envs.reset()
    assert envs.progress == 4 / 16
    finished = 0
    with pytest.raises(BudgetSpent):
        for _ in range(100):
            finished += envs.step(ones)[2].sum()
    assert 12 <= finished < 16


@pytest.mark.parametrize("observe", ["", "own_history"])
def test_it_observes_what_the_networks_do(observe):
    ours, network = jobs("mine.py", "ppo", observe=observe)
    assert ours.empty_result().observed == network.empty_result().observed
    assert ours.agent.knows_payoffs(ours.task) == network.agent.knows_payoffs(ours.task)


@pytest.mark.parametrize(
    ("agent", "settings", "message"),
    [
        (mg.PolicyLearner, {}, "no train method"),
        ("mine.py:Bandit(999)", {}, "Lower num_envs"),
        ("mb1", {"opponents": ["mine.py"]}, "must be trained"),
        ("safe(mine.py)", {}, "must be trained"),
        ("mine.py", {"protocols": ["online"]}, "nothing to play"),
    ],
)
def test_mistakes_are_found_before_training(agent, settings, message):
    with pytest.raises(ValueError, match=message):
        jobs(agent, **settings)


@pytest.mark.parametrize("spec", ["mine.py:Bandit", "mine.py:player"])
def test_it_travels_without_its_file(spec, python):
    Path("packed").write_bytes(pickle.dumps(make_learner(spec).packed))
    Path("mine.py").unlink()
    unpack = "import pickle; print(type(pickle.load(open('packed', 'rb')).unpack()).__name__)"
    assert python("-c", unpack).strip() in ("Bandit", "MatrixPolicy")

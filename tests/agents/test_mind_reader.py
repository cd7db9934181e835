"""The opponent that sees the agent's strategy, and the control on our forecasts."""

import gymnasium as gym
import numpy as np
import pytest
from benchmark_helpers import planned
from helpers import FIXTURES

import gym_matrixgames as mg

BOTH_PATHS = [False, pytest.param(True, marks=pytest.mark.slow)]


class Tilted(mg.Player):
    def observe(self, game, mine, theirs):
        weights = 1.0 + np.arange(game.moves) ** (theirs + mine) % 5
        self.strategy = weights / weights.sum()


@pytest.mark.parametrize("compiled", BOTH_PATHS)
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    "agent", ["hedge", "best_context", Tilted()], ids=["hedge", "policy", "own"]
)
def test_it_has_no_regret_and_a_spiteful_one_takes_all_that_is_exposed(agent, seat, compiled):
    game = mg.Game(*np.random.default_rng(0).normal(size=(2, 3, 3)))
    how = {"rounds": 20, "matches": 3, "seed": 0, "exact": True, "compiled": compiled}
    run = mg.simulate("mind_reader", agent, game, seat=1 - seat, **how)
    assert run.regrets.max() < 1e-9 < run.opponent_regrets.min()
    run = mg.simulate(agent, "mind_reader(spiteful=True)", game, seat=seat, **how)
    assert run.expected_payoffs == pytest.approx(game.seat(seat).value - run.exploitabilities)


def test_it_sees_the_strategy_and_not_the_move():
    run = mg.simulate("uniform", "mind_reader", "rps", matches=20, seed=0)
    assert abs(run.mean_payoffs.mean()) < 0.05


def test_safe_keeps_its_promise_where_ensemble_is_exploited():
    kept = [
        mg.simulate(agent, "mind_reader", matches=1, seed=0, exact=True).expected_payoffs[0]
        for agent in ("ensemble", "safe(ensemble, budget=5)", "mind_reader")
    ]
    assert kept[0] < 2 and kept[1:] == pytest.approx([83 / 36 - 5 / 200, 83 / 36])


@pytest.mark.parametrize(
    "use",
    [
        lambda: gym.make("MatrixGame-v0", opponent="mind_reader"),
        lambda: gym.make_vec("MatrixGame-v0", 2, opponent="population(mb1, mind_reader)"),
        lambda: mg.simulate("mb1", "noisy(mind_reader)"),
        lambda: mg.as_policy("mind_reader", gym.make("MatrixGame-v0")),
        lambda: mg.score_recorded("mind_reader", FIXTURES / "moves.csv", "chaves"),
        lambda: planned(agents="ppo", opponents="mind_reader", protocols="specialist"),
        lambda: planned(agents="ppo", opponents="mind_reader", protocols="online"),
    ],
)
def test_it_is_refused_where_it_would_see_nothing(use):
    with pytest.raises(ValueError, match="must be shown"):
        use()


def test_a_bad_strategy_is_still_reported():
    class Broken(mg.Player):
        def observe(self, game, mine, theirs):
            self.strategy = [1.0]

    with pytest.raises(ValueError, match="Broken has a bad strategy in round 2"):
        mg.simulate(Broken(), "mind_reader", matches=1)


@pytest.mark.parametrize(("part", "forecasts", "scores"), [("contexts", 14, 1), ("blend", 2, 2)])
@pytest.mark.parametrize("seat", [0, 1])
def test_best_context_is_one_line_on_the_envs_observation(part, forecasts, scores, seat):
    game = mg.Game(np.random.default_rng(1).normal(size=(3, 4)))
    env = gym.make(
        "MatrixGame-v0", game=game, seat=seat, opponent="markov", observe=part, rounds=40
    )
    payoffs, moves = game.seat(seat).payoffs, []
    width, (observation, _) = payoffs.shape[1] + scores, env.reset(seed=0)
    for n in range(40):
        shown = observation[: forecasts * width].reshape(forecasts, width)
        forecast = shown[shown[:, -1].argmax(), :-scores] + (n == 0)
        moves.append(int((payoffs @ forecast).argmax()))
        observation = env.step(moves[-1])[0]
    how = {"rounds": 40, "matches": 2, "seed": 0, "record": True, "seat": seat, "compiled": False}
    assert (
        mg.simulate(f"best_context({part!r})", "markov", game, **how).actions[0].tolist() == moves
    )

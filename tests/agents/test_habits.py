"""The training opponents for the RoShamBo bots, and the control for MB1."""

import numpy as np
import pytest

import gym_matrixgames as mg


def test_a_tally_is_sometimes_the_textbook_frequency_counter_and_otherwise_varied():
    cycle = [0, 0, 1, 1, 1, 2, 2, 2, 2] * 3
    how = {"rounds": len(cycle), "matches": 400, "seed": 0, "strategies": True}
    strategies = mg.simulate("tally", f"sequence({cycle})", "rps", **how).strategies[:, 1:]
    favourites = np.eye(3)[cycle].cumsum(axis=0).argmax(axis=1)[:-1]
    beats_the_favourite = (strategies == np.eye(3)[(favourites + 1) % 3]).all(axis=(1, 2))
    # It counts theirs, takes the top, never forgets, has no context, takes the first of a tie, does
    # not miss and does not slip. A decay of 0.98 plays differently here, at the first tie.
    chance = 0.75 * 0.85 * 0.5 * 0.5 * (2 / 3) * (0.8 + 0.2 / 3) * 0.5
    assert beats_the_favourite.mean() == pytest.approx(chance, abs=0.025)
    assert len(np.unique(strategies, axis=0)) > 150


def test_a_rotator_turns_its_strategy_with_the_last_moves():
    run = mg.simulate("rotator", "uniform", "rpsls", rounds=60, matches=20, seed=0, strategies=True)
    for strategies, own, other in zip(
        run.strategies, run.actions, run.opponent_actions, strict=True
    ):
        seen = {}
        for after, mine, theirs in zip(strategies[1:], own, other, strict=False):
            turned_back = np.roll(after, -mine)
            assert np.array_equal(seen.setdefault((mine - theirs) % 5, turned_back), turned_back)
    assert len(np.unique(run.strategies[:, 1], axis=0)) == 20


def test_mb1_from_rewards_plays_as_mb1_once_it_has_met_the_payoffs_that_matter():
    how = {"rounds": 400, "matches": 3, "seed": 0, "record": True}
    learned, told = (
        mg.simulate(spec, "random_blocks", **how).actions
        for spec in ("mb1_from_rewards(c=4)", "mb1(c=4)")
    )
    assert (learned[:, 300:] == told[:, 300:]).all() and (learned[:, 1:9] != told[:, 1:9]).any()


def test_mb1_from_rewards_is_blind_to_a_payoff_that_it_has_not_met():
    first, second = [[0, 4], [1, 2], [3, 1]], [[0, 1], [1, 4], [3, 2]]
    how = {"rounds": 10, "matches": 5, "seed": 0, "record": True}
    runs = [mg.simulate("mb1_from_rewards", "sequence([0])", g, **how) for g in (first, second)]
    assert np.array_equal(runs[0].actions, runs[1].actions) and (runs[0].actions[:, 3:] == 2).all()

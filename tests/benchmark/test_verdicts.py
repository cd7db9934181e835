"""How often verdicts are wrong, by simulation. `pytest -s` prints the rates."""

import numpy as np
import pytest
from scipy import stats

from gym_matrixgames.benchmark.verdicts import compare, decide, seeds_to_decide

MARGIN, QUESTIONS, RUNS = 0.06, 12, 600
CHANCE = 2 * np.sqrt(0.05 * 0.95 / RUNS)
"""How far a true rate of 5% can be passed in this many runs."""


def verdict(first, second, games=0, questions=QUESTIONS, margin=MARGIN):
    return decide(compare(np.array(first), np.array(second), games, questions), margin)


def wrong_verdicts(gap, margin=MARGIN):
    truths = {"better": gap > 0, "worse": gap < 0, "level": abs(gap) < margin}
    return {name for name, true in truths.items() if not true}


def share_of_runs_with(wrong, firsts, seconds, **how):
    runs = zip(firsts, seconds, strict=True)
    pairs = (zip(*run, strict=True) for run in runs)
    share = np.mean([any(verdict(*pair, **how) in wrong for pair in run) for run in pairs])
    print(f"\nwrong in {share:.1%} of runs")
    return share


@pytest.mark.slow
@pytest.mark.parametrize(("gap", "noise"), [(0, 0.2), (0, 0.01), (MARGIN, 0.01), (MARGIN, 0.2)])
def test_all_of_a_runs_verdicts_are_right_together(gap, noise):
    luck, first, second = np.random.default_rng(0).normal(size=(3, RUNS, QUESTIONS, 5))
    scores = luck + noise * first + gap, luck + noise * second
    assert share_of_runs_with(wrong_verdicts(gap), *scores) <= 0.05 + CHANCE


@pytest.mark.slow
@pytest.mark.parametrize(("first", "second"), [(0.5, 0.5), (1.0, 0.98)])
def test_verdicts_on_win_rates_are_right_together(first, second):
    rng, games, shape = np.random.default_rng(0), 400, (RUNS // 2, QUESTIONS, 5)
    scores = (rng.binomial(games, rate, shape) / games for rate in (first, second))
    wrong = wrong_verdicts(first - second, 0.02)
    assert share_of_runs_with(wrong, *scores, games=games, margin=0.02) <= 0.05


@pytest.mark.parametrize(("seeds", "rate"), [(5, 0.02), (5, 0.1), (10, 0.1), (20, 0.1)])
def test_a_rare_failure_misleads_only_when_no_seed_meets_it(seeds, rate):
    # It leads by 0.1 on a good seed, and its failures leave it behind by 0.1 on average.
    rng = np.random.default_rng(0)
    failed = rng.random((RUNS, seeds)) < rate
    leads = rng.normal(0.1, 0.01, failed.shape) - failed * 0.2 / rate
    found = [verdict(lead, np.zeros(seeds), questions=1) for lead in leads]
    wrong, seen = np.isin(found, list(wrong_verdicts(-0.1))), failed.any(axis=1)
    print(f"\nwrong in {wrong.mean():.1%} of runs")
    assert seen.any() and not wrong[seen].any()
    # So the interval alone speaks of a typical seed. test_answer.py has what a verdict adds.
    assert wrong.mean() == pytest.approx((1 - rate) ** seeds, abs=0.06)


def test_five_seeds_decide_clear_cases():
    noise = np.random.default_rng(0).normal(0, 0.01, 5)
    found = [verdict(noise + gap, np.zeros(5)) for gap in (0.2, -0.2, 0)]
    assert found == ["better", "worse", "level"]
    assert verdict([9.0], [0.0]) == "undecided"


def test_rounding_in_a_huge_penalty_decides_nothing():
    penalty = np.full(5, -1e18)
    assert verdict(np.nextafter(penalty, 0), penalty) == "undecided"


@pytest.mark.parametrize(("gap", "spread"), [(0.2, 0.3), (0.01, 0.1), (-0.5, 0.4)])
def test_the_seeds_needed_are_the_fewest_that_decide(gap, spread):
    def leads(seeds):
        return gap + spread * stats.zscore(np.arange(seeds), ddof=1), np.zeros(seeds)

    needed = seeds_to_decide(*leads(5), 0, MARGIN, QUESTIONS)
    assert verdict(*leads(needed - 1)) == "undecided" != verdict(*leads(needed))


def test_the_seeds_needed_allow_for_win_rates_that_agree_by_chance():
    def rates(seeds):
        return np.full(seeds, 0.55), np.full(seeds, 0.5)

    needed = seeds_to_decide(*rates(3), 100, 0.02, 1)
    how = {"games": 100, "questions": 1, "margin": 0.02}
    assert verdict(*rates(needed - 2), **how) == "undecided" != verdict(*rates(needed + 1), **how)
    assert seeds_to_decide(np.array([9.0, -9.0]), np.zeros(2), 0, MARGIN, 1) is None

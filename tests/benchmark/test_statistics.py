import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from benchmark_helpers import made_up
from scipy import stats

import gym_matrixgames as mg
from gym_matrixgames.benchmark.analysis import AcrossGames
from gym_matrixgames.benchmark.ceilings import bayes_optimal, payoff_without_luck
from gym_matrixgames.support.statistics import (
    all_pairs,
    binomial_error,
    estimate,
    holm,
    paired_p,
    win_rate,
)


def test_against_scipy_and_by_hand():
    a, b = np.random.default_rng(0).normal(size=(2, 7))
    peer = stats.ttest_rel(a, b)
    assert paired_p(a - b) == pytest.approx(peer.pvalue)
    assert estimate(a - b)[1:] == pytest.approx(tuple(peer.confidence_interval()))
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert np.isnan(estimate([1.0]).low) and paired_p([1.0]) == paired_p([1e-12] * 5, 1e-9) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [4, 10])
def test_intervals_cover_the_true_score_of_real_matches(seeds):
    run = mg.simulate(
        "sequence([1])", "random_mix", rounds=5, matches=2000 * seeds * 8, seed=0, exact=True
    )
    experiments = run.expected_payoffs.reshape(2000, seeds, 8).mean(axis=2)
    covered = [found.low <= 3 <= found.high for found in map(estimate, experiments)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.015)


def test_equal_agents_are_rarely_told_apart_and_pairing_sees_small_gaps():
    rng = np.random.default_rng(0)

    def pairs(gap):
        luck = rng.normal(0, 10, 6)
        return all_pairs(
            {agent: luck + rng.normal(0, 0.1, 6) + gap * (agent == 0) for agent in range(6)}
        )

    assert np.mean([any(pair.significant for pair in pairs(0)) for _ in range(1000)]) < 0.06
    assert all(pair.significant for pair in pairs(1) if pair.first == 0)


@pytest.mark.parametrize(("rate", "games", "seeds"), [(0.998, 500, 4), (0.9, 200, 2)])
def test_equal_win_rates_are_rarely_told_apart(rate, games, seeds):
    tables = np.random.default_rng(0).binomial(games, rate, (60, 12, seeds)) / games
    found = [all_pairs(dict(enumerate(table)), games=games) for table in tables]
    assert np.mean([any(pair.significant for pair in pairs) for pairs in found]) <= 0.05
    assert all_pairs({"a": [1.0] * 4, "b": [0.5] * 4}, games=500)[0].significant


def test_intervals_cover_a_win_rate_that_often_shows_no_loss_at_all():
    rate, games = 0.999, 200
    experiments = np.random.default_rng(0).binomial(games, rate, (1000, 4)) / games
    found = [estimate(seeds, least_error=binomial_error(seeds, games)) for seeds in experiments]
    assert np.mean(experiments.min(axis=1) == 1) > 0.4
    assert np.mean([each.low <= rate <= each.high for each in found]) >= 0.95


def test_the_bayes_ceiling_against_every_history():
    payoffs, rounds, total = np.array([[1, 2, 3], [6, 1, 2], [3, 5, 0]]), 5, Fraction(0)
    for history in (h for n in range(rounds) for h in itertools.product(range(3), repeat=n)):
        chance, counts = Fraction(1), np.ones(3, dtype=int)
        for move in history:
            chance *= Fraction(int(counts[move]), int(counts.sum()))
            counts[move] += 1
        total += chance * Fraction(int((payoffs @ counts).max()), int(counts.sum()))
    assert bayes_optimal(mg.Game(payoffs), rounds) == pytest.approx(float(total / rounds))
    assert bayes_optimal(mg.Game(payoffs), 200) == pytest.approx(3.545, abs=0.001)


@pytest.mark.parametrize(
    "rule", [lambda seen: 0, lambda seen: seen[-1] if seen else 2, lambda seen: sum(seen) % 3]
)
def test_payoff_without_luck_has_the_mean_of_the_payoff_and_stays_under_the_ceiling(rule):
    game, rounds, paid, without_luck = mg.load_game("chaves"), 5, 0.0, 0.0
    for theirs in itertools.product(range(3), repeat=rounds):
        # The chance of these moves from a mix that is uniform on the simplex.
        orders = math.prod(math.factorial(theirs.count(move)) for move in range(3))
        chance = 2 * orders / math.factorial(rounds + 2)
        mine = [rule(theirs[:n]) for n in range(rounds)]
        found = payoff_without_luck(game, np.array([mine]), np.array([theirs]))
        assert found <= bayes_optimal(game, rounds)
        paid += chance * game.payoffs[mine, theirs].mean()
        without_luck += chance * found
    assert without_luck == pytest.approx(paid)


@pytest.mark.parametrize(
    ("rate", "games", "seeds"), [(0.5, 3, 2), (0.02, 20, 3), (0.99, 100, 10), (0.995, 1, 500)]
)
def test_win_rate_intervals_are_possible_and_cover(rate, games, seeds):
    experiments = np.random.default_rng(0).binomial(games, rate, (1000, seeds)) / games
    _, low, high = np.array([win_rate(units, games) for units in experiments]).T
    assert low.min() >= 0 and high.max() <= 1
    assert np.mean((low <= rate) & (rate <= high)) >= 0.94


def test_no_interval_of_win_rates_passes_what_is_possible(tmp_path):
    def score_of(game, agent, seed, opponent):
        return {"perfect": [1 / 3, 1], "random": [0.6, 0]}[agent][seed]

    cast = {"agents": ["perfect", "random"], "opponents": "random", "protocols": "specialist"}
    results = made_up(tmp_path, score_of, **cast, seeds=2, matches=3)
    assert set(results.summary.low) == {0} and set(results.summary.high) == {1}
    assert results.verdicts[["low", "high"]].to_numpy().tolist() == [[-1, 1]]


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [2, 3, 5, 10])
@pytest.mark.parametrize("shared", [0.0, 0.9])
@pytest.mark.parametrize("skewed", [False, True])
def test_the_interval_of_the_interquartile_mean_covers(seeds, shared, skewed):
    """`shared` is how much of a seed's luck all of its games and opponents have in common."""
    rng = np.random.default_rng(0)
    levels = rng.random((3, 1, 8))

    def scores(count):
        draw = rng.standard_exponential if skewed else rng.standard_normal
        luck = shared * draw((1, count, 1)) + (1 - shared) * draw((3, count, 8))
        return levels - 0.1 * luck

    many, runs = scores(100_000), [scores(seeds) for _ in range(400)]
    truth = stats.trim_mean(many, 0.25, axis=None)
    found = [AcrossGames("", None, [], list(run)).interquartile_mean() for run in runs]
    covered = np.mean([each.low <= truth <= each.high for each in found])
    # On a few skewed seeds no interval covers 95% of the time, so Student's t sets the bar there.
    by_seed = np.mean(runs, axis=(1, 3))
    student = np.mean(stats.ttest_1samp(by_seed, many.mean(), axis=1).pvalue > 0.05)
    print(f"\nThe IQM's interval covers {covered:.1%}, and Student's t {student:.1%}")
    assert covered >= min(0.91, student - 0.02)

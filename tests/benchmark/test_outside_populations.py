"""A whole population is one word, and a verdict says whether it would hold on other opponents."""

import sys
from pathlib import Path

import numpy as np
import pytest
from benchmark_helpers import made_up, planned
from scipy import stats

import gym_matrixgames as mg

DUEL = {"protocols": "generalist", "agents": ["hedge", "mb1"], "seeds": 2}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "game", "rounds", "count"),
    [("roshambo", "rps", 1000, 43), ("axelrod", "prisoners_dilemma", 200, 224)],
)
def test_one_word_brings_its_opponents_game_and_sizes(name, game, rounds, count):
    (table,) = planned(agents="mb1", opponents=name)["boards"]
    assert (table["game"], table["protocol"], len(table["opponents"])) == (
        game,
        "generalist",
        count,
    )
    assert (table["budget"]["rounds"], table["budget"]["matches"]) == (rounds, 3)
    halves = [column["groups"][0] for column in table["opponents"].values()]
    assert halves[:3] == ["(half A)", "(half B)", "(half A)"]


def test_other_opponents_and_sizes_can_be_given_too():
    (table,) = planned(agents="mb1", opponents=["uniform", "roshambo"], rounds=1500)["boards"]
    assert list(table["opponents"])[:2] == ["uniform", "roshambo('actr_lag2_decay', rounds=1500)"]


def test_two_populations_are_refused():
    with pytest.raises(ValueError, match="one at a time"):
        mg.run_benchmark(["mb1"], opponents=["roshambo", "axelrod"])


@pytest.mark.parametrize(("name", "module"), [("roshambo", "pyspiel"), ("axelrod", "axelrod")])
def test_a_missing_extra_is_named_before_any_work(name, module, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"[{name}]" in cli("benchmark", "--opponent", name).err and not Path("results").exists()


@pytest.mark.slow
def test_the_screen_and_the_report_sum_up_many_opponents(cli):
    sizes = ["--rounds=10", "--matches=1", "--seeds=2", "--jobs=1", "--out=out"]
    ran = cli("benchmark", "--opponent=roshambo", "--agent=mb2", "--agent=sequence([0])", *sizes)
    assert ran.status == 0 and len(ran.out.splitlines()) < 25
    assert "furthest ahead against" in " ".join(ran.out.split())
    assert "half B" in (tables := Path("out/tables.md").read_text("utf-8"))
    assert "| rockbot" not in tables and Path("out/figures/rps-generalist-spread.png").exists()
    summary = mg.load_results("out").summary.query("metric == 'payoff' and agent == 'mb2'")
    assert summary.set_index("opponent_label")["mean"]["rockbot"] == pytest.approx(0.9)


def verdict_on(folder, gaps):
    opponents = {f"sequence({[0] * n + [1]})": gap for n, gap in enumerate(gaps)}

    def score_of(game, agent, seed, opponent):
        return 3 + opponents[opponent] * (agent == "hedge")

    return made_up(
        folder, score_of, games="chaves", opponents=list(opponents), **DUEL
    ).verdicts.iloc[0]


def test_a_lead_that_a_few_opponents_carry_is_sure_over_seeds_but_not_over_opponents(tmp_path):
    found = verdict_on(tmp_path, gaps := [2.0] * 3 + [-0.18] * 9)
    expected = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert (found.opponents_low, found.opponents_high) == pytest.approx(tuple(expected))
    assert found.verdict == "better" and found.opponents_low < 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("draw", "least", "most"),
    [
        (lambda rng: rng.normal(0.3, 1, 12), 0.9, 0.99),
        (lambda rng: 2.1 * (rng.random(12) < 1 / 7) + rng.normal(0, 0.05, 12), 0.75, 0.9),
    ],
)
def test_the_coverage_of_the_interval_over_opponents(draw, least, most, tmp_path):
    rng = np.random.default_rng(0)
    found = [verdict_on(tmp_path / str(run), draw(rng)) for run in range(120)]
    assert least < np.mean([v.opponents_low < 0.3 < v.opponents_high for v in found]) < most

"""What is said about made-up results, whose right answers are known."""

from pathlib import Path

import numpy as np
import pytest
from benchmark_helpers import made_up
from helpers import read_csv

DUEL = {"games": "chaves", "protocols": "generalist", "agents": ["ppo", "mb1"], "seeds": 3}


@pytest.fixture
def figures(monkeypatch):
    """Each figure that is saved."""
    saved = []
    monkeypatch.setattr(
        "matplotlib.figure.Figure.savefig", lambda figure, *_, **__: saved.append(figure)
    )
    return saved


def duel(ppo):
    return lambda game, agent, seed, opponent: (ppo if agent == "ppo" else [3.0, 3.1, 2.9])[seed]


@pytest.mark.parametrize(
    ("ppo", "sentence"),
    [
        ([5.0, 5.11, 4.89], "ppo is better than mb1 by 2.000 [1.975, 2.025] (12 of 12)."),
        ([2.0, 2.11, 1.89], "ppo is worse than mb1 by 1.000 [0.975, 1.025] (12 of 12)."),
        ([3.0, 3.11, 2.89], "ppo is typically level with mb1: 0.000 [-0.025, 0.025] (12 of 12)."),
        (
            [3.5, 2.6, 3.2],
            "ppo against mb1 is undecided: 0.100 [-1.214, 1.414] (12 of 12); it need",
        ),
        # With 5 seeds, 1 - 0.05^(1/5) of its 1.39 above the value is less than its lead.
        ([3.7, 3.8, 3.6], "it needs about 5 seeds. It is typically better, but rare failures"),
    ],
)
def test_the_answer_follows_the_data(tmp_path, ppo, sentence):
    assert sentence in " ".join(repr(made_up(tmp_path, duel(ppo), **DUEL)).split())


@pytest.mark.slow
@pytest.mark.parametrize(("seeds", "rate"), [(5, 0.15), (10, 0.1), (5, 0.4)])
def test_a_learner_that_fails_now_and_then_is_not_called_better(tmp_path, seeds, rate):
    """It leads on a good seed, and earns the value on a bad one. Its true mean is behind."""
    rng, found, good = np.random.default_rng(0), [], 3.5
    rule = good - 0.9 * rate * (good - 83 / 36)
    for run in range(40):
        scores = np.where(rng.random(seeds) < rate, 83 / 36, rng.normal(good, 0.01, seeds))
        results = made_up(
            tmp_path / str(run),
            lambda game, agent, seed, opponent, scores=scores: (
                scores[seed] if agent == "ppo" else rule
            ),
            **DUEL | {"seeds": seeds, "opponents": "gullible"},
        )
        found.append(results.verdicts.iloc[0])
    assert any(verdict.typical_verdict == "better" for verdict in found)
    assert not any(verdict.verdict == "better" for verdict in found)


def test_a_verdict_counts_the_opponents_and_names_one_that_decides_the_sign(tmp_path):
    leads = {"gullible": 0.1, "drifting": 0.1, "overdue": 0.0, "switching": -0.9}

    def score_of(game, agent, seed, opponent):
        return 3 + leads[opponent] * (agent == "ppo")

    results = made_up(tmp_path, score_of, **DUEL, opponents=list(leads))
    found = results.verdicts.iloc[0]
    assert (found.verdict, found.opponents_agreeing, found.opponents) == ("worse", 1, 4)
    assert found.reversed_without == "switching"
    assert "(1 of 4). Without switching, the sign reverses." in " ".join(repr(results).split())


def test_the_screen_says_who_is_the_classic_rule_and_gives_the_users_verdicts_first(tmp_path):
    cast = {"games": "chaves", "protocols": "generalist", "agents": "hedge", "champions": True}
    results = made_up(tmp_path, lambda game, agent, seed, opponent: len(agent), **cast)
    shown = " ".join(repr(results).split())
    assert "mb1 classic rule" in shown and "ppo deep RL" in shown
    assert shown.index("hedge is better than mb1") < shown.index("ppo is worse than ensemble")


@pytest.mark.slow
def test_the_tables_for_a_paper_give_the_scores_and_then_the_verdicts_in_figures(
    cli, without_figures
):
    made_up("out", duel([3.9, 4.1, 4.0]), **DUEL)  # Leads of 0.9, 1 and 1.1.
    assert cli("report", "out").status == 0
    first, *others = Path("out/tables.tex").read_text("utf-8").split(r"\begin{table}")[1:]
    (verdicts,) = [table for table in others if "The verdicts" in table]
    assert "mean payoff per round" in first
    # Student's t with two degrees of freedom is 4.303, and the standard error is 0.1 / √3.
    assert "& 1.000 & {[}0.752, 1.248] &" in verdicts


@pytest.mark.slow
@pytest.mark.parametrize(
    ("leads", "said"),
    [((0.1, 0.1, -0.9), "Without switching, the sign reverses."), ((0.5,) * 3, "typically better")],
)
def test_the_table_of_verdicts_keeps_their_caveats(cli, without_figures, leads, said):
    by_opponent = dict(zip(("gullible", "drifting", "switching"), leads, strict=True))

    def score_of(game, agent, seed, opponent):
        return 3 + by_opponent[opponent] * (agent == "ppo")

    made_up("out", score_of, **DUEL, opponents=list(by_opponent))
    assert cli("report", "out").status == 0 and said in Path("out/tables.tex").read_text("utf-8")


def test_an_agent_that_lacks_a_seed_is_neither_ranked_nor_judged(tmp_path):
    with pytest.warns(UserWarning, match="incomplete"):
        results = made_up(tmp_path, duel([4.0, None, 4.0]), **DUEL)
    assert set(results.summary.agent) == {"mb1"} and results.verdicts.empty
    assert "rows are missing for ppo" in " ".join(repr(results).split())


def test_test_2_stays_out_of_the_means(tmp_path):
    def score_of(game, agent, seed, opponent):
        return 1.0 if opponent == "minimax" else 3.0

    summary = made_up(tmp_path, score_of, **DUEL | {"protocols": "online"}).summary
    means = summary.groupby("opponent_label")["mean"].mean()
    assert (means["Test 2"], means["mean"], means["worst"]) == (1, 3, 3)


def test_held_out_opponents_are_shown_in_two_groups(tmp_path):
    scores = {"gullible": 4.0, "drifting": 2.0, "overdue": 0.0}
    results = made_up(
        tmp_path, lambda game, agent, seed, spec: scores[spec], **DUEL, opponents=list(scores)
    )
    means = results.summary.groupby("opponent")["mean"].mean()
    assert (means["(related)"], means["(unrelated)"], means["(mean)"]) == (3, 0, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("last", "said"),
    [(3.5, "passes mb1 after 400 training steps (4.0 CPU-seconds)"), (2.5, "does not pass mb1")],
)
def test_a_network_passes_a_rule_only_when_it_stays_ahead(cli, without_figures, last, said):
    scores = {0: 2.0, 100: 3.2, 200: 2.9, 400: 3.1, 800: last}
    curve = [(steps, score, steps / 100) for steps, score in scores.items()]
    made_up("out", duel([last] * 3), curve, **DUEL)
    assert said in " ".join(cli("report", "out", "--all").out.split())


@pytest.mark.slow
def test_a_default_run_fits_one_screen_and_an_undecided_verdict_adds_a_line_at_most(
    cli, without_figures
):
    made_up("out", lambda game, agent, seed, opponent: (seed + (agent in ("ppo", "a2c"))) % 2)
    lines = cli("report", "out").out.splitlines()
    assert len(lines) <= 51 + 12 and max(map(len, lines)) <= 80
    assert "report.html" in lines[-1] and " ".join(lines).count("undecided") == 12


@pytest.mark.slow
def test_the_report_opens_with_the_verdicts_and_the_crossover(cli):
    curve = [(0, 2.0, 0.0), (100, 2.5, 1.0), (200, 3.5, 2.0)]
    made_up("out", duel([3.5] * 3), curve, **DUEL | {"protocols": ["generalist", "exploiter"]})
    assert cli("report", "out").status == 0
    page = Path("out/report.html").read_text(encoding="utf-8")
    order = ["Verdicts", "passes mb1 after 200", "upper bound on the agent", "Method"]
    assert sorted(order, key=page.rindex) == order
    assert Path("out/figures/chaves-crossover.pdf").stat().st_size


@pytest.mark.slow
def test_a_network_has_its_mode_in_the_name_of_both_rows(cli, without_figures):
    small = "--game=rps --protocol=specialist --opponent=blocks --seeds=1 --matches=1 --jobs=1"
    shown = cli("benchmark", "--agent=ppo", "--agent=mb1", "--train-steps=64", *small.split()).out
    table = next(Path("results").glob("*/tables.md")).read_text(encoding="utf-8")
    names = {line.split("|")[1].strip() for line in table.splitlines() if line.startswith("| ")}
    assert {"ppo, sampled", "ppo, argmax", "mb1"} <= names and "ppo" not in names
    assert "Trained agents play by argmax" in " ".join(shown.split())


@pytest.mark.slow
def test_among_many_rules_the_strongest_that_was_passed_is_named_and_drawn(cli, figures):
    levels = {f"mb2(window={window})": 2 + window / 10 for window in range(1, 10)}
    levels |= {f"ngram(order={order})": 4.0 for order in range(1, 8)} | {"ppo": 3.5}
    curve = [(0, 2.0, 0.0), (100, 3.5, 1.0)]
    settings = DUEL | {"agents": list(levels), "opponents": "gullible"}
    made_up("out", lambda game, agent, seed, opponent: levels[agent], curve, **settings)
    said = "passes the 9 agents from mb2(window=1) up to mb2(window=9) after 100 training steps"
    assert said in " ".join(cli("report", "out", "--all").out.split())
    (axes, _) = [f.axes[0] for f in figures if "held out" in f.axes[0].get_title()]
    names = [text.get_text() for text in axes.texts]
    assert "mb2(window=9)" in names


def test_a_lead_that_one_opponent_gives_is_named(tmp_path):
    leads = {"gullible": 0.1, "drifting": 0.1, "overdue": 0.1, "switching": 0.9}

    def score_of(game, agent, seed, opponent):
        return 3 + leads[opponent] * (agent == "mb1")

    results = made_up(tmp_path / "a", score_of, **DUEL, opponents=list(leads))
    assert results.verdicts[["driver", "driver_share"]].to_numpy().tolist() == [
        ["switching", pytest.approx(0.75)]
    ]
    leads["switching"] = 0.15
    assert (
        made_up(tmp_path / "b", score_of, **DUEL, opponents=list(leads)).verdicts.driver[0] is None
    )


@pytest.mark.slow
def test_several_games_are_summed_up_by_their_interquartile_mean(cli, figures):
    # Both opponents react, so 1 is the largest payoff: 6 above 83/36, and 1 above 0.
    ends = {"chaves": (83 / 36, 6), "rps": (0, 1)}
    wanted = dict(zip(ends, np.random.default_rng(0).random((2, 3, 2)), strict=True))
    opponents = ["gullible", "beat_last"]

    def score_of(game, agent, seed, opponent):
        low, high = ends[game]
        share = wanted[game][seed, opponents.index(opponent)] if agent == "mb1" else 1e-16
        return low + (high - low) * share

    games = {"games": list(ends), "agents": ["mb1", "minimax"], "opponents": opponents}
    made_up("out", score_of, **DUEL | games)
    assert cli("report", "out").status == 0
    found, everything = read_csv("out/across_games.csv")[0], np.sort(list(wanted.values()), None)
    assert float(found["iqm"]) == pytest.approx(everything[3:9].mean())
    (axes, _) = [f.axes[0] for f in figures if "across" in f.axes[0].get_title()]
    for line, scores in zip(axes.lines, (everything, np.zeros(1)), strict=True):
        assert list(line.get_ydata()) == [np.mean(scores > x) for x in line.get_xdata().round(6)]

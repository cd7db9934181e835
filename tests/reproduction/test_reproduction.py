from pathlib import Path

import pytest
from helpers import read_csv


@pytest.mark.slow
def test_reproduce(cli):
    ran = cli("reproduce", "--out", "out", "--runs", 400)
    assert ran.status == 0
    assert all(
        part in ran.out for part in ("125 of the 128", "68 of 72 estimates", "72 of 72 payoff")
    )
    assert (
        len(list(Path("out/figures").glob("*.png")))
        == len(list(Path("out/figures").glob("*.pdf")))
        == 12
    )

    off = {
        (r["model"], r["modification"], r["n"])
        for r in read_csv("out/table3.csv")
        if r["matches"] == "False"
    }
    assert off == {
        ("mb2", "m1", "80"),
        ("mb2", "m2", "20"),
        ("mb3", "m2", "60"),
        ("mb3", "m2", "80"),
    }
    for row in read_csv("out/table2.csv") + read_csv("out/table4.csv"):
        if (row["quantity"], row["n"]) == ("average_payoff", "200"):
            assert 1 < float(row["percentile"]) < 99 and float(row["low"]) < float(
                row["mean"]
            ) < float(row["high"])

    claims = {(row["claim"], row["reading"]): row for row in read_csv("out/claims.csv")}
    verdicts = [row["verdict"] for (_, reading), row in claims.items() if reading == "default"]
    assert (
        len(claims) == 16
        and verdicts == ["holds"] * 3 + ["holds in part", "does not hold"] + ["holds"] * 3
    )
    # The paper's own Table 3 has 3.800 against 2.295.
    assert float(claims["Chaves (e)", "default"]["effect"]) == pytest.approx(1.5, abs=0.02)
    assert claims["Chaves (c)", "text"]["verdict"] != "holds"
    ceilings = {
        row["opponent"]: float(row["turn_only_ceiling"])
        for row in read_csv("out/stone_win_rates.csv")
    }
    assert ceilings["random"] == 39 / 64
